"""What the network is told about each piece: one hashed value in each of a few slots.

A stored model works only with the features that it was trained on. Any change to what this
module, `pieces`, `layout`, `lexicon`, `letters`, `vectors` or `hashing` computes needs a new
VERSION, with the old one kept beside it.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.hashing import Keys, combined, find, key, plain
from deid_audit.anonymizers.fast.layout import field_names
from deid_audit.anonymizers.fast.letters import name_likeness
from deid_audit.anonymizers.fast.lexicon import LISTS, Lexicon
from deid_audit.anonymizers.fast.pieces import JOINED, LINE_BREAK, Pieces

VERSION = 1

SLOTS = (
    *("word", "prefix2", "prefix4", "suffix2", "suffix3", "suffix4", "shape"),
    *("spacing", "chunk", "case", "field", "letters"),
)
FLAGS = 2 * LISTS

_LOWER, _TITLE, _UPPER, _NUMBER, _OTHER = range(5)
_LONGEST_CHUNK = 24
_OPENING, _CLOSING = "([", ".,;:)]"
# The slots up to `shape` need nothing but the piece's spelling.
OWN_SLOTS = SLOTS.index("shape") + 1
_PACKED = Struct(f"={OWN_SLOTS + 3}I")
_SLOT_NUMBERS = np.arange(len(SLOTS), dtype=np.uint32)


@dataclass(frozen=True)
class Features:
    # One row a piece, one column a slot.
    keys: Keys
    # One bit a word list: the low half for the word alone, the high half for phrases.
    flags: NDArray[np.uint32]
    # Each piece's entry among the word vectors.
    entries: NDArray[np.int32]
    # Pieces that share one of these small numbers have the same own slots, flags and entry.
    alike: NDArray[np.intp]
    # The key that the mentions of a word or number share; 0 if it is too short to tell by.
    mentions: Keys
    is_number: NDArray[np.bool_]


def extract(pieces: Pieces, lexicon: Lexicon, lower_in_note: Keys | None = None) -> Features:
    """The features of a text. For a part of a note, give the whole note's `lower_case_words`."""
    numbers = dict(zip(dict.fromkeys(pieces.words), count()))
    spellings = np.fromiter(map(numbers.__getitem__, pieces.words), np.intp, len(pieces))
    plain_words, described = _describe_all(numbers)
    words, cases, mentions = described[:, OWN_SLOTS:].T
    letters = (name_likeness(plain_words, lexicon.letter_odds) + 1) * (cases < _NUMBER)
    lower = np.sort(words[cases == _LOWER]) if lower_in_note is None else lower_in_note
    also_lower = find(lower, words)[1] & (cases != _LOWER)
    is_number = np.fromiter(map(str.isdigit, plain_words), np.bool_, len(plain_words))

    values = np.empty((len(pieces), len(SLOTS)), np.uint32)
    values[:, :OWN_SLOTS] = described.take(spellings, axis=0)[:, :OWN_SLOTS]
    spacing, chunk, case, field, likeness = values[:, OWN_SLOTS:].T
    spacing[:] = pieces.gaps * 4 + np.concatenate((pieces.gaps[1:], pieces.gaps[:1]))
    chunk[:] = _chunks(pieces, values[:, OWN_SLOTS - 1])
    case[:] = _case_in_line(pieces, cases[spellings]) * 2 + also_lower[spellings]
    field[:] = values[:, 0][field_names(pieces)]
    likeness[:] = letters[spellings]
    alone, in_phrase = lexicon.matches(words[spellings])
    return Features(
        keys=combined(values, _SLOT_NUMBERS),
        flags=alone | in_phrase.astype(np.uint32) << np.uint32(LISTS),
        entries=lexicon.vectors.entries(words)[spellings],
        alike=np.where(in_phrase, len(numbers) + (in_phrase > 0).cumsum(), spellings),
        mentions=mentions[spellings],
        is_number=is_number[spellings],
    )


