"""Notes of real sentences, with mentions and traps between them, and the truth about each."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from benchmarks.warehouse.mentions import Piece, heading, name_sentence, other_sentence
from benchmarks.warehouse.patients import Patient, draw_patients, unaccented
from benchmarks.warehouse.sentences import Sentences, real_sentences
from benchmarks.warehouse.traps import SOMEBODY_ELSE, trap
from deid_audit.core import Span

TEXT_COLUMNS = ("evolución", "juicio clínico")
_STYLES: dict[str, tuple[int, Callable[[str], str]]] = {
    "as typed": (72, str),
    "no accents": (10, unaccented),
    "capitals": (8, str.upper),
    "lower case": (7, str.lower),
    "decomposed": (3, lambda text: unicodedata.normalize("NFD", text)),
}
_LINE = re.compile(r"(.{50,72}) ")


class Cell(NamedTuple):
    """A note. `mentions` are the patient's, labelled by kind; both dicts give a span's form."""

    text: str
    style: str
    mentions: dict[Span, str]
    traps: dict[Span, str]

    @property
    def identifiers(self) -> list[Span]:
        """All that a perfect vendor hides: also the names of doctors and relatives."""
        return sorted([*self.mentions, *(s for s in self.traps if s.label == SOMEBODY_ELSE)])


class Visit(NamedTuple):
    """A row of the export, with one cell for each of `TEXT_COLUMNS`."""

    patient: Patient
    day: date
    cells: tuple[Cell, Cell]


def simulate(
    patients: int, seed: int, *, sentences: int = 8, held_out: bool = False
) -> Iterator[Visit]:
    """Yield the rows of a warehouse, 1.5 a patient. Every group is mentioned equally often."""
    rng, real = Random(seed), real_sentences(held_out)
    for patient in draw_patients(patients, rng):
        for _ in range(rng.choice((1, 1, 1, 1, 2, 3))):
            (style,) = rng.choices(list(_STYLES), [weight for weight, _ in _STYLES.values()])
            course = heading(patient, rng) if rng.random() < 0.4 else []
            course += _body(patient, real, sentences, 0.5, rng)
            judgement = _body(patient, real, 1, 0.06, rng)
            cells = (_cell(course, style, rng), _cell(judgement, style, rng))
            yield Visit(patient, date(2023, 1, 1) + timedelta(rng.randrange(730)), cells)


def _body(patient: Patient, real: Sentences, count: int, rate: float, rng: Random) -> list[Piece]:
    parts = [[(sentence, "", "")] for sentence in rng.choices(real.every, k=count)]
    parts += [name_sentence(patient, real, rng) for _ in range(3) if rng.random() < rate]
    parts += [other_sentence(patient, rng) for _ in range(2) if rng.random() < rate]
    parts += [trap(patient, real, rng) for _ in range(2) if rng.random() < rate]
    rng.shuffle(parts)
    pieces: list[Piece] = []
    for part in parts:
        is_closed = "".join(text for text, _, _ in part).endswith(".")
        pieces += [*part, (rng.choice("  \n") if is_closed else "\n", "", "")]
    return pieces[:-1]


def _cell(pieces: list[Piece], style: str, rng: Random) -> Cell:
    text, mentions, traps = "", {}, {}
    for piece, kind, form in pieces:
        start, text = len(text), text + _STYLES[style][1](piece)
        if kind and kind != SOMEBODY_ELSE:
            mentions[Span(start, len(text), kind)] = form
        elif form:
            traps[Span(start, len(text), kind)] = form
    if rng.random() < 0.1:
        text = _LINE.sub("\\1\n", text)
    return Cell(text, style, mentions, traps)
