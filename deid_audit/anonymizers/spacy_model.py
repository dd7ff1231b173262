"""`spacy:NAME_OR_PATH`: every entity and labelled span that a spaCy pipeline finds is hidden."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from deid_audit.anonymizers.base import BadOutputError, LiveAdapter
from deid_audit.anonymizers.digests import path_digest
from deid_audit.anonymizers.spacy_findings import Findings
from deid_audit.core import InputError, Span
from deid_audit.io import encodable

# spaCy needs about 1 GB for 100,000 characters, and refuses more than a million.
WINDOW = 50_000
# A window answers for the entities that start at least this far from its cut edges.
CONTEXT = 1_000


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
            for start, end, owned in windows_of(len(text))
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


def windows_of(length: int) -> Iterator[tuple[int, int, range]]:
    """Each window's start and end, and the entity starts that it answers for."""
    for first in range(0, length, WINDOW):
        owned = range(first, first + WINDOW)
        yield max(first - CONTEXT, 0), min(owned.stop + CONTEXT, length), owned
