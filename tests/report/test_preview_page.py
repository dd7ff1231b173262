import pytest

import deid_audit as da
from deid_audit.formats import sample_path
from tests.support.capitals import SPEC
from tests.support.markup import note, record

NOTES = [
    note("Sin errores: [NAME LUZ].", id="clean", sex="F", age=70),
    note(
        "Vino [NAME Ana Ruiz].\nAlta el [DATE 3/4]. Cirugi\u0301a 😀 [NAME EVA].", "worst", sex="F"
    ),
    note("[NAME Pau] con TAC y ECG tras cirugía.", id="other", sex="H", age=5),
]


@pytest.fixture
def show(cli, tmp_path, write_jsonl, open_page):
    """Opens the preview of these notes. At the end it must have been quiet and offline."""
    pages = []

    def opened(notes, *flags):
        source = write_jsonl("a.jsonl", map(record, notes)) if isinstance(notes, list) else notes
        assert cli("preview", source, "-a", SPEC, "--out", tmp_path / "p.html", *flags).status == 0
        pages.append(open_page(tmp_path / "p.html"))
        return pages[-1].page

    yield opened
    assert all(each.errors == each.requests == [] for each in pages)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def listed(page):
    return texts(page, "#notes li span")


def test_the_worst_note_opens_beside_its_redaction(show):
    page = show(NOTES)
    assert "holds patient text" in page.inner_text("#confidential")
    assert listed(page) == ["worst", "other", "clean"]
    assert texts(page, ".original") == NOTES[1].text.split("\n")
    assert texts(page, ".redacted") == ["Vino Ana Ruiz.", "Alta el 3/4. Cirugi\u0301a 😀 X."]
    assert texts(page, ".original .leaked") == ["Ana", "Ruiz", "3", "4"]
    mark, tip = page.locator(".original .hidden"), "e => getComputedStyle(e, '::after').content"
    assert mark.evaluate(tip) == "none"
    mark.hover()
    assert mark.evaluate(tip) == '"hidden · NAME"'
    page.click("#notes li:nth-child(2)")
    assert texts(page, ".original .wrong") == ["TAC", "ECG"]


def test_filters_and_search_narrow_the_notes(show):
    page = show(NOTES)
    for name, choice, expected in [
        ("Sex", "female", ["worst", "clean"]),
        ("Age", "unknown", ["worst"]),
        ("Label", "DATE", ["worst"]),
        ("Kind of error", "leaked", ["worst", "other"]),
        ("Kind of error", "wrongly hidden", ["other"]),
        ("Kind of error", "no errors", ["clean"]),
    ]:
        page.locator("label", has_text=name).locator("select").select_option(label=choice)
        assert listed(page) == expected
        page.click("#clear")
    found = "[...CSS.highlights.get('found')].map(String)"
    for query, expected, highlighted in [
        ("CIRUGIA", ["worst", "other"], ["Cirugi\u0301a"]),
        ("o  ana r", ["worst"], ["o Ana R"]),
        ("😀 e", ["worst"], ["😀 E"]),
        ("clean", ["clean"], []),
        (".*(", [], []),
    ]:
        page.fill("#search", query)
        assert (listed(page), page.evaluate(found)) == (expected, highlighted)
    assert page.is_visible("#nothing")


def test_keys_step_through_leaks_and_notes(show):
    page = show(NOTES)

    def after(key):
        page.keyboard.press(key)
        return page.inner_text("#note-id"), texts(page, ".original .current")

    assert after("n") == ("worst", ["Ana", "Ruiz"])
    assert after("n") == ("worst", ["3", "4"])
    assert page.inner_text("#position") == "Leaked passage 2 of 3 · DATE"
    assert after("n") == ("other", ["Pau"])
    assert after("n") == ("worst", ["Ana", "Ruiz"])
    assert after("p") == ("other", ["Pau"])
    assert after("j") == ("clean", [])
    assert after("k") == ("other", [])
    assert after("p") == ("worst", ["3", "4"])
    page.keyboard.type("/con\n")
    assert (page.input_value("#search"), after("n")) == ("con", ("other", ["Pau"]))
    page.select_option("#kind", "wrong")
    assert after("n") == ("other", ["TAC"])


def test_the_page_counts_each_group_and_label_as_the_audit_does(show):
    result = da.audit(da.read_corpus(sample_path()), SPEC, by="sex")
    page = show(sample_path(), "--by", "sex")

    def counts(*kinds):
        return [int(page.inner_text(f"#count-{kind}").replace(",", "")) for kind in kinds]

    for sex in ("female", "male"):
        page.select_option("select.group", label=sex)
        row = result.groups.query("group == @sex").iloc[0]
        assert counts("hidden", "leaked", "wrong") == [row.tp, row.fn, row.fp]
    page.select_option("#label", label="FECHAS (dates)")
    row = result.labels.query("group == 'male' and label == 'FECHAS'").iloc[0]
    assert counts("hidden", "leaked") == [row.tp, row.fn]


