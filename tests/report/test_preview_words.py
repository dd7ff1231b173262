"""The preview's commonest words, and its tiers."""

import re
from collections import Counter

import pytest

import deid_audit as da
from deid_audit.core import folded
from deid_audit.formats import sample_path
from deid_audit.redaction.preview import words
from tests.support import capitals
from tests.support.capitals import SPEC
from tests.support.markup import note, record

NOTES = [
    note("[NAME Ana Ruiz] y [NAME Luz Ruiz], de [CITY Soria], el [DATE 3]. TAC.", "a", sex="F"),
    note("[NAME Pau ruíz] vio a [DOCTOR Gil]: TAC y ECG.", "b", sex="H"),
    note("[CITY Soria] y [ANOS cien]. TAC.", "c", sex="H"),
    note("Sin UCI.", "d", sex="F"),
]


@pytest.fixture
def corpus(write_jsonl):
    return write_jsonl("a.jsonl", map(record, NOTES))


@pytest.fixture
def show(cli, tmp_path, open_page):
    pages = []

    def opened(source, *flags):
        assert cli("preview", source, "-a", SPEC, "--out", tmp_path / "p.html", *flags).status == 0
        pages.append(open_page(tmp_path / "p.html"))
        return pages[-1].page

    yield opened
    assert all(each.errors == each.requests == [] for each in pages)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def listed(page, kind):
    return texts(page, f"#words-{kind} button")


def test_the_lists_follow_the_menus_and_cover_the_notes_left_out(show, corpus):
    page = show(corpus, "--limit", 1, "--kind", "anos=age")
    assert "in all notes, also those left out" in page.inner_text("#words summary")
    assert listed(page, "leaked")[:3] == ["Ruiz 3", "Soria 2", "Ana 1"]
    assert listed(page, "wrong") == ["TAC 3", "ECG 1", "UCI 1"]
    page.select_option("select.group", label="male")
    assert listed(page, "wrong") == ["TAC 2", "ECG 1"]
    assert "raise --limit" in page.inner_text("#nothing")
    for tier, expected in [
        ("direct identifiers", ["Pau 1", "Ruiz 1"]),
        ("quasi-identifiers", ["cien 1", "Soria 1"]),
        ("staff", ["Gil 1"]),
    ]:
        page.select_option("#tier", label=tier)
        assert listed(page, "leaked") == expected
    assert page.inner_text("#words-wrong .list") == "no word"


def test_a_word_shows_its_notes_and_steps_through_its_places(show, corpus):
    page = show(corpus)
    page.click("#words-leaked button:has-text('Ruiz')")
    assert texts(page, "#notes li span") == ["a", "b"]
    assert page.inner_text("#position") == "“Ruiz”: 1 of 3 on this page · NAME"
    page.keyboard.type("nn")
    assert (page.inner_text("#note-id"), texts(page, ".original .current")) == ("b", ["ruíz"])
    assert "Ruiz" not in page.url + page.evaluate("JSON.stringify(history.state)")
    page.click("#words-wrong button:has-text('UCI')")
    assert (texts(page, "#notes li span"), texts(page, "[aria-pressed=true]")) == (["d"], ["UCI 1"])
    page.select_option("select.group", label="male")
    assert (texts(page, "#notes li span"), texts(page, "[aria-pressed=true]")) == (["b", "c"], [])


def test_the_tier_narrows_the_notes_and_the_counts(show, corpus):
    page = show(corpus)
    page.select_option("#tier", label="quasi-identifiers")
    assert (texts(page, "#notes li span"), page.inner_text("#count-leaked")) == (["a", "c"], "3")
    assert texts(page, ".original .leaked:not(.muted)") == ["Soria", "3"]


def test_a_groups_words_are_those_of_a_separate_count(show):
    expected = Counter()
    for each in da.read_corpus(sample_path()):
        hidden = {i for start, end, _ in capitals.find(each.text) for i in range(start, end)}
        gold = {i for span in each.spans for i in range(span.start, span.end)}
        for token in re.finditer(r"[^\W_]+", each.text):
            covered = set(range(*token.span()))
            if (
                each.attributes["country"] == "Argentina"
                and covered & hidden
                and not covered & gold
            ):
                expected[folded(token[0])] += 1
    page = show(sample_path(), "--by", "country")
    page.select_option("select.group", label="Argentina")
    assert [int(each) for each in texts(page, "#words-wrong b")] == [
        n for _, n in expected.most_common(10)
    ]
    page.click("#more")
    more = [each.split() for each in listed(page, "wrong")]
    assert len(more) > 10
    assert all(expected[folded(word)] == int(n) for word, n in more)


def test_on_a_phone_in_spanish_a_word_leads_to_its_place(show, write_jsonl):
    long = note(f"{'sin cambios. ' * 300}[NAME {'Larguísimo' * 9}] y [NAME Ana]")
    page = show(write_jsonl("b.jsonl", [record(long)]), "--lang", "es")
    page.set_viewport_size({"width": 390, "height": 700})
    page.click("#words-leaked button:has-text('Ana')")
    assert page.inner_text("#position") == "«Ana»: 1 de 1 en esta página · NAME"
    assert 0 < page.locator(".original .current").bounding_box()["y"] < 600
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_partial_gold_calls_nothing_wrongly_hidden(show, corpus):
    page = show(corpus, "--partial-gold")
    assert "wrongly" not in page.inner_text("body")
    assert listed(page, "other") == ["TAC 3", "ECG 1", "UCI 1"]


def test_a_page_too_full_drops_the_rarest_words_and_says_so(show, corpus, monkeypatch):
    monkeypatch.setattr(words, "MOST_ROWS", 5)
    page = show(corpus)
    assert listed(page, "leaked") == ["Ruiz 3", "Soria 2"]
    assert "fewer than 2 times" in page.inner_text("#words-leaked")
    assert "fewer than" not in page.inner_text("#words-wrong")


def test_the_terminal_lists_the_words_of_each_group(cli, corpus):
    run = cli("preview", corpus, "-a", SPEC, "--by", "sex", "--tier", "direct", "--limit", 1)
    assert "leaked: Ruiz (3), Ana (1), cien (1), Luz (1), Pau (1)\n" in run.out
    assert "  sex = female: Ruiz (2), Ana (1), Luz (1)\n" in run.out
    assert "de Soria, el 3" in run.out
    assert "ANOS" in run.err


def test_no_listed_word_enters_a_report(cli, tmp_path, write_jsonl):
    notes = [note("[NAME Zabaleta] con XILOCAINA.", f"n{n}", sex="FH"[n % 2]) for n in range(30)]
    corpus, out = write_jsonl("b.jsonl", map(record, notes)), tmp_path / "out"
    assert cli("preview", corpus, "-a", SPEC, "--out", out / "preview.html").status == 0
    audited = cli("audit", corpus, "-a", SPEC, "--by", "sex", "--out", out, "--charts", "svg")
    assert (
        audited.status == cli("report", out, "--lang", "es", "--out", out / "es.html").status == 0
    )
    listing = re.compile(b"zabaleta|xilocaina", re.IGNORECASE)
    files = [path for path in out.rglob("*") if path.is_file()]
    assert [path.name for path in files if listing.search(path.read_bytes())] == ["preview.html"]
    assert not listing.search((audited.out + audited.err).encode())
