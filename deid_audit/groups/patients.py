"""Whose each note is, and note ids that say nothing of that."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

from deid_audit.core import Corpus, InputError, Notice, Origin, folded, listing, revised
from deid_audit.formats import candidates
from deid_audit.groups.ids import is_placeholder, plain_id, without_decimal_zero
from deid_audit.groups.sources import stated_names, stated_text
from deid_audit.identifiers import read_date
from deid_audit.io import NoNotesError

_PIECE = re.compile(r"[^\W\d_]{3,}|\d+")
# One note id that holds so long a number of its own patient is no chance.
_DIGITS_BEYOND_CHANCE = 6
_DIGITS_OF_A_RECORD_NUMBER = 4
_SHARE_BEYOND_CHANCE, _IDS_TO_TELL = 0.1, 2000
_NOT_DIGITS = re.compile(r"\D+")


def find_column(corpus: Corpus, name: str, flag: str) -> str | None:
    """The spelling that the notes or their table give a column, if either has it."""
    found = candidates(stated_names(corpus), name)
    if len(found) > 1 and len(set(map(folded, found))) > 1:
        raise InputError(f"{corpus.source}: {flag}: '{name}' could be {listing(found)}")
    return next(iter(found), None)


def no_column(corpus: Corpus, name: str, flag: str) -> InputError:
    return NoNotesError(
        f"{corpus.source}: {flag}: no column '{name}' beside the notes or in a --groups table; "
        f"give one of: {listing(stated_names(corpus), most=40) or 'none'}"
    )


def with_patient_ids(corpus: Corpus, values: Iterable[object], column: str) -> Corpus:
    """Give each note its patient. A placeholder would make one patient of strangers."""
    stated = [text and _as_written(text) for text in map(stated_text, values)]
    longest = {patient_key(each): each for each in sorted(set(filter(None, stated)), key=len)}
    stated = [each and longest[patient_key(each)] for each in stated]
    notes_of = Counter(filter(None, stated))
    nobody = {each for each in notes_of if is_placeholder(each, notes_of)}
    patients = [None if each in nobody else each for each in stated]
    notices = list(corpus.notices)
    if lacking := patients.count(None):
        notices.append(
            Notice("notes_without_patient", source=corpus.source, notes=lacking, column=column)
        )
    return corpus.joined(corpus.table, patients, notices)


def patient_key(text: str) -> str:
    """What the spellings of one patient's id share. Exports may pad a number differently."""
    written = _as_written(text.strip())
    bare = written.lstrip("0")
    return bare if written.isdecimal() and len(bare) >= _DIGITS_OF_A_RECORD_NUMBER else written


def _as_written(text: str) -> str:
    return without_decimal_zero(normalize("NFKC", text))


def with_rows_as_patients(corpus: Corpus) -> Corpus:
    """Make one patient of the notes of a row that names none."""
    rows = [origin.row for origin in corpus.facts.origins or ()]
    if len(set(rows)) == len(rows):
        return corpus
    stated = zip(corpus.facts.patient_ids, rows, strict=True)
    return revised(corpus, patient_ids=[patient or f"row {row}" for patient, row in stated])


def without_telling_ids(corpus: Corpus, secrets: Sequence[Sequence[str | None]]) -> Corpus:
    """Number the notes if their ids repeat a value of their own patient, such as a record number.

    `secrets` are columns, with one entry a note.
    """
    ids = corpus.facts.ids
    origins = corpus.facts.origins or [Origin(n, id, id, "") for n, id in enumerate(ids, start=1)]
    keys = [origin.key for origin in origins]
    if not any(keys) or not any(_repeats(keys, values) for values in secrets):
        return corpus
    numbered = {
        id: str(origin.row)
        + ("" if id in (origin.row_id, str(origin.row)) else f".{origin.column}")
        for id, origin in zip(ids, origins, strict=True)
    }
    if list(numbered.values()) == ids:
        return corpus
    table = corpus.table and replace(
        corpus.table, by_note={numbered[id]: row for id, row in corpus.table.by_note.items()}
    )
    notices = [_renamed(each, numbered) for each in corpus.notices]
    notices.append(Notice("ids_numbered", source=corpus.source))
    renamed = revised(corpus, ids=list(numbered.values()), origins=origins)
    return renamed.joined(table, corpus.facts.patient_ids, notices)


def without_record_numbers(corpus: Corpus) -> Corpus:
    """Number annotated notes too, if their ids hold a patient id as long as a record number."""
    numbers = [
        each if len(_NOT_DIGITS.sub("", each or "").lstrip("0")) >= _DIGITS_BEYOND_CHANCE else None
        for each in corpus.facts.patient_ids
    ]
    return without_telling_ids(corpus, [numbers])


def _repeats(keys: Sequence[str], values: Sequence[str | None]) -> bool:
    stated = dict.fromkeys(zip(keys, values, strict=True))
    pairs = [(key, value) for key, value in stated if key and value]
    for key, value in pairs:
        digits = _NOT_DIGITS.sub("", value).lstrip("0")
        if len(digits) >= _DIGITS_BEYOND_CHANCE and digits in _NOT_DIGITS.sub("", key):
            return True
    some = pairs[:: 1 + len(pairs) // _IDS_TO_TELL]
    return sum(_holds(*pair) for pair in some) > _SHARE_BEYOND_CHANCE * len(some)


def _holds(key: str, value: str) -> bool:
    """Whether an id repeats a value.

    One word of a name tells, but not one number of an address or a date.
    """
    ours, theirs = _pieces(key), _pieces(value)
    has_word = all(map(str.isalpha, theirs)) and not ours.isdisjoint(theirs)
    return (
        has_word
        or set() < theirs <= ours
        or plain_id(key) == plain_id(value)
        or _holds_day(key, value)
    )


def _holds_day(key: str, value: str) -> bool:
    """Whether `value` is a date that `key` writes in digits alone, as `19560312`."""
    written = read_date(value)
    days = written.by_order.values() if written else ()
    return any(f"{day:%Y%m%d}" in key or f"{day:%d%m%Y}" in key for day in days)


def _pieces(text: str) -> set[str]:
    return {piece.lstrip("0") for piece in _PIECE.findall(folded(text))}


def _renamed(notice: Notice, numbered: Mapping[str, str]) -> Notice:
    """The notice with other ids in its list of notes. A note that was left out has no number."""

    def listed(value: object) -> object:
        if isinstance(value, Notice):
            return Notice(value.code, **{k: v if k == "n" else listed(v) for k, v in value.values})
        return [numbered.get(id, "–") for id in value] if isinstance(value, tuple) else value

    return Notice(notice.code, **{k: listed(v) if k == "ids" else v for k, v in notice.values})
