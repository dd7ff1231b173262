"""`presidio:SPACY_MODEL`: Presidio's own recognizers for Spanish, with no network call."""

import logging
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import tldextract
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine
from presidio_analyzer.predefined_recognizers import (
    EmailRecognizer,
    PhoneRecognizer,
    SpacyRecognizer,
)

from deid_audit.anonymizers.base import BadOutputError, Coverage
from deid_audit.anonymizers.spacy_model import SpacyAnonymizer, text_windows
from deid_audit.core import Notice, Span, shortlist
from deid_audit.io import encodable

_LANGUAGE = "es"
_bundled_suffixes = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


class _OfflineEmailRecognizer(EmailRecognizer):
    """Presidio's e-mail recognizer, without its download of the list of domain suffixes."""

    def validate_result(self, pattern_text: str) -> bool:
        return _bundled_suffixes(pattern_text).fqdn != ""


class PresidioAnonymizer(SpacyAnonymizer):
    def __init__(self, spec: str, model: str) -> None:
        # We load the pipeline, since Presidio would download a model that it cannot find.
        super().__init__(spec, model)
        self.name = "presidio"
        self.version = f"Presidio {version('presidio-analyzer')}, {self.version}"
        engine: Any = SpacyNlpEngine([{"lang_code": _LANGUAGE, "model_name": model}])
        engine.nlp = {_LANGUAGE: self._nlp}
        with _own_log():
            self._analyzer = AnalyzerEngine(nlp_engine=engine, supported_languages=[_LANGUAGE])
            registry = self._analyzer.registry
            registry.remove_recognizer("EmailRecognizer")
            registry.add_recognizer(_OfflineEmailRecognizer(supported_language=_LANGUAGE))
            registry.remove_recognizer("PhoneRecognizer")
            regions = ("ES", *PhoneRecognizer.DEFAULT_SUPPORTED_REGIONS)
            registry.add_recognizer(
                PhoneRecognizer(supported_language=_LANGUAGE, supported_regions=regions)
            )
        renamed = engine.ner_model_configuration.model_to_presidio_entity_mapping
        reported = {
            entity
            for recognizer in registry.recognizers
            if isinstance(recognizer, SpacyRecognizer)
            for entity in recognizer.supported_entities
        }
        labels = {
            label
            for name, component in self._nlp.pipeline
            if "doc.ents" in self._nlp.get_pipe_meta(name).assigns
            for label in getattr(component, "labels", ())
        }
        self._dropped = sorted(each for each in labels if renamed.get(each, each) not in reported)

    def _marks_anything(self, doc: Any) -> bool:
        """Presidio reads no span groups."""
        return bool(doc.has_annotation("ENT_IOB"))

    def coverage(self, notes: Iterable[tuple[str, str]]) -> Coverage:
        notice = Notice("presidio_drops_labels", system=self.name, labels=shortlist(self._dropped))
        return Coverage(warnings=[notice] if self._dropped else [])

    def _find(self, texts: Sequence[str]) -> Iterable[list[Span]]:
        with _own_log() as messages:
            found = [self._spans(encodable(text)) for text in texts]
        # Presidio only logs this, and goes on as if the pattern had not matched.
        if any("timed out" in message for message in messages):
            raise BadOutputError("one of Presidio's patterns timed out")
        return found

    def _spans(self, text: str) -> list[Span]:
        return sorted(
            Span(start + result.start, start + result.end, result.entity_type)
            for start, end, owned in text_windows(len(text))
            for result in self._analyzer.analyze(text[start:end], _LANGUAGE)
            if start + result.start in owned
        )


@contextmanager
def _own_log() -> Iterator[list[str]]:
    """Presidio's messages, kept out of the log: at debug level they quote the note."""
    messages: list[str] = []
    thread = threading.get_ident()

    def withhold(record: logging.LogRecord) -> bool:
        if threading.get_ident() != thread:
            return True
        if record.levelno >= logging.WARNING:
            messages.append(str(record.msg))
        return False

    logger = logging.getLogger("presidio-analyzer")
    level = logger.level
    logger.setLevel(logging.WARNING)
    logger.addFilter(withhold)
    try:
        yield messages
    finally:
        logger.removeFilter(withhold)
        logger.setLevel(level)
