import csv
import json
import shlex
import stat
import sys
from xml.etree import ElementTree

import pytest

import deid_audit as da
from deid_audit.groups import read_design, with_design
from deid_audit.identifiers import TIERS
from tests.support.markup import covered

TOOLS = ["label-studio", "brat", "jsonl"]
TEXT = "🙂 Vino {name}.\r\nAvisar a Begoña al 600 000 123."
NAMES = ["Zoraida Quiroga", "Úrsula Xicoy", "Wenceslao Yebra"]
READING = [
    *("--column", "evolución", "--column", "motivo/juicio", "--patient", "NHC"),
    *("--known", "nombre=patient_name", "--known", "NHC=id_number"),
    *("--birth-date", "nacimiento", "--note-date", "2024-06-30"),
]


@pytest.fixture
def export(tmp_path):
    with (tmp_path / "export.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["NHC", "nombre", "nacimiento", "país", "evolución", "motivo/juicio"])
        for n in range(60):
            name, country = NAMES[n % 3], "China" if n % 4 == 0 else "España"
            facts = [f"77310{n:02}", name, f"19{n + 30}-03-17", country]
            writer.writerow([*facts, TEXT.format(name=name), "Sin cambios."])
    return tmp_path / "export.csv"


@pytest.fixture
def sample(cli, export, tmp_path):
    def run(*flags, out="s", status=0):
        where = ["--out", tmp_path / out] if out else []
        done = cli("sample", export, *READING, "--by", "país", "--patients", 24, *where, *flags)
        assert done.status == status, done.err
        return done

    return run


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def tasks_of(folder):
    return json.loads((folder / "tasks.json").read_bytes())


def marks(task):
    regions = [r["value"] for each in task.get("predictions", ()) for r in each["result"]]
    text = task["data"]["text"]
    assert all(text[r["start"] : r["end"]] == r["text"] for r in regions)
    return [(r["labels"][0], r["text"]) for r in regions]


def test_tasks_are_premarked_by_kind_but_for_the_unmarked_patients(sample, tmp_path):
    sample("-a", "rules")
    design, tasks = read_design(tmp_path / "s"), tasks_of(tmp_path / "s")
    assert design.premarked_by == ("rules", "known identifiers")
    assert design.groups == {"país": {"China": 15, "España": 45}}
    owners = [(patient, id) for patient in design.patients for id in patient.note_ids]
    assert sum(not patient.is_premarked for patient in design.patients) == 6
    for task, (patient, id) in zip(tasks, owners, strict=True):
        assert "annotations" not in task
        assert task["data"] == {
            "text": task["data"]["text"],
            "note_id": id,
            "patient_id": patient.id,
        }
        if patient.is_premarked and id.endswith("evolución"):
            *names, phone = marks(task)
            assert " ".join(text for kind, text in names if kind == "patient_name") in NAMES
            assert phone == ("contact", "600 000 123")
        else:
            assert not marks(task)


@pytest.mark.parametrize("lang", ["en", "es"])
def test_the_config_offers_every_kind(sample, tmp_path, lang):
    sample("--lang", lang)
    labels = ElementTree.parse(tmp_path / "s" / "config.xml").iter("Label")
    assert [label.get("value") for label in labels] == list(TIERS)


def test_a_span_of_no_known_kind_takes_that_of_its_overlap_and_gold_is_not_suggested(tmp_path):
    notes = [da.Note(str(n), "Eva Gil y Ana", [da.Span(8, 9)], attributes={"g": 1}) for n in (1, 2)]
    systems = {"a": lambda _: [(0, 7, "X"), (10, 13, "Ana")], "b": lambda _: [(4, 7, "PATIENT")]}
    da.sample(notes, "g", tmp_path / "s", anonymizers=systems, unmarked=0)
    assert marks(tasks_of(tmp_path / "s")[0]) == [("patient_name", "Eva Gil"), ("unknown", "Ana")]
    assert 'value="unknown"' in (tmp_path / "s" / "config.xml").read_text(encoding="utf-8")


def test_a_known_name_is_premarked_through_damage(tmp_path):
    name = "Bego&ntilde;a N&uacute;&ntilde;ez"
    rows = [{"id": n, "text": f"Acude {name}.", "nombre": "Begoña Núñez", "g": 1} for n in "ab"]
    corpus = da.read_corpus(rows, column="text", known={"nombre": "patient_name"})
    da.sample(corpus, "g", tmp_path / "s", unmarked=0)
    assert marks(tasks_of(tmp_path / "s")[0]) == [("patient_name", name)]


@pytest.mark.parametrize("tool", TOOLS)
def test_files_are_private_and_only_the_texts_hold_identifiers(sample, tmp_path, tool):
    done = sample("--to", tool, "--by", "age")
    folder = tmp_path / "s"
    paths = [folder, *folder.rglob("*")]
    if sys.platform != "win32":
        assert {stat.S_IMODE(path.stat().st_mode) for path in paths} <= {0o600, 0o700}
    files = contents(folder)
    shown = files["design.json"].decode() + " ".join(files) + done.out + done.err
    assert not any(word in shown for name in NAMES for word in name.split())
    everything = shown + b"".join(files.values()).decode()
    assert not any(f"77310{n:02}" in everything for n in range(60))
    assert "03-17" not in everything
    assert ".writing-" not in done.err
    assert not any(b"China" in content for name, content in files.items() if name != "design.json")


@pytest.mark.parametrize("flag", ["NHC", "nombre", "nacimiento"])
def test_an_identifier_cannot_be_a_stratum(sample, tmp_path, flag):
    assert "77310" not in sample("--by", flag, status=2).err
    assert not (tmp_path / "s").exists()


@pytest.mark.parametrize("tool", TOOLS)
def test_the_same_seed_writes_the_same_files(sample, tmp_path, tool):
    sample("--to", tool, "-a", "rules", "--seed", 3)
    sample("--to", tool, "-a", "rules", "--seed", 3, out="again")
    assert contents(tmp_path / "s") == contents(tmp_path / "again")


def test_an_earlier_sample_is_never_overwritten(sample, tmp_path):
    sample()
    before = contents(tmp_path / "s")
    assert "holds an earlier sample" in sample("--seed", 1, status=2).err
    assert contents(tmp_path / "s") == before


def test_a_failed_anonymizer_leaves_no_sample(export, tmp_path):
    corpus = da.read_corpus(export, column="evolución")
    with pytest.raises(da.AnonymizerError):
        da.sample(corpus, "país", tmp_path / "s", anonymizers=lambda text: 1 / 0)
    assert not (tmp_path / "s").exists()


def test_a_dry_run_says_the_same_and_writes_nothing(sample, tmp_path):
    said = sample("--dry-run").out
    assert [path.name for path in tmp_path.iterdir()] == ["export.csv"]
    assert "48 notes of 24 patients" in said
    assert "--dry-run" in sample(out=None, status=2).err
    assert sample().out.startswith(said.partition("Nothing was written")[0])


@pytest.mark.parametrize("tool", TOOLS)
def test_untouched_tasks_are_not_audited_by_the_command_shown(sample, cli, tmp_path, tool):
    command = sample("--to", tool, "-a", "rules").out.splitlines()[-1]
    own = {"SPEC": "rules", "DIR": tmp_path / "out", "EXPORT.json": tmp_path / "s" / "tasks.json"}
    done = cli(*(own.get(word, word) for word in shlex.split(command)[1:]))
    assert done.status == 2
    assert "no note is annotated" in done.err


def finish_in_brat(folder, ids):
    for id in ids:
        path = folder / "brat" / f"{id.replace('/', '%2F')}.ann"
        lines = path.read_bytes().splitlines(keepends=True)
        path.write_bytes(b"".join(line for line in lines if b"NOT_REVIEWED" not in line))
    return folder / "brat"


def finish_in_json_lines(folder, ids):
    path = folder / "tasks.jsonl"
    lines = [json.loads(line) for line in path.read_bytes().splitlines()]
    lines = [e | {"spans": e["premarks"]} if e["note_id"] in ids else e for e in lines]
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


@pytest.mark.parametrize(
    ("tool", "finish"), [("brat", finish_in_brat), ("jsonl", finish_in_json_lines)]
)
def test_only_finished_notes_come_back_also_those_with_nothing_found(
    sample, tmp_path, tool, finish
):
    sample("--to", tool, "-a", "rules", "--unmarked", 0)
    design = read_design(tmp_path / "s")
    patient = design.patients[-1]
    with pytest.warns(da.AuditWarning, match="46 notes"):
        back = with_design(da.read_corpus(finish(tmp_path / "s", patient.note_ids)), design)
    found = {note.id: covered(note.text, note.spans)[-1:] for note in back}
    assert found == dict(zip(patient.note_ids, [["600 000 123"], []], strict=True))
    assert set(back.facts.patient_ids) == {patient.id}


def test_unfinished_brat_notes_are_no_gold_without_the_design_either(sample, tmp_path):
    sample("--to", "brat", "-a", "rules")
    first = read_design(tmp_path / "s").patients[0].note_ids[0]
    assert da.read_corpus(finish_in_brat(tmp_path / "s", [first])).facts.ids == [first]
