import json
import unicodedata
from xml.sax.saxutils import quoteattr

import pytest

import deid_audit as da
from tests.support.markup import covered, note

NOTE = note("😀 Informe.\nVino [NAME José Núñez],\nde [AGE 7 años] y <sano> & [SEX H].")
QUOTES = ["José Núñez", "7 años", "H"]


def write_brat(folder, text, spans, encoding="utf-8", quotes=QUOTES):
    (folder / "n1.txt").write_bytes(text.encode(encoding))
    lines = [
        f"T{n}\t{label} {start} {end}\t{quote}\r\n"
        for n, ((start, end, label), quote) in enumerate(zip(spans, quotes, strict=True))
    ]
    (folder / "n1.ann").write_bytes("".join(lines).encode(encoding))
    return folder


def write_xml(folder, text, spans):
    tags = "".join(
        f'<T start="{start}" end="{end}" TYPE="{label}" text={quoteattr(quote)}/>'
        for (start, end, label), quote in zip(spans, QUOTES, strict=True)
    )
    xml = f"<MEDDOCAN><TEXT><![CDATA[{text}]]></TEXT><TAGS>{tags}</TAGS></MEDDOCAN>"
    (folder / "n1.xml").write_bytes(xml.encode())
    return folder


def write_lines(folder, text, spans):
    listed = [
        {"start": start, "end": end, "label": label, "text": quote}
        for (start, end, label), quote in zip(spans, QUOTES, strict=True)
    ]
    path = folder / "notes.data"
    path.write_text(json.dumps({"id": "n1", "text": text, "spans": listed}))
    return path


def offsets(length=len, end_shift=0):
    text = NOTE.text
    return [
        (length(text[: s.start]), length(text[: s.end]) + end_shift, s.label) for s in NOTE.spans
    ]


def crlf(text):
    return text.replace("\n", "\r\n")


def nfd(text):
    return unicodedata.normalize("NFD", text)


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


def bom(text):
    return "\ufeff" + text


WRITERS = pytest.mark.parametrize("write", [write_brat, write_xml, write_lines])


@WRITERS
def test_every_format_gives_the_same_note(tmp_path, write):
    corpus = da.read_corpus(write(tmp_path, NOTE.text, offsets()))
    assert list(corpus) == [NOTE]
    assert corpus.warnings == ()
    assert corpus.sha256() == da.Corpus([NOTE]).sha256()


@WRITERS
@pytest.mark.parametrize(
    ("stored", "spans"),
    [
        pytest.param(bom, offsets(), id="BOM not counted"),
        pytest.param(str, offsets(lambda t: len(t) + 1), id="BOM counted but gone"),
        pytest.param(str, offsets(lambda t: len(crlf(t))), id="CRLF counted but gone"),
        pytest.param(str, offsets(utf16), id="UTF-16"),
        pytest.param(str, offsets(lambda t: len(t.encode())), id="bytes"),
        pytest.param(str, offsets(end_shift=-1), id="inclusive end"),
        pytest.param(nfd, offsets(), id="decomposed after annotating"),
        pytest.param(str, offsets(lambda t: len(nfd(t))), id="composed after annotating"),
        pytest.param(crlf, offsets(utf16, -1), id="several at once"),
    ],
)
def test_offsets_are_repaired_where_the_quotes_prove_it(tmp_path, write, stored, spans):
    with pytest.warns(da.AuditWarning, match="proved the repair") as caught:
        (read,) = da.read_corpus(write(tmp_path, stored(NOTE.text), spans))
    assert len(caught) == 1
    assert [unicodedata.normalize("NFC", part) for part in covered(read.text, read.spans)] == QUOTES


@pytest.mark.parametrize("stored", [bom, crlf, nfd])
def test_text_is_kept_as_stored(tmp_path, stored):
    corpus = da.read_corpus(
        write_brat(tmp_path, stored(NOTE.text), offsets(lambda t: len(stored(t))))
    )
    assert [read.text for read in corpus] == [stored(NOTE.text)]
    assert corpus.warnings == ()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "utf-8-sig"])
def test_encodings(tmp_path, encoding):
    write_brat(tmp_path, "Vino José, 5 €", [(5, 9, "NAME")], encoding, ["José"])
    (read,) = da.read_corpus(tmp_path)
    assert read.text.endswith("5 €")
    assert covered(read.text, read.spans) == ["José"]


@WRITERS
def test_a_wrong_offset_is_an_error_without_note_text(tmp_path, write):
    spans = offsets()
    spans[0] = (2, 12, "NAME")
    with pytest.raises(da.InputError, match="n1: span 2-12 does not match") as caught:
        da.read_corpus(write(tmp_path, NOTE.text, spans))
    assert str(tmp_path) in str(caught.value)
    assert "José" not in str(caught.value)
    assert "Informe" not in str(caught.value)


