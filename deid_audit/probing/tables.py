"""From each system's outcomes to the rows of the result."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import nan
from statistics import fmean

from deid_audit.core import ALL
from deid_audit.defaults import MIN_PATIENTS
from deid_audit.metrics import (
    GAP,
    INCONCLUSIVE,
    WITHIN_MARGIN,
    Answer,
    Comparison,
    Level,
    Margin,
    Question,
    compare_levels,
    judge,
    recall_interval,
)
from deid_audit.probing.name_lists import probe_lists
from deid_audit.probing.rendering import NAME_PARTS, PARTS
from deid_audit.probing.scoring import Outcome, as_level, only_part
from deid_audit.probing.settings import ProbeSettings
from deid_audit.results import FactorRow, NameRow, OptionalText, PartRow, ProbeRow, TableRow

# Fewer templates or names than this are not tested, as with patients in an audit.
LEAST_SIZE = MIN_PATIENTS

# These show a name as its list writes it, in an unchanged template.
_NAME_FACTORS = ("name-origin", "name-sex", "name-frequency")

Cells = Mapping[tuple[str, str], Sequence[Outcome]]
# By factor, level and part. The part is ALL for a level's pooled recall.
Answers = Mapping[tuple[str, str, str], Answer]


def probe_tables(
    outcomes: Mapping[str, Sequence[Outcome]], settings: ProbeSettings
) -> dict[str, list[TableRow]]:
    """Make the rows of every table, from the outcomes of each system by its name."""
    tables: dict[str, list[TableRow]] = defaultdict(list)
    for system, found in outcomes.items():
        cells: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
        for outcome in found:
            cells[outcome.probe.factor, outcome.probe.level].append(outcome)
        levels = {key: as_level(each) for key, each in cells.items()}
        answers = _answers(cells, levels, settings)
        probes = _probe_rows(system, cells, levels, answers, settings)
        tables["probes"] += probes
        tables["factors"] += _factor_rows(system, probes)
        tables["parts"] += _part_rows(system, cells, answers)
        tables["names"] += _name_rows(system, found)
    return tables


def _answers(
    cells: Cells, levels: Mapping[tuple[str, str], Level], settings: ProbeSettings
) -> Answers:
    """Test each level against its reference, and correct the tests together.

    Where a factor swaps several identifiers, each is also tested alone, since one that is always
    hidden can mask one that never is. A first name and a surname are one identifier.
    """
    sides = {(*key, ALL): level for key, level in levels.items()}
    for key, outcomes in cells.items():
        parts = {span.label for each in outcomes for span in each.probe.scored} - set(NAME_PARTS)
        for part in sorted(parts) if len(parts) > 1 else ():
            sides[*key, part] = as_level(only_part(outcomes, part))
    margin = Margin(-settings.margin, settings.margin)
    questions = {}
    for (factor, name, part), level in sides.items():
        reference = sides.get((factor, settings.reference_of(factor), part))
        if reference is None or reference is level:
            continue
        is_small = min(level.size, reference.size) < LEAST_SIZE
        found = (
            Comparison(level.recall - reference.recall)
            if is_small
            else compare_levels(level, reference)
        )
        key_of_test = factor, name, part
        questions[key_of_test] = Question(key_of_test, found, margin, is_too_small=is_small)
    # `damage` often has sure gaps, which would loosen the correction of the other factors.
    # So those are judged again without it, and that answer stands.
    others = {key: question for key, question in questions.items() if key[0] != "damage"}
    return {
        key: answer
        for family in (questions, others)
        for key, answer in zip(family, judge(list(family.values())), strict=True)
    }


def _judged(row: ProbeRow, answers: Answers) -> ProbeRow:
    """Give a level its verdict: a gap in any part is a gap, and the margin must hold for each."""
    parts = {p: answers[k] for p in PARTS if (k := (row.factor, row.level, p)) in answers}
    row = row.answered(answers[row.factor, row.level, ALL])
    gaps = [part for part, each in parts.items() if each.verdict == GAP]
    if gaps and row.verdict != GAP:
        return replace(row, verdict=GAP, decided_by=max(gaps, key=lambda p: abs(parts[p].gap)))
    undecided = [part for part, each in parts.items() if each.verdict != WITHIN_MARGIN]
    if undecided and row.verdict == WITHIN_MARGIN:
        widest = max(undecided, key=lambda p: abs(parts[p].gap))
        return replace(row, verdict=INCONCLUSIVE, decided_by=widest)
    return row


def _probe_rows(
    system: str,
    cells: Cells,
    levels: Mapping[tuple[str, str], Level],
    answers: Answers,
    settings: ProbeSettings,
) -> list[ProbeRow]:
    """List each factor's levels, its reference first."""
    references, compared = [], []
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
        else:
            compared.append(_judged(row, answers))
    factors = [factor for factor, _ in cells]
    return sorted(references + compared, key=lambda row: factors.index(row.factor))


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


def _part_rows(system: str, cells: Cells, answers: Answers) -> Iterator[PartRow]:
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
                row = PartRow(
                    system=system,
                    factor=factor,
                    level=level,
                    part=part,
                    tp=tp[part],
                    fn=fn[part],
                    recall=tp[part] / tokens,
                )
                answer = answers.get((factor, level, part))
                yield row.answered(answer) if answer else row


def _name_rows(system: str, outcomes: Sequence[Outcome]) -> Iterator[NameRow]:
    """Rank the names that leaked, copying them from the shipped lists and never from a note."""
    shipped = {
        (level, name.upper()): name
        for level, names in probe_lists().items()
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
