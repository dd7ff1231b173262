"""Which accented letter a damaged word had: by a list of words, or else by the letters around."""

import math
import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path

from deid_audit.core import folded

# In a word, a letter that is not known.
LOST = "\ufffd"

SPANISH_LETTERS = "áéíóúñüçÁÉÍÓÚÑÜÇºªèòàï"
# One of these shows that a text's accents came through.
INTACT_ACCENT = re.compile("[áéíóúñ]")
# The doubtful places that are looked at to judge a whole text.
MOST_EVIDENCE = 200

_ACCENTED = re.compile(r"[^\x00-\x7f]")
_GUESSES = "áéíóúñüç"
# How the words start that have an accent on their first letter and are no names.
_ORDINARY_START = re.compile(
    "á(?:cid|mb|ngul|nim|p|rb|re)|é(?:l$|p|st[aeo]s?$|x)|í(?:d|le|mp|n[dt])|ó(?:p|r|se|v|x)|ú[lnt]"
)


@cache
def _words() -> list[str]:
    lines = Path(__file__).with_name("accented_words.txt").read_text("utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


@cache
def _by_gaps() -> dict[str, str]:
    return {_ACCENTED.sub(LOST, word): word for word in reversed(_words())}


@cache
def _by_letters() -> dict[str, str]:
    return {folded(word): word for word in reversed(_words())}


@cache
def _known() -> frozenset[str]:
    return frozenset(_words())


@cache
def _runs() -> Counter[str]:
    """How often each run of up to four letters stands in the list."""
    padded = [f" {word} " for word in _words()]
    return Counter(
        run
        for word in padded
        for size in (2, 3, 4)
        for start in range(len(word) - size + 1)
        if not (run := word[start : start + size]).isascii()
    )


def is_listed(word: str) -> bool:
    return word.lower() in _known()


def has_accent(before: str, letter: str, after: str) -> bool:
    """Whether a listed word has this accented letter here. Its other accents may be missing."""
    start = folded(before)
    word = _by_letters().get(start + folded(letter + after), "")
    return word[len(start) : len(start) + 1] == letter.lower()


def listed_letters(word: str) -> str | None:
    """The letters that a word lost, if it is a listed one."""
    lower = word.lower()
    if listed := _by_gaps().get(_ACCENTED.sub(LOST, lower)):
        return "".join(meant for shown, meant in zip(lower, listed, strict=True) if shown == LOST)
    return None


@lru_cache(maxsize=4096)
def likely_letters(word: str) -> str:
    """The likeliest letters for those that a word lost."""
    found = ""
    while LOST in word:
        head, _, rest = word.partition(LOST)
        found += max((likelihood(head, guess, rest), guess) for guess in _GUESSES)[1]
        word = head + found[-1] + rest
    return found


def likelihood(head: str, letter: str, rest: str) -> float:
    """Score an accented letter by how many listed words have it between the same letters."""
    around = f"{head[-3:]:>3}{letter}{rest[:3]:<3}".lower()
    runs = (around[start : start + size] for size in (2, 3, 4) for start in range(4 - size, 4))
    return sum(math.log(_runs()[run] + 0.1) for run in runs)


def is_name(word: str) -> bool:
    """Whether a word that starts with an accented letter more likely had a capital there."""
    return not _ORDINARY_START.match(word.lower())
