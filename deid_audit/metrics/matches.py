"""Matching one note's spans to its gold spans, as the MEDDOCAN shared task does."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from itertools import accumulate

from deid_audit.core import Span
from deid_audit.metrics.counts import FN, FP, TP

# A hit counts once under its gold label (TP), and once under the label that the system gave it.
PREDICTED_TP = 3

Place = tuple[int, int]
# One of TP, FP, FN and PREDICTED_TP, with the label that it counts under.
Outcome = tuple[int, str]
Matcher = Callable[[str, Set[Span], Set[Span]], Iterator[Outcome]]


def match_typed(text: str, gold: Set[Span], found: Set[Span]) -> Iterator[Outcome]:
    """Start, end and label must match."""
    for span in gold & found:
        yield from ((TP, span.label), (PREDICTED_TP, span.label))
    yield from ((FP, span.label) for span in found - gold)
    yield from ((FN, span.label) for span in gold - found)


def match_span(text: str, gold: Set[Span], found: Set[Span]) -> Iterator[Outcome]:
    """Start and end must match."""
    theirs, ours = _places(gold, found), _places(found, gold)
    yield from _hits(theirs, ours)
    yield from ((FP, ours[place]) for place in ours.keys() - theirs.keys())
    yield from ((FN, theirs[place]) for place in theirs.keys() - ours.keys())


def match_merged(text: str, gold: Set[Span], found: Set[Span]) -> Iterator[Outcome]:
    """Plain and joined spans can both match, and a span inside a match is no error."""
    theirs, ours = _places(gold, found), _places(found, gold)
    their_joins, our_joins = _joined(text, theirs), _joined(text, ours)
    hits = (theirs.keys() & ours.keys()) | (their_joins.keys() & our_joins.keys())
    for place in hits:
        yield TP, theirs.get(place) or their_joins[place]
        yield PREDICTED_TP, ours.get(place) or our_joins[place]
    yield from ((FP, ours[place]) for place in _outside(ours, hits))
    yield from ((FN, theirs[place]) for place in _outside(theirs, hits))


MATCHERS: dict[str, Matcher] = {"typed": match_typed, "span": match_span, "merged": match_merged}


def _places(spans: Set[Span], others: Set[Span]) -> dict[Place, str]:
    """A place with several labels counts once, under a label that both sides gave it if any."""
    ordered = sorted(spans, key=lambda each: (each not in others, each), reverse=True)
    return {(each.start, each.end): each.label for each in ordered}


def _hits(theirs: Mapping[Place, str], ours: Mapping[Place, str]) -> Iterator[Outcome]:
    for place in theirs.keys() & ours.keys():
        yield from ((TP, theirs[place]), (PREDICTED_TP, ours[place]))


def _joined(text: str, places: Mapping[Place, str]) -> dict[Place, str]:
    """Neighbours with no letter or digit between them, under the label of the first.

    As in the official scorer, a join ends where its last span ends, even a nested one.
    """
    joins: list[tuple[Place, str]] = []
    for (start, end), label in sorted(places.items()):
        if joins and not any(map(str.isalnum, text[joins[-1][0][1] : start])):
            (start, _), label = joins.pop()
        joins.append(((start, end), label))
    return dict(joins)


def _outside(places: Iterable[Place], hits: Set[Place]) -> Iterator[Place]:
    ordered = sorted(hits)
    starts = [start for start, _ in ordered]
    furthest_end = list(accumulate((end for _, end in ordered), max))
    for start, end in places:
        earlier = bisect_right(starts, start)
        if not earlier or furthest_end[earlier - 1] < end:
            yield start, end
