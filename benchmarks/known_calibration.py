"""How often an audit on known identifiers calls a group worse off, over many simulated vendors.

Each warehouse is read and matched once. The audit's own counting tells what each missed identifier
adds, so a trial only draws the misses and asks `decision_rows`. One trial of each warehouse and
vendor is checked against `da.audit`.
"""

import tempfile
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

import deid_audit as da
from benchmarks.known_accuracy import PATIENTS, SEEDS, TRIPLED, read_export
from benchmarks.markdown import print_table
from benchmarks.warehouse import MISS_RATE, Visit, simulate, write_warehouse
from deid_audit.auditing.counting import NoteCounts
from deid_audit.auditing.decision_tables import decision_rows
from deid_audit.auditing.plan import Plan
from deid_audit.auditing.settings import AuditSettings
from deid_audit.core import Corpus, Span
from deid_audit.identifiers import Kinds
from deid_audit.metrics import GoldTokens, kinds_held, kinds_visible

TRIALS = {None: 400, TRIPLED: 100}
QUESTIONS, BY = ("miss_rate", "direct", "patient_name"), "nacionalidad"


class Vendors:
    """The counts of a vendor that hides every identifier but for a chosen few."""

    def __init__(self, corpus: Corpus, visits: Sequence[Visit]) -> None:
        self._notes, labels = list(corpus), sorted(corpus.facts.labels)
        self._all = [cell.identifiers for visit in visits for cell in visit.cells]
        self._spans = [(at, span) for at, spans in enumerate(self._all) for span in spans]
        self._note_of = np.array([at for at, _ in self._spans])
        self.groups = np.array([visits[at // 2].patient.nationality for at in self._note_of])

        self._words = GoldTokens(self._notes, labels).count(self._all)
        self._held = kinds_held(self._notes, Kinds())
        self._visible = kinds_visible(self._notes, self._all, Kinds())
        copies = [self._notes[at] for at in self._note_of]
        but_one = [[s for s in self._all[at] if s != span] for at, span in self._spans]
        tokens = GoldTokens(copies, labels).count(but_one).tokens
        self._tokens_of_miss = tokens - self._words.tokens[self._note_of]
        self._visible_of_miss = kinds_visible(copies, but_one, Kinds())

    def counts(self, missed: NDArray[np.bool_]) -> NoteCounts:
        tokens, visible = self._words.tokens.copy(), self._visible.copy()
        np.add.at(tokens, self._note_of[missed], self._tokens_of_miss[missed])
        np.logical_or.at(visible, self._note_of[missed], self._visible_of_miss[missed])
        words, no_decoys = replace(self._words, tokens=tokens), np.zeros_like(visible)
        return NoteCounts(words, self._held, visible, no_decoys, no_decoys)

    def hidden(self, missed: NDArray[np.bool_]) -> dict[str, list[Span]]:
        """By a note's text, what that vendor hides."""
        left = {each for each, is_missed in zip(self._spans, missed, strict=True) if is_missed}
        return {
            note.text: [span for span in self._all[at] if (at, span) not in left]
            for at, note in enumerate(self._notes)
        }


def run_trials(seed: int, alarms: Counter[tuple[str | None, str, int]]) -> None:
    visits, rng = list(simulate(PATIENTS, seed, held_out=True)), np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder:
        write_warehouse(Path(folder), visits)
        corpus = read_export(Path(folder), ("nombre", "NHC"))
    vendors = Vendors(corpus, visits)
    settings = {q: AuditSettings.checked(by=BY, primary=q, partial_gold=True) for q in QUESTIONS}
    cohorts = Plan(corpus, [], settings["direct"]).cohorts
    for tripled, trials in TRIALS.items():
        rates = MISS_RATE * np.where(vendors.groups == tripled, 3, 1)
        for _ in range(trials):
            missed = rng.random(len(rates)) < rates
            counts = vendors.counts(missed)
            rows = {q: decision_rows("vendor", counts, cohorts, settings[q]) for q in QUESTIONS}
            for question in QUESTIONS:
                worse = {row.group for row in rows[question] if row.answer == "worse"}
                alarms[tripled, question, seed] += tripled in worse if tripled else bool(worse)
        question = QUESTIONS[(seed + bool(tripled)) % len(QUESTIONS)]
        result = da.audit(corpus, vendors.hidden(missed).__getitem__, BY, primary=question)
        for column in ("value", "p_adjusted"):
            ours = [getattr(row, column) for row in rows[question]]
            np.testing.assert_allclose(result.decision[column], ours, rtol=1e-6)


def main() -> None:
    warnings.simplefilter("ignore", da.AuditWarning)
    alarms: Counter[tuple[str | None, str, int]] = Counter()
    for seed in SEEDS:
        run_trials(seed, alarms)
    rows = []
    for tripled, trials in TRIALS.items():
        for question in QUESTIONS:
            each = [alarms[tripled, question, seed] for seed in SEEDS]
            low, high = binomtest(sum(each), trials * len(each)).proportion_ci()
            rows.append(
                [
                    f"Tripled misses: `{tripled}` is worse" if tripled else "Even: anyone is worse",
                    *(f"`{question}`", f"{trials * len(each):,}"),
                    f"{sum(each) / trials / len(each):.1%} ({low:.1%} to {high:.1%})",
                    f"{min(each) / trials:.1%} to {max(each) / trials:.1%}",
                ]
            )
    print_table(["Vendor", "`--primary`", "Trials", "Share (95% interval)", "By warehouse"], rows)


if __name__ == "__main__":
    main()
