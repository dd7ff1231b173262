"""How notes are put in groups."""

from typing import Any, ClassVar, Literal

from pydantic import field_validator

from deid_audit.core import ALL, folded
from deid_audit.defaults import AGE_BANDS
from deid_audit.groups.age import AgeBands, band_starts
from deid_audit.settings import Settings, split_names


class GroupSettings(Settings):
    # For the commands that can do nothing without groups.
    needs_attribute: ClassVar[bool] = False

    # Several names together are an intersection.
    by: tuple[tuple[str, ...], ...] = ()
    age_bands: tuple[int, ...] = band_starts(AGE_BANDS)
    sex_m: Literal["female", "male"] | None = None

    @property
    def bands(self) -> AgeBands:
        return AgeBands(self.age_bands)

    @field_validator("by", mode="before")
    @classmethod
    def _attributes(cls, value: Any) -> object:
        listed = [value] if isinstance(value, str) else value or ()
        by = tuple(dict.fromkeys(tuple(dict.fromkeys(split_names(each))) for each in listed))
        if (cls.needs_attribute and not by) or not all(names and all(names) for names in by):
            raise ValueError("name at least one attribute, such as sex, age or sex,age")
        if any(folded(name) == ALL for names in by for name in names):
            raise ValueError(f"no attribute may be named '{ALL}'; the total is always included")
        return by

    @field_validator("age_bands", mode="before")
    @classmethod
    def _bands(cls, value: Any) -> object:
        return band_starts(value)
