"""What fills the grammar's slots in one note: identifiers, and words that identify nobody."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from string import ascii_uppercase

from deid_audit.surrogates import (
    Text,
    dates,
    email_address,
    from_pattern,
    invented_name,
    job,
    name_pool,
    numbers,
    ordinary_words,
    own_list,
    places,
    verb_forms,
    web_address,
)
from deid_audit.training.augmentation import names
from deid_audit.training.augmentation.descriptions import DESCRIPTIONS, described
from deid_audit.training.augmentation.grammar import rules
from deid_audit.training.augmentation.pieces import PIECES, odd_email
from deid_audit.training.augmentation.styles import jotted

# All that is written here, as the table of labels calls it.
SUBKINDS = (
    *("patient", "staff", "relative", "kin", "age", "sex", "job", "date", "street", "town"),
    *("country", "hospital", "health centre", "institution", "identity number", "record number"),
    *("insurance number", "episode number", "licence number", "phone", "fax", "email", "url"),
    *("trait", "number plate", "device number", "account number", "ip address"),
)
# Were infants only in their own sentences, "de 12 días" would pass for a duration in all others.
_STAGES = ("adult", "adult", "adult", "child", "infant", "infant")
_DRAWN: dict[str, tuple[str, Callable[[Random], str]]] = {
    "date": ("date", dates.date),
    "day": ("date", partial(dates.date, form="day")),
    "month": ("date", partial(dates.date, form="month")),
    "year": ("date", partial(dates.date, form="year")),
    "compact_date": ("date", partial(dates.date, form="compact")),
    "weekday": ("date", partial(dates.date, form="weekday")),
    "day_number": ("date", lambda rng: str(rng.randint(1, 28))),
    "age": ("age", lambda rng: dates.age(rng, rng.choice(_STAGES))),
    "adult_age": ("age", dates.age),
    "child_age": ("age", partial(dates.age, stage="child")),
    "infant_age": ("age", partial(dates.age, stage="infant")),
    "years": ("age", lambda rng: str(rng.randint(1, 99))),
    "kin": ("kin", lambda rng: rng.choice(own_list("people", "kin"))),
    "kin_age": ("kin", lambda rng: dates.age(rng, rng.choice(("adult", "child")))),
    "wife": ("kin", lambda rng: "mujer"),
    "street": ("street", places.street),
    "town": ("town", places.town),
    "district": ("town", places.district),
    "postcode": ("town", places.postcode),
    "country": ("country", places.country),
    "hospital": ("hospital", places.hospital),
    "health_centre": ("health centre", places.health_centre),
    "institution": ("institution", places.institution),
    "maker": ("institution", places.manufacturer),
    "identity": ("identity number", numbers.identity_number),
    "record": ("record number", numbers.record_number),
    "insurance": ("insurance number", numbers.insurance_number),
    "episode": ("episode number", numbers.episode_number),
    "licence_number": ("licence number", numbers.licence_number),
    "phone": ("phone", numbers.phone_number),
    "fax": ("fax", numbers.phone_number),
}


class SlotFiller:
    """Fills the slots of one note. `sentences` are the corpus's own, without identifiers."""

    def __init__(self, rng: Random, sentences: Sequence[str] = ()) -> None:
        self._rng, self._sentences = rng, sentences
        self._patient = names.someone(rng)
        self.female = self._patient.sex == "female"

    def fill(self, slot: str) -> Text:
        """Draw a slot's text. An identifier has its subkind as its label."""
        if slot in _DRAWN:
            kind, draw = _DRAWN[slot]
            return Text(draw(self._rng), kind)
        if slot in PIECES:
            return Text(PIECES[slot](self._rng))
        if slot in DESCRIPTIONS:
            return Text(described(self._rng, slot, female=self.female))
        if slot.startswith("="):
            return Text(from_pattern(self._rng, slot[1:]))
        if (words := _plain_words(slot, self._rng, self._sentences)) is not None:
            return Text(words)
        return self._personal(slot)

    def _personal(self, slot: str) -> Text:
        rng = self._rng
        # A new name at most mentions shows the tagger more of them.
        patient = self._patient if rng.random() < 0.3 else names.someone(rng)
        match slot:
            case "patient" | "other_patient":
                return Text(names.written(rng, patient, listed=0.08), "patient")
            case "form_name":
                return Text(names.written(rng, patient, listed=0.4), "patient")
            case "given":
                return Text(names.called(rng, patient), "patient")
            case "surnames":
                return Text(" ".join(patient.surnames[: rng.randint(1, 2)]), "patient")
            case "public_name":
                return Text(names.in_public(rng), "patient")
            case "lone_surname":
                return Text(patient.surnames[0][0].upper() + patient.surnames[0][1:], "patient")
            case "cited_name":
                return Text(f"{' '.join(patient.surnames)}, {patient.given[0]}.", "staff")
            case "nickname":
                return Text(names.nickname(rng), "patient")
            case "initials" | "dotted_initials" | "staff_initials":
                letters = names.initials(rng, patient, dotted=slot == "dotted_initials")
                return Text(letters, "staff" if slot == "staff_initials" else "patient")
            case "staff":
                return Text(names.of_staff(rng, names.someone(rng)), "staff")
            case "relative_name":
                other = names.someone(rng)
                name = (
                    names.called(rng, other)
                    if rng.random() < 0.5
                    else names.written(rng, other, 0.03)
                )
                return Text(name, "relative")
            case "sex":
                return Text(rng.choice(own_list("people", self._patient.sex)), "sex")
            case "sex_letter":
                return Text(rng.choice("FM" if self.female else "HVM"), "sex")
            case "child":
                return Text("niña" if self.female else "niño", "sex")
            case "job":
                return Text(job(rng, female=self.female), "job")
            case "email":
                return Text(email_address(rng, patient), "email")
            case "odd_email":
                return Text(odd_email(rng, patient), "email")
            case "url":
                return Text(web_address(rng, patient), "url")
        raise KeyError(slot)


