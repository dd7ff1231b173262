"""Every arm that rebalances notes against one contract, then what sets the arms apart."""

import json
import re
from collections import Counter

import numpy as np
import pytest

import deid_audit as da
from deid_audit.core import Corpus, is_synthetic, source_ids
from deid_audit.groups import AgeBands, GroupSettings, assign_groups
from deid_audit.identifiers import read_age
from deid_audit.mitigation.arms import ARMS, note_rebalancer
from deid_audit.mitigation.notes.embedding import embed
from deid_audit.mitigation.notes.passages import outline, read_sources
from deid_audit.mitigation.notes.rebalancing import NoteRebalancer
from deid_audit.mitigation.notes.story import StoryDecoder
from deid_audit.training import refuse_shared, split_by_patient
from tests.support.clinic import AGE, COUNTRY, PATIENT, SEX, TOPICS, clinic, visit
from tests.support.markup import covered, note, record

ALL_METHODS = [name for name, arm in ARMS.items() if isinstance(arm.notes, NoteRebalancer)]
ADDING = [method for method in ALL_METHODS if method != "none"]
DECODING = [method for method in ALL_METHODS if ARMS[method].decodes]


@pytest.fixture(scope="module", autouse=True)
def _brief_diffusion():
    brief = {"train_steps": 300, "timesteps": 25, "width": 48, "batch_size": 64}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("deid_audit.mitigation.samplers._DIFFUSION", brief)
        patch.setattr("deid_audit.mitigation.notes.decoding._MOST", 10)
        patch.setattr("deid_audit.mitigation.notes.hardness._STEPS", 5)
        yield


@pytest.fixture(scope="module")
def real():
    return clinic()


@pytest.fixture(scope="module")
def arms(real, _brief_diffusion):
    return {method: rebalance_notes(real, "age", method) for method in ALL_METHODS}


