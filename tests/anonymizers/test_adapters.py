import hashlib
import random
import sys
import traceback
import unicodedata
import warnings
from types import SimpleNamespace

import pytest
import spacy

import deid_audit as da
from deid_audit.anonymizers import spacy_model
from tests.support.markup import covered, note, record
from tests.support.planted import row

NOTES = [
    note("Vino [NAME Ana Ruiz] hoy", "n1", sex="F"),
    note("Vino él:\n[NAME José]", "n2", sex="H"),
]


def total(anonymizer, **options):
    found = row(da.audit(NOTES, anonymizer, "sex", **options).groups, attribute="all")
    return [found.tp, found.fp, found.fn, found.tn]


@pytest.mark.parametrize(
    "span",
    [
        da.Span(5, 8, "X"),
        (5, 8),
        [5, 8, "X"],
        {"start": 5, "end": 8, "score": 0.5},
        SimpleNamespace(start=5, end=8, entity_type="X"),
        SimpleNamespace(start=1, end=2, start_char=5, end_char=8, label_="X"),
    ],
)
def test_a_function_may_return_spans_in_any_usual_form(span):
    assert total(lambda text: [span] if "Ana" in text else []) == [1, 0, 2, 4]


def test_an_object_is_given_texts_alone():
    class Recorder:
        name, version, seen = "mine", "1.2", ()

        def predict(self, texts):
            self.seen += tuple(texts)
            return [[] for _ in texts]

    recorder = Recorder()
    (system,) = da.audit(NOTES, recorder, "sex").systems
    assert recorder.seen == tuple(each.text for each in NOTES)
    assert (system["name"], system["version"]) == ("mine", "1.2")


def raises(text):
    raise ValueError(text)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (raises, "raised ValueError"),
        (sys.exit, "raised SystemExit"),
        (lambda text: None, "returned NoneType"),
        (lambda text: text, "returned str"),
        (lambda text: [text], "without whole numbers"),
        (lambda text: [(0, 99)], "span 0-99 for a text of 13"),
        (lambda text: [(4, 2)], "span 4-2"),
    ],
)
def test_a_failure_names_the_note_and_never_quotes_it(fault, cause):
    with pytest.raises(da.AnonymizerError, match=f"note n2: .*{cause}") as caught:
        total(lambda text: [] if "Ana" in text else fault(text))
    assert "José" not in "".join(traceback.format_exception(caught.value))


def test_an_anonymizers_warning_is_told_once_without_its_text():
    with pytest.warns(da.AuditWarning, match="gave a UserWarning") as caught:
        total(lambda text: warnings.warn(text, stacklevel=1) or [])
    (told,) = caught
    assert "Vino" not in str(told.message)


def test_too_few_results_are_a_failure():
    with pytest.raises(da.AnonymizerError, match="1 results for 2 texts"):
        total(SimpleNamespace(predict=lambda texts: [[]]))


def test_the_seed_fixes_a_random_anonymizer_and_leaves_the_generator_alone():
    def guess(text):
        return [(start, start + 1) for start in range(len(text)) if random.random() < 0.7]

    state = random.getstate()
    assert len({tuple(total(guess, seed=1)) for _ in range(4)}) == 1
    assert len({tuple(total(guess, seed=seed)) for seed in range(8)}) > 1
    assert random.getstate() == state


@pytest.mark.parametrize("spec", ["python:my_masker:Masker", "python:my_masker.py:find"])
def test_python_specs_are_found_in_the_current_folder(tmp_path, monkeypatch, spec):
    (tmp_path / "my_masker.py").write_text(
        "def find(text): return [(0, len(text))]\n"
        "class Masker:\n    def predict(self, texts): return map(find, texts)\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert total(spec) == [3, 4, 0, 0]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("regex", "regex"),
        ("=rules", "name before '=' is empty"),
        ("python:json", "write python:MODULE:NAME"),
        ("python:no_such_module:f", "no module 'no_such_module'"),
        ("python:json:nothing", "has no 'nothing'"),
        ("python:math:pi", "an anonymizer is a function"),
        ("spacy:no_such_model", "not an installed spaCy model"),
        ("spacy:blank:es", "no component that marks entities"),
        ("predictions:no/such.jsonl", "no such file"),
        (["rules", "rules"], "two anonymizers are named 'rules'"),
    ],
)
def test_bad_specs(spec, cause):
    with pytest.raises(da.InputError, match=cause):
        total(spec)


