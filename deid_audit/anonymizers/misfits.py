"""Notes whose saved output is missing, or made for another text."""

from collections.abc import Collection, Sequence
from pathlib import Path

from deid_audit.anonymizers.base import Adapter, Coverage
from deid_audit.core import Corpus, InputError, Notice, counted, listing, shortlist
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


def refuse_unmatched(
    path: Path, noun: str, missing: Collection[str], unused: Collection[str] = ()
) -> None:
    """Refuse saved output that lacks the `missing` notes, or has the `unused` ones besides."""
    if difference := how_ids_differ(missing, unused):
        cause = f"the ids differ in {difference}; write them as the notes do"
    else:
        cause = SCIENTIFIC_NOTATION if missing and any(map(lost_digits, unused)) else ""
    if cause:
        raise InputError(
            f"{path}: no {noun} for {counted(len(missing), 'note')}: {listing(missing, most=5)}; "
            f"it has {listing(unused, most=5)} instead: {cause}"
        )
    problems = []
    if missing:
        problems.append(f"no {noun} for {counted(len(missing), 'note')}: {listing(missing)}")
    if unused:
        problems.append(f"no note for {counted(len(unused), noun)}: {listing(unused)}")
    if problems:
        raise InputError(f"{path}: {'; '.join(problems)}")
