"""E-mail and web addresses."""

import re
from random import Random

from deid_audit.core import folded
from deid_audit.surrogates.lists import own_list
from deid_audit.surrogates.names import Person
from deid_audit.surrogates.numbers import from_pattern


def email(rng: Random, owner: Person) -> str:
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