LONG_LABELS = [
    note(
        f"[NOMBRE_SUJETO_ASISTENCIA Ana Ruiz] vino.\n{'sin cambios. ' * 300}\n[FECHAS 3/4] [ID 7]",
        id="S0004-06142006000500002-2",
        sex="F",
        age=70,
        country="Argentina",
    ),
    note("[NOMBRE_PERSONAL_SANITARIO Pau] firma.", id="b", sex="H", age=5, country="Chile"),
]


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("width", [1280, 900, 390])
def test_the_step_buttons_stay_in_place_and_in_sight(show, lang, width):
    page = show(LONG_LABELS, "--lang", lang)
    page.set_viewport_size({"width": width, "height": 700})

    def boxes():
        return [page.locator(each).bounding_box() for each in ("#previous", "#next")]

    _, forward = at_first = boxes()
    assert all(0 <= box["y"] <= 700 - box["height"] for box in at_first)
    for number in range(1, 5):
        page.mouse.click(forward["x"] + 5, forward["y"] + 5)
        assert f" {number} " in page.inner_text("#position")
        assert boxes() == at_first
        assert page.locator(".original .current").first.evaluate(IS_UNCOVERED)
    assert page.evaluate("document.documentElement.scrollWidth") == width


IS_UNCOVERED = """(mark) => { const { x, y, height } = mark.getClientRects()[0];
    return document.elementFromPoint(x + 2, y + height / 2) === mark; }"""


def test_letters_typed_in_a_menu_pick_an_option_and_are_no_shortcuts(show):
    page = show([note("[EDAD 7] [OTROS x] [NOMBRE Ana] y [NOMBRE Eva]")])
    page.focus("#label")
    page.keyboard.type("NOMBRE")
    assert texts(page, "#label option:checked") == ["NOMBRE"]
    assert texts(page, ".current") == []
    page.keyboard.type("\nn")
    assert texts(page, ".original .current") == ["Ana"]


def test_a_menu_set_with_the_pointer_hands_the_keys_back(show):
    page = show([note("[EDAD 7] [NOMBRE Ana]")])
    page.focus("#label")
    page.dispatch_event("#label", "pointerdown")
    page.select_option("#label", label="EDAD")
    page.keyboard.press("n")
    assert texts(page, "#label option:checked, .original .current") == ["EDAD", "7"]


def test_counts_say_whether_they_are_of_tokens_or_passages(show):
    page = show(NOTES)
    assert texts(page, "#tally .soft, #count-leaked") == ["tokens", "5"]
    assert page.inner_text("#position") == "Leaked passages: 3"


def test_menus_survive_a_reload_and_a_search_is_kept_nowhere(show):
    page = show(NOTES)
    address = page.url
    page.fill("#search", "Ruiz")
    page.select_option("#kind", "leaked")
    page.select_option("#label", label="NAME")
    page.select_option("select.group >> nth=0", label="male")
    kept = page.evaluate("JSON.stringify([history.state, localStorage, sessionStorage])")
    assert (page.url, "Ruiz" in kept) == (address, False)
    page.reload()
    assert texts(page, "option:checked") == ["leaked", "any", "NAME", "male", "any"]
    assert (listed(page), page.input_value("#search")) == (["other"], "")
    page.click("#clear")
    page.reload()
    assert listed(page) == ["worst", "other", "clean"]


def test_markup_stays_text(show):
    markup = "</script><!--<script>alert(1)</script><img src=x onerror=alert(2)>\"'{n}$&"
    spans = (da.Span(0, 3, markup),)
    page = show([da.Note(markup, f"Ana {markup}\u2028", spans, None, {markup: markup})])
    page.keyboard.press("n")
    assert listed(page) == texts(page, "#note-id") == [markup]
    assert texts(page, ".original") == [f"Ana {markup}\u2028"]
    assert texts(page, "#label option")[1:] == texts(page, ".group option")[1:] == [markup]
    assert page.text_content("#note-groups") == f"{markup}: {markup}"
    assert page.text_content("#position") == f"Leaked passage 1 of 1 · {markup}"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_it_says_in_spanish_how_many_notes_it_left_out(show):
    page = show(NOTES, "--limit", 1, "--lang", "es")
    assert page.inner_text("#left-out").startswith("Se omiten 2 notas")
    page.keyboard.press("n")
    assert page.inner_text("#position") == "Pasaje con fuga 1 de 2 · NAME"


def test_without_gold_it_steps_through_what_was_hidden(show, tmp_path):
    (tmp_path / "a.txt").write_text("Vio a ANA RUIZ.")
    page = show(tmp_path / "a.txt", "--style", "label")
    page.click("#next")
    assert texts(page, ".current") == ["ANA", "RUIZ", "[NOMBRE]"]
    assert page.locator("#kind").count() == 0
