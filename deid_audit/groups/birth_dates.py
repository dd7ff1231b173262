"""Each note's age, from the patient's birth date and the note's date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from itertools import product

from deid_audit.core import (
    Corpus,
    GroupTable,
    InputError,
    Notice,
    check_choice,
    folded,
    listing,
    shortlist,
)
from deid_audit.formats import columns as column_names
from deid_audit.groups.columns import AGE, KINDS, column_kind, matching_names, names_age_unit
from deid_audit.groups.sources import LOOKS_MISSING, stated_names, stated_values
from deid_audit.identifiers import OLDEST, ORDERS, WrittenDate, holds_date, read_date

# What databases and spreadsheets store where no date was entered.
_NO_DATE = re.compile(
    r"(?:[0 /.-]+|(?:1900|1800|1753|0001)-01-01|1899-12-3[01]|9999-12-31|99991231|19000101|nat"
    r"|0?[01][/.-]0?1[/.-](?:1900|1800|1753|0001)|3[01]/12/(?:1899|9999)|12/3[01]/(?:1899|9999))"
    r"(?:[ t]?\d\d?:.*)?"
)
# A year of two digits is taken for the later century only if the other gives a greater age.
_OLDEST_LIKELY = 110


@dataclass(frozen=True)
class _Column:
    # The file and the column, for errors.
    origin: str
    dates: list[WrittenDate | None] = field(repr=False)
    # The orders under which every value is a date.
    orders: list[str]


def with_ages(
    corpus: Corpus,
    birth_date: str | None = None,
    note_date: str | None = None,
    date_order: str | None = None,
) -> Corpus:
    """Give each note its `age` in completed years, as a column of the corpus's group table.

    With none of the three settings, the corpus is returned as it is.
    """
    if birth_date is None and note_date is None and date_order is None:
        return corpus
    if birth_date is None or note_date is None:
        raise InputError(
            "an age needs both --birth-date COLUMN and --note-date COLUMN; the note's date may "
            "also be one day for all notes, such as 2024-06-30"
        )
    check_choice("--date-order", date_order, ORDERS)
    birth_date = _as_stated(corpus, birth_date)
    births = _column(corpus, birth_date, "--birth-date", date_order)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", str(note_date)) and (day := read_date(str(note_date))):
        days = _Column("--note-date", [day] * len(corpus), [ORDERS[0]])
    else:
        days = _column(corpus, _as_stated(corpus, str(note_date)), "--note-date", date_order)
    return _with_age_column(corpus, _ages(births, days, corpus.facts.ids), birth_date)


def _as_stated(corpus: Corpus, name: str) -> str:
    """The column's own spelling: `Fecha Nacimiento` for `fecha_nacimiento`."""
    stated = stated_names(corpus)
    return name if name in stated else column_names.find(stated, (name,)) or name


def _column(corpus: Corpus, name: str, flag: str, date_order: str | None) -> _Column:
    stated, files = stated_values(corpus, name)
    if not stated:
        named = "such column" if holds_date(name) else f"column '{name}'"
        fixed = ", or one day as 2024-06-30" if flag == "--note-date" else ""
        raise InputError(
            f"{corpus.source}: {flag}: no {named} in the corpus or a --groups table; give one "
            f"of: {listing(stated_names(corpus)) or 'none'}{fixed}"
        )
    origin = f"{files[next(iter(stated))]}: '{name}'"
    values = [next(filter(_is_given, each), None) for each in zip(*stated.values(), strict=True)]
    return _dates(values, corpus.facts.ids, origin, date_order)


def iso_dates(
    cells: Sequence[str | None], ids: list[str], origin: str, date_order: str | None
) -> list[str | None]:
    """Each note's date as YYYY-MM-DD. A year of two digits is in the past."""
    column = _dates([cell if _is_given(cell) else None for cell in cells], ids, origin, date_order)
    days = [
        {each.by_order[order] for order in column.orders} if each else () for each in column.dates
    ]
    if open_ids := [i for i, each in zip(ids, days, strict=True) if len(each) > 1]:
        raise InputError(
            f"{origin} may be day-first or month-first (say which with --date-order day-first or "
            f"--date-order month-first) for notes: {listing(open_ids)}"
        )
    year = date.today().year
    return [
        f"{day.year - 100 * (not each.has_century and day.year > year)}-{day:%m-%d}"
        if each and (day := each.by_order[column.orders[0]])
        else None
        for each in column.dates
    ]


