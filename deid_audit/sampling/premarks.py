"""Pre-marks: what anonymizers and known identifiers suggest to the annotators."""

from collections.abc import Sequence
from dataclasses import replace

from deid_audit.anonymizers import Adapter, invalid_notes
from deid_audit.core import Corpus, Note, Span, warn, without_overlaps
from deid_audit.identifiers import UNKNOWN_KIND, Kinds, find_known
from deid_audit.redaction import known_by_note
from deid_audit.running import Execution, find_spans

KNOWN_IDENTIFIERS = "known identifiers"


def premarkers(corpus: Corpus, systems: Sequence[Adapter]) -> list[str]:
    """The names of all that would pre-mark these notes."""
    return [each.name for each in systems] + [KNOWN_IDENTIFIERS] * any(corpus.known())


def premarks(
    corpus: Corpus, notes: Sequence[Note], systems: Sequence[Adapter], execution: Execution
) -> dict[str, tuple[Span, ...]]:
    """By id, the spans to suggest in some notes of a corpus. They are labelled by kind."""
    ids = {note.id for note in notes}
    _check_saved(corpus, ids, systems)
    known = known_by_note(corpus)
    return {
        note.id: _united([*find_known(note.text, known.get(note.id, ())), *spans])
        for batch, found in execution.map(_find_batch, notes, systems, settings="pre-marks")
        for note, spans in zip(batch, found, strict=True)
    }


def _check_saved(corpus: Corpus, ids: set[str], systems: Sequence[Adapter]) -> None:
    """Refuse saved output that does not fit the notes to pre-mark. Other notes need not fit."""
    coverages = [
        replace(each, invalid={id: why for id, why in each.invalid.items() if id in ids})
        for each in (system.coverage(corpus.texts()) for system in systems)
    ]
    invalid_notes(corpus, systems, coverages, False, "Mend its output, or pre-mark without it")
    warn(warning for coverage in coverages for warning in coverage.warnings)


def _find_batch(notes: Sequence[Note], systems: Sequence[Adapter]) -> list[list[Span]]:
    kinds = Kinds()

    def by_kind(span: Span, text: str) -> Span:
        return replace(span, label=kinds.of(span.label, text[span.start : span.end]))

    return [
        [by_kind(span, note.text) for spans in found for span in spans]
        for note, *found in zip(notes, *find_spans(notes, systems), strict=True)
    ]


def _united(spans: Sequence[Span]) -> tuple[Span, ...]:
    """Join spans that overlap. Each takes its kind from the first of its parts that has one."""

    def kind(whole: Span) -> str:
        parts = (each.label for each in spans if whole.start <= each.start < whole.end)
        return next((label for label in parts if label != UNKNOWN_KIND), UNKNOWN_KIND)

    return tuple(replace(each, label=kind(each)) for each in without_overlaps(sorted(spans)))
