"""The shipped templates, name lists and made-up papers."""

import re
import unicodedata
from random import Random

import phonenumbers
import pytest
from stdnum.ar import dni as ar_dni
from stdnum.cl import rut
from stdnum.es import dni, nie
from stdnum.mx import curp
from stdnum.pe import cui
from text_to_num import text2num

import deid_audit as da
from benchmarks.probe_lists import frequency_rows
from deid_audit.core import folded
from deid_audit.probing.name_lists import origin_lists, probe_lists
from deid_audit.probing.patients import Age, countries, draw_papers
from deid_audit.probing.templates import (
    DATA,
    NAME_SLOTS,
    Slot,
    position_frames,
    read_templates,
    shipped_templates,
)
from deid_audit.surrogates import Text, parse
from tests.conftest import ROOT

LONG = 6


def sequences(text):
    words = re.findall(r"[^\W\d_]+", folded(text))
    return {" ".join(words[start : start + LONG]) for start in range(len(words) - LONG + 1)}


def wordings(template):
    """For a man and for a woman, with the slots left out."""
    kept = [each for each in template.segments if not isinstance(each, Slot)]
    for sex in ("male", "female"):
        yield "".join(each.text if hasattr(each, "text") else getattr(each, sex) for each in kept)


def outside_markup(text):
    nodes = (node for line in text.splitlines() for node in parse(line))
    return " ".join(node.text for node in nodes if isinstance(node, Text))


def other_texts(source):
    if source == "augmentation":
        files = (ROOT / "deid_audit/training/augmentation/data").iterdir()
        texts = [file.read_text(encoding="utf-8") for file in files]
        return [*texts, *map(outside_markup, texts)]
    texts = []
    for file in (ROOT / "corpora" / source).glob("*.jsonl"):
        for note in da.read_corpus(file):
            hidden = {at for span in note.spans for at in range(span.start, span.end)}
            texts += [note.text, "".join(c for at, c in enumerate(note.text) if at not in hidden)]
    return texts


@pytest.mark.parametrize("source", ["augmentation", "sample", "freetext"])
def test_templates_share_no_long_word_sequence_with_the_taggers_material(source):
    templates = [*shipped_templates(), *(each for pair in position_frames() for each in pair)]
    ours = set().union(*(sequences(text) for each in templates for text in wordings(each)))
    theirs = set().union(*map(sequences, other_texts(source)))
    assert min(len(ours), len(theirs)) > 1000
    assert sorted(ours & theirs) == []


def test_there_are_a_hundred_distinct_templates_in_prose_and_in_forms():
    templates = shipped_templates()
    texts = [next(wordings(each)) for each in templates]
    assert all(each.slots & NAME_SLOTS for each in templates)
    assert len({frozenset(sequences(text)) for text in texts}) >= 100
    forms = sum(text.count("\n") > 1 for text in texts)
    assert min(forms, len(texts) - forms) >= 40


def test_every_list_is_long_enough_and_keeps_the_sexes_apart():
    assert " ".join(origin_lists()) == (
        "castilian catalan basque galician latin-american andean-and-mapuche maghrebi "
        "west-african romanian slavic chinese south-asian"
    )
    for names in probe_lists().values():
        assert min(len(names.female), len(names.male)) >= 45
        assert len(names.surnames) >= 140
        assert all(len(set(e)) == len(e) for e in (names.female, names.male, names.surnames))
        assert not set(names.female) & set(names.male)
    for file in DATA.iterdir():
        assert unicodedata.is_normalized("NFC", file.read_text(encoding="utf-8"))


def test_common_and_rare_names_are_so_in_the_population_register(shared_data):
    rows = {(row.level, row.part): row for row in frequency_rows(shared_data)}
    for part in ("female", "male", "surnames"):
        assert rows["common", part].least > 10 * rows["rare", part].most


@pytest.mark.parametrize(
    ("country", "is_valid"),
    [
        ("spain", lambda number: dni.is_valid(number.replace(".", ""))),
        ("spain-nie", nie.is_valid),
        ("argentina", ar_dni.is_valid),
        ("chile", rut.is_valid),
        ("colombia", lambda number: re.fullmatch(r"\d{8}|1\d{9}", number.replace(".", ""))),
        ("mexico", curp.is_valid),
        ("peru", cui.is_valid),
    ],
)
def test_papers_are_well_formed(country, is_valid):
    random, region = Random(0), countries()[country]["region"]
    for _ in range(100):
        papers = draw_papers(country, "female", random)
        assert is_valid(papers.id)
        phone = phonenumbers.parse(papers.phone, region)
        assert phonenumbers.is_valid_number_for_region(phone, region)
        assert not set(papers.address) & set("#%{}")


def test_a_curp_gives_its_holders_sex():
    for sex, letter in (("female", "F"), ("male", "M")):
        assert curp.get_gender(draw_papers("mexico", sex, Random(1)).id) == letter


def test_ages_in_words_read_back():
    for years in range(2, 96):
        words = Age(years, 2, 2, "words").number
        assert text2num(re.sub(r"[uú]n$", "uno", words), "es") == years


@pytest.mark.parametrize("markup", ["{?|a|b}", "{1..9}", "[FECHAS {a|b}]", "{date}", "}"])
def test_a_probes_template_holds_nothing_drawn_or_unknown(tmp_path, markup):
    (path := tmp_path / "templates.txt").write_text(f"{{name}} {markup}", encoding="utf-8")
    with pytest.raises(da.InputError, match="line 1, column 8: "):
        read_templates(path)
