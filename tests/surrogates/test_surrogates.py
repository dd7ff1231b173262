import re
from datetime import date
from random import Random

import pytest
from stdnum.ar import cuit
from stdnum.cl import rut
from stdnum.es import dni, nie
from stdnum.mx import curp

from deid_audit import InputError
from deid_audit.anonymizers.rules.adapter import find_patterns
from deid_audit.surrogates import (
    dates,
    email_address,
    faker_list,
    invented_name,
    name_pool,
    numbers,
    origins,
    own_list,
    person,
    places,
    web_address,
)


def drawn(draw, times=300):
    rng = Random(0)
    return [draw(rng) for _ in range(times)]


@pytest.mark.parametrize(
    ("draw", "checker"),
    [
        (numbers.spanish_dni, dni),
        (numbers.spanish_nie, nie),
        (numbers.chilean_rut, rut),
        (numbers.argentine_cuil, cuit),
        (numbers.mexican_curp, curp),
    ],
)
def test_identity_numbers_pass_their_country_check(draw, checker):
    assert all(checker.is_valid(re.sub("[ .-]", "", each)) for each in drawn(draw))


@pytest.mark.parametrize("origin", origins())
def test_every_origin_has_names_of_both_sexes(origin):
    pool = name_pool(origin)
    assert min(map(len, (pool.female, pool.male, pool.surnames))) >= 14
    women = drawn(lambda rng: person(rng, origin=origin, sex="female"), 50)
    assert all(each.given.startswith(pool.female) for each in women)
    assert all(set(each.surnames) <= set(pool.surnames) for each in women)


def test_faker_still_has_the_lists_that_we_name():
    locales = [each for origin in origins() for each in own_list("names", f"{origin}.faker")]
    assert [each for each in locales if not faker_list("person", each, "first_names_male")] == []
    assert faker_list("person", "xx_XX", "last_names") == ()


def test_an_unknown_origin_lists_the_known_ones():
    with pytest.raises(InputError, match=r"'martian'.*basque"):
        person(Random(0), origin="martian")


def test_most_invented_names_are_in_no_list():
    pool = name_pool("arabic")
    names = drawn(lambda rng: invented_name(rng, "arabic"))
    assert sum(name in (*pool.female, *pool.male, *pool.surnames) for name in names) < 30


def test_dates_exist():
    assert (
        len({date.fromisoformat(each) for each in drawn(lambda r: dates.date(r, "compact"))}) > 250
    )


@pytest.mark.parametrize(("draw", "label"), [(email_address, "EMAIL"), (web_address, "URL")])
def test_addresses_on_the_net_are_well_formed(draw, label):
    for text in drawn(lambda rng: draw(rng, person(rng))):
        assert [(span.end - span.start, span.label) for span in find_patterns(text)] == [
            (len(text), label)
        ]


@pytest.mark.parametrize(
    "draw",
    [
        *(places.street, places.town, places.hospital, places.health_centre, places.institution),
        *(dates.date, dates.age, numbers.phone_number, numbers.identity_number),
    ],
)
def test_surrogates_are_varied_repeatable_and_filled_in(draw):
    values = drawn(draw)
    assert values == drawn(draw)
    assert len(set(values)) > 150
    assert not [each for each in values if re.search(r"[{}%?;]|^\s|\s$", each)]
