"""Trial A: a few notes in prose among MEDDOCAN's forms."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from random import Random

from benchmarks.mitigation_sets.material import vocabulary
from benchmarks.mitigation_sets.register import (
    FEMALE,
    HISPANIC,
    MALE,
    ROLES,
    SURNAME,
    bearers,
    likeness,
    pooled,
    unseen,
)
from benchmarks.trial_sets import NAMES, free_text
from deid_audit.core import Note, folded
from deid_audit.identifiers import PARTICLES, WORD, cased_like, words_of
from deid_audit.surrogates import Text, own_list, text_and_spans
from deid_audit.training.augmentation.extra_notes import parts_of

# New names, by role and by whether they look Hispanic.
Supply = Mapping[tuple[str, bool], Iterator[str]]

_PATIENT, _EMAIL = "NOMBRE_SUJETO_ASISTENCIA", "CORREO_ELECTRONICO"
_STAFF = "NOMBRE_PERSONAL_SANITARIO"
_DISTANT = ("arabic", "african", "east_asian")
_PARTICLES = PARTICLES | {"al", "ben", "di", "dos", "van", "von", "der", "san", "vda"}
# How much a word's place in a name counts for its role, against the register's counts.
_PLACE_ODDS = 20


def trial_a(train: Sequence[Note], test: Sequence[Note], seen: Set[str]) -> dict[str, list[Note]]:
    """Build the splits from MEDDOCAN's train and test. `seen` has the other material's words."""
    rng = Random(0)
    forms, later_forms = rng.sample(train, 200), rng.sample(test, len(test))
    tuning, heldout = free_text(tuning=True), free_text(tuning=False)
    rng.shuffle(tuning)
    seen = seen | vocabulary(note.text for note in (*forms, *tuning[:12]))
    taken = seen | vocabulary(note.text for note in (*tuning, *heldout, *test))
    for_test, for_dev = _supply(taken, 0), _supply(taken, 1)
    splits = {
        "train": (forms, tuning[:12]),
        "dev": (later_forms[:100], [renamed(note, seen, for_dev) for note in tuning[12:]]),
        "test": (later_forms[100:], [renamed(note, seen, for_test) for note in heldout]),
    }
    return {
        split: [
            replace(note, attributes={"style": style})
            for style, notes in zip(("form", "prose"), groups, strict=True)
            for note in notes
        ]
        for split, groups in splits.items()
    }


def renamed(note: Note, seen: Set[str], supply: Supply) -> Note:
    """Replace each seen word of a person's name, in all names and e-mail addresses of a note."""
    parts = parts_of(note)
    patient_sex = {"F": FEMALE, "M": MALE}.get(str(note.attributes.get("sex")))
    new: dict[str, str] = {}
    # The fullest mention tells a word's role best.
    for name in sorted((p for p in parts if p.label in NAMES), key=lambda p: -len(p.text.split())):
        for word, role in _roles(name, patient_sex if name.label == _PATIENT else None):
            if word in seen and word not in new:
                new[word] = next(supply[role, _is_hispanic(word)])
    if not new:
        return note
    # Within an address, a word of two letters is there by chance.
    long = sorted((word for word in new if len(word) > 2), key=len, reverse=True)

    def swapped(match: re.Match[str]) -> str:
        return cased_like(match[0], new.get(folded(match[0]), match[0]))

    def rewritten(part: Text) -> Text:
        if part.label in NAMES:
            text = WORD.sub(lambda m: swapped(m) if folded(m[0]) in new else m[0], part.text)
            return Text(text, part.label)
        if part.label == _EMAIL and long:
            user, at, host = part.text.partition("@")
            user = re.sub(f"(?i){'|'.join(long)}", lambda m: _ascii(swapped(m)), user)
            return Text(user + at + host, part.label)
        return part

    text, spans = text_and_spans(map(rewritten, parts))
    return replace(note, text=text, spans=tuple(spans))


def _supply(taken: Set[str], offset: int) -> Supply:
    """Every other unseen name, the most frequent first."""
    return {
        (role, is_hispanic): iter(
            [
                entry.name
                for entry in unseen(role, taken)
                if " " not in entry.name
                and entry.is_rooted == is_hispanic == (likeness(entry.name, HISPANIC) > 0)
            ][offset::2]
        )
        for role in ROLES
        for is_hispanic in (True, False)
    }


def _roles(name: Text, sex: str | None) -> Iterator[tuple[str, str]]:
    """Each folded word of a name with its role. Initials, `Mª` and particles are left out."""
    family, _, rest = name.text.rpartition(",")
    yield from ((word, SURNAME) for word in _words(family))
    words, is_given = _words(rest), True
    for place, word in enumerate(words):
        # `Mari Carmen` is registered as `María Carmen`.
        registered = "maria" if word == "mari" and place == 0 else word
        female, male, surname = (bearers(role)[registered] + 1 for role in ROLES)
        odds = max(female, male) / surname
        if place == 0:
            # Staff often go by a surname alone, and other people seldom.
            odds *= _PLACE_ODDS if len(words) > 1 or name.label != _STAFF else 1
            odds = _PLACE_ODDS if word in _nicknames() else odds
        elif place == len(words) - 1:
            odds /= _PLACE_ODDS
        is_given = bool(family) or (is_given and odds >= 1)
        sex = sex or (FEMALE if (female, word[-1] == "a") > (male, False) else MALE)
        yield word, sex if is_given else SURNAME


def _words(name: str) -> list[str]:
    words = (folded(word) for word in WORD.findall(name) if len(word.rstrip("ªº")) > 1)
    return [word for word in words if word not in _PARTICLES]


def _is_hispanic(word: str) -> bool:
    # Faker's Spanish lists also hold the commonest names of immigrants.
    is_listed = word in pooled(HISPANIC) and word not in pooled(_DISTANT)
    return is_listed or word in _nicknames() or likeness(word, HISPANIC) > 0


def _nicknames() -> set[str]:
    return {words_of(name)[0] for name in own_list("people", "nicknames")}


def _ascii(word: str) -> str:
    return cased_like(word, folded(word))
