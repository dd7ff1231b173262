"""Accents that a PDF parted from their letters."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from deid_audit.repair import spelling
from deid_audit.repair.edits import (
    LETTER,
    Edits,
    letters_after,
    letters_before,
)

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
# A combining accent is loose only after a space or `ı`, or where a word would end in `ñ`.
_LOOSE = re.compile(
    f"[{ACCENTS}](?:(?<![\u0300-\u036f])|(?<={LETTER} .)|(?<=ı.)"
    f"|(?<={LETTER}[nN]\u0303)(?= {LETTER}))"
)
# Some type `¨` for a quotation mark.
_QUOTATION = re.compile(r"¨(?<!\w¨)(\w[^¨\n]{0,80})¨(?!\w)")
_ACCENTED_LETTERS = re.compile(f"(?:{LETTER}|[{ACCENTS}])*")
_NO_ACCENTS = str.maketrans("ı", "i", ACCENTS)
_ALSO_SIGNS = "´`~¨"
# `d´Urgell` and `O´Brien` have an apostrophe.
_ELIDED = frozenset("dlsmnto") | {"dell", "dall", "sant", "qu"}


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
    text = _QUOTATION.sub(r'"\1"', text)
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
