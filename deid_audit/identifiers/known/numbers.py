"""Record numbers, documents and phones, with other separators, zeros, letters and prefixes."""

import re
from collections.abc import Iterator, Sequence, Set

from deid_audit.identifiers.dates import read_date
from deid_audit.identifiers.known.folding import FoldedNote, Stretch, Token, fold
from deid_audit.identifiers.known.vocabulary import listed

# A spreadsheet's `12345.0`.
_DECIMAL = re.compile(r"(?<=\d{3})[.,]0\Z")
_SEVERAL = re.compile(r"[;|\n]|(?<=\d{7})[/,](?=\d{7})|[/,] | [/yo] |(?<=\d{9})[ -]+(?=\d{9})")
_SHAPE = re.compile(r"([a-z]{0,4})(0*)([1-9]\d*)([a-z]?)")
_GROUPED = re.compile(r"[a-z0-9]+(?:(?:[ ./\n_-]|[.-] | - | / |\) ?| \(|-\n)[a-z0-9]+)*")
_NOT_A_DIGIT, _SIGN = re.compile(r"[^0-9]"), re.compile(r"[^a-z0-9]")
_WITH_ENDING = re.compile(r"\d{6,}/")
_DATE = re.compile(r"\d\d?([/.-])\d\d?\1(?:\d\d|\d{4})|\d{4}([/.-])\d\d\2\d\d")
_ZEROS = re.compile(r"(?<![0-9])0[0./-]{0,12}\Z")
_COUNTRY = re.compile(
    r"(?:\(?(?:\+ ?|(?<!\d)00 ?)\d{1,3}\)?|(?<!\d)\(?34\)?)[ .\n-]{0,2}(?:\(0\) ?|0)?\Z"
)
# From here on, a number is seldom anything else.
_LONG, _VERY_LONG = 6, 8
_LONGEST_ABBREVIATION = 4


def find_number(note: FoldedNote, value: str, name_edges: Set[int]) -> Iterator[Stretch]:
    """Find a number or a code. A short one needs a label, or the patient's name, beside it."""
    values = _SEVERAL.split(fold(value))
    # `1234567/02` is also written without its ending.
    values += [each.split("/")[0] for each in values if _WITH_ENDING.match(each)]
    for each in values:
        code = _SIGN.sub("", _DECIMAL.sub("", each.strip()))
        shape = _SHAPE.fullmatch(code)
        prefix, _, digits, letter = shape.groups() if shape else ("", "", code, "")
        if not digits.strip("0") or (digits.isalpha() and len(digits) < _LONG):
            continue
        for start, end in _written(note, digits):
            whole = _with_affixes(note, start, end, prefix, digits, letter)
            if _is_whole(note, *whole) and _is_identifier(note, whole, digits, name_edges):
                yield whole


def find_phone(note: FoldedNote, value: str) -> Iterator[Stretch]:
    for each in _SEVERAL.split(fold(value)):
        digits = _national(_DECIMAL.sub("", each.partition("ext")[0].strip()))
        if len(digits) < _LONG or len(set(digits)) == 1:
            continue
        for start, end in _written(note, digits):
            whole = _with_dialling_code(note.low, start, end), end
            if _is_whole(note, *whole) and _is_identifier(note, whole, digits, frozenset()):
                yield whole


def _written(note: FoldedNote, digits: str) -> Iterator[Stretch]:
    """Where digits stand together, or in groups with a usual sign between them."""
    for start, end in note.stretches_of(digits):
        if not note.low[end : end + 1].isdigit() and _GROUPED.fullmatch(note.low, start, end):
            yield start, end


def _national(phone: str) -> str:
    """A phone's digits without its country's code."""
    digits = _NOT_A_DIGIT.sub("", phone)
    if len(digits) > 9 and digits[:-9] in ("34", "0034"):
        return digits[-9:]
    if "+" in phone or digits.startswith("00"):
        from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

        digits = digits.lstrip("0")
        sizes = (n for n in (1, 2, 3) if int(digits[:n] or 0) in COUNTRY_CODE_TO_REGION_CODE)
        digits = digits[next(sizes, 0) :]
    return digits.lstrip("0")


def _with_dialling_code(low: str, start: int, end: int) -> int:
    edge = max(start - 14, 0)
    if code := _COUNTRY.search(low, edge, start) or _ZEROS.search(low, edge, start):
        start = code.start()
    # `(91) 234 56 78`
    return start - (low[start - 1 : start] == "(" and ")" in low[start:end])


