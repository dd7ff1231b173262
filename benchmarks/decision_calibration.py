"""False alarms and power of "is any group worse off?", and coverage of exposure intervals."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from benchmarks.real_counts import data_folder, real_note_counts
from benchmarks.simulations import without_clusters
from deid_audit.auditing import AuditSettings, make_cohorts
from deid_audit.auditing.counting import NoteCounts
from deid_audit.auditing.decision_tables import decision_rows
from deid_audit.groups import Grouping
from deid_audit.metrics import FN, TP, WORSE_OFF, Counts, Share, having
from deid_audit.results import DecisionRow, tier_and_kind

# The six groups of MEDDOCAN test, by their sizes. The first age band is that of the children.
GROUPS = {"sex": (86, 164), "age": (37, 91, 68, 54)}
QUESTIONS = ("miss_rate", "direct", "quasi", "patient_name")
SIZES = (30, 80, 250)


@dataclass(frozen=True)
class Trial:
    counts: NoteCounts
    # By attribute, the number of each note's group.
    groups: dict[str, NDArray[np.intp]]
    patient_of: NDArray[np.intp]

    @property
    def is_child(self) -> NDArray[np.bool_]:
        return np.asarray(self.groups["age"] == 0)


Design = Callable[[NoteCounts, Generator], Trial]


def random_groups(counts: NoteCounts, random: Generator) -> Trial:
    groups = {
        name: random.permutation(np.repeat(np.arange(len(sizes)), sizes))
        for name, sizes in GROUPS.items()
    }
    return Trial(counts, groups, np.arange(len(counts.visible)))


def steadier_group(counts: NoteCounts, random: Generator) -> Trial:
    return _with_steady(counts, random, children=True)


def steadier_reference(counts: NoteCounts, random: Generator) -> Trial:
    return _with_steady(counts, random, children=False)


def shared_patients(counts: NoteCounts, random: Generator) -> Trial:
    """Each patient has two notes with like misses, which may fall in different groups."""
    in_order = notes_of(counts, np.argsort(counts.words.tokens[:, FN], kind="stable"))
    return replace(random_groups(in_order, random), patient_of=np.arange(len(counts.visible)) // 2)


def shared_unevenly(counts: NoteCounts, random: Generator) -> Trial:
    """Patients have from one to about ten notes, which may fall in different groups."""
    notes = len(counts.visible)
    patient_of = np.repeat(np.arange(notes), random.geometric(0.4, notes))[:notes]
    shuffled = notes_of(counts, random.permutation(notes))
    return replace(random_groups(shuffled, random), patient_of=patient_of)


def others_misses_added(counts: NoteCounts, random: Generator) -> Trial:
    """Double the children's misses: each also loses the share that some other patient lost."""
    tokens = counts.words.tokens
    sensitive = tokens[:, TP] + tokens[:, FN]
    lost = np.round(random.permutation(tokens[:, FN] / sensitive) * sensitive).astype(np.int64)
    return _with_losses(random_groups(counts, random), lost)


def more_words_missed(counts: NoteCounts, random: Generator) -> Trial:
    """Double the children's misses: each hidden word is lost with one chance."""
    tokens = counts.words.tokens
    lost = random.binomial(tokens[:, TP], tokens[:, FN].sum() / tokens[:, TP].sum())
    return _with_losses(random_groups(counts, random), lost)


def own_misses_twice(counts: NoteCounts, random: Generator) -> Trial:
    """Double the children's misses, and with them their spread."""
    return _with_losses(random_groups(counts, random), counts.words.tokens[:, FN])


DOUBLINGS: dict[str, Design] = {
    "another patient's misses added": others_misses_added,
    "words lost independently": more_words_missed,
    "each patient's own misses doubled": own_misses_twice,
}
NO_GAP: dict[str, Design] = {
    "random groups": random_groups,
    "steadier group": steadier_group,
    "steadier reference": steadier_reference,
    "shared patients, two notes each": shared_patients,
    "shared patients, uneven": shared_unevenly,
}


