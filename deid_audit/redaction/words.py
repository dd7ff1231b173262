"""Words by which to tell that one text repeats another."""

import re
import unicodedata

from deid_audit.core import folded

# Shorter ones, such as `de` and `12`, meet by chance.
_WORD = re.compile(r"[^\W_]{3,}")


def words(text: str) -> set[str]:
    return set(_WORD.findall(unicodedata.normalize("NFC", text)))


def folded_words(text: str) -> set[str]:
    return set(map(folded, words(text)))
