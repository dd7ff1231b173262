"""The settings of a benchmark, checked before any work starts."""

from typing import Any

from pydantic import Field, field_validator

from deid_audit.auditing import AuditSettings

THRESHOLDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, *(n / 10 for n in range(1, 10)), 0.95, 0.99)

_RECORDED = {"by", "age_bands", "min_patients", "skip_invalid", "sex_m", "label_map", "threshold"}


class BenchmarkSettings(AuditSettings):
    """An audit's, with groups optional. Margins and references play no part."""

    needs_attribute = False

    label_map: dict[str, str] = Field(default_factory=dict)

    @property
    def thresholds(self) -> list[float]:
        return sorted({*THRESHOLDS, *(() if self.threshold is None else (self.threshold,))})

    def recorded(self) -> dict[str, Any]:
        return {name: value for name, value in super().recorded().items() if name in _RECORDED}

    @field_validator("label_map")
    @classmethod
    def _one_step(cls, value: dict[str, str]) -> dict[str, str]:
        for old, new in value.items():
            if not old or not new:
                raise ValueError("a label is empty; write FROM=TO")
            if value.get(new, new) != new:
                raise ValueError(
                    f"{old} becomes {new}, which becomes {value[new]}; map each label to its "
                    "final name"
                )
        return value
