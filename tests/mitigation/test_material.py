"""The new material in decoded notes: where it comes from, and that it leaves nothing unmarked."""

import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import deid_audit as da
from deid_audit.core import Corpus, folded, is_synthetic, source_ids
from deid_audit.identifiers import read_age
from deid_audit.mitigation.notes.embedding import embed
from deid_audit.mitigation.notes.hardness import FirstModel
from deid_audit.mitigation.notes.material import Offer, chosen
from deid_audit.mitigation.notes.passages import outline, read_sources, without_spans
from deid_audit.surrogates import Text
from tests.support.clinic import AGE, PATIENT, TOPICS, clinic
from tests.support.markup import covered, note

pytestmark = pytest.mark.filterwarnings("ignore::deid_audit.AuditWarning")

SMALL_NAMES = ("Xkuxa Qoxko", "Qaxku Xoqxa", "Kuxqo Xaxqu")


@pytest.fixture(autouse=True)
def _few_sentences(monkeypatch):
    monkeypatch.setattr("deid_audit.mitigation.notes.decoding._MOST", 20)
    monkeypatch.setattr("deid_audit.mitigation.notes.hardness._STEPS", 5)


def wards(name_label="NAME"):
    """Three notes of the ward `small`, whose names no list holds, and 23 of `large`."""
    rng = Random(0)
    small = [
        note(f"Llega [{name_label} {name}] con otalgia desde anoche.", f"s{n}", ward="small")
        for n, name in enumerate(SMALL_NAMES)
    ]
    large = [
        note(
            f"Ficha nueva del archivo.\nFirmó [{name_label} {rng.choice(('Pedro', 'Lucía'))} Soto] "
            "el impreso zanahoria del quirófano.",
            f"l{number}",
            ward="large",
        )
        for number in range(23)
    ]
    return Corpus([*small, *large])


def new_notes(folder, notes, by="ward", **options):
    da.rebalance(notes, by, folder / "new.jsonl", method="smote", **options)
    return list(filter(is_synthetic, da.read_corpus(folder / "new.jsonl")))


def unmarked(made):
    return folded(" ".join(without_spans(each.text, each.spans) for each in made))


def test_another_groups_sentence_gets_this_groups_names(tmp_path):
    made = new_notes(tmp_path, wards())
    signed = [
        folded(each.text[span.start : span.end])
        for each in made
        for span in each.spans
        if re.match(r"el impreso zanahoria", folded(each.text[span.end :]))
    ]
    assert len(signed) >= 20
    # Those that are spliced from the group's own have their letters.
    assert 0.25 < np.mean([bool(re.search("x.*x|q[^u]|xk", name)) for name in signed]) < 0.8
    assert not {"pedro soto", "lucia soto"} & set(signed)
    # Splicing so few names now and then gives one of them back.
    assert np.isin(signed, [*map(folded, SMALL_NAMES)]).mean() < 0.1
    assert all(any(source.startswith("l") for source in source_ids(each)) for each in made)


def test_no_real_name_is_left_unmarked(tmp_path):
    words = set(re.findall(r"\w+", unmarked(new_notes(tmp_path, wards()))))
    assert {"otalgia", "zanahoria"} <= words
    assert not words & {"pedro", "soto", *folded(" ".join(SMALL_NAMES)).split()}


def test_templates_bring_new_words_under_the_corpus_own_labels(tmp_path):
    made = new_notes(tmp_path, wards())
    assert {span.label for each in made for span in each.spans} == {"NAME"}
    assert len(set(unmarked(made).split())) > 10 * len(set(unmarked(wards()).split()))
    # The corpus has no label for it, so it would have stood unmarked.
    assert "@" not in unmarked(made)


def test_without_a_label_for_names_nothing_is_made_up(tmp_path):
    with pytest.warns(da.AuditWarning, match="no made-up sentences"):
        made = new_notes(tmp_path, wards("ZZ"))
    assert "zanahoria" in unmarked(made)
    assert len(set(unmarked(made).split())) < 3 * len(set(unmarked(wards()).split()))


def test_new_sentences_of_children_have_childrens_ages(tmp_path):
    real = clinic()
    made = new_notes(tmp_path, real, "age", age_bands="18")
    texts = [text for n in made for text in covered(n.text, [s for s in n.spans if s.label == AGE])]
    years = [age.least for text in texts if (age := read_age(text))]
    assert len(years) > 3 * len(made)
    assert np.mean(np.array(years) < 18) > 0.95


