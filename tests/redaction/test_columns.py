"""Several columns at once, and what becomes of the cells beside them."""

import csv
import io
import json
import re
from collections import Counter
from contextlib import redirect_stderr

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deid_audit.cli.app import main
from tests.support.capitals import SPEC

SUFFIXES = [".csv", ".tsv", ".xlsx", ".jsonl"]


def write(path, rows):
    """In a table, a list or a mapping is stored as JSON."""
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path
    table = [list(rows[0]), *([as_cell(value) for value in row.values()] for row in rows)]
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for cells in table:
            book.active.append(cells)
        book.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=";" if path.suffix == ".csv" else "\t").writerows(table)
    return path


def as_cell(value):
    return value if isinstance(value, str) else json.dumps(value)


def read(path):
    """Each row's cells, but for the empty ones."""
    if path.suffix == ".jsonl":
        rows = map(json.loads, path.read_text().splitlines())
    elif path.suffix == ".xlsx":
        header, *cells = openpyxl.load_workbook(path).active.values
        rows = (dict(zip(header, each, strict=True)) for each in cells)
    else:
        with path.open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter=";" if path.suffix == ".csv" else "\t"))
    return [{name: as_cell(value) for name, value in row.items() if value} for row in rows]


def naming(*columns):
    return [word for column in columns for word in ("--column", column)]


@pytest.fixture
def redact(cli, tmp_path):
    """Redacts these rows, and gives the run and the rows of the copy."""

    def run(suffix, rows, *flags):
        source, out = write(tmp_path / f"in{suffix}", rows), tmp_path / f"out{suffix}"
        result = cli(
            "redact", source, "--out", out, *flags, *([] if "-a" in flags else ["-a", SPEC])
        )
        return result, read(out) if out.exists() else None

    return run


NOTE = "Hoy vino ANA RUIZ con dolor de tripa"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_cell_that_repeats_the_note_stays_and_is_named(redact, suffix):
    beside = {
        "copia": NOTE,
        "evolución": f"Ingresa por fiebre. {NOTE}. Se pauta ceftriaxona.",
        "html": f"<p>{NOTE}</p>",
        "marcado": "Hoy vino [N Ana Ruiz] con dolor de tripa",
        "anotaciones": "[12/03] Ana pasa buena noche",
        "value": "Ana refiere náuseas",
    }
    run, copy = redact(suffix, [{"text": NOTE, **beside}])
    assert copy == [{"text": "Hoy vino X X con dolor de tripa", **beside}]
    named = ", ".join(f"{name} (1 time)" for name in beside)
    assert run.err.endswith(f"can still be read in: {named}; add each with --column\n")
    assert not re.search("removed|(?i:ruiz|tripa)", run.err)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_redacting_a_name_leaves_the_note_that_has_it(redact, suffix):
    name, text = "ANA MARIA RUIZ GIL", "Ana María Ruiz Gil ingresa por disnea."
    run, copy = redact(suffix, [{"nombre": name, "text": text}], "--column", "nombre")
    assert copy == [{"nombre": "X X X X", "text": text}]
    assert "text (1 time); add each with --column" in run.err


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_clinical_data_in_the_shape_of_annotations_stays(redact, suffix):
    beside = {
        "tratamientos": [{"inicio": 2019, "fin": 2021, "fármaco": "omeprazol"}],
        "tensión": [[120, 80, "sentada"]],
        "constantes": 'TA (120, 80, "sentada"), afebril',
        "secciones": [{"label": "plan", "text": "Ana vuelve el lunes"}],
        "anotaciones": [{"inicio": 8, "fin": 15, "texto": "Turno sin incidencias"}],
        "annotations": ["Afebril", "Ana"],
        "entidades": "[sic] neumonía y anemia",
        "frases": ["ANA RUIZ con dolor"],
        "previas": [{"texto": "Hoy sigue con tos", "ents": [[0, 3, "T", "Hoy"]]}],
    }
    run, copy = redact(suffix, [{"text": NOTE, **beside}])
    stored = {name: as_cell(value) for name, value in beside.items()}
    assert copy == [{"text": "Hoy vino X X con dolor de tripa", **stored}]
    assert "removed" not in run.err


