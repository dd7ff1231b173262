import logging
import socket

import pytest
import spacy

from deid_audit import AnonymizerError, InputError, audit, load_anonymizer
from tests.support.markup import covered, note

pytest.importorskip("presidio_analyzer")


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    nlp = spacy.blank("es")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "PER", "pattern": "Ana Ruiz"}, {"label": "MISC", "pattern": "Zuriñe"}]
    )
    nlp.to_disk(folder := tmp_path_factory.mktemp("pipeline"))
    return f"presidio:{folder}"


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """Attempts are also counted, since a library may swallow the error."""
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError("the network is blocked")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    # With a cached suffix list, the stock e-mail recognizer would pass unnoticed.
    monkeypatch.setattr("tldextract.extract", refuse)
    monkeypatch.setattr("spacy.cli.download", refuse)
    yield
    assert not attempts


def test_spanish_identifiers_are_found_offline(spec, caplog):
    caplog.set_level(logging.DEBUG)
    text = "Ana Ruiz, DNI 12345678Z, teléfono 612 34 56 78, ana@hospital.es. Zuriñe vino."
    presidio = load_anonymizer(spec)
    spans = presidio.predict([text])[0]
    assert set(zip(covered(text, spans), (span.label for span in spans), strict=True)) >= {
        ("Ana Ruiz", "PERSON"),
        ("12345678Z", "ES_NIF"),
        ("612 34 56 78", "PHONE_NUMBER"),
        ("ana@hospital.es", "EMAIL_ADDRESS"),
    }
    assert presidio.version.startswith("Presidio 2.")
    assert not [record for record in caplog.records if record.name.startswith("presidio")]


def test_the_labels_that_presidio_drops_are_named_in_the_result(spec):
    result = audit([note("Vino [NAME Zuriñe].", sex="mujer")], spec, by=["sex"])
    assert result.groups["tp"].sum() == 0
    assert any("labels MISC;" in warning for warning in result.warnings)


def test_a_name_across_a_window_edge_or_in_the_last_line_is_found_once(spec):
    text = "tos " * 12_499 + "Ana Ruiz" + " tos" * 500 + "\nAna Ruiz"
    assert covered(text, load_anonymizer(spec).predict([text])[0]) == ["Ana Ruiz"] * 2


def test_a_wrong_model_name_starts_no_download():
    with pytest.raises(InputError, match="not an installed spaCy model"):
        load_anonymizer("presidio:es_no_such_model")


def test_a_pattern_that_times_out_is_a_failure(spec, monkeypatch):
    monkeypatch.setattr("presidio_analyzer.pattern_recognizer.REGEX_TIMEOUT_SECONDS", 0)
    with pytest.raises(AnonymizerError, match="timed out"):
        load_anonymizer(spec).predict(["a.b" * 2_000 + "@ ana@hospital.es"])
