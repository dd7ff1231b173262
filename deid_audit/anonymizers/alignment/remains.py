"""What can still be read of lost words in the new ones that stand in their place."""

import re
from bisect import bisect, bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, pairwise

from rapidfuzz.distance import Postfix, Prefix

from deid_audit.anonymizers.alignment.matching import TELLING, Box
from deid_audit.anonymizers.alignment.normalizing import MASK_IN_WORD, MASK_SIGNS
from deid_audit.anonymizers.alignment.units import Units, spelled_words, spelling

_MOST_STITCHED = 3
_MOST_COMPARISONS = 250_000
# Where a stand-in was joined to what remains of a word: "GarLópez", "GLópez", "López010".
_SEAM = re.compile(r"(?<=\w)(?=[A-ZÁÉÍÓÚÑ][a-záéíóúñº])|(?<=[a-záéíóúñ]{3})(?=\d)")
# A mask, or else a letter of a stand-in such as "Xan".
_LONE_X = re.compile("(?<!X)X(?!X)")
# What every word with a mask or a seam holds, and few others do. Much quicker to search for.
_NOT_PLAIN = re.compile(r"X|xx|x\b|([^\W1-8])\1\1|\w[A-ZÁÉÍÓÚÑ][^\WA-Z]|[a-záéíóúñ]\d")


@dataclass(slots=True)
class _Piece:
    """A new word, or what a mask left of it."""

    word: str
    letters: str
    is_capitalised: bool
    after_mask: bool
    before_mask: bool


def find_remains(
    old: Units, new: Units, gaps: Sequence[Box]
) -> tuple[dict[int, bytearray], list[int]]:
    """Give the old words that show, with a 1 for each letter that does, and the stand-ins."""
    (row, _, column, _), (_, rows_stop, _, columns_stop) = gaps[0], gaps[-1]
    keys = spelled_words(old.between(row - 1, rows_stop))
    after = new.between(column - 1, columns_stop)
    written = list(compress(range(column, columns_stop), new.is_word[column:columns_stop]))
    if len(written) * len(keys) > _MOST_COMPARISONS:
        return {}, [index for index in written if _pieces(new, index)]
    suspects = _suspects(keys, after, written)
    if not suspects:
        return {}, written

    lost = _LostWords(old, gaps, keys)
    columns = [gap[2] for gap in gaps]
    accounted_for = set()
    by_chance: list[range] = []
    shown: list[range] = []
    cursor = 0
    for index in suspects:
        stretch = bisect(columns, index) - 1
        is_made_up = False
        for piece in _pieces(new, index):
            found, telling = lost.places_of(piece, stretch, cursor)
            cursor = found[0].stop if found else cursor
            is_made_up |= not found
            if telling:
                shown += telling
            else:
                by_chance += found
                shown += lost.resembling(piece.letters, stretch)
        if not is_made_up:
            accounted_for.add(index)
    stand_ins = [index for index in written if index not in accounted_for]
    if not stand_ins:
        shown += by_chance
    return lost.by_word(shown) if shown else {}, stand_ins


def _suspects(keys: list[str], after: str, written: list[int]) -> list[int]:
    """Those of the new words that may hold something of the old. The rest are stand-ins."""
    if _NOT_PLAIN.search(after):
        return written
    letters, suspects = "".join(keys), []
    for place, word in enumerate(spelled_words(after)):
        if _may_be_made_of(word, letters):
            suspects.append(written[place])
        elif len(word) > 1:
            first, last = word[0], word[-1]
            for key in keys:
                if (key[0] == first or key[-1] == last or key in word) and _resembling(key, word):
                    suspects.append(written[place])
                    break
    return suspects


