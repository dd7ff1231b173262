"""Patient ids that would make one patient of several, or several of one."""

import re
from collections import Counter
from collections.abc import Iterable

from deid_audit.core import UNKNOWN, InputError, Notice, counted, folded
from deid_audit.groups.ids import SCIENTIFIC_NOTATION, lost_digits, plain_id
from deid_audit.groups.sources import LOOKS_MISSING

_NO_ID = re.compile(
    r"[\W_]+|0[0.,-]*|-[19]+(?:[.,]0)?|x{2,}|s/?n|s/?nhc|n/?c|ns/nc|anonim[oa]|pendiente|missing"
    r"|\(?(?:null|nulo|vacio|en blanco)\)?|\\n|<na>|#[a-z¡¿/!?0]+|desc\.?|desconegut"
    r"|(?:sin|no) (?:nhc|id|historia|numero|asignar|identificar|identificad[oa]|disponible|tiene)"
)
_FILLER_NUMBER = re.compile(r"(9{3,}|([1-8])\2{5,}|12345678?9?)(?:[.,]0)?")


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
        elif _FILLER_NUMBER.fullmatch(patient) and not _is_in_a_series(patient, notes_of):
            # It may be a real record number, so it is not quoted.
            warnings.append(Notice("patient_id_placeholder", n=notes))
    if _look_rounded(notes_of):
        warnings.append(Notice("patient_ids_rounded"))
    if len(set(map(plain_id, notes_of))) < len(notes_of):
        warnings.append(Notice("patient_ids_differ"))
    return warnings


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
