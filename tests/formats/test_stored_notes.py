"""How a note, its id and its spans are stored changes neither its counts nor what is shown."""

import unicodedata
from dataclasses import replace
from pathlib import PureWindowsPath

import pytest

import deid_audit as da
from tests.support import exports
from tests.support.export_notes import CLEAN, TEXT, gold_of, labelled
from tests.support.markup import covered, note, record

HIDDEN = note("[X Íñigo] vino.\n[X Aquí] está\ncon [X José] Núñez, de [X Leó]n.")
# TP, FP, FN and TN: Íñigo and José; Aquí; Núñez and León; the other four words.
COUNTS = [2, 1, 2, 4]
STORED = {
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "NFD": lambda text: unicodedata.normalize("NFD", text),
}


def counts(notes, anonymizer):
    groups = da.audit(notes, anonymizer, "ward").groups
    return groups.query("attribute == 'all'")[["tp", "fp", "fn", "tn"]].iloc[0].tolist()


def line(clean, store, is_counted):
    def offset(index):
        return len(store(clean.text[:index])) if is_counted else index

    spans = [
        {"start": offset(s.start), "end": offset(s.end), "text": exports.quote(clean, s)}
        for s in clean.spans
    ]
    return record(clean) | {"text": store(clean.text), "spans": spans}


@pytest.mark.parametrize("quote", ["", ' text="Pau"'])
def test_cdata_marks_that_were_escaped_are_not_text(file, quote):
    xml = "<a><TEXT>&lt;![CDATA[{}]]&gt;</TEXT><TAGS><P start='{}' end='{}'{}/></TAGS></a>"
    (found,) = da.read_corpus(file("a.xml", xml.format(TEXT, 18, 21, quote)))
    assert (found.text, covered(found.text, found.spans)) == (TEXT, ["Pau"])
    assert gold_of(file("a.xml", xml.format(TEXT, 27, 30, quote))) == {"a": ["Pau"]}


@pytest.mark.parametrize("format", ["brat", "xml"])
def test_reserved_names_are_encoded_and_read_back(tmp_path, format):
    ids = [
        *("CON", "nul", "Aux.1", "PRN .x", "com1", "LPT²", "conin$", "CON.", "a.", "b "),
        *("%43ON", "%2543ON", "c%2E", "50%", "d%20e", "CONSULTA", "~$f", "TypeSystem"),
    ]
    da.write_corpus([note("[PER Pau]", id) for id in ids], tmp_path, format)
    names = [PureWindowsPath(path.name) for path in tmp_path.iterdir()]
    assert [name for name in names if name.is_reserved() or name.stem[-1] in ". "] == []
    assert {"50%", "d%20e", "CONSULTA"} <= {name.stem for name in names}
    assert gold_of(tmp_path) == {id: ["Pau"] for id in ids}


def test_a_label_is_one_label_however_its_accent_is_stored():
    spans = [[5, 13, "PROFESI\u00d3N"], [18, 21, "PROFESIO\u0301N"]]
    assert {label for _, label in labelled([{"text": TEXT, "spans": spans}])} == {"PROFESIÓN"}


@pytest.mark.parametrize("is_counted", [True, False])
@pytest.mark.parametrize("kind", STORED)
def test_the_way_a_note_is_stored_changes_no_count(write_jsonl, kind, is_counted):
    corpus = da.read_corpus(write_jsonl("gold.jsonl", [line(CLEAN, STORED[kind], is_counted)]))
    saved = write_jsonl("saved.jsonl", [line(HIDDEN, STORED[kind], not is_counted)])
    assert counts(corpus, f"predictions:{saved}") == COUNTS
    assert len(corpus.warnings) == (not is_counted)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["JSON Lines", "CSV", "doccano", "CoNLL IOB2 tags", "CAS XMI"])
def test_encodings_of_every_kind_of_text_file(tmp_path, name, encoding):
    path = exports.FILES[name]([replace(CLEAN, patient_id="ñ", attributes={})], tmp_path)
    expected = list(da.read_corpus(path))
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes().decode().encode(encoding))
    assert list(da.read_corpus(path)) == expected


@pytest.mark.parametrize(
    ("store", "cause"),
    [
        (STORED["BOM"], "byte-order mark"),
        (STORED["CRLF"], "CRLF line end"),
        (STORED["NFD"], "decomposed accent"),
    ],
)
def test_one_shifted_unquoted_span_is_an_error_that_names_the_cause(tmp_path, store, cause):
    clean = note("Él vino.\nEs [NAME Marta], sin más.")
    path = exports.doccano([replace(clean, text=store(clean.text))], tmp_path)
    with pytest.raises(da.InputError, match=f"cut through words.*{cause}"):
        da.read_corpus(path)


def test_unquoted_utf16_offsets_are_an_error_that_names_the_cause(write_jsonl):
    row = {"text": "Ana, Eva, Gil 😀 Marta, sin más", "label": [[0, 3], [5, 8], [10, 13], [17, 22]]}
    with pytest.raises(da.InputError, match="UTF-16 units"):
        da.read_corpus(write_jsonl("admin.jsonl", [row]))


def test_unquoted_spans_of_an_edited_text_get_a_warning(tmp_path):
    with pytest.warns(da.AuditWarning, match="cut through words"):
        da.read_corpus(exports.doccano([replace(CLEAN, text=f"  {CLEAN.text}")], tmp_path))


def test_overlapping_nested_and_repeated_spans_count_each_token_once(tmp_path):
    more = (*CLEAN.spans, CLEAN.spans[1], da.Span(1, 3), da.Span(27, 33), da.Span(31, 36))
    corpus = da.read_corpus(exports.native([replace(CLEAN, spans=more)], tmp_path))
    assert counts(corpus, lambda _: HIDDEN.spans * 2) == COUNTS


def test_the_text_between_brat_fragments_is_not_sensitive(tmp_path):
    files = {
        "a.txt": "Ana y Luis Ruiz",
        "a.ann": "\ufeffT1\tN 0 3;11 15\tAna Ruiz",
        "g.csv": "id,ward\na,b",
    }
    corpus = da.read_corpus(exports.save_files(tmp_path, files), tmp_path / "g.csv")
    assert counts(corpus, lambda _: []) == [0, 0, 2, 2]


def test_nothing_predicted_invents_no_precision():
    notes = [replace(CLEAN, id=str(n), attributes={"ward": n % 2}) for n in range(20)]
    result = da.audit(notes, lambda _: [], "ward")
    assert result.groups.recall.eq(0).all()
    assert result.groups.precision.isna().all()
    assert set(result.gaps.query("rate in ('precision', 'fn_fp_ratio')").verdict) == {"undefined"}


def test_markup_in_an_id_stays_text_in_the_terminal(cli, write_jsonl):
    corpus = write_jsonl("n.jsonl", [record(note("", "[red]../x\x1b[2J"))] * 2)
    assert "ids: [red]../x\\x1b[2J" in cli("corpus", "describe", corpus).err
