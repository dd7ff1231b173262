import gzip
import json
import re
from functools import partial

import pandas as pd
import pytest

import deid_audit as da
from tests.support import capitals
from tests.support.capitals import SPEC
from tests.support.small_export import (
    COLUMNS,
    HEADER,
    KNOWN,
    ROWS,
    SECRETS,
    read_columns,
    write_table,
)

BORN = ["--birth-date", "nacimiento"]
EVOLUTION = ["Vino X X, X X.", "X X, nacido el X.", "", "Comparte sala con Bruno."]


@pytest.fixture
def export(tmp_path):
    return write_table(tmp_path / "export.csv")


def leaked(text):
    return [secret for secret in SECRETS if secret in text]


def test_each_patients_identifiers_go_from_the_notes_and_from_their_columns(cli, tmp_path, export):
    out = tmp_path / "copy.csv"
    run = cli("redact", export, *COLUMNS, *KNOWN, *BORN, "-a", SPEC, "--out", out)
    assert read_columns(out) == {
        "NHC": ["X1", "X2", "X1", "X3"],
        "nombre": ["X"] * 4,
        "nacimiento": ["X"] * 4,
        "evolución": EVOLUTION,
        "plan": ["X", "", "Citar a X X con X.", "Alta."],
        "sexo": ["F", "H", "F", "F"],
    }
    assert "as columns of known identifiers: nombre, nacimiento\n" in run.err
    assert "still do: NHC\n" in run.err
    assert "may identify a patient: sexo\n" in run.err
    assert leaked(run.err + run.out) == []


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".jsonl"])
def test_other_forms_lose_the_same(cli, tmp_path, suffix):
    table = pd.DataFrame(ROWS, columns=HEADER).astype({"NHC": int})
    source, out = tmp_path / f"a{suffix}", tmp_path / f"copy{suffix}"
    if suffix == ".xlsx":
        table.assign(nacimiento=pd.to_datetime(table.nacimiento)).to_excel(source, index=False)
    elif suffix == ".parquet":
        table.astype({"NHC": "Int64", "nombre": "category"}).to_parquet(source)
    else:
        rows = table.to_dict("records")
        nested = ({"meta": {"nombre": row.pop("nombre")}} | row for row in rows)
        source.write_text("\n".join(map(json.dumps, nested)))
    flags = [*COLUMNS, *KNOWN, *BORN, "-a", SPEC, "--style", "label"]
    assert cli("redact", source, *flags, "--out", out).status == 0
    copy = {".xlsx": pd.read_excel, ".parquet": pd.read_parquet}.get(
        suffix, partial(pd.read_json, lines=True)
    )(out)
    assert (list(copy.NHC), set(copy.nacimiento)) == (["X1", "X2", "X1", "X3"], {"[date]"})
    assert copy["evolución"][1] == "[patient_name], nacido el [date]."
    assert leaked(copy.to_csv()) == []


def test_a_register_may_be_a_table_of_its_own(cli, tmp_path):
    notes, out = tmp_path / "notes", tmp_path / "out"
    notes.mkdir()
    for name, text in {
        "a": "Paciente: Nerea Olmedo.",
        "b": "",
        "c": "Paciente: Nerea Olmedo.",
    }.items():
        (notes / f"{name}.txt").write_text(text)
    rows = [["a", "Bruno Zabala"], ["c", "Nerea Olmedo"]]
    register = write_table(tmp_path / "register.csv", rows, ["id", "nombre"])
    flags = ["--groups", register, "--known", "nombre=patient_name", "-a", SPEC]
    assert cli("redact", notes, *flags, "--out", out).status == 0
    copies = [path.read_text() for path in sorted(out.iterdir())]
    assert copies == ["Paciente: Nerea Olmedo.", "", "Paciente: X X."]


def test_a_register_that_hides_nothing_is_told(cli, tmp_path, export):
    flags = ["--patient", "NHC", "-a", SPEC, "--out", tmp_path / "copy.csv"]
    assert "hide nothing without --known" in cli("redact", export, *COLUMNS, *flags).err


def test_a_birth_date_is_hidden_without_any_other_identifier(cli, tmp_path, export):
    cli("redact", export, *COLUMNS, *BORN, "-a", SPEC, "--out", tmp_path / "copy.csv")
    assert read_columns(tmp_path / "copy.csv")["evolución"][1] == "Bruno Zabala, nacido el X."


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--known", "apellido=patient_name"], "no column 'apellido'"),
        (["--known", "nombre=name"], "no such kind"),
        (["--known", "nombre"], "COLUMN=KIND"),
        (["--keep", "edad"], "not a kind"),
    ],
)
def test_a_slip_in_a_flag_writes_no_copy(cli, tmp_path, export, flags, cause):
    run = cli("redact", export, *COLUMNS, *flags, "-a", SPEC, "--out", tmp_path / "copy.csv")
    assert (run.status, cause in run.err, leaked(run.err)) == (2, True, [])
    assert list(tmp_path.iterdir()) == [export]


