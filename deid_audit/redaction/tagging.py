"""The spans to hide in each note: all that any of the anonymizers finds."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from deid_audit.anonymizers import SKIP_HINT, Adapter, LiveAdapter, invalid_notes
from deid_audit.core import NO_LABEL, Corpus, Note, Notice, Span, warn
from deid_audit.identifiers import MEDDOCAN_LABELS, KnownIdentifier
from deid_audit.io import visible_files
from deid_audit.redaction.hidden import folded_words, words
from deid_audit.redaction.overrides import Overrides
from deid_audit.running import Execution, find_spans

# By note id, the known identifiers of its patient.
Known = Mapping[str, Sequence[KnownIdentifier]]


def spans_to_hide(
    notes: Iterable[Note],
    systems: Sequence[Adapter],
    execution: Execution,
    overrides: Overrides,
    known: Known,
    *,
    hide_known: bool = True,
) -> Generator[tuple[Note, list[Span]]]:
    in_rtf = 0
    for batch, found in execution.map(_find_batch, notes, systems, settings="spans to hide"):
        for note, spans in zip(batch, found, strict=True):
            own = known.get(note.id, ())
            in_rtf += "{\\rtf" in note.text[:100]
            yield note, overrides.applied(note.text, spans, own, hide_known=hide_known)
    warn(overrides.warnings())
    if in_rtf:
        warn([Notice("notes_in_rtf", notes=in_rtf)])


def known_by_note(corpus: Corpus) -> Known:
    return {id: own for id, own in zip(corpus.facts.ids, corpus.known(), strict=True) if own}


def _find_batch(notes: Sequence[Note], systems: Sequence[Adapter]) -> list[list[Span]]:
    """Find a batch's spans, and clean their labels before a checkpoint stores them."""
    return [
        [
            Span(span.start, span.end, NO_LABEL)
            if _quotes(span.label, note.text[span.start : span.end])
            else span
            for span in chain.from_iterable(found)
        ]
        for note, *found in zip(notes, *find_spans(notes, systems), strict=True)
    ]


def _quotes(label: str, hidden: str) -> bool:
    """Whether a label repeats the hidden text, as when an anonymizer gives (start, end, text).

    Case counts for a single word, so that `EMAIL` may stand for `ana@email.com`.
    """
    if label in MEDDOCAN_LABELS:
        return False
    if label == hidden or words(label) & words(hidden):
        return True
    return set() < folded_words(hidden) <= folded_words(label)


def check_saved(
    corpus: Corpus, systems: Sequence[Adapter], *, skip: bool, remedy: str = SKIP_HINT
) -> set[str]:
    """The notes whose saved output was made for another text: an error, unless `skip`."""
    coverages = [system.coverage(corpus.texts()) for system in systems]
    ids, warnings = invalid_notes(corpus, systems, coverages, skip, remedy)
    for system, coverage in zip(systems, coverages, strict=True):
        warnings += coverage.warnings
        if coverage.unverified:
            unverified = len(coverage.unverified)
            warnings.append(Notice("predictions_unverified", source=system.spec, notes=unverified))
    warn(warnings)
    return ids


def saved_outputs(systems: Iterable[Adapter]) -> list[Path]:
    """The files behind `predictions:` and `redacted:`, which --out must not replace either."""
    saved = (each.spec for each in systems if not isinstance(each, LiveAdapter))
    paths = [Path(spec.partition(":")[2]).expanduser() for spec in saved]
    return [file for path in paths for file in (visible_files(path) if path.is_dir() else [path])]
