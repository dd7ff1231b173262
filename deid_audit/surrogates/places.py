"""Streets, towns, countries, hospitals and other bodies, and addresses on the internet."""

import re
from functools import cache
from random import Random

from babel import Locale

from deid_audit.core import folded
from deid_audit.identifiers import MONTHS
from deid_audit.surrogates.lists import faker_list, own_list
from deid_audit.surrogates.names import Person, invented_name, name_pool, origins, person
from deid_audit.surrogates.numbers import from_pattern
from deid_audit.surrogates.templates import expand_text

_FAKER_PLACES = (
    *(("es_ES", "states"), ("es_ES", "regions"), ("es_MX", "states")),
    *(("es_AR", "provinces"), ("es_AR", "municipalities"), ("es_CL", "communes")),
    *(("es_CO", "departments"), ("es_CO", "municipalities")),
)
_LOCAL_ORIGINS = ("spanish", "spanish", "latin_american", "andean", "catalan", "basque", "galician")


@cache
def known_towns() -> tuple[str, ...]:
    """Towns, districts and regions."""
    fakers = [name for each in _FAKER_PLACES for name in faker_list("address", *each)]
    return (*own_list("places", "towns"), *(name for name in fakers if "," not in name))


@cache
def known_countries() -> tuple[str, ...]:
    territories = Locale("es").territories
    codes = [code for code in sorted(territories) if code.isalpha() and code not in ("ZZ", "UN")]
    return (*own_list("places", "countries"), *(territories[code] for code in codes))


def town(rng: Random) -> str:
    draw = rng.random()
    if draw < 0.2:
        return _filled(rng, "invented_town")
    return rng.choice(own_list("places", "towns") if draw < 0.8 else known_towns())


def country(rng: Random) -> str:
    return rng.choice(own_list("places", "countries") if rng.random() < 0.7 else known_countries())


def postcode(rng: Random) -> str:
    shape = rng.choice(("0%###", "1####", "2####", "3####", "4####", "%####", "%#####", "?%###???"))
    return from_pattern(rng, shape)


def street(rng: Random) -> str:
    return _filled(rng, "street")


def district(rng: Random) -> str:
    return _filled(rng, "district")


def hospital(rng: Random) -> str:
    return _filled(rng, "hospital")


def health_centre(rng: Random) -> str:
    return _filled(rng, "health_centre")


def institution(rng: Random) -> str:
    """A care home, school, employer or insurer."""
    return _filled(rng, "institution")


def manufacturer(rng: Random) -> str:
    return _filled(rng, "manufacturer")


def namesake(rng: Random) -> str:
    """What a hospital, school or street is named after."""
    while (name := _filled(rng, "namesake"))[0].islower():
        pass
    return name


def local_person(rng: Random) -> str:
    return _filled(rng, "person")


def invented_town(rng: Random) -> str:
    return _filled(rng, "invented_town")


def _filled(rng: Random, kind: str) -> str:
    """An entry of that list, with each `{other kind}` in it filled in turn."""
    match kind:
        case "town":
            return town(rng)
        case "person":
            someone = person(rng, origin=rng.choice(_LOCAL_ORIGINS))
            return " ".join((someone.given, *someone.surnames[: rng.randint(1, 2)]))
        case "surname":
            return rng.choice(name_pool(rng.choice(_LOCAL_ORIGINS)).surnames)
        case "given":
            return person(rng, origin="spanish").given
        case "invented":
            return invented_name(rng, rng.choice(_LOCAL_ORIGINS))
        case "foreign":
            return invented_name(rng, rng.choice(origins()))
        case "month":
            return rng.choice(MONTHS).capitalize()
    pattern = from_pattern(rng, rng.choice(own_list("places", kind))).replace(";", ",")
    return expand_text(pattern, rng, lambda slot: _filled(rng, slot))


def email_address(rng: Random, owner: Person) -> str:
    given, surname = _slug(owner.given), _slug(owner.surnames[0])
    user = rng.choice((given, given, given[0], "")) + rng.choice(("", ".", "_", "-")) + surname
    user += from_pattern(rng, rng.choice(("", "", "##", "19##", "#")))
    return f"{user.lstrip('._-')}@{_domain(rng)}"


def web_address(rng: Random, owner: Person) -> str:
    start = rng.choice(("https://", "http://", "www.", "https://www."))
    name = _slug(owner.full_name)
    path = rng.choice(("", f"/{name}", "/informe/######", "/ver?id=****", f"/p/{name}-##"))
    return start + _domain(rng) + from_pattern(rng, path.replace("?", "\0")).replace("\0", "?")


def _domain(rng: Random) -> str:
    host = rng.choice(own_list("places", "hosts"))
    if rng.random() < 0.3:
        host += rng.choice(("", "-", ".")) + _slug(rng.choice(own_list("places", "towns")))
    return f"{host}.{rng.choice(own_list('places', 'domains'))}"


def _slug(name: str) -> str:
    return re.sub("[^a-z]", "", folded(name)) or "x"
