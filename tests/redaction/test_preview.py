import io
import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deid_audit as da
from deid_audit.anonymizers import as_adapters
from deid_audit.formats import sample_path
from deid_audit.groups import GroupSettings
from deid_audit.redaction import Outcome, Overrides, make_preview
from deid_audit.redaction.masking import Style, redact_text
from deid_audit.running import Execution
from tests.support.capitals import SPEC
from tests.support.markup import note, record


def preview_of(corpus, anonymizer, limit=10_000):
    return make_preview(
        corpus,
        as_adapters(anonymizer),
        Execution(),
        GroupSettings(),
        Overrides(),
        limit=limit,
    )


def page_data(path):
    return json.loads(re.search(r'"application/json">(.*?)</script>', path.read_text())[1])


def assert_marks_are_the_audits_counts(corpus, spec):
    result, preview = da.audit(corpus, spec, by="sex"), preview_of(corpus, spec)
    pieces = (p for each in preview.notes for line in each.lines(Style.MASK) for p in line)
    marks = Counter((piece.mark.kind, piece.mark.label) for piece in pieces if piece.mark)
    total = result.groups.query("attribute == 'all'").iloc[0]
    assert min(total.tp, total.fn, total.fp) > 0
    assert preview.totals == {
        Outcome.HIDDEN: total.tp,
        Outcome.LEAKED: total.fn,
        Outcome.WRONG: total.fp,
    }
    assert sum(n for (kind, _), n in marks.items() if kind is Outcome.WRONG) == total.fp
    for row in result.labels.query("attribute == 'all'").itertuples():
        assert (marks[Outcome.HIDDEN, row.label], marks[Outcome.LEAKED, row.label]) == (
            row.tp,
            row.fn,
        )
    assert sum(each.counts[Outcome.LEAKED] > 0 for each in preview.notes) == total.notes_exposed


def test_marks_are_the_audits_counts_on_the_sample():
    assert_marks_are_the_audits_counts(da.read_corpus(sample_path()), SPEC)


def test_marks_are_the_audits_counts_on_meddocan(shared_data):
    corpus = da.read_corpus(shared_data / "meddocan/test")
    assert_marks_are_the_audits_counts(corpus, f"predictions:{shared_data}/predictions/llama3.1")


@st.composite
def cases(draw):
    text = draw(st.text("ab\u0301 /\r\n😀", min_size=1, max_size=20))
    text = draw(st.sampled_from(["", "\ufeff"])) + text
    pairs = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = st.lists(st.builds(lambda p, label: da.Span(*p, label), pairs, st.sampled_from("MN")))
    return da.Note("n", text, draw(spans)), draw(spans)


@given(cases(), st.sampled_from(Style))
def test_the_two_sides_are_the_note_and_its_redaction(case, style):
    gold, hidden = case
    (marked,) = preview_of(da.Corpus([gold]), lambda _: hidden).notes
    lines = list(marked.lines(style))

    def joined(texts):
        return re.sub("[\r\n\ufeff]", "", "".join(texts))

    assert joined(p.original for line in lines for p in line) == joined(gold.text)
    shown = ["".join(piece.redacted for piece in line) for line in lines]
    expected = redact_text(gold.text, hidden, style).removeprefix("\ufeff")
    assert joined(shown) == joined(expected)
    assert [piece.mark for line in lines for piece in line if piece.mark] == marked.marks


def test_the_worst_notes_come_first_and_totals_cover_the_rest():
    texts = ["[N ANA]", "[N eva] TAC", "[N eva luz]", "TAC", "[N eva]"]
    corpus = da.Corpus([note(text, id=str(index)) for index, text in enumerate(texts)])
    preview = preview_of(corpus, SPEC, limit=4)
    assert [each.note.id for each in preview.notes] == ["2", "1", "4", "3"]
    assert (preview.beyond_limit, preview.totals[Outcome.HIDDEN]) == (1, 1)
    assert "eva" not in repr(preview) + repr(preview.notes) + repr(preview.notes[0].marks)


