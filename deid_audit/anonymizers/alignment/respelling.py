"""Undoing the escapes and wrong encodings of an anonymized text, with the original to go by.

Escapes and wrong encodings spell a visible word in another way. `=41` or `\\n` may be plain text,
so a decoding is kept only if it brings the text nearer to the original.
"""

import codecs
import html
import quopri
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import permutations
from urllib.parse import unquote_to_bytes

from deid_audit.anonymizers.alignment.units import Units, spelled_words, spelling
from deid_audit.core import INVISIBLE
from deid_audit.repair import (
    HEX,
    Decoder,
    backslashed_characters,
    code_point,
    misread_utf8,
    misreading,
    rtf_character,
)

Escape = tuple[re.Pattern[str], Decoder]

_CODE_PAGES = ("latin-1", "cp1252", "cp850", "cp437", "mac_roman")
_MOST_LAYERS = 8
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_ASCII = bytes(range(0x80))
# For text that was written in one code page and read in another.
_MISREADINGS = [misreading(written, read) for written, read in permutations(_CODE_PAGES, 2)]


def _from_bytes(data: bytes) -> str:
    """Escaped bytes are UTF-8, or else Windows's Latin-1."""
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252")


def _backslashed_bytes(escapes: str) -> str:
    return _from_bytes(codecs.decode(escapes, "unicode_escape").encode("latin-1"))


def _hexadecimal_bytes(escapes: str) -> str:
    return _from_bytes(bytes.fromhex("".join(re.findall(f"{HEX}{{2}}", escapes))))


def _repeated(escape: str) -> str:
    """Unlike `(?:…)+`, this lets `re` skip to the first character."""
    return f"(?:{escape})(?:{escape})*"


def _compiled(*escapes: tuple[str, Decoder]) -> list[Escape]:
    return [(re.compile(pattern), decoder) for pattern, decoder in escapes]


# By a character that a text must hold for them to be worth a search.
_ESCAPES = {
    "\\": _compiled(
        # JSON, Python, Java and C.
        (
            _repeated(rf"\\u{HEX}{{4}}|\\U{HEX}{{8}}|\\N\{{[A-Z -]+\}}|\\[nrtf\\]"),
            backslashed_characters,
        ),
        (_repeated(rf"\\x{HEX}{{2}}|\\[0-3][0-7]{{2}}"), _backslashed_bytes),
        # JavaScript and Perl.
        (rf"\\[ux]\{{{HEX}{{2,5}}\}}", code_point),
        # RTF. A character's number is followed by what older readers show in its place.
        (rf"\\u-?[1-9]\d{{1,4}} ?(?:\\'{HEX}{{2}}|\?)", rtf_character),
        (r"\\u[1-9]\d\d(?!\d) ?[A-Za-z]?", rtf_character),
        (_repeated(rf"\\'{HEX}{{2}}"), _hexadecimal_bytes),
        (r"\\(?:par|line|tab)\b ?", lambda word: "\t" if "tab" in word else "\n"),
    ),
    "%": _compiled(
        (rf"%u{HEX}{{4}}", code_point),
        (_repeated(f"%{HEX}{{2}}"), lambda escapes: _from_bytes(unquote_to_bytes(escapes))),
    ),
    # R.
    "<": _compiled(
        (rf"<U\+{HEX}{{4,8}}>", code_point), (_repeated(f"<[89a-f]{HEX}>"), _hexadecimal_bytes)
    ),
    # Excel.
    "_": _compiled((f"_x{HEX}{{4}}_", code_point)),
    "&": _compiled((r"&#?\w{2,32};?", html.unescape)),
    "=": _compiled(
        (
            _repeated(r"=[0-9A-F]{2}|=\r?\n"),
            lambda escapes: _from_bytes(quopri.decodestring(escapes.encode())),
        )
    ),
    "+": _compiled((r"\+A[A-Za-z0-9+/]{2,}-?", lambda escape: escape.encode().decode("utf-7"))),
}
# Soft hyphens and characters without width.
_INVISIBLE: Escape = (re.compile(f"[{INVISIBLE}]"), lambda _: "")
_MISREAD_UTF8 = _compiled(*map(misread_utf8, _CODE_PAGES))


def _escapes_in(text: str) -> Iterator[Escape]:
    """The kinds of escape that the text may hold."""
    for character, escapes in _ESCAPES.items():
        if character in text:
            yield from escapes
    if any(map(text.__contains__, INVISIBLE)):
        yield _INVISIBLE
    # Misread UTF-8 has two characters in a row that are not ASCII, as few Spanish words have.
    marked, runs, start = text.encode("ascii", "replace"), [], -1
    while (start := marked.find(b"??", start + 1)) >= 0:
        runs.append(text[start : start + 4])
    if runs:
        joined = " ".join(runs)
        yield from (escape for escape in _MISREAD_UTF8 if escape[0].search(joined))