def test_a_group_that_types_in_capitals_gets_mostly_capitals(tmp_path):
    notes = [replace(n, text=n.text.upper()) if n.id[0] == "s" else n for n in wards()]
    shares = [
        np.mean([sum(map(str.isupper, n.text)) > sum(map(str.islower, n.text)) for n in made])
        for made in (new_notes(tmp_path, notes), new_notes(tmp_path, wards()))
    ]
    assert shares[0] > 0.6 > 0.4 > shares[1]


def test_the_sample_takes_the_sentences_that_match_it():
    adults = Corpus([each for each in clinic() if "topic" in each.attributes])
    vectors = embed([outline(source) for source in read_sources(adults, None)], "tfidf", seed=0)
    sentences = [
        [Text(f"Vemos {word} y {words[0]}.")] for words in TOPICS.values() for word in words
    ]
    topics = np.array([each.attributes["topic"] for each in adults])
    samples = np.array([vectors.notes[topics == topic].mean(axis=0) for topic in TOPICS])
    taken = chosen(samples, [[Offer(sentences, 8, (), 0.0)]] * 2, vectors)
    for (offer,), words in zip(taken, TOPICS.values(), strict=True):
        assert {parts[0].text.split()[1] for parts in offer.sentences} == set(words)


def test_the_sentences_that_a_first_model_gets_wrong_are_kept(monkeypatch):
    monkeypatch.setattr("deid_audit.mitigation.notes.hardness._STEPS", 80)
    learnt = [Text("Firmó "), Text("Pedro Soto", "NAME"), Text(" el impreso zanahoria.")]
    new = [Text("Firmó el "), Text("impreso zanahoria", "NAME"), Text(" del quirófano.")]
    offers = [Offer([learnt, new, learnt, new], 1, (), 0.0), Offer([learnt], 3, (), 0.0)]
    kept = FirstModel(list(wards()), seed=0).hardest(offers)
    assert [offer.sentences for offer in kept] == [[new, new], [learnt]]


def unannotated(ward):
    text = "La paciente, doña Remedios Quintanilla Bravo, refiere pesadez abdominal tras {}."
    return [
        note(text.format(meal), f"s{n}", ward=ward) for n, meal in enumerate(("cenar", "comer"))
    ]


def test_unannotated_notes_lend_their_sentences_with_other_names_marked(tmp_path):
    notes = [replace(n, spans=tuple(replace(s, label=PATIENT) for s in n.spans)) for n in wards()]
    made = new_notes(tmp_path, notes, unannotated=unannotated("small"))
    assert unmarked(made).count("pesadez abdominal") >= len(made)
    assert "quintanilla" not in unmarked(made)
    # Their ids are those of annotated notes, which they must not be taken for.
    assert any(source.startswith("unannotated") for source in source_ids(made[0]))
    of_others = new_notes(tmp_path, notes, unannotated=unannotated("large"))
    assert "pesadez abdominal" not in unmarked(of_others)


def test_unannotated_notes_need_groups_and_a_method_that_uses_them(tmp_path):
    with pytest.raises(da.InputError, match=r"--unannotated: .* no attribute 'ward'"):
        new_notes(tmp_path, wards(), unannotated=[note("Sin cambios.")])
    with pytest.raises(da.InputError, match="is for the methods mcrage, smote and random"):
        da.rebalance(
            wards(),
            "ward",
            tmp_path / "x.jsonl",
            method="duplicate",
            unannotated=unannotated("small"),
        )


def test_a_slip_of_typing_does_not_move_a_note_to_another_country(tmp_path, monkeypatch):
    def mistyped(parts, *_, **__):
        return [Text(part.text.replace("Colombia", "Colmbia"), part.label) for part in parts]

    monkeypatch.setattr("deid_audit.mitigation.notes.decoding.restyled", mistyped)
    form = "Nombre: [NAME Ana Soto]\nLocalidad: [TERRITORIO Soacha]\nPaís: [PAIS {}]"
    notes = [note(form.format(each), f"n{n}") for n, each in enumerate(["Colombia", *["Perú"] * 4])]
    made = new_notes(tmp_path, notes, "country")
    assert ["País: Colombia" in each.text for each in made] == [True] * 3
