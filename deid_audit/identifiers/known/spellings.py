"""The words of a person's name in the register, and the ways in which a note may spell them."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from deid_audit.identifiers.known.folding import FoldedNote, occurrences, tokens_of
from deid_audit.identifiers.known.vocabulary import (
    any_names,
    entries,
    given_names,
    grammar_words,
    heads,
    is_ordinary,
    listed,
    particles,
)
from deid_audit.identifiers.words import PARTICLES

# How a word of the note stands for one of the register.
EXACT, SHORT, INITIAL = "exact", "short", "initial"
# A slip in a short word is only `NEAR`, and one that gives another name is a `RIVAL`.
SLIP, NEAR, RIVAL = "slip", "near", "rival"

_SHORTEST_WITH_SLIP, _MOST_WORDS = 5, 40
# What an export leaves of an `Ñ` that it could not encode.
_LOST_ENYE = re.compile(r"(?<=[^\W\d])[#?¥\ufffd](?=[^\W\d])")
# The Catalan `l·l`, which registers and keyboards also write `l.l` and `ll`.
_DOUBLE_L = re.compile(r"(?i)(?<=\wl)[·.•](?=l\w)")
_NO_PART_OF_A_NAME = frozenset({"sr", "sra", "srta", "dr", "dra", "dna", "rn", "hijo", "hija"})
_SOUNDS = re.compile(r"ou|qu|ph|ll|c(?=[ei])|g(?=[ei])|(?<!c)h|[vwzyqk]")
_SOUNDS_AS = {
    **{"ou": "u", "qu": "c", "ph": "f", "ll": "l", "c": "s", "g": "j", "h": ""},
    **{"v": "b", "w": "b", "z": "s", "y": "i", "q": "c", "k": "c"},
}


class Part(NamedTuple):
    """A word of a note, with the words of the register that it stands for."""

    start: int
    end: int
    words: tuple[str, ...]
    how: str


class Person:
    """One name, which the register may hold in several values."""

    def __init__(self, kind: str, values: Sequence[str]) -> None:
        self.kind = kind
        self.words: list[str] = []
        # The words that name someone by themselves: not the `Ben` of `Ben Ali`, but a last `Do`.
        self.core: set[str] = set()
        self._first_words: set[str] = set()
        for piece in ",".join(values).split(","):
            words = [
                word
                for word in tokens_of(_DOUBLE_L.sub("", _LOST_ENYE.sub("n", piece)))
                if not word.isdigit() and word not in _NO_PART_OF_A_NAME
            ][: _MOST_WORDS - len(self.words)]
            if "ª" in piece:
                words = ["maria" if word == "ma" else word for word in words]
            self.words += words
            self._first_words.update(words[:1])
            self.core.update(word for word in words if word not in particles())
            self.core.update(set(words[-1:]) - {"de", "del"})
        if len(self.words) == 2:
            # Then the `Bin` of `BIN WANG` is a given name.
            self.core.update(set(self.words) - PARTICLES)
        self.core = {word for word in self.core if len(word) > 1 or not word.isascii()}
        self.initials = {word[0] for word in self.words}

    def parts_in(self, note: FoldedNote) -> list[Part]:
        """Every word of the note that may be one of the name's, in order."""
        found = [
            Part(start, start + len(spelling), words, how)
            for spelling, words, how in self._spellings_in(note)
            for start in note.places_of(spelling)
        ]
        found += (part for word in self.core if len(word) > 3 for part in _run_together(note, word))
        parts: list[Part] = []
        for part in sorted(found, key=lambda part: (part.start, -part.end)):
            if (not parts or part.start >= parts[-1].end) and _is_written_as_one(note, part):
                parts.append(part)
        return parts

    def _spellings_in(self, note: FoldedNote) -> Iterator[tuple[str, tuple[str, ...], str]]:
        """The surest first, since the first to claim a word keeps it."""
        sought = (w for w in self.words if w in self.core or (len(w) > 1 and w not in PARTICLES))
        alike = {word: note.words_like(word) for word in sought}
        for word, present in alike.items():
            if word in present:
                yield word, (word,), EXACT
        for pair in pairwise((*self.words, *self.words[:1])):
            for first, second in (pair, pair[::-1]):
                joined = first + second
                may_be_there = joined in alike[first] if first in alike else second in alike
                is_long = len(joined) > 4 or not joined.isascii()
                if may_be_there and is_long and not self.core.isdisjoint(pair):
                    yield joined, pair, EXACT
            if len(pair[0]) == 1 and pair[1] in self.core and "'".join(pair) in note.low:
                yield " ".join(pair), pair, EXACT
        for word, present in alike.items():
            for at in range(1, len(word) - 1):
                if word[:at] in present or word[at:] in present:
                    yield f"{word[:at]} {word[at:]}", (word,), EXACT
            for form in _short_forms().get(word, ()):
                yield form, (word,), SHORT
        for word, present in alike.items():
            if "ll" in word:
                yield word.replace("ll", "y"), (word,), SLIP
            for other in slips_of(word, present):
                if how := _kind_of_slip(word, other):
                    yield other, (word,), how

    def is_used_up(self, part: Part, used: list[str]) -> bool:
        """Whether a mention with these words would hold this one more often than the name does."""
        return all(used.count(word) >= self.words.count(word) for word in part.words)

    def opens(self, part: Part) -> bool:
        """Whether it is the first word of one of the register's values."""
        return part.words[0] in self._first_words

    def abbreviated(self, key: str, used: list[str], *, has_stop: bool) -> str | None:
        """The word, not yet used, of which this is the initial or a contraction, or the reverse."""
        for word in self.words:
            if used.count(word) >= self.words.count(word) or word in PARTICLES - {"el", "da"}:
                continue
            if key == word[0] or (word == key[0] and key in given_names()):
                return word
            if is_contraction(key, word, has_stop=has_stop) and key not in grammar_words():
                is_a_word = key in any_names() or is_ordinary(key) or key in listed("titles")
                if not is_a_word or (has_stop and key == "ma"):
                    return word
        return None


