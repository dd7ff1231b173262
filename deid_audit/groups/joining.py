"""Joining notes to what their own columns and a table say of their patients."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from deid_audit.core import Corpus, check_choice, without_attributes
from deid_audit.formats import columns as names
from deid_audit.groups.birth_dates import with_ages
from deid_audit.groups.columns import AGE, column_kind, names_birth_date, names_identifier
from deid_audit.groups.ids import refuse_rounded_patients
from deid_audit.groups.patients import (
    find_column,
    no_column,
    with_patient_ids,
    with_rows_as_patients,
    without_telling_ids,
)
from deid_audit.groups.register import KnownColumn, with_known
from deid_audit.groups.sources import stated_names, stated_text
from deid_audit.groups.table import AND, with_groups
from deid_audit.identifiers import ORDERS

Values = Sequence[str | None]


def with_patients(
    notes: Corpus,
    groups: object = None,
    *,
    patient: str | None = None,
    known: Mapping[str, str] | None = None,
    birth_date: str | None = None,
    note_date: str | None = None,
    date_order: str | None = None,
) -> Corpus:
    """Give notes their patients, attributes, ages and known identifiers, as `read_corpus` does.

    `known` has been through `checked_kinds`. The columns that identify a patient do not stay.
    """
    kinds = dict(known or {})
    is_export = _is_export(notes)
    # An export still has the columns that a reader of annotated notes takes as ids.
    own_names = stated_names(notes) if is_export else []
    spent = [names.find(own_names, names.ID), patient or names.find(own_names, names.PATIENT_ID)]
    corpus = _joined(notes, groups, patient, list(kinds), spent[1])
    if birth_date and kinds:
        born = find_column(corpus, birth_date, "--birth-date")
        if born is None:
            raise no_column(corpus, birth_date, "--birth-date")
        if all(find_column(corpus, name, "--known") != born for name in kinds):
            kinds[born] = "date"
    columns = [
        KnownColumn(name, kind, values)
        for name, kind in kinds.items()
        for values in _one_by_one(_values(corpus, notes, name, "--known"))
    ]
    if is_export or patient or columns:
        refuse_rounded_patients(corpus.facts.patient_ids, corpus.source)
        secrets: list[Values] = [corpus.facts.patient_ids] if is_export or patient else []
        # Also the columns that nobody declared, so that all commands give the same ids.
        secrets += [
            _values(corpus, notes, name, "--known")
            for name in stated_names(corpus)
            if names_identifier(name) or names_birth_date(name) or name == birth_date
        ]
        corpus = without_telling_ids(corpus, [*secrets, *(each.values for each in columns)])
    if note_date or "date" not in kinds.values():
        corpus = with_ages(corpus, birth_date, note_date, date_order)
    check_choice("--date-order", date_order, ORDERS)
    found = (find_column(corpus, name, "--known") for name in filter(None, [*spent, *kinds]))
    # Birth dates under the name of an age have become ages.
    secret = {name for name in found if name and column_kind(name) != AGE}
    corpus = with_rows_as_patients(without_attributes(corpus, secret))
    return with_known(corpus, columns, date_order) if columns else corpus


def _is_export(notes: Corpus) -> bool:
    return bool(notes.facts.origins and notes.facts.origins[0].column)


def _one_by_one(cells: Values) -> Iterable[Values]:
    """A column of each note's first value, then one of any second, and so on."""
    if not any(cell and AND in cell for cell in cells):
        return [cells]
    return zip_longest(*(cell.split(AND) if cell else () for cell in cells))


def _joined(
    notes: Corpus, groups: object, patient: str | None, kept: list[str], column: str | None
) -> Corpus:
    """Join the table. `column` names the patients' ids: it is `patient`, or has a usual name."""
    corpus = notes
    if column and (spelling := find_column(notes, column, "--patient")):
        corpus = with_patient_ids(notes, _values(notes, notes, column, "--patient"), spelling)
    if groups is not None:
        corpus = with_groups(corpus, groups, patient, [*filter(None, [patient]), *kept])
    if patient and not find_column(notes, patient, "--patient"):
        corpus = with_patient_ids(corpus, _values(corpus, notes, patient, "--patient"), patient)
    return corpus


def _values(corpus: Corpus, notes: Corpus, name: str, flag: str) -> Values:
    """Each note's cell in a column of the table, or else in one of its own."""
    facts = corpus.facts
    if column := find_column(corpus, name, flag):
        rows = corpus.table.by_note if corpus.table and column in corpus.table.columns else {}
        own = find_column(notes, name, flag) or column
        return [
            stated_text(rows.get(id, {}).get(column)) or stated_text(attributes.get(own))
            for id, attributes in zip(facts.ids, facts.attributes, strict=True)
        ]
    # A reader of annotated notes has taken this column as their patients, and its name is gone.
    if not _is_export(notes) and names.find([name], names.PATIENT_ID):
        for ids in (notes.facts.patient_ids, facts.patient_ids):
            if any(ids):
                return ids
    raise no_column(corpus, name, flag)
