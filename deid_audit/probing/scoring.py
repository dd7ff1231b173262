"""Which swapped tokens each system hid."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers import Adapter, Coverage, SavedPredictions
from deid_audit.auditing import count_arrays
from deid_audit.core import InputError, Note, Span, counted, listing
from deid_audit.metrics import Level
from deid_audit.probing.notes import ProbeNote
from deid_audit.running import Execution


@dataclass(frozen=True)
class Outcome:
    """Tokens hidden and missed, for each of a note's scored spans."""

    probe: ProbeNote
    hidden: NDArray[np.int32]
    missed: NDArray[np.int32]


def checked_coverage(system: Adapter, probes: Sequence[ProbeNote]) -> Coverage:
    """Refuse saved predictions that are not proven to be of these very notes.

    Probe notes share ids across runs and differ in a few words, so a quote proves too little.
    """
    bare = system.without_text if isinstance(system, SavedPredictions) else []
    coverage = system.coverage((probe.note.id, probe.note.text) for probe in probes)
    if unproven := bare or sorted(coverage.unverified):
        raise InputError(
            f"{system.spec}: predictions for probes must carry 'text' or 'text_sha256', and those "
            f"for {counted(len(unproven), 'note')} do not: {listing(unproven, most=5)}"
        )
    if coverage.invalid:
        first, reason = next(iter(coverage.invalid.items()))
        raise InputError(
            f"{system.spec}: predictions do not fit {counted(len(coverage.invalid), 'note')}: "
            f"{listing(coverage.invalid, most=5)}. In {first}, {reason}. Give --probes the file "
            "that they were made for"
        )
    # Another run's note, with its names left visible, looks like this one with made-up names.
    if coverage.reworded:
        raise InputError(
            f"{system.spec}: has other words in {counted(len(coverage.reworded), 'note')} "
            f"({listing(coverage.reworded, most=5)}), as the texts of other probes would. Give "
            "--probes the file that they were made from; if the anonymizer makes up words, give "
            "each text the 'text_sha256' of its original"
        )
    return coverage


def score(
    probes: Sequence[ProbeNote], systems: Sequence[Adapter], execution: Execution
) -> dict[str, list[Outcome]]:
    outcomes: dict[str, list[Outcome]] = {system.name: [] for system in systems}
    for notes, counts in execution.map(_count, map(_numbered, probes), systems, settings="probes"):
        for found, each in zip(outcomes.values(), counts, strict=True):
            batch = probes[len(found) : len(found) + len(notes)]
            rows = zip(batch, each["label_tp"], each["label_fn"], strict=True)
            found += [_outcome(probe, hidden, missed) for probe, hidden, missed in rows]
    return outcomes


def _outcome(probe: ProbeNote, hidden: NDArray[np.int32], missed: NDArray[np.int32]) -> Outcome:
    hidden, missed = hidden[: len(probe.scored)], missed[: len(probe.scored)]
    if probe.factor == "damage":
        # Each span is one word. `N&uacute;&ntilde;ez` must not weigh more than `Núñez`.
        missed = np.minimum(missed, 1)
        hidden = 1 - missed
    return Outcome(probe, hidden, missed)


def as_level(outcomes: Sequence[Outcome]) -> Level:
    probes = [outcome.probe for outcome in outcomes]
    hidden = np.array([outcome.hidden.sum() for outcome in outcomes], dtype=float)
    missed = np.array([outcome.missed.sum() for outcome in outcomes], dtype=float)
    templates = [probe.template for probe in probes]
    names = {name for probe in probes for name in probe.names}
    size = min(len(set(templates)), len(names) or len(probes))
    draws = [probe.names + probe.other_draws for probe in probes]
    values = min(len(probes), len(names), _names_worth(outcomes)) if names else len(probes)
    return Level(hidden, hidden + missed, templates, draws, size, values)


def only_part(outcomes: Sequence[Outcome], part: str) -> list[Outcome]:
    """Keep one part's spans, in the notes that have it."""
    found = []
    for each in outcomes:
        if any(kept := [span.label == part for span in each.probe.scored]):
            # The notes that share a town share no luck with their other parts.
            draws = each.probe.other_draws if part == "town" else ()
            scored = tuple(compress(each.probe.scored, kept))
            probe = replace(each.probe, scored=scored, other_draws=draws)
            found.append(Outcome(probe, each.hidden[kept], each.missed[kept]))
    return found


def _names_worth(outcomes: Sequence[Outcome]) -> int:
    """Count the names as if all were as heavy as those of the part whose names weigh most.

    Ten surnames that make half of the words are worth 20 names, however many first names there are.
    """
    names: defaultdict[str, set[str]] = defaultdict(set)
    tokens: Counter[str] = Counter()
    for each in outcomes:
        for span, count in zip(each.probe.scored, each.hidden + each.missed, strict=True):
            text = each.probe.note.text[span.start : span.end]
            names[span.label].add(text.upper())
            tokens[span.label] += int(count)
    return min(len(names[part]) * tokens.total() // tokens[part] for part in +tokens)


def _count(batch: Sequence[Note], systems: Sequence[Adapter]) -> list[dict[str, NDArray[Any]]]:
    labels = [str(number) for number in range(max(len(note.spans) for note in batch))]
    return count_arrays(batch, systems, labels)


def _numbered(probe: ProbeNote) -> Note:
    """Give each scored span a label of its own, and so its own counts."""
    spans = (Span(span.start, span.end, str(n)) for n, span in enumerate(probe.scored))
    return Note(probe.note.id, probe.note.text, tuple(spans))
