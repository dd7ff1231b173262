"""What an escape or a misread character stands for. The repair and the alignment both use these.

Whether a stretch is damage at all is theirs to decide: the alignment has the original to go by.
"""

import codecs
import re
from collections.abc import Callable
from functools import cache

Decoder = Callable[[str], str]

HEX = "[0-9a-fA-F]"


def backslashed_characters(escapes: str) -> str:
    """JSON writes a character past U+FFFF as two halves."""
    halves = codecs.decode(escapes, "unicode_escape")
    return halves.encode("utf-16", "surrogatepass").decode("utf-16")


def code_point(escape: str) -> str:
    return chr(int(re.findall(f"{HEX}+", escape)[0], 16))


def rtf_character(escape: str) -> str:
    return chr(int(re.findall(r"-?\d+", escape)[0]) % 2**16)


@cache
def shown_in(code_page: str) -> str:
    """Each byte's character. A byte that the code page lacks comes through as in Latin-1."""
    return "".join(bytes([byte]).decode(code_page, "ignore") or chr(byte) for byte in range(256))


def windows_character(byte: int) -> str:
    return shown_in("cp1252")[byte]


def misreading(written: str, read: str) -> dict[int, str]:
    """A table that restores the letters of a text written in one code page and read in another."""
    pairs = zip(shown_in(read)[0x80:], shown_in(written)[0x80:], strict=True)
    return {ord(shown): meant for shown, meant in pairs if meant.isalpha()}


def misread_utf8(*code_pages: str) -> tuple[str, Decoder]:
    """A pattern for one character of UTF-8 that was read in these code pages, and its decoder."""
    byte_of = {shown: byte for page in code_pages for byte, shown in enumerate(shown_in(page))}
    later, of_two, of_three, of_four = (
        f"[{re.escape(''.join(each for each in byte_of if low <= byte_of[each] < high))}]"
        for low, high in ((0x80, 0xC0), (0xC2, 0xE0), (0xE0, 0xF0), (0xF0, 0xF5))
    )
    pattern = f"{of_two}{later}|{of_three}{later}{{2}}|{of_four}{later}{{3}}"
    return pattern, lambda garbled: bytes(map(byte_of.__getitem__, garbled)).decode("utf-8")
