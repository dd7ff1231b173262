"""The ways to pair a copy's rows and columns with notes, and the one that makes them most alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from os.path import commonprefix
from pathlib import Path
from statistics import fmean

from deid_audit.anonymizers.pairing.order import words
from deid_audit.core import Corpus, Spool, folded
from deid_audit.formats import candidates, cell_id, columns, copy_rows, distinct_ids

_ID_WITH_COLUMN = re.compile(r"(.+?)\.(.*[^\W\d_].*)")
_NOTES_TO_TELL, _NOTES_OF_EACH_COLUMN, _MOST_COLUMNS = 50, 5, 50
# The share of their words that a text has in common with what may be its copy, and surely is.
_ALIKE, _MUCH_ALIKE = 0.2, 0.6
_SAME_WORDS = 0.1
_CLEARLY_BETTER = 0.005
_LONGEST_KEY = 200

# A note's text, and the cells of its row.
_Pair = tuple[str, dict[str, str]]


class CopyTable:
    """A copy's rows. Only their ids and the columns that the notes have too stay in memory."""

    def __init__(self, path: Path, corpus: Corpus) -> None:
        # Each row's place in the file, and its cells.
        self.rows: Spool[tuple[str, dict[str, str]]] = Spool()
        self.ids: tuple[list[str], list[str]] = ([], [])
        self.names: dict[str, None] = {}
        # By the name of one of the notes' attributes, its cell in each row.
        self.shared: dict[str, list[str]] = {}
        facts = corpus.facts
        wanted = list({each.column for each in facts.origins or ()} - {"", "text"})
        suffixes = {_split(note_id)[1] for note_id in facts.ids[:_NOTES_TO_TELL]} - {""}
        attributes = list(dict.fromkeys(name for each in facts.attributes for name in each))
        hints = [*suffixes, *attributes, *columns.ID, *columns.PATIENT_ID]
        spelt: dict[str, str] = {}
        seen: dict[str, str] = {}
        for row in copy_rows(path, wanted, hints):
            if not row.cells.keys() <= self.names.keys():
                self.names |= dict.fromkeys(row.cells)
                found = {name: candidates(list(self.names), name) for name in attributes}
                spelt = {name: theirs[0] for name, theirs in found.items() if theirs}
                self.shared = {name: self.shared.get(name, [""] * len(self.rows)) for name in spelt}
            for name, theirs in spelt.items():
                cell = row.cells.get(theirs, "").strip()[:_LONGEST_KEY]
                self.shared[name].append(seen.setdefault(cell, cell))
            self.rows.append((row.origin, row.cells))
            for ids, stated in zip(self.ids, row.ids, strict=True):
                ids.append(stated)

    def cells(self, row: int) -> dict[str, str]:
        return self.rows[row][1]


