"""`deid-audit corpus convert` and `write_corpus`."""

import stat
import warnings

import pytest

import deid_audit as da
from deid_audit.formats import write_corpus
from tests.support.markup import covered, note, record

NAMES = {"jsonl": "c.jsonl", "docbin": "c.spacy", "conll": "c.conll", "brat": "c", "xml": "c"}
AWKWARD = note("\ufeff😀 <a> ]]>\r\nNHC:[ID 12345]  [NAME Jose\u0301 Gil][CITY Lugo] ", "007")


def converted(notes, folder, format):
    with warnings.catch_warnings(record=True, action="always") as caught:
        write_corpus(notes, folder / NAMES[format], format)
    return list(da.read_corpus(folder / NAMES[format])), "\n".join(str(w.message) for w in caught)


@pytest.mark.parametrize("format", ["jsonl", "docbin", "brat", "xml"])
def test_text_and_spans_survive_exactly_and_privately(tmp_path, format):
    notes = [AWKWARD, note("", "empty"), note("Nada", "n.2")]
    assert converted(notes, tmp_path, format) == (notes, "")
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in tmp_path.rglob("*"))


@pytest.mark.parametrize("format", NAMES)
def test_patients_and_attributes_are_kept_or_their_loss_is_told(tmp_path, format):
    written = note("Vino [NAME Ana]", "n1", "p1", sex="F", age=7.5)
    (read,), said = converted([written], tmp_path, format)
    assert (read == written) == (format in ("jsonl", "docbin"))
    assert ("attributes are not kept" in said) == (read != written)


def test_conll_says_what_it_changes_and_uncovers_nothing(tmp_path):
    spans = [da.Span(3, 6, "record id"), da.Span(8, 16, "NAME"), da.Span(12, 21, "CITY")]
    (read,), said = converted([da.Note("n1", "nhc123, Ana Ruiz Lugo", spans)], tmp_path, "conll")
    assert (tmp_path / "c.conll").read_text().splitlines() == [
        *("# newdoc id = n1", "nhc\tO", "123\tB-record_id", ",\tO"),
        *("Ana\tB-NAME", "Ruiz\tI-NAME", "Lugo\tI-NAME", ""),
    ]
    assert covered(read.text, read.spans) == ["123", "Ana Ruiz Lugo"]
    assert all(loss in said for loss in ("spacing", "overlap", "split in two", "label became _"))


@pytest.mark.parametrize(
    ("format", "marked", "loss", "kept"),
    [
        ("brat", "[NAME Ana\r\nRuiz]", "a fragment on each line", ["Ana", "Ruiz"]),
        ("xml", "\x0c[NAME Ana]", "became a space", ["Ana"]),
        ("docbin", "\ud83d[NAME Ana]", "became a space", ["Ana"]),
    ],
)
def test_other_losses(tmp_path, format, marked, loss, kept):
    (read,), said = converted([note(marked)], tmp_path, format)
    assert covered(read.text, read.spans) == kept
    assert loss in said


def test_spacy_itself_reads_the_docbin(tmp_path):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    spans = [da.Span(4, 12, "NAME"), da.Span(8, 12, "SURNAME")]
    (read,), said = converted([da.Note("n1", "Dra.Ana Ruiz", spans)], tmp_path, "docbin")
    (doc,) = DocBin().from_disk(tmp_path / "c.spacy").get_docs(Vocab())
    assert [entity.text for entity in doc.ents] == ["Ana Ruiz"]
    assert list(read.spans) == spans
    assert "doc.spans['sc'] only" in said


@pytest.mark.parametrize("format", ["brat", "xml"])
def test_an_id_cannot_lead_outside_the_folder(tmp_path, format):
    read, said = converted([note("a", "../x"), note("b", "/tmp/y")], tmp_path, format)
    assert [each.id for each in read] == ["%2E.%2Fx", "%2Ftmp%2Fy"]
    assert [path.name for path in tmp_path.iterdir()] == ["c"]
    assert "percent-encoded" in said


def test_a_failure_leaves_nothing(tmp_path):
    with pytest.raises(da.InputError, match="too long to name a file"):
        write_corpus([note("a"), note("b", "x" * 300)], tmp_path / "c", "brat")
    assert not list(tmp_path.iterdir())


def test_the_command_folds_a_group_table_in(cli, write_jsonl, tmp_path):
    corpus = write_jsonl("notes.jsonl", [record(note("[NAME Ana]", ward="a", age=3))])
    (tmp_path / "t.csv").write_text("id;patient_id;Ward\nn1;p1;b\n")
    out = tmp_path / "new/c.jsonl"
    done = cli("corpus", "convert", corpus, "--groups", tmp_path / "t.csv", "--out", out)
    assert (done.status, done.err) == (0, "")
    assert list(da.read_corpus(out)) == [note("[NAME Ana]", "n1", "p1", Ward="b", age=3)]


@pytest.mark.parametrize(
    ("out", "flags", "cause"),
    [
        ("notes.jsonl", [], "is an input"),
        ("copy", [], "its name tells no format"),
        ("copy", ["--to", "pdf"], "unknown format 'pdf'"),
        ("copy.jsonl", ["--to", "brat"], "that of a jsonl file"),
        (".", ["--to", "brat"], "is not empty"),
    ],
)
def test_bad_destinations(cli, write_jsonl, tmp_path, out, flags, cause):
    corpus = write_jsonl("notes.jsonl", [record(note("Ana"))])
    done = cli("corpus", "convert", corpus, "--out", tmp_path / out, *flags)
    assert done.status == 2
    assert cause in done.err
    assert list(tmp_path.iterdir()) == [corpus]
