"""Everyday Spanish words, which a name has to be told from, and occupations."""

import re
from functools import cache
from random import Random

from deid_audit.surrogates.lists import faker_list, own_list

# `*` is the verb's own vowel. The endings that notes use most are repeated.
_SHARED_ENDINGS = "*r o *mos *rá *rán *rse *rle *rlo *rla"
_OF_AR = "a a a an ó ó aron aba aban ado ada ados adas ando e en é"
_OF_ER_AND_IR = "e e e en ió ió ieron ía ían ido ida idos idas iendo a an í"


@cache
def verb_forms() -> tuple[str, ...]:
    """Conjugate the verbs by rule, so that an irregular one also gives a few false forms."""
    regular = [
        verb[:-2] + ending.replace("*", verb[-2])
        for verb in _words("verbs")
        for ending in f"{_SHARED_ENDINGS} {_OF_AR if verb[-2] == 'a' else _OF_ER_AND_IR}".split()
    ]
    return (*regular, *_words("irregular") * 8)


@cache
def ordinary_words() -> tuple[str, ...]:
    """Nouns, adjectives and adverbs."""
    words = _words("others")
    feminine = [word[:-1] + "a" for word in words if word.endswith(("ado", "ivo", "oso", "ico"))]
    plurals = [word + ("s" if word[-1] in "aeo" else "es") for word in words if word[-1] != "s"]
    return (*words, *words, *feminine, *plurals)


def frequent_words() -> tuple[str, ...]:
    return tuple(word for word in faker_list("lorem", "es_ES", "word_list") if word.islower())


def titles() -> list[str]:
    return _words("titles")


@cache
def known_jobs() -> tuple[str, ...]:
    """Every listed occupation, in both genders."""
    jobs = (*own_list("people", "jobs"), *_faker_jobs())
    return (*jobs, *map(_feminine, jobs))


def job(rng: Random, *, female: bool) -> str:
    jobs = own_list("people", "jobs")
    name = rng.choice(jobs if rng.random() < 0.8 else _faker_jobs() or jobs)
    return _feminine(name) if female else name


@cache
def _faker_jobs() -> tuple[str, ...]:
    # Health workers are left out: in a note they are nearly always the staff.
    clinical = re.compile("médic|enferm|salud|sanitar|terap|dentis|psic|social|parter|,")
    jobs = map(str.lower, faker_list("job", "es", "jobs"))
    return tuple(name for name in jobs if len(name.split()) <= 4 and not clinical.search(name))


def _feminine(name: str) -> str:
    return re.sub(r"^(\w+?)(?:o|(?<=or))\b", r"\1a", name)


def _words(name: str) -> list[str]:
    return " ".join(own_list("ordinary_words", name)).split()
