"""People for made-up notes, and the ways in which their names are written."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from deid_audit.surrogates import (
    Person,
    faker_list,
    invented_name,
    name_pool,
    ordinary_words,
    origins,
    own_list,
    person,
)
from deid_audit.training.augmentation.grammar import rules

Name = tuple[str, tuple[str, ...]]

_SURNAME_FIRST = "east_asian"
_ELIDED = ("d'", "d'", "D'", "d’", "de l'", "O'", "Dell'")
_FURTHER_LOCALES = ("fr_DZ", "fr_DZ", "en_PK", "tr_TR", "id_ID", "uz_UZ", "zu_ZA", "fi_FI", "nl_NL")


def someone(rng: Random) -> Person:
    """Draw a person of any origin, whose name is often in no list."""
    if rng.random() < 0.14:
        origin, draw = rng.choice(_BUILT)
        given, built = draw(rng)
        return Person(given, built, "female" if rng.random() < 0.5 else "male", origin)
    origin = rng.choice(("spanish", "latin_american") if rng.random() < 0.45 else origins())
    drawn = person(rng, origin=origin)
    if rng.random() < 0.15:
        drawn = replace(drawn, given=invented_name(rng, origin))
    elif rng.random() < 0.02:
        drawn = replace(drawn, given=drawn.given.replace(" ", "-"))
    surnames = [
        invented_name(rng, origin) if rng.random() < 0.2 else surname for surname in drawn.surnames
    ]
    if len(surnames) == 1 and rng.random() < 0.25:
        surnames.append(invented_name(rng, rng.choice(origins())))
    if rng.random() < 0.1:
        surnames[-1] = rng.choice(name_pool(rng.choice(origins())).surnames)
    place = rng.randrange(len(surnames))
    if rng.random() < 0.07:
        surnames[place] = f"{_one(rng, 'particle')} {surnames[place].split()[-1]}"
    elif rng.random() < 0.05:
        surnames[place] += rng.choice(("-", "-", " de ", " y ")) + _spanish_surname(rng)
    elif rng.random() < 0.015:
        surnames[-1] = f"{rng.choice(_ELIDED)}{rng.choice('AEOU')}{surnames[-1].split()[-1][2:]}"
    if rng.random() < 0.05:
        surnames[-1] = rng.choice(ordinary_words()).capitalize()
    return replace(drawn, surnames=tuple(surnames))


def nickname(rng: Random) -> str:
    return rng.choice(own_list("people", "nicknames") if rng.random() < 0.7 else rules()["alias"])


def called(rng: Random, who: Person) -> str:
    return nickname(rng) if rng.random() < 0.08 else who.given


def initials(rng: Random, who: Person, *, dotted: bool) -> str:
    """Write `A.G.S.` or the like. Unless `dotted`, it may be `AGS`, which needs a clear context."""
    letters = [name[0].upper() for name in (*who.given.split()[:2], *who.surnames)]
    if not dotted and rng.random() < 0.35:
        return "".join(letters)
    if rng.random() < 0.08:
        letters.insert(1, "Mª")
    return rng.choice((".", ".", ". ")).join(letters) + rng.choice((".", ".", ".", ""))


def written(rng: Random, who: Person, listed: float) -> str:
    """Write a whole name. `listed` is the chance that the surnames come first."""
    given, surnames, first = who.given, " ".join(who.surnames), who.surnames[0]
    if rng.random() < listed:
        surnames = surnames.upper() if rng.random() < 0.3 else surnames
        if rng.random() < 0.15:
            return f"{surnames}{rng.choice((', ', ', ', ' '))}{given[0]}."
        return surnames + rng.choice((", ", ", ", " ")) + given
    if who.origin == _SURNAME_FIRST and rng.random() < 0.6:
        return f"{first} {given}"
    if rng.random() < 0.8:
        return f"{given} {surnames if rng.random() < 0.73 else first}"
    link = rng.choice(("de", "y", "i", "i", "vda. de"))
    forms = {
        f"{given} {first[0].upper()}.": 3,
        f"{given} {'. '.join(name[0].upper() for name in who.surnames)}. ": 1,
        f"{given[0]}.{rng.choice((' ', ' ', ''))}{surnames}": 3,
        f"{first}, {given[0]}.": 1,
        f"{given} {rng.choice('ABCEJLMR')}. {first}": 2,
        f"{given} {'-'.join(who.surnames)}": 2,
        f"{given} {first} {link} {_spanish_surname(rng)}": 3,
        f"{rng.choice(('Mª', 'M.ª', 'Ma.', 'Fco.', 'J.'))} {given} {surnames}": 1,
        f"{_one(rng, 'short_given')} {rng.choice((first, _one(rng, 'short_surname')))}": 2,
        f"{given} {_one(rng, 'short_surname')} {first}": 1,
        f'{given} "{nickname(rng)}" {first}': 0.5,
        initials(rng, who, dotted=True): 2,
    }
    return rng.choices(list(forms), list(forms.values()))[0].strip()


def of_staff(rng: Random, who: Person) -> str:
    draw, first = rng.random(), who.surnames[0]
    if draw < 0.45:
        return first if draw < 0.33 else " ".join(who.surnames)
    if draw < 0.62:
        return who.given if draw < 0.52 else f"{who.given[0]}. {first}"
    return written(rng, who, listed=0.04)


def in_public(rng: Random) -> str:
    """A name as the press gives it: mostly with one surname."""
    who = someone(rng)
    return written(rng, replace(who, surnames=who.surnames[: rng.choice((1, 1, 2))]), listed=0)


def _one(rng: Random, of: str) -> str:
    return rng.choice(rules()[of])


def _spanish_surname(rng: Random) -> str:
    return rng.choice(name_pool("spanish").surnames)


def _chinese(rng: Random) -> Name:
    first, second = _one(rng, "chinese_syllable"), _one(rng, "chinese_syllable")
    given = rng.choice((first, first + second, first + second, f"{first} {second}"))
    return given.title(), (_one(rng, "chinese_surname"),)


def _korean(rng: Random) -> Name:
    first, second = _one(rng, "korean_syllable").title(), _one(rng, "korean_syllable")
    given = first + rng.choice((f"-{second}", f" {second.title()}", second))
    return given, (_one(rng, "korean_surname"),)


def _vietnamese(rng: Random) -> Name:
    middle = rng.choice(("Thi ", "Van ", "Minh ", "Thị ", ""))
    return middle + _one(rng, "vietnamese_given"), (_one(rng, "vietnamese_surname"),)


def _arabic(rng: Random) -> Name:
    servant = rng.choice(
        ("Abd al-", "Abd al-", "Abd el-", "Abd El ", "Abdul ", "Abdel ", "Abd ar-")
    )
    given, father = (
        servant + _one(rng, "arabic_attribute") if rng.random() < 0.3 else _one(rng, "arabic_given")
        for _ in range(2)
    )
    family = rng.choice(("", "", "El ", "El-", "al-", "Al-", "el ")) + _one(rng, "arabic_family")
    link = rng.choice(("ould", "Ould", "mint", "bin", "ibn", "bint", "ben", "Ben", "Abu", "Ait"))
    return given, rng.choice(((family,), (family,), (father, family), (f"{link} {father}",)))


def _listed(kind: str) -> Callable[[Random], Name]:
    return lambda rng: (_one(rng, f"{kind}_given"), (_one(rng, f"{kind}_surname"),))


def _catalan(rng: Random) -> Name:
    second = rng.choice(("", "i ")) + rng.choice(name_pool("catalan").surnames)
    return _one(rng, "catalan_name"), (_one(rng, "catalan_surname"), second)


def _of_faker(rng: Random) -> Name:
    locale = rng.choice(_FURTHER_LOCALES)
    given, surnames = (faker_list("person", locale, of) for of in ("first_names", "last_names"))
    if not (given and surnames):
        return _arabic(rng)
    return rng.choice(given).strip(), (rng.choice(surnames).strip(),)


# Names that are built from parts, by the origin that decides their order.
_BUILT: tuple[tuple[str, Callable[[Random], Name]], ...] = (
    *((_SURNAME_FIRST, draw) for draw in (_chinese, _chinese, _chinese, _korean, _vietnamese)),
    *[("arabic", _arabic)] * 3,
    *[("african", _listed("west_african"))] * 2,
    *[("other", _of_faker)] * 3,
    ("south_asian", _listed("south_asian")),
    ("catalan", _catalan),
)
