"""Which of the original's words and signs stand in the anonymized text, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

from rapidfuzz.distance import Levenshtein

from deid_audit.anonymizers.alignment.scoring import best_alignments
from deid_audit.anonymizers.alignment.units import Units

# The start and stop of some units of the original (rows), then of the anonymized text (columns).
Box = tuple[int, int, int, int]

# The best alignment keeps the most words and punctuation. A word as short as "de" or "10" is often
# in a stand-in too, so it does not outweigh a sign.
_WORD, _SIGN, _SHORT_WORD = 35, 20, 10
# More than all else in a window together, so that an anchor is always kept.
_ANCHOR = 10**9
# Fewer letters than this may come back in a stand-in by chance: the 1 of 17 in a new date.
TELLING = 4
# So many equal units in a row are beyond doubt, but for a margin at each end.
_SURE, _MARGIN = 12, 5
_LONG_WINDOW, _MOST_CELLS = 400, 1_000_000


@dataclass
class Matching:
    # Where the texts differ. The units between two gaps are the same in both.
    gaps: list[Box]
    # Units in a gap that another alignment, just as good, would keep: one of "de de" was deleted.
    also_kept: set[int]


def match_words(old: Units, new: Units) -> Matching:
    """A fast diff, worked out exactly wherever it had a choice."""
    matching = Matching([], set())
    for window, gaps in _windows(_diff(old, new), len(old)):
        done = 0
        for doubtful in _doubtful(old, new, window, gaps):
            if doubtful < done:
                continue
            part, first, stop = _between_anchors(old, new, window, gaps, doubtful)
            matching.gaps += gaps[done:first]
            if part == window or _doubtful(old, new, part, gaps[first:stop]):
                anchors = part[0] != window[0], part[1] != window[1]
                _work_out(old, new, part, gaps[first:stop], anchors, matching)
            else:
                matching.gaps += gaps[first:stop]
            done = stop
        matching.gaps += gaps[done:]
    return matching


def _diff(old: Units, new: Units) -> list[Box]:
    """The gaps of an alignment with the fewest edits."""
    numbers = old.numbers
    edits = Levenshtein.editops(numbers, new.numbers, score_hint=len(numbers) // 16)
    gaps: list[Box] = []
    row = column = 0
    # The last block is empty, and stands at the end of both texts.
    for block in edits.as_matching_blocks():
        a, b = block.a, block.b
        if b == column and a > row and gaps and _fits_later(old, gaps[-1][1], row, a):
            start, stop, first, last = gaps[-1]
            gaps[-1] = start, stop + a - row, first, last
        elif a > row or b > column:
            gaps.append((row, a, column, b))
        row, column = a + block.size, b + block.size
    return gaps


def _fits_later(old: Units, kept: int, start: int, stop: int) -> bool:
    """Whether a lone kept sign may as well be the last of the deleted units that follow it.

    Of "Avda. Sur." the diff keeps the first full stop, which would part one span in two.
    """
    return (
        start == kept + 1 and not old.is_word[kept] and old.numbers[kept] == old.numbers[stop - 1]
    )


def _windows(gaps: list[Box], rows: int) -> Iterator[tuple[Box, list[Box]]]:
    """The stretches of both texts that lie between sure blocks, each with its gaps."""
    if not gaps:
        return
    margin = _MARGIN if gaps[0][0] >= _SURE else gaps[0][0]
    row, column, first = gaps[0][0] - margin, gaps[0][2] - margin, 0
    for index, ((_, a, _, b), (next_row, _, next_column, _)) in enumerate(pairwise(gaps), 1):
        size = next_row - a
        if size >= _SURE or (size > 1 and a - row > _LONG_WINDOW):
            margin = min(_MARGIN, size // 2)
            yield (row, a + margin, column, b + margin), gaps[first:index]
            row, column, first = next_row - margin, next_column - margin, index
    _, a, _, b = gaps[-1]
    margin = _MARGIN if rows - a >= _SURE else rows - a
    yield (row, a + margin, column, b + margin), gaps[first:]


def _doubtful(old: Units, new: Units, window: Box, gaps: Sequence[Box]) -> list[int]:
    """The places in `gaps` of those where the diff may have chosen wrongly."""
    before, is_word, after = old.numbers, old.is_word, new.numbers
    is_gone = set(after[window[2] : window[3]]).isdisjoint
    found = []
    # Where the kept units before the gap begin.
    kept = 0
    for index, (start, stop, first, last) in enumerate(gaps):
        if start == stop:
            continue
        lost = before[start:stop]
        if (
            # A short word was matched on its own,
            (start == kept + 1 and _worth(old, kept) == _SHORT_WORD)
            or (stop + 1 == len(before) and _worth(old, stop) == _SHORT_WORD)
            # or a lost word stands in the window after all,
            or not (is_gone(lost) or is_gone(compress(lost, is_word[start:stop])))
            # or a sign was passed over.
            or (last > first + 1 and not set(lost).isdisjoint(after[first:last]))
        ):
            found.append(index)
        kept = stop
    return found


def _between_anchors(
    old: Units, new: Units, window: Box, gaps: list[Box], index: int
) -> tuple[Box, int, int]:
    """Narrow a window to the anchors nearest to one gap. Also give the slice of gaps between them.

    An anchor is a telling word that the window has once in each text, with the same neighbours.
    """
    row, rows_stop, column, columns_stop = window
    both = (old.numbers[row:rows_stop] + new.numbers[column:columns_stop]).tobytes()

    def anchor_among(rows: range) -> int | None:
        for each in rows:
            if _worth(old, each) == _WORD and both.count(old.numbers[each : each + 1]) == 2:
                return each
        return None

    for first in range(index, -1, -1):
        a, _, b, _ = gaps[first]
        if anchor := anchor_among(range(a - 2, gaps[first - 1][1] if first else row, -1)):
            row, column = anchor, anchor + b - a
            break
    for stop in range(index + 1, len(gaps) + 1):
        _, a, _, b = gaps[stop - 1]
        end = gaps[stop][0] if stop < len(gaps) else rows_stop
        if anchor := anchor_among(range(a + 1, end - 1)):
            rows_stop, columns_stop = anchor + 1, anchor + 1 + b - a
            break
    return (row, rows_stop, column, columns_stop), first, stop


def _work_out(
    old: Units,
    new: Units,
    window: Box,
    gaps: list[Box],
    anchors: tuple[bool, bool],
    matching: Matching,
) -> None:
    """Add the gaps of the window's best alignment. `anchors` tells if its ends must be kept."""
    row, rows_stop, column, columns_stop = window
    rows, columns = range(row, rows_stop), range(column, columns_stop)
    if len(rows) * len(columns) > _MOST_CELLS:
        after = set(new.numbers[column:columns_stop])
        lost = (each for start, stop, _, _ in gaps for each in range(start, stop))
        matching.also_kept.update(k for k in lost if old.is_word[k] and old.numbers[k] in after)
        matching.gaps += gaps
        return
    worth = [_worth(old, each) for each in rows]
    for end, is_anchor in zip((0, -1), anchors, strict=True):
        if is_anchor:
            worth[end] = _ANCHOR
    chain, possible = best_alignments(
        old.numbers[row:rows_stop],
        new.numbers[column:columns_stop],
        worth,
        (old.spaces(rows), new.spaces(columns)),
    )
    for a, b in [*chain, (len(rows), len(columns))]:
        possible.discard(a)
        a, b = a + rows.start, b + columns.start
        if a > row or b > column:
            matching.gaps.append((row, a, column, b))
        row, column = a + 1, b + 1
    matching.also_kept.update(rows[each] for each in possible)


def _worth(old: Units, row: int) -> int:
    if not old.is_word[row]:
        return _SIGN
    return _WORD if old.sizes[row] >= TELLING else _SHORT_WORD
