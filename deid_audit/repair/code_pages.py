"""Text that was written in one code page and read in another."""

import re
from itertools import islice

from deid_audit.repair import decoders, spelling
from deid_audit.repair.edits import (
    Edits,
    letters_after,
    letters_before,
)
from deid_audit.repair.spelling import INTACT_ACCENT, MOST_EVIDENCE, SPANISH_LETTERS

# The code page that a text was written in, the one that it was read in, and what gives it away.
_MISREADINGS = {
    ("cp850", "cp1252"): re.compile(
        r"[‚¡¢£¤¥\x82](?<=[A-Za-z].)(?:(?<=[¢£¤¥‚\x82])[A-Za-z]|(?<=¡)[a-z](?![^.\n]{0,200}!)"
        r"|(?<=[a-z]{2}[¢£¤‚])|(?<=[£¤])[£¤])"
    ),
    ("cp1252", "mac-roman"): re.compile(r"[ÌÒÛÈ˙](?<=[a-z].)(?:[a-zÌÒÛÈ·˙]|(?<=[a-z]{2}È))"),
    ("cp1252", "cp437"): re.compile(r"[Θφ≤](?<=[a-z].)(?:[a-z]|(?<=Θ))|╤(?<=[A-Z]╤)[AEIO]"),
    ("cp1252", "cp850"): re.compile(r"[Ý¾±ÚÐ](?<=[A-Za-z·ß].)(?:(?<=[a-z·ß].)[a-z]|(?<=Ð)[AEIO])"),
    ("mac-roman", "cp1252"): re.compile(r"[‡Ž—](?<=[a-z].)(?:(?<=[‡Ž])[a-z–]|(?<=[cs]i—)n\b)"),
}
_TABLES = {
    pages: {
        chr(shown): meant
        for shown, meant in decoders.misreading(*pages).items()
        if meant in SPANISH_LETTERS
    }
    for pages in _MISREADINGS
}
_TABLES["cp850", "cp1252"]["\x82"] = "é"
MISREAD_SIGNS = "‚¡¢£¤¥\x82Ý¾±ÚÐ‡Ž—\xa0ÌÒÛÈ˙Θφ≤╤"
# In cp850, `á` is the byte of a no-break space.
_SPACE_IN_WORD = re.compile(r"\xa0(?<=[A-Za-z]\xa0)[a-z]")


def misread_code_page(text: str) -> tuple[str, str] | None:
    """The code page that a text seems to be written in, and the one that it was read in."""
    if not any(map(text.__contains__, MISREAD_SIGNS)):
        return None
    for pages, evidence in _MISREADINGS.items():
        for found in islice(evidence.finditer(text), MOST_EVIDENCE):
            start = found.start() - len(letters_before(text, found.start()))
            meant = text[start : start + 40].translate(str.maketrans(_TABLES[pages]))
            is_mojibake = text[found.start() - 1] in "ÃÂãâ"
            # Where other accents came through, or at a word's end, the sign may be meant.
            is_doubtful = len(found[0]) == 1 or INTACT_ACCENT.search(text)
            if not is_mojibake and (not is_doubtful or spelling.is_listed(letters_after(meant, 0))):
                return pages
    for found in islice(_SPACE_IN_WORD.finditer(text), MOST_EVIDENCE):
        before, after = letters_before(text, found.start()), letters_after(text, found.start() + 1)
        if before.istitle() and len(before + after) > 3 and spelling.is_listed(f"{before}á{after}"):
            return "cp850", "cp1252"
    return None


def misread_letters(text: str) -> Edits:
    """Letters that were read in another code page: `N£¤ez`, `N·±ez`."""
    if not (pages := misread_code_page(text)):
        return
    table = _TABLES[pages]
    for match in re.finditer(f"[{re.escape(''.join(table))}]{{1,3}}", text):
        start, end = match.span()
        before, after = text[max(start - 1, 0) : start], text[end : end + 1]
        meant = "".join(map(table.__getitem__, match[0]))
        beside = after if after.isalpha() else before
        # A letter that fits where it stands is one: the text may be misread only in part.
        is_out_of_case = before.isalpha() and beside.islower() != match[0].islower()
        if (match[0] not in SPANISH_LETTERS or is_out_of_case) and (
            before.isalpha() or after.isalpha() or meant in "ºª"
        ):
            yield start, end, meant
