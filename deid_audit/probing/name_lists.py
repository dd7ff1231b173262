"""The names that a probe draws: the shared lists, each made longer."""

from dataclasses import replace
from functools import cache

from deid_audit.identifiers import NameList, read_name_lists, shipped_lists, shipped_origins
from deid_audit.probing.templates import DATA


@cache
def probe_lists() -> dict[str, NameList]:
    more = read_name_lists(DATA / "more_names.toml")
    return {
        level: replace(
            names,
            female=names.female + more[level].female,
            male=names.male + more[level].male,
            surnames=names.surnames + more[level].surnames,
        )
        for level, names in shipped_lists().items()
    }


def origin_lists() -> dict[str, NameList]:
    return {level: each for level, each in probe_lists().items() if level in shipped_origins()}


def frequency_lists() -> dict[str, NameList]:
    return {level: each for level, each in probe_lists().items() if level not in shipped_origins()}
