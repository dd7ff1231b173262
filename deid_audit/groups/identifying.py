"""Keeping identifiers out of the names of groups, which reach every result and report."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from deid_audit.core import Corpus, InputError, Notice, shortlist
from deid_audit.groups.columns import names_identifier
from deid_audit.groups.sources import Evidence
from deid_audit.identifiers import KnownIdentifier, find_known, stated_country

# Not an address, whose town or postal code may well be a group.
_PERSONAL_KINDS = ("patient_name", "relative_name", "id_number", "contact")
_FEWEST_TO_TELL, _NEARLY_ALL = 20, 0.8
_SHORTEST_RECORD_NUMBER = 6
_MOST_KINDS = 10


def without_identifiers(evidence: Evidence, corpus: Corpus) -> tuple[Evidence, list[Notice]]:
    """Refuse a column of identifiers, and take a stray one in another column for unknown.

    Annotated notes without known identifiers get a warning instead, since programs rely on
    grouping them by any attribute.
    """
    patients = [each or number for number, each in enumerate(corpus.facts.patient_ids)]
    known = list(corpus.known())
    is_named = names_identifier(evidence.name)
    stated, warnings = {}, []
    for source, values in evidence.stated.items():
        # By value, one note of each patient who has it.
        bearers: defaultdict[str, dict[str | int, int]] = defaultdict(dict)
        for number, value in enumerate(values):
            if value:
                bearers[value].setdefault(patients[number], number)
        # One patient may be called Toledo and live there, but not all who do.
        telling = {
            value
            for value, notes in bearers.items()
            if all(_is_own(value, patient, known[n]) for patient, n in notes.items())
        }
        everyone = set[str | int]().union(*bearers.values())
        named = set[str | int]().union(*(bearers[value] for value in telling))
        # Not where values have a meaning: ages become bands, and countries may be many.
        alone = {
            patient
            for value, notes in bearers.items()
            if len(notes) == 1 and not evidence.kind
            for patient in notes
        }
        if (
            # Under such a name, a few values that patients share are kinds of name.
            (is_named and (len(bearers) > _MOST_KINDS or 2 * len(alone) > len(everyone)))
            or 2 * len(named) > len(everyone)
            or (len(everyone) >= _FEWEST_TO_TELL and len(alone) > _NEARLY_ALL * len(everyone))
        ):
            if corpus.gold == "whole" and not corpus.looked_for:
                return evidence, [Notice("groups_identify", attribute=evidence.name)]
            raise InputError(
                f"{evidence.files[source]}: '{evidence.name}' seems to identify patients, and the "
                "names of groups reach the report; give --by a column whose values many patients "
                "share, such as their sex or nationality"
            )
        stated[source] = [None if value in telling else value for value in values]
        if ids := [i for i, v in zip(evidence.note_ids, values, strict=True) if v in telling]:
            listed = shortlist(ids, most=5)
            warnings.append(Notice("group_identifies", attribute=evidence.name, ids=listed))
    return replace(evidence, stated=stated), warnings


def _is_own(value: str, patient: str | int, known: Sequence[KnownIdentifier]) -> bool:
    """Whether a cell holds its own patient's id, name, number or contact."""
    if isinstance(patient, str) and len(patient) >= _SHORTEST_RECORD_NUMBER and patient == value:
        return True
    personal = [each for each in known if each.kind in _PERSONAL_KINDS]
    return bool(personal and find_known(value, personal)) and not stated_country(value)
