"""A new age in the same stage of life and the same band, and every other age moved with it."""

import re
from random import Random

from deid_audit.core import folded
from deid_audit.groups import AgeBands
from deid_audit.identifiers import (
    Age,
    Mention,
    MentionKind,
    cased_like,
    number_in_words,
    number_words,
    read_age,
)
from deid_audit.surrogates.rewriting.sources import Source

# Newborns, infants, children and adolescents. An adult moves by a few years.
_STAGES = (
    ("días", range(2, 29)),
    ("meses", range(1, 24)),
    ("años", range(2, 12)),
    ("años", range(12, 18)),
)
_ADULT, _ADULT_STEP = 18, 5
_A_YEAR = {"años": 1.0, "meses": 12.0, "semanas": 52.18, "días": 365.25}
_UNIT = re.compile(r"\s*(anos?|mes(?:es)?|semanas?|dias?|horas?)\b")
_TAIL = re.compile(r"(?i) de (?:edad|vida)$")
_IN_WORDS, _WITH_MONTHS = 0.3, 0.15


class Ages:
    """New ages that keep events in order. What comes from another note lies in the past."""

    def __init__(self, rng: Random, patient: Source, bands: AgeBands) -> None:
        self._rng, self._patient = rng, patient
        old = self.new = age_of(patient)
        # The years by which the new patient is older.
        self.gained = 0.0
        if old is not None and not _is_fixed(patient):
            self.new = _drawn(rng, old, bands)
            self.gained = self.new - old

    def rewritten(self, source: Source, mention: Mention) -> str:
        years = _years(source, mention)
        is_unchanged = source is self._patient and not self.gained
        if years is None or self.new is None or is_unchanged or not can_move(source, mention):
            return mention.text
        now = _ages(source)[0] if source is self._patient else max(_ages(source))
        moved = years * self.new / now if years < now else self.new + years - now
        # Weeks stay weeks, and nobody counts hundreds of them.
        is_reused_in_weeks = source is not self._patient and "sem" in folded(mention.text)
        years = min(moved, years) if is_reused_in_weeks else moved
        if _is_bare(mention):
            unit = _unit_after(source, mention)
            return str(max(_whole(years, _plural(unit)), 2) if unit else _whole(years, "años"))
        tail = _TAIL.search(mention.text)
        return cased_like(mention.text, self._written(years, mention)) + (tail[0] if tail else "")

    def _written(self, years: float, like: Mention) -> str:
        """Write an age in the plural and the old gender, to agree with `a los` or `a las`."""
        if "sem" in folded(like.text):
            return f"{max(_whole(years, 'semanas'), 2)} semanas"
        unit = next((unit for unit in ("años", "meses") if _whole(years, unit) >= 2), "días")
        in_words = years < _ADULT and self._rng.random() < _IN_WORDS
        spelled = number_in_words if in_words or (like.text[0].isalpha() and years < 100) else str
        written = f"{spelled(max(_whole(years, unit), 2))} {unit}"
        months = _whole(years % 1, "meses")
        if 2 <= years < _ADULT and months >= 2 and self._rng.random() < _WITH_MONTHS:
            written += " y medio" if months == 6 else f" y {spelled(months)} meses"
        return written


def age_of(source: Source) -> float | None:
    """The first age that the note gives its patient, in years."""
    return next(iter(_ages(source)), None)


def _ages(source: Source) -> list[float]:
    ages = (_years(source, mention) for mention in source.gold)
    return [years for years in ages if years is not None]


def _is_fixed(source: Source) -> bool:
    """Whether the age must stay: a mention cannot change, or `1 año` and `20 meses` may be one."""
    ages = _ages(source)
    movable = sum(can_move(source, mention) for mention in source.gold)
    return movable < len(ages) or (ages[0] in (0, 1) and len(set(ages)) > 1)


def _drawn(rng: Random, old: float, bands: AgeBands) -> float:
    adult = range(max(int(old) - _ADULT_STEP, _ADULT), int(old) + _ADULT_STEP + 1)
    stages = (
        ([n / _A_YEAR[unit] for n in counts], counts.stop / _A_YEAR[unit])
        for unit, counts in _STAGES
    )
    whole = next((ages for ages, end in stages if old < end), list(adult))
    # The months of `3 años y 8 meses` stay.
    ages = [years + old % 1 for years in whole] if old >= 2 else whole
    band = bands.band(Age(old, old))
    return rng.choice([age for age in ages if bands.band(Age(age, age)) == band] or [old])


def _years(source: Source, mention: Mention) -> float | None:
    if mention.kind is not MentionKind.AGE:
        return None
    age = read_age(f"{mention.text} {_unit_after(source, mention) if _is_bare(mention) else ''}")
    return age.least if age and age.least == age.most else None


def can_move(source: Source, mention: Mention) -> bool:
    """Whether an age can be rewritten: not `al cuarto mes`, hours, or a 1 with its unit outside."""
    if _years(source, mention) is None:
        return False
    first = folded(mention.text).split()[0]
    unit = _unit_after(source, mention) if _is_bare(mention) else ""
    is_counted = first[0].isdigit() or first in number_words()
    is_in_hours = bool(re.search(r"\bh|\dh", folded(f"{mention.text} {unit}")))
    return is_counted and not is_in_hours and (not unit or unit.endswith(("os", "es", "as")))


def _is_bare(mention: Mention) -> bool:
    return mention.text.isdigit() or folded(mention.text) in number_words()


def _unit_after(source: Source, mention: Mention) -> str:
    """The unit after a span, since some corpora mark only the number."""
    unit = _UNIT.match(folded(source.note.text[mention.span.end : mention.span.end + 12]))
    return unit[1] if unit else ""


def _plural(unit: str) -> str:
    return next(name for name in _A_YEAR if name[0] == unit[0])


def _whole(years: float, unit: str) -> int:
    return int(years * _A_YEAR[unit] + 1e-6)
