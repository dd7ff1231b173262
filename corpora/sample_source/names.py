"""Personal names in the shape of their tradition, and relatives' names that match them."""

from dataclasses import dataclass
from random import Random
from typing import Any

from corpora.sample_source.sources import gendered, split, table


@dataclass(frozen=True)
class Name:
    tradition: str
    female: bool
    given: str
    lineage: tuple[str, ...]
    """Surnames as listed, so ``Petrov/Petrova`` can still be passed on to either sex."""

    @property
    def surname(self) -> str:
        return gendered(self.lineage[0], self.female)

    @property
    def surnames(self) -> str:
        return " ".join(gendered(surname, self.female) for surname in self.lineage)

    @property
    def full(self) -> str:
        if _lists(self.tradition).get("surname_first"):
            return f"{self.surnames} {self.given}"
        return f"{self.given} {self.surnames}"


def _lists(tradition: str) -> dict[str, Any]:
    lists: dict[str, Any] = table("names")[tradition]
    return lists


def origins() -> dict[str, list[str]]:
    """The traditions that make up each value of ``name_origin``."""
    found: dict[str, list[str]] = {}
    for tradition, lists in table("names").items():
        found.setdefault(lists.get("origin", tradition), []).append(tradition)
    return found


def draw_name(
    rng: Random, tradition: str, female: bool, age: int, inherited: tuple[str, ...] = ()
) -> Name:
    lists = _lists(tradition)
    given = split(lists["female" if female else "male"])
    # The lists run from old-fashioned to recent, and an age sees half of one.
    width = len(given) // 2
    start = round((len(given) - width) * (1 - min(age, 85) / 85))
    others = [surname for surname in split(lists["surnames"]) if surname not in inherited]
    lineage = (*inherited, *rng.sample(others, 2))[: lists.get("surname_count", 1)]
    return Name(tradition, female, rng.choice(given[start : start + width]), lineage)


def draw_relative(rng: Random, patient: Name, age: int, kinship: str) -> Name:
    female, older_by, inherited = {
        "madre": (True, 28, patient.lineage[1:]),
        "padre": (False, 30, patient.lineage[:1]),
        "hermana": (True, 0, patient.lineage),
        "hermano": (False, 0, patient.lineage),
        "esposa": (True, 0, ()),
        "esposo": (False, 0, ()),
        "hija": (True, -28, patient.lineage[:1]),
        "hijo": (False, -28, patient.lineage[:1]),
    }[kinship]
    if older_by < 0 and patient.female:
        # A mother's first surname comes second, or is not passed on.
        surnames = split(_lists(patient.tradition)["surnames"])
        inherited = (rng.choice(surnames), *inherited)
    while True:
        name = draw_name(rng, patient.tradition, female, max(age + older_by, 0), inherited)
        if name.given != patient.given:
            return name


def draw_clinician(rng: Random, country: str) -> Name:
    """Draw a name without regard to the patient, so staff names weigh the same on every group."""
    local = "castilian" if country == "ES" else rng.choice(["castilian", "latin-american"])
    tradition = local if rng.random() < 0.7 else rng.choice(list(table("names")))
    return draw_name(rng, tradition, rng.random() < 0.5, rng.randint(28, 64))
