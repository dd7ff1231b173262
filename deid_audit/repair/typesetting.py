"""What a PDF or a word processor does to a word: loose accents, ligatures, spacing, hyphens."""

import re
import unicodedata
from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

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

# Each loose accent, its combining form, and the letters that take it, the likeliest first.
_ACCENTS = {
    "´": ("\u0301", "aeiıou"),
    "ˊ": ("\u0301", "aeiıou"),
    "`": ("\u0300", "aeo"),
    "˜": ("\u0303", "nao"),
    "~": ("\u0303", "n"),
    "¨": ("\u0308", "uiıoae"),
    "ˆ": ("\u0302", "aeoiı"),
    "¸": ("\u0327", "cst"),
    "˘": ("\u0306", "ag"),
    "ˇ": ("\u030c", "cszre"),
}
_ACCENTS |= {mark: (mark, bearers) for mark, bearers in reversed(_ACCENTS.values())}
ACCENTS = "".join(_ACCENTS)
_LOOSE = re.compile(f"[{ACCENTS}](?:(?<![\u0300-\u036f])|(?<={LETTER} .)|(?<=ı.))")
_ACCENTED_LETTERS = re.compile(f"(?:{LETTER}|[{ACCENTS}])*")
_NO_ACCENTS = str.maketrans("ı", "i", ACCENTS)
_ALSO_SIGNS = "´`~¨"
# `d´Urgell` and `O´Brien` have an apostrophe.
_ELIDED = frozenset("dlsmnto") | {"dell", "dall", "sant", "qu"}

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


class _Reading(NamedTuple):
    """A letter that a loose accent may belong to, and the word that they would then be in."""

    start: int
    end: int
    head: str
    letter: str
    rest: str
    # Whether to take it though the word is not listed.
    is_likely: bool
    is_dotless: bool = False


def loose_accents(text: str) -> Edits:
    """Accents that stand before or after their letter: `Mar´ıa`, `Nu´n˜ez`, `Jos´ e`."""
    is_typeset = "˜" in text or "´ı" in text
    for match in _LOOSE.finditer(text):
        readings = list(_readings(text, match.start(), is_typeset))
        listed = [each for each in readings if _is_listed(each)]
        if fitting := listed or [each for each in readings if each.is_likely]:
            best = max(fitting, key=_merit)
            yield best.start, best.end, best.letter


def _readings(text: str, place: int, is_typeset: bool) -> Iterator[_Reading]:
    """A space on either side of the accent may be the PDF's, or may part two words."""
    accent, beyond = text[place], place + 1
    mark, bearers = _ACCENTS[accent]
    left, right = place - text.endswith(" ", 0, place), beyond + text.startswith(" ", beyond)
    before = letters_before(text, left, _ACCENTED_LETTERS).translate(_NO_ACCENTS)
    after = letters_after(text, right, _ACCENTED_LETTERS).translate(_NO_ACCENTS)
    is_apostrophe = accent in "´`" and before.lower() in _ELIDED
    is_apostrophe &= not (is_typeset and after.islower())
    is_inside = bool(before and after) and right - left == 1 and not is_apostrophe
    is_accent = is_inside or accent not in _ALSO_SIGNS
    if before and text[left - 1].lower() in bearers:
        letter = unicodedata.normalize("NFC", before[-1] + mark)
        goes_on = right == beyond or letter in "ñÑ" or left < place
        ends_name = accent == "´" and left == place and before.istitle() and len(before) > 2
        if after:
            yield _Reading(left - 1, right, before[:-1], letter, after, is_accent and goes_on)
        if not after or right > beyond:
            yield _Reading(left - 1, beyond, before[:-1], letter, "", is_accent or ends_name)
    if after and text[right].lower() in bearers and accent != mark:
        letter = unicodedata.normalize("NFC", after[0] + mark)
        head = before if left == place else ""
        is_dotless = text[right] == "ı"
        # In typeset text, an accent that the letter before it cannot take is the next one's.
        is_ahead = is_typeset and (head[-1:].lower() not in bearers if head else right == beyond)
        is_ahead |= (
            accent == "´" and head.istitle() and head[-1] not in bearers and not is_apostrophe
        )
        is_new_word = head[-1:].islower() and letter.isupper()
        is_likely = (is_accent or is_ahead) and not is_new_word
        yield _Reading(
            place, right + 1, head, letter, after[1:], is_likely or is_dotless, is_dotless
        )
        if left < place:
            yield _Reading(left, right + 1, before, letter, after[1:], False)


def _is_listed(reading: _Reading) -> bool:
    head, rest = reading.head, reading.rest
    return len(head + rest) > 1 and spelling.has_accent(head, reading.letter, rest)


def _merit(reading: _Reading) -> tuple[bool, int, float]:
    """Prefer `ñ` and `ı`, then the longer word, then the letter that is more usual where it is."""
    head, letter, rest = reading.head, reading.letter, reading.rest
    return (
        letter in "ñÑ" or reading.is_dotless,
        len(head + rest),
        spelling.likelihood(head, letter, rest),
    )


def spaced_letters(text: str) -> Edits:
    """`M A R Í A  R U I Z`, but not `P A C`, `A B C D` or `B y C y`."""
    # Many times quicker than the pattern.
    if b" a a a " not in f" {text} ".encode("latin-1", "replace").translate(_SHAPES):
        return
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