def lower_case_words(words: Iterable[str]) -> Keys:
    """The sorted keys of those that are written in lower case."""
    _, described = _describe_all({LINE_BREAK, *words})
    return np.unique(described[described[:, OWN_SLOTS + 1] == _LOWER, OWN_SLOTS])


def dense_inputs(
    flags: NDArray[np.uint32], entries: NDArray[np.int32], lexicon: Lexicon
) -> NDArray[np.float32]:
    """For each piece, a column for each flag, then its word vector."""
    bits = np.unpackbits(flags.astype("<u4").view(np.uint8), bitorder="little")
    return np.hstack((bits.reshape(-1, FLAGS), lexicon.vectors.columns(entries)), dtype=np.float32)


def _describe_all(spellings: Iterable[str]) -> tuple[Sequence[str], Keys]:
    words, packed = zip(*map(_describe, spellings), strict=True)
    return words, np.frombuffer(b"".join(packed), np.uint32).reshape(len(words), -1)


@lru_cache(maxsize=100_000)
def _describe(piece: str) -> tuple[str, bytes]:
    """The plain word; and its own slots' keys, its key in the lexicon, its case and its mention."""
    word = plain(piece)
    whole = key(word)
    mention = whole if len(word) >= (5 if word.isdigit() else 3) else 0
    if word.isdecimal():
        # Enough to tell a day, a year or a phone; never the number itself.
        size = f"{min(len(word), 14)}"
        kind, lead = _number_kind(word), word[0]
        values = [kind, size + lead, kind, f"{size}{word[-1] == '0'}", "0", "0", size]
        return word, _PACKED.pack(*map(key, values), key("0"), _NUMBER, mention)
    composed = unicodedata.normalize("NFC", piece)
    if word.isalpha():
        case = _UPPER if composed.isupper() else _TITLE if composed[0].isupper() else _LOWER
        shape = f"{case}:{min(len(word), 4)}"
    else:
        case, shape = _OTHER, word
    values = [word[:2], word[:4], word[-2:], word[-3:], word[-4:], shape]
    return word, _PACKED.pack(whole, *map(key, values), whole, case, mention)


def _number_kind(digits: str) -> str:
    if re.fullmatch(r"19[2-9]\d|20[0-4]\d", digits):
        return "year"
    if len(digits) > 3:
        return f"{min(len(digits), 14)} digits"
    band = sum(int(digits) > limit for limit in (0, 1, 12, 17, 31, 59, 110))
    return f"{len(digits)} digits in band {band}, {digits[0] == '0'}"


def _chunks(pieces: Pieces, shapes: Keys) -> Keys:
    """The shape of the run of joined pieces around each one, such as a date or an address."""
    # The last piece, a line break, ends the last run.
    edges = (pieces.gaps != JOINED).nonzero()[0]
    firsts, ends = edges[:-1], edges[1:]
    # Most runs are one word, or one word and the sign after it.
    longer = ends - pieces.are(_CLOSING)[ends - 1] - firsts > 1
    words, chunks = pieces.words, np.zeros(len(pieces), np.uint32)
    for first, end in zip(firsts[longer].tolist(), ends[longer].tolist(), strict=True):
        while end > first and words[end - 1] in _CLOSING:
            end -= 1
        while first < end and words[first] in _OPENING:
            first += 1
        if end - first > 1:
            outline = shapes[first : min(end, first + _LONGEST_CHUNK)].tobytes().hex()
            chunks[first:end] = key("@" if "@" in words[first:end] else outline)
    return chunks


def _case_in_line(pieces: Pieces, cases: Keys) -> NDArray[np.intp]:
    """A piece's case, beside its line's habit."""
    lines, kinds = pieces.are(LINE_BREAK).cumsum(), _OTHER + 1
    counts = np.bincount(lines * kinds + cases, minlength=(lines[-1] + 1) * kinds)
    lower, title, upper, _, _ = counts.reshape(-1, kinds).T
    habit = np.where(title == 0, 1 + (lower > 0), 3 * (upper > lower + title))
    code: NDArray[np.intp] = cases * 4 + habit[lines]
    return code
