"""What a chart shows: named rows in columns of figures, intervals, bars or shades; or curves."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from deid_audit.report.charts.shapes import Point
from deid_audit.report.numbers import in_percent, short

_RATIO_LIMITS = (1.5, 2, 3, 5, 10, 20)


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Mapping[float, str]
    is_log: bool = False
    # A shaded range, such as the margin, and a line, such as "no gap".
    band: tuple[float, float] | None = None
    line: float | None = None

    def share(self, value: float) -> float:
        """From 0 at the low end to 1 at the high one, and beyond these for what does not fit."""
        if not self.is_log:
            return (value - self.low) / (self.high - self.low)
        return math.log(value / self.low, self.high / self.low) if value > 0 else -math.inf

    def holds(self, value: float) -> bool:
        return -1e-9 <= self.share(value) <= 1 + 1e-9


def difference_scale(values: Iterable[float], margin: float = 0) -> Scale:
    """Differences of proportions, in points, centred on none."""
    limit = _rounded_up(max([*map(abs, _finite(values)), 1.5 * margin]) or 0.01)
    ticks = {-limit: short(-100 * limit), 0: "0", limit: f"+{short(100 * limit)}"}
    return Scale(-limit, limit, ticks, band=(-margin, margin) if margin else None, line=0)


def ratio_scale(values: Iterable[float], margin: tuple[float, float] | None = None) -> Scale:
    """Centred on 1. It stops at twentyfold, so that one wild interval does not crush the rest."""

    def widest(ends: Iterable[float]) -> float:
        return max((max(end, 1 / end) for end in _finite(ends) if end > 0), default=1)

    seen = min(widest(values), _RATIO_LIMITS[-1])
    needed = max(seen, widest(margin or ()) ** 1.5)
    limit = next((each for each in _RATIO_LIMITS if each >= needed), math.ceil(needed))
    ticks = {tick: f"×{short(float(f'{tick:.2g}'))}" for tick in (1 / limit, 1, limit)}
    return Scale(1 / limit, limit, ticks, is_log=True, band=margin, line=1)


def share_scale(values: Iterable[float]) -> Scale:
    """Proportions, from 0 up."""
    return _percent_scale(0, _rounded_up(max(_finite(values), default=0) or 0.01))


def score_scale(values: Iterable[float], line: float | None = None) -> Scale:
    """Proportions, from 100% down."""
    return _percent_scale(1 - _rounded_up(1 - min(_finite(values), default=1) or 0.01), 1, line)


def log_share_scale(values: Iterable[float], line: float | None = None) -> Scale:
    """Proportions, over three powers of ten at most. The lowest tick stands for any below it."""
    shown = _finite([*values, *([] if line is None else [line])])
    powers = [math.log10(value) for value in shown if value > 0] or [-2]
    high = min(math.floor(max(powers)) + 1, 0)
    low = max(math.ceil(min(powers)) - 1, high - 3)
    ticks = {10.0**power: in_percent(f"{100 * 10.0**power:g}") for power in range(low, high + 1)}
    if min(shown, default=1) < 10.0**low:
        ticks[10.0**low] = f"≤{ticks[10.0**low]}"
    return Scale(10.0**low, 10.0**high, ticks, is_log=True, line=line)


def _percent_scale(low: float, high: float, line: float | None = None) -> Scale:
    ticks = {tick: in_percent(f"{100 * tick:g}") for tick in (low, (low + high) / 2, high)}
    return Scale(low, high, ticks, line=line)


def _finite(values: Iterable[float]) -> list[float]:
    return [value for value in values if math.isfinite(value)]


def _rounded_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 3, 4, 6, 8, 10) if step * unit >= value * (1 - 1e-9))


class Mark(Enum):
    """Each has a shape as well as a colour."""

    PLAIN = auto()
    REFERENCE = auto()
    WORSE = auto()
    BETTER = auto()
    WITHIN = auto()
    OPEN = auto()


@dataclass(frozen=True)
class Interval:
    """An estimate and its 95% interval, on its column's scale. What is NaN is not drawn."""

    value: float
    low: float
    high: float
    mark: Mark = Mark.PLAIN


@dataclass(frozen=True)
class Bar:
    """A value from the start of its column's scale, with its interval if that is known."""

    value: float
    low: float = float("nan")
    high: float = float("nan")


@dataclass(frozen=True)
class Shade:
    """A heat map's cell. `depth` is an index into the chart's `shades`, or None for no colour."""

    text: str
    depth: int | None
    tip: str = ""
    is_flagged: bool = False


@dataclass(frozen=True)
class Word:
    """Text in the colour of a mark."""

    text: str
    mark: Mark


Cell = str | Word | Interval | Bar | Shade


@dataclass(frozen=True)
class Column:
    heading: str = ""
    # A share of the width, against the other columns'.
    weight: float = 1
    # Needed for intervals and bars.
    scale: Scale | None = None
    # A heading shared with the neighbours that have the same one.
    panel: str = ""
    align: str = "end"
    is_slanted: bool = False


@dataclass(frozen=True)
class Row:
    label: str
    cells: Sequence[Cell]
    # A heading shared with the neighbours that have the same one.
    section: str = ""
    is_total: bool = False


@dataclass(frozen=True)
class Panel:
    """A curve, over another to compare it with, and marked points."""

    title: str
    curve: Sequence[Point]
    backdrop: Sequence[Point]
    points: Mapping[Mark, Point]


@dataclass(frozen=True)
class Chart:
    # The start of its file's name. Any text will do: it is made safe and unique.
    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    # The legend: the meaning of each mark, of the scales' band, and of each depth of shade.
    marks: Mapping[Mark, str] = field(default_factory=dict)
    band: str = ""
    shades: Sequence[str] = ()
    note: str = ""
    # In place of rows. The two columns are then the axes, across and up.
    panels: Sequence[Panel] = ()
    # The meaning of a panel's curve, and of its backdrop.
    curves: Sequence[str] = ()
