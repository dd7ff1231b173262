"""Seeded properties of the parsers that are ours."""

import csv
import io
import json
import unicodedata
from contextlib import suppress
from dataclasses import asdict
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

import deid_audit as da
from deid_audit.formats import Annotation, Repairs, columns, place_spans, read_object, write_corpus
from deid_audit.formats.tags import text_from_tokens
from deid_audit.identifiers import read_age
from deid_audit.io import parse_json_values, read_table
from deid_audit.io import text as decoding
from tests.support.markup import covered

TEXTS = st.text("aBñ1 \n\r\t,;\"'#=<&]\\😀\u0301\u2028\ufeff", max_size=30)
KEYS = [
    *("id", "text", "spans", "label", "labels", "entities", "tokens", "ner_tags", "meta", "data"),
    *("start", "end", "offsets", "answer", "_input_hash", "annotations", "predictions", "result"),
    *("value", "type", "annotation_id", "annotator", "doc_id", "patient_id", "%FEATURE_STRUCTURES"),
]
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 3, -1, 1.5, "", "Ana", "O", "B-N", "[", "accept", "labels"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def new_path(tmp_path_factory):
    folder, numbers = tmp_path_factory.mktemp("properties"), count()
    return lambda suffix="": folder / f"{next(numbers)}{suffix}"


@st.composite
def notes(draw):
    text = draw(TEXTS)
    pairs = draw(st.lists(st.tuples(*[st.integers(0, len(text))] * 2), max_size=4))
    spans = (da.Span(min(pair), max(pair), "N") for pair in pairs if pair[0] != pair[1])
    return da.Note("n1", text, sorted(spans))


def sensitive(note):
    """Each visible character, and whether a span covers it."""
    return [
        (character, any(span.start <= offset < span.end for span in note.spans))
        for offset, character in enumerate(note.text)
        if not character.isspace() and character != "\ufeff"
    ]


@pytest.mark.parametrize("format", ["jsonl", "xml", "docbin", "brat", "conll"])
@given(written=notes())
def test_what_is_written_reads_back_with_the_same_characters_sensitive(new_path, format, written):
    path = new_path({"docbin": ".spacy", "conll": ".conll"}.get(format, ""))
    write_corpus([written], path, format)
    (read,) = da.read_corpus(path)
    assert sensitive(read) == sensitive(written)
    assert read == written or format in ("brat", "conll")


@given(st.lists(st.sampled_from(["O", *(f"{p}-{n}" for p in "BIES" for n in "XY")]), max_size=12))
def test_tags_give_the_entities_that_seqeval_finds(tags):
    expected = [(2 * first, 2 * last + 1, label) for label, first, last in get_entities(tags)]
    for spelled in (tags, [tag.replace("E-", "L-").replace("S-", "U-") for tag in tags]):
        _, annotations = text_from_tokens([[("a", tag) for tag in spelled]])
        assert [(*each.fragments[0], each.label) for each in annotations] == expected


@given(notes(), st.sampled_from(",;\t|"), st.sampled_from(["utf-8-sig", "utf-16"]), st.booleans())
def test_a_table_of_notes_keeps_every_character(new_path, written, delimiter, encoding, as_json):
    spans = [asdict(s) | {"text": written.text[s.start : s.end]} for s in written.spans]
    content = io.StringIO()
    rows = [
        ["Título"],
        ["ID", "Texto", "spans"],
        ["n1", written.text, (json.dumps if as_json else repr)(spans)],
    ]
    csv.writer(content, delimiter=delimiter).writerows(rows)
    (path := new_path(".csv")).write_bytes(content.getvalue().encode(encoding))
    assert list(da.read_corpus(path)) == [written]


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_a_group_table_gives_the_cells_that_csv_wrote(new_path, cells, delimiter):
    rows = [[f"00{number}", *row] for number, row in enumerate(cells)]
    with (path := new_path(".csv")).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([["id", "a", "b"], *rows])
    table = read_table(path, "id".__eq__)
    assert [row for _, row in table.rows] == [[cell.strip() for cell in row] for row in rows]


@given(st.text("añÁ€ \r\n", max_size=20), st.sampled_from(["utf-8", "cp1252", "utf-16-be"]))
def test_text_is_decoded_whole_or_line_by_line(new_path, tail, encoding):
    text = f"Nota: {tail}"
    (path := new_path()).write_bytes(text.encode(encoding))
    assert decoding.read_text(path) == text
    assert list(decoding.read_lines(path)) == text.splitlines()


@given(st.lists(VALUES, max_size=3), st.sampled_from([None, 2]))
def test_json_values_in_a_row(values, indent):
    text = "\n".join(json.dumps(value, indent=indent) for value in values)
    assert list(parse_json_values(text, "file")) == values


@given(
    st.lists(st.text(" ñ😀\n.", min_size=1, max_size=4), min_size=3, max_size=3),
    st.sampled_from(
        [
            lambda text: len(text.encode()),
            lambda text: len(text.encode("utf-16-le")) // 2,
            lambda text: len(text.replace("\n", "\r\n")),
            lambda text: len(unicodedata.normalize("NFD", text)),
        ]
    ),
    st.sampled_from([0, -1]),
)
def test_quotes_lead_back_to_their_spans_however_offsets_count(gaps, length, end_shift):
    names, text = ["Íñigo", "Peña"], "{}Íñigo{}Peña{}".format(*gaps)
    ends = [(text.index(name), text.index(name) + len(name)) for name in names]
    stated = [
        Annotation(((length(text[:start]), length(text[:end]) + end_shift),), "N", text[start:end])
        for start, end in ends
    ]
    assert [
        name.strip() for name in covered(text, place_spans("n1", text, stated, Repairs()))
    ] == names


@pytest.mark.parametrize(
    "marker", ["spans", "label", "tokens", "start", "data", "answer", "annotator"]
)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=5), VALUES, st.booleans())
def test_any_row_is_read_or_refused(new_path, marker, fields, value, predicted):
    row = {"id": "n1", "text": "Vino Ana", "end": 3, "annotation_id": 1, marker: value} | fields
    (path := new_path(".json")).write_text(json.dumps([row]))
    with suppress(da.InputError):
        assert len(da.read_corpus(path)) == 1
    with suppress(da.InputError):
        assert len(list(read_object([row], predicted=predicted))) == 1


@given(st.sampled_from([*columns.TEXT, *columns.ID, *columns.PATIENT_ID]), st.sampled_from(" _-."))
def test_a_column_is_found_whatever_its_case_and_separator(name, separator):
    spelled = name.upper().replace("_", separator)
    assert columns.find(["other", spelled], (name,)) == spelled


@given(st.integers(0, 99), st.integers(0, 11), st.sampled_from(["{} años y {} meses", "{}a {}m"]))
def test_years_and_months_add_up(years, months, form):
    assert read_age(form.format(years, months)).least == pytest.approx(years + months / 12)


@given(
    st.lists(
        st.sampled_from(
            [
                "1",
                "7,5",
                "1e9",
                "0",
                "-",
                "+",
                "<",
                "y",
                "medio",
                "de",
                "años",
                "mes",
                "días",
                "tres",
                "a",
            ]
        )
    )
)
def test_an_age_is_a_possible_one_or_none(words):
    age = read_age(" ".join(words))
    assert age is None or 0 <= age.least <= age.most <= 130
