"""The word lists and vectors that a new model takes with it. None comes from the corpus."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from deid_audit.anonymizers.fast.letters import odds_table
from deid_audit.anonymizers.fast.lexicon import NAME_LISTS, Lexicon
from deid_audit.anonymizers.fast.vectors import WordVectors
from deid_audit.core import Note
from deid_audit.identifiers import MONTHS, number_in_words
from deid_audit.surrogates import (
    Text,
    frequent_words,
    known_countries,
    known_jobs,
    known_towns,
    name_pool,
    ordinary_words,
    origins,
    own_list,
    titles,
    verb_forms,
)
from deid_audit.training.augmentation.descriptions import feminine, plural
from deid_audit.training.augmentation.extra_notes import parts_of
from deid_audit.training.augmentation.grammar import Grammar, rules

# Made by `python -m recipes.builtin.vectors`.
VECTORS = Path(__file__).with_name("vectors.npz")

_HISPANIC = ("spanish", "latin_american")
_PLACES = ("american_town", "world_city", "region", "world_region", "neighbourhood")
_PEOPLES = ("common_demonym", "other_demonym", "people", "faith")
_CLINICAL = (
    *("condition", "complaint", "state", "body", "test", "unit", "analyte", "abbreviation"),
    *("dental_condition", "dental_work", "anatomy", "qualifier", "tooth_word", "referral_cue"),
)


def lexicon_for(notes: Iterable[Note]) -> Lexicon:
    """Build a model's lexicon.

    Of the notes it keeps only how common each run of three letters is outside their spans.
    """
    lists = _lists()
    names = _words_in(name for names in lists[:NAME_LISTS] for name in names)
    unmarked = _words_in(part.text for note in notes for part in parts_of(note) if not part.label)
    others = {*filter(str.islower, unmarked), *ordinary_words(), *verb_forms()}
    with np.load(VECTORS, allow_pickle=False) as arrays:
        vectors = WordVectors(**arrays)
    return replace(Lexicon.of(lists, odds_table(names, others)), vectors=vectors)


@cache
def _lists() -> list[Collection[str]]:
    others = [origin for origin in origins() if origin not in _HISPANIC]
    return [
        [*_given_names(_HISPANIC), *own_list("people", "nicknames")],
        _given_names(others),
        _surnames(_HISPANIC),
        _surnames(others),
        [*known_towns(), *(place for name in _PLACES for place in rules()[name])],
        [*known_countries(), *_inflected(*_PEOPLES)],
        [*known_jobs(), *_inflected("job_nouns")],
        own_list("people", "kin"),
        [*MONTHS, *(month[:3] for month in MONTHS), "setiembre", "sept"],
        _words_in(map(number_in_words, range(100))),
        [*titles(), *rules()["role"], *rules()["bystander"]],
        rules()["eponym"],
        _words_of("medicine", "insulin", "brand", "germ"),
        _words_of(*_CLINICAL),
        {*ordinary_words(), *frequent_words()},
        set(verb_forms()),
    ]


def _given_names(of: Iterable[str]) -> set[str]:
    return {name for pool in map(name_pool, of) for name in (*pool.female, *pool.male)}


def _surnames(of: Iterable[str]) -> set[str]:
    return {name for pool in map(name_pool, of) for name in pool.surnames}


def _inflected(*lists: str) -> set[str]:
    words = {word for name in lists for word in rules()[name] if word.isalpha()}
    words |= set(map(feminine, words))
    return words | set(map(plural, words))


def _words_of(*lists: str) -> set[str]:
    """The words of these lists of the grammar, in both genders."""
    grammars = [Grammar(Random(0), Text, female=female) for female in (False, True)]
    entries = [entry for name in lists for entry in rules()[name]]
    return _words_in(part.text for e in entries for each in grammars for part in each.write(e))


def _words_in(texts: Iterable[str]) -> set[str]:
    return set(re.findall(r"[^\W\d_]{2,}", unicodedata.normalize("NFC", " ".join(texts))))
