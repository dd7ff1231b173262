"""A finding, and what a reader must know about the data behind it, in plain sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from deid_audit.auditing import is_about_overlap
from deid_audit.core import ALL
from deid_audit.report import names
from deid_audit.report.language import count, language, listed, plural, say, shortened
from deid_audit.results import (
    AttributeRow,
    CorpusResult,
    SkippedRow,
    notices_of,
    rows_of,
)

# These say nothing without their folder.
_COMMON_STEMS = ("train", "dev", "test", "notes")


@dataclass(frozen=True)
class Finding:
    # "overall", "gap", "better", "no_gap", "leak", "lead", "open", "systems" or "steps".
    kind: str
    headline: str
    details: tuple[str, ...] = ()
    # Details that each answer a question: ("How sure", "...").
    facts: tuple[tuple[str, str], ...] = ()

    def lines(self) -> Iterator[str]:
        """What stands under the headline, as plain text."""
        yield from (f"{question}: {answer}" for question, answer in self.facts)
        yield from self.details


def notes(n: int) -> str:
    return plural(n, "{n} note", "{n} notes")


def corpus_name(result: CorpusResult) -> str:
    """The file's name, or nothing for notes that came from memory, such as "the DataFrame"."""
    source = result.inputs["corpus"]["path"] or ""
    return "" if re.fullmatch(r"the \w+", source) else file_name(source)


def file_name(source: str) -> str:
    # It takes either kind of slash.
    path = PureWindowsPath(source)
    has_folder = path.stem in _COMMON_STEMS and path.parent.name
    return shortened(f"{path.parent.name}/{path.name}" if has_folder else path.name, 60)


def overlap_sentences(result: CorpusResult) -> Iterator[str]:
    for notice in filter(is_about_overlap, notices_of(result)):
        yield f"{notice.on_page(language())}."


def skipped_sentences(result: CorpusResult) -> Iterator[str]:
    if skipped := rows_of(result.skipped, SkippedRow):
        groups = "; ".join(
            f"{names.equation(row.attribute, row.group)}: {count(row.notes)}"
            for row in skipped
            if row.attribute != ALL
        )
        yield say(
            "Left out for every system, as a prediction did not fit the text: {notes}.",
            notes=notes(skipped[0].notes) + (f" ({groups})" if groups else ""),
        )


def data_sentences(result: CorpusResult) -> Iterator[str]:
    if len(result.skipped):
        yield say("The numbers of notes below include those left out.")
    corpus = result.inputs["corpus"]
    for row in rows_of(result.attributes, AttributeRow):
        if result.inputs.get("groups", {}).get("path") == corpus["path"]:
            # Ages from the corpus's own dates are stored as a table's column.
            row = replace(row, from_table=0, from_corpus=row.from_corpus + row.from_table)
        yield " ".join(_about_attribute(row))
    if alone := corpus["notes"] - corpus["notes_with_patient_id"]:
        yield say(
            """Notes without a patient id, each counted as one patient: {n}. If some share a
            patient, the intervals are too narrow.""",
            n=alone,
        )
    for system in result.systems:
        if unverified := system["unverified_notes"]:
            yield say(
                """The predictions of {system} are unverified for {notes}: they carry no text, quote
                or digest that shows which text they were made for.""",
                system=system["name"],
                notes=notes(unverified),
            )


def _about_attribute(row: AttributeRow) -> Iterator[str]:
    sources = (
        (row.from_table, say("the groups table for {notes}", notes=notes(row.from_table))),
        (row.from_corpus, say("the corpus's attributes for {notes}", notes=notes(row.from_corpus))),
        (row.from_gold_spans, say("the gold spans for {notes}", notes=notes(row.from_gold_spans))),
    )
    yield say(
        "The attribute {attribute} comes from {sources}; {n} unknown.",
        attribute=names.attribute(row.attribute),
        sources=listed(text for n, text in sources if n) or say("no source"),
        n=row.unknown,
    )
    if row.contradictory or row.from_gold_spans:
        yield say("Notes whose own spans contradict each other: {n}.", n=row.contradictory)
    if row.sources_disagree:
        yield say("Notes on which the sources disagree: {n}.", n=row.sources_disagree)
