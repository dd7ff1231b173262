"""Reading a corpus together with a table of patient attributes."""

import hashlib
import json
import re
from collections.abc import Sequence, Set
from os import PathLike
from pathlib import Path

from deid_audit.core import (
    ALL,
    Corpus,
    GroupTable,
    InputError,
    Notice,
    folded,
    shortlist,
)
from deid_audit.formats import arrow_table, candidates, frame_table, refuse_repeated_columns
from deid_audit.formats import columns as names
from deid_audit.groups import ids
from deid_audit.groups.ids import refuse_rounded_patients
from deid_audit.io import Table, read_bytes, read_table

_KEYS = {"id": ("id", *names.DOCUMENT_ID), "patient_id": names.PATIENT_ID}
# Beside `id`, a column of another name is an attribute.
_SURELY_THE_PATIENT = ("patient_id", "id_paciente")
_WANTED = "an 'id' or 'patient_id' column"
# A shorter number may count the notes, or be their year.
_ID_IN_NAME = (re.compile(r"[^\W_]{5,}"), re.compile(r"\d{5,}"))

# Between the values that several rows give one patient, such as two telephones.
AND = "\N{SYMBOL FOR RECORD SEPARATOR}"

Row = dict[str, str]


def as_key(name: str) -> str | None:
    """`id` or `patient_id`, if a column of this name is one."""
    return next((key for key, spellings in _KEYS.items() if names.find([name], spellings)), None)


def with_groups(
    corpus: Corpus, groups: object, patient: str | None = None, secret: Sequence[str] = ()
) -> Corpus:
    """Join a table to the notes. `patient` names its column of patient ids, if not as usual.

    The `secret` columns identify patients. They stay as columns even if they are keys, and with
    any of them, as for an export, no error quotes an id.
    """

    def is_key(name: str) -> bool:
        return as_key(name) is not None or bool(patient and candidates([name], patient))

    if isinstance(groups, str | PathLike):
        path = str(groups)
        is_arrow = Path(groups).suffix.lower() == ".parquet"
        cells = (
            arrow_table(Path(groups))
            if is_arrow
            else read_table(Path(groups), is_key, f"'{patient}' or 'id'" if patient else _WANTED)
        )
        content = read_bytes(Path(groups))
    else:
        path = "the groups"
        cells = frame_table(groups, path)
        content = json.dumps([cells.header, cells.rows]).encode()
    # A table's ids are those of an export's rows, each of which may hold several notes.
    row_ids = [each.key or each.row_id for each in corpus.facts.origins or ()] or corpus.facts.ids
    header, doubts = _keyed_header(cells, corpus, set(row_ids), patient, path)
    kept = {name for each in secret for name in candidates(cells.header, each)}
    is_export = corpus.facts.origins is not None
    may_quote = not (secret or is_export)
    columns, key, rows = _rows_by_key(cells, header, kept, path, may_quote=may_quote)
    patient_ids, by_note, used, without_row = [], {}, set(), []
    # In a corpus with no patient ids, each note is a patient and goes by its own id.
    by_patient = key == "patient_id" and any(corpus.facts.patient_ids)
    own_keys = [each or "" for each in corpus.facts.patient_ids] if by_patient else row_ids
    rewritten = ids.rewritten_ids(own_keys, rows)
    keys = [rewritten.get(each, each) for each in own_keys]
    if key == "patient_id" and _is_named_only(corpus):
        keys = [each if each in rows else _patient_in(each, rows.keys()) for each in keys]
    _refuse_near_misses(set(keys), rows.keys(), path, key, corpus.source)
    for number, (note_id, patient_id, value) in enumerate(
        zip(corpus.facts.ids, corpus.facts.patient_ids, keys, strict=True), start=1
    ):
        if (row := rows.get(value)) is None:
            without_row.append(note_id)
        else:
            used.add(value)
            by_note[note_id] = {column: row[column] for column in columns}
        stated = row.get("patient_id") if row and (key == "id" or is_export) else None
        if stated and patient_id and patient_id != stated:
            note = note_id if may_quote else f"number {number}"
            _check_same_patient(patient_id, stated, f"{path}: gives note {note}")
        patient_ids.append(patient_id or stated or None)
    refuse_rounded_patients(corpus.facts.patient_ids, corpus.source)
    refuse_rounded_patients(patient_ids, path)

    warnings = [*corpus.notices, *doubts]
    if rewritten:
        warnings.append(Notice("ids_rewritten", source=path, rows=len(rewritten)))
    if without_row:
        warnings.append(
            Notice(
                "notes_without_row",
                source=path,
                notes=len(without_row),
                ids=shortlist(without_row, most=5),
            )
        )
    if unused := len(rows) - len(used):
        warnings.append(Notice("rows_without_note", source=path, rows=unused))
    table = GroupTable(path, hashlib.sha256(content).hexdigest(), columns, by_note)
    return corpus.joined(table, patient_ids, warnings)


def _is_named_only(corpus: Corpus) -> bool:
    """Whether nothing but a name, such as their file's, tells whose these bare notes are."""
    origins = corpus.facts.origins
    return bool(origins and origins[0].key) and not any(corpus.facts.patient_ids)


def _patient_in(name: str, patients: Set[str]) -> str:
    """The one patient whose number is part of a name such as `HC_7730412_2`, or else the name."""
    found = {each for pattern in _ID_IN_NAME for each in pattern.findall(name) if each in patients}
    return found.pop() if len(found) == 1 else name


