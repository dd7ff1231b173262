"""A text as words and punctuation, whatever its spacing, case, accents and Unicode form."""

import re
from functools import lru_cache
from itertools import compress

from deid_audit.core import folded, is_token_character, token_bounds

_SIGNS = re.compile(r"([^\w\s]|_)\1*")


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