def respelled(anonymized: str, original: Units) -> str:
    """The anonymized text, with its words spelled as the original spells them."""
    text = anonymized
    for _ in range(_MOST_LAYERS):
        likely, possible = _readings(text, original)
        if not likely and not possible:
            break
        kept = partial(_letters_in_common, _words(original.text))
        so_far = kept(text)
        better = [(n, -len(each), each) for each in likely if (n := kept(each)) >= so_far]
        better += [(n, -len(each), each) for each in possible if (n := kept(each)) > so_far]
        if not better:
            break
        text = max(better)[-1]
    return text


def _readings(text: str, units: Units) -> tuple[set[str], set[str]]:
    """Those that undo only escapes that the original lacks, and those that need evidence."""
    original = units.text
    likely, possible = set(), set(_in_other_code_pages(text, units))
    both = f"{text} {original}"
    for pattern, decoder in _escapes_in(both):
        if not pattern.search(both):
            continue
        found, own = (_decoded(pattern, decoder, each) for each in (text, original))
        # Text may have been escaped twice, and be no nearer after the first step.
        reading, left = text, found
        for _ in range(_MOST_LAYERS):
            if not (new := {escape: left[escape] for escape in left if escape not in original}):
                break
            likely.add(reading := _replaced(pattern, new, reading))
            left = _decoded(pattern, decoder, reading)
        if reading != text:
            possible.add(_replaced(pattern, found, text))
        # The anonymizer may also have decoded the original's own escapes.
        if gone := {plain: escape for escape, plain in own.items() if plain and escape not in text}:
            longest_first = "|".join(map(re.escape, sorted(gone, key=len, reverse=True)))
            possible.add(_replaced(re.compile(longest_first), gone, text))
    return likely, possible - likely - {text}


def _in_other_code_pages(text: str, original: Units) -> Iterator[str]:
    """The readings in which a character that the original lacks completes a word of it."""
    own = _beyond_ascii(original.text)
    if not (new := _beyond_ascii(text).strip(own)):
        return
    own = _beyond_ascii(unicodedata.normalize("NFC", original.text))
    odd = set(new).difference(own)
    tables = {number for shown in odd for meant, number in _meanings(shown) if meant in own}
    if not tables:
        return
    chunks = " ".join({chunk for shown in odd for chunk in _chunks_with(shown, text)})
    readings = {number: spelled_words(chunks.translate(_MISREADINGS[number])) for number in tables}
    words = set().union(*readings.values()).difference(spelled_words(chunks))
    completed = {word for word in words if word in original}
    for number, reading in readings.items():
        if not completed.isdisjoint(reading):
            yield text.translate(_MISREADINGS[number])


def _chunks_with(character: str, text: str) -> Iterator[str]:
    """What stands between two spaces, wherever it holds the character."""
    end = 0
    while (place := text.find(character, end)) >= 0:
        start, end = text.rfind(" ", 0, place) + 1, text.find(" ", place) % (len(text) + 1)
        yield text[start:end]


@lru_cache(maxsize=1024)
def _meanings(shown: str) -> list[tuple[str, int]]:
    """The letters that a character may be a misreading of, each with the number of its table."""
    return [(table[ord(shown)], n) for n, table in enumerate(_MISREADINGS) if ord(shown) in table]


def _beyond_ascii(text: str) -> str:
    data = text.encode("utf-8", "surrogatepass").translate(None, _ASCII)
    return data.decode("utf-8", "surrogatepass")


def _decoded(pattern: re.Pattern[str], decoder: Decoder, text: str) -> dict[str, str]:
    """What each escape in the text stands for."""
    found = {}
    for escape in dict.fromkeys(pattern.findall(text)):
        with suppress(ValueError, OverflowError):
            if (plain := decoder(escape)) != escape:
                found[escape] = plain
    return found


def _replaced(pattern: re.Pattern[str], table: dict[str, str], text: str) -> str:
    return pattern.sub(lambda match: table.get(match[0], match[0]), text)


def _words(text: str) -> Counter[str]:
    return Counter(map(spelling, _WORD.findall(unicodedata.normalize("NFC", text))))


def _letters_in_common(words: Counter[str], text: str) -> int:
    return sum(len(word) * times for word, times in (words & _words(text)).items())
