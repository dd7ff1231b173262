"""One name for the several spellings of a group."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from deid_audit.core import INVISIBLE, Notice, folded
from deid_audit.groups.sources import LOOKS_MISSING
from deid_audit.identifiers import is_country_code, stated_country

_WHOLE_NUMBER = re.compile(r"(-?)0*(\d+?)([.,]0{1,2})?")
_DECIMAL = re.compile(r"-?\d+[.,]\d+")
_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))


def group_names(
    attribute: str, values: Iterable[str], *, are_countries: bool
) -> tuple[dict[str, str], list[Notice]]:
    """Map each value to its group's name, with a warning for each kind of merging.

    A group with one spelling keeps it as its name.
    """
    counts = Counter(values)
    commonest: dict[str, str] = {}
    names = {}
    for value, _ in counts.most_common():
        composed = unicodedata.normalize("NFC", value)
        names[value] = commonest.setdefault(composed.casefold(), composed)
    warnings = []
    if merged := len(counts) - len(commonest):
        warnings.append(Notice("merged_by_case", attribute=attribute, values=merged))
    # Beside 250.1, the codes 250 and 250.0 are two diagnoses.
    has_decimals = any(_DECIMAL.fullmatch(each) and not whole_number(each) for each in counts)
    if merged := _merge(names, counts, _bare if has_decimals else _bare_or_number):
        warnings.append(Notice("merged_by_spelling", attribute=attribute, values=merged))
    if (are_countries or _name_countries(set(names.values()))) and (
        merged := _merge(names, counts, lambda name: _country(name) or name)
    ):
        warnings.append(Notice("merged_by_country", attribute=attribute, values=merged))
    return names, warnings


def whole_number(value: str) -> str | None:
    """`1` for `1`, `01`, `1.0` and `1,0`."""
    match = _WHOLE_NUMBER.fullmatch(value)
    return match and match[1] + match[2]


def _merge(names: dict[str, str], counts: Counter[str], key: Callable[[str], str]) -> int:
    """Give the groups that share a key one name, and count the names that went."""
    alike: dict[str, Counter[str]] = defaultdict(Counter)
    for value, name in names.items():
        alike[key(name)][name] += counts[value]
    kept = dict(pair for same, sizes in alike.items() for pair in _under_best_name(same, sizes))
    names.update({value: kept[name] for value, name in names.items()})
    return len(kept) - len(alike)


def _under_best_name(key: str, sizes: Counter[str]) -> Iterator[tuple[str, str]]:
    def merit(name: str) -> tuple[bool, bool, bool, int, str]:
        is_accented = not name.translate(_INVISIBLE).isascii()
        return is_accented, name == key, name == name.translate(_INVISIBLE), sizes[name], name

    best = max(sizes, key=merit)
    return ((name, best) for name in sizes)


def _bare(name: str) -> str:
    # As codes, N and Ñ are two.
    return folded(name.translate(_INVISIBLE)) if len(name) > 1 else name.casefold()


def _bare_or_number(name: str) -> str:
    return whole_number(name) or _bare(name)


def _country(name: str) -> str | None:
    # NA is Namibia's code.
    return None if folded(name) in LOOKS_MISSING else stated_country(whole_number(name) or name)


def _name_countries(names: set[str]) -> bool:
    """Codes alone may be wards' or provinces', so a country must also stand spelled out."""
    given = [name for name in names if folded(name) not in LOOKS_MISSING]
    return (
        not all(map(is_country_code, given))
        and all(any(map(str.isalpha, name)) for name in given)
        and all(map(stated_country, given))
    )
