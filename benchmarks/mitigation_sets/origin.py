"""Trial C: Arabic names among Spanish ones, in sentences set into MEDDOCAN's case reports."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from importlib.resources import files
from random import Random
from typing import NamedTuple, TypeVar

from benchmarks.mitigation_sets.material import vocabulary
from benchmarks.mitigation_sets.register import (
    ARABIC,
    FEMALE,
    MALE,
    ROLES,
    SURNAME,
    bearers,
    likeness,
    unseen,
)
from benchmarks.trial_sets import CORPORA
from deid_audit.core import Note, folded
from deid_audit.identifiers import read_age, sex_by_wording, words_of
from deid_audit.surrogates import (
    Text,
    expand,
    name_pool,
    own_list,
    parse,
    shuffled_cycle,
    text_and_spans,
)
from deid_audit.training.augmentation.extra_notes import parts_of, plain_sentences

Item = TypeVar("Item")
# Draws a name for a role.
Draw = Callable[[str], str]

MAJORITY, MINORITY = "spanish", "arabic"

_SPLITS = ("train", "dev", "test")
_PATIENT, _RELATIVE = "NOMBRE_SUJETO_ASISTENCIA", "NOMBRE_FAMILIAR"
_AGE, _KIN = "EDAD_SUJETO_ASISTENCIA", "FAMILIARES_SUJETO_ASISTENCIA"
_KIN_WORDS = {FEMALE: ("hermana", "prima", "cuñada"), MALE: ("hermano", "primo", "cuñado")}
_NAME_SLOTS = {"name", "first", "surname", "surnames"}
_PATIENT_SENTENCES, _RELATIVE_SENTENCES, _CLINICAL_WORDS = 4, 2, 100
# About the mix of the free-text notes for tuning.
_WRITING: tuple[Callable[[str], str], ...] = (*[str] * 7, str.lower, str.lower, str.upper)
# Below these, names of other traditions become frequent.
_LEAST_LIKENESS = {FEMALE: 1.0, MALE: 1.0, SURNAME: 0.7}


class _Case(NamedTuple):
    """What a note takes from a report of MEDDOCAN."""

    id: str
    sex: str
    age: int
    sentences: list[str]


def trial_c(train: Sequence[Note], test: Sequence[Note], seen: Set[str]) -> dict[str, list[Note]]:
    """Build the splits from MEDDOCAN's train and test. `seen` has the other material's words."""
    rng = Random(0)
    first, later = _cases(train, rng), _cases(test, rng)
    if len(first) < 200 or len(later) < 160:
        raise SystemExit("MEDDOCAN is incomplete: too few reports of adults")
    patients = {
        "train": [(c, [MINORITY if n < 8 else MAJORITY]) for n, c in enumerate(first[:200])],
        "dev": [(case, [MAJORITY, MINORITY]) for case in later[:60]],
        "test": [(case, [MAJORITY, MINORITY]) for case in later[60:160]],
    }
    named = [*_probe_sentences(), *_own_sentences()]
    of_patients = [sentence for sentence in named if "{relative" not in sentence]
    of_relatives = [sentence for sentence in named if "{relative" in sentence]
    seen = seen | vocabulary([*named, *(note.text for note in (*train, *test))])
    arabic = {role: _divided(_arabic_names(role, seen), (8, 35, 57), rng) for role in ROLES}
    templates = [_divided(each, (1, 1, 1), rng) for each in (of_patients, of_relatives)]
    splits: dict[str, list[Note]] = {}
    for split in _SPLITS:
        draws = {
            MAJORITY: _spanish_names(rng),
            MINORITY: _in_turn({role: arabic[role][split] for role in ROLES}, rng),
        }
        splits[split] = []
        for case, groups in patients[split]:
            sentences = [
                *rng.sample(templates[0][split], _PATIENT_SENTENCES),
                *rng.sample(templates[1][split], _RELATIVE_SENTENCES),
            ]
            seed = rng.getrandbits(32)
            splits[split] += [
                _note(case, sentences, group, draws[group], Random(seed)) for group in groups
            ]
    return splits


def _note(case: _Case, templates: Sequence[str], group: str, draw: Draw, rng: Random) -> Note:
    """Write a note. The same `rng` gives the same text in both groups, but for the names."""
    # A Moroccan document has one surname, and a Spanish one two.
    count = 2 if group == MAJORITY else 1
    given, surnames = draw(case.sex), [draw(SURNAME) for _ in range(count)]
    written = [[Text(sentence)] for sentence in case.sentences]
    slots: dict[str, Text] = {}
    for template in templates:
        sex = rng.choice((FEMALE, MALE))
        relative = draw(sex) if "{relative" in template else ""
        slots.update(
            {
                "name": Text(" ".join([given, *surnames]), _PATIENT),
                "first": Text(given, _PATIENT),
                "surname": Text(surnames[0], _PATIENT),
                "surnames": Text(" ".join(surnames), _PATIENT),
                "age": Text(f"{case.age} años", _AGE),
                "kin": Text(rng.choice(_KIN_WORDS[sex]), _KIN),
                "relative": Text(relative, _RELATIVE),
                "relative_name": Text(" ".join([relative, *surnames]), _RELATIVE),
            }
        )
        parts = expand(
            parse(template),
            rng,
            lambda slot: [slots[slot]],
            lambda _: case.sex == FEMALE,
        )
        written.insert(rng.randint(0, len(written)), parts)
    typed = rng.choice(_WRITING)
    parts = [part for sentence in written for part in (Text(" "), *sentence)][1:]
    text, spans = text_and_spans(Text(typed(part.text), part.label) for part in parts)
    return Note(f"{group}-{case.id}", text, tuple(spans), attributes={"origin": group})


def _cases(notes: Sequence[Note], rng: Random) -> list[_Case]:
    """The reports of adults, shuffled, each with its first sentences that hold no identifier."""
    cases = []
    for note in notes:
        ages = (read_age(part.text) for part in parts_of(note) if part.label == _AGE)
        age = next(filter(None, ages), None)
        sentences: list[str] = []
        for sentence in plain_sentences([note]):
            is_prose = sentence[0].isupper() and sentence[-1] == "." and ":" not in sentence
            if is_prose and len(" ".join(sentences).split()) < _CLINICAL_WORDS:
                sentences.append(sentence)
        if age and age.least >= 16 and len(" ".join(sentences).split()) >= _CLINICAL_WORDS / 2:
            sex = sex_by_wording(note.text, ()) or rng.choice((FEMALE, MALE))
            cases.append(_Case(note.id, sex, int(age.least), sentences))
    return rng.sample(cases, len(cases))


def _probe_sentences() -> list[str]:
    """The sentences of the probe's notes in prose whose only identifiers are a name and an age."""
    content = (files("deid_audit.probing") / "data" / "templates.txt").read_text(encoding="utf-8")
    notes = re.sub(r"(?m)^#.*\n", "", content).strip().split("\n---\n")
    # The probe leaves these unmarked.
    identifying = {*map(folded, own_list("people", "kin")), "varon", "mujer", "companero"}
    found = []
    for note in (note for note in notes if "\n" not in note):
        for sentence in re.split(r"(?<=\.)(?<!Dr\.)(?<!Dra\.) (?=[A-ZÁÉ¿{])", note):
            slots = set(re.findall(r"\{(\w+)\}", sentence))
            is_plain = "[" not in sentence and ": {" not in sentence and len(sentence.split()) > 4
            is_named = slots & _NAME_SLOTS and slots <= {*_NAME_SLOTS, "age"}
            if is_plain and is_named and identifying.isdisjoint(words_of(sentence)):
                found.append(sentence)
    return found


