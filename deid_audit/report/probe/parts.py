"""A probe part by part: the identity number, the phone, the surname and so on.

A level's recall pools its parts, so one that is always hidden can mask one that never is.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from deid_audit.metrics import GAP
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, listed, message, say
from deid_audit.report.numbers import Format, column, out_of, percent
from deid_audit.report.probe.names import PARTS, level, part
from deid_audit.results import PartRow, ProbeResult, ProbeRow, rows_of

_MOST_LEVELS = 8
_UNEVEN_FROM = 0.25


class Leak(NamedTuple):
    """How much of a part stays visible, and what a report says of that."""

    # Its class in the style sheet.
    name: str
    headline: str
    advice: str


MOST = Leak(
    "most",
    message("{system} left more than half of these visible."),
    message("Hide these by other means: most of them stay visible."),
)
SOME = Leak(
    "some",
    message("{system} left between a tenth and half of these visible."),
    message("Do not rely on the anonymizer alone for these: a tenth or more stays visible."),
)
LEAKS = (MOST, SOME)


class Grid(NamedTuple):
    """Levels by parts, for the factors that score the same parts."""

    parts: tuple[str, ...]
    # For each factor and level, a row of `parts.csv` for each part; None if no note had it.
    rows: dict[tuple[str, str], list[PartRow | None]]

    def visible_format(self) -> Format:
        return column(
            percent, (1 - row.recall for rows in self.rows.values() for row in rows if row)
        )


def leak_of(row: PartRow) -> Leak | None:
    if row.fn > row.tp:
        return MOST
    return SOME if 10 * row.fn >= row.tp + row.fn else None


def leaking_rows(result: ProbeResult, system: str, leak: Leak) -> list[PartRow]:
    return [row for row in rows_of(result.parts, PartRow, system=system) if leak_of(row) is leak]


def scored_parts(result: ProbeResult, factor: str) -> tuple[str, ...]:
    return tuple(_by_part(rows_of(result.parts, PartRow, factor=factor)))


def part_grids(result: ProbeResult, system: str) -> list[Grid]:
    """Lay out the factors that pool several parts, those with the most parts first."""
    found = {(r.factor, r.level, r.part): r for r in rows_of(result.parts, PartRow, system=system)}
    grids: dict[tuple[str, ...], Grid] = {}
    for row in rows_of(result.probes, ProbeRow, system=system):
        if len(parts := scored_parts(result, row.factor)) > 1:
            cells = [found.get((row.factor, row.level, name)) for name in parts]
            grids.setdefault(parts, Grid(parts, {})).rows[row.factor, row.level] = cells
    return sorted(grids.values(), key=lambda grid: -len(grid.parts))


def part_findings(result: ProbeResult, system: str) -> Iterator[Finding]:
    """Say which parts stay visible, and at which levels, whether or not the levels differ."""
    for leak in LEAKS:
        by_part = _by_part(leaking_rows(result, system, leak))
        if details := tuple(_figures(result, rows) for rows in by_part.values()):
            yield Finding("leak", say(leak.headline, system=system), details)


def uneven_parts(result: ProbeResult, system: str) -> list[str]:
    """Qualify "no gap found": a test that pools the parts can pass over a difference in one."""
    uneven = []
    for factor in result.settings["vary"]:
        by_part = _by_part(rows_of(result.parts, PartRow, system=system, factor=factor))
        for name, rows in by_part.items() if len(by_part) > 1 else ():
            is_pooled = not any(isinstance(row.verdict, str) for row in rows)
            recalls = [row.recall for row in rows]
            if is_pooled and max(recalls) - min(recalls) >= _UNEVEN_FROM:
                uneven.append(part(name))
    sentence = say(
        "But the tests pool the parts, and these differ widely between cases: {parts}.",
        parts=listed(dict.fromkeys(uneven)),
    )
    return [sentence] if uneven else []


def parts_and_levels(result: ProbeResult, rows: Iterable[PartRow], most: int = 0) -> str:
    """Name the parts of one system's `rows`, each with its levels unless that is all of them.

    With `most`, only so many levels are named, the worst.
    """
    named = []
    for name, found in _by_part(rows).items():
        shown = sorted(found, key=lambda row: row.recall) if 0 < most < len(found) else found
        levels = listed((level(row.level) for row in shown), most or len(found))
        named.append(part(name) if _is_every_level(result, found) else f"{part(name)} ({levels})")
    return "; ".join(named)


def parts_behind(result: ProbeResult, gap: ProbeRow) -> list[tuple[PartRow, PartRow]]:
    """Find the parts behind a level's gap, as the level's row and the reference's.

    They are those with a gap of their own, or else those that differ the way that `gap` does. Of
    these, the ones inside the margin are left out, unless all are. A gap can have none: levels
    differ in how many words each part has, and so in its weight.
    """
    ours, theirs = (
        _by_part(rows_of(result.parts, PartRow, system=gap.system, factor=gap.factor, level=name))
        for name in (gap.level, gap.reference)
    )
    pairs = [(ours[name][0], theirs[name][0]) for name in ours if name in theirs]
    if found := [pair for pair in pairs if pair[0].verdict == GAP]:
        return found
    sizes = [(row.recall - other.recall) * (1 if gap.gap > 0 else -1) for row, other in pairs]
    least = min(result.settings["margin"], max(sizes, default=0))
    return [pair for pair, size in zip(pairs, sizes, strict=True) if size > 0 and size >= least]


def deciding_row(result: ProbeResult, row: ProbeRow) -> ProbeRow | PartRow:
    """Find the tested part with the level's verdict and the largest gap, or else keep the level."""
    parts = rows_of(result.parts, PartRow, system=row.system, factor=row.factor, level=row.level)
    alike = [each for each in parts if each.verdict == row.verdict or each.part == row.decided_by]
    return max(alike, key=lambda each: abs(each.gap)) if alike else row


def _by_part(rows: Iterable[PartRow]) -> dict[str, list[PartRow]]:
    found: dict[str, list[PartRow]] = {name: [] for name in PARTS}
    for row in rows:
        found[row.part].append(row)
    return {name: each for name, each in found.items() if each}


def _is_every_level(result: ProbeResult, rows: Sequence[PartRow]) -> bool:
    return len(rows) == len(
        rows_of(result.parts, PartRow, system=rows[0].system, part=rows[0].part)
    )


def _figures(result: ProbeResult, rows: Sequence[PartRow]) -> str:
    name = capitalized(part(rows[0].part))
    if _is_every_level(result, rows):
        return say("{part}, in every case probed: {share}.", part=name, share=_visible(rows))
    worst_first = sorted(rows, key=lambda row: row.recall)
    cases = (f"{level(row.level)}, {_visible([row])}" for row in worst_first)
    return f"{name}: {listed(cases, _MOST_LEVELS, '; ')}."


def _visible(rows: Sequence[PartRow]) -> str:
    missed, words = sum(row.fn for row in rows), sum(row.tp + row.fn for row in rows)
    return say("{share} ({some} words)", share=percent(missed / words), some=out_of(missed, words))
