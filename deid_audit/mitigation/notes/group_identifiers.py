"""Fresh identifiers like those of one group, to put into sentences that came from elsewhere."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random

from deid_audit.core import folded
from deid_audit.groups import AgeBands
from deid_audit.identifiers import (
    PARTICLES,
    WORD,
    Mention,
    MentionKind,
    cased_like,
    kind_of,
    kinship_words,
    read_age,
)
from deid_audit.surrogates import Passage, Rewriter, Source, Text, spliced_name

_NAMES = ("patient_name", "relative_name")
# A naming tradition that no list holds lives on in names that are spliced from the group's own.
_SPLICED_SHARE = 0.5
_SHORTEST_SPLICED = 3

# Identifiers that can stand for each other: of one label and kind, and alike in having
# letters and digits.
_Form = tuple[str, str | None, bool, bool]


class GroupIdentifiers:
    """The identifiers of a group's notes. `rewriter` makes one for a source's patient."""

    def __init__(
        self,
        rng: Random,
        sources: Sequence[Source],
        bands: AgeBands,
        rewriter: Callable[[Source], Rewriter],
    ) -> None:
        self._rng, self._bands, self._rewriter = rng, bands, rewriter
        self._mentions: dict[_Form, list[tuple[Source, Mention]]] = defaultdict(list)
        self._name_words: list[str] = []
        self._own_bands: set[str | None] = set()
        for source in sources:
            for mention in source.gold:
                form = _form(mention.span.label, mention.text)
                # A note's sex is its frame's.
                if mention.kind is not MentionKind.SEX:
                    self._mentions[form].append((source, mention))
                if form[1] in _NAMES:
                    self._name_words += filter(_is_spliced, WORD.findall(mention.text))
                if mention.kind is MentionKind.AGE:
                    self._own_bands.add(self._band(mention.text))

    def put_in(self, parts: Sequence[Text], share: float) -> list[Text]:
        """Replace a share of the identifiers, and every age of a band that the group lacks."""
        return [self._replaced(part, share) for part in parts]

    def _replaced(self, part: Text, share: float) -> Text:
        if not part.label or not (
            alike := self._mentions.get(form := _form(part.label, part.text))
        ):
            return part
        is_alien = form[1] == "age" and self._band(part.text) not in self._own_bands | {None}
        if not is_alien and self._rng.random() >= share:
            return part
        source, mention = self._rng.choice(alike)
        if form[1] in _NAMES and self._rng.random() < _SPLICED_SHARE:
            return Text(WORD.sub(self._spliced, mention.text), part.label)
        passage = Passage(source, mention.span.start, mention.span.end)
        return Text(self._rewriter(source).write([passage])[0], part.label)

    def _spliced(self, word: re.Match[str]) -> str:
        if not _is_spliced(word[0]):
            return word[0]
        pair = self._rng.sample([word[0], self._rng.choice(self._name_words)], 2)
        return cased_like(word[0], spliced_name(self._rng, *pair))

    def _band(self, text: str) -> str | None:
        age = read_age(text)
        return self._bands.band(age) if age else None


def _form(label: str, text: str) -> _Form:
    return label, kind_of(label, text), any(map(str.isalpha, text)), any(map(str.isdigit, text))


def _is_spliced(word: str) -> bool:
    plain = folded(word)
    return (
        len(word) >= _SHORTEST_SPLICED and plain not in PARTICLES and plain not in kinship_words()
    )
