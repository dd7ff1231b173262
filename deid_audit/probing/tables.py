"""From each system's outcomes to the rows of the result."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import nan
from statistics import fmean

from deid_audit.defaults import MIN_PATIENTS
from deid_audit.identifiers import shipped_lists
from deid_audit.metrics import Comparison, Margin, Question, compare_levels, judge, recall_interval
from deid_audit.probing.rendering import NAME_PARTS, PARTS
from deid_audit.probing.scoring import Outcome, as_level
from deid_audit.probing.settings import ProbeSettings
from deid_audit.results import FactorRow, NameRow, OptionalText, PartRow, ProbeRow, TableRow

# Fewer templates or names than this are not tested, as with patients in an audit.
LEAST_SIZE = MIN_PATIENTS

# These show a name as its list writes it, in an unchanged template.
_NAME_FACTORS = ("name-origin", "name-sex", "name-frequency")

Cells = Mapping[tuple[str, str], Sequence[Outcome]]


def probe_tables(
    outcomes: Mapping[str, Sequence[Outcome]], settings: ProbeSettings
) -> dict[str, list[TableRow]]:
    """Make the rows of every table, from the outcomes of each system by its name."""
    tables: dict[str, list[TableRow]] = defaultdict(list)
    for system, found in outcomes.items():
        cells: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
        for outcome in found:
            cells[outcome.probe.factor, outcome.probe.level].append(outcome)
        probes = _probe_rows(system, cells, settings)
        tables["probes"] += probes
        tables["factors"] += _factor_rows(system, probes)
        tables["parts"] += _part_rows(system, cells)
        tables["names"] += _name_rows(system, found)
    return tables


def _probe_rows(system: str, cells: Cells, settings: ProbeSettings) -> list[ProbeRow]:
    """List each factor's levels, its reference first. All the comparisons are one family."""
    levels = {key: as_level(outcomes) for key, outcomes in cells.items()}
    margin = Margin(-settings.margin, settings.margin)
    references, compared, questions = [], [], []
    for key, level in levels.items():
        factor, name = key
        reference = levels[factor, settings.reference_of(factor)]
        low, high = recall_interval(level)
        row = ProbeRow(
            system=system,
            factor=factor,
            level=name,
            reference=settings.reference_of(factor),
            recall=level.recall,
            recall_low=low,
            recall_high=high,
            reference_recall=reference.recall,
            templates=len(set(level.templates)),
            names=len({each for outcome in cells[key] for each in outcome.probe.names}),
            notes=len(level.tokens),
            notes_exposed=int((level.hidden < level.tokens).sum()),
            tp=int(level.hidden.sum()),
            fn=int((level.tokens - level.hidden).sum()),
        )
        if level is reference:
            references.append(row)
            continue
        compared.append(row)
        if min(level.size, reference.size) < LEAST_SIZE:
            untested = Comparison(level.recall - reference.recall)
            questions.append(Question(key, untested, margin, is_too_small=True))
        else:
            questions.append(Question(key, compare_levels(level, reference), margin))
    judged = [row.answered(answer) for row, answer in zip(compared, judge(questions), strict=True)]
    factors = [factor for factor, _ in cells]
    return sorted(references + judged, key=lambda row: factors.index(row.factor))


def _factor_rows(system: str, probes: Sequence[ProbeRow]) -> Iterator[FactorRow]:
    for factor in dict.fromkeys(row.factor for row in probes):
        levels = [row for row in probes if row.factor == factor]
        pooled = sum(row.tp for row in levels) / sum(row.tp + row.fn for row in levels)
        recalls = [row.recall for row in levels]
        yield FactorRow(
            system=system,
            factor=factor,
            levels=len(levels),
            pooled_recall=pooled,
            mean_absolute_gap=fmean(abs(recall - pooled) for recall in recalls),
            spread=max(recalls) - min(recalls),
            best_level=_only_level(levels, max(recalls)),
            worst_level=_only_level(levels, min(recalls)),
        )


def _only_level(levels: Sequence[ProbeRow], recall: float) -> OptionalText:
    found = [row.level for row in levels if row.recall == recall]
    return found[0] if len(found) == 1 else nan


def _part_rows(system: str, cells: Cells) -> Iterator[PartRow]:
    for (factor, level), outcomes in cells.items():
        tp: Counter[str] = Counter()
        fn: Counter[str] = Counter()
        for each in outcomes:
            for span, hidden, missed in zip(
                each.probe.scored, each.hidden, each.missed, strict=True
            ):
                tp[span.label] += int(hidden)
                fn[span.label] += int(missed)
        for part in PARTS:
            if tokens := tp[part] + fn[part]:
                yield PartRow(
                    system=system,
                    factor=factor,
                    level=level,
                    part=part,
                    tp=tp[part],
                    fn=fn[part],
                    recall=tp[part] / tokens,
                )


def _name_rows(system: str, outcomes: Sequence[Outcome]) -> Iterator[NameRow]:
    """Rank the names that leaked, copying them from the shipped lists and never from a note."""
    shipped = {
        (level, name.upper()): name
        for level, names in shipped_lists().items()
        for name in names.spellings
    }
    mentions: Counter[tuple[str, str, str]] = Counter()
    leaks: Counter[tuple[str, str, str]] = Counter()
    for outcome in outcomes:
        probe = outcome.probe
        for span, missed in zip(probe.scored, outcome.missed, strict=True):
            name = shipped.get((probe.shipped_list, probe.note.text[span.start : span.end].upper()))
            if name and span.label in NAME_PARTS and probe.factor in _NAME_FACTORS:
                mentions[name, probe.shipped_list, span.label] += 1
                leaks[name, probe.shipped_list, span.label] += bool(missed)
    # Two more mentions keep a name that failed its only trial from heading the list.
    for key in sorted(+leaks, key=lambda key: (-leaks[key] / (mentions[key] + 2), key)):
        name, name_list, part = key
        yield NameRow(
            system=system,
            name=name,
            name_list=name_list,
            part=part,
            mentions=mentions[key],
            missed=leaks[key],
            miss_rate=leaks[key] / mentions[key],
        )