class _LostWords:
    """The old words of a change, spelled and run together. Places are counted in those letters."""

    def __init__(self, old: Units, gaps: Sequence[Box], keys: list[str]) -> None:
        self._old, self._keys = old, keys
        start, stop = gaps[0][0], gaps[-1][1]
        self.words = list(compress(range(start, stop), old.is_word[start:stop]))
        self._letters = "".join(self._keys)
        self._edges = [0, *accumulate(map(len, self._keys))]
        # By the place where each begins.
        self._word_at = dict(zip(self._edges, [*self.words, -1], strict=True))
        # Where each gap's words begin among them, and where the last gap's end.
        self._firsts = [*(bisect_left(self.words, gap[0]) for gap in gaps), len(self.words)]

    def places_of(
        self, piece: _Piece, stretch: int, cursor: int
    ) -> tuple[list[range], list[range]]:
        """The places that may have given the piece, and those that count even beside stand-ins."""
        letters = piece.letters
        if letters not in self._letters:
            if not _may_be_made_of(letters, self._letters):
                return [], []
            return self._hollowed(letters) or self._stitched(letters), []
        whole = self._whole(piece, cursor) or self._whole(piece, 0)
        telling = [part for part in whole if self._is_telling(piece, stretch, part)]
        if any(part.start in self._word_at or part.stop in self._word_at for part in whole):
            return whole, telling
        return self._hollowed(letters) or whole or self._stitched(letters), telling

    def resembling(self, letters: str, stretch: int) -> list[range]:
        parts = []
        for number in range(self._firsts[stretch], self._firsts[stretch + 1]):
            for start, stop in _resembling(self._keys[number], letters):
                parts.append(range(self._edges[number] + start, self._edges[number] + stop))
        return parts

    def by_word(self, parts: Sequence[range]) -> dict[int, bytearray]:
        visible = bytearray(len(self._letters))
        for part in parts:
            visible[part.start : part.stop] = b"\1" * len(part)
        return {
            word: visible[start:end]
            for word, (start, end) in zip(self.words, pairwise(self._edges), strict=True)
            if visible.find(1, start, end) >= 0
        }

    def _is_telling(self, piece: _Piece, stretch: int, place: range) -> bool:
        is_word = place.start in self._word_at and place.stop in self._word_at
        start, stop = self._firsts[stretch : stretch + 2]
        is_in_place = self._edges[start] <= place.start < self._edges[stop]
        if len(piece.letters) >= TELLING:
            return is_word or is_in_place
        if piece.after_mask or piece.before_mask:
            # Which of two equal signs was kept is a guess, so a whole word need not be in place.
            is_likely = is_in_place or (is_word and len(piece.letters) == TELLING - 1)
            return is_likely and not _LONE_X.search(piece.word)
        return is_word and is_in_place

    def _whole(self, piece: _Piece, cursor: int) -> list[range]:
        """The places among the old letters that fit it best: "G***" may be either of two surnames.

        This finds joined and split words too.
        """
        places: dict[int, list[range]] = {}
        word_at = self._word_at
        start = self._letters.find(piece.letters, cursor)
        while start >= 0:
            end = start + len(piece.letters)
            opens, closes = start in word_at, end in word_at
            is_inner = piece.after_mask or start == cursor or len(piece.letters) > 1
            if opens or closes or (is_inner and word_at.keys().isdisjoint(range(start, end))):
                is_capital = opens and self._old.written(word_at[start])[0].isupper()
                fit = (
                    ((opens or start == cursor) and not piece.after_mask)
                    + (closes and not piece.before_mask)
                    + (piece.is_capitalised == is_capital)
                )
                places.setdefault(fit, []).append(range(start, end))
            start = self._letters.find(piece.letters, start + 1)
        return places[max(places)] if places else []

    def _hollowed(self, letters: str) -> list[range]:
        """The two ends of each word that gives the letters once its middle is deleted."""
        parts: list[range] = []
        for key, start in zip(self._keys, self._edges, strict=False):
            if key[0] == letters[0] and key[-1] == letters[-1] and len(key) > len(letters) > 1:
                head, end = Prefix.similarity(key, letters), start + len(key)
                if key.endswith(letters[head:]):
                    parts += range(start, start + head), range(end - len(letters) + head, end)
        return parts

    def _stitched(self, letters: str) -> list[range]:
        """The starts and ends of words that a deletion of what lay between them ran together."""
        parts: list[range] = []
        cursor = 0
        for _ in range(_MOST_STITCHED):
            if not (ends := self._longest_ends(letters, cursor)):
                break
            parts += ends
            cursor, letters = ends[0].stop, letters[len(ends[0]) :]
            if not letters:
                return parts
        return []

    def _longest_ends(self, letters: str, cursor: int) -> list[range]:
        """The longest starts or ends of words, from the cursor on, with which the letters begin."""
        parts: list[range] = []
        longest = 1
        start = self._letters.find(letters[0], cursor)
        while start >= 0:
            rest = self._letters[start : self._edges[bisect(self._edges, start)]]
            if start in self._word_at:
                size = Prefix.similarity(rest, letters)
            else:
                size = len(rest) if letters.startswith(rest) else 0
            if size > longest:
                parts, longest = [], size
            if size == longest:
                parts.append(range(start, start + size))
            start = self._letters.find(letters[0], start + 1)
        return parts


def _may_be_made_of(word: str, letters: str) -> bool:
    """A quick test that a word passes if a few stretches of the letters, put together, give it."""
    if word.strip(letters):
        return False
    if len(word) <= _MOST_STITCHED:
        return True
    start, seams = 0, 0
    for stop in range(2, len(word) + 1):
        if word[start:stop] not in letters:
            start, seams = stop - 1, seams + 1
            if seams == _MOST_STITCHED:
                return False
    return True


def _resembling(key: str, letters: str) -> list[tuple[int, int]]:
    """What a new word keeps of an old one: "Mueller" of "Müller", "srgarcia" of "García"."""
    size = len(key)
    if size < TELLING:
        return []
    if size > TELLING and key in letters:
        return [(0, size)]
    head, tail = Prefix.similarity(key, letters), Postfix.similarity(key, letters)
    if head + tail < TELLING:
        return []
    is_respelt = head + tail >= max(size, len(letters)) - 2
    # Many names start or end alike, so one end alone must be longer to tell.
    if is_respelt or max(head, tail) > max(TELLING, size / 2):
        return [(0, head), (size - tail, size)]
    return []


def _pieces(new: Units, index: int) -> list[_Piece]:
    text, start, end = new.text, new.starts[index], new.ends[index]
    word = text[start:end]
    follows = start > 0 and text[start - 1] in MASK_SIGNS
    precedes = end < len(text) and text[end] in MASK_SIGNS
    if not _NOT_PLAIN.search(word):
        return [_Piece(word, spelling(word), word[0].isupper(), follows, precedes)]
    parts = _SEAM.sub("*", MASK_IN_WORD.sub("*", word)).split("*")
    last = len(parts) - 1
    return [
        _Piece(word, letters, part[0].isupper(), number > 0 or follows, number < last or precedes)
        for number, part in enumerate(parts)
        if (letters := spelling(part))
    ]
