"""Text that was read in the wrong encoding, or that lost the letters which an encoding lacks."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from deid_audit.repair import decoders, spelling
from deid_audit.repair.edits import (
    LETTER,
    LOWER,
    UPPER,
    Edit,
    Edits,
    letters_after,
    letters_before,
    replacing,
)
from deid_audit.repair.spelling import LOST

# The doubtful places that are looked at to judge a whole text.
_ENOUGH = 200

_PATTERN, _from_windows = decoders.misread_utf8("latin-1", "cp1252")
# What the bytes after a character's first one show as, also if the text was put in capitals since.
LATER_BYTES = "".join(decoders.shown_in(page)[0x80:0xC0] for page in ("latin-1", "cp1252")) + "Ƒ"
_LATER = f"[{re.escape(LATER_BYTES)}]"
_MOJIBAKE = re.compile(
    f"[Â-ô](?={_LATER})(?:(?<=[Ââ])[€‚„]{_LATER}|(?<=Ï)[»¿][¿½]|(?<=[Â-ßâãäåè]){_LATER}"
    f"|(?<=[à-ï]){_LATER}{{2}}|(?<=[ð-ô]){_LATER}{{3}})"
)
_WHOLE_CHARACTER = re.compile(_PATTERN)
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

_SPANISH = "áéíóúñüçÁÉÍÓÚÑÜÇºªèòàï"
# The code page that a text was written in, the one that it was read in, and what gives it away.
_MISREADINGS = {
    ("cp850", "cp1252"): re.compile(
        r"[‚¡¢£¤¥\x82](?<=[A-Za-z].)(?:(?<=[¢£¤¥‚\x82])[A-Za-z]|(?<=¡)[a-z](?![^.\n]{0,200}!)"
        r"|(?<=[a-z]{2}[¢£¤‚])|(?<=[£¤])[£¤])"
    ),
    ("cp1252", "mac_roman"): re.compile(r"[ÌÒÛÈ˙](?<=[a-z].)(?:[a-zÌÒÛÈ·˙]|(?<=[a-z]{2}È))"),
    ("cp1252", "cp437"): re.compile(r"[Θφ≤](?<=[a-z].)(?:[a-z]|(?<=Θ))|╤(?<=[A-Z]╤)[AEIO]"),
    ("cp1252", "cp850"): re.compile(r"[Ý¾±ÚÐ](?<=[A-Za-z·ß].)(?:(?<=[a-z·ß].)[a-z]|(?<=Ð)[AEIO])"),
    ("mac_roman", "cp1252"): re.compile(r"[‡Ž—](?<=[a-z].)(?:(?<=[‡Ž])[a-z–]|(?<=[cs]i—)n\b)"),
}
_TABLES = {
    pages: {
        chr(shown): meant
        for shown, meant in decoders.misreading(*pages).items()
        if meant in _SPANISH
    }
    for pages in _MISREADINGS
}
_TABLES["cp850", "cp1252"]["\x82"] = "é"
MISREAD_SIGNS = "‚¡¢£¤¥\x82Ý¾±ÚÐ‡Ž—\xa0ÌÒÛÈ˙Θφ≤╤"
# In cp850, `á` is the byte of a no-break space.
_SPACE_IN_WORD = re.compile(r"\xa0(?<=[A-Za-z]\xa0)[a-z]")

LOST_SIGNS = f"{LOST}\x1a?¿#"
_GAP = re.compile(f"[{LOST_SIGNS}]{{1,8}}")
_WITH_GAPS = re.compile(f"(?:{LETTER}|[{LOST_SIGNS}])*")
# `Nº`, `Mª` and `Dª`.
_RAISED = re.compile(f"[NnMmDd][{LOST_SIGNS}]{{1,2}}(?=$|[A-Z][a-z]|(?:COL|HC)$)")
_SPANISH_LETTER = re.compile("[áéíóúñ]")
_MIXED_CASE = re.compile(
    f"[À-ɏ](?:(?<=[{LOWER}][À-Þ])|(?<=[{UPPER}]{{2}}[ß-ɏ])|(?<=[ß-ɏ])[{UPPER}])"
)


def mojibake(text: str) -> Edits:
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
    if first in _SPANISH:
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


def other_mojibake(text: str) -> Edits:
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


def _misread_code_page(text: str) -> tuple[str, str] | None:
    """The code page that a text seems to be written in, and the one that it was read in."""
    if not any(map(text.__contains__, MISREAD_SIGNS)):
        return None
    for pages, evidence in _MISREADINGS.items():
        for found in islice(evidence.finditer(text), _ENOUGH):
            start = found.start() - len(letters_before(text, found.start()))
            meant = text[start : start + 40].translate(str.maketrans(_TABLES[pages]))
            is_mojibake = text[found.start() - 1] in "ÃÂãâ"
            # Where other accents came through, or at a word's end, the sign may be meant.
            is_doubtful = len(found[0]) == 1 or _SPANISH_LETTER.search(text)
            if not is_mojibake and (not is_doubtful or spelling.is_listed(letters_after(meant, 0))):
                return pages
    for found in islice(_SPACE_IN_WORD.finditer(text), _ENOUGH):
        before, after = letters_before(text, found.start()), letters_after(text, found.start() + 1)
        if before.istitle() and len(before + after) > 3 and spelling.is_listed(f"{before}á{after}"):
            return "cp850", "cp1252"
    return None


def code_pages(text: str) -> Edits:
    """Letters that were read in another code page: `N£¤ez`, `N·±ez`."""
    if not (pages := _misread_code_page(text)):
        return
    table = _TABLES[pages]
    for match in re.finditer(f"[{re.escape(''.join(table))}]{{1,3}}", text):
        start, end = match.span()
        before, after = text[max(start - 1, 0) : start], text[end : end + 1]
        meant = "".join(map(table.__getitem__, match[0]))
        beside = after if after.isalpha() else before
        # A letter that fits where it stands is one: the text may be misread only in part.
        is_out_of_case = before.isalpha() and beside.islower() != match[0].islower()
        if (match[0] not in _SPANISH or is_out_of_case) and (
            before.isalpha() or after.isalpha() or meant in "ºª"
        ):
            yield start, end, meant


def lost_letters(text: str) -> Edits:
    """A sign in place of each accented letter, or of each of its two bytes: `N��ez`, `Mar??a`."""
    if not _GAP.search(text):
        return
    words = (word for _, word in islice(_words_with_gaps(text), _ENOUGH))
    sure = [word for word in words if LOST in word or (_inner(word) and _listed(word))]
    # Where every letter came through, a question mark is one.
    is_damaged = bool(sure) and not _SPANISH_LETTER.search(text)
    width = 2 if sure and not any(len(gap) % 2 for w in sure for gap in _GAP.findall(w)) else 1
    for start, word in _words_with_gaps(text):
        is_asked = "¿" in text[max(start - 200, 0) : start].rpartition("?")[2] + word[0]
        for first, beyond, letters in _restored(word, width, is_damaged, is_asked):
            yield start + first, start + beyond, letters


def _words_with_gaps(text: str) -> Iterator[tuple[int, str]]:
    done = 0
    while gap := _GAP.search(text, done):
        start = max(gap.start() - len(letters_before(text, gap.start())), done)
        done = gap.start() + len(letters_after(text, gap.start(), _WITH_GAPS))
        if (word := text[start:done]).strip(LOST_SIGNS):
            yield start, word


def _inner(word: str) -> bool:
    return bool(_GAP.search(word.strip(LOST_SIGNS)))


def _unknown(word: str, width: int) -> str:
    return _GAP.sub(lambda gap: LOST * max(len(gap[0]) // width, 1), word)


def _listed(word: str, width: int = 1) -> tuple[int, str] | None:
    """The signs to a letter, and the letters, that make it a listed word."""
    # By chance, a short word may fit at the other width: `Añón` as `aún`.
    for each in (width, 3 - width) if width == 2 or len(word) > 4 else (width,):
        if letters := spelling.listed_letters(_unknown(word, each)):
            return each, letters
    return None


@lru_cache(maxsize=4096)
def _restored(word: str, width: int, is_damaged: bool, is_asked: bool) -> list[Edit]:
    """The edits in a word. A sign at its edge may be a quotation or question mark instead."""
    bare = word.strip(LOST_SIGNS)
    first = word.index(bare)
    beyond = first + len(bare)
    is_sure = is_damaged or LOST in word or "\x1a" in word
    if is_sure and (raised := _RAISED.match(word)):
        return [(1, raised.end(), "º" if word[0] in "Nn" else "ª")]
    may_start = first > 0 and word[0] not in "¿#" and not bare.istitle()
    may_end = word[-1] not in "¿#" and (is_sure or (bare[0].isupper() and not is_asked))
    starts, ends = (0, first)[not may_start :], (len(word), beyond)[not may_end :]
    readings = [(start, end) for start in starts for end in ends if _GAP.search(word, start, end)]
    for start, end in readings:
        if (found := _listed(word[start:end], width)) and (is_sure or end - start > 3):
            return _filled(word, start, end, *found)
    if not readings or "#" in bare or not (is_sure or _is_name_with_gap(bare)):
        return []
    # Few words have two accents, so a gap inside one is likelier a letter than one at its edge.
    start, end = (first, beyond) if _inner(word) else readings[0]
    if end - start < 3 or (end > beyond and (first > 0 or bare[-1] in "aeo")):
        return []
    letters = spelling.likely_letters(_unknown(word[start:end], width))
    return _filled(word, start, end, width, letters)


def _is_name_with_gap(word: str) -> bool:
    """`Fiebre?no` is a question and its answer."""
    return bool(re.fullmatch(r"[A-Z][a-z]*\?\??(?!(?:no|si|o|y|vs|de|en|con)$)[a-z]+", word))


def _filled(word: str, start: int, end: int, width: int, letters: str) -> list[Edit]:
    bare, edits = _GAP.sub("", word), []
    in_capitals = bare.isupper() and len(bare) > 1
    for gap in _GAP.finditer(word, start, end):
        count = max(len(gap[0]) // width, 1)
        new, letters = letters[:count], letters[count:]
        is_name = gap.start() == start and spelling.is_name(new + word[gap.end() : end])
        edits.append((*gap.span(), new.upper() if in_capitals else new.title() if is_name else new))
    return edits


def letter_case(text: str) -> Edits:
    """Accented letters that missed a change of case while they were escapes: `MARíA`, `muÑoz`."""
    for match in _MIXED_CASE.finditer(text):
        before = letters_before(text, match.start())
        word = before + letters_after(text, match.start())
        start, plain = match.start() - len(before), re.sub("[^A-Za-z]", "", word)
        if plain.isupper() and len(plain) > 1:
            new = word.upper()
        elif plain[1:].islower() or spelling.is_listed(word):
            new = word[0] + word[1:].lower()
        else:
            continue
        if len(new) == len(word):
            yield start, start + len(word), new
