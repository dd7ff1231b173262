"""A name's lost letters, as in `Mu?oz`, taken from the register, which beats a guess."""

import re
from collections.abc import Iterable

from deid_audit.core import folded
from deid_audit.repair import LOST


def with_lost_letters(text: str, values: Iterable[str]) -> str:
    """Fill the gaps of each word that one of the values has whole. Offsets stay."""
    # Where an accent came through, a question mark is one.
    sign = "?" if text.isascii() else LOST
    if sign not in text:
        return text
    words = " ".join(re.findall(r"[a-z]{2,}", folded(" ".join(values))))

    def filled(match: re.Match[str]) -> str:
        word = match[0]
        if sign not in word or len(word) > len(words) or not word.strip(sign):
            return word
        pattern = "[aeiounc]".join(re.escape(folded(part)) for part in word.split(sign))
        meant = re.search(rf"\b{pattern}\b", words)
        # `¿toma el sol?`
        if not meant or len(meant[0]) != len(word) or (word[0].islower() and word[-1] == "?"):
            return word
        letters = meant[0].upper() if word.isupper() else meant[0].title()
        return "".join(new if old == sign else old for old, new in zip(word, letters, strict=True))

    return re.sub(rf"[\w{sign}]+", filled, text)
