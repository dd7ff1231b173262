import csv
import io
import json
import zipfile
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.comments import Comment
from openpyxl.worksheet.filters import AutoFilter
from openpyxl.worksheet.table import Table

from deid_audit.redaction import Source
from tests.support.capitals import SPEC


@pytest.fixture
def redact(cli, tmp_path):
    """Redacts these bytes as a file of this name, and gives the run and the copy's bytes."""

    def run(name, content, *flags):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        out = tmp_path / "out" / name
        result = cli("redact", tmp_path / name, "-a", SPEC, "--out", out, *flags)
        return result, out.read_bytes() if out.exists() else None

    return run


def rewritten(folder, name, content, change):
    (folder / name).write_bytes(content.encode())
    Source(folder / name).write(folder / f"copy-{name}", change)
    return (folder / f"copy-{name}").read_bytes().decode()


TEMPLATES = {
    "a.txt": "{bom}vio a {name} y a Begoña\r\nfin\r",
    "a.jsonl": '{bom}{{ "n":1.50,"text" :"a {name} y Begoña\\n" , "k":1}} \r\n\r\n{{"text":null}}',
    "a.csv": '{bom}Nota;;\r\n\r\nID;"Texto";n\r\n007;"{name}; ""ñ""\nfin";"1,5"\r\n007;{name};NA',
    "a.tsv": "{bom}texto\tid\na {name}, ñ\t=cmd()\n\t\n\tb\n",
}


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize(
    ("encoding", "bom"),
    [
        ("utf-8", ""),
        ("utf-8", "\ufeff"),
        ("cp1252", ""),
        ("utf-16-le", "\ufeff"),
        ("utf-16-be", ""),
    ],
)
def test_every_other_byte_stays(redact, name, encoding, bom):
    def stored(hidden):
        return TEMPLATES[name].format(bom=bom, name=hidden).encode(encoding)

    run, copy = redact(name, stored("IÑAKI RUIZ"))
    assert (run.status, copy) == (0, stored("X X"))


def test_json_escapes_keep_their_style(redact):
    line = '{{"text": "{} \\u00f1 \\ud83d"}}\n{{"text": "ñ {} \\ud83d"}}\n{{"text": "a\\/b"}}\n'
    copy = redact("a.jsonl", line.format("I\\u00d1AKI", "ANA"))[1].decode()
    assert copy == line.format("X", "X").replace("ñ", "\\u00f1")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("spans", [{"start": 0, "end": 7, "label": "N", "text": "SECRETO"}]),
        ("label", [[0, 7, "N"]]),
        ("entities", ["SECRETO"]),
        ("tokens", ["SECRETO", "vino"]),
        ("meta", {"gold": [{"start_offset": 0, "end_offset": 7, "value": "SECRETO"}]}),
        ("mine", json.dumps([{"begin": 0, "end": 7, "value": "SECRETO"}])),
        ("found", [{"label": "N", "text": "SECRETO"}]),
        ("ann", "T1\tN 0 7\tSECRETO"),
        ("text_sha256", "0a1b"),
        ("input_ids", [5, 81]),
        ("xml", '<N start="0" end="7" text="SECRETO"/>'),
        ("names", ["Secreto"]),
        ("by_label", {"N": ["SECRETO"]}),
        ("ner", [{"tipo": "N", "valor": "SECRETO"}]),
        ("gold", [["SECRETO", 0, 7]]),
        ("anotaciones", [{"inicio": 0, "fin": 7, "texto": "SECRETO"}]),
        ("entidades", "SECRETO"),
    ],
)
def test_annotations_never_reach_the_copy(redact, name, value):
    rest = {"id": "a", "stay": {"start": "2020-01-01"}, "labels": ["urgente"], "words": 2}
    run, copy = redact("a.jsonl", json.dumps({name: value, "text": "SECRETO vino", **rest}))
    assert copy.decode() == json.dumps({"text": "X vino", **rest})
    assert f"removed, as annotations of the original: {name} (1 time)\n" in run.err
    assert "untouched, and may identify a patient: id, stay, labels, words\n" in run.err

    table = io.StringIO()
    csv.writer(table).writerows([["text", name, "ward"], ["SECRETO vino", value, "reservado"]])
    run, copy = redact("a.csv", table.getvalue())
    assert copy.decode() == f"text,{name},ward\r\nX vino,,reservado\r\n"
    assert "patient: ward\n" in run.err
    assert not any(marker in run.err + run.out for marker in ("SECRETO", "vino", "reservado"))


NOTE = "Hoy vino IÑAKI RUIZ con dolor de tripa."


