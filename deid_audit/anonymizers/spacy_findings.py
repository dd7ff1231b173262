"""What a spaCy `Doc` marks to be hidden: its entities, and the findings in its span groups."""

import re
from typing import Any

from deid_audit.core import Notice, Span, warn

_CLASSIFIERS = ("spancat", "spancat_singlelabel")
# Words in the name of a group that describes the text, and marks nothing in it.
_STRUCTURE = re.compile(
    r"(?<![a-z])(sent|sentence|section|paragraph|chunk|coref|candidate|suggestion"
    r"|frase|oraci[oó]n|secci[oó]n|p[aá]rrafo|candidato)(e?s)?(?![a-z])"
)


class Findings:
    """Reads the `Doc`s of the pipeline `nlp`, or of an unknown one."""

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
        """Each once, in order. A span without a label is no finding."""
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
