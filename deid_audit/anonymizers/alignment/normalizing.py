"""Preparing an anonymized text for alignment: undoing escapes, and finding placeholders.

Escapes and wrong encodings spell a visible word in another way. `=41` or `\\n` may be plain text,
so a decoding is kept only if it brings the text nearer to the original.
"""

import codecs
import html
import quopri
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from functools import partial
from itertools import permutations
from urllib.parse import unquote_to_bytes

from deid_audit.anonymizers.alignment.matching import Units, spelling
from deid_audit.core import INVISIBLE
from deid_audit.identifiers import MEDDOCAN_LABELS

Decoder = Callable[[str], str]

_MOST_LAYERS = 8
_CODE_PAGES = ("cp1252", "cp850", "cp437", "mac_roman")
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_HEX = "[0-9a-fA-F]"
# For text that was written in one code page and read in another.
_MISREADINGS = [
    {
        ord(shown): meant
        for byte in range(0x80, 0x100)
        if (shown := bytes([byte]).decode(read, "ignore") or chr(byte))
        and (meant := bytes([byte]).decode(written, "ignore")).isalpha()
    }
    for written, read in permutations(("latin-1", *_CODE_PAGES), 2)
]
# One sign for a whole placeholder, so that the [HOSPITAL] of a hidden "Hospital" is no leak.
_PLACEHOLDER = "\ue000"
MASK_SIGNS = f"*#█■▇●•·_?\ufffd{_PLACEHOLDER}"
# Masks made of letters or digits: XXXX, xxxx, NNNN and the zeros of a blurred postcode.
MASK_IN_WORD = re.compile(r"X+|xx+|\bx\b|([^\W\d_])\1{2,}|(?<=\d\d)([09])\2{2,}")
_BRACKETED = re.compile(r"[\[<{]{1,3}\*{0,2}(/?[^\W\d_][\w /-]{0,60})\*{0,2}[\]>}]{1,3}")
_BARE_LABEL = re.compile(r"\b([A-Z]+(?:_[A-Z0-9]+)+)\b")
_NUMBERING = re.compile(r"[_-]?(?<![\d ])\d{1,2}$")
_OTHER_LABEL_WORDS = """
    de apellido apellidos paciente medico persona fecha nacimiento direccion domicilio lugar ciudad
    localidad provincia postal codigo organizacion dni nie nhc email anonimizado oculto redacted
    name patient doctor person per date time age address street city country location loc
    organization org phone number misc phi unlabelled
"""
_LABEL_WORDS = frozenset(
    [*_OTHER_LABEL_WORDS.split(), *"_".join(MEDDOCAN_LABELS).lower().split("_")]
)


def _text(data: bytes) -> str:
    """Escaped bytes are UTF-8, or else Windows's Latin-1."""
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252")


def _backslashed_bytes(escapes: str) -> str:
    return _text(codecs.decode(escapes, "unicode_escape").encode("latin-1"))


def _backslashed_characters(escapes: str) -> str:
    """JSON writes a character past U+FFFF as two halves."""
    halves = codecs.decode(escapes, "unicode_escape")
    return halves.encode("utf-16", "surrogatepass").decode("utf-16")


def _hexadecimal_bytes(escapes: str) -> str:
    return _text(bytes.fromhex("".join(re.findall(f"{_HEX}{{2}}", escapes))))


def _code_point(escape: str) -> str:
    return chr(int(re.findall(f"{_HEX}+", escape)[0], 16))


def _rtf_character(escape: str) -> str:
    return chr(int(re.findall(r"-?\d+", escape)[0]) % 2**16)


def _misread_utf8(code_page: str) -> tuple[str, Decoder]:
    # A byte that the code page lacks comes through as in Latin-1.
    shown = {byte: bytes([byte]).decode(code_page, "ignore") or chr(byte) for byte in range(256)}
    byte_of = {character: byte for byte, character in shown.items()}
    later, of_two, of_three, of_four = (
        f"[{re.escape(''.join(shown[byte] for byte in range(*bounds)))}]"
        for bounds in ((0x80, 0xC0), (0xC2, 0xE0), (0xE0, 0xF0), (0xF0, 0xF5))
    )
    pattern = f"{of_two}{later}|{of_three}{later}{{2}}|{of_four}{later}{{3}}"
    return pattern, lambda garbled: bytes(map(byte_of.__getitem__, garbled)).decode("utf-8")