def test_fields_that_stay_are_named_if_they_hold_prose_or_hidden_words(redact):
    beside = "Ruiz Gil; Inaki,dolor,Mejora y se va a casa con su hija el lunes"
    run, copy = redact("a.csv", f"text,nombre,dx,plan\n{NOTE},{beside}\nnada,Ruiz,,\n")
    assert beside in copy.decode()
    assert "with --column): plan\n" in run.err
    assert run.err.endswith("can still be read in: nombre (1 time); add each with --column\n")
    assert "ruiz" not in run.err.lower()


def test_another_column_can_be_named(redact):
    content = "text, Evolución\nANA, vio a EVA\n"
    run, copy = redact("a.csv", content, "--column", "evolucion", "--style", "label")
    assert copy.decode() == "text, Evolución\nANA, vio a [NOMBRE]\n"
    assert "patient: text\n" in run.err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text,sex\n1,SECRETO, reservado,\n", "header has 3 cells and this row 4"),
        ("a.csv", "id,text,sex\n1,SECRETO\nreservado,F\n", "header has 3 cells and this row 2"),
        ("a.csv", 'id,text\n1,"SECRETO reservado\n', "quote left open"),
        ("a.csv", "1,SECRETO reservado\n2,SECRETO\n", "--column"),
        ("a.csv", "text,Texto\nSECRETO,reservado\n", "could be in text, Texto"),
        ("a.csv", "1,informe,SECRETO reservado\n2,informe,SECRETO\n", "--column"),
        ("a.csv", "id,tipo,cuerpo\n1,texto,SECRETO reservado\n2,texto,SECRETO\n", "--column"),
        ("a.csv", "id,text,start,end,label,quote\n1,SECRETO,0,7,N,SECRETO\n", "one span"),
        ("a.csv", "id,text,start,end,quote\n1,SECRETO,0,7,SECRETO\n", "one span"),
        ("a.csv", "id,text\n1,a\ntext,id\nSECRETO,2\n", "another order"),
        ("a.csv", "Texto,\nid,texto\n1,SECRETO\n", "title could be its header"),
        ("a.txt", "SECRETO B-NAME\nreservado O\nhoy O\n", "cannot be redacted"),
        ("a.txt", '<r><TEXT>SECRETO</TEXT><TAGS><N text="SECRETO"/></TAGS></r>', "cannot be"),
        ("a.csv", "id,text\n", "holds no notes"),
        ("a.csv", "", "holds no notes"),
        ("a.jsonl", '{"text": "a"}\n{"cuerpo": "SECRETO reservado"}\n', "line 2"),
        ("a.jsonl", '{"text": ["SECRETO reservado"]}\n', "must be text"),
        ("a.jsonl", '{"text": "a", "text": "SECRETO reservado"}\n', "twice"),
        ("a.jsonl", '{"text": "SECRETO reservado', "not valid JSON"),
        ("a.json", '[{"text": "SECRETO reservado"}]', "corpus convert"),
        ("a.json", '[\n {\n  "text": "SECRETO reservado"\n }\n]', "corpus convert"),
        ("a.ann", "T1\tN 0 7\tSECRETO\n", "cannot be redacted"),
        ("a.xml", "<TEXT>SECRETO reservado</TEXT>", "corpus convert"),
        ("a.txt", "%PDF-1.7 SECRETO reservado", "not plain text"),
        ("a.txt", b"SECRETO \xc3\xb1 reservado \xff", "not valid text"),
        ("a.xlsx", "SECRETO reservado", "not a readable xlsx"),
    ],
)
def test_bad_input_gets_one_line_that_quotes_no_note(redact, name, content, message):
    run, copy = redact(name, content)
    assert (run.status, copy) == (2, None)
    assert message in run.err
    assert name in run.err
    assert run.err.count("\n") == 1
    assert not any(marker in run.err + run.out for marker in ("SECRETO", "reservado"))


def test_a_corpus_under_another_name_loses_its_spans(redact):
    _, copy = redact("a.txt", '{"text": "ANA", "spans": [{"text": "Ana"}]}\n')
    assert copy == b'{"text": "X"}\n'
    _, copy = redact("b.txt", 'id\ttext\tspans\n1\tANA\t[[0, 3, "N", "Ana"]]\n')
    assert copy == b"id\ttext\tspans\n1\tX\t\n"


CELLS = st.text('ab ,;\t"\r\nñ', max_size=6)