def _refuse_near_misses(ours: Set[str], theirs: Set[str], path: str, key: str, source: str) -> None:
    """Refuse a table that matches no note, or that misses some only because ids were rewritten."""
    missed, unused = ours - theirs - {""}, theirs - ours
    cause = ""
    if missed and unused and any(map(ids.lost_digits, missed | unused)):
        cause = f": {ids.SCIENTIFIC_NOTATION}"
    elif difference := ids.how_ids_differ(missed, unused):
        cause = (
            f": the ids differ in {difference}; write them alike in both, and in a spreadsheet "
            "format that column as text"
        )
    if not ours & theirs:
        raise InputError(
            f"{path}: no value in its '{key}' column matches a note of {source}{cause}"
        )
    if cause:
        raise InputError(
            f"{path}: some values in its '{key}' column miss a note of {source}{cause}"
        )


def _check_same_patient(ours: str, theirs: str, origin: str) -> None:
    # The note's id has matched, so even lost zeros leave no doubt.
    if ids.plain_id(ours) != ids.plain_id(theirs):
        is_rounded = ids.lost_digits(ours) or ids.lost_digits(theirs)
        cause = f": {ids.SCIENTIFIC_NOTATION}" if is_rounded else ""
        raise InputError(f"{origin} another patient_id than the corpus does{cause}")


def _keyed_header(
    table: Table, corpus: Corpus, note_ids: set[str], named: str | None, path: str
) -> tuple[list[str], list[Notice]]:
    """The header with `id` and `patient_id` for the columns that are those, and the warnings."""
    refuse_repeated_columns(table.header, path)
    cells = {name: [row[i] for _, row in table.rows] for i, name in enumerate(table.header)}
    matches = {
        name: len(note_ids.intersection(cells[name]))
        + len(ids.rewritten_ids(note_ids, cells[name]))
        for name in names.find_all(table.header, _KEYS["id"])
    }
    # An `id` may only number the rows, and a `doc_id` may be the doctor's.
    note = max(matches, key=matches.__getitem__, default=None)
    if _is_named_only(corpus) and not any(matches.values()):
        for name in table.header:
            listed = {ids.plain_id(each) for each in cells[name]}
            found = sum(ids.plain_id(each) in listed for each in note_ids)
            if (
                2 * found > len(note_ids)
                and not as_key(name)
                and not candidates([name], named or "")
            ):
                note, matches = name, {name: found}
                break
    named = named and next(iter(candidates(table.header, named)), None)
    patient = named or names.find(table.header, _KEYS["patient_id"])
    # A register has a row for each patient. Its own `id` only happens to match the notes' ids.
    is_export = corpus.facts.origins is not None
    is_register = patient and (len(set(cells[patient])) == len(table.rows) or patient == note)
    if is_register and (named or is_export) and any(corpus.facts.patient_ids):
        note = None
    is_plain_id = note is not None and names.find([note], ("id",))
    if note and patient and not matches[note] and not is_plain_id:
        note = None
    warnings = [
        Notice("two_id_columns", source=path, used=note, second=other)
        for other in matches
        if note and matches[other] == matches[note] and cells[other] != cells[note]
    ]
    if patient and is_plain_id and not named and not names.find([patient], _SURELY_THE_PATIENT):
        if len(set(filled := list(filter(None, cells[patient])))) < len(filled):
            warnings.append(Notice("shared_column_value", source=path, column=patient))
        patient = None
    keys = {note: "id", patient: "patient_id"}
    # A column named `id` that is not the key has no other use.
    return [keys.get(name, "" if name in _KEYS else name) for name in table.header], warnings


def _rows_by_key(
    table: Table, header: list[str], kept: Set[str], path: str, *, may_quote: bool
) -> tuple[tuple[str, ...], str, dict[str, Row]]:
    if not _KEYS.keys() & set(header):
        raise InputError(f"{path}: needs {_WANTED}")
    if ALL in map(folded, header):
        raise InputError(f"{path}: no column may be named '{ALL}'; rename it")

    key = "id" if "id" in header else "patient_id"
    rows: dict[str, Row] = {}
    first_lines: dict[str, int] = {}
    for line, cells in table.rows:
        row = {name: cell for name, cell in zip(header, cells, strict=True) if name}
        row |= {
            name: cell
            for name, cell in zip(table.header, cells, strict=True)
            if name in kept and name not in row
        }
        if not row[key]:
            raise InputError(f"{path}, line {line}: the '{key}' cell is empty")
        first_line = first_lines.setdefault(row[key], line)
        first = rows.setdefault(row[key], row)
        if not ids.lost_digits(row[key]):
            for name in kept - _KEYS.keys():
                values = dict.fromkeys(filter(None, [*first[name].split(AND), row[name]]))
                first[name] = row[name] = AND.join(values)
        if first != row:
            if ids.lost_digits(row[key]):
                raise InputError(f"{path}, line {line}: {ids.SCIENTIFIC_NOTATION}")
            # A patient id is often a record number, so only a note id is named.
            repeated_key = f"id {row[key]}" if key == "id" and may_quote else f"the {key}"
            raise InputError(
                f"{path}, line {line}: repeats {repeated_key} of line {first_line} "
                "with other values"
            )
    columns = (name for name in header if name and name not in _KEYS)
    return tuple(dict.fromkeys([*columns, *sorted(kept)])), key, rows
