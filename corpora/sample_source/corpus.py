"""Writes each patient's first note and its follow-ups, and serializes the corpus."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import date, timedelta
from functools import partial
from random import Random
from typing import Any, NamedTuple, TypedDict

from corpora.sample_source.patients import Patient, completed_years, draw_patients
from corpora.sample_source.slots import Slots, WithheldError
from corpora.sample_source.sources import STYLES, Template, table, templates, without_accents
from deid_audit.core import Span
from deid_audit.surrogates import Text, text_and_spans

_unaccented = partial(without_accents, keep="ñÑºª")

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

DEFAULT_SEED = 0
PATIENTS = 320
_STYLE_WEIGHTS = (40, 30, 30)
_FOLLOW_UP_CHANCE = 0.8
_ATTEMPTS = 2_000


class Record(TypedDict):
    id: str
    text: str
    spans: list[dict[str, Any]]
    patient_id: str
    attributes: dict[str, str | int]


class Visit(NamedTuple):
    patient_number: int
    patient: Patient
    template: Template
    day: date
    text: str
    spans: list[Span]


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


def _first_visit(rng: Random, number: int, patient: Patient, uses: Counter[str]) -> Visit:
    day = patient.first_seen
    fitting = [
        template
        for template in templates()
        if template.follows is None
        and template.fits(patient.sex, (day - patient.born).days)
        and not (template.sex and patient.withheld == "sex")
    ]
    for _ in range(_ATTEMPTS):
        # Style comes first, so it does not depend on how many templates an age has of each.
        style = rng.choices(STYLES, _STYLE_WEIGHTS)[0]
        candidates = [template for template in fitting if template.style == style]
        # The less used of several draws spreads the notes over the templates.
        template = min(rng.choices(candidates, k=2), key=lambda drawn: uses[drawn.name])
        try:
            return Visit(
                number, patient, template, day, *write_note(rng, template, patient, day, day)
            )
        except WithheldError:
            continue
    raise ValueError(f"no template suits patient {number} without stating their {patient.withheld}")


def _follow_up(rng: Random, last: Visit) -> Visit | None:
    sequels = [template for template in templates() if template.follows == last.template.name]
    if not sequels or last.patient.withheld or rng.random() >= _FOLLOW_UP_CHANCE:
        return None
    template = rng.choice(sequels)
    day = last.day + timedelta(rng.choice(template.after_days))
    text, spans = write_note(rng, template, last.patient, day, last.day)
    return last._replace(template=template, day=day, text=text, spans=spans)


def visits(seed: int) -> Iterator[Visit]:
    rng = Random(seed)
    uses: Counter[str] = Counter()
    for number, patient in enumerate(draw_patients(rng, PATIENTS), start=1):
        visit: Visit | None = _first_visit(rng, number, patient, uses)
        while visit:
            uses[visit.template.name] += 1
            yield visit
            visit = _follow_up(rng, visit)


def _attributes(patient: Patient, day: date) -> dict[str, str | int]:
    attributes: dict[str, str | int] = {
        "sex": patient.sex,
        "age": completed_years(patient.born, day),
        "country": table("countries")[patient.country]["name"],
        "name_origin": patient.name_origin,
    }
    attributes.pop(patient.withheld, None)
    return attributes


def build(seed: int = DEFAULT_SEED) -> list[Record]:
    return [
        Record(
            id=f"n{number:03}",
            text=visit.text,
            spans=[asdict(span) for span in visit.spans],
            patient_id=f"p{visit.patient_number:03}",
            attributes=_attributes(visit.patient, visit.day),
        )
        for number, visit in enumerate(visits(seed), start=1)
    ]


def to_jsonl(records: list[Record]) -> bytes:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
