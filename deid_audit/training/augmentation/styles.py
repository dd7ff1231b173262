"""The ways in which people type: one case only, no accents, shorthand, slips and hard wraps."""

import re
from collections.abc import Callable
from random import Random

from deid_audit.surrogates import Text

_NO_ACCENTS = str.maketrans("áéíóúüàèòïÁÉÍÓÚÜÀÈÒÏ", "aeiouuaeoiAEIOUUAEOI")
_NO_TILDE = str.maketrans("ñÑ", "nN")
_LONG_WORD = re.compile(r"[^\W\d]{6,}")
_WORD = re.compile(r"\w+")
_SHORTHAND = {
    **{"que": "q", "por": "x", "porque": "pq", "para": "p/", "con": "c/", "sin": "s/"},
    **{"paciente": "pte", "tratamiento": "tto", "pendiente": "pdte", "también": "tb"},
}


def restyled(parts: list[Text], rng: Random, *, one_case: float) -> list[Text]:
    """Retype a note. `one_case` is the chance that all of it is in lower or in upper case."""
    draw = rng.random()
    if draw < one_case:
        parts = _changed(parts, str.lower if draw < 0.6 * one_case else str.upper)
    elif rng.random() < 0.15:
        case = rng.choice((str.upper, str.upper, str.lower))
        parts = [
            Text(case(part.text), part.label) if part.label and rng.random() < 0.7 else part
            for part in parts
        ]
    if rng.random() < (0.6 if draw < one_case else 0.15):
        parts = _changed(parts, lambda text: text.translate(_NO_ACCENTS))
        if rng.random() < 0.3:
            parts = _changed(parts, lambda text: text.translate(_NO_TILDE))
    if rng.random() < (0.3 if draw < one_case else 0.04):
        parts = [part if part.label else Text(_unpunctuated(part.text)) for part in parts]
    if rng.random() < 0.08:
        parts = [part if part.label else Text(_WORD.sub(_shortened, part.text)) for part in parts]
    if rng.random() < 0.15:
        parts = _changed(parts, lambda text: _LONG_WORD.sub(lambda m: _slip(m[0], rng), text))
    return _wrapped(parts, rng.randint(50, 90)) if rng.random() < 0.06 else parts


def _changed(parts: list[Text], change: Callable[[str], str]) -> list[Text]:
    return [Text(change(part.text), part.label) for part in parts]


def _shortened(word: re.Match[str]) -> str:
    return _SHORTHAND.get(word[0], word[0])


def _unpunctuated(text: str) -> str:
    return re.sub(r"[.,;:](?=\s)", "", text)


def _slip(word: str, rng: Random) -> str:
    if rng.random() > 0.1:
        return word
    place = rng.randrange(2, len(word) - 1)
    before, letter, after = word[:place], word[place], word[place + 1 :]
    return rng.choice((before + after, before + after[0] + letter + after[1:], before + letter))


def _wrapped(parts: list[Text], width: int) -> list[Text]:
    wrapped, column = [], 0
    for part in parts:
        characters = []
        for character in part.text:
            breaks = character == "\n" or (character == " " and column >= width)
            characters.append("\n" if breaks else character)
            column = 0 if breaks else column + 1
        wrapped.append(Text("".join(characters), part.label))
    return wrapped
