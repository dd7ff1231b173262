"""A warning as data: a code and values, worded last from the catalogue in `notices.toml`."""

import tomllib
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from pathlib import Path
from string import Formatter
from typing import TypeAlias

from deid_audit.core.errors import AuditWarning

Value: TypeAlias = "int | str | Notice | tuple[Value, ...]"

# The code of a warning that came as text, such as a user's own. It has no translation.
VERBATIM = "verbatim"
_THOUSANDS = {"en": ",", "es": "."}


@dataclass(frozen=True, init=False)
class Notice:
    """A warning, or a part of one: `Notice("rows_without_note", source=path, rows=3)`.

    `str` gives its English. Results store the values, so none may quote a note.
    """

    code: str
    values: tuple[tuple[str, Value], ...]

    def __init__(self, code: str, /, **values: object) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "values", tuple((k, _value(values[k])) for k in sorted(values)))

    def __str__(self) -> str:
        return _worded(self, "en")

    def on_page(self, lang: str) -> str | None:
        """Word it for the reader of a report. None if it exists in English only."""
        if self.code == VERBATIM:
            return str(self) if lang == "en" else None
        return _worded(self, lang, f"{lang}_page")


def as_notice(warning: Warning | str) -> Notice:
    """Give the notice that a caught warning carries, or else one that repeats its text."""
    notice = warning.notice if isinstance(warning, AuditWarning) else None
    return notice if isinstance(notice, Notice) else Notice(VERBATIM, text=str(warning))


def shortlist(items: Iterable[str | Notice], most: int = 20) -> Value:
    """The value for a list. Past `most` items, it keeps only how many more there are."""
    listed = tuple(items)
    if len(listed) <= most:
        return listed
    return Notice("and_more", items=listed[:most], n=len(listed) - most)


def warn(notices: Iterable[Notice]) -> None:
    """Give each notice as an `AuditWarning`, in English."""
    for notice in notices:
        warning = AuditWarning(str(notice))
        warning.notice = notice
        warnings.warn(warning, stacklevel=3)


def warn_once(notices: Iterable[Notice], told: list[Notice]) -> None:
    """Warn of the notices that read like none in `told`, and add them to it."""
    for notice in notices:
        if str(notice) not in map(str, told):
            warn([notice])
            told.append(notice)


@cache
def catalogue() -> dict[str, dict[str, str | list[str]]]:
    """By code and language, a wording; for a count, the singular and the plural."""
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _value(value: object) -> Value:
    if isinstance(value, list | tuple):
        return tuple(map(_value, value))
    if isinstance(value, Notice):
        return value
    return int(value) if isinstance(value, Integral) else str(value)


def _worded(notice: Notice, lang: str, variant: str = "") -> str:
    values = dict(notice.values)
    if notice.code == VERBATIM:
        return str(values["text"])
    entry = catalogue()[notice.code]
    wording = entry.get(variant, entry[lang])
    if isinstance(wording, list):
        wording = wording[values["n"] != 1]
    return "".join(
        words + (_shown(values[name], spec or "", lang) if name else "")
        for words, name, spec, _ in Formatter().parse(wording)
    )


def _shown(value: Value, spec: str, lang: str) -> str:
    if isinstance(value, Notice):
        return _worded(value, lang)
    if isinstance(value, tuple):
        return ", ".join(_shown(item, "", lang) for item in value)
    if spec == ",":
        return f"{value:,}".replace(",", _THOUSANDS[lang])
    return _worded(Notice(spec, n=value), lang) if spec in catalogue() else str(value)
