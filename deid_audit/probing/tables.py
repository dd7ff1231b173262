"""From one system's outcomes to the rows of the result."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean

from deid_audit.defaults import MIN_PATIENTS
from deid_audit.identifiers import shipped_lists
from deid_audit.metrics import (
    TOO_SMALL,
    Comparison,
    Margin,
    benjamini_hochberg,
    compare_levels,
    recall_interval,
    verdict,
)
from deid_audit.probing.rendering import NAME_PARTS, PARTS
from deid_audit.probing.scoring import Outcome, as_level
from deid_audit.probing.settings import ProbeSettings
from deid_audit.results import Row

# Fewer templates or names than this are not tested, as with patients in an audit.
LEAST_SIZE = MIN_PATIENTS

# These show a name as its list writes it, in an unchanged template.
_NAME_FACTORS = ("name-origin", "name-sex", "name-frequency")

Cells = Mapping[tuple[str, str], Sequence[Outcome]]


def system_rows(
    system: str, outcomes: Sequence[Outcome], settings: ProbeSettings
) -> dict[str, list[Row]]:
    cells: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        cells[outcome.probe.factor, outcome.probe.level].append(outcome)
    probes = _probe_rows(cells, settings)
    tables = {
        "probes": probes,
        "factors": _factor_rows(probes),
        "parts": _part_rows(cells),
        "names": _name_rows(outcomes),
    }
    return {name: [{"system": system} | row for row in rows] for name, rows in tables.items()}


def _probe_rows(cells: Cells, settings: ProbeSettings) -> list[Row]:
    levels = {key: as_level(outcomes) for key, outcomes in cells.items()}
    rows: dict[Hashable, Row] = {}
    comparisons: dict[Hashable, Comparison] = {}
    for key in sorted(levels, key=lambda key: key[1] != settings.reference_of(key[0])):
        (factor, name), level = key, levels[key]
        reference = levels[factor, settings.reference_of(factor)]
        low, high = recall_interval(level)
        rows[key] = {
            "factor": factor,
            "level": name,
            "reference": settings.reference_of(factor),
            "recall": level.recall,
            "recall_low": low,
            "recall_high": high,
            "reference_recall": reference.recall,
            "templates": len(set(level.templates)),
            "names": len({each for outcome in cells[key] for each in outcome.probe.names}),
            "notes": len(level.tokens),
            "notes_exposed": int((level.hidden < level.tokens).sum()),
            "tp": int(level.hidden.sum()),
            "fn": int((level.tokens - level.hidden).sum()),
        }
        if level is reference:
            continue
        if min(level.size, reference.size) < LEAST_SIZE:
            rows[key] |= {"gap": level.recall - reference.recall, "verdict": TOO_SMALL}
        else:
            comparisons[key] = compare_levels(level, reference)
    margin = Margin(-settings.margin, settings.margin, is_ratio=False)
    for tested, adjusted in benjamini_hochberg({k: c.p for k, c in comparisons.items()}).items():
        found = comparisons[tested]
        rows[tested] |= {"gap": found.gap, "low": found.low, "high": found.high, "p": found.p}
        rows[tested] |= {"p_adjusted": adjusted, "verdict": verdict(found, adjusted, margin)}
    factors = [factor for factor, _ in cells]
    return sorted(rows.values(), key=lambda row: factors.index(row["factor"]))


def _factor_rows(probes: Sequence[Row]) -> list[Row]:
    rows = []
    for factor in dict.fromkeys(row["factor"] for row in probes):
        levels = [row for row in probes if row["factor"] == factor]
        pooled = sum(row["tp"] for row in levels) / sum(row["tp"] + row["fn"] for row in levels)
        recalls = [row["recall"] for row in levels]
        rows.append(
            {
                "factor": factor,
                "levels": len(levels),
                "pooled_recall": pooled,
                "mean_absolute_gap": fmean(abs(row["recall"] - pooled) for row in levels),
                "spread": max(recalls) - min(recalls),
                "best_level": _only_level(levels, max(recalls)),
                "worst_level": _only_level(levels, min(recalls)),
            }
        )
    return rows


def _only_level(levels: Sequence[Row], recall: float) -> str | None:
    found = [row["level"] for row in levels if row["recall"] == recall]
    return found[0] if len(found) == 1 else None


def _part_rows(cells: Cells) -> list[Row]:
    rows = []
    for (factor, level), outcomes in cells.items():
        tp: Counter[str] = Counter()
        fn: Counter[str] = Counter()
        for each in outcomes:
            for span, hidden, missed in zip(
                each.probe.scored, each.hidden, each.missed, strict=True
            ):
                tp[span.label] += int(hidden)
                fn[span.label] += int(missed)
        rows += [
            {"factor": factor, "level": level, "part": part, "tp": tp[part], "fn": fn[part]}
            | {"recall": tp[part] / (tp[part] + fn[part])}
            for part in PARTS
            if tp[part] + fn[part]
        ]
    return rows


def _name_rows(outcomes: Sequence[Outcome]) -> list[Row]:
    """Names are copied from the shipped lists, never from a note, which may be the user's."""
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
    ranked = sorted(+leaks, key=lambda key: (-leaks[key] / (mentions[key] + 2), key))
    return [
        dict(zip(("name", "name_list", "part"), key, strict=True))
        | {"mentions": mentions[key], "missed": leaks[key], "miss_rate": leaks[key] / mentions[key]}
        for key in ranked
    ]