def test_an_object_loses_its_annotations_and_keeps_the_rest(redact):
    meta = {"gold": [[9, 17, "N", "ANA RUIZ"]], "dx": "cólico", "otros": ["Ana con dolor"]}
    run, (copy,) = redact(".jsonl", [{"text": NOTE, "meta": meta}])
    assert json.loads(copy["meta"]) == {"dx": "cólico", "otros": ["Ana con dolor"]}
    assert "annotations of the original: meta (1 time)\n" in run.err
    # `--column` takes no object, so it is not advised.
    assert run.err.endswith("can still be read in: meta (1 time)\n")


ROWS = [
    {"id": "7", "evolución": "vio a ANA", "sexo": "F", "juicio, clínico": "gripe de EVA"},
    {"id": "8", "evolución": "", "sexo": "H", "juicio, clínico": "tos de LUIS"},
]
COPY = [
    {"id": "7", "evolución": "vio a X", "sexo": "F", "juicio, clínico": "gripe de X"},
    {"id": "8", "sexo": "H", "juicio, clínico": "tos de X"},
]
BOTH = naming("juicio, clínico", "evolución")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_named_column_is_redacted_once(redact, suffix):
    run, copy = redact(suffix, ROWS, *BOTH, "--column", "EVOLUCION")
    assert copy == COPY
    assert "3 of 4 notes" in run.out


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_a_missing_column_is_not_blamed_on_quotes(redact, suffix):
    run, _ = redact(suffix, [{"motivo": 'Dice "no"', "juicio": "Tos"}], "--column", "plan")
    assert "has no column or key 'plan'" in run.err


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_column_that_is_not_there_is_an_error(redact, suffix):
    run, copy = redact(suffix, ROWS, *naming("plan", "evolución"))
    assert (run.status, copy) == (2, None)
    assert "has no column or key 'plan'" in run.err


@pytest.mark.parametrize(
    ("value", "hidden"), [('["evolución", "juicio, clínico"]', 3), ('"juicio, clínico"', 2)]
)
def test_a_config_names_one_column_or_a_list(redact, tmp_path, value, hidden):
    (config := tmp_path / "c.toml").write_text(f"column = {value}", encoding="utf-8")
    _, copy = redact(".csv", ROWS, "--config", config)
    assert str(copy).count("X") == hidden


def test_a_word_hidden_in_one_column_and_left_in_another_is_told(redact):
    run, _ = redact(".csv", [{"nombre": "Ana Ruiz", "text": NOTE}], *naming("nombre", "text"))
    assert run.err.endswith("hidden in one column were left in another: nombre (1 time)\n")


def test_a_line_or_a_sheet_may_have_only_some_of_the_columns(redact, cli, tmp_path):
    _, copy = redact(".jsonl", [{"a": "ANA"}, {"b": "EVA", "a": "LUZ"}], *naming("a", "b"))
    assert copy == [{"a": "X"}, {"b": "X", "a": "X"}]
    book = openpyxl.Workbook()
    for sheet, name in ((book.active, "a"), (book.create_sheet(), "b")):
        sheet["A1"], sheet["A2"] = name, "ANA"
    book.save(source := tmp_path / "a.xlsx")
    cli("redact", source, "-a", SPEC, *naming("a", "b"), "--out", tmp_path / "b.xlsx")
    assert [sheet["A2"].value for sheet in openpyxl.load_workbook(tmp_path / "b.xlsx")] == ["X"] * 2


@pytest.mark.parametrize("kind", ["predictions", "redacted"])
@pytest.mark.parametrize("flags", [BOTH, BOTH[:2]], ids=["two", "one"])
def test_saved_output_goes_by_row_id_and_with_several_columns_by_column(
    redact, write_jsonl, kind, flags
):
    several = len(flags) > 2
    saved = [
        {
            "id": f"{row['id']}.{name}" if several else row["id"],
            "text": row[name] if kind == "predictions" else re.sub("[A-Z]+", "[N]", row[name]),
            "spans": [[*each.span(), "N"] for each in re.finditer("[A-Z]+", row[name])],
        }
        for row in ROWS
        for name in flags[1::2]
    ]
    if kind == "redacted":
        saved = [{"id": each["id"], "text": each["text"]} for each in saved]
    _, copy = redact(".csv", ROWS, *flags, "-a", f"{kind}:{write_jsonl('saved.jsonl', saved)}")
    assert copy == (COPY if several else [COPY[0] | {"evolución": "vio a ANA"}, COPY[1]])


