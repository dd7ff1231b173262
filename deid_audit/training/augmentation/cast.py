"""The people of one made-up note, and what the grammar's `<SLOTS>` are filled with."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from deid_audit.surrogates import (
    Person,
    contacts,
    dates,
    invented_name,
    job,
    name_pool,
    numbers,
    origins,
    own_list,
    person,
    places,
)
from deid_audit.surrogates.ordinary_words import ordinary_words
from deid_audit.training.augmentation.fillers import filler
from deid_audit.training.augmentation.grammar import Part

# Were infants only in their own sentences, "de 12 días" would pass for a duration in all others.
_STAGES = ("adult", "adult", "adult", "child", "infant", "infant")
_DRAWN: dict[str, tuple[str, Callable[[Random], str]]] = {
    "DATE": ("date", dates.date),
    "DAY": ("date", partial(dates.date, form="day")),
    "MONTH": ("date", partial(dates.date, form="month")),
    "YEAR": ("date", partial(dates.date, form="year")),
    "COMPACT_DATE": ("date", partial(dates.date, form="compact")),
    "WEEKDAY": ("date", partial(dates.date, form="weekday")),
    "DAY_NUMBER": ("date", lambda rng: str(rng.randint(1, 28))),
    "AGE": ("age", lambda rng: dates.age(rng, rng.choice(_STAGES))),
    "ADULT_AGE": ("age", dates.age),
    "CHILD_AGE": ("age", partial(dates.age, stage="child")),
    "INFANT_AGE": ("age", partial(dates.age, stage="infant")),
    "YEARS": ("age", lambda rng: str(rng.randint(1, 99))),
    "KIN": ("kin", lambda rng: rng.choice(own_list("people", "kin"))),
    "KIN_AGE": ("kin", lambda rng: dates.age(rng, rng.choice(("adult", "child")))),
    "WIFE": ("kin", lambda rng: "mujer"),
    "STREET": ("street", places.street),
    "TOWN": ("town", places.town),
    "DISTRICT": ("town", places.district),
    "POSTCODE": ("town", places.postcode),
    "COUNTRY": ("country", places.country),
    "HOSPITAL": ("hospital", places.hospital),
    "CENTRE": ("health centre", places.health_centre),
    "INSTITUTION": ("institution", places.institution),
    "MAKER": ("institution", places.manufacturer),
    "IDENTITY": ("identity number", numbers.identity_number),
    "RECORD": ("record number", numbers.record_number),
    "INSURANCE": ("insurance number", numbers.insurance_number),
    "EPISODE": ("episode number", numbers.episode_number),
    "LICENCE": ("licence number", numbers.licence_number),
    "PHONE": ("phone", numbers.phone_number),
    "FAX": ("fax", numbers.phone_number),
}
_PARTICLES = ("de", "de", "del", "de la", "De la", "de los", "El", "Al", "Ben", "San", "da", "van")


class Cast:
    """`sentences` are the corpus's own, without identifiers."""

    def __init__(self, rng: Random, sentences: Sequence[str] = ()) -> None:
        self._rng, self._sentences = rng, sentences
        self._patient = self._someone()
        self.female = self._patient.sex == "female"

    def fill(self, slot: str) -> Part:
        if slot in _DRAWN:
            kind, draw = _DRAWN[slot]
            return Part(draw(self._rng), kind)
        if slot.isupper():
            return self._personal(slot)
        return Part(filler(slot, self._rng, self._sentences))

    def _personal(self, slot: str) -> Part:
        rng = self._rng
        # A new name at most mentions shows the tagger more of them.
        patient = self._patient if rng.random() < 0.3 else self._someone()
        match slot:
            case "PATIENT" | "OTHER_PATIENT":
                return Part(self._written(patient, listed=0.08), "patient")
            case "FORM_NAME":
                return Part(self._written(patient, listed=0.4), "patient")
            case "GIVEN":
                return Part(self._called(patient), "patient")
            case "SURNAMES":
                return Part(" ".join(patient.surnames[: rng.randint(1, 2)]), "patient")
            case "STAFF":
                return Part(self._staff_name(self._someone()), "staff")
            case "RELATIVE":
                other = self._someone()
                name = self._called(other) if rng.random() < 0.5 else self._written(other, 0.03)
                return Part(name, "relative")
            case "SEX":
                return Part(rng.choice(own_list("people", self._patient.sex)), "sex")
            case "SEX_LETTER":
                return Part(rng.choice("FM" if self.female else "HVM"), "sex")
            case "CHILD":
                return Part("niña" if self.female else "niño", "sex")
            case "JOB":
                return Part(job(rng, female=self.female), "job")
            case "EMAIL":
                return Part(contacts.email(rng, patient), "email")
            case "URL":
                return Part(contacts.web_address(rng, patient), "url")
        raise KeyError(slot)

    def _someone(self) -> Person:
        rng = self._rng
        origin = rng.choice(("spanish", "latin_american") if rng.random() < 0.4 else origins())
        someone = person(rng, origin=origin)
        if rng.random() < 0.15:
            someone = replace(someone, given=invented_name(rng, origin))
        surnames = [
            invented_name(rng, origin) if rng.random() < 0.2 else surname
            for surname in someone.surnames
        ]
        if len(surnames) == 1 and rng.random() < 0.25:
            surnames.append(invented_name(rng, rng.choice(origins())))
        if rng.random() < 0.1:
            surnames[-1] = rng.choice(name_pool(rng.choice(origins())).surnames)
        if rng.random() < 0.05:
            place = rng.randrange(len(surnames))
            surnames[place] = f"{rng.choice(_PARTICLES)} {surnames[place].split()[-1]}"
        if rng.random() < 0.05:
            surnames[-1] = rng.choice(ordinary_words()).capitalize()
        return replace(someone, surnames=tuple(surnames))

    def _called(self, someone: Person) -> str:
        nicknamed = self._rng.random() < 0.08
        return self._rng.choice(own_list("people", "nicknames")) if nicknamed else someone.given

    def _written(self, someone: Person, listed: float) -> str:
        """`listed` is the chance that the surnames come first."""
        rng = self._rng
        given, surnames, first = someone.given, " ".join(someone.surnames), someone.surnames[0]
        if rng.random() < listed:
            surnames = surnames.upper() if rng.random() < 0.3 else surnames
            return surnames + rng.choice((", ", ", ", " ")) + given
        initials = [name[0].upper() for name in (given, *someone.surnames)]
        forms = {
            f"{given} {surnames}": 60,
            f"{given} {first} ": 22,
            f"{given} {initials[1]}.": 3,
            f"{initials[0]}. {surnames}": 3,
            f"{given} {rng.choice('ABCEJLMR')}. {first}": 2,
            f"{given} {'-'.join(someone.surnames)}  ": 2,
            f"{given} {first} {rng.choice(('de', 'y', 'i', 'vda. de'))} {self._surname()}": 3,
            f"{rng.choice(('Mª', 'M.ª', 'Ma.', 'Fco.', 'J.'))} {given} {surnames}": 2,
            ".".join(initials) + ".": 1,
        }
        return rng.choices(list(forms), list(forms.values()))[0].strip()

    def _staff_name(self, someone: Person) -> str:
        draw, first = self._rng.random(), someone.surnames[0]
        if draw < 0.45:
            return first if draw < 0.33 else " ".join(someone.surnames)
        if draw < 0.62:
            return someone.given if draw < 0.52 else f"{someone.given[0]}. {first}"
        return self._written(someone, listed=0.04)

    def _surname(self) -> str:
        return self._rng.choice(name_pool("spanish").surnames)