def _plain_words(slot: str, rng: Random, sentences: Sequence[str]) -> str | None:
    """Draw words that identify nobody, many of them invented; None for any other slot."""
    match slot:
        case "word":
            return rng.choice(ordinary_words())
        case "verb":
            return rng.choice(verb_forms())
        case "rare_word":
            return _stem(rng) + rng.choice(ordinary_words())[-rng.randint(2, 4) :]
        case "rare_term":
            return _stem(rng) + rng.choice(rules()["term_ending"])
        case "species":
            genus, species = (_stem(rng) + rng.choice(rules()["latin_ending"]) for _ in range(2))
            return f"{genus[0].upper()}{rng.choice((genus[1:], genus[1:], '.'))} {species}"
        case "acronym":
            letters = rng.choices(ascii_uppercase, k=rng.randint(2, 5))
            return ".".join(letters[:4]) + "." if rng.random() < 0.2 else "".join(letters)
        case "any_surname":
            return rng.choice(name_pool(rng.choice(("english", "western_european"))).surnames)
        case "unhyphenated_eponym":
            return rng.choice([each for each in rules()["eponym"] if "-" in each]).replace("-", " ")
        case "jotted_words":
            return jotted(_plain_words("corpus_words", rng, sentences) or "", rng)
        case "invented_drug":
            stem = invented_name(rng, "western_european")[:5]
            return rng.choice((stem, stem.lower())) + rng.choice(rules()["drug_ending"])
        case "corpus_words":
            words = rng.choice(sentences).split() if sentences else ["estable"]
            first = rng.randrange(max(len(words) - 6, 1))
            return " ".join(words[first : first + rng.randint(3, 9)]).rstrip(".,;")
    return None


def _stem(rng: Random) -> str:
    first, second = rng.choice(ordinary_words()), rng.choice(verb_forms())
    return first[: rng.randint(2, 4)] + second[1 : rng.randint(2, 4)]
