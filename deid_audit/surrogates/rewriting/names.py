"""New names, word by word, so that every mention of a person changes in the same way."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

from deid_audit.core import folded
from deid_audit.identifiers import (
    FEMALE,
    LEADING_TITLE,
    MALE,
    PARTICLES,
    TITLES,
    WORD,
    NameParts,
    cased_like,
    name_parts,
    shipped_origins,
    words_of,
)
from deid_audit.surrogates.names import name_pool, origins
from deid_audit.surrogates.rewriting.sources import Source

# The third role, beside a given name of either sex. All three are fields of a list of names.
_SURNAME = "surnames"
_ROLES = (FEMALE, MALE, _SURNAME)
# The probe's lists are short, and hold the names that are typical of each tradition.
_PROBE_LISTS = {
    "castilian": "spanish",
    "latin-american": "latin_american",
    "andean-and-mapuche": "andean",
    "maghrebi": "arabic",
    "west-african": "african",
    "slavic": "eastern_european",
    "chinese": "east_asian",
    "south-asian": "south_asian",
}


_KEPT = re.compile(rf"(?i){TITLES}|{'|'.join(sorted(PARTICLES))}|vda|prof|lic")
# As a second given name, these belong to either sex: `José María`, `María José`.
_SHARED = ("maria", "jose", "jesus")


class Names:
    """New names. The patients of all sources become one; others keep their sex and tradition."""

    def __init__(self, rng: Random, patient: Source) -> None:
        self._rng = rng
        old = patient.name
        self._origin = _origin_of([*old.firsts, *old.surnames])
        is_stated = patient.sex in (FEMALE, MALE)
        self._sex = str(patient.sex) if is_stated else _sex_of("".join(old.firsts[:1]))
        # The new patient's name, by role and place.
        self._own: dict[tuple[str, int], str] = {}
        # For each source, the new word for each old one, folded.
        self._new: dict[Source, dict[str, str]] = {}

    def rewritten(self, source: Source, name: str) -> str:
        new_words = self._of(source)
        parts = _parts(name)
        origin = _origin_of([*parts.firsts, *parts.surnames])

        def renamed(match: re.Match[str]) -> str:
            old, word = match[0], folded(match[0])
            is_initial = len(word) == 1 and (old.isupper() or word not in PARTICLES)
            if is_initial or (len(word) <= 4 and old == source.name.initials):
                return cased_like(old, "".join(self._initial(source, each) for each in word))
            if _KEPT.fullmatch(old) or _is_shared(word, parts):
                return old
            if word not in new_words:
                role = _sex_of(parts.firsts[0]) if word in parts.firsts else _SURNAME
                new_words[word] = self._drawn(origin, role, word)
            return cased_like(old, new_words[word])

        return WORD.sub(renamed, name)

    def hidden_in(self, source: Source, text: str) -> list[str]:
        """The new words for the old ones that an e-mail address is made of."""
        new_words = self._of(source)
        found = [word for word in new_words if len(word) > 3 and word in text]
        return [new_words[word] for word in sorted(found, key=text.index)]

    def _of(self, source: Source) -> dict[str, str]:
        if source not in self._new:
            old, new_words = source.name, self._new.setdefault(source, {})
            for role, words in ((self._sex, old.firsts), (_SURNAME, old.surnames)):
                for place, word in enumerate(words):
                    if (role, place) not in self._own:
                        self._own[role, place] = self._drawn(self._origin, role, word)
                    if not _is_shared(word, old):
                        new_words[word] = self._own[role, place]
        return self._new[source]

    def _initial(self, source: Source, letter: str) -> str:
        new_words = self._of(source)
        word = next((word for word in new_words if word.startswith(letter)), letter)
        if word not in new_words:
            new_words[word] = self._drawn(self._origin, _SURNAME, word)
        return new_words[word][0]

    def _drawn(self, origin: str, role: str, old: str) -> str:
        """Draw a word that nobody in the note has, or had."""
        words = (word for each in self._new.values() for pair in each.items() for word in pair)
        taken = {old, *map(folded, words)}
        drawn = self._rng.choices(_name_words(origin, role), k=8)
        return next((name for name in drawn if folded(name) not in taken), drawn[0])


def _parts(name: str) -> NameParts:
    """Split anyone's name. `Dr. Soto Ruiz` has no first name, and `Teresa` no surname."""
    title = LEADING_TITLE.match(name)
    name = name[title.end() :] if title else name
    words = words_of(name)
    if len(words) == 1 and _is_given(words[0]):
        return NameParts(words, [])
    if len(words) <= 1 or (len(words) == 2 and is_listed(words[0]) and not _is_given(words[0])):
        return NameParts([], words) if "," not in name else name_parts(name)
    return name_parts(name)


def _is_shared(word: str, name: NameParts) -> bool:
    return word in _SHARED and word in name.firsts[1:] and _sex_of(word) != _sex_of(name.firsts[0])


@cache
def _name_words(origin: str, role: str) -> list[str]:
    """A tradition's names of one word. A given name is one that is usual for that sex."""
    words = [name for name in getattr(name_pool(origin), role) if name.isalpha() and len(name) > 1]
    return [word for word in words if role in (_SURNAME, _sex_of(folded(word)))]


def is_listed(word: str) -> bool:
    """Whether any list of names holds a word. Here and below, words are folded."""
    return word in _listings()


def _is_given(word: str) -> bool:
    roles = _roles(word)
    return roles[FEMALE] + roles[MALE] > roles[_SURNAME]


def _sex_of(given: str) -> str:
    roles = _roles(given)
    if roles[FEMALE] == roles[MALE]:
        return FEMALE if given.endswith("a") else MALE
    return FEMALE if roles[FEMALE] > roles[MALE] else MALE


def _origin_of(words: Sequence[str]) -> str:
    """A name's tradition; Spanish in a tie. A word counts for less the more lists hold it."""
    votes: defaultdict[str, float] = defaultdict(float)
    for word in words:
        listings = _listings().get(word, [])
        for origin, _ in listings:
            votes[origin] += 1 / len(listings)
    return max(origins(), key=votes.__getitem__)


def _roles(word: str) -> Counter[str]:
    return Counter(role for _, role in _listings().get(word, []))


@cache
def _listings() -> dict[str, list[tuple[str, str]]]:
    """The origin and role of each list that holds a word."""
    listings = defaultdict(list)
    for origin, role, names in _lists():
        # In `José María`, only the first word tells the sex.
        for word in {
            word for name in names for word in words_of(name)[: 3 if role == _SURNAME else 1]
        }:
            listings[word].append((origin, role))
    return dict(listings)


def _lists() -> Iterator[tuple[str, str, Sequence[str]]]:
    for role in _ROLES:
        for origin in origins():
            yield origin, role, getattr(name_pool(origin), role)
        for level, names in shipped_origins().items():
            yield _PROBE_LISTS.get(level, level), role, getattr(names, role)
