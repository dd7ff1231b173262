"""How often each word was leaked or hidden. This is patient text, for the preview alone."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deid_audit.redaction.preview.marking import Mark, Outcome
from deid_audit.redaction.word_lists import folded_word

# Of each outcome. Past this the rarest words go, so that a page stays small.
MOST_ROWS = 50_000


class Facets(NamedTuple):
    """All that a page can filter a token by."""

    label: str
    tier: str | None
    # One for each attribute.
    groups: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class WordTable:
    """The tokens of one outcome. A word is folded, and every count of it is exact."""

    # The commonest spelling of each word, in the order that breaks a tie.
    spellings: Mapping[str, str]
    tokens: Mapping[tuple[str, Facets], int]
    # Words with fewer tokens than this, in all, are left out.
    least: int

    def commonest(self, most: int, group: tuple[int, str] | None = None) -> list[tuple[str, int]]:
        """Words with their counts. `group` is an attribute's place, and one of its groups."""
        totals = Counter(dict.fromkeys(self.spellings, 0))
        for (word, facets), tokens in self.tokens.items():
            if group is None or facets.groups[group[0]] == group[1]:
                totals[word] += tokens
        return [(self.spellings[word], n) for word, n in totals.most_common(most) if n]


class WordCounter:
    """Counts the tokens of some outcomes, at eight bytes each."""

    def __init__(self, outcomes: Collection[Outcome]) -> None:
        self._spellings: dict[str, int] = {}
        self._facet_sets: dict[Facets, int] = {}
        self._tokens = {outcome: array("I") for outcome in outcomes}

    def add(self, text: str, marks: Iterable[Mark], groups: tuple[str, ...]) -> None:
        spellings, facet_sets = self._spellings, self._facet_sets
        for mark in marks:
            if (tokens := self._tokens.get(mark.kind)) is not None:
                facets = Facets(mark.label, mark.tier, groups)
                tokens.append(spellings.setdefault(text[mark.start : mark.end], len(spellings)))
                tokens.append(facet_sets.setdefault(facets, len(facet_sets)))

    def tables(self) -> dict[Outcome, WordTable]:
        return {outcome: self._table(tokens) for outcome, tokens in self._tokens.items()}

    def _table(self, tokens: "array[int]") -> WordTable:
        spelt, facet_sets = list(self._spellings), list(self._facet_sets)
        pairs = np.array(tokens, dtype=np.int64).reshape(-1, 2)
        numbers: dict[str, int] = {}
        word_of = np.array([numbers.setdefault(folded_word(s), len(numbers)) for s in spelt], int)
        words, word_of_token = list(numbers), word_of[pairs[:, 0]]
        keys, counts = np.unique(word_of_token * len(facet_sets) + pairs[:, 1], return_counts=True)
        word_of_row, facets_of_row = np.divmod(keys, len(facet_sets) or 1)
        total_of_word = np.bincount(word_of_token, minlength=len(words))
        totals = total_of_word[word_of_row]
        least = 1
        if len(totals) > MOST_ROWS:
            least = int(min(np.sort(totals)[-MOST_ROWS - 1] + 1, totals.max()))
        rows = np.column_stack([word_of_row, facets_of_row, counts])[totals >= least].tolist()
        # Of two spellings of a word the commoner comes later, and takes its place.
        times = np.bincount(pairs[:, 0], minlength=len(spelt))
        shown = {int(word_of[each]): spelt[each] for each in np.argsort(times, kind="stable")}
        kept = sorted({words[row[0]] for row in rows}, key=lambda word: (not word.isalpha(), word))
        return WordTable(
            {word: shown[numbers[word]] for word in kept},
            {(words[word], facet_sets[facets]): count for word, facets, count in rows},
            least,
        )
