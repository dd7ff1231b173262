"""What the network is told about each piece: one hashed value in each of a few slots.

A stored model works only with the features that it was trained on. Any change to what this
module, `pieces`, `layout`, `lexicon`, `letters`, `vectors` or `hashing` computes needs a new
VERSION, with the old one kept beside it.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.hashing import Keys, combined, key, plain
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
_PACKED = Struct(f"={SLOTS.index('shape') + 3}I")


@dataclass(frozen=True)
class Features:
    # One row a piece, one column a slot.
    keys: Keys
    # One bit a word list: the low half for the word alone, the high half for phrases.
    flags: NDArray[np.uint32]
    # Each piece's entry among the word vectors.
    entries: NDArray[np.int32]


def extract(pieces: Pieces, lexicon: Lexicon) -> Features:
    described = np.frombuffer(b"".join(map(_describe, pieces.words)), np.uint32)
    described = described.reshape(len(pieces), -1)
    own, words, cases = described[:, :-2], described[:, -2], described[:, -1]
    spacing = pieces.gaps * 4 + np.roll(pieces.gaps, -1)
    fields = own[field_names(pieces), 0]
    _, firsts, same = np.unique(words, return_index=True, return_inverse=True)
    distinct = [plain(pieces.words[index]) for index in firsts.tolist()]
    letters = np.where(cases < _NUMBER, name_likeness(distinct, lexicon.letter_odds)[same] + 1, 0)
    columns = (spacing, _chunks(pieces, own[:, -1]), _case_in_note(pieces, same, cases))
    values = np.column_stack((own, *columns, fields, letters)).astype(np.uint32)
    alone, in_phrase = lexicon.matches(words)
    flags = alone.astype(np.uint32) | in_phrase.astype(np.uint32) << np.uint32(LISTS)
    entries = lexicon.vectors.entries(words[firsts])[same]
    return Features(combined(values, np.arange(len(SLOTS))), flags, entries)


def dense_inputs(
    flags: NDArray[np.uint32], entries: NDArray[np.int32], lexicon: Lexicon
) -> NDArray[np.float32]:
    """For each piece, a column for each flag, then its word vector."""
    bits = flags[:, None] >> np.arange(FLAGS, dtype=np.uint32) & 1
    return np.hstack((bits, lexicon.vectors.columns(entries)), dtype=np.float32)


@lru_cache(maxsize=100_000)
def _describe(piece: str) -> bytes:
    """The keys of the slots up to `shape`, the key for the lexicon, and the case."""
    word = plain(piece)
    if word.isdecimal():
        # Enough to tell a day, a year or a phone; never the number itself.
        size = f"{min(len(word), 14)}"
        kind, lead = _number_kind(word), word[0]
        values = [kind, size + lead, kind, f"{size}{word[-1] == '0'}", "0", "0", size]
        return _PACKED.pack(*map(key, values), key("0"), _NUMBER)
    composed = unicodedata.normalize("NFC", piece)
    if word.isalpha():
        case = _UPPER if composed.isupper() else _TITLE if composed[0].isupper() else _LOWER
        shape = f"{case}:{min(len(word), 4)}"
    else:
        case, shape = _OTHER, word
    values = [word, word[:2], word[:4], word[-2:], word[-3:], word[-4:], shape]
    return _PACKED.pack(*map(key, values), key(word), case)


def _number_kind(digits: str) -> str:
    if re.fullmatch(r"19[2-9]\d|20[0-4]\d", digits):
        return "year"
    if len(digits) > 3:
        return f"{min(len(digits), 14)} digits"
    band = sum(int(digits) > limit for limit in (0, 1, 12, 17, 31, 59, 110))
    return f"{len(digits)} digits in band {band}, {digits[0] == '0'}"


def _chunks(pieces: Pieces, shapes: Keys) -> Keys:
    """The shape of the run of joined pieces around each one, such as a date or an address."""
    edges = np.append(np.flatnonzero(pieces.gaps != JOINED), len(pieces))
    runs = np.column_stack((edges[:-1], edges[1:]))
    chunks = np.zeros(len(pieces), np.uint32)
    for first, end in runs[np.diff(edges) > 1].tolist():
        while end > first and pieces.words[end - 1] in ".,;:)]":
            end -= 1
        while first < end and pieces.words[first] in "([":
            first += 1
        if end - first > 1:
            outline = shapes[first : min(end, first + _LONGEST_CHUNK)].tobytes().hex()
            chunks[first:end] = key("@" if "@" in pieces.words[first:end] else outline)
    return chunks


def _case_in_note(pieces: Pieces, same: NDArray[np.intp], cases: Keys) -> NDArray[np.intp]:
    """A piece's case, beside its line's habit and the word's other spellings in the note."""
    lines = np.cumsum([word == LINE_BREAK for word in pieces.words])
    lower, title, upper = (np.bincount(lines, cases == case) for case in (_LOWER, _TITLE, _UPPER))
    habit = np.select([lower + title == 0, title == 0, upper > lower + title], [1, 2, 3])[lines]
    also_lower = (np.bincount(same, cases == _LOWER) > 0)[same] & (cases != _LOWER)
    code: NDArray[np.intp] = (cases.astype(np.intp) * 4 + habit) * 2 + also_lower
    return code
