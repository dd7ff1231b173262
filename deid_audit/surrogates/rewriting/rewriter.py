"""Passages joined into one annotated text, with fresh identifiers for one patient."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from random import Random

from deid_audit.core import Span, folded
from deid_audit.groups import AgeBands
from deid_audit.identifiers import (
    FEMALE,
    Mention,
    MentionKind,
    cased_like,
    first_date,
    is_of_a_relative,
)
from deid_audit.surrogates.dates import shifted
from deid_audit.surrogates.lists import job
from deid_audit.surrogates.names import person
from deid_audit.surrogates.places import email_address, web_address
from deid_audit.surrogates.rewriting.ages import Ages
from deid_audit.surrogates.rewriting.names import Names
from deid_audit.surrogates.rewriting.places import Places
from deid_audit.surrogates.rewriting.relatives import Relatives
from deid_audit.surrogates.rewriting.sources import Passage, Source
from deid_audit.surrogates.templates import Text, capitalized, text_and_spans

_DIGIT = re.compile(r"\d")
_NAMED = (MentionKind.PATIENT, MentionKind.PERSON)
_MOST_WEEKS_BACK = 200


class Rewriter:
    """Writes one new note. Sex and country stay, and so does any value that is `kept`."""

    def __init__(
        self, rng: Random, patient: Source, bands: AgeBands, kept: Collection[str] = ()
    ) -> None:
        self._rng, self._patient, self._kept = rng, patient, set(map(folded, kept))
        self.ages = Ages(rng, patient, bands)
        self._names, self._places = Names(rng, patient), Places(rng)
        self._relatives = Relatives(rng, self._names)
        # Whole weeks leave the weekdays right.
        self._days = -7 * rng.randint(4, _MOST_WEEKS_BACK)
        self._same: dict[tuple[MentionKind, str], str] = {}

    def write(self, passages: Sequence[Passage]) -> tuple[str, tuple[Span, ...]]:
        text, spans = text_and_spans(self.parts(passages))
        return text, tuple(spans)

    def parts(self, passages: Sequence[Passage]) -> list[Text]:
        pieces = [piece for passage in passages for piece in passage.pieces]
        found = [(each.source, m) for each in pieces for m in each.within(each.source.mentions)]
        # Full names first, since they tell what a lone surname, an initial or an address means.
        found.sort(key=lambda item: (item[1].kind not in _NAMED, -len(item[1].text)))
        fresh = {item: self._fresh(*item) for item in found}

        written: list[Text] = []
        for passage in passages:
            parts = _parts(passage, fresh)
            if passage.phrase:
                parts = _dated(parts, _parts(passage.phrase, fresh), self._rng)
            written += [Text(_joint("".join(part.text for part in written), passage)), *parts]
        return written

    def _fresh(self, source: Source, mention: Mention) -> str:
        text, kind = mention.text, mention.kind
        if folded(text) in self._kept:
            return text
        match kind:
            case MentionKind.PATIENT | MentionKind.PERSON:
                return self._names.rewritten(source, text)
            case MentionKind.RELATIVE:
                return self._relatives.rewritten(source, text)
            case MentionKind.AGE:
                return self.ages.rewritten(source, mention)
            case MentionKind.DATE:
                return shifted(text, self._shift(source))
            case MentionKind.BIRTH_DATE:
                return shifted(text, self._days - round(self.ages.gained * 365.25))
            case MentionKind.TOWN:
                return self._places.town(source, mention)
            case MentionKind.ORGANISATION:
                return self._places.named(source, mention)
            case MentionKind.STREET:
                return self._renumbered(self._places.named(source, mention))
            case MentionKind.NUMBER:
                return self._renumbered(text)
            case MentionKind.EMAIL | MentionKind.URL | MentionKind.JOB:
                new = self._same.setdefault((kind, folded(text)), self._drawn(source, mention))
                return cased_like(text, new)
        return text

    def _drawn(self, source: Source, mention: Mention) -> str:
        rng = self._rng
        if mention.kind is MentionKind.JOB:
            is_own = not is_of_a_relative(source.note.text, mention.span.start)
            can_work = (self.ages.new is None or self.ages.new >= 18) and self._patient.sex
            is_female = self._patient.sex == FEMALE
            return job(rng, female=is_female) if is_own and can_work else mention.text
        someone = person(rng, origin="spanish")
        if mention.kind is MentionKind.URL:
            return web_address(rng, someone)
        user, _, domain = mention.text.partition("@")
        owner = rng.choice(("", ".", "_")).join(self._names.hidden_in(source, folded(user)))
        return f"{folded(owner) or email_address(rng, someone).partition('@')[0]}@{domain}"

    def _shift(self, source: Source) -> int:
        """The days to move a source by, so that its story ends when the patient's does."""
        own, theirs = _last_date(self._patient), _last_date(source)
        return self._days + ((own - theirs).days // 7 * 7 if own and theirs else 0)

    def _renumbered(self, text: str) -> str:
        """Draw new digits. A long number keeps two, which tell a country or a province."""
        old = "".join(_DIGIT.findall(text))
        kept = old[:2] if len(old) > 4 else ""
        digits = "0123456789" if kept else "123456789"
        drawn = kept + "".join(self._rng.choices(digits, k=len(old) - len(kept)))
        new = iter(self._same.setdefault((MentionKind.NUMBER, old), drawn))
        return _DIGIT.sub(lambda _: next(new), text)


def _parts(passage: Passage, fresh: Mapping[tuple[Source, Mention], str]) -> list[Text]:
    source, parts, position = passage.source, [], passage.start
    for mention in passage.within(source.mentions):
        parts.append(Text(source.note.text[position : mention.span.start]))
        parts.append(Text(fresh[source, mention], mention.span.label))
        position = mention.span.end
    return [*parts, Text(source.note.text[position : passage.end])]


def _joint(text: str, passage: Passage) -> str:
    """What goes before a passage: one that opened a line opens one again."""
    if not text or _ends_a_line(text):
        return ""
    opened_a_line = _ends_a_line(passage.source.note.text[: passage.start])
    return "\n" if opened_a_line or not text[-1].isspace() else ""


def _ends_a_line(text: str) -> bool:
    return text.rstrip(" \t").endswith(("\n", "\r"))


def _last_date(source: Source) -> date | None:
    dates = (
        first_date(mention.text) for mention in source.gold if mention.kind is MentionKind.DATE
    )
    return max(filter(None, dates), default=None)


def _dated(sentence: list[Text], phrase: list[Text], rng: Random) -> list[Text]:
    """Put a phrase before or after a sentence. Both start and end with unmarked text."""
    if rng.random() < 0.5:
        joint = Text(rng.choice((", ", " ")))
        return [*capitalized(phrase), joint, *_lowered(sentence)]
    *rest, last = sentence
    before, stop, after = last.text.rpartition(".")
    return [*rest, Text(f"{before} "), *_lowered(phrase), Text(stop + after)]


def _lowered(parts: list[Text]) -> list[Text]:
    first, *rest = parts
    return [Text(first.text[:1].lower() + first.text[1:]), *rest]
