import os
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from random import Random

import pytest

from deid_audit import AuditWarning, InputError, read_corpus
from deid_audit.core import folded
from deid_audit.surrogates import Text, expand, parse
from deid_audit.training.augmentation import augment
from deid_audit.training.augmentation.descriptions import feminine, plural
from deid_audit.training.augmentation.grammar import Grammar, rules
from deid_audit.training.augmentation.slots import SlotFiller
from tests.conftest import ROOT
from tests.support.markup import covered, note

NAME = "NOMBRE_SUJETO_ASISTENCIA"
# So many words in a row, shared with an evaluation corpus, would be more than a stock phrase.
SHARED_WORDS = 6


def corpus(name=NAME, date="FECHAS", size=40):
    marked = (
        f"Nombre: [{name} Ana Ruiz].\nAlta: [{date} 3/5/2020].\nLa paciente toleró bien la dieta."
    )
    return [note(marked, id=f"n{number}", patient_id=f"p{number}") for number in range(size)]


@cache
def extra():
    return augment(corpus(size=250), seed=0)


def labelled(label):
    return [text for each in extra() for text in covered(each.text, spans_of(each, label))]


def spans_of(each, label):
    return [span for span in each.spans if span.label == label]


def test_the_extra_notes_have_fresh_ids_and_clean_spans():
    notes = [*corpus(), note(f"Vino [{NAME} Eva].", id="augmented-1")]
    added = augment(notes, seed=0)
    assert max(Counter(each.id for each in (*notes, *added)).values()) == 1
    for each in added:
        edges = [edge for span in each.spans for edge in (span.start, span.end)]
        assert edges == sorted(edges)
        assert all(text == text.strip() for text in covered(each.text, each.spans))


def test_the_seed_alone_decides_the_notes():
    assert augment(corpus(size=3), seed=1) != augment(corpus(size=3), seed=2)
    script = (
        "from tests.training.test_augmentation import *;"
        "print(ascii([each.text for each in augment(corpus(size=10), seed=1)]))"
    )
    other = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONHASHSEED": "7"},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    assert other.stdout.strip() == ascii([each.text for each in augment(corpus(size=10), seed=1)])


@pytest.mark.parametrize(
    ("label", "pattern"),
    [
        ("ID_SUJETO_ASISTENCIA", r"[A-Z]{4}\d{6}[HM][A-Z]{5}\d\d"),
        ("ID_SUJETO_ASISTENCIA", r"\d\d?\.\d{3}\.\d{3}-[\dK]"),
        ("CALLE", r"(Carrera|Cra\.?) \d+\w? # ?\d+-\d+.*"),
        ("FECHAS", r"\d+ de \w+ del \d{4}"),
        ("EDAD_SUJETO_ASISTENCIA", r"\d+ (días|meses)"),
        (NAME, r".*(Quispe|Mamani|Condori).*"),
        (NAME, r".*(Diallo|Ndiaye|Mohamed|Fátima|Youssef|Zhang|Wang).*"),
        (NAME, r"[a-z]+ [a-z]+ [a-z]+"),
        (NAME, r"[A-Z]+ [A-Z]+, [A-Z]+"),
        (NAME, r"([A-Z]\.){3}"),
        (NAME, r"\w+, [A-Z]\."),
        (NAME, r"(?i).*Abd [ae]l-\w+.*"),
        ("ID_SUJETO_ASISTENCIA", r"raza \w+"),
        ("PROFESION", r"\w+ \w+ \w+ \w+ \w+"),
        ("HOSPITAL", r"H[A-Z]{2,4}"),
        ("INSTITUCION", r"(\w+ ){7,}\w+"),
        ("IDENTIF_VEHICULOS_NRSERIE_PLACAS", r"\d{4}[ -]?[A-Z]{3}"),
        ("DIREC_PROT_INTERNET", r"\d+(\.\d+){3}"),
        ("EDAD_SUJETO_ASISTENCIA", r"(?i)\d+ (anys|urte\w*)"),
    ],
)
def test_it_writes_identifiers_of_many_kinds(label, pattern):
    assert any(re.fullmatch(pattern, text) for text in labelled(label))


def test_it_writes_in_one_case_and_without_accents():
    texts = [each.text for each in extra() if len(each.text) > 300]
    for absent in ("[A-Z]", "[a-z]", "(?i)[áéíóú]"):
        assert 0.08 < sum(not re.search(absent, text) for text in texts) / len(texts) < 0.5


@pytest.mark.parametrize(
    "pattern",
    ["(?i)escala de ", "Apgar|Barthel", "Sintrom|Nolotil|Adiro|Ventolin", r"\d mg", r"\bTA \d+/"],
)
def test_hard_negatives_stay_unmarked(pattern):
    matches = [(each, match) for each in extra() for match in re.finditer(pattern, each.text)]
    assert matches
    for each, match in matches:
        assert not any(span.start < match.end() and match.start() < span.end for span in each.spans)


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?:NPH|Lantus|[Pp]auta) (\d+-\d+-\d+)",
        r"\b(PZA\.? \d\.?\d)\b",
        r", (NO ESPECIFICAD[AO])",
        r"(?i)\b([AVN]\. (?:Femoral|Porta|Cubital|Radial|Cava|Safena|Facial|Mediano))",
        r"(?i)\b(\d\d\+\d) sem",
    ],
)
def test_clinical_shorthand_stays_unmarked(pattern):
    matches = [(each, match) for each in extra() for match in re.finditer(pattern, each.text)]
    assert matches
    for each, match in matches:
        start, end = match.span(1)
        assert not any(span.start < end and start < span.end for span in each.spans)


