"""What every kind of anonymizer must do. Each is given a note and must find its one identifier."""

import json
import re
import unicodedata

import pytest
import spacy

from deid_audit import Note, Span
from deid_audit.anonymizers import LiveAdapter, as_adapters, picklable_loader, spacy_model
from deid_audit.core import token_bounds
from tests.support.markup import record
from tests.support.programs import command_spec

NAME, EMAIL = "Ana Ruiz", "ana@salud.es"
ODD = [
    "",
    " \n\t",
    "...",
    "\ufeffVino hoy.\r\nNombre: {}.\r\n",
    "😀 👩‍⚕️ 𝒜 Vino hoy.\nNombre: {}.",
    unicodedata.normalize("NFD", "Él vino sin acompañante.\nNombre: {}."),
    "\0\x0c\u2028\u200b \ud83d مريض 病人 ﬁ İ ß.\nNombre: {}.",
    "Nombre: {}.",
]
LINE = "Vino hoy sin fiebre.\n"


def find(text):
    return [Span(*each.span(), "NAME") for each in re.finditer(NAME, text)]


def saved(kind, line):
    def spec(folder, texts):
        lines = (json.dumps(line(note_id, text)) for note_id, text in texts.items())
        (path := folder / "saved.jsonl").write_text("\n".join(lines))
        return f"{kind}:{path}"

    return spec


def pipeline(folder):
    nlp = spacy.blank("es")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": NAME}])
    nlp.to_disk(folder / "pipeline")
    return folder / "pipeline"


def presidio(folder, _):
    pytest.importorskip("presidio_analyzer")
    return f"presidio:{pipeline(folder)}"


def hugging_face(folder, _):
    models = pytest.importorskip("tests.support.tiny_models")
    return f"hf:{models.save_lookup_model(folder, {'Ana': 'B-PER', 'Ruiz': 'I-PER'})}"


KINDS = {
    "builtin": lambda *_: "builtin",
    "rules": lambda *_: "rules",
    "spacy": lambda folder, _: f"spacy:{pipeline(folder)}",
    "hf": hugging_face,
    "presidio": presidio,
    "python": lambda *_: f"python:{__name__}:find",
    "predictions": saved("predictions", lambda i, text: record(Note(i, text, find(text)))),
    "redacted": saved("redacted", lambda i, text: {"id": i, "text": text.replace(NAME, "***")}),
    "command with spans": lambda folder, _: command_spec(folder, "by line"),
    "command with text": lambda folder, _: command_spec(folder, "text"),
}


@pytest.fixture(scope="module", params=KINDS)
def case(request, tmp_path_factory):
    """An anonymizer, the texts by id, what it found in them in one batch, and the identifier."""
    identifier = EMAIL if request.param == "rules" else NAME
    texts = {f"odd{number}": text.format(identifier) for number, text in enumerate(ODD)}
    last = f"Nombre: {identifier}."
    texts["last line"] = LINE * 150 + last
    # Each mention lies a character further on, so some cross the edge of any window.
    texts["edges"] = "".join(f"{LINE}{' ' * (shift % 7)}{last}\n" for shift in range(60))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spacy_model, "WINDOW", 200)
        patch.setattr(spacy_model, "CONTEXT", 40)
        spec = KINDS[request.param](tmp_path_factory.mktemp("kind"), texts)
        (system,) = as_adapters(spec)
        assert not system.coverage(texts.items()).invalid
        yield system, texts, tagged(system, texts), identifier


def tagged(system, texts):
    return dict(zip(texts, system.tag(list(texts), list(texts.values())), strict=True))


def test_spans_lie_inside_their_text_and_have_a_label(case):
    _, texts, found, _ = case
    assert found["odd0"] == []
    for note_id, spans in found.items():
        assert all(0 <= span.start < span.end <= len(texts[note_id]) for span in spans)
        assert all(isinstance(span.label, str) and span.label for span in spans)


def test_every_mention_is_found_whole_wherever_it_stands(case):
    _, texts, found, identifier = case
    for note_id, text in texts.items():
        hidden = {i for span in found[note_id] for i in range(span.start, span.end)}
        for mention in re.finditer(identifier, text):
            for start, end in zip(*token_bounds(identifier), strict=True):
                assert hidden >= set(range(mention.start() + start, mention.start() + end)), note_id
        assert not any(hidden & set(range(*each.span())) for each in re.finditer("fiebre", text))


def test_a_note_depends_on_neither_order_nor_batch(case):
    system, texts, found, _ = case
    assert tagged(system, dict(reversed(texts.items()))) == found
    assert {key: tagged(system, {key: text})[key] for key, text in texts.items()} == found
    assert system.tag([], []) == []


def test_it_loads_again_as_the_same_anonymizer_and_keeps_a_time_limit(case):
    system, texts, found, _ = case
    (limited,) = as_adapters({"other": system}, timeout=120)
    again = picklable_loader(limited)()
    assert (again.name, again.spec, again.version) == ("other", system.spec, system.version)
    assert system.version not in ("", "not recorded")
    assert not isinstance(again, LiveAdapter) or again.timeout == 120
    assert tagged(again, texts) == found