def test_a_resumed_run_follows_its_own_lists_and_stores_no_identifier(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DEID_TEST_FOLDER", str(tmp_path))
    rows = [["7730412", "Nerea Olmedo", "Nerea Olmedo con TAC en Teruel"]] * 70
    export = write_table(tmp_path / "a.csv", [*rows, ["1", "", "parar"]], ["NHC", "nombre", "text"])
    for name, word in (("never.txt", "TAC"), ("always.txt", "Teruel"), ("stop", "")):
        (tmp_path / name).write_text(word)
    command = ["redact", export, *KNOWN, "-a", SPEC, "--out", tmp_path / "copy.csv"]
    assert cli(*command, "--never-hide", tmp_path / "never.txt").status == 3
    (stored,) = (gzip.decompress(path.read_bytes()).decode() for path in tmp_path.rglob("*.gz"))
    assert leaked(stored) == []
    for name in ("stop", "tagged"):
        (tmp_path / name).unlink()
    assert cli(*command, "--always-hide", tmp_path / "always.txt", "--resume").status == 0
    assert set(read_columns(tmp_path / "copy.csv")["text"]) == {"X X con X en X", "parar"}
    assert len((tmp_path / "tagged").read_text().split()) == 71 - 64


def test_a_table_in_memory_gives_a_text_for_each_row():
    table = pd.DataFrame(ROWS, columns=HEADER)
    known = {"nombre": "patient_name", "NHC": "id_number", "nacimiento": "date"}
    texts = da.redact(table, capitals.find, column="Evolucion", known=known, patient="NHC")
    assert texts == EVOLUTION


def test_the_preview_of_a_live_system_shows_what_redact_would_hide(cli, export):
    run = cli("preview", export, *COLUMNS, *KNOWN, "-a", SPEC)
    assert re.search(r"Citar a \[Nerea Olmedo\] con \[TAC\]\. +│ Citar a X X con X\.", run.out)
    said = " ".join(run.out.split())
    assert ("a leak cannot be marked" in said, "0 leaked" in said) == (True, False)


@pytest.mark.parametrize("saved", [True, False])
def test_the_preview_of_a_vendors_copy_counts_as_the_audit_does(cli, tmp_path, export, saved):
    vendor = tmp_path / "vendor.jsonl"
    corpus = da.read_corpus(
        export,
        column=["evolución", "plan"],
        patient="NHC",
        known={"nombre": "patient_name", "NHC": "id_number"},
    )
    copies = ({"id": n.id, "text": da.redact([n.text], capitals.find)[0]} for n in corpus)
    vendor.write_text("\n".join(map(json.dumps, copies)))
    system = ["-a", f"redacted:{vendor}"] if saved else ["-a", SPEC, "--no-hide-known"]
    run = cli("preview", export, *COLUMNS, *KNOWN, *system, "--limit", 9)
    total = da.audit(corpus, SPEC, "sexo").groups.query("attribute == 'all'").iloc[0]
    said = " ".join(run.out.split())
    assert f"{total.fn} leaked and {total.tp} hidden. Another 3 were also hidden" in said
    assert (total.fn, total.tp, "wrongly" in said) == (6, 1, False)
    assert "leaked: Nerea (2), Bruno (1)" in said


def test_a_never_hide_word_uncovers_no_known_identifier_in_a_judged_preview():
    table = pd.DataFrame({"text": ["Paciente: NEREA OLMEDO"], "nombre": ["Nerea Olmedo"]})
    options = {"known": {"nombre": "patient_name"}, "never_hide": ["paciente: nerea"]}
    page = da.preview(table, capitals.find, hide_known=False, **options)
    assert "0 leaked and 2 hidden" in page


def test_the_copy_tells_patients_apart_as_an_audit_does(cli, tmp_path):
    export, out = tmp_path / "export.csv", tmp_path / "copy.csv"
    numbers = ["0012345", "12345.0", "sin NHC", "sin NHC", "12346"]
    pd.DataFrame({"NHC": numbers, "text": "Alta."}).to_csv(export, index=False)
    cli(
        "redact",
        export,
        "-a",
        "rules",
        "--patient",
        "NHC",
        "--known",
        "NHC=id_number",
        "--out",
        out,
    )
    assert read_columns(out)["NHC"] == ["X1", "X1", "X2", "X3", "X4"]
