"""Giving a corpus's spans the labels of a trained tagger, so that one scheme is learnt."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from deid_audit.core import Note, Span
from deid_audit.identifiers import TIERS, closest_label, kind_of, label_key, subkinds_of

# Where a label such as `contact` or `LOC` may mark several, these are the usual ones.
_USUAL = ("patient", "identity number", "phone", "town", "hospital")


@lru_cache(maxsize=1024)
def counterparts(label: str, scheme: tuple[str, ...]) -> tuple[str, ...]:
    """List the labels of a scheme that may mark what `label` marks, the closest first."""
    if label in scheme:
        return (label,)
    if respelt := [each for each in scheme if label_key(each) == label_key(label)]:
        return (respelt[0],)
    subkinds = sorted(subkinds_of(label), key=lambda subkind: (subkind not in _USUAL, subkind))
    fitting = [each for subkind in subkinds if (each := closest_label(subkind, scheme))]
    if label in TIERS:
        # A kind's name, as `--known` gives it, stands for all of that kind.
        fitting += [each for each in scheme if gravest_kind(each) == label]
    return tuple(dict.fromkeys(fitting))


def gravest_kind(label: str) -> str | None:
    """Give a label's kind where no text shows a milder one. None if the label is unknown."""
    return kind_of(label, "X1234")


def relabelled(note: Note, found: Sequence[Span], scheme: tuple[str, ...]) -> Note:
    """Give each span its counterpart. Of several, it is the one that the tagger `found` there."""

    def label_of(span: Span) -> str:
        fitting = counterparts(span.label, scheme) or (span.label,)
        if len(fitting) == 1:
            return fitting[0]
        return max(fitting, key=lambda label: _shared(span, (s for s in found if s.label == label)))

    return replace(note, spans=tuple(replace(span, label=label_of(span)) for span in note.spans))


def renamings(labels: Iterable[str], scheme: tuple[str, ...]) -> dict[str, list[str]]:
    """Tell what each label that `relabelled` changes may become."""
    changed = (label for label in sorted(labels) if label not in scheme)
    return {label: list(new) for label in changed if (new := counterparts(label, scheme))}


def _shared(span: Span, others: Iterable[Span]) -> int:
    return sum(max(min(span.end, each.end) - max(span.start, each.start), 0) for each in others)
