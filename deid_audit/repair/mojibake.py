"""UTF-8 that was read in a code page, so that each accented letter shows as two signs."""

import re
from functools import lru_cache

from deid_audit.repair import decoders, spelling
from deid_audit.repair.edits import (
    LETTER,
    Edits,
    letters_after,
    letters_before,
    replacing,
)
from deid_audit.repair.spelling import LOST, SPANISH_LETTERS

_UTF8_CHARACTER, _from_windows = decoders.misread_utf8("latin-1", "cp1252")
# What the bytes after a character's first one show as, also if the text was put in capitals since.
LATER_BYTES = "".join(decoders.shown_in(page)[0x80:0xC0] for page in ("latin-1", "cp1252")) + "Ƒ"
_LATER = f"[{re.escape(LATER_BYTES)}]"
_MOJIBAKE = re.compile(
    f"[Â-ô](?={_LATER})(?:(?<=[Ââ])[€‚„]{_LATER}|(?<=Ï)[»¿][¿½]|(?<=[Â-ßâãäåè]){_LATER}"
    f"|(?<=[à-ï]){_LATER}{{2}}|(?<=[ð-ô]){_LATER}{{3}})"
)
_WHOLE_CHARACTER = re.compile(_UTF8_CHARACTER)
# These may follow a word that ends in `ã` or `è`.
_AFTER_WORDS = "»”’…—–®™°\xa0\xad"
_OTHER_PAGES = [
    (re.compile(f"(?=[{first}])(?:{pattern})"), decoder)
    for first, page in (("√¬", "mac_roman"), ("├┬", "cp850"))
    for pattern, decoder in [decoders.misread_utf8(page)]
]
# The second byte of `í` is a soft hyphen and that of `à` a space. Windows lacks those of `Á`, `Í`.
_HALF = re.compile(f"[Ãã](?:Â|â)?(?:[?{LOST}]|-(?={LETTER})| (?=[ ,.]))?|Â(?= )")
_PORTUGUESE = re.compile(r"(?i)ã(?:os?|es?|s)?(?!\w)|ãoz|ãez|ãib")


def read_as_windows(text: str) -> Edits:
    """UTF-8 that was read as Windows-1252 or Latin-1, and perhaps put in one case afterwards."""
    # It has two characters in a row that are not ASCII, as few Spanish words have.
    if b"??" not in text.encode("ascii", "replace"):
        return
    for match in _MOJIBAKE.finditer(text):
        start, end = match.span()
        whole = _WHOLE_CHARACTER.match(text, start)
        if whole and match[0][0] in "âï" and (meant := _character(whole[0])):
            yield start, whole.end(), meant
        elif _is_mojibake(text, start, end) and (meant := _character(match[0])):
            yield start, end, meant


def _is_mojibake(text: str, start: int, end: int) -> bool:
    garbled = text[start:end]
    first, last = garbled[0], garbled[-1]
    if first in "ÂÃâ" or garbled == "ã\xad":
        return True
    if first in "äåèÈ" and last in "\xad\xa0’—–":
        return False
    if first in "ÄÅÈÎÏãäåè":
        return last not in _AFTER_WORDS or text[end : end + 1].isalpha()
    if first in SPANISH_LETTERS:
        # `Ó»` may end a quotation. These two start Vietnamese's letters.
        return garbled[:2] in ("áº", "á»") and (last not in "»”…" or text[end : end + 1].isalpha())
    from ftfy.badness import is_bad

    return is_bad(text[max(start - 3, 0) : end + 3])


@lru_cache(maxsize=1024)
def _character(garbled: str) -> str:
    first, later = garbled[0], garbled[1:].replace("Ƒ", "ƒ")
    lead = first.lower() if len(later) > 1 else first.upper() if first != "ß" else first
    try:
        return _from_windows(lead + later)
    except UnicodeDecodeError:
        return ""


def read_as_mac_or_dos(text: str) -> Edits:
    """UTF-8 that was read as Mac Roman or in a code page of DOS."""
    return replacing(*_OTHER_PAGES["√" not in text], text)


def half_letters(text: str) -> Edits:
    """Mojibake that lost a letter's second byte: `MarÃa`, `Ãlvarez`, `AdriÃ `."""
    for match in _HALF.finditer(text):
        start, end = match.span()
        before, after = letters_before(text, start), letters_after(text, end)
        if match[0] == "Â":
            if not before.isupper():
                yield start, end, ""
            continue
        # The soft hyphen may show as a space.
        rest = letters_after(text, end + 1) if text.startswith("Ã ", start) else ""
        if rest.islower() and spelling.is_listed(f"{before}í{rest}"):
            yield start, end + 1, "í"
            continue
        options = "Á" if not before else "ÍÁ" if (before + after).isupper() else "íà"
        listed = [each for each in (*options, "í") if spelling.is_listed(before + each + after)]
        is_out_of_case = match[0][0] == "Ã" and (before[-1:].islower() or after[:1].islower())
        is_portuguese = _PORTUGUESE.match(text, start) and not (listed and len(before + after) > 2)
        is_doubtful = is_portuguese or (match[0] == "ã" and not listed)
        if (before or after) and (is_out_of_case or not is_doubtful):
            is_space = match[0][-1] == " "
            yield start, end, (listed or ("à" if is_space else options))[0]
