"""The tagger as a spaCy pipeline component: `nlp.add_pipe("deid_audit")`."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.tokens import Span as Entity
from spacy.util import filter_spans

from deid_audit.anonymizers.fast.adapter import FastAnonymizer, load_builtin
from deid_audit.anonymizers.manifest import MANIFEST_NAME, read_manifest
from deid_audit.core import InputError, Span

NAME = "deid_audit"


class Component:
    """Adds each identifier to `doc.ents` and to `doc.spans["deid_audit"]`."""

    def __init__(self, model: str | None, threshold: float | None) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"threshold {threshold}: expected a probability from 0 to 1")
        self._tagger = load_builtin() if model is None else FastAnonymizer(model, Path(model))
        if threshold is None and model and Path(model, MANIFEST_NAME).exists():
            threshold = read_manifest(Path(model)).get("threshold")
        self._tagger.threshold = threshold

    @property
    def labels(self) -> tuple[str, ...]:
        return self._tagger.labels

    def __call__(self, doc: Doc) -> Doc:
        [spans] = self._tagger.predict([doc.text])
        earlier = [Span(each.start_char, each.end_char, each.label_) for each in doc.ents]
        doc.set_ents([], default="missing")
        _split_tokens(doc, sorted({edge for span in spans for edge in (span.start, span.end)}))
        found = _entities(doc, spans)
        taken = {token.i for entity in found for token in entity}
        kept = [each for each in _entities(doc, earlier) if taken.isdisjoint(t.i for t in each)]
        doc.set_ents(filter_spans([*found, *kept]))
        doc.spans[NAME] = found
        return doc


@Language.factory(
    NAME,
    default_config={"model": None, "threshold": None},
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    retokenizes=True,
)
def make_component(
    nlp: Language, name: str, model: str | None, threshold: float | None
) -> Component:
    """`model` is a folder that `train --model fast` wrote; the default is `builtin`."""
    return Component(model, threshold)


def _split_tokens(doc: Doc, edges: Sequence[int]) -> None:
    """Cut the tokens that an identifier starts or ends inside, such as `NHC:12345`."""
    with doc.retokenize() as retokenizer:
        for token in doc:
            start, end = token.idx, token.idx + len(token)
            if inner := edges[bisect_right(edges, start) : bisect_left(edges, end)]:
                cuts = zip([start, *inner], [*inner, end], strict=True)
                words = [token.text[left - start : right - start] for left, right in cuts]
                head = (token, 0) if token.head == token else token.head
                retokenizer.split(token, words, [head, *[(token, 0)] * len(inner)])


def _entities(doc: Doc, spans: Sequence[Span]) -> list[Entity]:
    found = (doc.char_span(s.start, s.end, s.label, alignment_mode="expand") for s in spans)
    return [entity for entity in found if entity is not None]
