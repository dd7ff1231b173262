"""`spacy:NAME_OR_PATH`: every entity and labelled span that a spaCy pipeline finds is hidden."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from deid_audit.anonymizers.base import BadOutputError, LiveAdapter, path_digest
from deid_audit.core import InputError, Notice, Span, warn
from deid_audit.io import encodable

_CLASSIFIERS = ("spancat", "spancat_singlelabel")
# Words in the name of a group that describes the text, and marks nothing in it.
_STRUCTURE = re.compile(
    r"(?<![a-z])(sent|sentence|section|paragraph|chunk|coref|candidate|suggestion"
    r"|frase|oraci[oó]n|secci[oó]n|p[aá]rrafo|candidato)(e?s)?(?![a-z])"
)

# spaCy needs about 1 GB for 100,000 characters, and refuses more than a million.
WINDOW = 50_000
# A window answers for the entities that start at least this far from its cut edges.
CONTEXT = 1_000


class Findings:
    """What a `Doc` of the pipeline `nlp`, or of an unknown one, marks in entities and groups."""

    def __init__(self, nlp: Any = None) -> None:
        pipes = [nlp.get_pipe_config(name) for name in nlp.pipe_names] if nlp is not None else []

        def keys(*factories: str) -> set[str]:
            return {pipe.get("spans_key") for pipe in pipes if pipe.get("factory") in factories}

        classified = keys(*_CLASSIFIERS)
        suggested = {
            pipe.get("suggester", {}).get("spans_key")
            for pipe in pipes
            if pipe.get("factory") in _CLASSIFIERS
        }
        ruled = keys("span_ruler") - suggested
        self._declared = (classified | ruled) - {None}
        self._candidates = (keys("span_finder") | suggested) - self._declared

    def groups(self, doc: Any) -> set[str]:
        """The names of the span groups that may hold findings."""
        names = (self._declared | set(doc.spans)) - self._candidates
        return {name for name in names if not _STRUCTURE.search(str(name).lower())}

    def spans(self, doc: Any, anonymizer: str) -> list[Span]:
        """The Doc's findings, each once and in order. A span without a label is none."""
        found = list(doc.ents)
        for name in self.groups(doc) & set(doc.spans):
            group = doc.spans[name]
            is_declared = name in self._declared
            if is_declared or not _are_sentences(group, doc):
                found += [span for span in group if span.label_]
                if not is_declared and not all(span.label_ for span in group):
                    warn([Notice("unlabelled_spans_visible", system=anonymizer)])
        return sorted({Span(span.start_char, span.end_char, span.label_) for span in found})


def _are_sentences(group: Any, doc: Any) -> bool:
    if not doc.has_annotation("SENT_START"):
        return False
    return [(s.start, s.end) for s in group] == [(s.start, s.end) for s in doc.sents]


class SpacyAnonymizer(LiveAdapter):
    may_print = True

    def __init__(self, spec: str, model: str) -> None:
        import spacy

        try:
            self._nlp = spacy.load(model)
        except Exception as error:
            reason = str(error).splitlines()[0] if str(error) else type(error).__name__
            raise InputError(
                f"{spec}: not an installed spaCy model or a pipeline folder that loads ({reason})"
            ) from None
        self._findings = Findings(self._nlp)
        if not self._marks_anything(self._nlp("Hola")):
            raise InputError(f"{spec}: the pipeline has no component that marks entities")
        meta = self._nlp.meta
        version = (
            f"{meta['lang']}_{meta['name']} {meta['version']}, spaCy {spacy.about.__version__}"
        )
        if Path(model).is_dir():
            version += f", {path_digest(Path(model))}"
        super().__init__(Path(model).resolve().name, spec, version)

    def _marks_anything(self, doc: Any) -> bool:
        metas = map(self._nlp.get_pipe_meta, self._nlp.pipe_names)
        fills_groups = any(
            "doc.spans" in meta.assigns and meta.factory != "span_finder" for meta in metas
        )
        return bool(doc.has_annotation("ENT_IOB") or fills_groups or self._findings.groups(doc))

    def _find(self, texts: Sequence[str]) -> Iterable[list[Span]]:
        texts = [encodable(text) for text in texts]
        found: list[list[Span]] = [[] for _ in texts]
        windows = [
            (text[start:end], (index, start, end, owned))
            for index, text in enumerate(texts)
            for start, end, owned in text_windows(len(text))
        ]
        for doc, (index, start, end, owned) in self._nlp.pipe(
            windows, as_tuples=True, batch_size=8
        ):
            if doc.text != texts[index][start:end]:
                raise BadOutputError("its tokenizer changed the text, so offsets do not carry over")
            found[index] += [
                Span(start + span.start, start + span.end, span.label)
                for span in self._findings.spans(doc, self.name)
                if start + span.start in owned
            ]
        return found


def text_windows(length: int) -> Iterator[tuple[int, int, range]]:
    """Each window's start and end, and the entity starts that it answers for."""
    for first in range(0, length, WINDOW):
        owned = range(first, first + WINDOW)
        yield max(first - CONTEXT, 0), min(owned.stop + CONTEXT, length), owned