@given(
    st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_table_is_rewritten_as_the_csv_module_would(tmp_path_factory, rows, delimiter, quoting):
    def stored(change):
        table = io.StringIO()
        writer = csv.writer(table, delimiter=delimiter, quoting=quoting)
        writer.writerows([("x", "text", "y"), *((x, change(text), y) for x, text, y in rows)])
        return table.getvalue()

    def change(text):
        return text.replace("a", f"[{delimiter}]")

    assert rewritten(tmp_path_factory.mktemp("t"), "a.csv", stored(str), change) == stored(change)


JSON = st.recursive(
    st.none() | st.floats() | st.text('ab ,:"\\{}\n\u2028', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("text"), inner),
    max_leaves=4,
)


@given(JSON, st.text('a,:"\\}\n', max_size=6), JSON, st.sampled_from([(",", ":"), (" , ", "\t: ")]))
def test_a_line_is_rewritten_as_the_json_module_would(tmp_path_factory, x, text, y, separators):
    def stored(note):
        return json.dumps({'x":': x, "text": note, "y": y}, separators=separators) + "\n"

    copy = rewritten(tmp_path_factory.mktemp("j"), "a.jsonl", stored(text), str.upper)
    assert copy == stored(text.upper())


def workbook(rows, edit=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    edit(book)
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def test_a_workbook_keeps_its_other_cells_and_no_trace_of_the_hidden_text(redact):
    def edit(book):
        book.active["B3"].hyperlink = "mailto:SECRETO@example.org"
        book.active["B4"].data_type = "s"
        book.active["A3"].number_format = "000"
        book.active.column_dimensions["B"].width = 60
        book.create_sheet("códigos").append(["a", 1])
        more = book.create_sheet("más")
        more.sheet_state = "hidden"
        for row in (["texto"], ["otro SECRETO"]):
            more.append(row)

    rows = [
        ["Altas"],
        ["id", "text", "día", "spans", "largo"],
        [7, "vio a SECRETO_x000D_\nhoy", date(2020, 1, 2), '[[6, 13, "SECRETO"]]', "=LEN(B3)"],
        ["NA", "=SECRETO()"],
        [8, None],
    ]
    run, copy = redact("a.xlsx", workbook(rows, edit))
    book = openpyxl.load_workbook(io.BytesIO(copy))
    sheet = book.worksheets[0]
    assert [cell.value for cell in sheet["B"]] == [
        None,
        "text",
        "vio a X_x000D_\nhoy",
        "=X()",
        None,
    ]
    assert [cell.value for cell in sheet["A"]] == ["Altas", "id", 7, "NA", 8]
    assert (sheet["B4"].data_type, sheet["A3"].number_format) == ("s", "000")
    assert (sheet["C3"].value.date(), sheet["E3"].value) == (date(2020, 1, 2), "=LEN(B3)")
    assert sheet.column_dimensions["B"].width == 60
    assert (book["más"]["A2"].value, book["códigos"]["B1"].value) == ("otro X", 1)
    archive = zipfile.ZipFile(io.BytesIO(copy))
    assert not any(b"SECRETO" in archive.read(part) for part in archive.namelist())
    assert "the rows above the header, the sheet 'códigos', id, día, largo, the work" in run.err


def test_what_else_quotes_a_note_in_a_workbook_is_cleared_or_named(redact):
    def edit(book):
        sheet = book.active
        table = Table(displayName="altas", ref="A1:B2", autoFilter=AutoFilter(ref="A1:B2"))
        sheet.add_table(table)
        sheet.auto_filter.ref = "A1:B2"
        for each in (sheet.auto_filter, table.autoFilter):
            each.add_filter_column(0, ["vino SECRETO"])
        sheet["B2"].hyperlink = "mailto:SECRETO@example.org"
        sheet["A2"].comment = Comment("es Secreto", "yo")

    run, copy = redact("a.xlsx", workbook([["text", "spans"], ["vino SECRETO", "x"]], edit))
    archive = zipfile.ZipFile(io.BytesIO(copy))
    assert not any(b"SECRETO" in archive.read(part) for part in archive.namelist())
    assert "filters were cleared" in run.err
    assert "sheet names, page headers" in run.err
    assert run.err.endswith("can still be read in: cell comments (1 time)\n")


def with_pivot_cache(content):
    with zipfile.ZipFile(packed := io.BytesIO(content), "a") as archive:
        archive.writestr("xl/pivotCache/pivotCacheRecords1.xml", "<r>ANA</r>")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook([["text"], ["=A9"]]), "is a formula"),
        (workbook([["text"], ["ANA, " * 6000]]), "would outgrow"),
        (workbook([["cuerpo"], ["ANA"]]), "--column"),
        (with_pivot_cache(workbook([["text"], ["ANA"]])), "pivot table"),
    ],
    ids=["formula", "long", "no column", "pivot"],
)
def test_a_workbook_that_cannot_be_redacted_whole_is_refused(redact, content, message):
    run, copy = redact("a.xlsx", content, "--style", "label")
    assert (run.status, copy) == (2, None)
    assert message in run.err
