from importlib.metadata import entry_points

import pytest
import spacy
from spacy.tokens import Doc

from deid_audit import InputError
from deid_audit.anonymizers.fast.adapter import BUILTIN_FOLDER
from deid_audit.anonymizers.fast.component import NAME, make_component

TEXT = "Revisamos a Leire Etxeberria, NHC:4471902, que toma Sintrom."
ENTITIES = [("Leire Etxeberria", "NOMBRE_SUJETO_ASISTENCIA"), ("4471902", "ID_SUJETO_ASISTENCIA")]


def pipeline(**config):
    nlp = spacy.blank("es")
    nlp.add_pipe(NAME, config=config)
    return nlp


def entities(spans):
    return [(each.text, each.label_) for each in spans]


def test_an_identifier_inside_a_token_is_cut_out_of_it():
    assert "NHC:4471902" in [token.text for token in spacy.blank("es")(TEXT)]
    doc = pipeline()(TEXT)
    assert doc.text == TEXT
    assert entities(doc.ents) == entities(doc.spans[NAME]) == ENTITIES


def test_spacy_can_find_the_component_without_an_import():
    [entry] = entry_points(group="spacy_factories", name=NAME)
    assert entry.load() is make_component


def test_earlier_entities_stay_unless_they_overlap_an_identifier():
    nlp = pipeline()
    patterns = [{"label": "DRUG", "pattern": "Sintrom"}, {"label": "X", "pattern": "a Leire"}]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    assert entities(nlp(TEXT).ents) == [*ENTITIES, ("Sintrom", "DRUG")]


def test_a_parse_survives_the_cut():
    nlp = pipeline()
    words, heads, deps = ["Ver", "NHC:4471902", "hoy"], [0, 0, 1], ["ROOT", "obj", "advmod"]
    doc = nlp(Doc(nlp.vocab, words, heads=heads, deps=deps))
    assert [token.text for token in doc] == ["Ver", "NHC:", "4471902", "hoy"]
    assert [token.head.text for token in doc] == ["Ver", "Ver", "NHC:", "NHC:"]


def test_a_saved_pipeline_keeps_its_model_and_threshold(tmp_path):
    pipeline(model=str(BUILTIN_FOLDER), threshold=0.0).to_disk(tmp_path)
    doc = spacy.load(tmp_path)("Sigue estable")
    assert all(token.ent_type_ for token in doc)


def test_an_empty_text_has_no_entities():
    assert pipeline()("").ents == ()


def test_a_threshold_must_be_a_probability():
    with pytest.raises(InputError, match="from 0 to 1"):
        pipeline(threshold=50.0)
