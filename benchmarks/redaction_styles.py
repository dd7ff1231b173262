"""The ways in which products write anonymized text, given the spans that they hide."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from string import ascii_lowercase, digits

from faker import Faker

from deid_audit.core import Span, folded
from deid_audit.redaction.masking import Style, merged_spans, redact_text
from deid_audit.surrogates import (
    dates,
    email_address,
    invented_name,
    numbers,
    origins,
    person,
    places,
)

Writer = Callable[[str, Sequence[Span]], str]
# From the hidden text and its label to a stand-in.
Draw = Callable[[Random, str, str], str]

_FAKER = Faker("es_ES")
_WORD = re.compile(r"[^\W_]+")

# By the start of a MEDDOCAN label. Anything else gets a person's name.
_STAND_INS: dict[str, Callable[[Random], str]] = {
    "CALLE": places.street,
    "CENTRO": places.health_centre,
    "CORREO": lambda rng: email_address(rng, person(rng)),
    "EDAD": dates.age,
    "FAMILIARES": lambda rng: rng.choice(("tía", "abuelo", "prima", "cuñado")),
    "FECHAS": dates.date,
    "HOSPITAL": places.hospital,
    "ID": numbers.record_number,
    "INSTITUCION": places.institution,
    "NUMERO": numbers.phone_number,
    "PAIS": places.country,
    "SEXO": lambda rng: rng.choice(("H", "M", "mujer", "varón")),
    "TERRITORIO": places.town,
}


def replaced(text: str, spans: Sequence[Span], new: Callable[[str, str], str]) -> str:
    """`new` gets the hidden text and its label."""
    for span in reversed(merged_spans(text, spans)):
        text = text[: span.start] + new(text[span.start : span.end], span.label) + text[span.end :]
    return text


def with_stand_ins(text: str, spans: Sequence[Span], draw: Draw) -> str:
    return replaced(text, spans, partial(draw, Random(text)))


def really_gone(text: str, spans: Sequence[Span], draw: Draw) -> list[Span]:
    """The words of `spans` that their own stand-in in `with_stand_ins` does not repeat."""
    rng, gone = Random(text), []
    for span in reversed(merged_spans(text, spans)):
        repeated = set(_WORD.findall(folded(draw(rng, text[span.start : span.end], span.label))))
        words = _WORD.finditer(text, span.start, span.end)
        gone += [Span(*word.span()) for word in words if folded(word[0]) not in repeated]
    return gone


def made_up(rng: Random, hidden: str, _: str) -> str:
    """A random number for a number, and an invented name of one to three words for the rest."""
    if not any(map(str.isalpha, hidden)):
        return str(rng.randrange(10_000, 10**9))
    return " ".join(invented_name(rng, rng.choice(origins())) for _ in range(rng.randint(1, 3)))


def faker_name(rng: Random, *_: str) -> str:
    _FAKER.seed_instance(rng.random())
    return _FAKER.name()


def realistic(rng: Random, _: str, label: str) -> str:
    """A value of the same kind, which often repeats words of the real one: "años", "Calle"."""
    return _STAND_INS.get(label.split("_")[0], lambda rng: person(rng).full_name)(rng)


def scrambled(hidden: str, _: str) -> str:
    """Each letter and digit becomes another of its kind."""
    rng = Random(hidden)

    def other(match: re.Match[str]) -> str:
        kind = digits if match[0].isdigit() else ascii_lowercase
        drawn = rng.choice([each for each in kind if each != folded(match[0])])
        return drawn.upper() if match[0].isupper() else drawn

    return re.sub(r"[^\W_]", other, hidden)


DRAWS: dict[str, Draw] = {
    "made-up": made_up,
    "one name": lambda *_: "Juan Pérez",
    "Faker names": faker_name,
    "realistic": realistic,
}
STYLES: dict[str, Writer] = {
    "X": partial(replaced, new=lambda *_: "X"),
    "XXXX": partial(replaced, new=lambda hidden, _: "X" * len(hidden)),
    "***": partial(replaced, new=lambda *_: "***"),
    "[NOMBRE]": partial(replaced, new=lambda *_: "[NOMBRE]"),
    "<PERSON>": partial(replaced, new=lambda *_: "<PERSON>"),
    "X a word": partial(replaced, new=lambda hidden, _: _WORD.sub("X", hidden)),
    "*******": partial(replaced, new=lambda hidden, _: "*" * len(hidden)),
    "one line": lambda text, spans: " ".join(replaced(text, spans, lambda *_: "[NOMBRE]").split()),
    "deleted": partial(replaced, new=lambda *_: ""),
    "scrambled": partial(replaced, new=scrambled),
    **{name: partial(with_stand_ins, draw=draw) for name, draw in DRAWS.items()},
    "redact mask": partial(redact_text, style=Style.MASK),
    "redact label": partial(redact_text, style=Style.LABEL),
}