@pytest.fixture(scope="module")
def stories(real, _brief_diffusion):
    """The arms without their new sentences and their ways of typing."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("deid_audit.mitigation.notes.decoding._MOST", 0)
        patch.setattr(
            "deid_audit.mitigation.notes.decoding.restyled", lambda parts, *_, **__: parts
        )
        return {method: rebalance_notes(real, "age", method) for method in ADDING}


def rebalance_notes(notes, by, method, age_bands="0-17,18-44,45-64,65+", **options):
    corpus = notes if isinstance(notes, Corpus) else Corpus(notes)
    settings = GroupSettings.checked(by=by, age_bands=age_bands)
    return note_rebalancer(method).rebalance(corpus, settings, **options)


def new_notes(result):
    return list(filter(is_synthetic, result.corpus))


def groups(corpus, *names, bands=(18, 45, 65)):
    return assign_groups(corpus, [names], AgeBands(bands)).groupings[0].of_note


def texts(of, label):
    return covered(of.text, [span for span in of.spans if span.label == label])


def test_none_adds_nothing(real, arms):
    assert list(arms["none"].corpus) == list(real)
    assert not arms["none"].cells["synthetic"].any()


@pytest.mark.parametrize("method", ADDING)
def test_real_notes_come_first_and_groups_end_equal(real, arms, method):
    result = arms[method]
    assert list(result.corpus)[: len(real)] == list(real)
    assert Counter(groups(result.corpus, "age")) == {
        "0-17": 40,
        "18-44": 40,
        "65+": 40,
        "unknown": 2,
    }
    assert result.cells[["group", "real", "synthetic"]].to_numpy().tolist() == [
        ["0-17", 12, 28],
        ["18-44", 40, 0],
        ["65+", 4, 36],
        ["unknown", 2, 0],
    ]
    assert ["65+ (4)" in str(each) for each in result.warnings] == [True]


@pytest.mark.parametrize("method", ADDING)
def test_a_new_note_names_its_sources_and_the_first_is_of_its_group(arms, method):
    corpus = arms[method].corpus
    group = dict(zip((each.id for each in corpus), groups(corpus, "age"), strict=True))
    for made in new_notes(arms[method]):
        assert made.attributes["synthetic"] is True
        assert group[source_ids(made)[0]] == group[made.id]
        # Each real note has a sentence with a number of its own.
        reused = {each.id for each in corpus if f"muestra {each.id} " in made.text.lower()}
        assert reused <= set(source_ids(made))


@pytest.mark.parametrize("method", ADDING)
def test_spans_cover_the_identifiers_exactly(stories, method):
    for made in new_notes(stories[method]):
        form = dict(line.split(": ") for line in made.text.splitlines()[:4])
        assert texts(made, PATIENT)[0] == form["Nombre"]
        assert texts(made, "ID_SUJETO_ASISTENCIA") == [form["NHC"]]
        assert texts(made, COUNTRY) == [form["País"]]
        assert all(map(read_age, texts(made, AGE)))
        unmarked = made.text
        for span in reversed(made.spans):
            unmarked = unmarked[: span.start] + "_" + unmarked[span.end :]
        assert not {"años", "meses", "días", "madre", "Niña"} & set(unmarked.split())


@pytest.mark.parametrize("method", ADDING)
def test_an_infant_keeps_an_infants_age(real, stories, method):
    infants = {each.id for each in real if "meses" in "".join(texts(each, AGE)[:1])}
    made = [each for each in new_notes(stories[method]) if source_ids(each)[0] in infants]
    assert made
    assert all(read_age(age).most < 2 for each in made for age in texts(each, AGE))


@pytest.mark.parametrize("method", DECODING)
def test_lent_passages_fit_the_patient(stories, method):
    for made in new_notes(stories[method]):
        is_female = texts(made, SEX)[0] in ("Niña", "Mujer")
        assert ("El paciente" if is_female else "La paciente") not in made.text
        full, *later = texts(made, PATIENT)
        assert set(later) <= {full.split()[0]}
        now, *earlier = (read_age(age).least for age in texts(made, AGE))
        assert all(age <= now for age in earlier)
        assert ("lactancia" in made.text) <= (now < 2)
    assert any(len(source_ids(made)) > 2 for made in new_notes(stories[method]))


def test_duplicates_are_copies_and_surrogates_are_not(real, arms):
    by_id = {each.id: each for each in real}
    copies = Counter(source_ids(made)[0] for made in new_notes(arms["duplicate"]))
    assert set(copies.values()) == {2, 3, 9}
    for method, is_same in (("duplicate", True), ("surrogates", False)):
        for made in new_notes(arms[method]):
            source = by_id[source_ids(made)[0]]
            assert (texts(made, PATIENT) == texts(source, PATIENT)) is is_same
            assert [span.label for span in made.spans] == [span.label for span in source.spans]
            assert texts(made, SEX) == texts(source, SEX)


@pytest.mark.parametrize("method", ADDING)
def test_the_seed_decides_everything(real, arms, method):
    digests = [rebalance_notes(real, "age", method, seed=seed).corpus.sha256() for seed in (0, 1)]
    assert arms[method].corpus.sha256() == digests[0] != digests[1]


def test_the_sample_decides_the_story(real):
    adults = [
        note for note, group in zip(real, groups(real, "age"), strict=True) if group == "18-44"
    ]
    outlines = [outline(source) for source in read_sources(Corpus(adults), None)]
    vectors = embed(outlines, "tfidf", seed=0)
    decoder = StoryDecoder(outlines, vectors.notes, vectors.passages)
    about = {topic: [each.attributes["topic"] == topic for each in adults] for topic in TOPICS}

    def topics(sample):
        _, passages = decoder.decode(sample)
        text = "".join(passage.text for passage in passages)
        return {topic: sum(map(text.count, words)) for topic, words in TOPICS.items()}

    eye, kidney = (vectors.notes[about[topic]].mean(axis=0) for topic in ("eye", "kidney"))
    assert topics(eye)["eye"] > 3 * topics(eye)["kidney"]
    assert topics(kidney)["kidney"] > 3 * topics(kidney)["eye"]
    assert decoder.decode(eye) == decoder.decode(eye.copy())
    frames = [decoder.decode(vector)[0].note for vector in vectors.notes]
    assert [each.id for each in frames] == [each.id for each in adults]


def test_an_age_phrase_dates_sentences_that_had_no_age(stories):
    text = "\n".join(made.text for made in new_notes(stories["smote"]))
    age = r"los [\w ]+ (?:años|meses|días|medio)"
    assert re.search(rf"\bA {age},? se revisa \w+ y", text)
    assert re.search(rf"\bSe revisa \w+ y \w+ ahora a {age}\.", text)


def test_a_template_is_not_repeated(stories):
    assert {made.text.count("fue tratada por") for made in new_notes(stories["smote"])} == {1}


def test_the_profile_tells_notes_with_the_same_words_apart():
    told = "Nombre: [NAME Ana]\nAcude a la consulta con [{}] por dolor abdominal."
    kinds = ("FAMILY madre", "FAMILY tía", "DATE 2/3/2020")
    corpus = Corpus(note(told.format(each), id=each) for each in kinds)
    mother, aunt, date = embed(list(map(outline, read_sources(corpus, None))), "tfidf", 0).notes
    assert np.allclose(mother, aunt)
    assert not np.allclose(mother, date)


@pytest.mark.parametrize("method", DECODING)
def test_each_cell_gets_samples_of_its_own(method):
    rng = np.random.default_rng(0)
    cells = [rng.normal(centre, 0.3, (size, 3)) for centre, size in ((-2, 60), (0, 60), (2, 15))]
    samples = note_rebalancer(method).drafter.sampler(cells, [200, 0, 200], 0)
    assert [len(each) for each in samples] == [200, 0, 200]
    assert samples[0].mean() == pytest.approx(-2, abs=0.3)
    assert samples[2].mean() == pytest.approx(2, abs=0.3)


def test_an_encoder_can_embed_the_notes(tmp_path):
    from tests.support.tiny_models import save_encoder

    spec = f"hf:{save_encoder(tmp_path / 'encoder')}"
    small = Corpus(visit(number, f"{age} años") for number, age in enumerate((5, 7, 9, *[30] * 7)))
    by_encoder, by_words = (
        rebalance_notes(small, "age", "random", embedding=each) for each in (spec, "tfidf")
    )
    assert len(new_notes(by_encoder)) == 4
    assert by_encoder.corpus.sha256() != by_words.corpus.sha256()


@pytest.mark.parametrize("by", [["sex", "country"], [("sex", "country")], "sex,country"])
def test_cells_are_the_product_of_all_attributes(by):
    people = [(True, "Chile")] * 5 + [(False, "Chile")] * 2 + [(True, "Perú")]
    corpus = [
        visit(n, female=female, country=country) for n, (female, country) in enumerate(people)
    ]
    result = rebalance_notes(corpus, by, "smote")
    expected = {"female,Chile": 5, "male,Chile": 5, "female,Perú": 5}
    assert Counter(groups(result.corpus, "sex", "country")) == expected
    assert "no note in 1 cell, so none is added there: (male, Perú)" in str(result.warnings[0])


def test_a_table_reaches_the_new_notes_and_a_stated_age_follows_the_text(tmp_path, write_jsonl):
    ages = (5, 7, *[30] * 12)
    corpus = [visit(number, f"{age} años", edad=age) for number, age in enumerate(ages)]
    rows = "".join(f"{each.id},{age},w{age}\n" for each, age in zip(corpus, ages, strict=True))
    (tmp_path / "groups.csv").write_text("id,age,ward\n" + rows)
    path = write_jsonl("notes.jsonl", map(record, corpus))
    result = rebalance_notes(
        da.read_corpus(path, groups=tmp_path / "groups.csv"), "age", "surrogates"
    )
    written = [int(read_age(texts(made, AGE)[0]).least) for made in new_notes(result)]
    assert set(written) - {5, 7}
    assert [made.attributes["edad"] for made in new_notes(result)] == written
    rows = [result.corpus.table.by_note[made.id] for made in new_notes(result)]
    assert [int(row["age"]) for row in rows] == written
    assert {row["ward"] for row in rows} == {"w5", "w7"}


def test_a_new_age_stays_in_the_users_band():
    corpus = [visit(n, f"{age} años") for n, age in enumerate((4, 5, *[40] * 20))]
    result = rebalance_notes(corpus, "age", "smote", age_bands="4,6,40")
    assert Counter(groups(result.corpus, "age", bands=(4, 6, 40))) == {"4-5": 20, "40+": 20}


@pytest.mark.parametrize("method", ["surrogates", "smote"])
def test_no_note_is_judged_on_what_its_model_has_seen(arms, method):
    train, dev = split_by_patient(list(arms[method].corpus), seed=0, share=0.8)
    assert not any(map(is_synthetic, dev))
    assert {each.id for each in dev}.isdisjoint(i for each in train for i in source_ids(each))
    with pytest.raises(da.InputError, match="synthetic"):
        refuse_shared(dev, new_notes(arms[method])[:1])


def test_ids_survive_any_spelling():
    ids = ['a,"b"', "synthetic-1", "c d", "e"]
    corpus = [note("Vino [NAME Ana].", id=i, ward="x" if i == ids[0] else "y") for i in ids]
    made = new_notes(rebalance_notes(corpus, "ward", "duplicate"))
    assert [each.id for each in made] == ["synthetic-2", "synthetic-3"]
    assert json.loads(made[0].attributes["source_ids"]) == ids[:1]


@pytest.mark.parametrize("method", ADDING)
@pytest.mark.parametrize(
    "text", ["[NAME Ana]", "", " \n", "\ufeff[X 😀] Sin\r\ncambios [X \ud83d]"]
)
def test_notes_with_nothing_to_reuse(method, text):
    corpus = [note("[NAME Eva]", id=f"y{n}", ward="y") for n in range(3)]
    made = new_notes(rebalance_notes([*corpus, note(text, ward="x")], "ward", method))
    assert len(made) == 2
    assert all(len(each.spans) >= text.count("[") for each in made)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": "magic"}, "unknown method 'magic'; expected none, duplicate"),
        ({"embedding": "bert"}, "unknown embedding 'bert'"),
        ({"embedding": "hf:./absent"}, "is not a folder"),
        ({"by": "ward"}, "no attribute 'ward'"),
        ({"by": []}, "at least one attribute"),
        ({"seed": -1}, "--seed"),
        ({"data": [note("[AGE joven]")]}, "no note has a known 'age'"),
        ({"data": [note("", id=n, age=a) for n, a in enumerate((3, 4, 50))]}, "no gold spans"),
    ],
)
def test_bad_input(real, tmp_path, changes, message):
    with pytest.raises(da.InputError, match=message):
        da.rebalance(
            **{"data": real, "by": "age", "method": "smote"} | changes, out=tmp_path / "new.jsonl"
        )


def test_a_rebalanced_corpus_is_not_rebalanced_again(arms):
    with pytest.raises(da.InputError, match="already holds 64 synthetic notes"):
        rebalance_notes(arms["smote"].corpus, "country", "duplicate")


def test_on_meddocan_every_new_note_is_read_as_of_its_group(shared_data):
    corpus = Corpus(list(da.read_corpus(shared_data / "meddocan" / "dev"))[:120])
    result = rebalance_notes(corpus, "age", "smote")
    sizes = Counter(groups(result.corpus, "age"))
    assert len({size for group, size in sizes.items() if group != "unknown"}) == 1
