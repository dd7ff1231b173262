"""A patient's name, record number and birth date reach no result, report, warning or error."""

import pytest

import deid_audit as da
from tests.support.hospital import OPTIONS, frame, make_rows, masked, only, save, secrets_in
from tests.support.markup import note, record

ROWS = make_rows(50)
BORN = "fecha de nacimiento"
TEXT = ["--column", "evolución", "--column", "juicio clínico"]
KNOWN = ["--patient", "NHC", "--known", "nombre=patient_name", "--known", "NHC=id_number"]
DATES = ["--birth-date", BORN, "--note-date", "fecha de la nota"]
BY = ["--by", "nacionalidad"]
IDS = {
    "number": lambda row: row["NHC"],
    "name": lambda row: row["nombre"],
    "birth date": lambda row: row[BORN],
}


@pytest.fixture
def run(cli, tmp_path):
    """Runs a command, and searches what it printed and wrote, but for copies of the notes."""

    def checked(*words, out="out", status=0):
        done = cli(*words, *(["--out", tmp_path / out] if out else []))
        assert done.status == status, done.err
        files = [*tmp_path.glob("out*"), *tmp_path.glob("out*/**/*")]
        texts = [f.read_text("utf-8") for f in files if f.is_file() and f.name != "tasks.json"]
        assert not secrets_in("".join([done.out, done.err, *texts]), ROWS)
        return " ".join(done.err.split())

    return checked


@pytest.mark.parametrize("held", IDS)
def test_in_the_id_column(run, tmp_path, held):
    rows = [row | {"id": f"{IDS[held](row)}_{n}"} for n, row in enumerate(ROWS)]
    export = save(rows, tmp_path / "export.csv")
    copy = f"redacted:{save(masked(rows), tmp_path / 'copy.csv')}"
    short = f"redacted:{save(masked(rows)[1:], tmp_path / 'short.csv')}"
    run("audit", export, *TEXT, *KNOWN, *DATES, *BY, "-a", copy)
    run("sample", export, *TEXT, "--patient", "NHC", *BY, out="out-sample")
    run("tag", export, *TEXT, "-a", copy, out="out.jsonl")
    run("redact", export, *TEXT, *KNOWN, "-a", short, out="redacted.csv", status=2)
    run("corpus", "describe", export, *TEXT, *BY, out=None)


def test_a_birth_date_in_digits_alone_is_no_id():
    rows = [
        row | {"id": "".join(reversed(row[BORN].split("/"))) + f"-{n}"}
        for n, row in enumerate(ROWS)
    ]
    assert next(iter(da.read_corpus(frame(rows), column="evolución"))).id == "1"


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("paciente", lambda row: row["nombre"]),
        ("1er apellido", lambda row: row["nombre"].split()[1]),
        ("tarjeta", lambda row: f"AN{row['NHC']}41"),
        ("copia", lambda row: row["evolución"]),
    ],
)
@pytest.mark.parametrize("command", [["audit", "-a", "rules"], ["sample"], ["corpus", "describe"]])
def test_as_the_groups(run, tmp_path, command, name, cell):
    export = save([row | {name: cell(row)} for row in ROWS], tmp_path / "export.csv")
    out = None if "corpus" in command else "out"
    told = run(*command, export, *TEXT, *KNOWN, "--by", name, out=out, status=2)
    assert f"'{name}' seems to identify patients" in told


def test_as_the_groups_of_a_column_that_was_not_declared(run, tmp_path):
    export = save(ROWS[:12], tmp_path / "export.csv")
    run("corpus", "describe", export, *TEXT, "--by", "nombre", out=None, status=2)


def test_annotated_notes_may_still_be_grouped_one_by_one():
    notes = [note("Vino [NOMBRE Ana].", f"n{n}", bed=f"cama {n}") for n in range(25)]
    result = da.audit(notes, "rules", "bed")
    assert len(result.groups) == 26
    assert any("'bed' seems to identify patients" in each for each in result.warnings)


def test_in_a_cell_of_another_column(run, tmp_path):
    rows = [ROWS[0] | {"nacionalidad": ROWS[0]["nombre"]}, *ROWS[1:-1]]
    rows.append(ROWS[-1] | {"nacionalidad": ROWS[-1]["NHC"]})
    told = run("audit", save(rows, tmp_path / "export.csv"), *TEXT, *KNOWN, *BY, "-a", "rules")
    assert "own name or number counts as unknown, in notes: 1.evolución" in told


def test_a_group_that_is_also_a_surname_or_a_kind_of_name_stays():
    rows = [
        row | {"nombre": row["nombre"] + " Toledo" * (n == 0), "municipio": "Toledo"}
        for n, row in enumerate(ROWS)
    ]
    rows = [row | {"apellido": "corto" if row["NHC"] < "76" else "largo"} for row in rows]
    groups = da.audit(da.read_corpus(frame(rows), **OPTIONS), "rules", ["municipio", "apellido"])
    assert set(groups.groups["group"]) == {"all", "Toledo", "corto", "largo"}


@pytest.mark.parametrize("damaged", ["notes", "copy"])
def test_as_the_name_of_a_file_that_cannot_be_read(run, tmp_path, damaged):
    for folder, rows in (("notes", ROWS), ("copy", masked(ROWS))):
        (tmp_path / folder).mkdir()
        for n, (own, row) in enumerate(zip(ROWS, rows, strict=True)):
            file = tmp_path / folder / f"{own['NHC']} {own['nombre']} {n}.txt"
            file.write_text(row["evolución"], "utf-8")
    sorted((tmp_path / damaged).iterdir())[2].write_bytes(b"\x81\x8d\xc3\xa9\xff")
    register = save(only(ROWS, "NHC", "nombre", "nacionalidad"), tmp_path / "register.csv")
    flags = [tmp_path / "notes", "--groups", register, *KNOWN, "-a", f"redacted:{tmp_path}/copy"]
    for command, out in ((["audit", *BY], "out"), (["redact"], "new"), (["tag"], "out.jsonl")):
        assert ".txt file 3 in order of name" in run(*command, *flags, out=out, status=2)


def test_in_the_first_row_of_a_copy_without_a_header(run, tmp_path):
    export = save(ROWS, tmp_path / "export.csv")
    copy = masked([ROWS[0] | {"_leaks": True}, *ROWS])
    frame(copy)[["evolución"]].to_csv(tmp_path / "copy.csv", header=False, index=False)
    flags = [*TEXT[:2], *KNOWN, *BY, "-a", f"redacted:{tmp_path}/copy.csv"]
    run("audit", export, *flags, status=2)


def test_in_the_ids_of_annotated_notes_that_are_sampled(run, write_jsonl):
    notes = [
        record(note("Vino [NOMBRE Ana].", f"HC{row['NHC']}-{n}", row["NHC"])) | {"centro": "A"}
        for n, row in enumerate(ROWS)
    ]
    assert "go by their row" in run("sample", write_jsonl("notes.jsonl", notes), "--by", "centro")
