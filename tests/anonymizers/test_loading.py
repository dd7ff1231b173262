import json

import pytest

from deid_audit import InputError, load_anonymizer
from deid_audit.anonymizers import ScoringAdapter, as_adapters


class Scorer(ScoringAdapter):
    def _score(self, texts):
        raise NotImplementedError


def test_a_threshold_goes_to_copies_of_the_systems_that_can_use_it():
    scorer = Scorer("scorer", "scorer", "1")
    changed, rules = as_adapters([scorer, "rules"], 0.2)
    assert changed.threshold == 0.2
    assert scorer.threshold is None
    assert not hasattr(rules, "threshold")


def test_a_threshold_that_no_system_can_use_is_an_error():
    with pytest.raises(InputError, match="no probabilities come from rules"):
        load_anonymizer("rules", threshold=0.5)


@pytest.mark.parametrize("threshold", [0, -0.1, 50, float("nan"), "0.5"])
def test_a_threshold_must_be_a_probability(threshold):
    with pytest.raises(InputError, match="expected a probability"):
        as_adapters(Scorer("scorer", "scorer", "1"), threshold)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (None, "`train` did not write it"),
        ("{", "not valid JSON"),
        ("[]", "no format number"),
        (json.dumps({"format": 3, "kind": "fast"}), "has format 3.*upgrade"),
        *(
            (json.dumps({"format": 2, "kind": "fast", "threshold": bad}), "is not a probability")
            for bad in (0, 1.5, "0.1", None, True, float("nan"))
        ),
        (json.dumps({"format": 1, "kind": "other"}), "kind is none of"),
        (json.dumps({"format": 1, "kind": "spacy"}), "not an installed spaCy model or a pipeline"),
    ],
)
def test_a_folder_that_is_no_model_of_ours(tmp_path, manifest, message):
    if manifest:
        (tmp_path / "deid-audit-model.json").write_text(manifest)
    for spec in (tmp_path, f"mine={tmp_path}"):
        with pytest.raises(InputError, match=message):
            load_anonymizer(spec)


@pytest.mark.parametrize("spec", ["", "hf:", "presidio:", "no/such/folder", "x" * 5_000, "a\0b"])
def test_an_unknown_spec_lists_the_known_ones(spec):
    with pytest.raises(InputError, match=r"unknown anonymizer.*builtin.*hf:NAME"):
        load_anonymizer(spec)


@pytest.mark.parametrize(("spec", "extra"), [("hf:x", "transformers"), ("presidio:x", "presidio")])
def test_a_missing_extra_is_named(monkeypatch, spec, extra):
    monkeypatch.setattr("deid_audit.core.extras.find_spec", lambda _: None)
    with pytest.raises(InputError, match=rf"needs deid-audit\[{extra}\]; .* pip install"):
        load_anonymizer(spec)
