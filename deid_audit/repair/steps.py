"""The repairs in their order, each tried only on a text that has one of its signs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from deid_audit.core import Note
from deid_audit.repair import (
    accents,
    code_pages,
    escapes,
    html_tags,
    lost_letters,
    mojibake,
    rtf,
    typesetting,
)
from deid_audit.repair.copy import Repaired
from deid_audit.repair.edits import Edits, Layer, applied


class _Step(NamedTuple):
    edits: Callable[[str], Edits]
    signs: frozenset[str]
    is_markup: bool


def _step(edits: Callable[[str], Edits], signs: str, *, is_markup: bool = False) -> _Step:
    return _Step(edits, frozenset(signs), is_markup)


# One may lie inside another, so these are undone until none is left.
_NESTED = (
    _step(rtf.json_quoting, "\\"),
    _step(rtf.characters, "\\"),
    _step(escapes.unicode_escapes, "\\"),
    _step(escapes.byte_escapes, "\\"),
    _step(rtf.controls, "\\", is_markup=True),
    _step(escapes.octal_escapes, "\\"),
    _step(escapes.code_points, "\\<_%"),
    _step(escapes.glyph_numbers, "("),
    _step(escapes.control_escapes, "\\"),
    _step(html_tags.formatting, "<", is_markup=True),
    _step(escapes.r_bytes, "<"),
    _step(escapes.entities, "&"),
    _step(escapes.percent_escapes, "%"),
    _step(escapes.soft_breaks, "="),
    _step(escapes.quoted_printable, "="),
    _step(mojibake.read_as_windows, mojibake.LATER_BYTES),
    _step(mojibake.read_as_mac_or_dos, "√├"),
)
_MOST_ROUNDS = 5
# These guess, or drop a character that may be half of a letter, so they come last.
_FINAL = (
    _step(mojibake.half_letters, "ÃãÂ"),
    _step(code_pages.misread_letters, code_pages.MISREAD_SIGNS),
    _step(typesetting.wide_characters, typesetting.WIDE),
    _step(accents.loose_accents, accents.ACCENTS),
    *(_step(partial(typesetting.hyphenated_words, each), each) for each in typesetting.HYPHENS),
    _step(typesetting.unseen_characters, typesetting.UNSEEN),
    _step(lost_letters.guessed_letters, lost_letters.LOST_SIGNS),
    _step(typesetting.geminate_dots, typesetting.MIDDLE_DOTS),
    _step(typesetting.spaced_letters, " "),
)
_CASE = _step(escapes.letter_case, " ")
_ALL_SIGNS = frozenset().union(*(step.signs for step in (*_NESTED, *_FINAL))) - {" "}
_PLAIN = bytes(code for code in range(0x80) if chr(code) not in _ALL_SIGNS)


def repair(text: str) -> Repaired:
    """Undo what exports do to a text. Clean text comes back as it is."""
    copy, signs = text, _signs_in(text)
    layers: list[Layer] = []

    def undo(*steps: _Step) -> bool:
        nonlocal copy, signs
        so_far = len(layers)
        for step in steps:
            if not step.signs.isdisjoint(signs) and (
                done := applied(copy, step.edits(copy), is_markup=step.is_markup)
            ):
                copy, signs = done[0], _signs_in(done[0])
                layers.append(done[1])
        return len(layers) > so_far

    for _ in range(_MOST_ROUNDS):
        if not undo(*_NESTED):
            break
    was_escaped = bool(layers)
    undo(*_FINAL)
    if was_escaped:
        undo(_CASE)
    return Repaired(text, copy, tuple(layers))


def _signs_in(text: str) -> set[str]:
    """The characters that may be damage. A space is always among them."""
    rare = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN)
    return set(rare.decode("utf-8", "surrogatepass")) | {" "}


def repaired_note(note: Note) -> Note:
    """The note as a tagger will read it, with its gold spans moved to fit."""
    copy = repair(note.text)
    if not copy.layers:
        return note
    return replace(note, text=copy.text, spans=tuple(copy.spans_forward(note.spans)))
