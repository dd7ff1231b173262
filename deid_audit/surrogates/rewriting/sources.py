"""A real note as the material for new ones: its identifiers, and who its patient is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from deid_audit.core import Note, Span
from deid_audit.identifiers import (
    Mention,
    MentionKind,
    NameParts,
    mentions_of,
    name_mentions,
    name_parts,
    overlaps,
    sex_by_wording,
    words_of,
)


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """A note with its spans sorted and apart, and its patient's groups where they are known."""

    note: Note
    stated_sex: str | None
    stage: str | None
    country: str | None

    @cached_property
    def sex(self) -> str | None:
        """The patient's sex; None also where the wording is at odds with the stated one."""
        said = {self.stated_sex, sex_by_wording(self.note.text, ())} - {None}
        return said.pop() if len(said) == 1 else None

    @cached_property
    def gold(self) -> list[Mention]:
        return mentions_of(self.note)

    @cached_property
    def _name_forms(self) -> dict[Span, str]:
        """Where the patient is named, annotated or not, and by which part of the name."""
        named, anyone = (
            [mention.span for mention in self.gold if mention.kind is kind]
            for kind in (MentionKind.PATIENT, MentionKind.PERSON)
        )
        return name_mentions(self.note.text, named or anyone, all_one_person=bool(named))

    @cached_property
    def name(self) -> NameParts:
        """The patient's name, in the order of its fullest mention."""
        firsts: list[str] = []
        surnames: list[str] = []
        for span in sorted(self._name_forms, key=lambda span: span.start - span.end):
            written, form = self.note.text[span.start : span.end], self._name_forms[span]
            if form in ("name", "listed"):
                parts = name_parts(written)
            else:
                words = [] if form == "initials" else words_of(written)
                parts = NameParts(words, []) if form == "first" else NameParts([], words)
            for known, found in zip((firsts, surnames), parts, strict=True):
                known += [w for w in found if len(w) > 1 and w not in (*firsts, *surnames)]
        return NameParts(firsts, surnames)

    @cached_property
    def mentions(self) -> list[Mention]:
        """The gold mentions, and the patient's names that the annotation passed over."""
        missed = [
            Mention(span, MentionKind.PATIENT, self.note.text[span.start : span.end])
            for span in self._name_forms
            if not overlaps(span, self.note.spans)
        ]
        return sorted([*self.gold, *missed], key=lambda mention: mention.span)


@dataclass(frozen=True)
class Passage:
    source: Source
    start: int
    end: int
    # Another note's phrase, such as `a los 3 años`, to date this sentence with.
    phrase: "Passage | None" = None

    @property
    def text(self) -> str:
        return self.source.note.text[self.start : self.end]

    @property
    def pieces(self) -> list["Passage"]:
        return [self, self.phrase] if self.phrase else [self]

    def within(self, mentions: Sequence[Mention]) -> list[Mention]:
        return [each for each in mentions if self.start <= each.span.start < self.end]