def slips_of(word: str, words: set[str]) -> list[str]:
    """The words that differ from `word` by a letter changed, added or lost, or two swapped."""
    near = process.extract(word, list(words), scorer=OSA.distance, score_cutoff=1, limit=None)
    return sorted(other for other, distance, _ in near if distance)


def is_respelling(slip: str, word: str) -> bool:
    """Whether a slip keeps the word's sound, or its letters in another order."""
    return _sound(slip) == _sound(word) or sorted(slip) == sorted(word)


def is_contraction(short: str, word: str, *, has_stop: bool) -> bool:
    """Whether `short` abbreviates `word`.

    `Fdez` keeps a word's ends and some letters between. `Fern.` needs its full stop.
    """
    if not 1 < len(short) < len(word) - 1 or short[0] != word[0]:
        return False
    rest = iter(word)
    keeps_ends = short[-1] == word[-1] and all(letter in rest for letter in short)
    return keeps_ends or (has_stop and word.startswith(short))


@cache
def _short_forms() -> dict[str, tuple[str, ...]]:
    """Map names to their short forms, and back, since the register may hold a short form.

    Two letters are not mapped back: the register's `MA` is a surname.
    """
    full = {short: (word,) for short, word in heads("short_forms").items() if len(short) > 2}
    return full | {entry[0]: entry[1:] for entry in entries("short_forms")}


def _kind_of_slip(word: str, other: str) -> str | None:
    if min(len(word), len(other)) < 3 or other in grammar_words():
        return None
    # `Domingos`, or the `Roja` of `Cruz Roja` for `Cruz Rojas`.
    if word.rstrip("s") == other.rstrip("s") and is_ordinary(min(word, other)):
        return RIVAL
    if _sound(word) == _sound(other):
        return SLIP
    # `Mario` and `María`, or `Ivanov` and `Ivanova`, are two people, listed or not.
    is_other_sex = word.rstrip("ao") == other.rstrip("ao")
    is_rival = is_other_sex or other in any_names()
    if min(len(word), len(other)) < 4 or max(len(word), len(other)) < _SHORTEST_WITH_SLIP:
        return None if is_rival or is_ordinary(other) else NEAR
    return RIVAL if is_rival else SLIP


def _sound(word: str) -> str:
    """What `Giménez` shares with `Jiménez`, and `Mohammed` with `Mohamed`."""
    return re.sub(r"(.)\1", r"\1", _SOUNDS.sub(lambda match: _SOUNDS_AS[match[0]], word))


def _run_together(note: FoldedNote, word: str) -> Iterator[Part]:
    """Where only a capital parts it from the next word, as in `NombreLaura` or `RuizEdad`."""
    for start in occurrences(note.low, word):
        end = start + len(word)
        left, right = note.cased[start - 1 : start], note.cased[end : end + 1]
        is_glued = left.islower() or right.isupper()
        if is_glued and note.cased[start:end].istitle() and not right.islower():
            yield Part(start, end, (word,), EXACT)


def _is_written_as_one(note: FoldedNote, part: Part) -> bool:
    """Whether a match is written as one name could be.

    `Ben Ali` may be `Benali`, but `a costa` is not `Acosta`, nor `mA` a `María`.
    """
    written = note.cased[part.start : part.end]
    if part.how == SHORT and len(written) == 2:
        return written[1] == "ª" or note.cased.startswith("Ma.", part.start)
    if _DOUBLE_L.sub("", written).isalpha():
        return True
    halves = re.split(r"[ '\n-]", note.low[part.start : part.end])
    return len(halves) == 2 and not all(len(half) == 1 or is_ordinary(half) for half in halves)
