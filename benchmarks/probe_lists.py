"""The probe's name lists against Spain's population register (INE, 2021) and Faker.

The register lists first names that 20 residents bear and first surnames that 100 bear, without
accents. Faker keeps accents, so it checks the spelling. Run: python -m benchmarks.probe_lists
"""

import csv
import importlib
import pkgutil
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.markdown import print_table
from benchmarks.real_counts import data_folder
from deid_audit.core import folded
from deid_audit.identifiers import NameList
from deid_audit.probing.name_lists import frequency_lists, probe_lists

REGISTER = {
    "female": "first_names_female.csv",
    "male": "first_names_male.csv",
    "surnames": "surnames_ge100.csv",
}


class FrequencyRow(NamedTuple):
    level: str
    part: str
    least: int
    median: float
    most: int


def register(data: Path, part: str) -> dict[str, int]:
    bearers: defaultdict[str, int] = defaultdict(int)
    with (data / "names" / REGISTER[part]).open(encoding="utf-8") as file:
        for rank, name, count, *_ in csv.reader(file):
            if rank.isdigit():
                bearers[_key(name)] += int(count.replace(".", "").replace(",", ""))
    return dict(bearers)


def frequency_rows(data: Path) -> Iterator[FrequencyRow]:
    for part in REGISTER:
        bearers = register(data, part)
        for level, names in frequency_lists().items():
            counts = [bearers.get(_key(name), 0) for name in _entries(names, part)]
            yield FrequencyRow(level, part, min(counts), statistics.median(counts), max(counts))


def faker_spellings() -> dict[str, set[str]]:
    import faker.providers.person

    spellings = defaultdict(set)
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = importlib.import_module(f"faker.providers.person.{locale.name}").Provider
        for attribute in dir(provider):
            values = getattr(provider, attribute)
            if "names" in attribute and isinstance(values, tuple | list | dict):
                for name in filter(lambda each: isinstance(each, str), values):
                    spellings[_key(name)].add(name)
    return spellings


def _key(name: str) -> str:
    return folded(name).replace("ł", "l").replace("-", " ").replace("'", "")


def _entries(names: NameList, part: str) -> list[str]:
    return [entry.split("/")[0] for entry in getattr(names, part)]


def main() -> None:
    data, faker = data_folder(), faker_spellings()
    bearers = {part: register(data, part) for part in REGISTER}
    rows, doubts = [], []
    for level, names in probe_lists().items():
        entries = [(part, name) for part in REGISTER for name in _entries(names, part)]
        registered = {name for part, name in entries if _key(name) in bearers[part]}
        in_faker = {name for _, name in entries if _key(name) in faker}
        spelled_alike = {name for name in in_faker if name in faker[_key(name)]}
        unknown = {name for _, name in entries} - registered - in_faker
        other_sex = [
            name
            for part, other in (("female", "male"), ("male", "female"))
            for name in _entries(names, part)
            if bearers[other].get(_key(name), 0) > bearers[part].get(_key(name), 0)
        ]
        found = (entries, registered, in_faker, spelled_alike, unknown, other_sex)
        rows.append([f"`{level}`", *(str(len(each)) for each in found)])
        for problem, listed in (
            ("in neither", unknown),
            ("spelled otherwise in Faker", in_faker - spelled_alike),
            ("more often the other sex's", other_sex),
        ):
            doubts += [f"{level}, {problem}: {', '.join(sorted(listed))}"] * bool(listed)
    headings = ["List", "Names", "In the register", "In Faker", "With the same accents"]
    print_table([*headings, "In neither", "More often the other sex's"], rows)
    print_table(
        ["List", "Part", "Fewest bearers", "Median", "Most"],
        [[f"`{r.level}`", r.part, *(f"{n:,.0f}" for n in r[2:])] for r in frequency_rows(data)],
    )
    print("\n".join(doubts))


if __name__ == "__main__":
    main()
