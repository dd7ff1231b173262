"""What redaction took out of notes, and whether another text repeats it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from deid_audit.core import InputError, folded
from deid_audit.formats import is_container, parse_cell
from deid_audit.repair import repair

# Shorter ones, such as `de` and `12`, meet by chance.
_WORD = re.compile(r"[^\W_]{3,}")


def words(text: str) -> set[str]:
    """The words by which to tell that one text repeats another."""
    return set(_WORD.findall(unicodedata.normalize("NFC", text)))


def folded_words(text: str) -> set[str]:
    return set(map(folded, words(text)))


class Hidden:
    """The notes of one row, before and after."""

    def __init__(self, originals: Sequence[str], redacted: Sequence[str]) -> None:
        self.originals = originals
        self._changed = [(a, b) for a, b in zip(originals, redacted, strict=True) if a != b]

    def shows_in(self, value: object) -> bool:
        """Whether it holds a hidden word, or a whole note that has changed."""
        return bool(self._changed) and any(
            self._gone & folded_words(text) or any(note in text for note, _ in self._changed)
            for text in strings(value)
        )

    def is_all_of(self, text: str) -> bool:
        """Whether the text is a passage of a note, with none but hidden words."""
        return set() < folded_words(text) <= self._gone and self.has_passage(text)

    def has_passage(self, text: str) -> bool:
        passage = folded(text)
        return any(passage in note for note in self._folded)

    @cached_property
    def _gone(self) -> set[str]:
        pairs = list(self._changed)
        for before, after in self._changed:
            if (copy := repair(before)).layers:
                pairs.append((copy.text, repair(after).text))
        return {folded(word) for a, b in pairs for word in words(a) - words(b)}

    @cached_property
    def _folded(self) -> list[str]:
        return list(map(folded, self.originals))


def parsed_or_same(value: object) -> object:
    """The list or mapping that a cell spells, or else the value as it is."""
    with suppress(InputError):
        return parse_cell(value, "")
    return value


def strings(value: object) -> Iterator[str]:
    """Each text, key and number at any depth."""
    if isinstance(value, list):
        for each in value:
            yield from strings(each)
    elif isinstance(value, dict):
        for each in (*value, *value.values()):
            yield from strings(each)
    elif value is not None:
        yield str(value)
        if is_container(value) and not isinstance(inner := parsed_or_same(value), str):
            yield from strings(inner)
