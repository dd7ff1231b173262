"""A relative's span: the names in it change, and the kinship may."""

import re
from functools import cache
from random import Random

from deid_audit.core import folded
from deid_audit.identifiers import WORD, cased_like, kinship_words
from deid_audit.surrogates.lists import frequent_words, ordinary_words
from deid_audit.surrogates.rewriting.names import Names, is_listed
from deid_audit.surrogates.rewriting.sources import Source

# Each can stand for the others of its line, with the same article and adjectives.
_ALIKE = (
    "madre, abuela, tía, prima, hermana, mamá, abuela materna, tía paterna, hermana mayor",
    "padre, abuelo, tío, primo, hermano, papá, abuelo paterno, tío materno, hermano mayor",
    "padres, abuelos, tíos, primos, hermanos, progenitores, abuelos maternos, tíos paternos",
    "abuelas, tías, primas, hermanas",
    "esposa, pareja, novia",
    "marido, esposo, novio",
    "materno, paterno",
    "materna, paterna",
)
_SWAPPED_SHARE = 0.4
_JOINT = re.compile(r"(?i)[ -]+(?:(?:del?|las?|los|el) )*")


class Relatives:
    def __init__(self, rng: Random, names: Names) -> None:
        self._names = names
        # No two relatives become one, since a line is shuffled as a whole.
        self._kin: dict[str, str] = {}
        for line in (each.split(", ") for each in _ALIKE):
            if rng.random() < _SWAPPED_SHARE:
                self._kin |= zip(map(folded, line), rng.sample(line, len(line)), strict=True)

    def rewritten(self, source: Source, text: str) -> str:
        pieces, position = [], 0
        for start, end in _names_in(text, has_capitals=not source.note.text.islower()):
            pieces += [text[position:start], self._names.rewritten(source, text[start:end])]
            position = end
        first, *rest = [*pieces, text[position:]]
        # What stands before a name or an age. A `prima hermana` is in no line, and stays.
        kin = re.split(r"(?i) de \d|\W*$", first)[0]
        return cased_like(kin, self._kin.get(folded(kin), kin)) + "".join(
            [first[len(kin) :], *rest]
        )


def _names_in(text: str, *, has_capitals: bool) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for match in WORD.finditer(text):
        word = folded(match[0])
        if word in kinship_words() or (has_capitals and match[0].islower()):
            continue
        if runs and _JOINT.fullmatch(text, runs[-1][1], match.start()):
            runs[-1] = (runs[-1][0], match.end())
        elif is_listed(word) or word not in _everyday_words():
            runs.append(match.span())
    return runs


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(map(folded, (*ordinary_words(), *frequent_words())))