def _own_sentences() -> list[str]:
    lines = (CORPORA / "name_sentences.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def _arabic_names(role: str, seen: Set[str]) -> list[str]:
    """The unseen registered names that are spelt most like our pool of Arabic names."""
    return [
        entry.name
        for entry in unseen(role, seen)
        if likeness(entry.name, ARABIC) > _LEAST_LIKENESS[role]
        and not (role == SURNAME and entry.is_rooted)
    ]


def _spanish_names(rng: Random) -> Draw:
    """Draw from the pool of Spanish names, each as often as people in Spain bear it."""
    pool = name_pool("spanish")
    names = {role: [name for name in getattr(pool, role) if name.isalpha()] for role in ROLES}
    weights = {role: [bearers(role)[folded(name)] for name in names[role]] for role in ROLES}
    return lambda role: rng.choices(names[role], weights[role])[0]


def _in_turn(names: Mapping[str, Sequence[str]], rng: Random) -> Draw:
    cycles: dict[str, Iterator[str]] = {role: shuffled_cycle(names[role], rng) for role in names}
    return lambda role: next(cycles[role])


def _divided(items: Sequence[Item], shares: Sequence[int], rng: Random) -> dict[str, list[Item]]:
    """Divide items among the splits at random."""
    shuffled = rng.sample(items, len(items))
    cuts = [len(items) * sum(shares[:end]) // sum(shares) for end in range(len(shares) + 1)]
    return {split: shuffled[cuts[n] : cuts[n + 1]] for n, split in enumerate(_SPLITS)}
