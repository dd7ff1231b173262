"""What a PDF or a word processor does to a word: ligatures, spacing, hyphens."""

import re
import unicodedata
from string import ascii_lowercase

from deid_audit.core import INVISIBLE
from deid_audit.repair import spelling
from deid_audit.repair.edits import (
    LETTER,
    LOWER,
    UPPER,
    Edits,
    letters_after,
    letters_before,
    replacing,
)

UNSEEN = f"{INVISIBLE}\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
# A byte-order mark that opens a file, or one of several that were joined, is no damage.
_UNSEEN = re.compile(f"[{UNSEEN}](?<!^\ufeff)[{UNSEEN}]*", re.MULTILINE)
# Ligatures, and letters and digits of full width.
WIDE = "ﬀﬁﬂﬃﬄﬅﬆĳĲ" + "".join(map(chr, range(0xFF01, 0xFF5F)))
_WIDE = re.compile(f"[{WIDE}]")
MIDDLE_DOTS = "·•∙‧・"
_GEMINATE = re.compile(f"[{MIDDLE_DOTS}](?:(?<={LETTER}l.)(?=l)|(?<={LETTER}L.)(?=L))")

_SPACED = re.compile(
    rf"(?<![^\s(:;,\"«“-]){LETTER}(?:(?: ?[,-])? {{1,4}}{LETTER}(?![\w'’´/+])){{3,200}}"
)
_SPACED_WORD = re.compile(
    f"[{UPPER}](?: [{UPPER}](?!(?: [{LOWER}]){{3}}))+|{LETTER}(?: [{LOWER}])*"
)
_GAPS = {",": ", ", "-": "-"}
_SHAPES = bytes(
    ord("a") if chr(code).isalpha() or chr(code) == "?" else ord("0") if chr(code).isdigit() else 32
    for code in range(256)
)
_VOWEL = "aeiouáéíóúàèòüï"
_VOWELS = re.compile(f"(?i)[{_VOWEL}]")
_SYLLABLE = re.compile(f"(?i)(?:[bcdfgkpt][lr]|ch|ll|rr|t[xz]|[^\\W\\d_])?[{_VOWEL}]")
# One pattern each, since `re` is quick to find a single character.
HYPHENS = {
    hyphen: re.compile(
        rf"{hyphen}(?<={LETTER}{{2}}.)(?P<gap>[ \t]?\r?\n[ \t]*| ?)(?={LETTER}{{2}})"
    )
    for hyphen in "-‐\xad¬"
}


def unseen_characters(text: str) -> Edits:
    """Soft hyphens, characters without width and marks of direction."""
    return replacing(_UNSEEN, lambda _: "", text)


def wide_characters(text: str) -> Edits:
    return replacing(_WIDE, lambda wide: unicodedata.normalize("NFKC", wide), text)


def geminate_dots(text: str) -> Edits:
    """The dot of Catalan's `l·l`, which would cut a name in two."""
    return replacing(_GEMINATE, lambda _: "", text)


def spaced_letters(text: str) -> Edits:
    """`M A R Í A  R U I Z`, but not `P A C`, `A B C D` or `B y C y`."""
    # Looking for three lone letters is many times quicker than the pattern.
    if b" a a a " not in f" {text} ".encode("latin-1", "replace").translate(_SHAPES):
        return
    text = text.replace("\xa0", " ")
    for run in _SPACED.finditer(text):
        matches = list(_SPACED_WORD.finditer(text, *run.span()))
        words = [match[0][::2] for match in matches]
        if _are_words(words):
            for number, (match, word) in enumerate(zip(matches, words, strict=True)):
                if number:
                    gap = matches[number - 1].end(), match.start()
                    yield *gap, _GAPS.get(text[slice(*gap)].strip(), " ")
                # These are words by themselves.
                if word.strip("aeouy"):
                    yield *match.span(), word


def _are_words(words: list[str]) -> bool:
    long = (word for word in words if len(word) > 2 or (len(word) == 2 and word.isupper()))
    letters = "".join(long).lower()
    if len(letters) < 4 or max(map(len, words)) < 3:
        return False
    is_series = letters in ascii_lowercase or len(set(letters)) < 3
    vowels = len(_VOWELS.findall(letters)) / len(letters)
    return not is_series and (0.2 if len(words) > 1 else 0.125) <= vowels <= 0.8


def hyphenated_words(hyphen: str, text: str) -> Edits:
    """A word that a line's end cut. In `Pérez-Ruiz` and `VIH-`, the hyphen is its own."""
    for match in HYPHENS[hyphen].finditer(text):
        before, after = letters_before(text, match.start()), letters_after(text, match.end())
        # In a list of results, the hyphen says "negative".
        if text.startswith(("+", "-\n", "-\r"), match.end() + len(after)):
            continue
        if "\n" not in match["gap"]:
            is_cut = before.istitle() and after.islower() and spelling.is_listed(before + after)
        elif hyphen in "\xad¬":
            is_cut = True
        elif (before + after).isupper():
            is_cut = _is_cut_in_capitals(before, after)
        else:
            is_cut = before[-1].islower() and after[0].islower()
        if is_cut:
            yield *match.span(), ""


def _is_cut_in_capitals(before: str, after: str) -> bool:
    if spelling.is_listed(before + after):
        return True
    is_apart = spelling.is_listed(before) or spelling.is_listed(after)
    are_syllables = _SYLLABLE.match(before) and _SYLLABLE.match(after)
    return bool(are_syllables and before.strip("IVX")) and before[-1] != "H" and not is_apart
