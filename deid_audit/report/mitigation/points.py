"""Looking up the arms' figures on the test set, as trained and at equal cost."""

import math
from dataclasses import replace
from typing import NamedTuple

from deid_audit.core import ALL, UNKNOWN
from deid_audit.report.language import say
from deid_audit.report.mitigation import wording
from deid_audit.report.names import OfGroup
from deid_audit.results import (
    BASELINE,
    BETTER,
    EQUAL_COST,
    OWN,
    TEST,
    THRESHOLD,
    WORSE,
    ArmThresholdRow,
    CostContrastRow,
    MitigationResult,
    PointRow,
    rows_of,
)


class Group(NamedTuple):
    attribute: str
    group: str


class Model(NamedTuple):
    """An arm at one of its operating points."""

    method: str
    point: str = EQUAL_COST


EVERYONE = Group(ALL, ALL)
BEFORE = Model(BASELINE, OWN)


class Points:
    """The tables of a result that has operating points."""

    def __init__(self, result: MitigationResult) -> None:
        self.result = result
        self.methods: list[str] = result.settings["methods"]
        self.is_at_equal_cost = wording.is_at_equal_cost(result)
        self.worst = Group(**wording.worst_served(result))
        self.after = Model(result.chosen)
        self.today: Model | None = None
        if wording.has_todays_model(result):
            # Without a threshold its two points are one, and the later has the tests.
            point = OWN if self.thresholds(THRESHOLD) else EQUAL_COST
            self.today = Model(THRESHOLD, point)
        self._rows = {
            (row.method, row.point, row.attribute, row.group, row.rate): row
            for row in rows_of(result.operating_points, PointRow, split=TEST)
        }
        # All patients come first.
        self.groups = list(dict.fromkeys(Group(r.attribute, r.group) for r in self._rows.values()))
        self.known = [each for each in self.groups if each != EVERYONE and each.group != UNKNOWN]
        self._contrasts: dict[tuple[str, Model], list[CostContrastRow]] = {}
        for row in rows_of(result.cost_contrasts, CostContrastRow):
            reference = Model(row.reference, row.reference_point)
            self._contrasts.setdefault((row.method, reference), []).append(row)

    def row(self, model: Model, group: OfGroup, rate: str = "miss_rate") -> PointRow:
        return self._rows[model.method, model.point, group.attribute, group.group, rate]

    def value(self, model: Model, group: OfGroup, rate: str = "miss_rate") -> float:
        return self.row(model, group, rate).value

    def highest(self, model: Model, rate: str) -> float:
        """Give the rate of the known group in which it is highest."""
        values = (self.value(model, each, rate) for each in self.known)
        defined = (value for value in values if not math.isnan(value))
        return max(defined, default=self.value(model, EVERYONE, rate))

    def summary(self, model: Model) -> tuple[float, float, float, float]:
        """Give the worst group's misses, everyone's, the direct ones and the highest cost."""
        return (
            self.value(model, self.worst),
            self.value(model, EVERYONE),
            self.value(model, EVERYONE, "direct_miss_rate"),
            self.highest(model, "fpr"),
        )

    def contrasts(self, method: str, reference: Model) -> list[CostContrastRow]:
        """Compare an arm at equal cost with another model. A pair is stored one way round."""
        if (method, reference) in self._contrasts or reference.point == OWN:
            return self._contrasts.get((method, reference), [])
        return list(map(_turned, self._contrasts.get((reference.method, Model(method)), [])))

    def contrast(
        self, method: str, reference: Model, group: Group, rate: str = "miss_rate"
    ) -> CostContrastRow | None:
        rows = self.contrasts(method, reference)
        return next((r for r in rows if (r.attribute, r.group, r.rate) == (*group, rate)), None)

    def verdict(self, method: str, reference: Model, group: Group) -> str | None:
        row = self.contrast(method, reference, group)
        return row.verdict if row else None

    def thresholds(self, method: str) -> list[float]:
        """List those of its seeds and folds, in rising order. It may have none."""
        rows = rows_of(self.result.thresholds, ArmThresholdRow, method=method)
        return sorted(row.threshold for row in rows if not math.isnan(row.threshold))

    def is_ruled_out(self, method: str) -> bool:
        """Whether it could not keep to the cost on dev."""
        rows = rows_of(self.result.thresholds, ArmThresholdRow, method=method)
        return self.is_at_equal_cost and not all(row.within_cost for row in rows)

    def remarks(self, method: str) -> list[str]:
        """List what a table or a chart says beside an arm's name."""
        remarks = {
            say("your model"): self.today is not None and method == self.today.method,
            say("chosen"): method == self.after.method,
            say("ruled out"): self.is_ruled_out(method),
        }
        return [text for text, applies in remarks.items() if applies]


def _turned(row: CostContrastRow) -> CostContrastRow:
    def inverse(ratio: float) -> float:
        return 1 / ratio if ratio else math.inf

    return replace(
        row,
        method=row.reference,
        reference=row.method,
        value=row.reference_value,
        reference_value=row.value,
        gap=inverse(row.gap),
        low=inverse(row.high),
        high=inverse(row.low),
        verdict={BETTER: WORSE, WORSE: BETTER}.get(row.verdict, row.verdict),
    )
