"""A relative's span: the names in it change, and the kinship may."""

import re
from functools import cache
from random import Random

from deid_audit.core import folded
from deid_audit.mitigation.notes.identifiers.casing import cased_like
from deid_audit.mitigation.notes.identifiers.name_lists import is_listed
from deid_audit.mitigation.notes.identifiers.names import Names
from deid_audit.mitigation.notes.sources import Source
from deid_audit.probing import PARTICLES, WORD
from deid_audit.surrogates import frequent_words, number_in_words, ordinary_words, own_list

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
_OTHER_WORDS = "e una anos ano meses mes dias edad varon varones mujer rama ambos grado"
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
        if word in _kinship_words() or word in PARTICLES or (has_capitals and match[0].islower()):
            continue
        if runs and _JOINT.fullmatch(text, runs[-1][1], match.start()):
            runs[-1] = (runs[-1][0], match.end())
        elif is_listed(word) or word not in _everyday_words():
            runs.append(match.span())
    return runs


@cache
def _kinship_words() -> frozenset[str]:
    kin = folded(" ".join(own_list("people", "kin"))).split()
    stems = {word.rstrip("s")[:-1] for word in kin if word.rstrip("s").endswith(("o", "a"))}
    forms = {stem + ending for stem in stems for ending in ("o", "a", "os", "as")}
    numbers = {folded(number_in_words(number)) for number in range(100)}
    return frozenset({*kin, *forms, *numbers, *_OTHER_WORDS.split()})


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(map(folded, (*ordinary_words(), *frequent_words())))
