"""Trials in which the truth is known, run through the audit's own statistics."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from deid_audit.auditing import AuditSettings, make_cohorts
from deid_audit.auditing.rate_tables import gap_rows
from deid_audit.groups import Grouping
from deid_audit.metrics import (
    ALPHA,
    FN,
    FP,
    GAP,
    RATES,
    TN,
    TP,
    Counts,
    Estimate,
    Floats,
    compare,
    observed_gap,
    split_recall_gap,
)
from deid_audit.results import GapRow

Tokens = NDArray[np.int64]
# Counts by note, which notes are in the group, and each note's patient.
Trial = tuple[Tokens, NDArray[np.bool_], NDArray[np.intp]]
Design = Callable[[Tokens, float, Generator], Trial]

ANY_GAP = "any gap"
_SETTINGS = AuditSettings.checked(by="arm", reference={"arm": "reference"})


def random_groups(tokens: Tokens, share: float, random: Generator) -> Trial:
    notes = len(tokens)
    return tokens, random.permutation(notes) < round(share * notes), np.arange(notes)


def steadier_group(tokens: Tokens, share: float, random: Generator) -> Trial:
    """Equal rates, unequal spread: the group's errors fall on its tokens independently."""
    drawn, in_group, patients = random_groups(_drawn(tokens, len(tokens), random), share, random)
    steady = without_clusters(drawn, tokens.sum(axis=0), random)
    return np.where(in_group[:, None], steady, drawn), in_group, patients


def steadier_reference(tokens: Tokens, share: float, random: Generator) -> Trial:
    drawn, in_reference, patients = steadier_group(tokens, 1 - share, random)
    return drawn, ~in_reference, patients


def shared_patients(tokens: Tokens, share: float, random: Generator) -> Trial:
    """Each patient has two notes with like misses, which may fall in different groups."""
    _, in_group, _ = random_groups(tokens, share, random)
    return tokens[np.argsort(tokens[:, FN], kind="stable")], in_group, np.arange(len(tokens)) // 2


def false_alarms(
    tokens: Tokens, design: Design, share: float, trials: int, random: Generator
) -> dict[str, float]:
    """The share of trials with p < 0.05, by rate, and with any `gap` (a blind spot needs one)."""
    outcomes = defaultdict(list)
    for _ in range(trials):
        rows = _gaps(design(tokens, share, random))
        for rate, row in rows.items():
            outcomes[rate].append(row.p < ALPHA)
        outcomes[ANY_GAP].append(any(row.verdict == GAP for row in rows.values()))
    return _shares(outcomes)


def power(tokens: Tokens, drop: float, trials: int, random: Generator) -> float:
    """How often a recall drop planted in a random third of the notes gets `gap`."""
    found = 0
    for _ in range(trials):
        _, in_group, patients = random_groups(tokens, 1 / 3, random)
        planted = np.where(in_group[:, None], with_lower_recall(tokens, drop, random), tokens)
        found += _gaps((planted, in_group, patients))["recall"].verdict == GAP
    return found / trials


def with_lower_recall(tokens: Tokens, drop: float, random: Generator) -> Tokens:
    recall = tokens[:, TP].sum() / tokens[:, [TP, FN]].sum()
    lost = random.binomial(tokens[:, TP], drop / recall)
    lowered = tokens.copy()
    lowered[:, TP] -= lost
    lowered[:, FN] += lost
    return lowered


def rate_coverage(tokens: Tokens, size: int, trials: int, random: Generator) -> dict[str, float]:
    """Patients are drawn with replacement, so the truth is the rate over all the notes."""
    truth = {name: Estimate(rate, _patients(tokens)).value for name, rate in RATES.items()}
    outcomes = defaultdict(list)
    for _ in range(trials):
        sample = _patients(_drawn(tokens, size, random))
        for name, rate in RATES.items():
            if (estimate := Estimate(rate, sample)).is_defined:
                outcomes[name].append(estimate.interval[0] <= truth[name] <= estimate.interval[1])
    return _shares(outcomes)


def gap_coverage(
    ours: Tokens, theirs: Tokens, sizes: tuple[int, int] | int, trials: int, random: Generator
) -> dict[str, float]:
    """Two sizes draw separate patients for each side. One draws the same, as for two systems."""
    truth = {
        name: observed_gap(Estimate(rate, _patients(ours)), Estimate(rate, _patients(theirs)))
        for name, rate in RATES.items()
    }
    outcomes = defaultdict(list)
    for _ in range(trials):
        if isinstance(sizes, int):
            chosen = random.integers(len(ours), size=sizes)
            group, reference = _patients(ours[chosen]), _patients(theirs[chosen])
        else:
            group, reference = _apart(_patients(ours), _patients(theirs), sizes, random)
        for name, rate in RATES.items():
            found = compare(Estimate(rate, group), Estimate(rate, reference))
            if not np.isnan(found.gap):
                outcomes[name].append(found.low <= truth[name] <= found.high)
    return _shares(outcomes)


def cause_coverage(
    counts: Counts, sizes: tuple[int, int], trials: int, random: Generator
) -> dict[str, float]:
    """Both sides come from the same notes, so both parts are truly zero."""
    by_label = np.stack([counts.label_tp, counts.label_fn], axis=1).astype(float)
    outcomes = defaultdict(list)
    for _ in range(trials):
        parts = split_recall_gap(*_apart(by_label, by_label, sizes, random))
        for name, part in zip(("mix", "same_type"), parts, strict=True):
            outcomes[name].append(part.low <= 0 <= part.high)
    return _shares(outcomes)


def _gaps(trial: Trial) -> dict[str, GapRow]:
    tokens, in_group, patient_of = trial
    arms = Grouping(
        "arm", ["group", "reference"], np.where(in_group, "group", "reference").tolist()
    )
    cohorts = make_cohorts([arms], patient_of, _SETTINGS.reference)
    return {row.rate: row for row in gap_rows("system", tokens, cohorts, _SETTINGS)}


def without_clusters(tokens: Tokens, totals: Tokens, random: Generator) -> Tokens:
    steady = np.empty_like(tokens)
    for error, right in ((FN, TP), (FP, TN)):
        chances = tokens[:, error] + tokens[:, right]
        steady[:, error] = random.binomial(chances, totals[error] / totals[[error, right]].sum())
        steady[:, right] = chances - steady[:, error]
    return steady


def _apart(
    ours: Floats, theirs: Floats, sizes: tuple[int, int], random: Generator
) -> tuple[Floats, Floats]:
    first = ours[random.integers(len(ours), size=sizes[0])]
    second = theirs[random.integers(len(theirs), size=sizes[1])]
    return np.concatenate([first, 0 * second]), np.concatenate([0 * first, second])


def _drawn(tokens: Tokens, size: int, random: Generator) -> Tokens:
    return tokens[random.integers(len(tokens), size=size)]


def _patients(tokens: Tokens) -> Floats:
    return np.column_stack([tokens, np.ones(len(tokens))])


def _shares(outcomes: dict[str, list[bool]]) -> dict[str, float]:
    return {name: float(np.mean(hits)) for name, hits in outcomes.items()}
