"""The base of every command's settings, which are checked before any work starts."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from deid_audit.core import InputError

Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Settings(BaseModel):
    """Each field is named as its flag is, or has that name as its title."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build the settings, or raise an `InputError` that names the flag."""
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            titles = {name: field.title for name, field in cls.model_fields.items() if field.title}
            flag = "".join(f"--{titles.get(str(name), name)}: " for name in problem["loc"][:1])
            cause = problem["msg"].removeprefix("Value error, ")
            raise InputError(flag.replace("_", "-") + cause) from None


def split_names(value: object) -> list[str]:
    """The names in a list, or between the commas of a text."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        value = str(value).split(",")
    return [str(part).strip() for part in value]
