"""Letters that an encoding lacked, and that a sign such as `?` took the place of."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from deid_audit.repair import spelling
from deid_audit.repair.edits import (
    LETTER,
    Edit,
    Edits,
    letters_after,
    letters_before,
)
from deid_audit.repair.spelling import INTACT_ACCENT, LOST, MOST_EVIDENCE

LOST_SIGNS = f"{LOST}\x1a?¿#"
_GAP = re.compile(f"[{LOST_SIGNS}]{{1,8}}")
_WITH_GAPS = re.compile(f"(?:{LETTER}|[{LOST_SIGNS}])*")
# `Nº`, `Mª` and `Dª`.
_RAISED = re.compile(f"[NnMmDd][{LOST_SIGNS}]{{1,2}}(?=$|[A-Z][a-z]|(?:COL|HC)$)")


def guessed_letters(text: str) -> Edits:
    """A sign in place of each accented letter, or of each of its two bytes: `N��ez`, `Mar??a`."""
    if not _GAP.search(text):
        return
    words = (word for _, word in islice(_words_with_gaps(text), MOST_EVIDENCE))
    sure = [word for word in words if LOST in word or (_has_inner_gap(word) and _listed(word))]
    # Where every letter came through, a question mark is one.
    is_damaged = bool(sure) and not INTACT_ACCENT.search(text)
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


def _has_inner_gap(word: str) -> bool:
    return bool(_GAP.search(word.strip(LOST_SIGNS)))


def _with_lost(word: str, width: int) -> str:
    """The word with one `LOST` for each letter, where a letter left `width` signs."""
    return _GAP.sub(lambda gap: LOST * max(len(gap[0]) // width, 1), word)


def _listed(word: str, width: int = 1) -> tuple[int, str] | None:
    """The signs to a letter, and the letters, that make it a listed word."""
    # By chance, a short word may fit at the other width: `Añón` as `aún`.
    for each in (width, 3 - width) if width == 2 or len(word) > 4 else (width,):
        if letters := spelling.listed_letters(_with_lost(word, each)):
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
    start, end = (first, beyond) if _has_inner_gap(word) else readings[0]
    if end - start < 3 or (end > beyond and (first > 0 or bare[-1] in "aeo")):
        return []
    letters = spelling.likely_letters(_with_lost(word[start:end], width))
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
