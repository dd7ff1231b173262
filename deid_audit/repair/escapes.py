"""Characters that were written as escapes: HTML's, JSON's, a URL's, an e-mail's, R's and Excel's.

An escaped byte becomes its character in Windows-1252. If it was UTF-8, `mojibake` does the rest.
"""

import html
import re
from functools import lru_cache
from html.entities import html5

from deid_audit.repair import decoders, spelling
from deid_audit.repair.decoders import HEX, windows_character
from deid_audit.repair.edits import LOWER, UPPER, Edits, letters_after, letters_before, replacing

# It may itself have been escaped, several times.
_AMPERSAND = r"&(?:amp;|#0?38;){0,4}"
_ENTITY = re.compile(
    rf"{_AMPERSAND}(?:#\d{{2,6}};|#x{HEX}{{2,5}};|#[12]\d\d(?!\d)"
    r"|(?:[aeiouy](?:acute|grave|uml|circ)|[nao]tilde|ccedil|nbsp);?|[a-z][a-z\d]{1,31};)",
    re.IGNORECASE,
)
_UNICODE = re.compile(
    rf"\\\\{{0,3}}(?:u[dD][89abAB]{HEX}{{2}}\\{{1,4}}u{HEX}{{4}}|U000[01]{HEX}{{4}}"
    rf"|[uU][0-2fF]{HEX}{{3}})"
)
_BYTE = re.compile(rf"\\\\{{0,3}}[xX][89a-fA-F]{HEX}|\\'(?:[89a-f][0-9a-f]|[89A-F][0-9A-F])")
# After a digit, it is more likely a date: `12\03\2020`.
_OCTAL_EVIDENCE = re.compile(r"\\(?<=[A-Za-z]\\)3[0-7]{2}(?:\\[23][0-7]{2}|[A-Za-z])")
_OCTAL = re.compile(r"\\[23][0-7]{2}")
# `c\nueva` is a street, and `s\n` its number.
_CONTROL = re.compile(r"""\\(?<!\b[cCsS]\\)\\{0,3}[nrt"'/]""")
_PATH_OR_LINES = re.compile(r"\b[A-Za-z]:\\|\n.")
_CODE_POINT = re.compile(
    rf"<U\+{HEX}{{4,8}}>|_x00{HEX}{{2}}_|%u{HEX}{{4}}|\\[ux]\{{{HEX}{{2,5}}\}}"
)
# What pdfminer writes for a glyph that it cannot name. Most fonts number these as Latin-1 does.
_GLYPH = re.compile(r"\(cid:(?:19[2-9]|2[0-4]\d|25[0-5])\)")
_R_BYTE = re.compile(r"<(?:[c-f][0-9]|ed|fa|fc|cd|da|(?<=><)[89ab][0-9a-f])>")

# In `7%Ca` and `50%25`, the sign follows its number.
_PERCENT_EVIDENCE = re.compile(
    rf"%(?:[cC][2-5]%[89abAB]{HEX}|25[C-F]{HEX}|(?<=[A-Za-z]%)(?:20[A-Za-z\d]|40[a-z]"
    r"|[EF][0-9ACD]|[ef][0-9]|[CD][139]|(?:ed|fa)[a-z])|(?<!\d%)(?<!\d %)C[19D][a-z]{2})"
)
# An address on the web keeps its escapes: a space would end it.
_PERCENT = re.compile(f"%{HEX}{{2}}")
_PERCENT_OR_ADDRESS = re.compile(rf"(?:https?://|www\.)\S+|{_PERCENT.pattern}")
# In `ritmo=FA` and `PCR=13`, the sign is a sign.
_PRINTABLE_EVIDENCE = re.compile(
    r"=(?:C[2-5]=(?:\r?\n=)?[89AB][0-9A-F]|E2=80|(?:[CE][19D]|[DF][13]|F[AC])[a-z]"
    r"|(?<=[a-z]{2}=)(?:E[19D]\b|F3\b|\r?\n[a-z])|(?<=[A-Z]=)(?:C[19]|D[13])[A-Z]|FA=F1|DA=D1)"
)
_SOFT_BREAK = re.compile(r"=\r?\n")
_PRINTABLE = re.compile(
    r"=(?:[A-F][0-9A-F]|(?<==[0-9A-F]{2}=)[89][0-9A-F]|3D|0[AD]|(?:20|09)(?![^\r\n]))"
)
_MIXED_CASE = re.compile(
    f"[À-ɏ](?:(?<=[{LOWER}][À-Þ])|(?<=[{UPPER}]{{2}}[ß-ɏ])|(?<=[ß-ɏ])[{UPPER}])"
)