@dataclass(repr=False)
class Pairing:
    # What each note is looked up by, and what each row is found by.
    ours: Sequence[str]
    theirs: Sequence[str]
    # Each note's column in the original; empty if unknown.
    columns: Sequence[str]
    by_order: bool = False
    # Each note's row.
    rows: list[int | None] = field(init=False)
    # The copy's column for each of the original's.
    chosen: dict[str, str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        distinct = distinct_ids()
        positions = {distinct(key): row for row, key in enumerate(self.theirs) if key}
        self.rows = list(map(positions.get, self.ours))


def best_pairing(corpus: Corpus, copy: CopyTable) -> Pairing:
    """Pair by id, by another column that names each row, or by order. A tie goes to the surest."""
    sample = _sample(corpus)
    pairings = _pairings(corpus, copy)
    best = next(pairings)
    most = _choose_columns(best, copy, sample)
    for pairing in pairings:
        if (merit := _choose_columns(pairing, copy, sample)) > most + _CLEARLY_BETTER:
            best, most = pairing, merit
    return best


def pairing_by_cells(corpus: Corpus, copy: CopyTable) -> Pairing | None:
    """Pair by all the columns that the copy kept, such as the patient and the date.

    None unless they tell strangers apart and give each note a row. Rows that agree in all of them
    go by their order.
    """
    origins = corpus.facts.origins
    if not origins:
        return None
    shared = [(attribute_cells(corpus, name), cells) for name, cells in copy.shared.items()]
    kept = [(ours, theirs) for ours, theirs in shared if set(ours) <= set(theirs)]
    # The copy may have these under any name.
    ids = [each or "" for each in corpus.facts.patient_ids], [each.key for each in origins]
    personal = [(ours, cells) for ours in ids if (cells := _column_holding(set(ours), copy))]
    kept += personal
    our_keys = map(repr, zip(*(ours for ours, _ in kept), strict=True))
    theirs = list(map(repr, zip(*(theirs for _, theirs in kept), strict=True)))
    if not kept or not (personal or len(set(theirs)) == len(theirs)):
        return None
    distinct = distinct_ids()
    rows = [each.row for each in origins]
    of_row = {row: distinct(key) for row, key in dict(zip(rows, our_keys, strict=True)).items()}
    ours = [of_row[row] for row in rows]
    theirs = list(map(distinct_ids(), theirs))
    pairing = Pairing(ours, theirs, [each.column for each in origins], by_order=True)
    if None in pairing.rows:
        return None
    _choose_columns(pairing, copy, _sample(corpus))
    return pairing


def _column_holding(values: set[str], copy: CopyTable) -> list[str] | None:
    """The cells of a column that has all these values."""
    unseen = {name: set(values) for name in copy.names}
    for _, cells in copy.rows:
        for name, cell in cells.items():
            unseen[name].discard(cell.strip())
    found = [name for name, left in unseen.items() if not left and "" not in values]
    return [cells.get(found[0], "").strip() for _, cells in copy.rows] if found else None


def attribute_cells(corpus: Corpus, name: str) -> list[str]:
    """Each note's value of an attribute, as a file would spell it."""
    stated = (attributes.get(name, "") for attributes in corpus.facts.attributes)
    return [cell_id(value) or str(value) for value in stated]


def _split(note_id: str) -> tuple[str, str]:
    """The row's id and the column, in an id such as `7.plan`."""
    match = _ID_WITH_COLUMN.fullmatch(note_id)
    return (match[1], match[2]) if match else (note_id, "")


def _sample(corpus: Corpus) -> list[tuple[int, str]]:
    """Numbered texts from all over the corpus, with some of even a rarely filled column."""
    step, times = -(-len(corpus) // _NOTES_TO_TELL), Counter[str]()
    sample = []
    for number, (note_id, text) in enumerate(corpus.texts()):
        times[column := _split(note_id)[1]] += 1
        is_early = times[column] <= _NOTES_OF_EACH_COLUMN and len(times) <= _MOST_COLUMNS
        if is_early or number % step == 0:
            sample.append((number, text))
    return sample


def _pairings(corpus: Corpus, copy: CopyTable) -> Iterator[Pairing]:
    """Each way to pair, the surest first. A copy may have a row for each note, or for each row."""
    ids, origins = corpus.facts.ids, corpus.facts.origins
    if origins:
        keys, places = [each.row_id for each in origins], [str(each.row) for each in origins]
        of = [each.column for each in origins]
    else:
        keys = places = [_split(note_id)[0] for note_id in ids]
        of = [_split(note_id)[1] for note_id in ids]
    unknown = [""] * len(ids)
    stated = list(filter(any, copy.ids))
    stated += [_without_affixes(each, keys) for each in stated]
    for theirs in dict.fromkeys(map(tuple, stated)):
        ways = [Pairing(ids, theirs, unknown), Pairing(keys, theirs, of)]
        yield from reversed(ways) if origins else ways
    for name, cells in copy.shared.items():
        ours = attribute_cells(corpus, name)
        is_key = len(set(ours)) == len(set(places)) and len(set(cells)) == len(cells)
        if is_key and all(ours) and 2 * len(set(ours) & set(cells)) > len(set(ours)):
            yield Pairing(ours, cells, of)
    numbers = [str(number) for number in range(1, len(copy.rows) + 1)]
    yield Pairing(places, numbers, of, by_order=True)
    # A row without notes is a blank line, and so no row, once its other columns are gone.
    filled = {place: str(n) for n, place in enumerate(dict.fromkeys(places), start=1)}
    if origins or (not any(copy.ids[1]) and len(filled) == len(numbers)):
        yield Pairing([filled[place] for place in places], numbers, of, by_order=True)
    if not any(copy.ids[1]) and len(ids) == len(numbers):
        yield Pairing(numbers, numbers, unknown, by_order=True)


def _without_affixes(theirs: Sequence[str], ours: Sequence[str]) -> list[str]:
    """Take off what a vendor added to every id, as in `anon_7` or `7_redacted`."""
    added = []
    for step in (1, -1):
        turned = ([each[::step] for each in ids] for ids in (theirs, ours))
        their_start, our_start = map(commonprefix, turned)
        extra = their_start.removesuffix(our_start)
        added.append(len(extra) if any(map(str.isalpha, extra)) else 0)
    return [each[added[0] : len(each) - added[1]] for each in theirs]


def _choose_columns(pairing: Pairing, copy: CopyTable, sample: Sequence[tuple[int, str]]) -> float:
    """Fill in `pairing.chosen`, and return how alike the sampled notes and their rows are."""
    found = [
        name for name, row in zip(pairing.columns, pairing.rows, strict=True) if row is not None
    ]
    if not found:
        return -1
    by_column: defaultdict[str, list[_Pair]] = defaultdict(list)
    for number, text in sample:
        if (row := pairing.rows[number]) is not None:
            by_column[pairing.columns[number]].append((text, copy.cells(row)))
    scores: list[float] = []
    for column in dict.fromkeys(found):
        name = pairing.chosen[column] = _column(column, list(copy.names), by_column[column])
        scores += [_overlap(text, cells.get(name or "", "")) for text, cells in by_column[column]]
    # A few ids that meet by chance must not beat a way that serves most notes.
    return fmean(scores or [0]) * min(1, 2 * len(found) / len(pairing.rows))


def _column(column: str, names: list[str], pairs: Sequence[_Pair]) -> str | None:
    """The column of that name, or else the most alike. A copy may keep the original beside it."""
    alike = {
        name: fmean([_overlap(text, cells.get(name, "")) for text, cells in pairs] or [0])
        for name in names
    }
    found = sorted((name for name in names if alike[name] >= _ALIKE), key=lambda n: -alike[n])
    changed = [name for name in found if any(text != cells.get(name) for text, cells in pairs)]
    usual = columns.find_all(names, columns.TEXT)
    named = [*(candidates(names, column) if column else ()), *(n for n in usual if n in found)]
    if not named:
        # If the rows are out of order, the check of their order will say so.
        pooled = " ".join(text for text, _ in pairs)
        same_words = (
            name
            for name in names
            if not column
            and _overlap(pooled, " ".join(c.get(name, "") for _, c in pairs)) > _SAME_WORDS
        )
        return next(chain(changed, found, usual, same_words), None)
    added = [n for n in changed if folded(named[0]) in folded(n) or alike[n] >= _MUCH_ALIKE]
    return added[0] if added and named[0] in found and named[0] not in changed else named[0]


def _overlap(text: str, other: str) -> float:
    ours, theirs = words(text), words(other)
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 0
