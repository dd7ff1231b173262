"""Words for a person's origin, faith and trade, in either gender and in the plural."""

import re
from random import Random

from deid_audit.training.augmentation.grammar import rules

_DEMONYMS = ("common_demonym", "other_demonym")
# By slot, its word lists and its form.
DESCRIPTIONS = {
    "demonym": (_DEMONYMS, "agreeing"),
    "demonym_m": (_DEMONYMS, "masculine"),
    "demonym_f": (_DEMONYMS, "feminine"),
    "demonyms": (_DEMONYMS, "plural"),
    "people_adjective": (("people",), "agreeing"),
    "people_f": (("people",), "feminine"),
    "peoples": (("people",), "plural"),
    "faith_adjective": (("faith",), "agreeing"),
    "faith_f": (("faith",), "feminine"),
    "job_noun": (("job_nouns",), "agreeing"),
    "job_noun_plural": (("job_nouns",), "plural"),
}
_STRESSED_ENDING = re.compile(r"(?:án|és|ín|ón)$")
_UNSTRESSED = str.maketrans("áéíó", "aeio")


def described(rng: Random, slot: str, *, female: bool) -> str:
    """Draw a word for one of `DESCRIPTIONS`. Of a phrase, the first word is inflected."""
    lists, form = DESCRIPTIONS[slot]
    word, space, rest = rng.choice(rules()[rng.choice(lists)]).partition(" ")
    if form == "plural":
        word = plural(feminine(word) if rng.random() < 0.2 else word)
    elif form == "feminine" or (form == "agreeing" and female):
        word = feminine(word)
    return word + space + rest


def feminine(word: str) -> str:
    if word.endswith("o"):
        return word[:-1] + "a"
    if _STRESSED_ENDING.search(word) or word.endswith(("or", "ol", "uz")):
        return _stem(word) + "a"
    return word


def plural(word: str) -> str:
    return word + "s" if word[-1] in "aeioué" else re.sub("z$", "c", _stem(word)) + "es"


def _stem(word: str) -> str:
    """A word as it is spelt before another syllable: `alemán` loses its accent."""
    return _STRESSED_ENDING.sub(lambda ending: ending[0].translate(_UNSTRESSED), word)
