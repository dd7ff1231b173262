"""Whether rows that only their order pairs with the notes belong to them.

A row is *doubtful* if it has words that its note lacks. An anonymizer that masks writes none, so
a doubtful row that fits another note exactly has lost its place. One that writes stand-ins makes
every row doubtful. Then the rows must at least be more like their own notes than like the next.
"""

import heapq
import math
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from deid_audit.identifiers import MONTHS

_TO_SPACES = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))
_LABEL = re.compile(r"\[[^\]\n]{0,60}\]|<[^>\n]{0,60}>|\{[^}\n]{0,60}\}")
_MONTHS = frozenset(month.encode() for month in MONTHS)
_OFFSETS = (-3, -2, -1, 1, 2, 3)
_ROWS_TO_TELL_LABELS = 200
_MOST_TRACED = 100
_MOST_ARE_TRACED = 0.9
_MANY_FOREIGN_WORDS = 6
# Under a wrong order, a row is as often less like its note than like a neighbour as it is more.
_FEWEST_LOSSES, _WINS_BY_CHANCE = 30, 1.3


class Side(NamedTuple):
    """A row of one of the two files: its notes, and its cells in the columns that both have."""

    row: int
    text: str
    cells: Sequence[str]

    def words(self, *, is_copy: bool = False) -> set[bytes]:
        found = words(_LABEL.sub(" ", self.text) if is_copy else self.text)
        cells = (f"{n}={cell}" for n, cell in enumerate(self.cells) if cell)
        return found.union(each.encode(errors="replace") for each in cells)


class OrderCheck(NamedTuple):
    # The index of the first pair that is shown not to belong together.
    misplaced: int | None
    doubtful: int


