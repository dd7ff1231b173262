"""Spain's registered names, towns, hospitals and health centres, put into made-up notes.

They are far more varied than our own lists, so the tagger cannot learn them by heart.
"""

import re
from dataclasses import replace
from pathlib import Path
from random import Random

import pandas as pd

from deid_audit.core import Note
from deid_audit.surrogates import Text, text_and_spans
from deid_audit.training.augmentation.extra_notes import parts_of

_SWAPPED_SHARE = 0.3
_NAMES = ("NOMBRE_SUJETO_ASISTENCIA", "NOMBRE_PERSONAL_SANITARIO")
_SMALL_WORDS = re.compile(r"(?<= )(?:De|Del|La|Las|Los|El|Y|I)(?= )")
_CENTRE = ("Centro de Salud", "Centro de Salud de", "centro de salud de", "C.S.", "Consultorio de")


class Registers:
    def __init__(self, data: Path) -> None:
        def column(file: str, name: str, skipped: int = 0) -> list[str]:
            table = pd.read_csv(data / file, skiprows=skipped, dtype=str, keep_default_na=False)
            return [_typed(cell) for cell in table[name] if cell.strip()]

        self._given = [
            name
            for sex in ("female", "male")
            for name in column(f"names/first_names_{sex}.csv", "Nombre", skipped=6)
        ]
        self._surnames = column("names/surnames_ge100.csv", "Apellido", skipped=4)
        self._towns = [
            # The register writes `Gineta, La`, and a town's two names as `Alicante/Alacant`.
            " ".join(reversed(name.split(", "))).replace("' ", "'")
            for names in column("places/municipalities.csv", "NOMBRE")
            for name in names.split("/")
        ]
        self._hospitals = column("places/hospitals.csv", "NOMBRE")
        self._centres = column("places/health_centres.csv", "NOMBRE")
        streets = column("places/health_centres.csv", "DIRECCION")
        self._streets = [street for street in streets if not re.search(r"\(|\d{5}", street)]

    def swapped(self, note: Note, rng: Random) -> Note:
        """Replace some of a note's identifiers, each in the case that it had."""
        parts = parts_of(note)
        for place, part in enumerate(parts):
            if part.label and rng.random() < _SWAPPED_SHARE and (new := self._like(part, rng)):
                old = part.text
                case = str.upper if old.isupper() else str.lower if old.islower() else str
                parts[place] = Text(case(new), part.label)
        text, spans = text_and_spans(parts)
        return replace(note, text=text, spans=tuple(spans))

    def _like(self, part: Text, rng: Random) -> str | None:
        # Initials, acronyms, postcodes and the like are rarer shapes, and stay.
        words = part.text.split()
        is_plain = all(word.isalpha() and len(word) > 2 for word in words)
        if part.label in _NAMES and is_plain:
            is_surname = part.label == _NAMES[1] and len(words) == 1
            first = rng.choice(self._surnames if is_surname else self._given)
            return " ".join((first, *rng.sample(self._surnames, min(len(words) - 1, 2))))
        if part.label == "TERRITORIO" and is_plain:
            return rng.choice(self._towns)
        if part.label == "HOSPITAL" and len(words) > 1 and rng.random() < 0.5:
            return rng.choice(self._hospitals)
        if part.label == "CENTRO_SALUD" and len(words) > 1:
            return f"{rng.choice(_CENTRE)} {rng.choice(self._centres)}"
        if part.label == "CALLE" and any(map(str.isdigit, part.text)) and rng.random() < 0.5:
            return rng.choice(self._streets)
        return None


def _typed(cell: str) -> str:
    """Write an entry in capitals as a person would type it."""
    cell = " ".join(cell.split())
    return _SMALL_WORDS.sub(lambda word: word[0].lower(), cell.title()) if cell.isupper() else cell