def test_several_columns_resume_on_two_jobs(redact, tmp_path, monkeypatch):
    monkeypatch.setenv("DEID_TEST_FOLDER", str(tmp_path))
    rows = [{"a": f"ANA {n}", "b": "parar EVA" if n == 70 else f"{n} EVA"} for n in range(80)]
    (tmp_path / "stop").touch()
    assert redact(".csv", rows, *naming("a", "b"))[0].status == 3
    (tmp_path / "stop").unlink()
    (tmp_path / "tagged").unlink()
    _, copy = redact(".csv", rows, *naming("a", "b"), "--resume", "--jobs", 2)
    assert len((tmp_path / "tagged").read_text().split()) == 160 - 128
    assert copy == [{name: re.sub("[A-Z]+", "X", row[name]) for name in row} for row in rows]


def test_a_preview_shows_each_column_with_the_groups_of_its_row(cli, tmp_path):
    (tmp_path / "g.csv").write_text("id,planta\n7,norte\n8,sur\n")
    flags = [*BOTH, "--groups", tmp_path / "g.csv", "--by", "planta", "--by", "sex"]
    run = cli("preview", write(tmp_path / "a.csv", ROWS), "-a", SPEC, *flags)
    assert re.findall(r"(?m)^\d\..*", run.out) == [
        "7.evolución  planta: norte; sex: female",
        "7.juicio, clínico  planta: norte; sex: female",
        "8.juicio, clínico  planta: sur; sex: male",
    ]
    assert re.findall(r"\[([A-Z]+)\]", run.out) == ["ANA", "EVA", "LUIS"]


def test_merged_cells_stay_merged_and_their_note_is_redacted(cli, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Altas"], ["id", "a", "b"], [7, "ANA", "EVA"], [None, None, "LUZ"]):
        book.active.append(row)
    for cells in (merged := {"A1:C1", "A3:A4", "B3:B4"}):
        book.active.merge_cells(cells)
    book.save(source := tmp_path / "a.xlsx")
    cli("redact", source, "-a", SPEC, *naming("a", "b"), "--out", tmp_path / "b.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx").active
    assert list(sheet.values)[2:] == [(7, "X", "X"), (None, None, "X")]
    assert set(map(str, sheet.merged_cells.ranges)) == merged


NAMES = ["text", "evolución", "juicio, clínico", "nombre", "anotaciones", "value", "entidad"]
PHRASES = ["ANA", "Ana", "RUIZ GIL", NOTE, "tos", "[3/4]", '"x";', "\n", '(120, 80, "mm")']
PROSE = st.lists(st.sampled_from(PHRASES), max_size=3).map(", ".join)


@st.composite
def tables(draw):
    """Rows, the columns to redact, and the cells that hold annotations."""
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    chosen = draw(st.lists(st.sampled_from(names), min_size=1, unique=True))
    rows, annotated = [], set()
    for number in range(draw(st.integers(1, 4))):
        row = {"id": f"n{number}", **{name: draw(PROSE) for name in names}}
        found = re.finditer("[A-Z]{3,}", row[draw(st.sampled_from(chosen))])
        spans = [{"start": each.start(), "end": each.end(), "text": each[0]} for each in found]
        row["marcas"] = spans or draw(PROSE)
        if spans:
            annotated.add((number, "marcas"))
        rows.append(row)
    return rows, chosen, annotated


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
@settings(max_examples=30)
@given(tables())
def test_every_other_cell_is_unchanged_but_for_counted_annotations(tmp_path_factory, suffix, table):
    rows, chosen, annotated = table
    source = write(tmp_path_factory.mktemp("t") / f"in{suffix}", rows)
    out = source.with_stem("out")
    with redirect_stderr(io.StringIO()) as said:
        assert main(["redact", str(source), "-a", SPEC, "--out", str(out), *naming(*chosen)]) == 0
    assert read(out) == [
        {
            name: re.sub("[A-Z]{3,}", "X", cell) if name in chosen else cell
            for name, cell in row.items()
            if (number, name) not in annotated
        }
        for number, row in enumerate(read(source))
    ]
    told = re.findall(r"annotations of the original: (.*) \((\d+) times?\)\n", said.getvalue())
    assert {name: int(times) for name, times in told} == Counter(name for _, name in annotated)
