"""Tokens with IO, IOB1, IOB2, BIOES or BILOU tags, as a text with spans."""

import re
from collections.abc import Iterable, Sequence

from deid_audit.core import NO_LABEL, Notice
from deid_audit.formats.records import Annotation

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
    """Its prefix and its label. A bare label is inside a span."""
    if tag in (OUTSIDE, "o", "_"):
        return OUTSIDE, ""
    match = _PREFIXED.fullmatch(tag)
    return (match[1], (match[2] or NO_LABEL).strip()) if match else ("I", tag)


def rebuilt(sentences: Iterable[Sentence]) -> tuple[str, tuple[Annotation, ...]]:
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
