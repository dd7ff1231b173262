"""What the table, the corpus and the gold spans say of one attribute, note by note."""

import re
from dataclasses import dataclass, field
from itertools import chain

from deid_audit.core import UNKNOWN, Corpus, InputError, folded, is_missing, listing
from deid_audit.groups.columns import AGE, KINDS, column_kind, matching_names, names_age_unit
from deid_audit.identifiers import is_unit, subkinds_of

TABLE, CORPUS, GOLD_SPANS = "table", "corpus", "gold spans"

NOT_GIVEN = {
    "desconocido",
    "desconocida",
    "no consta",
    "sin dato",
    "sin datos",
    "no informado",
    "sin informar",
    "-",
    "?",
}
LOOKS_MISSING = NOT_GIVEN | {
    "na",
    "n/a",
    "nd",
    "n/d",
    "s/d",
    "nan",
    "null",
    "none",
    "#n/a",
    "#n/d",
}
_UNIT_WORDS = {"h": "horas", "d": "días", "m": "meses"}

Stated = dict[str, list[str | None]]


@dataclass(frozen=True)
class Evidence:
    """Lists with one entry a note."""

    name: str
    kind: str | None
    note_ids: list[str] = field(repr=False)
    # For TABLE and CORPUS, where they have the attribute, in that order of precedence.
    stated: Stated = field(repr=False)
    files: dict[str, str]
    # The text of the gold spans of this kind, in reading order.
    mentions: list[list[str]] = field(repr=False)


def gather(corpus: Corpus, name: str) -> Evidence:
    stated, files = stated_values(corpus, name)
    facts = corpus.facts
    # Gold spans tell no country of birth from one of residence, so they serve the plain names only.
    of_spans = KINDS.get(folded(name))
    # Only a label that marks nothing else: under `LOC`, Granada is seldom the country.
    labels = {each for each in facts.labels if subkinds_of(each) == {of_spans}}
    if not stated and not labels:
        spent = "; notes, ids and --known columns cannot be groups" if facts.origins else ""
        raise InputError(
            f"{corpus.source}: no attribute '{name}' in the corpus, a --groups table or the gold "
            f"spans; stated attributes: {listing(stated_names(corpus)) or 'none'}{spent}"
        )
    if column_kind(name) == AGE:
        stated = _with_units(corpus, stated)
    mentions = list(corpus.mentions(labels)) if labels else [[] for _ in facts.ids]
    return Evidence(name, column_kind(name), facts.ids, stated, files, mentions)


def stated_names(corpus: Corpus) -> list[str]:
    """The table's columns, then the notes' own attributes."""
    columns = corpus.table.columns if corpus.table else ()
    return list(dict.fromkeys(chain(columns, chain.from_iterable(corpus.facts.attributes))))


def stated_values(corpus: Corpus, name: str) -> tuple[Stated, dict[str, str]]:
    """Each note's value by each source that has the attribute, and the file of each source."""
    stated: Stated = {}
    files = {CORPUS: corpus.source, GOLD_SPANS: corpus.source}
    facts = corpus.facts
    matching = matching_names(name, stated_names(corpus))
    if corpus.table and (columns := [each for each in matching if each in corpus.table.columns]):
        rows = corpus.table.by_note
        stated[TABLE] = [stated_text(rows.get(each, {}).get(columns[0])) for each in facts.ids]
        files[TABLE] = corpus.table.source
    if keys := [key for key in matching if any(key in each for each in facts.attributes)]:
        stated[CORPUS] = [
            next(filter(None, (stated_text(attributes.get(key)) for key in keys)), None)
            for attributes in facts.attributes
        ]
    return stated, files


def _with_units(corpus: Corpus, ages: Stated) -> Stated:
    """Join each bare number with its unit, where that has a column of its own."""
    column = next(filter(names_age_unit, stated_names(corpus)), None)
    units, files = stated_values(corpus, column) if column else ({}, {})
    joined = dict(ages)
    for source in ages.keys() & units.keys():
        distinct = set(filter(None, units[source]))
        if len(distinct) > 1 and all(map(str.isdecimal, distinct)):
            raise InputError(
                f"{files[source]}: '{column}' gives the ages' units as codes; write them as años, "
                "meses or días, or remove that column if every age is in years"
            )
        words = {each: _UNIT_WORDS.get(folded(each), each) for each in distinct if is_unit(each)}
        joined[source] = [
            f"{age} {words[unit]}" if unit in words and re.fullmatch(r"[\d.,]+", age or "") else age
            for age, unit in zip(ages[source], units[source], strict=True)
        ]
    return joined


def stated_text(value: object) -> str | None:
    """A cell as text with single spaces. None if it is empty or says `unknown`."""
    if is_missing(value):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = " ".join(str(value).replace("\0", " ").split())
    return None if text.casefold() in ("", UNKNOWN) else text
