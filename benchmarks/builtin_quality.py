"""`builtin` on text that people wrote, and on ours: the tables and the chart of the model card."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

import deid_audit as da
from benchmarks import trial_sets as sets
from benchmarks.markdown import print_table
from deid_audit.anonymizers import ScoringAdapter
from deid_audit.identifiers import kind_of
from deid_audit.metrics import FP, TN, TP, GoldTokens

_COST = 0.01
_BINS = np.array([0, 1e-3, 1e-2, 0.1, 0.5, 0.9, 0.99, 1])
# NUBes writes these in lower case, and they are identifiers.
_ORDINARY_LOOKING = ("date", "age", "sex", "kinship", "occupation", "trait")

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Tokens:
    """One value for each token of some notes."""

    words: list[str]
    notes: NDArray[np.intp]
    is_gold: Flags
    is_hidden: Flags
    probabilities: NDArray[np.float64]

    @classmethod
    def of(
        cls, notes: Sequence[da.Note], tagger: ScoringAdapter, but: Sequence[str] = ()
    ) -> "Tokens":
        """Tag the notes. Spans of the kinds in `but` are not taken for hidden."""
        scored = tagger.score([note.id for note in notes], [note.text for note in notes])
        found = [
            [s for s in each.spans if kind_of(s.label, note.text[s.start : s.end]) not in but]
            for note, each in zip(notes, scored, strict=True)
        ]
        labels = sorted({span.label for note in notes for span in note.spans}) or [""]
        owners, starts, ends, outcomes, _ = GoldTokens(notes, labels).outcomes(found)
        return cls(
            [notes[n].text[start:end] for n, start, end in zip(owners, starts, ends, strict=True)],
            owners,
            ~np.isin(outcomes, (FP, TN)),
            np.isin(outcomes, (TP, FP)),
            np.concatenate([each.probabilities for each in scored]),
        )

    def missed_at(self, cost: float) -> Flags:
        """For each gold token, whether it stays when that share of the others is hidden."""
        threshold = np.quantile(self.probabilities[~self.is_gold], 1 - cost, method="higher")
        return np.asarray(self.probabilities[self.is_gold] <= threshold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["builtin"], metavar="SPEC")
    parser.add_argument("--tuning", action="store_true", help="score the tuning parts instead")
    parser.add_argument("--chart", type=Path, metavar="PNG", help="draw the reliability curves")
    options = parser.parse_args()
    taggers = [
        each
        for spec in options.models
        if isinstance(each := da.load_anonymizer(spec), ScoringAdapter)
    ]
    for rows in (_on_human_text, _on_model_written_text, _at_equal_cost):
        columns = [dict(rows(tagger, options.tuning)) for tagger in taggers]
        cells = ([row, *(column[row] for column in columns)] for row in columns[0])
        print_table(["", *(tagger.name for tagger in taggers)], cells)
    if options.chart:
        _draw(taggers, options.tuning, options.chart)


def _on_human_text(tagger: ScoringAdapter, tuning: bool) -> Iterator[tuple[str, str]]:
    table = da.benchmark(da.Corpus(sets.meddocan(tuning)), tagger).benchmark
    totals = table[table["label"] == "all"].set_index("measure")
    for measure, rate in (("typed", "f1"), ("token", "recall"), ("token", "precision")):
        value, low, high = (totals[rate + end][measure] for end in ("", "_low", "_high"))
        yield f"MEDDOCAN, {measure} {rate}", f"{value:.4f} ({low:.3f}–{high:.3f})"

    sentences = sets.meddoplace(tuning)
    places = Tokens.of(sets.only(sentences, lambda label, _: label in sets.NAMED_PLACES), tagger)
    yield "MEDDOPLACE, words of named places hidden", _share(places.is_hidden[places.is_gold])
    named = places.is_gold & [word[0].isupper() for word in places.words]
    yield "The same, words with a capital", _share(places.is_hidden[named])
    peoples = sets.only(sentences, lambda label, _: label == "COMUNIDAD")
    yield "MEDDOPLACE, words of nationalities and communities hidden", _recall(peoples, tagger)

    each_job = [
        replace(note, spans=(span,)) for note in sets.meddoprof(tuning) for span in note.spans
    ]
    jobs = Tokens.of(each_job, tagger)
    touched = np.bincount(jobs.notes, jobs.is_gold & jobs.is_hidden) > 0
    yield "MEDDOPROF, occupations with any word hidden", _share(touched)

    # What its authors wrote in lower case is seldom a name or a place, but for words such as `del`.
    notes = [note for note in sets.nubes(tuning) if len(note.text.upper()) == len(note.text)]
    lower = np.array(
        [
            len(word) > 3 and word.isalpha() and word.islower()
            for word in Tokens.of(notes, tagger).words
        ]
    )
    capitals = [replace(note, text=note.text.upper()) for note in notes]
    hidden = Tokens.of(capitals, tagger, but=_ORDINARY_LOOKING).is_hidden
    yield (
        "NUBes put in capitals, its lower-case words hidden as a name or place",
        _percent(hidden[lower]),
    )


def _on_model_written_text(tagger: ScoringAdapter, tuning: bool) -> Iterator[tuple[str, str]]:
    yield "News, words of people's names hidden", _recall(sets.written("news", tuning), tagger)
    yield "Forms, words of identifiers hidden", _recall(sets.written("forms", tuning), tagger)
    referrals = Tokens.of(sets.written("referrals", tuning), tagger)
    yield "Referrals, words of identifiers hidden", _share(referrals.is_hidden[referrals.is_gold])
    yield "Referrals, other words hidden", _percent(referrals.is_hidden[~referrals.is_gold])
    for title, notes in _free_text(tuning).items():
        names = sets.only(notes, lambda label, _: label in sets.NAMES)
        tokens = Tokens.of(notes, tagger)
        yield f"{title}, words of names hidden", _recall(names, tagger)
        yield f"{title}, words of identifiers hidden", _share(tokens.is_hidden[tokens.is_gold])
        yield f"{title}, precision", _share(tokens.is_gold[tokens.is_hidden])

    sentences = sets.hard_sentences()
    tokens = Tokens.of(sentences, tagger)
    has_gold = np.array([bool(note.spans) for note in sentences])[tokens.notes]
    wrong = np.where(has_gold, tokens.is_gold & ~tokens.is_hidden, tokens.is_hidden)
    yield "Hard sentences failed", f"{len(set(tokens.notes[wrong]))} of {len(sentences)}"


def _at_equal_cost(tagger: ScoringAdapter, tuning: bool) -> Iterator[tuple[str, str]]:
    for title, notes in _wholly_marked(tuning).items():
        tokens = Tokens.of(notes, tagger)
        missed = tokens.missed_at(_COST)
        yield (
            f"{title}, misses at {_COST:.0%} of ordinary words hidden",
            f"{missed.sum()} of {len(missed):,}",
        )
        sure = tokens.probabilities[tokens.is_gold & ~tokens.is_hidden] < 0.0003
        yield f"{title}, misses with a probability under 0.0003", f"{sure.sum()} of {len(sure)}"


def _free_text(tuning: bool) -> dict[str, list[da.Note]]:
    notes = sets.free_text(tuning)
    lowered = [replace(note, text=note.text.lower()) for note in notes]
    return {"Free text": notes, "Free text in lower case": lowered}


def _wholly_marked(tuning: bool) -> dict[str, list[da.Note]]:
    written = [*sets.written("forms", tuning), *sets.written("referrals", tuning)]
    return {
        "MEDDOCAN": sets.meddocan(tuning),
        "Model-written notes": sets.free_text(tuning) + written,
    }


def _recall(notes: Sequence[da.Note], tagger: ScoringAdapter) -> str:
    tokens = Tokens.of(notes, tagger)
    return _share(tokens.is_hidden[tokens.is_gold])


def _share(flags: Flags) -> str:
    return f"{flags.mean():.3f} of {len(flags):,}"


def _percent(flags: Flags) -> str:
    return f"{flags.mean():.2%} of {len(flags):,}"


def _draw(taggers: Sequence[ScoringAdapter], tuning: bool, path: Path) -> None:
    """For bins of tokens, the share that are identifiers against their mean probability."""
    from matplotlib.figure import Figure

    figure = Figure((9, 4.4), layout="constrained")
    corpora = _wholly_marked(tuning)
    for axes, (title, notes) in zip(figure.subplots(1, 2), corpora.items(), strict=True):
        limits = (1e-6, 1 - 1e-5)
        axes.plot(limits, limits, color="0.6", linestyle="--", label="a perfect fit")
        for tagger, marker in zip(taggers, "os^v", strict=False):
            tokens = Tokens.of(notes, tagger)
            bins = np.digitize(tokens.probabilities, _BINS[1:-1])
            members = [bins == each for each in np.unique(bins)]
            said = np.clip([tokens.probabilities[each].mean() for each in members], *limits)
            tests = [
                binomtest(int(tokens.is_gold[each].sum()), int(each.sum())) for each in members
            ]
            # A logit axis has no place for none or all, so such a bin gets its interval alone.
            shares = [t.statistic if 0 < t.k < t.n else np.nan for t in tests]
            (line,) = axes.plot(said, shares, marker=marker, label=tagger.name)
            intervals = np.clip([t.proportion_ci(method="wilson") for t in tests], *limits)
            axes.vlines(said, *intervals.T, color=line.get_color())
        ticks = [1e-5, 1e-3, 0.1, 0.5, 0.9, 0.999]
        axes.set(title=title, xscale="logit", yscale="logit", xlabel="Probability given")
        axes.set_ylabel("Share of those words that are identifiers")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(ticks, [np.format_float_positional(tick) for tick in ticks])
        axes.minorticks_off()
        axes.legend()
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    main()