def entities(text: str) -> Edits:
    return replacing(_ENTITY, _entity, text)


@lru_cache(maxsize=1024)
def _entity(escape: str) -> str:
    once = "&" + re.sub(f"(?i)^{_AMPERSAND}(?=.)", "", escape)
    # Only a whole name counts: `html` would find `&not` in `&notas;`.
    name = once[1:]
    if name[0] != "#" and name not in html5 and name.lower() not in html5:
        return escape
    # It may have been put in capitals with its text: `&IACUTE;`, `&NBSP;`.
    spellings = (name, name.capitalize(), name.lower()) if name.isupper() else (name,)
    return next((html5[each] for each in spellings if each in html5), html.unescape(once))


def unicode_escapes(text: str) -> Edits:
    return replacing(_UNICODE, _character, text)


@lru_cache(maxsize=1024)
def _character(escape: str) -> str:
    single = re.sub(r"\\+", r"\\", escape)
    return decoders.backslashed_characters(single.lower() if len(single) == 6 else single)


def code_points(text: str) -> Edits:
    return replacing(_CODE_POINT, decoders.code_point, text)


def glyph_numbers(text: str) -> Edits:
    return replacing(_GLYPH, lambda escape: chr(int(escape[5:-1])), text)


def byte_escapes(text: str) -> Edits:
    return replacing(_BYTE, _byte, text)


def octal_escapes(text: str) -> Edits:
    if _OCTAL_EVIDENCE.search(text):
        yield from replacing(_OCTAL, lambda escape: windows_character(int(escape[1:], 8)), text)


def r_bytes(text: str) -> Edits:
    return replacing(_R_BYTE, lambda escape: _byte(escape[:-1]), text)


def control_escapes(text: str) -> Edits:
    r"""`\n`, `\t` and escaped quotes. Beside paths or real lines, `\nuria` is a word."""
    is_doubtful = bool(_PATH_OR_LINES.search(text))
    for match in _CONTROL.finditer(text):
        letter, following = match[0][-1], text[match.end() : match.end() + 1]
        if not (is_doubtful and letter.isalpha() and following.islower()):
            yield *match.span(), {"n": "\n", "r": "\r", "t": "\t"}.get(letter, letter)


def percent_escapes(text: str) -> Edits:
    if not _PERCENT_EVIDENCE.search(text):
        return
    if " " not in text.strip() and not text.startswith(("http", "www.")):
        yield from replacing(_PERCENT, _byte, text)
        return
    for match in _PERCENT_OR_ADDRESS.finditer(text):
        before = text[max(match.start() - 3, 0) : match.start()]
        is_percentage = before[-1:].isdigit() and before[0] != "%"
        if match[0][0] == "%" and (not is_percentage or match[0] in ("%C2", "%2F", "%20")):
            yield *match.span(), _byte(match[0])


def soft_breaks(text: str) -> Edits:
    """The line ends that quoted-printable adds to a long line."""
    if _PRINTABLE_EVIDENCE.search(text):
        yield from replacing(_SOFT_BREAK, lambda _: "", text)


def quoted_printable(text: str) -> Edits:
    if _PRINTABLE_EVIDENCE.search(text):
        yield from replacing(_PRINTABLE, _byte, text)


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


def _byte(escape: str) -> str:
    return windows_character(int(escape[-2:], 16))
