"""Cutting a note into the frame that belongs to its patient, and passages that it can lend."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from deid_audit.groups import FEMALE, MALE
from deid_audit.mitigation.notes.mentions import Kind, Mention
from deid_audit.mitigation.notes.sources import Passage, Source
from deid_audit.probing import TITLES, WORD, gender
from deid_audit.training import sentence_starts

# Lent to another note, these would give its patient a second number, birth, home or country.
_ONE_EACH = {
    *(Kind.NUMBER, Kind.EMAIL, Kind.URL, Kind.BIRTH_DATE),
    *(Kind.STREET, Kind.TOWN, Kind.COUNTRY),
}
_INTRODUCING = {Kind.AGE, Kind.SEX}
# The words around these agree with the patient.
_GENDERED = {Kind.SEX, Kind.PATIENT, Kind.JOB, Kind.OTHER}
_CHILD_OF = re.compile(r"(?i)\b(?:hij|nacid|adoptad)[oa]\b")
_FIELD = re.compile(rf"(?i)[:=|\t]\s*(?:{TITLES}\.? ?)?$")
_FEWEST_WORDS = 3


@dataclass(frozen=True)
class Outline:
    """`head` and `tail` are the frame: the form, the patient's introduction and the signature."""

    source: Source
    head: list[Passage]
    body: list[Passage]
    tail: list[Passage]


def outline(source: Source) -> Outline:
    edges = [*sentence_starts(source.note), len(source.note.text)]
    passages = [Passage(source, start, end) for start, end in pairwise(edges)]
    introduced = _introduction(passages)
    lent = [index > introduced and _can_be_lent(each) for index, each in enumerate(passages)]
    runs = [list(run) for is_lent, run in groupby(range(len(lent)), lent.__getitem__) if is_lent]
    middle = max(runs, key=len, default=[len(passages)])[0]
    first = runs[0][0] if runs else len(passages)
    # A heading or a scrap in the middle of the story means nothing once the story is gone.
    kept = [
        index
        for index, passage in enumerate(passages)
        if not lent[index] and (index < first or passage.within(source.gold))
    ]
    return Outline(
        source,
        head=[passages[index] for index in kept if index < middle],
        body=[passage for passage, is_lent in zip(passages, lent, strict=True) if is_lent],
        tail=[passages[index] for index in kept if index >= middle],
    )


def unmarked_text(passage: Passage) -> str:
    """Without its identifiers."""
    spans = [mention.span for mention in passage.within(passage.source.gold)]
    edges = [passage.start, *(edge for span in spans for edge in (span.start, span.end))]
    edges.append(passage.end)
    text = passage.source.note.text
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def fits_either_sex(passage: Passage) -> bool:
    """By rule, so a rare wording may pass."""
    text = passage.text
    return (
        _GENDERED.isdisjoint(mention.kind for mention in passage.within(passage.source.mentions))
        and not _CHILD_OF.search(text)
        and not any(any(gender.marked_words(text, sex, ())) for sex in (FEMALE, MALE))
        and gender.fits_either_sex(text, (), (), ())
    )


def _introduction(passages: Sequence[Passage]) -> int:
    """Where the first sentence that presents the patient stands; a note's first line at least.

    Groups are read from the first age and the first sex, so these stay ahead of all that is lent.
    """
    firsts: dict[Kind | None, int] = {}
    for index, passage in enumerate(passages):
        for kind in _INTRODUCING.intersection(m.kind for m in passage.within(passage.source.gold)):
            firsts.setdefault(kind, index)
            if _is_prose(passage):
                firsts.setdefault(None, index)
    return max(firsts.values(), default=0)


def _can_be_lent(passage: Passage) -> bool:
    mentions = passage.within(passage.source.gold)
    is_own = any(each.kind in _ONE_EACH or _fills_a_field(passage, each) for each in mentions)
    return not is_own and _is_prose(passage)


def _fills_a_field(passage: Passage, mention: Mention) -> bool:
    """`Antecedentes: madre diabética` is a sentence all the same."""
    before = passage.source.note.text[passage.start : mention.span.start]
    return mention.kind is not Kind.RELATIVE and bool(_FIELD.search(before[-20:]))


def _is_prose(passage: Passage) -> bool:
    return len(WORD.findall(unmarked_text(passage).rpartition(":")[2])) >= _FEWEST_WORDS