def _with_affixes(
    note: FoldedNote, start: int, end: int, prefix: str, digits: str, letter: str
) -> Stretch:
    """Take in leading zeros, and the letters that the number has or that its digits give it."""
    low = note.low
    if low[max(start - 2, 0) : start].rstrip("./-").endswith("0"):
        zeros = _ZEROS.search(low, max(start - 14, 0), start)
        start = zeros.start() if zeros else start
    previous, following = note.before(start, 1)[0], note.after(end, 1)[0]
    if previous.gap in ("", "-", " ", ".", "/", "\n") and previous.key:
        is_nie = not prefix and previous.key in ("x", "y", "z") and previous.gap in ("", "-")
        if previous.key == prefix or (is_nie and len(digits) > 4):
            start, prefix = previous.start, previous.key
    if not letter and digits.isdigit() and 4 < len(digits) < 9:
        from stdnum.es import dni

        # An NIE's first letter counts as 0, 1 or 2.
        letter = dni.calc_check_digit(f"{max('xyz'.find(prefix), 0)}{digits:0>7}").lower()
    if following.key == letter != "" and following.gap in ("", "-", " ", ".", " - ", "\n"):
        is_word = following.gap.isspace() and letter in "aey"
        is_capital = following.gap == " " and following.written.isupper()
        beyond = note.after(following.end, 1)[0]
        if not is_word or beyond.gap != " " or (is_capital and not beyond.written.isupper()):
            end = following.end
    return start, end


def _is_whole(note: FoldedNote, start: int, end: int) -> bool:
    """Whether it is no part of a longer number or word, nor, if short, half of `120/80`."""
    low = note.low
    for inner, outer in (
        (low[start], low[max(start - 2, 0) : start][::-1]),
        (low[end - 1], low[end : end + 2]),
    ):
        if (inner.isdigit() and outer[:1].isdigit()) or (inner.isalpha() and outer[:1].isalpha()):
            return False
        signs = ".," if end - start >= _LONG else ".,/:-"
        is_joined = inner.isdigit() and outer[1:].isdigit() and outer[0] in signs
        if is_joined and not (end - start > _VERY_LONG and outer[0] == ","):
            return False
    return True


def _is_identifier(note: FoldedNote, stretch: Stretch, digits: str, name_edges: Set[int]) -> bool:
    """Whether it is the number itself, and no dose, lab value or date that equals it."""
    if len(digits) > _VERY_LONG and not digits.endswith("000000"):
        return True
    start, end = stretch
    written, before, after = note.low[start:end], note.before(start, 5), note.after(end, 1)
    if _is_labelled(before, digits):
        return len(digits) >= _LONG or len(after[0].key) < 2 or not is_measure(before, after)
    is_round = digits.endswith("000") and written[0] != "0"
    if is_round or is_measure(before, after) or (_DATE.fullmatch(written) and read_date(written)):
        return False
    size = sum(map(str.isalnum, written))
    if size >= _LONG:
        return True
    gaps = ((before[0].gap, before[0].end), (after[0].gap, after[0].start))
    return size > 2 and any(
        gap.strip(" ") in ("", "-", "(", ")", ",", "|", "#") and place in name_edges
        for gap, place in gaps
    )


def is_measure(before: Sequence[Token], after: Sequence[Token]) -> bool:
    """Whether a unit follows a number, or what was measured stands before it."""
    unit = after[0]
    has_unit = unit.key in listed("units") and unit.gap.strip(" ") in ("", "/")
    # `plaquetas de 90000`, `ferritina sérica 1200`
    has_aside = before[0].key == "de" or before[0].key in listed("of_a_measure")
    measured = before[has_aside]
    ends_sentence = "." in measured.gap and len(measured.key) > _LONGEST_ABBREVIATION
    return has_unit or (measured.key in listed("measures") and not ends_sentence)


def _is_labelled(before: Sequence[Token], digits: str) -> bool:
    """Whether a label such as `NHC:` or `historia clínica nº` leads it; not `historia de 20`."""
    if before[0].key == "de" or "," in before[0].gap or ";" in before[0].gap:
        return False
    if len(digits) > 3 and before[0].key in ("n", "num", "numero", "nro"):
        return True
    letters = ""
    for token in before[:5]:
        letters = token.key + letters if len(token.key) == 1 else ""
        if token.key in listed("number_labels") or letters in listed("number_labels"):
            return True
        if not letters and token.key not in listed("label_fillers"):
            return False
    return False
