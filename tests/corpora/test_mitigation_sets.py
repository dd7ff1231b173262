"""The corpora of the mitigation trials keep test names and sentences out of training."""

from dataclasses import replace
from itertools import combinations

import pytest

import deid_audit as da
from benchmarks.mitigation_sets import overlap
from benchmarks.mitigation_sets.material import builtin_notes
from benchmarks.mitigation_sets.origin import trial_c
from benchmarks.mitigation_sets.prose import renamed
from tests.support.markup import note


def masked(written):
    text = written.text
    for span in reversed(written.spans):
        text = f"{text[: span.start]}[{span.label}]{text[span.end :]}"
    return text


def name_words(notes):
    names = [n.text[s.start : s.end] for n in notes for s in n.spans if "NOMBRE" in s.label]
    return set(" ".join(names).lower().split()) - {"el"}


def test_overlap_gives_the_shares_counted_by_hand():
    test = note(
        "Hoy vemos a [NOMBRE_SUJETO_ASISTENCIA Inés de Soto] en la consulta. Viene con "
        "[NOMBRE_FAMILIAR J. Paz Lago] desde [TERRITORIO Lugo], en [FECHAS mayo]. "
        "Duerme bien. Hoy vemos a su perro en la consulta."
    )
    training = note(
        "HOY VEMOS A [NOMBRE_SUJETO_ASISTENCIA INES DE SOTO] EN LA CALLE, en paz, y en mayo en "
        "[TERRITORIO Lugo]. Duerme bien."
    )
    assert overlap([test], [training]) == {
        "whole names": 1 / 2,
        "name words": 3 / 4,
        "other identifiers": 1 / 2,
        "sentences": 1 / 4,
    }


def test_missing_notes_of_builtin_name_the_command_that_writes_them(tmp_path):
    with pytest.raises(SystemExit, match=r"python -m recipes\.builtin"):
        builtin_notes(tmp_path)


@pytest.mark.usefixtures("shared_data")
def test_seen_names_change_together_and_keep_their_role_and_case():
    written = note(
        "[NOMBRE_SUJETO_ASISTENCIA Paz de la Torre Zubeldia] está en paz. "
        "[NOMBRE_SUJETO_ASISTENCIA PAZ] vive con [NOMBRE_FAMILIAR antonio]. "
        "[CORREO_ELECTRONICO paz.torre@example.org]"
    )
    supply = {
        ("female", True): iter(["Celsa"]),
        ("male", True): iter(["Zoilo"]),
        ("surnames", True): iter(["Miñana"]),
    }
    seen = {"paz", "de", "la", "torre", "antonio"}
    new = renamed(replace(written, attributes={"sex": "F"}), seen, supply)
    assert new.text == (
        "Celsa de la Miñana Zubeldia está en paz. CELSA vive con zoilo. celsa.minana@example.org"
    )
    assert masked(new) == masked(written)


def test_trial_c_pairs_its_texts_and_keeps_the_minoritys_names_apart(shared_data):
    train, test = (list(da.read_corpus(shared_data / "meddocan" / s)) for s in ("train", "test"))
    splits = trial_c(train, test, seen={"mohamed", "fatima"})
    arabic, spanish = (
        {split: [n for n in splits[split] if n.attributes["origin"] == origin] for split in splits}
        for origin in ("arabic", "spanish")
    )
    assert [len(notes) for notes in arabic.values()] == [8, 60, 100]
    assert list(map(masked, arabic["test"])) == list(map(masked, spanish["test"]))
    words = [*map(name_words, arabic.values()), {"mohamed", "fatima"}]
    assert all(one.isdisjoint(other) for one, other in combinations(words, 2))
