"""The matcher's word lists, read once and only when first used."""

import re
import tomllib
from functools import cache
from pathlib import Path

from deid_audit.identifiers.known.folding import fold, tokens_of
from deid_audit.identifiers.name_lists import names_that_are_words, shipped_lists
from deid_audit.identifiers.words import PARTICLES, kinship_words

# Endings that make a word Spanish, though no list of ours has it.
_SPANISH_ENDING = re.compile(
    r"(?:[cs]ion|mente|mos|[ai]d[oa]s?|i[cv][oa]|dad|ento|[gmpcfs]ia|(?:ndo|[aei]r)(?:se|l[aeo])?)$"
)
_NOT_SPANISH = re.compile(
    r"[kw']|[bdgjkpstz]h|t[xz]|([bdfgmpstz])\1|ou|[^aeiou]y|y[^aeiou]|q(?!u)|^x|ng$"
)


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads((Path(__file__).with_name("data") / "words.toml").read_text("utf-8"))


@cache
def listed(*names: str) -> frozenset[str]:
    """The folded words of some lists in data/words.toml."""
    return frozenset(word for name in names for word in tokens_of(_lists()[name]))


@cache
def entries(name: str) -> tuple[tuple[str, ...], ...]:
    """A list whose entries have several words."""
    return tuple(tuple(tokens_of(entry)) for entry in _lists()[name].split(","))


@cache
def heads(name: str) -> dict[str, str]:
    """For each word of a list's entries, the first word of its entry."""
    return {word: entry[0] for entry in entries(name) for word in entry}


@cache
def particles() -> frozenset[str]:
    return PARTICLES | listed("particles")


@cache
def grammar_words() -> frozenset[str]:
    return listed("function_words", "articles", "clitics", "openers")


@cache
def beside_names() -> frozenset[str]:
    """The words that stand next to a name without being part of it."""
    fields = ("headings", "patient_fields", "name_fields")
    return grammar_words() | listed(
        "verbs", "states", "titles", "staff_titles", "relatives", "staff", *fields
    )


@cache
def given_names() -> frozenset[str]:
    from faker.providers.person.es_ES import Provider

    ours = (name for each in shipped_lists().values() for name in (*each.female, *each.male))
    return frozenset(tokens_of(" ".join((*ours, *Provider.first_names)))) - PARTICLES


@cache
def surnames() -> frozenset[str]:
    from faker.providers.person.es_ES import Provider

    ours = (name for each in shipped_lists().values() for name in each.surnames)
    return frozenset(tokens_of(" ".join((*ours, *Provider.last_names)))) - PARTICLES


@cache
def any_names() -> frozenset[str]:
    return given_names() | surnames()


def is_ordinary(spelling: str) -> bool:
    """Whether a word in lower case is a Spanish one. `tomas` and `verá` are; `tomás` is not."""
    key = fold(spelling)
    is_inflected = spelling.endswith(("á", "é", "ó")) and key in _ordinary_spellings()
    return is_inflected or spelling in _ordinary_spellings() or key in beside_names()


def is_verb(spelling: str) -> bool:
    """Whether it is a verb in the third person singular: a listed one, or any past or future."""
    key = fold(spelling)
    is_other_tense = key.endswith(("ara", "era", "aba")) and key[:-2] in listed("verbs")
    return key in listed("verbs") or is_other_tense or spelling.endswith(("ó", "rá"))


def looks_foreign(key: str) -> bool:
    """Whether no Spanish word is spelt so."""
    return len(key) > 3 and bool(_NOT_SPANISH.search(key))


def looks_spanish(key: str) -> bool:
    return is_ordinary(key) or key in particles() or bool(_SPANISH_ENDING.search(key))


@cache
def _ordinary_spellings() -> frozenset[str]:
    from faker.providers.lorem.es_ES import Provider

    frequent = (word for word in Provider.word_list if fold(word) not in any_names())
    accented = {*_lists()["also_names"].split(), *_lists()["seldom_words"].split(), *frequent}
    folded_lists = ("descriptions", "verbs", "calendar", "headings", "relatives", "results")
    return frozenset(accented).union(
        map(fold, accented),
        listed(*folded_lists, "eponym_heads", "affairs", "staff", "places", "own_places"),
        grammar_words(),
        kinship_words(),
        names_that_are_words(),
    )
