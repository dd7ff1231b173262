"""From tokens with IO, IOB1, IOB2, BIOES or BILOU tags to a text with spans, and back."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from deid_audit.core import NO_LABEL, Note, Notice, Span, token_bounds
from deid_audit.formats.escaping import UNFIT_IN_TEXT, one_word, storable
from deid_audit.formats.records import Annotation, Repairs
from deid_audit.io import BOM

OUTSIDE = "O"
SPACING_REBUILT = Notice("spacing_rebuilt")
# Each token with its tag.
Sentence = Sequence[tuple[str, str]]

_PREFIXED = re.compile(r"([BIESLU])(?:(?:-|(?<=[BI])_)(.+))?")
# Bare labels may start so too: E_MAIL.
_UNDERSCORED = re.compile(r"[ESLU]_.+")


def is_tag(word: str) -> bool:
    return word == OUTSIDE or bool(_PREFIXED.fullmatch(word) or _UNDERSCORED.fullmatch(word))


def hyphenated(tags: Iterable[str]) -> dict[str, str]:
    """From `S_PER` to `S-PER`, unless the tags beside it show that labels have no prefix."""
    marks = {tag for tag in tags if split_tag(tag)[0] != OUTSIDE}
    if not all(map(is_tag, marks)) or all(tag.startswith(("E_", "L_")) for tag in marks):
        return {}
    return {tag: tag.replace("_", "-", 1) for tag in marks if _UNDERSCORED.fullmatch(tag)}


def split_tag(tag: str) -> tuple[str, str]:
    """Split a tag into its prefix and its label. A bare label is inside a span."""
    if tag in (OUTSIDE, "o", "_"):
        return OUTSIDE, ""
    match = _PREFIXED.fullmatch(tag)
    return (match[1], (match[2] or NO_LABEL).strip()) if match else ("I", tag)


def text_from_tokens(sentences: Iterable[Sentence]) -> tuple[str, tuple[Annotation, ...]]:
    """The text, with a space between tokens and a sentence a line, and the spans in it.

    As in conlleval, an I that continues nothing starts a span, so every scheme reads alike.
    """
    lines, spans, position = [], list[tuple[int, int, str]](), 0
    for sentence in sentences:
        words, open_label = [], None
        for token, tag in sentence:
            prefix, label = split_tag(tag)
            continues = prefix in "IEL" and label == open_label
            if word := token.strip():
                end = position + len(word)
                if prefix != OUTSIDE:
                    spans.append((spans.pop()[0] if continues else position, end, label))
                words.append(word)
                position = end + 1
            open_label = label if prefix in "BI" and (word or continues) else None
        if words:
            lines.append(" ".join(words))
    text = "\n".join(lines)
    return text, tuple(Annotation(((s, e),), label, text[s:e]) for s, e, label in spans)


def tagged_sentences(note: Note, losses: Repairs) -> list[list[tuple[str, str]]]:
    """Tag a note's words and other characters in IOB2. Each of its lines is a sentence."""
    text = storable(note.text, UNFIT_IN_TEXT, note, losses).replace(BOM, " ")
    spans = _without_overlaps(note.spans)
    bounds = zip(*(each.tolist() for each in token_bounds(text)), strict=True)
    within_words = {offset for start, end in bounds for offset in range(start + 1, end)}
    edges = {edge for span in spans for edge in (span.start, span.end)}
    if edges & within_words:
        losses.add(note.id, Notice("word_split"))
    cuts = sorted(set(range(len(text) + 1)) - (within_words - edges))
    covering = {offset: span for span in spans for offset in range(span.start, span.end)}

    sentences: list[list[tuple[str, str]]] = [[]]
    previous = None
    for start, end in pairwise(cuts):
        token, span = text[start:end], covering.get(start)
        if not token.isspace():
            prefix = "I" if span is previous else "B"
            tag = f"{prefix}-{one_word(span.label, note, losses)}" if span else OUTSIDE
            sentences[-1].append((token, tag))
            previous = span
        elif token == "\n" and span is None and sentences[-1]:
            sentences.append([])
    return list(filter(None, sentences))


def _without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Unite spans under the label of the first and longest, so that nothing turns safe."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda each: (each.start, -each.end)):
        if joined and span.start < joined[-1].end:
            first = joined.pop()
            span = Span(first.start, max(first.end, span.end), first.label)
        joined.append(span)
    return joined
