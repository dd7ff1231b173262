"""What record systems do to a note's accented letters when they export it."""

import codecs
import re
import unicodedata
from collections.abc import Callable
from html.entities import codepoint2name

CLEAN = "clean"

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
    """Windows passes the five bytes that its code page lacks through as control characters."""
    data = letter.encode("utf-8", "surrogatepass")
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in data)


def _loose_accent(letter: str) -> str:
    """As text is drawn out of a PDF that TeX made: `Mar´ıa N´u˜nez`."""
    base, *marks = unicodedata.normalize("NFD", letter)
    accent = {"\u0301": "´", "\u0300": "`", "\u0303": "˜", "\u0308": "¨"}.get("".join(marks))
    return accent + base.replace("i", "ı") if accent else letter


DAMAGES: dict[str, Callable[[str], str]] = {
    CLEAN: str,
    "html-entities": _each(_entity),
    "rtf-escapes": _each(_rtf_escape),
    "mojibake": _each(_mojibake),
    "lost-accents": _each(lambda _: "\ufffd"),
    "pdf-accents": _each(_loose_accent),
}
