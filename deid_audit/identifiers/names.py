"""Where a note names its patient, and which part of the name each mention gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from deid_audit.core import Span, folded
from deid_audit.identifiers.name_lists import (
    first_names,
    names_that_are_words,
)
from deid_audit.identifiers.words import (
    DOCTOR,
    LEADING_TITLE,
    PARTICLES,
    SURNAME_TITLE,
    TITLES,
    WORD,
    cue,
    overlaps,
    words_of,
)

_JOINT = re.compile(r"(?i)-?|[ \xa0]+(?:(?:de|del|la|las|los|i|da|do) )*")
_WHOLE_FIELD = re.compile(r"(?:nombres? y apellidos?|apellidos? y nombres?|completo)\W*$")
_SURNAME_FIELD = re.compile(r"apellido\W?s?(?: ?[12]o?| [pm]aterno)?\W*$")
_FIRST_SURNAME_FIELD = re.compile(r"(?:(?:primer|1\W?(?:er|o)?) apellido|o ?1o?| paterno)\W*$")
_SECOND_SURNAME_FIELD = re.compile(r"(?:(?:segundo|2\W?(?:do|o)?) apellido|o ?2o?| materno)\W*$")
_FIRST_FIELD = re.compile(r"nombres?(?: de pila)?\W*$")


class NameParts(NamedTuple):
    firsts: list[str]
    surnames: list[str]

    @property
    def initials(self) -> str:
        return "".join(word[0] for word in (*self.firsts, *self.surnames)).upper()


def name_parts(fullest: str) -> NameParts:
    """Split a name. At most two surnames follow the first names; one word alone may be either."""
    words = words_of(fullest)
    family, comma, given = fullest.partition(",")
    if comma:
        return NameParts(words_of(given), words_of(family))
    if len(words) == 1:
        return NameParts([], [])
    count = max(1, len(words) - 2)
    while count < len(words) and words[count] in first_names():
        count += 1
    return NameParts(words[:count], words[count:])


def name_mentions(text: str, spans: Sequence[Span], *, all_one_person: bool) -> dict[Span, str]:
    """Find where the patient is named, annotated or not, and the form of each mention.

    A mention has no title, and a name's pieces are joined. Its form is `name`, `listed`, `first`,
    `surname`, `second_surname`, `surnames` or `initials`. Where a label may name anyone, the
    first person named is taken for the patient.
    """
    joined = _joined(text, [_without_title(text, span) for span in spans], all_one_person)
    mentions = {span: words for span in joined if (words := words_of(text[span.start : span.end]))}
    if not all_one_person:
        mentions = {s: w for s, w in mentions.items() if not DOCTOR.search(cue(text, s.start))}
    surname_fields = _in_field(text, list(mentions), _SURNAME_FIELD)
    first_fields = _in_field(text, list(mentions), _FIRST_FIELD) if surname_fields else []
    if not all_one_person:
        second_fields = _in_field(text, surname_fields, _SECOND_SURNAME_FIELD)
        seeds = [*first_fields[:1], *surname_fields[:1], *second_fields[:1]]
        mentions = _same_person(mentions, seeds or list(mentions)[:1])
    if not mentions:
        return {}

    if surname_fields:
        parts = NameParts(
            [word for span in first_fields for word in mentions.get(span, ())],
            [word for span in surname_fields for word in mentions.get(span, ())],
        )
    else:
        longest = max(mentions, key=lambda span: sum(len(word) > 1 for word in mentions[span]))
        parts = name_parts(text[longest.start : longest.end])

    return {
        span: "first" if span in first_fields else _form(text, span, parts)
        for span in (*mentions, *_unannotated(text, list(mentions), parts))
    }


def _without_title(text: str, span: Span) -> Span:
    title = LEADING_TITLE.match(text, span.start, span.end)
    return replace(span, start=title.end()) if title else span


def _joined(text: str, spans: Sequence[Span], all_one_person: bool) -> list[Span]:
    """Join a name annotated word by word. After a comma, another person may start."""
    joined: list[Span] = []
    for span in sorted(spans):
        gap = text[joined[-1].end : span.start] if joined else "\n"
        is_listed = (
            all_one_person
            and gap == ", "
            and set(words_of(text[joined[-1].start : joined[-1].end])).isdisjoint(
                words_of(text[span.start : span.end])
            )
        )
        if _JOINT.fullmatch(gap) or is_listed:
            joined[-1] = replace(joined[-1], end=max(span.end, joined[-1].end))
        else:
            joined.append(span)
    return joined


def _in_field(text: str, spans: Sequence[Span], heading: re.Pattern[str]) -> list[Span]:
    cues = {span: cue(text, span.start) for span in spans}
    return [s for s in spans if heading.search(cues[s]) and not _WHOLE_FIELD.search(cues[s])]


def _same_person(mentions: dict[Span, list[str]], seeds: Sequence[Span]) -> dict[Span, list[str]]:
    """Mentions that hold, or are held in, the fullest one. A shared surname alone is a relative."""
    known = [word for span in seeds for word in mentions[span]]
    for words in mentions.values():
        if len(words) >= len(known) and _is_held(known, words):
            known = words
    return {span: words for span, words in mentions.items() if _is_held(words, known)}


def _is_held(words: Sequence[str], name: Sequence[str]) -> bool:
    initials = [word[0] for word in name]
    return set(words) <= {*name, *initials, "".join(initials)}


def _form(text: str, span: Span, parts: NameParts) -> str:
    written, before = text[span.start : span.end], cue(text, span.start)
    words = [word for word in words_of(written) if len(word) > 1]
    if not words or (len(words[0]) > 2 and written == parts.initials):
        return "initials"
    if _SURNAME_FIELD.search(before) and not _WHOLE_FIELD.search(before):
        if _SECOND_SURNAME_FIELD.search(before):
            return "second_surname"
        if _FIRST_SURNAME_FIELD.search(before):
            return "surname"
    if set(words) <= set(parts.firsts):
        return "first"
    is_titled = len(words) == 1 and SURNAME_TITLE.search(before) and words[0] not in first_names()
    if set(words) <= set(parts.surnames) or is_titled:
        return "surname" if len(words) == 1 else "surnames"
    return "first" if len(words) == 1 else "listed" if "," in written else "name"


def _unannotated(text: str, gold: Sequence[Span], parts: NameParts) -> Iterator[Span]:
    """Runs of the name's words that the annotation passed over."""
    known = {w for s in gold for w in words_of(text[s.start : s.end]) if len(w) > 1} - PARTICLES
    found = [Span(*m.span(), gold[0].label) for m in WORD.finditer(text) if folded(m[0]) in known]
    ordinary = names_that_are_words() | {
        folded(word) for span in found if (word := text[span.start : span.end]).islower()
    }
    as_annotated = {text[span.start : span.end] for span in gold}
    for run in _joined(text, found, all_one_person=False):
        written, before = text[run.start : run.end], text[max(run.start - 40, 0) : run.start]
        if overlaps(run, gold) or _is_anothers(before, text[run.end : run.end + 2]):
            continue
        words = words_of(written)
        if len(words) > 1 or SURNAME_TITLE.search(folded(before)):
            is_sure = written[0].isupper() or written in as_annotated
        elif _opens_sentence(before):
            # A capital proves nothing here: `Dolores leves`.
            is_sure = written.istitle() and words[0] not in ordinary
        else:
            is_eponym = words[0] in parts.surnames and before.endswith(" de ")
            is_sure = written.istitle() and not is_eponym
        if is_sure:
            yield run


def _is_anothers(before: str, after: str) -> bool:
    """A doctor's name, or part of a longer one, such as a brother's or that of `San Juan`."""
    if DOCTOR.search(folded(before)) or (after[:1] == " " and after[1:].isupper()):
        return True
    word = re.search(rf"({WORD.pattern}) $", before)
    if not word or not word[1].istitle() or re.fullmatch(TITLES, word[1].lower()):
        return False
    return folded(word[1]) in first_names() or not _opens_sentence(before[: word.start()])


def _opens_sentence(before: str) -> bool:
    return before.rstrip(" ")[-1:] in ("", ".", ":", "\n")
