"""What every reader promises, on the same notes saved as each tool saves them."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

import deid_audit as da
from tests.support import exports
from tests.support.markup import covered, note

NOTES = [
    note(
        ' 😀 Informe; "urgente".\nVino [NAME José Núñez] [NAME Ana], de [AGE 7 años] y <sano> & #1',
        "007",
        "p1",
        sex="female",
    ),
    note("[NAME Luis de la Peña] vive en [CITY Lugo]", "NA", "p1", sex="male"),
    note("Sin hallazgos.", "n.3", "002", sex="no binario"),
]
SECRETS = ("José", "Núñez", "Peña", "Lugo", "urgente", "hallazgos")
WITHOUT_PATIENTS = ("brat", "i2b2", "CoNLL-2003 tags")
EVERY = exports.FILES | exports.OBJECTS


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    made = {}

    def save(name):
        if name not in made:
            made[name] = EVERY[name](NOTES, tmp_path_factory.mktemp("export"))
        return made[name]

    return save


def unspaced(text):
    return "".join(text.split())


@pytest.mark.parametrize("name", EVERY)
def test_the_notes_come_back(saved, name):
    corpus = da.read_corpus(saved(name))
    assert [read.id for read in corpus] == [each.id for each in NOTES]
    for read, written in zip(corpus, NOTES, strict=True):
        if name.endswith("tags"):
            assert unspaced(read.text) == unspaced(written.text)
        else:
            assert (read.text, read.spans) == (written.text, written.spans)
        assert covered(read.text, read.spans) == covered(written.text, written.spans)
        assert [span.label for span in read.spans] == [span.label for span in written.spans]
        if name not in WITHOUT_PATIENTS:
            assert (read.patient_id, read.attributes) == (written.patient_id, written.attributes)
    expected = "rebuilt from tokens" if name.endswith("tags") else "whether anyone read"
    assert all(expected in warning for warning in corpus.warnings)
    assert not any(secret in repr([corpus, corpus.warnings]) for secret in SECRETS)


@pytest.mark.parametrize("name", [name for name in EVERY if name != "list of dicts"])
def test_it_serves_as_predictions_for_its_own_notes_only(saved, name):
    spec = f"predictions:{saved(name)}" if name in exports.FILES else saved(name)
    predictions = da.load_anonymizer(spec)
    found = predictions.tag([each.id for each in NOTES], [each.text for each in NOTES])
    assert found == [list(each.spans) for each in NOTES]
    edited = [(each.id, each.text.replace("Lugo", "Vigo")) for each in NOTES]
    assert list(predictions.coverage(edited).invalid) == ["NA"]


@pytest.mark.parametrize("name", ["JSON list", "CoNLL IOB2 tags", "CSV", "doccano with relations"])
def test_a_repeated_id_is_refused(tmp_path, name):
    path = EVERY[name]([NOTES[0], replace(NOTES[1], id="007")], tmp_path)
    with pytest.raises(da.InputError, match="repeated note ids: 007"):
        da.read_corpus(path)


@pytest.mark.parametrize("name", exports.FILES)
def test_a_damaged_file_is_read_or_refused_in_one_line_without_note_text(saved, name):
    path, rng, refusals = saved(name), random.Random(0), []
    files = [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*")))
    for _ in range(12):
        file = rng.choice(files)
        whole = file.read_bytes()
        at = rng.randrange(len(whole) + 1)
        damage = rng.choice(
            [b"", whole[at + 3 :], b'"' + whole[at:], b"\xff\x00" + whole[at + 2 :]]
        )
        file.write_bytes(whole[:at] + damage)
        try:
            da.read_corpus(path)
        except da.InputError as error:
            refusals.append(str(error))
        finally:
            file.write_bytes(whole)
    assert refusals
    for refusal in refusals:
        assert refusal.startswith(str(path))
        assert not any(secret in refusal for secret in (*SECRETS, "\n"))