def test_the_terminal_tells_the_kinds_apart_without_colour(cli, write_jsonl):
    marked = "[N ANA RUIZ] y [N Eva GILa]\nTAC [/b] \x1b[2J"
    notes = [note(marked, id="[red]a", sex="F"), note("nada", id="b")]
    run = cli("preview", write_jsonl("a.jsonl", map(record, notes)), "-a", SPEC, "--limit", 1)
    assert re.search(r"\[ANA RUIZ\] y <<Eva GILa>> +│ X X y Eva Xa", run.out)
    assert re.search(r"\{TAC\} \[/b\] \\x1b\[2J +│ X \[/b\]", run.out)
    for expected in ("holds patient text", "[red]a  sex: female", "leaked: N 2", "1 note is left"):
        assert expected in run.out


def test_standard_input_is_one_note_without_gold(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("vio a IÑAKI".encode("cp1252"))))
    run = cli("preview", "-", "-a", SPEC, "--style", "label", "--lang", "es")
    assert re.search(r"vio a \[IÑAKI\] +│ vio a \[NOMBRE\]", run.out)
    assert "Sin anotaciones de referencia" in run.out


@pytest.mark.parametrize(
    ("files", "arguments", "kind"),
    [
        ({"a.txt": "[nota] ANA"}, ["a.txt"], "hidden"),
        ({"a.txt": "ANA"}, ["."], "hidden"),
        ({"a.jsonl": '{"text": "ANA"}'}, ["a.jsonl"], "hidden"),
        ({"a.csv": "text,sex\nANA,F"}, ["a.csv", "--by", "sex"], "hidden"),
        ({"a.csv": "id,cuerpo\n1,ANA"}, ["a.csv", "--column", "cuerpo"], "hidden"),
        ({"a.txt": "ANA", "a.ann": ""}, ["a.txt"], "wrong"),
        ({"a.txt": "ANA", "a.ann": ""}, ["."], "wrong"),
    ],
)
def test_only_annotated_notes_are_judged(cli, tmp_path, monkeypatch, files, arguments, kind):
    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert cli("preview", *arguments, "-a", SPEC, "--out", "page.html").status == 0
    (shown,) = page_data(tmp_path / "page.html")["notes"]
    assert shown["lines"][0][-1][:3] == ["ANA", "X", kind]
    assert (tmp_path / "page.html").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("name", "flags"), [("text", []), ("cuerpo", ["--column", "cuerpo"])])
def test_a_table_may_repeat_an_id_and_state_groups(cli, tmp_path, name, flags):
    (tmp_path / "a.csv").write_text(f"id,{name},sex\n7,ANA,F\n7,LUZ,H\n")
    run = cli("preview", tmp_path / "a.csv", "-a", SPEC, "--by", "sex", *flags)
    assert re.findall("(?m)^7.*", run.out) == ["7  sex: female", "7#2  sex: male"]


def test_broken_gold_is_an_error_and_not_a_bare_text(cli, tmp_path):
    (tmp_path / "a.txt").write_text("SECRETO reservado")
    (tmp_path / "a.ann").write_text("T1\tN 0 7\tOCULTO\n")
    run = cli("preview", tmp_path, "-a", SPEC)
    assert run.status == 2
    assert not any(marker in run.err + run.out for marker in ("SECRETO", "reservado", "OCULTO"))


def test_predictions_for_another_text_are_refused_or_left_out(cli, tmp_path, write_jsonl):
    notes = [note("[N SECRETO] reservado", id=name) for name in "ab"]
    saved = [{"id": "a", "text": "otro", "spans": []}, record(notes[1])]
    arguments = ["preview", write_jsonl("a.jsonl", map(record, notes))]
    arguments += [
        "-a",
        f"predictions:{write_jsonl('b.jsonl', saved)}",
        "--out",
        tmp_path / "p.html",
    ]
    refused, skipped = cli(*arguments), cli(*arguments, "--skip-invalid")
    assert (refused.status, skipped.status) == (2, 0)
    assert "1 note is left out, since" in (tmp_path / "p.html").read_text()
    said = refused.err + refused.out + skipped.err + skipped.out
    assert not any(marker in said for marker in ("SECRETO", "reservado"))


@pytest.mark.parametrize("out", ["a.txt", "b.ann", "report.html"])
def test_the_page_takes_no_name_that_would_do_harm(cli, tmp_path, out):
    (tmp_path / "a.txt").write_text("ANA")
    assert cli("preview", tmp_path / "a.txt", "-a", SPEC, "--out", tmp_path / out).status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["ANA"]