@pytest.mark.parametrize(
    ("stored", "end_shift", "cause"), [(nfd, 0, "decomposed accent"), (str, -1, "inclusive end")]
)
def test_shifted_spans_without_quotes_do_not_pass_in_silence(write_jsonl, stored, end_shift, cause):
    clean = note("Aquí está él: [NAME Marta], [NAME Pedro] y [NAME Laura], sin más.")
    spans = [{"start": span.start, "end": span.end + end_shift} for span in clean.spans]
    path = write_jsonl("n.jsonl", [{"id": "n1", "text": stored(clean.text), "spans": spans}])
    with pytest.raises(da.InputError, match=f"cut through words.*{cause}"):
        da.read_corpus(path)
    gold = da.Note("n1", stored(clean.text), attributes={"ward": "a"})
    with pytest.warns(da.AuditWarning, match=f"{cause}.*scored as given"):
        da.audit([gold], f"predictions:{path}", "ward")


def test_brat_fragments_and_other_lines(tmp_path):
    (tmp_path / "a.txt").write_text("Ana y Luis Ruiz")
    (tmp_path / "a.ann").write_text(
        "T1\tNAME 0 3;11 15\tAna Ruiz\nR1\tFamily Arg1:T1 Arg2:T2\nA1\tNegated T1\n"
        "E1\tVisit:T1\nN1\tReference T1 x:1\tAna\n#1\tAnnotatorNotes T1\t¿sí?\n*\tAlias T1 T2\n\n"
    )
    (tmp_path / "b.txt").write_text("Nada")
    (tmp_path / "b.ann").write_text("")
    (tmp_path / "._a.ann").write_bytes(b"\x00\x05\x16\x07")
    first, second = da.read_corpus(tmp_path)
    assert covered(first.text, first.spans) == ["Ana", "Ruiz"]
    assert second.spans == ()


def test_json_lines_keeps_patients_attributes_and_odd_line_breaks(write_jsonl):
    fields = {"id": 7, "text": "a\u2028b\x85c", "spans": [], "patient_id": "007"}
    (read,) = da.read_corpus(write_jsonl("n.jsonl", [fields | {"attributes": {"age": 7}}]))
    assert read == da.Note("7", "a\u2028b\x85c", (), "007", {"age": 7})


LINE = b'{"id": "a", "text": "Ana", "spans": %s}\n'


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "holds no annotated notes"),
        ({"a.jsonl": b""}, "holds no notes"),
        ({"a.txt": b"Ana", "b.ann": b"", "b.txt": b""}, "no .ann file for a.txt"),
        ({"a.ann": b""}, "a.ann: note a has no text"),
        ({"a.txt": b"Ana", "a.ann": b"\nT1 NAME Ana"}, "a.ann, line 2: not a brat"),
        ({"a.txt": b"Ana", "a.ann": b"T1\tNAME 3 1\t"}, "3-1 does not end after its start"),
        ({"a.txt": "é".encode() + b"\xe9", "a.ann": b""}, "a.txt: byte 2 is not valid text"),
        ({"a.xml": b"<a/>", "b.jsonl": b""}, "both .jsonl and .xml"),
        ({"a.xml": b"<a><TEXT>Ana</a>"}, "a.xml, line 1: not well-formed"),
        ({"a.xml": b"<a><TEXT>Ana</TEXT></a>"}, "no TAGS element"),
        ({"a.xml": b'<!DOCTYPE a [<!ENTITY b "c">]><a/>'}, "DTD or entities is refused"),
        ({"a.jsonl": LINE % b"[]" + b'{"id": "b", "text": "Ana'}, "line 2: not valid JSON"),
        ({"a.jsonl": LINE % b"[]" * 2}, "repeated note ids: a"),
        ({"a.jsonl": LINE % b"null"}, "needs a 'spans' list"),
        ({"a.jsonl": LINE % b'[], "spans": []'}, "same key twice"),
        ({"a.jsonl": LINE % b'[{"start": 0, "end": 9}]'}, "0-9 lies outside the text of 3"),
        ({"a.jsonl": LINE % b'[{"start": -1, "end": 2}]'}, "lies outside the text"),
        ({"a.jsonl": LINE % b'[{"start": 0.5, "end": 2}]'}, "must be whole numbers"),
        ({"a.jsonl": LINE % b'[], "attributes": {"all": 1}'}, "no attribute may be named 'all'"),
        ({"a.jsonl": b"[" * 100_000}, "nested too deeply"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, files, cause):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(da.InputError, match=cause) as caught:
        da.read_corpus(tmp_path)
    assert str(caught.value).startswith(str(tmp_path))
    assert "Ana" not in str(caught.value)


def test_reprs_hold_no_note_text():
    assert "José" not in repr([NOTE, da.Corpus([NOTE])])


def test_meddocan_is_the_same_in_brat_and_xml(shared_data):
    brat, xml = (da.read_corpus(shared_data / "meddocan" / name) for name in ("test", "test-xml"))
    assert len(brat) == 250
    assert list(brat) == list(xml)


@pytest.mark.parametrize(("folder", "spans"), [("brat-discontinuous", 13), ("brat-tutorial", 40)])
def test_other_projects_brat_files(shared_data, folder, spans):
    corpus = da.read_corpus(shared_data / "formats" / folder)
    assert sum(len(read.spans) for read in corpus) == spans
