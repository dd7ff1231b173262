"""The settings of an audit, and those that a benchmark shares, checked before any work starts."""

import re
from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from deid_audit.core import folded, listing
from deid_audit.defaults import MARGIN, MIN_PATIENTS, PRIMARY, RATIO_MARGIN
from deid_audit.groups import GroupSettings
from deid_audit.identifiers import TIERS
from deid_audit.metrics import TWO_OR_MORE, Margin, Rate
from deid_audit.results import measured_rates
from deid_audit.settings import Seed, split_names

# Pages list the settings in this order.
_STORED_ORDER = """by primary reference age_bands threshold min_patients margin ratio_margin
    only_labels ignore_labels skip_invalid sex_m""".split()  # noqa: SIM905
_QUESTIONS = list(dict.fromkeys([PRIMARY, *TIERS.values(), *TIERS, TWO_OR_MORE]))


class CorpusSettings(GroupSettings):
    """What every run of anonymizers over annotated notes has."""

    threshold: float | None = None
    min_patients: Annotated[int, Field(ge=2)] = MIN_PATIENTS
    skip_invalid: bool = False
    seed: Seed = 0

    def recorded(self) -> dict[str, Any]:
        """Give the settings as a result stores them."""
        values = self.model_dump(mode="json", exclude={"seed"})
        values |= {"by": [",".join(names) for names in self.by], "age_bands": self.bands.names}
        return {name: values[name] for name in _STORED_ORDER if name in values} | values


class AuditSettings(CorpusSettings):
    needs_attribute = True

    reference: dict[str, str] = Field(default_factory=dict)
    margin: Annotated[float, Field(gt=0, lt=1)] = MARGIN
    ratio_margin: tuple[float, float] = RATIO_MARGIN
    only_labels: tuple[str, ...] = ()
    ignore_labels: tuple[str, ...] = ()
    primary: str = PRIMARY
    kinds: dict[str, str] = Field(default_factory=dict)
    partial_gold: bool = False
    weight: str | None = None
    design: str | None = None
    # The arguments of `AuditResult.gate` that were given.
    gates: dict[str, bool | float | str] = Field(default_factory=dict)

    @property
    def measured(self) -> list[str]:
        """The rates that can be measured. The others stay empty."""
        return measured_rates(vars(self))

    def margin_for(self, rate: Rate) -> Margin:
        if rate.compared_as_ratio:
            return Margin(*self.ratio_margin, is_ratio=True)
        return Margin(-self.margin, self.margin)

    @field_validator("reference", mode="before")
    @classmethod
    def _references(cls, value: Any, context: ValidationInfo) -> object:
        audited = {folded(name): name for name in map(",".join, context.data.get("by", ()))}
        named = {
            ",".join(split_names(attribute)): ",".join(group)
            if isinstance(group, tuple)
            else str(group)
            for attribute, group in dict(value or {}).items()
        }
        return {audited.get(folded(name), name): group for name, group in named.items()}

    @field_validator("primary", mode="before")
    @classmethod
    def _question(cls, value: Any) -> object:
        if (question := re.sub(r"[ -]", "_", folded(str(value)))) not in _QUESTIONS:
            raise ValueError(f"give one of {listing(_QUESTIONS, most=len(_QUESTIONS))}")
        return question

    @field_validator("only_labels", "ignore_labels", mode="before")
    @classmethod
    def _labels(cls, value: Any) -> object:
        listed = [value] if isinstance(value, str) else value or ()
        return tuple(dict.fromkeys(label for each in listed for label in split_names(each)))

    @field_validator("ratio_margin", mode="before")
    @classmethod
    def _ratio_ends(cls, value: Any) -> object:
        try:
            ends = [float(end) for end in split_names(value)]
        except ValueError:
            ends = []
        if len(ends) == 1 and ends[0] > 0:
            ends = sorted([ends[0], 1 / ends[0]])
        if len(ends) != 2 or not 0 < ends[0] < 1 < ends[1]:
            raise ValueError("give two ratios around 1, such as 0.8,1.25")
        return tuple(ends)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.only_labels and self.ignore_labels:
            raise ValueError("give --only-labels or --ignore-labels, not both")
        if self.weight and self.design:
            raise ValueError("give --weight or --design, not both: a design holds the weights")
        audited = [",".join(names) for names in self.by]
        for attribute in self.reference:
            if attribute not in audited:
                raise ValueError(
                    f"--reference names '{attribute}', which is not in --by: {'; '.join(audited)}"
                )
        return self
