"""What a spaCy pipeline puts in `doc.spans` is hidden, if it is a finding."""

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Span

import deid_audit as da
from tests.support.markup import covered

TEXT = "Vino Ana Ruiz desde Lugo. Sigue bien."


def ruler(nlp, name, phrase, kind="span_ruler", **config):
    nlp.add_pipe(kind, name, config=config).add_patterns([{"label": "X", "pattern": phrase}])


@pytest.fixture(params=["saved", "object"])
def hidden(request, tmp_path):
    def find(nlp):
        nlp.to_disk(tmp_path)
        system = da.load_anonymizer(f"spacy:{tmp_path}" if request.param == "saved" else nlp)
        return covered(TEXT, system.predict([TEXT])[0])

    return find


def test_span_rulers_alone_or_beside_entities(hidden):
    nlp = spacy.blank("es")
    ruler(nlp, "names", "Ana Ruiz")
    assert hidden(nlp) == ["Ana Ruiz"]
    ruler(nlp, "surnames", "Ruiz", spans_key="other")
    ruler(nlp, "places", "Lugo", spans_key="both", annotate_ents=True)
    assert hidden(nlp) == ["Ana Ruiz", "Ruiz", "Lugo"]


@pytest.mark.parametrize(("threshold", "expected"), [(0.0, ["Ana Ruiz"]), (1.0, [])])
def test_a_span_categorizer_decides_on_its_candidates(hidden, threshold, expected):
    nlp = spacy.blank("es")
    suggester = {"@misc": "spacy.preset_spans_suggester.v1", "spans_key": "maybe"}
    nlp.add_pipe("span_ruler", config={"spans_key": "maybe"})
    nlp.add_pipe("spancat", config={"suggester": suggester, "threshold": threshold}).add_label("P")
    nlp.initialize()
    nlp.get_pipe("span_ruler").add_patterns([{"label": "X", "pattern": "Ana Ruiz"}])
    assert hidden(nlp) == expected


def test_a_span_finders_candidates_are_no_findings(hidden, tmp_path):
    nlp = spacy.blank("es")
    nlp.add_pipe("span_finder", config={"threshold": 0.0})
    nlp.initialize()
    assert nlp(TEXT).spans["sc"]
    nlp.to_disk(tmp_path)
    with pytest.raises(da.InputError, match="no component that marks entities"):
        da.load_anonymizer(f"spacy:{tmp_path}")
    ruler(nlp, "places", "Lugo", "entity_ruler")
    assert hidden(nlp) == ["Lugo"]


@Language.component("test_own_groups")
def own_groups(doc):
    doc.spans["phi"] = [
        Span(doc, token.i, token.i + 1, "P") for token in doc if token.text == "Ana"
    ]
    doc.spans["parts"] = [Span(doc, each.start, each.end, "S") for each in doc.sents]
    doc.spans["sections"] = [Span(doc, 0, len(doc), "history")]
    doc.spans["mentions"] = [doc[:1]]
    return doc


def test_of_a_components_own_groups_only_labelled_findings_count(hidden):
    nlp = spacy.blank("es")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("test_own_groups")
    with pytest.warns(da.AuditWarning, match="without a label in doc.spans") as caught:
        assert hidden(nlp) == ["Ana"]
    assert "sin etiqueta" in caught[0].message.notice.on_page("es")
