"""The ways in which people type: case, accents, spacing, shorthand, slips and hard wraps."""

import re
from collections.abc import Callable
from functools import partial
from random import Random

from deid_audit.surrogates import Text

_NO_ACCENTS = str.maketrans("áéíóúüàèòïÁÉÍÓÚÜÀÈÒÏ", "aeiouuaeoiAEIOUUAEOI")
_NO_TILDE = str.maketrans("ñÑ", "nN")
# Only beside another letter, so that no word vanishes.
_ACCENTED = re.compile(r"(?i)(?<=[a-z])[áéíóúüñ]|[áéíóúüñ](?=[a-z])")
_LONG_WORD = re.compile(r"[^\W\d]{6,}")
_WORD = re.compile(r"\w+")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d]{2}) (?=\w{2})")
_AFTER_SIGN = re.compile(r"(?<=[.,;:]) (?!\d)")
_SIGN = re.compile(r"[,;:.](?!\w)|[()]")
_ANY_SIGN = re.compile(r"[,;:.](?!\w)|[()/:-]")
_BY_EAR = (
    *(("ci", "si"), ("si", "ci"), ("ce", "se"), ("z", "s"), ("v", "b"), ("b", "v"), ("h", "")),
    *(("ll", "y"), ("x", "s"), ("r", "rr"), ("e", "i"), ("o", "p"), ("a", "s"), ("n", "m")),
)
_SHORTHAND = {
    **{"que": "q", "por": "x", "porque": "pq", "para": "p/", "con": "c/", "sin": "s/"},
    **{"paciente": "pte", "tratamiento": "tto", "pendiente": "pdte", "también": "tb"},
}
# What ends a wrapped line: some editors keep the space, and some indent the next.
_LINE_ENDS = ("\n", "\n", "\n", " \n", "\n  ")


def restyled(parts: list[Text], rng: Random, *, one_case: float) -> list[Text]:
    """Retype a note. `one_case` is the chance that all of it is in lower or in upper case."""
    draw = rng.random()
    if draw < one_case:
        parts = _changed(parts, str.lower if draw < 0.55 * one_case else str.upper)
    elif draw < one_case + 0.04:
        parts = _changed(parts, str.title)
    elif rng.random() < 0.15:
        case = rng.choice((str.upper, str.upper, str.lower))
        parts = [
            Text(case(part.text), part.label) if part.label and rng.random() < 0.7 else part
            for part in parts
        ]
    if rng.random() < (0.6 if draw < one_case else 0.15):
        parts = _unaccented(parts, rng)
    elif rng.random() < 0.04:
        parts = _changed(parts, partial(_ACCENTED.sub, rng.choice(("", "", "?", "_"))))
    if rng.random() < (0.3 if draw < one_case else 0.04):
        parts = _plain_changed(parts, _unpunctuated)
    if rng.random() < 0.08:
        parts = _plain_changed(parts, partial(_WORD.sub, _shortened))
    if rng.random() < 0.15:
        parts = _with_slips(parts, rng)
    parts = _respaced(parts, rng)
    if rng.random() < 0.16:
        parts = _wrapped(parts, rng.randint(20, 80), rng.choice(_LINE_ENDS))
    return _changed(parts, partial(re.sub, r"\r?\n", "\r\n")) if rng.random() < 0.08 else parts


def hurried(parts: list[Text], rng: Random) -> list[Text]:
    """Retype a note as referrals are: mostly in capitals, without accents, and with slips."""
    if rng.random() < 0.7:
        parts = _changed(parts, str.upper)
    if rng.random() < 0.7:
        parts = _unaccented(parts, rng)
    if rng.random() < 0.4:
        parts = _with_slips(parts, rng)
    if rng.random() < 0.3:
        glued = partial(_BETWEEN_WORDS.sub, lambda _: "" if rng.random() < 0.07 else " ")
        parts = _plain_changed(parts, glued)
    return parts


def jotted(words: str, rng: Random) -> str:
    """Write clinical words as in haste: without many small words, cut short, or spelt by ear."""
    kept = []
    for word in words.split():
        draw = rng.random()
        if len(word) > 6 and word.isalpha() and draw < 0.12:
            kept.append(word[: rng.randint(3, 6)] + rng.choice(("", ".")))
        elif len(word) > 4 and draw < 0.25:
            kept.append(word.replace(*rng.choice(_BY_EAR), 1))
        elif len(word) > 3 or draw < 0.5:
            kept.append(word)
    return " ".join(kept) or words


def _changed(parts: list[Text], change: Callable[[str], str]) -> list[Text]:
    return [Text(change(part.text), part.label) for part in parts]


def _plain_changed(parts: list[Text], change: Callable[[str], str]) -> list[Text]:
    return [part if part.label else Text(change(part.text)) for part in parts]


def _unaccented(parts: list[Text], rng: Random) -> list[Text]:
    table = _NO_ACCENTS | _NO_TILDE if rng.random() < 0.3 else _NO_ACCENTS
    return _changed(parts, lambda text: text.translate(table))


def _shortened(word: re.Match[str]) -> str:
    return _SHORTHAND.get(word[0], word[0])


def _unpunctuated(text: str) -> str:
    return re.sub(r"[.,;:](?=\s)", "", text)


def _with_slips(parts: list[Text], rng: Random) -> list[Text]:
    return _changed(parts, partial(_LONG_WORD.sub, lambda word: _slip(word[0], rng)))


def _slip(word: str, rng: Random) -> str:
    if rng.random() > 0.1:
        return word
    place = rng.randrange(2, len(word) - 1)
    before, letter, after = word[:place], word[place], word[place + 1 :]
    return rng.choice((before + after, before + after[0] + letter + after[1:], before + letter))


def _respaced(parts: list[Text], rng: Random) -> list[Text]:
    """Now and then set signs apart, as a tokenizer does, or leave out the space after them."""
    draw = rng.random()
    if draw < 0.06:
        signs = _SIGN if draw < 0.04 else _ANY_SIGN
        spaced = _changed(parts, lambda text: signs.sub(r" \g<0> ", text).replace("  ", " "))
        return [Text(part.text.strip(), part.label) if part.label else part for part in spaced]
    if draw < 0.12:
        return _changed(parts, partial(_AFTER_SIGN.sub, lambda _: rng.choice(("", "", " "))))
    return parts


def _wrapped(parts: list[Text], width: int, line_end: str) -> list[Text]:
    wrapped, column = [], 0
    for part in parts:
        characters = []
        for character in part.text:
            wraps = character == " " and column >= width
            characters.append(line_end if wraps else character)
            column = 0 if wraps or character == "\n" else column + 1
        wrapped.append(Text("".join(characters), part.label))
    return wrapped
