"""How often the probe's test and interval are wrong, beside two simpler tests.

First, a real tagger reads a pool of notes once, and each trial compares two random halves of one
name list, which differ by chance alone. Then simulated taggers, whose true gap is known, give the
coverage and the power, and taggers with planted faults how often a level is wrongly called within
the margin. Run: python -m benchmarks.probe_calibration [SPEC...]
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np
from scipy.special import expit, ndtr
from scipy.stats import ttest_1samp

from benchmarks.markdown import print_table
from benchmarks.probe_results import BASELINES, saved_spans
from deid_audit.anonymizers import Adapter, as_adapters
from deid_audit.core import Corpus, token_bounds
from deid_audit.defaults import MARGIN
from deid_audit.identifiers import NameList
from deid_audit.metrics import ALPHA, Comparison, Floats, Level, compare_levels
from deid_audit.probing import ProbeSettings
from deid_audit.probing.design import make_probes
from deid_audit.probing.name_lists import origin_lists
from deid_audit.probing.notes import ProbeNote
from deid_audit.probing.scoring import Outcome, as_level, checked_coverage, score
from deid_audit.probing.templates import Template, shipped_templates
from deid_audit.running import Execution

TRIALS = 1000
LISTS = ("castilian", "andean-and-mapuche", "west-african", "chinese")
NOTES_A_TEMPLATE = 4
# The default probe's 32 levels and 24 parts. The correction is harshest where only one has a gap.
COMPARISONS = 56

# The mean log odds of a miss in the level and in the reference; then the standard deviations of
# what a name, a template, a template at one level, and a single note add to them.
SCENARIOS = {
    "Few misses, no gap": (-6.2, -6.2, 1.0, 1.0, 0.5, 1.0),
    "Many misses, no gap": (-1.5, -1.5, 1.5, 1.5, 0.5, 1.0),
    "A few names always fail, no gap": (-12.0, -12.0, 6.0, 0.5, 0.0, 0.5),
    "Spread-out misses, a gap": (-4.7, -6.2, 1.0, 1.0, 0.5, 1.0),
    "Spread-out misses, a perfect reference": (-5.0, -30.0, 1.0, 1.0, 0.5, 1.0),
    "A few names always fail, a perfect reference": (-12.0, -60.0, 6.0, 0.5, 0.0, 0.5),
}
# The factor and level of a planted fault, and whether it strikes whole values or whole templates.
FAULTS = {
    "Basque names": ("name-origin", "basque", "value"),
    "Chinese names": ("name-origin", "chinese", "value"),
    "Rare names": ("name-frequency", "rare", "value"),
    "Women's first names": ("name-sex", "female", "value"),
    "Ages in words": ("age-form", "words", "value"),
    "Templates, with Basque names": ("name-origin", "basque", "template"),
    "Templates, with ages in days": ("age-form", "days", "template"),
}
# The second is the margin itself, and the last a gap well inside it.
ONE_IN = (30, 50, 500)


def tagged_pool(
    spec: str | Adapter, level: str, templates: Sequence[Template], repeats: int
) -> list[Outcome]:
    """So many notes that enough of them hold only the names of any one half."""
    settings = ProbeSettings(vary={"name-origin": ("catalan",)}, reference={"name-origin": level})
    made, _ = make_probes(templates, {}, settings.model_copy(update={"repeats": repeats}))
    wanted = [probe for probe in made if probe.level == level]
    if isinstance(spec, str) and spec in BASELINES:
        spec = saved_spans(spec, Corpus(probe.note for probe in wanted))
    (system,) = as_adapters(spec)
    checked_coverage(system, wanted)
    return score(wanted, [system], Execution())[system.name]


def halves(pool: Sequence[Outcome], names: NameList, random: Random) -> tuple[Level, Level]:
    """For each template, equally many notes of each half."""
    first_half = {
        name
        for part in (names.female, names.male, names.surnames)
        for name in random.sample(part, len(part) // 2)
    }
    by_template: defaultdict[str, tuple[list[Outcome], ...]] = defaultdict(lambda: ([], []))
    for outcome in pool:
        if len(sides := {name in first_half for name in outcome.probe.names}) == 1:
            by_template[outcome.probe.template][sides.pop()].append(outcome)
    chosen: tuple[list[Outcome], ...] = ([], [])
    for both in by_template.values():
        for kept, found in zip(chosen, both, strict=True):
            kept += random.sample(found, min(NOTES_A_TEMPLATE, *map(len, both)))
    return as_level(chosen[0]), as_level(chosen[1])


def token_p(level: Level, reference: Level) -> float:
    totals = np.array([level.tokens.sum(), reference.tokens.sum()])
    pooled = (level.hidden.sum() + reference.hidden.sum()) / totals.sum()
    error = np.sqrt(pooled * (1 - pooled) * (1 / totals).sum())
    return float(2 * ndtr(-abs(level.recall - reference.recall) / error)) if error else 1.0


def template_p(level: Level, reference: Level) -> float:
    pulls: defaultdict[object, float] = defaultdict(float)
    for sign, side in ((1, level), (-1, reference)):
        for template, residual in zip(side.templates, side.residuals, strict=True):
            pulls[template] += sign * residual
    values = np.array(list(pulls.values())) * len(pulls) + level.recall - reference.recall
    return float(ttest_1samp(values, 0).pvalue) if values.std() > 1e-12 else 1.0


TESTS: dict[str, Callable[[Level, Level], float]] = {
    "Tokens": token_p,
    "Paired by template": template_p,
    "Templates and names": lambda level, reference: compare_levels(level, reference).p,
}


def simulated(scenario: Sequence[float], trials: int) -> Iterator[tuple[Level, Level]]:
    """The default notes of two origins, with new effects for names and templates each time."""
    settings = ProbeSettings(vary={"name-origin": ("basque",)})
    made, _ = make_probes(shipped_templates(), {}, settings)
    sides = [_Simulator([p for p in made if p.level == level]) for level in ("basque", "castilian")]
    random = np.random.default_rng(0)
    name, template, interaction, note = scenario[2:]
    for _ in range(trials):
        shared = random.normal(0, template, len(shipped_templates()))
        level, reference = (
            side.draw(
                mean + shared + random.normal(0, interaction, len(shared)), name, note, random
            )
            for side, mean in zip(sides, scenario[:2], strict=True)
        )
        yield level, reference


class _Simulator:
    """Each word of a name is one token, which is missed with its own chance."""

    def __init__(self, probes: Sequence[ProbeNote]) -> None:
        words = np.array([len(probe.names) for probe in probes], float)
        self._perfect = replace(as_level(list(map(_perfect, probes))), tokens=words)
        self._note = np.repeat(np.arange(len(probes)), [len(probe.names) for probe in probes])
        self._name = np.unique([n for p in probes for n in p.names], return_inverse=True)[1]
        self._template = np.unique([p.template for p in probes], return_inverse=True)[1][self._note]

    def draw(
        self, by_template: Floats, name: float, note: float, rng: np.random.Generator
    ) -> Level:
        log_odds = (
            by_template[self._template]
            + rng.normal(0, name, self._name.max() + 1)[self._name]
            + rng.normal(0, note, self._note.max() + 1)[self._note]
        )
        is_hidden = rng.random(len(log_odds)) > expit(log_odds)
        return replace(self._perfect, hidden=np.bincount(self._note, is_hidden).astype(float))


def faulty(factor: str, level: str, unit: str, one_in: int, trials: int) -> list[Comparison]:
    """Compare a perfect reference with a level at which some values or templates always fail."""
    made, _ = make_probes(shipped_templates(), {}, ProbeSettings(vary={factor: (level,)}))
    ours, theirs = ([_perfect(p) for p in made if (p.level == level) == side] for side in (1, 0))
    perfect, reference = as_level(ours), as_level(theirs)
    spans = [(n, each.probe, span) for n, each in enumerate(ours) for span in each.probe.scored]
    units = [
        p.template if unit == "template" else p.note.text[s.start : s.end].upper()
        for _, p, s in spans
    ]
    which, notes = np.unique(units, return_inverse=True)[1], [n for n, _, _ in spans]
    tokens, random = np.concatenate([each.hidden for each in ours]), np.random.default_rng(0)
    found = []
    for _ in range(trials):
        works = random.random(which.max() + 1) > 1 / one_in
        hidden = np.bincount(notes, tokens * works[which]).astype(float)
        found.append(compare_levels(replace(perfect, hidden=hidden), reference))
    return found


def _perfect(probe: ProbeNote) -> Outcome:
    texts = (probe.note.text[span.start : span.end] for span in probe.scored)
    tokens = np.array([len(token_bounds(text)[0]) for text in texts], np.int32)
    return Outcome(probe, tokens, 0 * tokens)


def within_margin(found: Sequence[Comparison]) -> float:
    return float(np.mean([max(-each.low, each.high) <= MARGIN for each in found]))


def true_gap(scenario: Sequence[float]) -> float:
    noise = np.random.default_rng(0).normal(0, np.linalg.norm(scenario[2:]), 10**6)
    return float(expit(scenario[1] + noise).mean() - expit(scenario[0] + noise).mean())


def _rejections(pairs: Sequence[tuple[Level, Level]]) -> list[str]:
    return [f"{np.mean([test(*pair) < ALPHA for pair in pairs]):.1%}" for test in TESTS.values()]


def print_halves(spec: str) -> None:
    rows = []
    for level in LISTS:
        names, random = origin_lists()[level], Random(0)
        pool = tagged_pool(spec, level, shipped_templates(), repeats=5 * names.surname_count)
        pairs = [halves(pool, names, random) for _ in range(TRIALS)]
        rows.append([f"`{level}`", f"{as_level(pool).recall:.3f}", *_rejections(pairs)])
    print_table(["Halves of", f"Recall of `{spec}`", *TESTS], rows)


def print_simulations() -> None:
    rows = []
    for title, scenario in SCENARIOS.items():
        pairs, truth = list(simulated(scenario, TRIALS)), true_gap(scenario)
        found = [compare_levels(*pair) for pair in pairs]
        coverage = np.mean([each.low <= truth <= each.high for each in found])
        alone = np.mean([each.p < ALPHA / COMPARISONS for each in found])
        shares = (f"{each:.1%}" for each in (alone, coverage, within_margin(found)))
        rows.append([title, f"{truth:.3f}", *_rejections(pairs), *shares])
    last = ["Corrected", "Interval covers", "Within margin"]
    print_table(["Simulated tagger", "True gap", *TESTS, *last], rows)


def print_faults() -> None:
    rows = []
    for title, fault in FAULTS.items():
        cells = [f"{within_margin(faulty(*fault, one_in, TRIALS // 2)):.1%}" for one_in in ONE_IN]
        rows.append([title, *cells])
    print_table(["The tagger always fails on", *(f"1 in {n}" for n in ONE_IN)], rows)


def main() -> None:
    for spec in sys.argv[1:] or ["builtin", "presidio"]:
        print_halves(spec)
    print_simulations()
    print_faults()


if __name__ == "__main__":
    main()
