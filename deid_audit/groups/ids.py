"""Ids that an export spoilt: `1.0` for `1`, `7` for `007`, one placeholder for many patients."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations

from deid_audit.core import UNKNOWN, InputError, Notice, counted, folded
from deid_audit.groups.sources import LOOKS_MISSING

_EXTENSION = re.compile(r"(?i)^(?:.*[/\\])?(.+)\.(?:txt|ann|xml|jsonl?|conll|pdf|docx?|rtf|html?)$")
_DECIMALS = re.compile(r"^(\d+)[.,]0{1,2}$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,\s])\d{3}(?:\1\d{3})*")
# Java and Spark write no plus sign. Without a decimal part too, `1E5` is an ordinary id.
_SCIENTIFIC = re.compile(r"\d(?:[.,](\d+))?([Ee])(?(1)\+?|\+)(\d{1,3})")

_LEADING_ZEROS = "leading zeros"
_REWRITINGS: dict[str, Callable[[str], str]] = {
    "a file's extension": lambda id: _EXTENSION.sub(r"\1", id),
    "a decimal part of zero": lambda id: without_decimal_zero(id),
    "thousands separators": lambda id: re.sub(r"\D", "", id) if _THOUSANDS.fullmatch(id) else id,
    "upper and lower case": str.casefold,
    _LEADING_ZEROS: lambda id: re.sub(r"(?<!\d)0+(?=\d)", "", id),
}
# Ids that lost their zeros cannot be told from the numbers of the rows.
_SURE = tuple(way for way in _REWRITINGS if way != _LEADING_ZEROS)

SCIENTIFIC_NOTATION = (
    "a spreadsheet rounded the ids to scientific notation (as 1.23457E+11), which gives several "
    "the same id; export them again, with that column formatted as text"
)


_NO_ID = re.compile(
    r"[\W_]+|0[0.,-]*|-[19]+(?:[.,]0)?|x{2,}|s/?n|s/?nhc|n/?c|ns/nc|anonim[oa]|pendiente|missing"
    r"|\(?(?:null|nulo|vacio|en blanco)\)?|\\n|<na>|#[a-z¡¿/!?0]+|desc\.?|desconegut"
    r"|(?:sin|no)[ _-]?(?:nhc|id|historia|numero|asignar|identificar|identificad[oa]|disponible"
    r"|tiene)"
)
_NINES = re.compile(r"9{6,}(?:[.,]0)?")
_FILLER_NUMBER = re.compile(r"(9{3,}|([1-8])\2{5,}|12345678?9?)(?:[.,]0)?")


def without_decimal_zero(id: str) -> str:
    return _DECIMALS.sub(r"\1", id)


def plain_id(id: str, ways: Iterable[str] = _REWRITINGS) -> str:
    """What is left of an id without the details that exports change."""
    for way in ways:
        id = _REWRITINGS[way](id)
    return id


def how_ids_differ(ours: Iterable[str], theirs: Iterable[str]) -> str | None:
    """Say how some of two sets' unmatched ids differ, as `leading zeros`, without quoting any.

    None if no id of one set is a rewriting of an id of the other.
    """
    our_ids, their_ids = set(ours), set(theirs)
    by_plain = {plain_id(each): each for each in sorted(their_ids - our_ids)}
    for id in sorted(our_ids - their_ids):
        if other := by_plain.get(plain_id(id)):
            choices = (
                c for size in range(len(_REWRITINGS)) for c in combinations(_REWRITINGS, size + 1)
            )
            return " and ".join(next(c for c in choices if plain_id(id, c) == plain_id(other, c)))
    return None


def rewritten_ids(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """Map each of our unmatched ids to the one of theirs that can only be its rewriting."""
    our_ids, their_ids = set(ours), set(theirs)
    if our_ids <= their_ids or their_ids <= our_ids:
        return {}
    alike: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, ids in enumerate((our_ids, their_ids)):
        for id in ids:
            alike[plain_id(id, _SURE)][side].append(id)
    return {a[0]: b[0] for a, b in alike.values() if len(a) == len(b) == 1 and a != b}


def lost_digits(id: str) -> bool:
    """Whether an id is in scientific notation that dropped digits, as `2,81235E+11`."""
    match = _SCIENTIFIC.fullmatch(id)
    # R writes 100000 as 1e+05, and drops nothing.
    is_exact = match and match[2] == "e" and not match[1]
    return bool(match and not is_exact and len(match[1] or "") < int(match[3]))


def refuse_rounded_patients(patient_ids: Iterable[str | None], source: str) -> None:
    """Refuse ids in scientific notation that several notes share."""
    notes_of = Counter(filter(None, patient_ids))
    if shared := sum(notes for id, notes in notes_of.items() if notes > 1 and lost_digits(id)):
        raise InputError(
            f"{source}: the patient id of {counted(shared, 'note')} cannot be used: "
            f"{SCIENTIFIC_NOTATION}"
        )


def patient_warnings(patient_ids: Iterable[str | None]) -> list[Notice]:
    """Warn of placeholders, rounded numbers, and one id in two spellings."""
    notes_of = Counter(filter(None, patient_ids))
    warnings = []
    for patient, notes in notes_of.items():
        if notes == 1:
            continue
        if _means_no_id(patient) and not _is_in_a_series(patient, notes_of):
            warnings.append(Notice("patient_id_may_mean_missing", n=notes, patient=patient))
        elif is_filler(patient) and not _is_in_a_series(patient, notes_of):
            # It may be a real record number, so it is not quoted.
            warnings.append(Notice("patient_id_placeholder", n=notes))
    if _look_rounded(notes_of):
        warnings.append(Notice("patient_ids_rounded"))
    if len(set(map(plain_id, notes_of))) < len(notes_of):
        warnings.append(Notice("patient_ids_differ"))
    return warnings


def is_placeholder(value: str, notes_of: Counter[str]) -> bool:
    """Whether a cell only says that there is no value. `notes_of` counts its column's values."""
    is_empty = _means_no_id(value) or _NINES.fullmatch(value)
    return bool(is_empty) and not _is_in_a_series(value, notes_of)


def is_filler(value: str) -> bool:
    """Whether it is a number such as 111111 or 1234567, which one patient may really have."""
    return bool(_FILLER_NUMBER.fullmatch(value))


def _means_no_id(patient: str) -> bool:
    text = folded(patient)
    return text == UNKNOWN or text in LOOKS_MISSING or bool(_NO_ID.fullmatch(text))


def _is_in_a_series(patient: str, notes_of: Counter[str]) -> bool:
    """Patients numbered in turn include a 0 or a 999, with no more notes than the others."""
    if not patient.isdecimal() or len(patient) > 20:
        return False
    neighbours = (str(int(patient) + step).zfill(len(patient)) for step in (-1, 1))
    most = max((notes for other, notes in notes_of.items() if other != patient), default=0)
    return any(each in notes_of for each in neighbours) and notes_of[patient] <= most


def _look_rounded(notes_of: Counter[str]) -> bool:
    """Excel keeps 15 digits of a number, and 6 once it has passed through a CSV file."""
    long = [id for id in notes_of if id.isdecimal() and 12 <= len(id) <= 30]

    def is_rounded(id: str) -> bool:
        rounded = (f"{int(id):.{digits - 1}e}" for digits in (6, 15) if digits < len(id))
        return any(float(each) == float(id) for each in rounded)

    return len(long) > 1 and any(notes_of[id] > 1 for id in long) and all(map(is_rounded, long))
