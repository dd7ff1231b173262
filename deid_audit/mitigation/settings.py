"""The settings of `rebalance` and `mitigate`, checked before any work starts."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from deid_audit.auditing import AuditSettings
from deid_audit.defaults import PRECISION_MARGIN, SEEDS
from deid_audit.results import BASELINE

DEV_SHARE = 0.2

_RECORDED = ("by", "age_bands", "sex_m", "min_patients", "ratio_margin", "precision_margin")


class MitigationSettings(AuditSettings):
    # Named as its flag is, for the errors. The baseline comes first.
    method: tuple[str, ...]
    seeds: Annotated[int, Field(ge=1, le=1000)] = SEEDS
    precision_margin: Annotated[float, Field(ge=0, le=1)] = PRECISION_MARGIN
    jobs: Annotated[int, Field(ge=1)] = 1

    @classmethod
    def for_data(cls, target: str | None, by: Any, **values: Any) -> Self:
        """A table needs no attribute: its classes alone can be rebalanced."""
        return cls.checked(**values, **({"by": by} if by or target is None else {}))

    @property
    def each_seed(self) -> range:
        return range(self.seed, self.seed + self.seeds)

    def recorded(self) -> dict[str, Any]:
        audit = super().recorded()
        return {name: audit[name] for name in _RECORDED} | {
            "methods": list(self.method),
            "seeds": list(self.each_seed),
        }

    @field_validator("method", mode="before")
    @classmethod
    def _with_baseline(cls, value: Any) -> object:
        listed = [value] if isinstance(value, str) else value
        names = (name.strip() for each in listed for name in str(each).split(","))
        return tuple(dict.fromkeys([BASELINE, *names]))

    @model_validator(mode="after")
    def _seeds_fit(self) -> Self:
        if self.seed + self.seeds > 2**32:
            raise ValueError(f"--seed and --seeds together go past {2**32 - 1}")
        return self
