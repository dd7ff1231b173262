"""The settings of a sample, checked before any work starts."""

from typing import Annotated, Literal

from pydantic import Field

from deid_audit.defaults import EXPECTED_EXPOSED, UNMARKED
from deid_audit.groups import GroupSettings
from deid_audit.settings import Seed


class SampleSettings(GroupSettings):
    needs_attribute = True

    patients: Annotated[int, Field(ge=2)] | None = None
    to: Literal["label-studio", "brat", "jsonl"] = "label-studio"
    unmarked: Annotated[float, Field(ge=0, le=1)] = UNMARKED
    expected: Annotated[float, Field(gt=0, lt=1)] = EXPECTED_EXPOSED
    lang: Literal["en", "es"] = "en"
    seed: Seed = 0