def test_referrals_in_capitals_come_with_and_without_identifiers():
    dental = [each for each in extra() if re.search(r"\b(PZA|DTE|PIEZA)\.? \d", each.text)]
    assert 0.5 < sum(bool(each.spans) for each in dental) / len(dental) < 0.9


@pytest.mark.parametrize("pattern", [r"\w\n\w", r"\w\r\n\w", r"[a-z][?_][a-z]", r"\w , \w"])
def test_ways_of_typing_reach_into_names(pattern):
    assert any(re.search(pattern, text) for text in labelled(NAME))


def test_names_go_into_the_corpus_own_sentences():
    assert any(
        each.text[span.end :].startswith(" toleró bien la dieta")
        for each in extra()
        for span in spans_of(each, NAME)
    )


def test_every_line_of_the_grammar_can_be_written():
    rng = Random(0)
    grammar = Grammar(rng, SlotFiller(rng).fill, female=True)
    for line in (line for lines in rules().values() for line in lines):
        for _ in range(5):
            text = "".join(part.text for part in grammar.write(line) if part.label is None)
            assert not re.search("[{}|]", text), line


def written(line, times=200):
    rng = Random(0)
    grammar = Grammar(rng, SlotFiller(rng).fill, female=True)
    return [grammar.write(line) for _ in range(times)]


def test_a_rule_with_a_subkind_writes_one_span():
    for parts in written("{street}"):
        assert [part.label for part in parts] == ["street"]


def test_the_time_of_a_timestamp_stays_outside_its_date():
    marked = [part.text for parts in written("{about_stamps}") for part in parts if part.label]
    assert any(re.fullmatch(r"\d{4}-\d\d-\d\d", text) for text in marked)
    assert not any(re.search(r"\d:\d", text) for text in marked)


def test_a_preposition_joins_the_article_of_a_slot():
    texts = ["".join(part.text for part in parts) for parts in written("{?|de|a} {area}")]
    assert {text.split()[0] for text in texts} == {"de", "del", "a", "al"}
    assert not any(text.startswith(("de el ", "a el ")) for text in texts)


@pytest.mark.parametrize(
    "forms",
    [
        "alemán alemana alemanes",
        "francés francesa franceses",
        "marroquí marroquí marroquíes",
        "andaluz andaluza andaluces",
        "español española españoles",
        "belga belga belgas",
        "soldador soldadora soldadores",
    ],
)
def test_descriptions_are_inflected(forms):
    word, *others = forms.split()
    assert [feminine(word), plural(word)] == others


def test_some_identifiers_are_glued_to_the_word_before():
    assert any(
        re.fullmatch(r"[a-z][A-Z\d]", each.text[span.start - 1 : span.start + 1])
        for each in extra()
        for span in each.spans
    )


def test_names_are_the_commonest_identifier():
    counts = Counter(span.label for each in extra()[100:] for span in each.spans)
    assert counts.most_common(1)[0][0] == NAME


class TestOtherLabels:
    def test_they_are_used_and_kinds_without_one_are_left_out(self):
        with pytest.warns(AuditWarning, match="adds none of them: .*phone"):
            added = augment(corpus("PER", "DATE"), seed=0)
        assert {span.label for each in added for span in each.spans} == {"PER", "DATE"}
        assert not any("@" in each.text for each in added)

    @pytest.mark.parametrize("label", ["GENERO", "NHC", "DOMICILIO"])
    def test_a_spanish_hospitals_labels_are_known(self, label):
        with pytest.warns(AuditWarning, match="adds none of them"):
            added = augment(corpus("PACIENTE", label), seed=0)
        made_up = added[len(corpus("PACIENTE", label)) :]
        assert {span.label for each in made_up for span in each.spans} == {"PACIENTE", label}

    def test_a_single_catch_all_label_marks_every_direct_identifier(self):
        added = augment(corpus("UNLABELLED", "UNLABELLED"), seed=0)
        assert {span.label for each in added for span in each.spans} == {"UNLABELLED"}
        hidden = "".join(text for each in added for text in covered(each.text, each.spans))
        assert hidden.count("@") == sum(each.text.count("@") for each in added) > 0

    def test_without_a_label_for_names_it_refuses(self):
        with pytest.raises(InputError, match=r"has AAA, BBB\); call it NAME"):
            augment(corpus("AAA", "BBB"), seed=0)


def word_runs(text):
    words = re.findall(r"[^\W\d]+|\0", folded(text))
    runs = (words[first : first + SHARED_WORDS] for first in range(len(words) - SHARED_WORDS + 1))
    return {" ".join(run) for run in runs if "\0" not in run}


@cache
def template_runs():
    """Each rule's runs of its own words. Joined at random, rules can give any stock phrase."""
    rng, runs = Random(0), {name: set() for name in rules()}
    for name, lines in rules().items():
        for line in dict.fromkeys(lines):
            for _ in range(1 + 25 * line.count("|")):
                parts = expand(parse(line), rng, lambda slot: [Text(" \0 ")], lambda _: True)
                runs[name] |= word_runs("".join(part.text for part in parts))
    return runs


@pytest.mark.parametrize("file", ["sample/notes", "freetext/tuning", "freetext/heldout"])
def test_the_templates_share_no_long_run_of_words_with_the_evaluation_notes(file):
    notes = read_corpus(ROOT / "corpora" / f"{file}.jsonl")
    assert sum(map(len, template_runs().values())) > 2_000
    theirs = set().union(*(word_runs(each.text) for each in notes))
    # Only our rules' names, so that a failure shows no words of the held-out notes.
    sharing = [name for name, runs in template_runs().items() if runs & theirs]
    assert sharing == []
