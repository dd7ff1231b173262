"""Two texts as words and signs, and which of the original's stand in the other, in order."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from deid_audit.core import folded, is_token_character, token_bounds

_SIGNS = re.compile(r"([^\w\s]|_)\1*")

Pair = tuple[int, int]
Scores = NDArray[np.int64]

# The best alignment keeps the most words and punctuation, in the fewest pieces, and then the most
# spacing: a deleted word leaves two spaces where it stood. A word as short as "de" or "10" is often
# in a stand-in too, so it does not outweigh a sign.
_WORD, _SIGN, _SHORT_WORD, _ADJACENT, _SAME_SPACING = 35, 20, 10, 3, 1
# Fewer letters than this may come back in a stand-in by chance: the 1 of 17 in a new date.
TELLING = 4
# So many equal units in a row are beyond doubt, but for a margin at each end.
_SURE, _MARGIN = 12, 5
_LONG_WINDOW, _MOST_CELLS = 400, 1_000_000


class Units:
    """The tokens that are scored, and each run of one other sign, in reading order."""

    def __init__(self, text: str) -> None:
        starts, ends = (bounds.tolist() for bounds in token_bounds(text))
        words = [(a, b, spelling(text[a:b])) for a, b in zip(starts, ends, strict=True)]
        signs = [(*m.span(), m[1]) for m in _SIGNS.finditer(text) if not is_token_character(m[1])]
        units = sorted([word for word in words if word[2]] + signs)
        self.text = text
        self.bounds: list[tuple[int, int]] = [(start, end) for start, end, _ in units]
        self.keys: list[str] = [key for _, _, key in units]
        self.is_word = [key.isalnum() for key in self.keys]

    def __len__(self) -> int:
        return len(self.keys)

    def letters(self) -> str:
        return "".join(compress(self.keys, self.is_word))

    def written(self, index: int) -> str:
        return self.text[slice(*self.bounds[index])]

    def between(self, before: int, after: int) -> str:
        """The text between two units. -1 and the length stand for the text's edges."""
        start = self.bounds[before][1] if before >= 0 else 0
        return self.text[start : self.bounds[after][0] if after < len(self) else None]


@lru_cache(maxsize=2**16)
def spelling(word: str) -> str:
    # Twice, since a decomposition may bring a capital: "№" gives "No".
    return "".join(filter(str.isalnum, folded(folded(word))))


@dataclass
class Matching:
    # Words of the original, each with its place in the anonymized text.
    pairs: list[Pair] = field(default_factory=list)
    # Also those that another alignment, just as good, would keep: one of "de de" was deleted.
    kept: set[int] = field(default_factory=set)
    # The places in each text of the signs that were kept.
    old_signs: list[int] = field(default_factory=list)
    new_signs: list[int] = field(default_factory=list)


def match_words(old: Units, new: Units) -> Matching:
    """A fast diff, worked out exactly wherever it had a choice."""
    numbers: dict[str, int] = {}
    before, after = ([numbers.setdefault(k, len(numbers)) for k in u.keys] for u in (old, new))
    edits = Levenshtein.editops(before, after, score_hint=len(before) // 16)
    blocks = [(block.a, block.b, block.size) for block in edits.as_matching_blocks()]
    partner = {a + step: b + step for a, b, size in blocks for step in range(size)}

    matching = Matching()
    for rows, columns in _windows(blocks, len(old), len(new)):
        lost = {before[row] for row in rows if row not in partner and old.is_word[row]}
        doubtful = lost.intersection(after[columns.start : columns.stop])
        strays = [row for row in rows if row in partner and _is_stray(old, row, partner)]
        if not doubtful and not strays:
            continue
        if len(rows) * len(columns) > _MOST_CELLS:
            matching.kept.update(row for row in rows if before[row] in doubtful)
            continue
        equal = np.equal.outer(before[rows.start : rows.stop], after[columns.start : columns.stop])
        worth = np.array([_worth(old, row) for row in rows])
        bonus = _ADJACENT + _SAME_SPACING * np.equal.outer(
            _spaces(old, rows), _spaces(new, columns)
        )
        chain, possible = _best_alignments(equal * worth[:, None], bonus)
        for row in rows:
            partner.pop(row, None)
        partner.update((rows[row], columns[column]) for row, column in chain)
        matching.kept.update(rows[row] for row in possible)
    matching.pairs = sorted(pair for pair in partner.items() if old.is_word[pair[0]])
    matching.old_signs = sorted(row for row in partner if not old.is_word[row])
    matching.new_signs = [partner[row] for row in matching.old_signs]
    matching.kept.update(partner)
    return matching


def _worth(old: Units, row: int) -> int:
    if not old.is_word[row]:
        return _SIGN
    return _WORD if len(old.keys[row]) >= TELLING else _SHORT_WORD


def _is_stray(old: Units, row: int, partner: Mapping[int, int]) -> bool:
    return row - 1 not in partner and row + 1 not in partner and _worth(old, row) == _SHORT_WORD


def _windows(
    blocks: list[tuple[int, int, int]], rows: int, columns: int
) -> Iterator[tuple[range, range]]:
    """The stretches of both texts that lie between sure blocks."""
    row = column = 0
    for a, b, size in blocks:
        if size >= _SURE or (size > 1 and a - row > _LONG_WINDOW):
            margin = min(_MARGIN, size // 2)
            yield range(row, a + margin), range(column, b + margin)
            row, column = a + size - margin, b + size - margin
    yield range(row, rows), range(column, columns)


def _spaces(units: Units, stretch: range) -> list[int]:
    """Before each unit, and after the last."""
    return [units.between(i - 1, i).count(" ") for i in range(stretch.start, stretch.stop + 1)]


def _best_alignments(weights: Scores, bonus: Scores) -> tuple[list[Pair], set[int]]:
    """One best alignment, and the rows that any best alignment matches.

    A pair earns its weight, and its bonus if it directly follows another.
    """
    forward = _best_ending_at(weights, bonus[:-1, :-1])
    backward = _best_ending_at(weights[::-1, ::-1], bonus[:0:-1, :0:-1])[::-1, ::-1]
    best = np.argwhere((weights > 0) & (forward + backward - weights == forward.max())).tolist()
    chain: list[Pair] = []
    last_row, last_column, score = -1, -1, 0
    for row, column in best:
        is_adjacent = bool(chain) and (row, column) == (last_row + 1, last_column + 1)
        earned = weights[row, column] + is_adjacent * bonus[row, column]
        if row > last_row and column > last_column and forward[row, column] == score + earned:
            chain.append((row, column))
            last_row, last_column, score = row, column, forward[row, column]
    return chain, {row for row, _ in best}


def _best_ending_at(weights: Scores, bonus: Scores) -> Scores:
    """For each pair of equal units, the score of the best alignment that ends with it."""
    ending = np.zeros((weights.shape[0] + 1, weights.shape[1] + 1), dtype=np.int64)
    so_far = ending[0]
    for row in np.flatnonzero(weights.any(axis=1)):
        diagonal = ending[row, :-1]
        earlier = np.maximum(so_far[:-1], diagonal + bonus[row] * (diagonal > 0))
        ending[row + 1, 1:] = (weights[row] + earlier) * (weights[row] > 0)
        so_far = np.maximum.accumulate(np.maximum(so_far, ending[row + 1]))
    return ending[1:, 1:]
