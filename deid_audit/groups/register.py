"""The identifiers that a hospital's own columns hold of each patient, as gold spans."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from deid_audit.core import Corpus, InputError, Note, Notice, Span, listing, revised
from deid_audit.formats import whole_number
from deid_audit.groups.birth_dates import iso_dates
from deid_audit.groups.ids import is_filler, is_placeholder, lost_digits, without_decimal_zero
from deid_audit.identifiers import KNOWN_KINDS, KnownIdentifier, find_known

Known = tuple[KnownIdentifier, ...]

# People bear these names, although `NA` and `NaN` mean that a cell is empty.
_NAMES_LIKE_PLACEHOLDERS = ("Na", "Nan")
_NO_VALUE = re.compile(
    r"(?i)(?:sin|no tiene) (?:segundo |2º )?(?:nombre|apellidos?|dni|tel[eé]fono|correo|e-?mail"
    r"|domicilio(?: fijo| conocido)?|direcci[oó]n|documento|filiar|filiaci[oó]n)|no aplica|ninguno"
)
_MANY_PATIENTS = 0.1


@dataclass(frozen=True)
class KnownColumn:
    name: str
    kind: str
    # One entry a note, as its cell states it.
    values: Sequence[str | None] = field(repr=False)


def checked_kinds(known: Mapping[str, str]) -> dict[str, str]:
    """The kind of each column, in lower case."""
    kinds = {str(name).strip(): str(kind).strip().lower() for name, kind in known.items()}
    for name, kind in kinds.items():
        if kind not in KNOWN_KINDS:
            order = "; the column comes first" if name in KNOWN_KINDS else ""
            raise InputError(
                f"--known {name}={kind}: no such kind can be looked for{order}; give one of: "
                f"{listing(KNOWN_KINDS)}"
            )
    return kinds


def with_known(corpus: Corpus, columns: Sequence[KnownColumn], date_order: str | None) -> Corpus:
    """Mark in each note what any row of its patient holds in these columns."""
    notices = list(corpus.notices)
    facts = corpus.facts
    patients = [patient or number for number, patient in enumerate(facts.patient_ids)]
    # By patient, each identifier with the columns that gave it, in the order of the columns.
    register: defaultdict[str | int, dict[KnownIdentifier, tuple[str, ...]]] = defaultdict(dict)
    for column in columns:
        values = _usable(column, corpus, date_order, notices)
        stated = dict.fromkeys(zip(patients, values, strict=True))
        bearers = Counter(value for _, value in stated)
        for patient, value in stated:
            if value and not (bearers[value] > 1 and is_filler(value) and isinstance(patient, str)):
                own, identifier = register[patient], KnownIdentifier(column.kind, value)
                own[identifier] = (*own.get(identifier, ()), column.name)
    if not register:
        names = listing(dict.fromkeys(column.name for column in columns))
        raise InputError(f"{corpus.source}: --known: no patient has a value in {names}")
    of_patient = {patient: tuple(each) for patient, each in register.items()}
    known = [of_patient.get(patient, ()) for patient in patients]
    kinds = [kind for kind in KNOWN_KINDS if any(column.kind == kind for column in columns)]
    unseen = {column.name for column in columns}
    added = 0

    def notes() -> Iterator[Note]:
        nonlocal added
        for note, patient, values in zip(corpus, patients, known, strict=True):
            found = find_known(note.text, values) if values else []
            if found and unseen:
                unseen.difference_update(
                    _columns_found(note.text, found, register[patient], unseen)
                )
            new = _unmarked(found, note) if note.spans else found
            added += len(new)
            yield replace(note, spans=(*note.spans, *new))

    marked = Corpus(
        notes(),
        source=corpus.source,
        table=corpus.table,
        gold="whole" if corpus.gold == "whole" else "partial",
        looked_for=dict.fromkeys([*corpus.looked_for, *kinds]),
    )
    notices += _gap_warnings(corpus.source, kinds, len(set(patients)), of_patient.values())
    notices += [
        Notice("known_never_found", source=corpus.source, column=name) for name in sorted(unseen)
    ]
    if corpus.gold == "whole" and added:
        notices.append(Notice("known_spans_added", source=corpus.source, spans=added))
    if facts.origins and _shares_numbers(of_patient):
        notices.append(Notice("known_shared_by_patients", source=corpus.source))
    marked.warnings = notices
    return revised(marked, origins=facts.origins, known=known)


def _usable(
    column: KnownColumn, corpus: Corpus, date_order: str | None, notices: list[Notice]
) -> list[str | None]:
    """A column's values without its placeholders, and as they were before a spreadsheet's help."""
    if column.kind == "date":
        origin = f"{corpus.source}: '{column.name}'"
        return iso_dates(column.values, corpus.facts.ids, origin, date_order)
    notes_of = Counter(filter(None, column.values))
    rounded = set(filter(lost_digits, notes_of))
    if rounded:
        notes = sum(notes_of[value] for value in rounded)
        notices.append(
            Notice("known_rounded", source=corpus.source, column=column.name, notes=notes)
        )
    usable: dict[str | None, str] = {
        value: str(whole_number(value)) if "e" in value.lower() else without_decimal_zero(value)
        for value in notes_of.keys() - rounded
        if value in _NAMES_LIKE_PLACEHOLDERS
        or not (is_placeholder(value, Counter()) or _NO_VALUE.fullmatch(value))
    }
    return list(map(usable.get, column.values))


def _columns_found(
    text: str, found: Sequence[Span], own: Mapping[KnownIdentifier, Sequence[str]], among: Set[str]
) -> list[str]:
    """The columns, `among` some, whose own value is part of what was found in a note."""
    kinds = {span.label for span in found}
    return [
        name
        for identifier, names in own.items()
        if identifier.kind in kinds
        and not among.isdisjoint(names)
        and find_known(text, [identifier])
        for name in names
    ]


def _unmarked(found: Sequence[Span], note: Note) -> list[Span]:
    """The found spans with a letter or digit that the note's own spans leave out."""
    marked = {index for span in note.spans for index in range(span.start, span.end)}
    return [
        span
        for span in found
        if any(note.text[i].isalnum() and i not in marked for i in range(span.start, span.end))
    ]


def _gap_warnings(
    source: str, kinds: Sequence[str], patients: int, known: Iterable[Known]
) -> Iterator[Notice]:
    """Warn of the kinds that many patients lack: they cannot be found exposed in those."""
    having = Counter(kind for own in known for kind in {each.kind for each in own})
    for kind in kinds:
        if (lacking := patients - having[kind]) >= _MANY_PATIENTS * patients:
            yield Notice("known_lacking", source=source, kind=kind, patients=lacking, of=patients)


def _shares_numbers(of_patient: Mapping[str | int, Known]) -> bool:
    """Whether many supposed patients have the very same identifiers as another."""
    telling = [
        frozenset(own)
        for own in of_patient.values()
        if any(each.kind == "id_number" for each in own) or len({each.kind for each in own}) > 1
    ]
    return len(set(telling)) < (1 - _MANY_PATIENTS) * len(telling)
