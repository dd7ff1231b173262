"""Notes whose saved output is missing, or made for another text."""

from collections.abc import Collection, Iterable, Sequence
from itertools import starmap
from pathlib import Path

from deid_audit.anonymizers.base import Adapter, Coverage
from deid_audit.core import Corpus, InputError, Note, Notice, Texts, counted, listing, shortlist
from deid_audit.groups import SCIENTIFIC_NOTATION, how_ids_differ, lost_digits

SKIP_HINT = "--skip-invalid leaves such notes out"


def invalid_notes(
    corpus: Corpus,
    systems: Sequence[Adapter],
    coverages: Sequence[Coverage],
    skip: bool,
    remedy: str = SKIP_HINT,
) -> tuple[set[str], list[Notice]]:
    """The ids to leave out for every system, and the warnings that say so."""
    ids: set[str] = set()
    warnings = []
    for system, coverage in zip(systems, coverages, strict=True):
        if not coverage.invalid:
            continue
        ids |= coverage.invalid.keys()
        notes, listed = len(coverage.invalid), shortlist(coverage.invalid)
        first, reason = next(iter(coverage.invalid.items()))
        detail = (
            f"{system.spec}: predictions do not fit {counted(notes, 'note')}: "
            f"{listing(coverage.invalid)}. In {first}, {reason}"
        )
        if len(ids) == len(corpus):
            raise InputError(f"{detail}. No note is left")
        if not skip:
            raise InputError(f"{detail}. {remedy}")
        warnings.append(Notice("predictions_misfit", source=system.spec, notes=notes, ids=listed))
    return ids, warnings


def corpus_of(notes: Iterable[tuple[str, str]]) -> Corpus:
    """The corpus that these ids and texts come from, which knows their place in an export."""
    return notes.corpus if isinstance(notes, Texts) else Corpus(starmap(Note, notes))


def refuse_unmatched(
    path: Path,
    noun: str,
    missing: Collection[str],
    unused: Collection[str],
    corpus: Corpus,
    keys: Collection[str] = (),
) -> None:
    """Refuse saved output that lacks the `missing` notes, which were looked up by these `keys`.

    The `unused` ids may show why. An export's may be record numbers, and are never quoted.
    """
    if not missing:
        return
    may_quote = corpus.facts.origins is None and 0 < len(unused) <= len(missing)
    if difference := how_ids_differ(keys or missing, unused):
        cause = f"the ids differ in {difference}; write them as the notes do"
    else:
        cause = SCIENTIFIC_NOTATION if any(map(lost_digits, unused)) else ""
    problem = f"{path}: no {noun} for {counted(len(missing), 'note')}"
    if cause:
        instead = f"it has {listing(unused, most=5)} instead: " if may_quote else ""
        raise InputError(f"{problem}: {listing(missing, most=5)}; {instead}{cause}")
    besides = f"; no note for {counted(len(unused), noun)}: {listing(unused)}" if may_quote else ""
    raise InputError(f"{problem}: {listing(missing)}{besides}")


def unused_warnings(path: Path, unused: int) -> list[Notice]:
    return [Notice("saved_notes_unused", source=path, rows=unused)] if unused else []
