"""What the package's lists say of a word of a name: its tradition, and the part that it plays."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from deid_audit.core import folded
from deid_audit.groups import FEMALE, MALE
from deid_audit.probing import shipped_origins, words_of
from deid_audit.surrogates import name_pool, origins

# The third role, beside a given name of either sex. All three are fields of a list of names.
SURNAME = "surnames"
_ROLES = (FEMALE, MALE, SURNAME)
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


@cache
def name_words(origin: str, role: str) -> list[str]:
    """One word each. A given name is one that is usual for that sex."""
    words = [name for name in getattr(name_pool(origin), role) if name.isalpha() and len(name) > 1]
    return [word for word in words if role in (SURNAME, sex_of(folded(word)))]


def is_listed(word: str) -> bool:
    """Here and below, words are folded."""
    return word in _listings()


def is_given(word: str) -> bool:
    roles = _roles(word)
    return roles[FEMALE] + roles[MALE] > roles[SURNAME]


def sex_of(given: str) -> str:
    roles = _roles(given)
    if roles[FEMALE] == roles[MALE]:
        return FEMALE if given.endswith("a") else MALE
    return FEMALE if roles[FEMALE] > roles[MALE] else MALE


def origin_of(words: Sequence[str]) -> str:
    """A word counts for less the more lists hold it. The first of equals is Spanish."""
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
            word for name in names for word in words_of(name)[: 3 if role == SURNAME else 1]
        }:
            listings[word].append((origin, role))
    return dict(listings)


def _lists() -> Iterator[tuple[str, str, Sequence[str]]]:
    for role in _ROLES:
        for origin in origins():
            yield origin, role, getattr(name_pool(origin), role)
        for level, names in shipped_origins().items():
            yield _PROBE_LISTS.get(level, level), role, getattr(names, role)
