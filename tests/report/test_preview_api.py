import stat

import pandas as pd
import pytest

import deid_audit as da
from tests.support import capitals
from tests.support.markup import note, record

NOTES = [note("Vino [NAME ANA] con [NAME Luis].", "n1", sex="female"), note("Sin TAC.", "n2")]


def test_the_page_is_the_commands(cli, write_jsonl, tmp_path):
    corpus = write_jsonl("notes.jsonl", map(record, NOTES))
    flags = ["-a", capitals.SPEC, "--lang", "es", "--style", "label", "--by", "sex"]
    assert cli("preview", corpus, "--out", tmp_path / "a.html", *flags).status == 0
    out = tmp_path / "b.html"
    page = da.preview(corpus, capitals.SPEC, out, lang="es", style="label", by="sex")
    assert page == out.read_text("utf-8") == (tmp_path / "a.html").read_text("utf-8")
    assert stat.S_IMODE(out.stat().st_mode) == 0o600


def test_notes_with_gold_show_their_leaks():
    assert "1 leaked, 1 wrongly hidden and 1 hidden" in da.preview(NOTES, capitals.find)


def test_bare_texts_show_what_is_hidden():
    page = da.preview(pd.Series(["Vino ANA.", None, "Y LUIS."]), capitals.find)
    assert "Tokens hidden in 2 notes: 2. With no gold spans" in page


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"style": "x"}, "mask or label"),
        ({"limit": 0}, "--limit 0"),
        ({"lang": "fr"}, "en or es"),
        ({"column": "text"}, "column is for a file"),
        ({"out": "report.html"}, "a report gets mailed"),
    ],
)
def test_bad_settings(setting, cause):
    with pytest.raises(da.InputError, match=cause):
        da.preview(NOTES, capitals.find, **setting)
