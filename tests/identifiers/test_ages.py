"""Ages as notes and tables write them."""

import pytest

from deid_audit.identifiers import read_age


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("45 días", 45 / 365.25),
        ("18 meses", 1.5),
        ("tres años y medio", 3.5),
        ("año y medio", 1.5),
        ("Recién nacida", 0),
        ("40", 40),
        ("7,5", 7.5),
        ("7.5E+01", 75),
        ("46 A", 46),
        ("9años", 9),
        ("2a 3m", 2.25),
        ("un año y seis meses", 1.5),
        ("sesenta y tres años de edad", 63),
        ("veintiún años", 21),
        ("VEINTIDÓS AÑOS", 22),
        ("veintitrés años", 23),
        ("veintiséis años", 26),
        ("dieciséis meses", 16 / 12),
        ("36 horas de vida", 1.5 / 365.25),
        ("30 semanas", 30 / 52.18),
    ],
)
def test_ages(text, years):
    assert read_age(text).least == pytest.approx(years)


@pytest.mark.parametrize("text", ["-3", "1970", "12/03/1980", "hace 3 años", "70 kg", "4 5", ""])
def test_what_is_no_age(text):
    assert read_age(text) is None
