"""Lists of first names and surnames: ours, by origin and by frequency, and a user's.

Probes draw from ours, so no tagger is trained on them.
"""

import re
import tomllib
import unicodedata
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from deid_audit.core import ALL, InputError, folded
from deid_audit.io import BOM, read_text

_DATA = Path(__file__).with_name("data")
_KEYS = ("female", "male", "surnames", "surname_count", "surname_first")
_LEVEL = re.compile(r"[^\W_][\w-]{0,39}")
_NAME = re.compile(r"[^\W\d_][^\x00-\x1f\x7f/]{0,79}")
_SECOND_FIRST_NAMES = """maria jose carlos luis antonio manuel miguel angel angeles francisco javier
    jesus ramon pablo ignacio carmen pilar isabel teresa luisa dolores belen elena rosa mar"""


@dataclass(frozen=True)
class NameList:
    level: str
    female: tuple[str, ...] = field(repr=False)
    male: tuple[str, ...] = field(repr=False)
    # `Kowalski/Kowalska` gives a man's form and a woman's.
    surnames: tuple[str, ...] = field(repr=False)
    surname_count: int = 2
    surname_first: bool = False
    is_shipped: bool = False

    @property
    def spellings(self) -> list[str]:
        forms = (form for surname in self.surnames for form in surname.split("/"))
        return [*self.female, *self.male, *forms]


@cache
def shipped_origins() -> dict[str, NameList]:
    return read_name_lists(_DATA / "origins.toml", is_shipped=True)


@cache
def shipped_frequencies() -> dict[str, NameList]:
    return read_name_lists(_DATA / "frequencies.toml", is_shipped=True)


def shipped_lists() -> dict[str, NameList]:
    return shipped_origins() | shipped_frequencies()


def read_name_lists(path: Path, *, is_shipped: bool = False) -> dict[str, NameList]:
    """Read one TOML table a level. Errors give a name's place in its list, never the name."""
    try:
        tables = tomllib.loads(read_text(path).removeprefix(BOM))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r" \(at [^()]*\)$", str(error))
        raise InputError(f"{path}: not valid TOML{place[0] if place else ''}") from None
    if not tables or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError(f"{path}: expected a [level] table with female, male and surnames")
    lists = {}
    for number, (level, table) in enumerate(tables.items(), start=1):
        if not _LEVEL.fullmatch(level) or level == ALL:
            raise InputError(
                f"{path}: table {number} needs another name: up to 40 letters, digits and "
                f"hyphens, and not '{ALL}'"
            )
        lists[level] = _name_list(level, table, f"{path}, [{level}]", is_shipped)
    return lists


def _name_list(level: str, table: dict[str, Any], where: str, is_shipped: bool) -> NameList:
    if table.keys() - set(_KEYS):
        raise InputError(f"{where}: has an unknown key; the keys are: {', '.join(_KEYS)}")
    count, surname_first = table.get("surname_count", 2), table.get("surname_first", False)
    if type(count) is not int or count not in (1, 2) or not isinstance(surname_first, bool):
        raise InputError(f"{where}: surname_count is 1 or 2, and surname_first true or false")
    female, male, surnames = (_names(table.get(key), key, where) for key in _KEYS[:3])
    if len(surnames) < count:
        raise InputError(f"{where}: needs two different surnames, or surname_count = 1")
    return NameList(level, female, male, surnames, count, surname_first, is_shipped)


def _names(value: object, key: str, where: str) -> tuple[str, ...]:
    if isinstance(value, str):
        value = [name for name in re.split(r"[,\n]", value) if name.strip()]
    if not value or not isinstance(value, list) or not all(isinstance(v, str) for v in value):
        raise InputError(f"{where}: '{key}' must list at least one name")
    names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in value]
    for number, name in enumerate(names, start=1):
        forms = name.split("/", maxsplit=1) if key == "surnames" else [name]
        if not all(map(_NAME.fullmatch, forms)):
            raise InputError(
                f"{where}: entry {number} of '{key}' is no name; a name starts with a letter "
                "and has at most 80 characters"
            )
    return tuple(dict.fromkeys(names))


@cache
def first_names() -> frozenset[str]:
    """Usual Spanish first names that are seldom surnames: the Carlos of `Juan Carlos Pérez`."""
    lists = shipped_lists()
    usual = (lists[level] for level in ("castilian", "common"))
    firsts = {folded(name) for each in usual for name in (*each.female, *each.male)}
    surnames = {folded(name) for each in lists.values() for name in each.surnames}
    return frozenset(firsts - surnames).union(_SECOND_FIRST_NAMES.split())


@cache
def names_that_are_words() -> frozenset[str]:
    """Such as `dolores` and `blanco`, folded."""
    return frozenset(map(folded, shipped_lists()["also-a-word"].spellings))
