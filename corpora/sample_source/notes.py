"""Turns one template into one note: its text and its gold spans."""

from collections.abc import Callable
from datetime import date
from random import Random

from deid_audit.core import Span
from deid_audit.surrogates import Text, text_and_spans

from .lexicon import without_accents
from .patients import Patient
from .slots import Slots
from .templates import Template


def _unaccented(text: str) -> str:
    return without_accents(text, keep="ñÑºª")


_HABITS: dict[str, Callable[[str], str]] = {
    "standard": lambda text: text,
    "unaccented": _unaccented,
    "lower": lambda text: _unaccented(text).lower(),
    "upper": lambda text: text.upper(),
    "upper-unaccented": lambda text: _unaccented(text).upper(),
}
_HABIT_WEIGHTS = {
    "prose": (92, 5, 0, 3, 0),
    "shorthand": (48, 17, 20, 5, 10),
    "form": (80, 5, 0, 8, 7),
}


def write_note(
    rng: Random, template: Template, patient: Patient, today: date, previous: date
) -> tuple[str, list[Span]]:
    pieces = Slots(rng, patient, template.style, today, previous).expand(template.body)
    habit = rng.choices(list(_HABITS.values()), _HABIT_WEIGHTS[template.style])[0]
    parts: list[Text] = []
    for piece in pieces:
        # An abbreviation that ends a sentence keeps a single full stop.
        doubled = bool(parts) and parts[-1].text.endswith(".") and piece.text.startswith(".")
        if text := habit(piece.text)[doubled:]:
            parts.append(Text(text, piece.label))
    text, spans = text_and_spans(parts)
    return text.rstrip(), spans
