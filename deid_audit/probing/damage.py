"""What record systems do to a note's accented letters when they export it."""

import codecs
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from html.entities import codepoint2name
from itertools import accumulate

from deid_audit.core import Span, token_bounds
from deid_audit.probing.rendering import Rendered
from deid_audit.repair import windows_character

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


def _each(write: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: _BEYOND_ASCII.sub(lambda letter: write(letter[0]), text)


def _entity(letter: str) -> str:
    return f"&{codepoint2name.get(ord(letter), f'#{ord(letter)}')};"


def _rtf_escape(letter: str) -> str:
    if byte := letter.encode("cp1252", "ignore"):
        return f"\\'{byte.hex()}"
    halves = memoryview(codecs.encode(letter, "utf-16", "surrogatepass")).cast("h")[1:]
    return "".join(f"\\u{half}?" for half in halves)


def _mojibake(letter: str) -> str:
    return "".join(map(windows_character, letter.encode("utf-8", "surrogatepass")))


def _loose_accent(letter: str) -> str:
    """As text is drawn out of a PDF that TeX made: `Mar´ıa N´u˜nez`."""
    apart = unicodedata.normalize("NFD", letter)
    accent = {"\u0301": "´", "\u0300": "`", "\u0303": "˜", "\u0308": "¨"}.get(apart[1:])
    return accent + apart[0].replace("i", "ı") if accent else letter


DAMAGES: dict[str, Callable[[str], str]] = {
    "clean": str,
    "html-entities": _each(_entity),
    "rtf-escapes": _each(_rtf_escape),
    "mojibake": _each(_mojibake),
    "lost-accents": _each(lambda _: "\ufffd"),
    "pdf-accents": _each(_loose_accent),
}


def damaged(note: Rendered, level: str) -> Rendered:
    """Damage a note. Its parts become one span a word, since an escape cuts a word into tokens."""
    write = DAMAGES[level]
    written = [letter if letter.isascii() else write(letter) for letter in note.text]
    moved = [0, *accumulate(map(len, written))]
    text = "".join(written)
    words = (
        Span(moved[part.start + start], moved[part.start + end], part.label)
        for part in note.parts
        for start, end in zip(*token_bounds(note.text[part.start : part.end]), strict=True)
    )
    return replace(
        note,
        text=text,
        gold=tuple(Span(moved[span.start], moved[span.end], span.label) for span in note.gold),
        parts=tuple(word for word in words if text[word.start : word.end].strip("\ufffd")),
    )
