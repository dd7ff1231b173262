"""The settings of an audit, checked before any work starts."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from deid_audit.core import ALL, InputError, folded
from deid_audit.groups import AgeBands, band_starts
from deid_audit.metrics import Margin, Rate

AGE_BANDS = "0-17,18-44,45-64,65+"
MIN_PATIENTS = 10
MARGIN = 0.02
RATIO_MARGIN = (0.8, 1.25)


class AuditSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    by: tuple[tuple[str, ...], ...]
    reference: dict[str, str] = {}
    age_bands: tuple[int, ...] = band_starts(AGE_BANDS)
    threshold: float | None = None
    min_patients: Annotated[int, Field(ge=2)] = MIN_PATIENTS
    margin: Annotated[float, Field(gt=0, lt=1)] = MARGIN
    ratio_margin: tuple[float, float] = RATIO_MARGIN
    only_labels: tuple[str, ...] = ()
    ignore_labels: tuple[str, ...] = ()
    skip_invalid: bool = False
    sex_m: Literal["female", "male"] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @classmethod
    def checked(cls, **values: Any) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            flag = "".join(f"--{name}: ".replace("_", "-") for name in problem["loc"][:1])
            raise InputError(flag + problem["msg"].removeprefix("Value error, ")) from None

    @property
    def is_narrowed(self) -> bool:
        return bool(self.only_labels or self.ignore_labels)

    def recorded(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"seed"}) | {
            "by": [",".join(names) for names in self.by],
            "age_bands": AgeBands(self.age_bands).names,
        }

    def margin_for(self, rate: Rate) -> Margin:
        if rate.compared_as_ratio:
            return Margin(*self.ratio_margin, is_ratio=True)
        return Margin(-self.margin, self.margin, is_ratio=False)

    @field_validator("by", mode="before")
    @classmethod
    def _attributes(cls, value: Any) -> object:
        listed = [value] if isinstance(value, str) else value or ()
        by = tuple(dict.fromkeys(tuple(dict.fromkeys(_names(each))) for each in listed))
        if not by or not all(names and all(names) for names in by):
            raise ValueError("name at least one attribute, such as sex, age or sex,age")
        if any(folded(name) == ALL for names in by for name in names):
            raise ValueError(f"no attribute may be named '{ALL}'; the total is always included")
        return by

    @field_validator("reference", mode="before")
    @classmethod
    def _references(cls, value: Any, context: ValidationInfo) -> object:
        audited = {folded(name): name for name in map(",".join, context.data.get("by", ()))}
        named = {
            ",".join(_names(attribute)): ",".join(group) if isinstance(group, tuple) else str(group)
            for attribute, group in dict(value or {}).items()
        }
        return {audited.get(folded(name), name): group for name, group in named.items()}

    @field_validator("age_bands", mode="before")
    @classmethod
    def _bands(cls, value: Any) -> object:
        return band_starts(value)

    @field_validator("only_labels", "ignore_labels", mode="before")
    @classmethod
    def _labels(cls, value: Any) -> object:
        listed = [value] if isinstance(value, str) else value or ()
        return tuple(dict.fromkeys(label for each in listed for label in _names(each)))

    @field_validator("ratio_margin", mode="before")
    @classmethod
    def _ratio_ends(cls, value: Any) -> object:
        try:
            ends = [float(end) for end in _names(value)]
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
        audited = [",".join(names) for names in self.by]
        for attribute in self.reference:
            if attribute not in audited:
                raise ValueError(
                    f"--reference names '{attribute}', which is not in --by: {'; '.join(audited)}"
                )
        return self


def _names(value: object) -> list[str]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        value = str(value).split(",")
    return [str(part).strip() for part in value]
