"""Words: the one tokenizer that scores every anonymizer, and folding words to compare them."""

import unicodedata
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

# The soft hyphen, zero-width characters and direction marks.
INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"

_BASIC_PLANE = 0x10000
# Characters that are looked up together, at 12 bytes each.
_AT_ONCE = 1 << 16


def token_bounds(text: str) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Starts and ends of the maximal runs of Unicode letters, digits and combining marks."""
    inside = np.empty(len(text), np.bool_)
    for first in range(0, len(text), _AT_ONCE):
        part = text[first : first + _AT_ONCE]
        codes = np.frombuffer(part.encode("utf-32-le", "surrogatepass"), dtype="<u4")
        inside[first : first + _AT_ONCE] = _basic_plane_table().take(codes, mode="clip")
        for position in (codes >= _BASIC_PLANE).nonzero()[0].tolist():
            inside[first + position] = is_token_character(part[position])
    return true_runs(inside)


def true_runs(mask: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Starts and ends of the stretches of True."""
    padded = np.zeros(len(mask) + 2, np.bool_)
    padded[1:-1] = mask
    return (padded[1:] > padded[:-1]).nonzero()[0], (padded[1:] < padded[:-1]).nonzero()[0]


@lru_cache(maxsize=4096)
def is_token_character(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


@cache
def _basic_plane_table() -> NDArray[np.bool_]:
    return np.array([is_token_character.__wrapped__(chr(code)) for code in range(_BASIC_PLANE)])


def folded(text: str) -> str:
    """The text in lower case, without accents, and with single spaces."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(character for character in decomposed if not unicodedata.combining(character))
    return " ".join(bare.split())
