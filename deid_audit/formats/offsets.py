"""Checking offsets against the text that they quote, and repairing other tools' conventions."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby, starmap

from deid_audit.core import Notice, Span, counted, is_token_character
from deid_audit.formats.conventions import (
    TELLTALE,
    UTF16,
    convention_notice,
    conventions_for,
    converted,
    has_emoji,
)
from deid_audit.formats.records import Annotation, Record, Repairs
from deid_audit.io import BOM

_LEAST_EVIDENCE = 3
_NO_KNOWN_HABIT = Notice("unknown_habit")

# An annotation's fields as a tuple, which is several times quicker to store and to go through.
AnnotationTuple = tuple[tuple[tuple[int, int], ...], str, str | None]


class OffsetError(Exception):
    """The annotations do not fit the text. Callers add the file and the note id."""


def place_by_characters(record: Record, text: str) -> tuple[Span, ...]:
    """Spans of a text rebuilt from tokens, carried to `text`, which may differ in spacing."""
    rebuilt = record.text or ""
    theirs, ours = _visible_characters(rebuilt), _visible_characters(text)
    if [character for character, _ in theirs] != [character for character, _ in ours]:
        raise OffsetError("its tokens do not spell the text of the note")
    offsets = [offset for _, offset in theirs]
    ranks = (
        (bisect_left(offsets, span.start), bisect_left(offsets, span.end), span.label)
        for span in stated_spans(as_tuples(record.annotations))
    )
    return tuple(
        Span(ours[first][1], ours[after - 1][1] + 1, label)
        for first, after, label in ranks
        if first < after
    )


def _visible_characters(text: str) -> list[tuple[str, int]]:
    return [
        (part, offset)
        for offset, character in enumerate(text)
        if not character.isspace() and character != BOM
        for part in unicodedata.normalize("NFD", character)
    ]


def place_spans(
    note_id: str, text: str, annotations: Sequence[Annotation], repairs: Repairs
) -> tuple[Span, ...]:
    """The annotations as spans of `text`. A repair is made only if it fits every quote."""
    if fit_exactly(stated := as_tuples(annotations), text):
        return stated_spans(stated)
    marking = [annotation for annotation in annotations if not is_empty_span(annotation)]
    if len(marking) < len(annotations):
        repairs.add(note_id, Notice("empty_span_left_out"))
    misfits = [annotation for annotation in marking if not _fits(annotation, text)]
    if not misfits:
        return stated_spans(as_tuples(marking))
    if any(annotation.quote for annotation in marking) and (found := _moved(marking, text)):
        habits, moved = found
        repairs.add(note_id, Notice("offsets_repaired", habits=habits))
        return stated_spans(as_tuples(moved))
    raise OffsetError(_explain(misfits, len(marking), text))


def _moved(annotations: Sequence[Annotation], text: str) -> tuple[Notice, list[Annotation]] | None:
    """How the offsets count, and the annotations moved to where every quote fits."""
    loose = None
    for _, conventions in groupby(conventions_for(text), len):
        fitting = {
            convention: moved
            for convention in conventions
            if (moved := converted(annotations, text, convention))
            and all(_fits(annotation, text) for annotation in moved)
        }
        # A span that only slid onto a space beside its quote is no evidence of a habit.
        evidence = {
            convention: sum(
                new != old and _has_quoted_edges(new, text)
                for old, new in zip(annotations, moved, strict=True)
            )
            for convention, moved in fitting.items()
        }
        if most := max(evidence.values(), default=0):
            best = [convention for convention in fitting if evidence[convention] == most]
            best = [each for each in best if set(each) <= set(TELLTALE)] or best
            habits = convention_notice(best[0]) if len(best) == 1 else _NO_KNOWN_HABIT
            return habits, fitting[best[0]]
        loose = loose or next(iter(fitting.values()), None)
    if loose and all(annotation.quote for annotation in loose):
        return _NO_KNOWN_HABIT, [_trimmed(annotation, text) for annotation in loose]
    return None


def _has_quoted_edges(annotation: Annotation, text: str) -> bool:
    if not (quote := annotation.quote):
        return False
    first, last = text[annotation.fragments[0][0]], text[annotation.fragments[-1][1] - 1]
    return (first.isspace(), last.isspace()) == (quote[0].isspace(), quote[-1].isspace())


def _trimmed(annotation: Annotation, text: str) -> Annotation:
    fragments = tuple(
        (end - len(part.lstrip()), start + len(part.rstrip())) if part.strip() else (start, end)
        for start, end in annotation.fragments
        for part in [text[start:end]]
    )
    return Annotation(fragments, annotation.label, annotation.quote)


def suspected_shift(text: str, annotations: Sequence[Annotation]) -> Notice | None:
    """Tell how the offsets of spans without quotes seem to count, if not as the text is stored.

    Many of them cutting words, where another way of counting cuts none, is strong evidence. It
    is no proof, so nothing is repaired.
    """
    if not (cutting := count_cut_words(text, annotations)):
        return None
    marking = [annotation for annotation in annotations if not is_empty_span(annotation)]
    conventions: Iterable[tuple[str, ...]] = ()
    if cutting >= max(_LEAST_EVIDENCE, len(marking) / 4):
        conventions = conventions_for(text, most_habits=1)
    elif 2 * cutting >= len(marking):
        conventions = [each for each in conventions_for(text, most_habits=1) if each[0] in TELLTALE]
    elif has_emoji(text):
        # An emoji is rare enough to be evidence itself.
        conventions = [(UTF16,)]
    for convention in conventions:
        moved = converted(marking, text, convention)
        if moved and not any(_cuts_words(annotation, text) for annotation in moved):
            return convention_notice(convention)
    return None


def count_cut_words(text: str, annotations: Sequence[Annotation]) -> int:
    """How many spans cut through a word, where no quote could show them right or wrong."""
    if any(annotation.quote for annotation in annotations):
        return 0
    return sum(_cuts_words(each, text) and not is_empty_span(each) for each in annotations)


def is_empty_span(annotation: Annotation) -> bool:
    """Whether it covers no text. Some taggers write an empty quote with an end before its start."""
    if annotation.quote:
        return False
    for start, end in annotation.fragments:
        if start < end or (start > end and annotation.quote is None):
            return False
    return True


def same_content(first: str, second: str) -> bool:
    """Whether two texts differ only in their BOM, their line ends or how accents are stored."""
    ours, theirs = (
        unicodedata.normalize("NFC", text.removeprefix(BOM).replace("\r\n", "\n"))
        for text in (first, second)
    )
    return ours == theirs


def fit_exactly(annotations: Iterable[AnnotationTuple], text: str) -> bool:
    """Whether each is one fragment in range whose quote, if any, is its text: the usual case."""
    length = len(text)
    for fragments, _, quote in annotations:
        if len(fragments) != 1:
            return False
        ((start, end),) = fragments
        if not 0 <= start < end <= length or (quote and text[start:end] != quote):
            return False
    return True


def as_tuples(annotations: Iterable[Annotation]) -> list[AnnotationTuple]:
    return [(each.fragments, each.label, each.quote) for each in annotations]


def stated_spans(annotations: Iterable[AnnotationTuple]) -> tuple[Span, ...]:
    fields = [
        (start, end, label) for fragments, label, _ in annotations for start, end in fragments
    ]
    return tuple(starmap(Span, sorted(fields)))


def _in_range(annotation: Annotation, text: str) -> bool:
    return all(0 <= start < end <= len(text) for start, end in annotation.fragments)


def _fits(annotation: Annotation, text: str) -> bool:
    if not _in_range(annotation, text):
        return False
    if not annotation.quote:
        return True
    covered = " ".join(text[start:end] for start, end in annotation.fragments)
    return covered == annotation.quote or _unspaced(covered) == _unspaced(annotation.quote)


def _cuts_words(annotation: Annotation, text: str) -> bool:
    length = len(text)
    for start, end in annotation.fragments:
        if (
            not 0 <= start < end <= length
            or (start and is_token_character(text[start - 1]) and is_token_character(text[start]))
            or (
                end < length and is_token_character(text[end]) and is_token_character(text[end - 1])
            )
        ):
            return True
    return False


def _unspaced(text: str) -> str:
    # Tools drop a quote's line ends or make them spaces, and editors trim its edges.
    return "".join(unicodedata.normalize("NFC", text.replace(BOM, "")).split())


def _explain(misfits: Sequence[Annotation], total: int, text: str) -> str:
    first = misfits[0]
    offsets = ";".join(f"{start}-{end}" for start, end in first.fragments)
    if any(start >= end for start, end in first.fragments):
        return f"span {offsets} does not end after its start"
    if not _in_range(first, text):
        problem = f"span {offsets} lies outside the text of {len(text)} characters"
    else:
        problem = f"span {offsets} does not match its quoted text"
    if not first.quote:
        cause = "offsets may count bytes, UTF-16 units or an inclusive end, or be for another text"
    elif all(annotation.quote and annotation.quote in text for annotation in misfits):
        cause = "the text may have been edited after it was annotated"
    else:
        cause = "the spans may have been made for another text"
    return f"{problem} ({len(misfits)} of {counted(total, 'span')} wrong); {cause}"