def test_a_name_is_what_precedes_an_equals_sign_before_any_colon(write_jsonl):
    path = write_jsonl("k=1.jsonl", map(record, NOTES))
    assert da.load_anonymizer(f"predictions:{path}").name == "k=1"
    assert da.load_anonymizer(f"gold=predictions:{path}").name == "gold"


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    nlp = spacy.blank("es")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Ana Ruiz"}])
    nlp.to_disk(folder := tmp_path_factory.mktemp("pipeline"))
    return folder


def test_a_spacy_pipeline_by_path_or_as_an_object(pipeline):
    assert total(f"spacy:{pipeline}") == total(spacy.load(pipeline)) == [2, 0, 1, 4]
    assert "sha256:" in da.load_anonymizer(f"spacy:{pipeline}").version


def test_spacy_takes_half_of_a_utf16_character(pipeline):
    assert da.load_anonymizer(f"spacy:{pipeline}").predict(["\ud83d Ana Ruiz"]) == [
        [da.Span(2, 10, "PER")]
    ]


def test_spacy_finds_names_across_window_edges_once(pipeline, monkeypatch):
    monkeypatch.setattr(spacy_model, "WINDOW", 30)
    monkeypatch.setattr(spacy_model, "CONTEXT", 10)
    text = "con Ana Ruiz " * 40
    (spans,) = da.load_anonymizer(f"spacy:{pipeline}").predict([text])
    assert covered(text, spans) == ["Ana Ruiz"] * 40


@pytest.fixture
def saved(write_jsonl):
    """Perfect predictions, with the second changed as given."""

    def spec(**changes):
        first, second = ({"id": n.id, "spans": record(n)["spans"]} for n in NOTES)
        return f"predictions:{write_jsonl('saved.jsonl', [first, second | changes])}"

    return spec


def test_predictions_without_evidence_are_unverified(saved):
    digest = hashlib.sha256(NOTES[1].text.encode()).hexdigest()
    for evidence, unverified in (
        ({}, 2),
        ({"text": NOTES[1].text}, 1),
        ({"text_sha256": digest}, 1),
    ):
        result = da.audit(NOTES, saved(**evidence), "sex")
        assert result.systems[0]["unverified_notes"] == unverified
        assert "unverified" in da.summarize(result)


def test_predictions_for_the_same_text_stored_another_way(saved):
    other = note(unicodedata.normalize("NFD", "\ufeffVino él:\r\n[NAME José]"))
    assert total(saved(text=other.text, spans=record(other)["spans"])) == [3, 0, 0, 4]


@pytest.mark.parametrize(
    "change",
    [
        {"text": "Vino él:\nJuan"},
        {"text_sha256": "0" * 64},
        {"spans": [{"start": 9, "end": 13, "text": "Juan"}]},
        {"spans": [{"start": 9, "end": 99}]},
    ],
)
def test_predictions_for_another_text_are_refused_or_skipped_for_every_system(saved, change):
    with pytest.raises(da.InputError, match=r"saved.jsonl: predictions do not fit 1 note: n2"):
        total(saved(**change))
    result = da.audit(NOTES, ["rules", saved(**change)], "sex", skip_invalid=True)
    assert result.groups.query("attribute == 'all'").notes.tolist() == [1, 1]
    assert result.skipped.values.tolist() == [["all", "all", 1], ["sex", "male", 1]]
    assert "sex = male: 1" in da.summarize(result)


def test_missing_extra_and_repeated_predictions_are_errors(saved):
    with pytest.raises(da.InputError, match=r"no prediction for 1 note: n2; no note .*: n3"):
        total(saved(id="n3"), skip_invalid=True)
    with pytest.raises(da.InputError, match="repeated note ids: n1"):
        total(saved(id="n1"))