@dataclass(frozen=True, order=True)
class _Doubt:
    index: int
    row: int
    foreign: Set[bytes] = field(compare=False, repr=False)
    original: Set[bytes] = field(compare=False, repr=False)
    copy: Set[bytes] = field(compare=False, repr=False)
    text: str = field(compare=False, repr=False)

    def is_explained_by(self, row: int, other: Set[bytes]) -> bool:
        """Whether another row is the note's true copy. From afar, it must have more of the note."""
        if not other <= self.original:
            return False
        # This row may share a name with the note by chance.
        slack = min(2, len(self.copy) // 5) if abs(row - self.row) <= max(_OFFSETS) else -2
        return len(other) >= len(self.copy) - len(self.foreign) - slack

    def is_beyond_stand_ins(self) -> bool:
        """Whether the row's foreign words are more than stand-ins could explain.

        Stand-ins are a few names and numbers, not ordinary words or other columns' values.
        """
        written = set(_plain(self.text).split())
        plain = [w for w in self.foreign - _MONTHS if len(w) > 3 and w.isalpha() and w in written]
        has_cell = any(b"=" in word for word in self.foreign)
        return len(plain) > 1 or has_cell or len(self.foreign) >= _MANY_FOREIGN_WORDS


def _plain(text: str) -> bytes:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").translate(_TO_SPACES)


def words(text: str) -> set[bytes]:
    """A text's words in lower case and without accents, as bytes, which split far quicker."""
    return set(_plain(text).lower().split())


def check_order(
    pairs: Callable[[], Iterator[tuple[Side, Side]]],
    others: Iterable[Side],
    *,
    is_expected: bool = False,
    exact_only: bool = False,
) -> OrderCheck:
    """Look for a pair whose copy is of another row.

    `pairs` gives each original with its copy, and `others` all rows of a longer copy. If a slip
    `is_expected`, little evidence serves. With `exact_only`, likeness alone is no evidence.
    """
    labels = _labels(list(islice(pairs(), _ROWS_TO_TELL_LABELS)))
    drift, doubtful = _Drift(), 0
    first: list[_Doubt] = []
    worst: list[tuple[int, _Doubt]] = []
    for index, (original, copy), near in _with_neighbours(pairs()):
        theirs = copy.words(is_copy=True) - labels
        foreign = {word for word in theirs - near[0] if not _is_remnant(word, original.text)}
        drift.add(index, theirs if foreign else None, near)
        if foreign:
            doubtful += 1
            doubt = _Doubt(index, copy.row, foreign, near[0], theirs & near[0] | foreign, copy.text)
            if len(first) < _MOST_TRACED:
                first.append(doubt)
            else:
                push = heapq.heappush if len(worst) < _MOST_TRACED else heapq.heappushpop
                push(worst, (len(foreign), doubt))
    if not first:
        return OrderCheck(None, 0)
    doubts = [*first, *sorted(doubt for _, doubt in worst)]
    found = _traced(doubts, pairs, others, labels)
    if not exact_only:
        found += drift.starts(is_expected=is_expected)
    return OrderCheck(min(found, default=None), doubtful)


def _labels(pairs: Sequence[tuple[Side, Side]]) -> set[bytes]:
    """The anonymizer's own words, such as a label without brackets."""
    times = Counter(chain.from_iterable(words(copy.text) for _, copy in pairs))
    known = set[bytes]().union(*(words(original.text) for original, _ in pairs))
    return {word for word, n in times.items() if n > max(1, len(pairs) / 20)} - known


def _is_remnant(word: bytes, original: str) -> bool:
    """A mask, an initial, or what a mask left of a word."""
    if b"=" in word or word.isdigit():
        return False
    return len(word) == 1 or b"xx" in word or word in _plain(original).lower()


def _with_neighbours(
    pairs: Iterable[tuple[Side, Side]],
) -> Iterator[tuple[int, tuple[Side, Side], dict[int, set[bytes]]]]:
    """Each pair with its index, and by offset the words of the originals around it."""
    reach = max(_OFFSETS)
    window: deque[tuple[tuple[Side, Side], set[bytes]] | None] = deque(
        [None] * (2 * reach + 1), maxlen=2 * reach + 1
    )
    entries = chain(((pair, pair[0].words()) for pair in pairs), [None] * reach)
    for index, entry in enumerate(entries, start=-reach):
        window.append(entry)
        if middle := window[reach]:
            yield index, middle[0], {n - reach: each[1] for n, each in enumerate(window) if each}


def _traced(
    doubts: Sequence[_Doubt],
    pairs: Callable[[], Iterator[tuple[Side, Side]]],
    others: Iterable[Side],
    labels: Set[bytes],
) -> list[int]:
    """The doubtful rows that another pairing explains exactly, unless that is by chance."""
    left = list(doubts)
    for original, _ in pairs():
        ours = original.words()
        if not (left := [doubt for doubt in left if not doubt.copy <= ours]):
            break
    # A sample lacks the note that such a row was made from, but its own row is among the others.
    for other in others if left else ():
        theirs = other.words(is_copy=True) - labels
        left = [doubt for doubt in left if not doubt.is_explained_by(other.row, theirs)]
    untraced = {doubt.index for doubt in left}
    traced = [doubt for doubt in doubts if doubt.index not in untraced]
    is_usual = len(traced) >= _MOST_ARE_TRACED * len(doubts)
    return [doubt.index for doubt in traced if is_usual or doubt.is_beyond_stand_ins()]


class _Drift:
    """For each offset, a CUSUM of the rows that are more like the note there than their own."""

    def __init__(self) -> None:
        self._runs = dict.fromkeys(_OFFSETS, (0, 0))
        # The highest sum, and the row at which its run began.
        self._peak = (0, 0)
        self._rows = self._wins = self._losses = 0
        self._first_loss = 0

    def add(self, index: int, copy: Set[bytes] | None, near: dict[int, set[bytes]]) -> None:
        """Count a row. `copy` is None if nothing speaks against it."""
        self._rows += 1
        own = len(copy & near[0]) if copy else 0
        for offset, (total, start) in self._runs.items():
            if copy is None:
                step = -1
            elif offset in near and (lead := own - len(copy & near[offset])):
                step = -3 if lead > 0 else 1
                self._wins += lead > 0
                self._first_loss = self._first_loss if self._losses else index
                self._losses += lead < 0
            else:
                continue
            self._runs[offset] = run = (max(0, total + step), start if total else index)
            self._peak = max(self._peak, run, key=lambda each: each[0])

    def starts(self, *, is_expected: bool) -> list[int]:
        """Where a run too long for chance begins, or else a wholly unrelated order."""
        # Among stand-ins alone, a run reaches k with a chance of about 0.54 ** k.
        enough = 1 if is_expected else 12 + 2 * math.log(self._rows)
        if self._peak[0] >= enough:
            return [self._peak[1]]
        is_chance = self._losses >= _FEWEST_LOSSES and self._wins < _WINS_BY_CHANCE * self._losses
        return [self._first_loss] if is_chance else []
