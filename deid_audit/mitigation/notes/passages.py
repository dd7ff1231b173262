"""Cutting a note into the frame that belongs to its patient, and passages to reuse."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from deid_audit.core import Corpus, Span
from deid_audit.groups import AgeBands, readable_groups
from deid_audit.identifiers import FEMALE, MALE, TITLES, WORD, Mention, MentionKind, gender
from deid_audit.surrogates import Passage, Source, can_move
from deid_audit.training import flattened, sentence_starts

# Reused in another note, these would give its patient a second number, birth, home or country.
_ONE_EACH = {
    *(MentionKind.NUMBER, MentionKind.EMAIL, MentionKind.URL, MentionKind.BIRTH_DATE),
    *(MentionKind.STREET, MentionKind.TOWN, MentionKind.COUNTRY),
}
_INTRODUCING = {MentionKind.AGE, MentionKind.SEX}
# The words around these agree with the patient.
_GENDERED = {MentionKind.SEX, MentionKind.PATIENT, MentionKind.JOB, MentionKind.OTHER}
_CHILD_OF = re.compile(r"(?i)\b(?:hij|nacid|adoptad)[oa]\b")
_FIELD = re.compile(rf"(?i)[:=|\t]\s*(?:{TITLES}\.? ?)?$")
_FEWEST_WORDS = 3
# Infants, children and adults.
_STAGES = AgeBands((2, 18))
# Around an age that dates its sentence.
_BEFORE = re.compile(r"(?i)\b(?:(?:a|desde|hasta|hacia|sobre) (?:l[oa]s|la edad de)|con) $")
_AFTER = re.compile(r"(?i)(?: (?:años|meses|semanas|días))?(?: de (?:edad|vida))?\b")
# One sentence, without a heading, that does not start with an acronym.
_SIMPLE = re.compile(r"[A-ZÁÉÍÓÚ][a-záéíóú ][^:.\r\n]*\.\s*")
_TIME = re.compile(r"(?i)\b(?:años?|mes(?:es)?|semanas?|días?|horas?|actualmente|posteriormente)\b")


@dataclass(frozen=True)
class Outline:
    """A note cut up. `head` and `tail` are its frame: form, introduction and signature."""

    source: Source
    head: list[Passage]
    body: list[Passage]
    tail: list[Passage]


def read_sources(corpus: Corpus, sex_m: str | None) -> list[Source]:
    said = (readable_groups(corpus, name, _STAGES, sex_m) for name in ("sex", "age", "country"))
    return [Source(*each) for each in zip(flattened(corpus), *said, strict=True)]


def sentences_of(source: Source) -> list[Passage]:
    edges = [*sentence_starts(source.note), len(source.note.text)]
    return [Passage(source, start, end) for start, end in pairwise(edges)]


def outline(source: Source) -> Outline:
    passages = sentences_of(source)
    introduced = _introduction(passages)
    reused = [index > introduced and _is_reusable(each) for index, each in enumerate(passages)]
    runs = [
        list(run) for is_reused, run in groupby(range(len(reused)), reused.__getitem__) if is_reused
    ]
    middle = max(runs, key=len, default=[len(passages)])[0]
    first = runs[0][0] if runs else len(passages)
    # A heading or a scrap in the middle of the story means nothing once the story is gone.
    kept = [
        index
        for index, passage in enumerate(passages)
        if not reused[index] and (index < first or passage.within(source.gold))
    ]
    return Outline(
        source,
        head=[passages[index] for index in kept if index < middle],
        body=[passage for passage, is_reused in zip(passages, reused, strict=True) if is_reused],
        tail=[passages[index] for index in kept if index >= middle],
    )


def unmarked_text(passage: Passage) -> str:
    """A passage's text without its identifiers."""
    spans = [mention.span for mention in passage.within(passage.source.gold)]
    return without_spans(passage.source.note.text, spans, passage.start, passage.end)


def without_spans(text: str, spans: Iterable[Span], start: int = 0, end: int | None = None) -> str:
    edges = [start, *(edge for span in spans for edge in (span.start, span.end)), end]
    return " ".join(text[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True))


def fits_either_sex(passage: Passage) -> bool:
    """Whether no word agrees with the patient. Found by rule, so a rare wording may pass."""
    text = passage.text
    return (
        _GENDERED.isdisjoint(mention.kind for mention in passage.within(passage.source.mentions))
        and not _CHILD_OF.search(text)
        and not any(any(gender.marked_words(text, sex, ())) for sex in (FEMALE, MALE))
        and gender.fits_either_sex(text, (), (), ())
    )


def _introduction(passages: Sequence[Passage]) -> int:
    """Where the first sentence that presents the patient stands; a note's first line at least.

    Groups are read from the first age and the first sex, so these stay ahead of all that is reused.
    """
    firsts: dict[MentionKind | None, int] = {}
    for index, passage in enumerate(passages):
        for kind in _INTRODUCING.intersection(m.kind for m in passage.within(passage.source.gold)):
            firsts.setdefault(kind, index)
            if is_prose(passage):
                firsts.setdefault(None, index)
    return max(firsts.values(), default=0)


def _is_reusable(passage: Passage) -> bool:
    mentions = passage.within(passage.source.gold)
    is_own = any(each.kind in _ONE_EACH or _fills_a_field(passage, each) for each in mentions)
    return not is_own and is_prose(passage)


def _fills_a_field(passage: Passage, mention: Mention) -> bool:
    """Whether a mention is a form's value. `Antecedentes: madre diabética` is a sentence."""
    before = passage.source.note.text[passage.start : mention.span.start]
    return mention.kind is not MentionKind.RELATIVE and bool(_FIELD.search(before[-20:]))


def is_prose(passage: Passage) -> bool:
    return len(WORD.findall(unmarked_text(passage).rpartition(":")[2])) >= _FEWEST_WORDS


def age_phrases(passage: Passage) -> Iterator[Passage]:
    """Find phrases such as `a los 7 meses de vida`, which can date any sentence of another note.

    Repeated in its own sentence, such a phrase is learnt by heart with the words around it.
    """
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
