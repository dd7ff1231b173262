"""What became of the words between two that were kept: masked, replaced, deleted, or in part."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from rapidfuzz.distance import Postfix, Prefix

from deid_audit.anonymizers.alignment.matching import TELLING, Matching, Pair, Units, spelling
from deid_audit.anonymizers.alignment.normalizing import MASK_IN_WORD, MASK_SIGNS

_MOST_STITCHED = 3
_MOST_COMPARISONS = 250_000
# Where a stand-in was joined to what remains of a word: "GarLópez", "GLópez", "López010".
_SEAM = re.compile(r"(?<=\w)(?=[A-ZÁÉÍÓÚÑ][a-záéíóúñº])|(?<=[a-záéíóúñ]{3})(?=\d)")
# A mask, or else a letter of a stand-in such as "Xan".
_LONE_X = re.compile("(?<!X)X(?!X)")


@dataclass(frozen=True)
class _Piece:
    """A new word, or what a mask left of it."""

    letters: str
    is_capitalised: bool
    after_mask: bool
    before_mask: bool
    # How many kept signs come before it.
    stretch: int


class Change:
    """The words between two pairs of `Matching`, and what stands in their place."""

    def __init__(self, old: Units, new: Units, matching: Matching, left: Pair, right: Pair) -> None:
        self.before, self.after = old.between(left[0], right[0]), new.between(left[1], right[1])
        self.place = left[0]
        self.is_last = right[0] == len(old)
        self.words = [index for index in range(left[0] + 1, right[0]) if old.is_word[index]]
        self._keys = [old.keys[index] for index in self.words]
        self._letters = "".join(self._keys)
        self._edges = [0, *accumulate(map(len, self._keys))]
        self._stretches = [bisect(matching.old_signs, word) for word in self.words]
        self._is_edge = set(self._edges)
        self._capitals = {
            edge
            for edge, word in zip(self._edges, self.words, strict=False)
            if old.written(word)[0].isupper()
        }
        self._visible = bytearray(len(self._letters))
        # The length of each mask, and the new words that are no part of the old ones.
        self.masks: list[int] = []
        self.stand_ins: list[str] = []
        written = []
        for index in range(left[1] + 1, right[1]):
            if new.is_word[index]:
                self.masks += [len(m[0]) for m in MASK_IN_WORD.finditer(new.written(index))]
                pieces = _pieces(new, index, bisect(matching.new_signs, index))
                written.append((new.written(index), list(pieces)))
            elif new.keys[index] in MASK_SIGNS and new.written(index) not in self.before:
                self.masks.append(len(new.written(index)))
        if len(written) * len(self.words) > _MOST_COMPARISONS:
            self.stand_ins = [word for word, pieces in written if pieces]
        else:
            self._find_remains(written)

    def visibility(self) -> Iterator[tuple[int, bytearray]]:
        """Each word, with a 1 for each letter of its spelling that can still be read."""
        for word, (start, end) in zip(self.words, pairwise(self._edges), strict=True):
            yield word, self._visible[start:end]

    def _find_remains(self, written: Sequence[tuple[str, Sequence[_Piece]]]) -> None:
        by_chance: list[range] = []
        cursor = 0
        for word, pieces in written:
            is_made_up = False
            for piece in pieces:
                whole = self._whole(piece, cursor) or self._whole(piece, 0)
                is_at_edge = any({part.start, part.stop} & self._is_edge for part in whole)
                hollowed = [] if is_at_edge else list(self._hollowed(piece.letters))
                found = hollowed or whole or self._stitched(piece.letters)
                cursor = found[0].stop if found else cursor
                is_made_up |= not found
                if telling := [part for part in whole if self._is_telling(piece, part, word)]:
                    self._show(telling)
                else:
                    by_chance += found
                    self._show(self._resembling(piece))
            if is_made_up:
                self.stand_ins.append(word)
        if not self.stand_ins:
            self._show(by_chance)

    def _is_telling(self, piece: _Piece, place: range, word: str) -> bool:
        """Whether it counts even beside stand-ins."""
        is_word = {place.start, place.stop} <= self._is_edge
        is_in_place = self._stretches[bisect(self._edges, place.start) - 1] == piece.stretch
        if len(piece.letters) >= TELLING:
            return is_word or is_in_place
        if piece.after_mask or piece.before_mask:
            return is_in_place and not _LONE_X.search(word)
        return is_word and is_in_place

    def _show(self, parts: Sequence[range]) -> None:
        for part in parts:
            self._visible[part.start : part.stop] = b"\1" * len(part)

    def _whole(self, piece: _Piece, cursor: int) -> list[range]:
        """The places among the old letters that fit it best: "G***" may be either of two surnames.

        This finds joined and split words too.
        """
        places: dict[int, list[range]] = {}
        start = self._letters.find(piece.letters, cursor)
        while start >= 0:
            end = start + len(piece.letters)
            opens, closes = start in self._is_edge, end in self._is_edge
            is_inner = piece.after_mask or start == cursor or len(piece.letters) > 1
            if opens or closes or (is_inner and self._is_edge.isdisjoint(range(start, end))):
                fit = (
                    ((opens or start == cursor) and not piece.after_mask)
                    + (closes and not piece.before_mask)
                    + (piece.is_capitalised == (start in self._capitals))
                )
                places.setdefault(fit, []).append(range(start, end))
            start = self._letters.find(piece.letters, start + 1)
        return places[max(places)] if places else []

    def _hollowed(self, letters: str) -> Iterator[range]:
        """The two ends of each word that gives the letters once its middle is deleted."""
        for key, (start, end) in zip(self._keys, pairwise(self._edges), strict=True):
            if key[0] == letters[0] and key[-1] == letters[-1] and len(key) > len(letters) > 1:
                head = Prefix.similarity(key, letters)
                if key.endswith(letters[head:]):
                    yield from (range(start, start + head), range(end - len(letters) + head, end))

    def _stitched(self, letters: str) -> list[range]:
        """The starts and ends of words that a deletion of what lay between them ran together."""
        parts: list[range] = []
        cursor = 0
        for _ in range(_MOST_STITCHED):
            ends = [part for part in self._word_ends(letters) if part.start >= cursor]
            if not ends:
                break
            first = max(ends, key=len)
            parts += [part for part in ends if len(part) == len(first)]
            cursor, letters = first.stop, letters[len(first) :]
            if not letters:
                return parts
        return []

    def _word_ends(self, letters: str) -> Iterator[range]:
        """Each start or end of a word with which the letters begin."""
        for key, (start, end) in zip(self._keys, pairwise(self._edges), strict=True):
            if key[0] == letters[0]:
                yield range(start, start + Prefix.similarity(key, letters))
            inner = 0
            while (inner := key.find(letters[0], inner + 1)) > 0:
                if letters.startswith(key[inner:]):
                    yield range(start + inner, end)

    def _resembling(self, piece: _Piece) -> list[range]:
        """What a new word keeps of an old one: "Mueller" of "Müller", "srgarcia" of "García"."""
        parts, letters = [], piece.letters
        for key, stretch, (start, end) in zip(
            self._keys, self._stretches, pairwise(self._edges), strict=True
        ):
            if stretch != piece.stretch or len(key) < TELLING:
                continue
            if len(key) > TELLING and key in letters:
                parts.append(range(start, end))
            else:
                head, tail = Prefix.similarity(key, letters), Postfix.similarity(key, letters)
                is_respelt = head + tail >= max(TELLING, len(key) - 2, len(letters) - 2)
                # Many names start or end alike, so one end alone must be longer to tell.
                if is_respelt or max(head, tail) > max(TELLING, len(key) / 2):
                    parts += [range(start, start + head), range(end - tail, end)]
        return parts


def _pieces(new: Units, index: int, stretch: int) -> Iterator[_Piece]:
    start, end = new.bounds[index]
    masked = _SEAM.sub("*", MASK_IN_WORD.sub("*", new.written(index)))
    parts = masked.split("*")
    follows = start > 0 and new.text[start - 1] in MASK_SIGNS
    precedes = end < len(new.text) and new.text[end] in MASK_SIGNS
    for number, part in enumerate(parts):
        if letters := spelling(part):
            masks = (number > 0 or follows, number < len(parts) - 1 or precedes)
            yield _Piece(letters, part[0].isupper(), *masks, stretch)