def _dates(
    values: list[str | None], ids: list[str], origin: str, date_order: str | None
) -> _Column:
    read = {value: read_date(value) for value in set(values) if value}
    dates = [read[value] if value else None for value in values]
    if bad := [i for i, value, day in zip(ids, values, dates, strict=True) if value and not day]:
        raise InputError(
            f"{origin} is not a date (write it as YYYY-MM-DD or DD/MM/YYYY, format a spreadsheet's "
            f"day numbers as dates, or leave it empty if unknown) for notes: {listing(bad)}"
        )
    misfits = {
        order: [i for i, day in zip(ids, dates, strict=True) if day and order not in day.by_order]
        for order in ([date_order] if date_order else ORDERS)
    }
    if all(misfits.values()):
        order = min(misfits, key=lambda each: len(misfits[each]))
        cause = "as --date-order says" if date_order else "as in other notes"
        raise InputError(
            f"{origin} is not {order} {cause} (write all its dates in one order, or as "
            f"YYYY-MM-DD) for notes: {listing(misfits[order])}"
        )
    return _Column(origin, dates, [order for order, bad in misfits.items() if not bad])


@lru_cache(maxsize=2**16)
def _is_given(value: str | None) -> bool:
    return bool(
        value and (text := folded(value)) not in LOOKS_MISSING and not _NO_DATE.fullmatch(text)
    )


def _ages(births: _Column, days: _Column, ids: list[str]) -> list[int | None]:
    readings = [
        [
            _years(birth, birth_order, day.by_order[day_order]) if birth and day else None
            for birth, day in zip(births.dates, days.dates, strict=True)
        ]
        for birth_order, day_order in product(births.orders, days.orders)
    ]
    if open_ids := [i for i, *ages in zip(ids, *readings, strict=True) if len(set(ages)) > 1]:
        unsettled = births if readings[0] != readings[-len(days.orders)] else days
        raise InputError(
            f"{unsettled.origin} may be day-first or month-first, which changes the age (say which "
            f"with --date-order day-first or --date-order month-first) for notes: "
            f"{listing(open_ids)}"
        )
    rows = zip(ids, readings[0], births.dates, strict=True)
    known = [(i, age, birth) for i, age, birth in rows if age is not None and birth]
    if bad := [i for i, age, _ in known if not 0 <= age <= OLDEST]:
        raise InputError(
            f"{births.origin} is after the note's date, or over {OLDEST} years before it, for "
            f"notes: {listing(bad)}"
        )
    if bad := [
        i for i, age, birth in known if not birth.has_century and age + 100 <= _OLDEST_LIKELY
    ]:
        raise InputError(
            f"{births.origin} has a year of two digits, which may be a child's or a centenarian's "
            f"(write all four), for notes: {listing(bad)}"
        )
    return readings[0]


def _years(birth: WrittenDate, order: str, day: date) -> int:
    born = birth.by_order[order]
    years = day.year - born.year - ((day.month, day.day) < (born.month, born.day))
    return years if birth.has_century else years % 100


def _with_age_column(corpus: Corpus, ages: list[int | None], birth_date: str) -> Corpus:
    """A stated age stays only where the dates give none."""
    table = corpus.table or GroupTable(corpus.source, corpus.sha256(), (), {})
    # The birth dates may stand in the very column that is named as an age.
    misnamed = (
        matching_names(birth_date, stated_names(corpus))[:1]
        if column_kind(birth_date) == AGE
        else []
    )
    named = [name for name in table.columns if KINDS.get(folded(name)) == AGE] or [AGE]
    columns = [*named, *misnamed]
    units = dict.fromkeys(filter(names_age_unit, table.columns), "")
    by_note = {}
    for note_id, age in zip(corpus.facts.ids, ages, strict=True):
        row = {**table.by_note.get(note_id, {}), **dict.fromkeys(misnamed, "")}
        by_note[note_id] = row if age is None else row | units | dict.fromkeys(columns, str(age))
    warnings = list(corpus.notices)
    if undated := [i for i, age in zip(corpus.facts.ids, ages, strict=True) if age is None]:
        warnings.append(
            Notice(
                "notes_without_dates",
                source=table.source,
                notes=len(undated),
                ids=shortlist(undated, most=5),
            )
        )
    table = replace(
        table, columns=tuple(dict.fromkeys([*table.columns, *columns])), by_note=by_note
    )
    aged = corpus.joined(table, corpus.facts.patient_ids, warnings)
    if misnamed:
        attributes = [
            {name: value for name, value in each.items() if name not in misnamed}
            for each in corpus.facts.attributes
        ]
        aged.facts = replace(aged.facts, attributes=list(attributes))
    return aged
