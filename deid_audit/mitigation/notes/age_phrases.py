"""Phrases such as `a los 7 meses de vida`, which can date any sentence of another note.

Repeated in its own sentence, such a phrase is learnt by heart with the words around it.
"""

import re
from collections.abc import Callable, Iterator
from random import Random

from deid_audit.mitigation.notes.identifiers.ages import can_move
from deid_audit.mitigation.notes.sources import Passage
from deid_audit.surrogates import Text

_BEFORE = re.compile(r"(?i)\b(?:(?:a|desde|hasta|hacia|sobre) (?:l[oa]s|la edad de)|con) $")
_AFTER = re.compile(r"(?i)(?: (?:años|meses|semanas|días))?(?: de (?:edad|vida))?\b")
# One sentence, without a heading, that does not start with an acronym.
_SIMPLE = re.compile(r"[A-ZÁÉÍÓÚ][a-záéíóú ][^:.\r\n]*\.\s*")
_TIME = re.compile(r"(?i)\b(?:años?|mes(?:es)?|semanas?|días?|horas?|actualmente|posteriormente)\b")


def age_phrases(passage: Passage) -> Iterator[Passage]:
    source, text = passage.source, passage.source.note.text
    for mention in passage.within(source.gold):
        start, end = mention.span.start, mention.span.end
        before = _BEFORE.search(text, max(start - 25, passage.start), start)
        after = _AFTER.match(text, end, passage.end)
        if before and after and can_move(source, mention):
            phrase = Passage(source, before.start(), after.end())
            if len(phrase.within(source.mentions)) == 1:
                yield phrase


def can_be_dated(passage: Passage) -> bool:
    return bool(_SIMPLE.fullmatch(passage.text)) and not _TIME.search(passage.text)


def dated(sentence: list[Text], phrase: list[Text], rng: Random) -> list[Text]:
    """The phrase opens the sentence or closes it. Both start and end with unmarked text."""
    if rng.random() < 0.5:
        joint = Text(rng.choice((", ", " ")))
        return [*_opened(phrase, str.upper), joint, *_opened(sentence, str.lower)]
    *rest, last = sentence
    before, stop, after = last.text.rpartition(".")
    return [*rest, Text(f"{before} "), *_opened(phrase, str.lower), Text(stop + after)]


def _opened(parts: list[Text], case: Callable[[str], str]) -> list[Text]:
    first, *rest = parts
    return [Text(case(first.text[:1]) + first.text[1:]), *rest]
