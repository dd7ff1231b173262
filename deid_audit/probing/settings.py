"""The settings of a probe, checked before any work starts."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from deid_audit.core import InputError
from deid_audit.defaults import MARGIN, MAX_TEMPLATES, REPEATS
from deid_audit.settings import Seed, Settings

# Each factor, and the level that the others are compared with.
FACTORS = {
    "name-origin": "castilian",
    "name-sex": "male",
    "name-frequency": "common",
    "id-country": "spain",
    "age-form": "years",
    "writing": "usual",
    "position": "form-field",
    "damage": "clean",
}
LABEL_KINDS = ("name", "id", "phone", "address", "age")
# Templates times repeats. The statistics' memory grows with its square.
MOST_ROUNDS = 1200
MOST_REPEATS = 10


class ProbeSettings(Settings):
    # The levels wanted of each factor; none means all. No factor means all that apply.
    vary: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    reference: dict[str, str] = Field(default_factory=dict)
    slots: dict[str, str] = Field(default_factory=dict, title="slot")
    repeats: Annotated[int, Field(ge=1, le=MOST_REPEATS)] = REPEATS
    max_templates: Annotated[int, Field(ge=1, le=1000)] = MAX_TEMPLATES
    margin: Annotated[float, Field(gt=0, lt=1)] = MARGIN
    threshold: float | None = None
    seed: Seed = 0

    def reference_of(self, factor: str) -> str:
        return self.reference.get(factor, FACTORS[factor])

    def levels_of(self, factor: str, known: list[str]) -> list[str]:
        """The reference, then the other wanted levels."""
        wanted = [self.reference_of(factor), *(self.vary.get(factor) or known)]
        for level in wanted:
            if level not in known:
                raise InputError(f"{factor} has no level '{level}'; it has: {', '.join(known)}")
        if len(levels := list(dict.fromkeys(wanted))) < 2:
            raise InputError(f"--vary {factor}: name a level other than the reference")
        return levels

    @field_validator("vary", mode="before")
    @classmethod
    def _factors(cls, value: Any) -> object:
        wanted: dict[str, tuple[str, ...]] = {}
        for item in [value] if isinstance(value, str) else value or ():
            factors, _, listed = str(item).partition("=")
            levels = tuple(filter(None, map(str.strip, listed.split(","))))
            for factor in map(str.strip, factors.split(",")):
                wanted[factor] = wanted.get(factor, ()) + levels
        _refuse_unknown(wanted)
        return wanted

    @field_validator("slots")
    @classmethod
    def _kinds(cls, value: dict[str, str]) -> dict[str, str]:
        for kind in set(value.values()) - set(LABEL_KINDS):
            raise ValueError(f"unknown slot '{kind}'; the slots are: {', '.join(LABEL_KINDS)}")
        return value

    @model_validator(mode="after")
    def _agree(self) -> Self:
        _refuse_unknown(self.reference)
        for factor in self.reference:
            if self.vary and factor not in self.vary:
                raise ValueError(f"--reference names '{factor}', which is not in --vary")
        return self


def _refuse_unknown(factors: Mapping[str, object]) -> None:
    for factor in factors:
        if factor not in FACTORS:
            raise ValueError(f"unknown factor '{factor}'; the factors are: {', '.join(FACTORS)}")