def any_worse(
    counts: NoteCounts, design: Design, question: str, trials: int, random: Generator
) -> float:
    """The share of trials in which some group is called worse off."""
    answers = (decisions(design(counts, random), question) for _ in range(trials))
    return float(np.mean([any(row.answer == WORSE_OFF for row in rows) for rows in answers]))


def doubling_found(counts: NoteCounts, design: Design, trials: int, random: Generator) -> float:
    """The share of trials in which the very group whose misses were doubled is worse off."""
    answers = (decisions(design(counts, random), "miss_rate") for _ in range(trials))
    children = len(GROUPS["sex"])
    return float(np.mean([rows[children].answer == WORSE_OFF for rows in answers]))


def coverage(counts: NoteCounts, question: str, size: int, trials: int, random: Generator) -> float:
    """Patients are drawn with replacement, so the truth is the share over all the notes."""
    exposed, everyone = having(counts.visible, *tier_and_kind(question)), np.ones(size, dtype=bool)
    found = (Share(random.choice(exposed, size), everyone).interval for _ in range(trials))
    return float(np.mean([low <= exposed.mean() <= high for low, high in found]))


def decisions(trial: Trial, question: str) -> list[DecisionRow]:
    groupings = [
        Grouping(name, list(map(str, range(len(GROUPS[name])))), list(map(str, groups)))
        for name, groups in trial.groups.items()
    ]
    settings = AuditSettings.checked(by=list(GROUPS), primary=question)
    return decision_rows("", trial.counts, make_cohorts(groupings, trial.patient_of), settings)


def notes_of(counts: NoteCounts, rows: NDArray[np.intp]) -> NoteCounts:
    words = Counts(**{name: each[rows] for name, each in vars(counts.words).items()})
    flags = {name: each[rows] for name, each in vars(counts).items() if name != "words"}
    return NoteCounts(words, **flags)


def _with_losses(trial: Trial, lost: NDArray[np.int64]) -> Trial:
    words = trial.counts.words
    tokens = words.tokens.copy()
    lost = np.minimum(lost, tokens[:, TP]) * trial.is_child
    tokens[:, TP] -= lost
    tokens[:, FN] += lost
    return replace(trial, counts=replace(trial.counts, words=replace(words, tokens=tokens)))


def _with_steady(counts: NoteCounts, random: Generator, *, children: bool) -> Trial:
    """Equal rates, unequal spread: on one side, errors fall independently of one another.

    There, whether a patient is exposed has no bearing on how many of their words are missed.
    """
    notes = len(counts.visible)
    trial = random_groups(notes_of(counts, random.integers(notes, size=notes)), random)
    drawn, is_steady = trial.counts, (trial.is_child == children)[:, None]
    steady = without_clusters(drawn.words.tokens, counts.words.tokens.sum(axis=0), random)
    words = replace(drawn.words, tokens=np.where(is_steady, steady, drawn.words.tokens))
    visible = np.where(is_steady, counts.visible[random.integers(notes, size=notes)], drawn.visible)
    return replace(trial, counts=replace(drawn, words=words, visible=visible))


def _row(*cells: str, shares: Sequence[float] = ()) -> None:
    print("|", " | ".join([*cells, *(f"{100 * each:.1f}" for each in shares)]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    trials, random = options.trials, np.random.default_rng(options.seed)
    systems = real_note_counts(data_folder())

    print("Doubled misses found, in %")
    for title, design in DOUBLINGS.items():
        _row(title, shares=[doubling_found(systems["bilstm-crf"], design, trials, random)])
    print("\nSome group called worse off where none is, in %")
    _row("System", "Trial", *QUESTIONS)
    for name, counts in systems.items():
        for title, design in NO_GAP.items():
            found = [any_worse(counts, design, each, trials, random) for each in QUESTIONS]
            _row(name, title, shares=found)
    print("\nCoverage of the share exposed, in %")
    _row("System", "Patients", *QUESTIONS[1:])
    for name, counts in systems.items():
        for size in SIZES:
            found = [coverage(counts, each, size, trials, random) for each in QUESTIONS[1:]]
            _row(name, str(size), shares=found)


if __name__ == "__main__":
    main()