_ESCAPES: list[tuple[re.Pattern[str], Decoder]] = [
    (re.compile(pattern), decoder)
    for pattern, decoder in (
        # JSON, Python, Java and C.
        (
            rf"(?:\\u{_HEX}{{4}}|\\U{_HEX}{{8}}|\\N\{{[A-Z -]+\}}|\\[nrtf\\])+",
            _backslashed_characters,
        ),
        (rf"(?:\\x{_HEX}{{2}}|\\[0-3][0-7]{{2}})+", _backslashed_bytes),
        # JavaScript, Perl, R and Excel.
        (
            rf"\\[ux]\{{{_HEX}{{2,5}}\}}|%u{_HEX}{{4}}|<U\+{_HEX}{{4,8}}>|_x{_HEX}{{4}}_",
            _code_point,
        ),
        (rf"(?:<[89a-f]{_HEX}>)+", _hexadecimal_bytes),
        (r"&#?\w{2,32};?", html.unescape),
        (rf"(?:%{_HEX}{{2}})+", lambda escapes: _text(unquote_to_bytes(escapes))),
        (r"(?:=[0-9A-F]{2}|=\r?\n)+", lambda escapes: _text(quopri.decodestring(escapes.encode()))),
        (r"\+A[A-Za-z0-9+/]{2,}-?", lambda escape: escape.encode().decode("utf-7")),
        # RTF. A character's number is followed by what older readers show in its place.
        (rf"\\u-?[1-9]\d{{1,4}} ?(?:\\'{_HEX}{{2}}|\?)", _rtf_character),
        (r"\\u[1-9]\d\d(?!\d) ?[A-Za-z]?", _rtf_character),
        (rf"(?:\\'{_HEX}{{2}})+", _hexadecimal_bytes),
        (r"\\(?:par|line|tab)\b ?", lambda word: "\t" if "tab" in word else "\n"),
        # Soft hyphens and characters without width.
        (f"[{INVISIBLE}]", lambda _: ""),
        *map(_misread_utf8, ("latin-1", *_CODE_PAGES)),
    )
]


def _respelled(anonymized: str, original: str) -> str:
    """The anonymized text, with its words spelled as the original spells them."""
    text = anonymized
    for _ in range(_MOST_LAYERS):
        likely, possible = _readings(text, original)
        if not likely and not possible:
            break
        kept = partial(_letters_in_common, _words(original))
        so_far = kept(text)
        better = [(n, -len(each), each) for each in likely if (n := kept(each)) >= so_far]
        better += [(n, -len(each), each) for each in possible if (n := kept(each)) > so_far]
        if not better:
            break
        text = max(better)[-1]
    return text


def _readings(text: str, original: str) -> tuple[set[str], set[str]]:
    """Those that undo only escapes that the original lacks, and those that need evidence."""
    likely, possible = set(), set(_in_other_code_pages(text, original))
    for pattern, decoder in _ESCAPES:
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


def _in_other_code_pages(text: str, original: str) -> Iterator[str]:
    own = set(unicodedata.normalize("NFC", original))
    new = set(text) - own
    for table in _MISREADINGS:
        if any(table.get(ord(character)) in own for character in new):
            yield text.translate(table)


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


def normalize_anonymized(anonymized: str, original: Units) -> str:
    """Undo escapes and garbled accents, and write each placeholder as one sign."""
    text = _respelled(anonymized, original.text)
    # Where everything was put in lower case, so were the masks and the labels.
    text = unicodedata.normalize("NFC", text.upper() if text.islower() else text)
    vocabulary = set(original.keys)
    own = {spelling(m[1]) for m in _BARE_LABEL.finditer(original.text.upper())}
    composed = unicodedata.normalize("NFC", original.text)
    own_in_brackets = {spelling(m[1]) for m in _BRACKETED.finditer(composed)}
    text = _BRACKETED.sub(lambda m: _placeholder(m, own_in_brackets, vocabulary), text)
    return _BARE_LABEL.sub(lambda m: _placeholder(m, own, vocabulary), text)


def _placeholder(match: re.Match[str], own: Set[str], vocabulary: Set[str]) -> str:
    """A word of the note stays, unless the whole is a well-known label: [PEDRO] hides nothing."""
    whole = spelling(match[1])
    if whole in own or (whole in vocabulary and whole not in _LABEL_WORDS):
        return match[0]
    words = [spelling(word) for word in re.findall(r"[^\W_]+", _NUMBERING.sub("", match[1]))]
    if _LABEL_WORDS.issuperset(words):
        return _PLACEHOLDER
    if not match[1].isupper():
        return match[0]
    return _PLACEHOLDER + "".join(f" {word} " for word in words if word in vocabulary)
