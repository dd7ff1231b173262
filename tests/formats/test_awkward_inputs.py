"""Awkward notes give the counts of the clean ones, and input past a limit is refused by name."""

import unicodedata
from dataclasses import replace

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.groups import AgeBands, assign_groups
from deid_audit.io import limits
from tests.support import exports
from tests.support.markup import note, record

CLEAN = note("[NAME Íñigo] vino.\nAquí está\ncon [NAME José Núñez], de [CITY León].", ward="a")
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


def groups(attribute, values):
    notes = [note("", str(number)) for number in range(len(values))]
    table = pd.DataFrame({"id": range(len(values)), attribute: values})
    corpus = da.read_corpus(list(map(record, notes)), table)
    return assign_groups(corpus, [[attribute]], AgeBands([18, 45, 65])).groupings[0].of_note


def test_infants_are_not_adults():
    ages = ["45 días", "18 meses", "tres años y medio", "Recién nacida", "40", "7,5"]
    assert groups("age", ages) == [*["0-17"] * 4, "18-44", "0-17"]


def test_m_beside_both_conventions_in_a_table_says_how_to_map_it():
    with pytest.raises(da.InputError, match="--sex-m female or --sex-m male"):
        groups("sex", ["M", "H", "F"])


def test_markup_in_an_id_stays_text_in_the_terminal(cli, write_jsonl):
    corpus = write_jsonl("n.jsonl", [record(note("", "[red]../x\x1b[2J"))] * 2)
    assert "ids: [red]../x\\x1b[2J" in cli("corpus", "describe", corpus).err


DEEP = "[" * 101 + "]" * 101
ENTITIES = '<!DOCTYPE a [<!ENTITY b "c">]><a xmlns:xmi="http://www.omg.org/XMI">&b;</a>'


@pytest.mark.parametrize(
    ("name", "content", "refusal"),
    [
        ("a.jsonl", f'{{"id": 1, "text": "", "spans": [], "x": {DEEP}}}', "limit is 100 levels"),
        ("a.json", "[" * 200_000, "limit is 100 levels"),
        ("a.csv", f"text,spans\na,{DEEP}", "limit is 100 levels"),
        ("a.xml", "<a>" * 200_000, "limit is 100 levels"),
        ("a.xmi", "<a>" * 200_000, "limit is 100 levels"),
        ("a.xmi", ENTITIES, "DTD or entities is refused"),
        ("a.zip", exports.zipped({"a.xmi": "<a/>", "TypeSystem.xml": ENTITIES}), "DTD or entities"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_deep_nesting_and_entities_are_refused(tmp_path, name, content, refusal):
    with pytest.raises(da.InputError, match=f"{name}.*{refusal}"):
        da.read_corpus(exports.save_files(tmp_path, {name: content}) / name)


@pytest.mark.parametrize(
    ("content", "refusal"),
    [
        (f"by = {DEEP}", "limit is 100 levels"),
        ("by = " + "[" * 5000, "limit is 100 levels"),
        ("seed = " + "1" * 5000, "not valid TOML"),
        ('groups = "C:\\Users\\g.csv"', "Windows path in single quotes"),
    ],
    ids=lambda value: value[:12],
)
def test_awkward_configs(cli, tmp_path, content, refusal):
    (tmp_path / "c.toml").write_text(content)
    done = cli("corpus", "describe", "notes", "--config", tmp_path / "c.toml")
    assert done.status == 2
    assert refusal in done.err


def test_a_note_past_the_limit_is_refused(write_jsonl):
    path = write_jsonl("n.jsonl", [{"id": "a", "text": "a" * 10_000_001, "spans": []}])
    with pytest.raises(da.InputError, match="note a is longer than the limit of 10,000,000"):
        da.read_corpus(path)


@pytest.mark.parametrize("name", ["JSON Lines", "CSV", "CoNLL IOB2 tags"])
def test_lines_have_a_limit_but_a_file_that_streams_has_none(tmp_path, monkeypatch, name):
    path = exports.FILES[name]([replace(CLEAN, id=f"n{n}") for n in range(300)], tmp_path)
    monkeypatch.setattr(limits, "MOST_WHOLE_BYTES", 10)
    assert len(da.read_corpus(path)) == 300
    monkeypatch.setattr(limits, "MOST_LINE_CHARACTERS", 12)
    with pytest.raises(da.InputError, match="line 1: is longer than the limit of 12 characters"):
        da.read_corpus(path)


@pytest.mark.parametrize(
    "name", ["Label Studio", "DocBin", "xlsx", "zip", "Parquet of a DataFrame"]
)
def test_what_is_read_whole_has_a_limit_after_unpacking(tmp_path, monkeypatch, name):
    long = [note(f"{n}" + "a" * 30_000, f"n{n}", "p") for n in range(4)]
    path = tmp_path / "a.zip"
    path.write_bytes(exports.zipped({f"{n.id}.xmi": n.text for n in long}))
    path = path if name == "zip" else exports.FILES[name](long, tmp_path)
    monkeypatch.setattr(limits, "MOST_WHOLE_BYTES", 100_000)
    with pytest.raises(da.InputError, match="larger than the limit of"):
        da.read_corpus(path)
