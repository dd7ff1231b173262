"""Sex as Spanish notes and tables write it. `M` is mujer in some and masculino in others."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from deid_audit.core import folded

FEMALE, MALE = "female", "male"
AMBIGUOUS = "m"

_FEMALE_WORDS = """f fem female woman girl mujer mujeres femenino femenina hembra nina chica nena
    senora anciana muchacha females women dona dones femeni muller mulleres mulher feminino feminina
    emakumea emakumezkoa"""
_MALE_WORDS = """h v masc male man boy hombre hombres varon varones masculino masculina nino chico
    nene senor anciano muchacho males men home homes masculi homem gizona gizonezkoa"""
_WORDS = {
    **dict.fromkeys([*_FEMALE_WORDS.split(), "recien nacida"], FEMALE),
    **dict.fromkeys(_MALE_WORDS.split(), MALE),
}
_PAIRED = {"hembra", "dona", "emakumea"}
# Group names reach the report, so from a note's own text only these are taken.
_OTHER_MENTIONS = {
    "no binario": "no binario",
    "no binaria": "no binario",
    "no binarie": "no binario",
    "intersexual": "intersexual",
}


def spelling(value: str) -> str:
    return folded(value).rstrip(".").removeprefix("sexo ")


def read_sex(value: str) -> str | None:
    """`female` or `male`; None for `M` and for every other value."""
    return _WORDS.get(spelling(value))


def read_coded_sex(value: str) -> str | None:
    """Read a word beside its code, as in `1 - Hombre` or `Mujer (M)`."""
    parts = re.findall(r"[^\W_]+", spelling(value))
    words = [part for part in parts if len(part) > 1 and not part.isdecimal()]
    return _WORDS.get(words[0]) if len(parts) == 2 and len(words) == 1 else None


def read_mention(text: str) -> str | None:
    return read_sex(text) or _OTHER_MENTIONS.get(spelling(text))


def female_letter(counts: Counter[str]) -> tuple[str, str] | None:
    """The letter that stands for women in a column of two codes, and its word.

    `counts` holds spellings. The pairs are V and H, Catalan's H and D, and Basque's G and E.
    """
    if any(each == AMBIGUOUS or _WORDS.get(each) == FEMALE for each in counts.keys() - _PAIRED):
        return None
    if counts["d"] and (counts["h"] or counts["home"]) and not counts["hembra"]:
        return "d", "dona"
    if counts["e"] and counts["g"]:
        return "e", "emakumea"
    males = counts["v"] + counts["varon"]
    # A stray V among the H of an andrology ward is no second sex.
    is_even = 10 * min(males, counts["h"]) >= max(males, counts["h"]) > 0
    return ("h", "hembra") if is_even and not counts["hombre"] and not counts["dona"] else None


def may_be_hembra(counts: Counter[str]) -> bool:
    """Whether an H stands beside V or hembra, with too few other women for it to be hombre."""
    women = sum(
        count
        for each, count in counts.items()
        if each == AMBIGUOUS or (_WORDS.get(each) == FEMALE and each != "hembra")
    )
    return women < min(counts["h"], counts["v"] + counts["varon"] + counts["hembra"])


def m_by_letters(values: Iterable[str]) -> str | None:
    """Female beside `H` or `V`, male beside `F`; None beside both, or alone."""
    votes = _letter_votes(values)
    return next(iter(votes)) if len(votes) == 1 else None


def m_by_majority(values: Iterable[str], narratives: Sequence[str]) -> str | None:
    """The main convention, from the other letters and from the notes that spell their `M` out."""
    votes = _letter_votes(values) + Counter(narratives)
    if votes[FEMALE] == votes[MALE]:
        return None
    return FEMALE if votes[FEMALE] > votes[MALE] else MALE


def _letter_votes(values: Iterable[str]) -> Counter[str]:
    implies = {"h": FEMALE, "v": FEMALE, "f": MALE}
    return Counter(implies[letter] for letter in map(spelling, values) if letter in implies)
