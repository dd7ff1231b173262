"""Strings planted in notes, inside and outside spans, reach no file, warning or error."""

import re
import warnings

import pytest

from tests.support.markup import note, record

MARKER = re.compile("zqx", re.IGNORECASE)
NOTES = [
    note(
        f"Zqxfuera{i} vino [NOMBRE_SUJETO_ASISTENCIA Zqxnombre Zqxapellido], de "
        f"[EDAD_SUJETO_ASISTENCIA {'zqxedad' if i % 5 == 0 else f'{3 * i} años'}], "
        f"[SEXO_SUJETO_ASISTENCIA {('zqxsexo', 'mujer', 'varón')[i % 3]}], de [PAIS Zqxpais]. "
        f"Correo [CORREO_ELECTRONICO zqx{i}@example.org], zqxfin.",
        f"n{i}",
        f"Zqxpaciente{i}",
    )
    for i in range(36)
]
COMMANDS = {
    "audit": ["--by", "sex", "--by", "age,country"],
    "benchmark": ["--by", "sex", "--by", "country"],
    "probe": ["--vary", "writing", "--corpus"],
}


def quotes_in_labels(text):
    return [(0, 6, text[:6])]


def quotes_in_a_warning(text):
    warnings.warn(text, stacklevel=1)
    return []


def quotes_in_an_error(text):
    raise KeyError(text)


def returns_words(text):
    return text.split()


@pytest.fixture
def run(cli, write_jsonl, tmp_path):
    """Runs a command, and checks all that it printed and wrote."""
    out = tmp_path / "out"

    def checked(command, *flags, corpus=None):
        corpus = corpus or write_jsonl("notes.jsonl", map(record, NOTES))
        assert MARKER.search(
            "".join(f.read_text("utf-8") for f in (corpus, *corpus.glob("*")) if f.is_file())
        )
        done = cli(command, *COMMANDS[command], corpus, "--out", out, *flags)
        files = {f.name: f.read_text(encoding="utf-8") for f in out.rglob("*") if f.is_file()}
        outputs = {"names": " ".join(files), "stdout": done.out, "stderr": done.err} | files
        assert [name for name, text in outputs.items() if MARKER.search(text)] == []
        return done, files

    return checked


@pytest.mark.parametrize("command", COMMANDS)
def test_no_marker_in_results_reports_charts_or_warnings(run, command):
    specs = [
        "rules",
        f"python:{__name__}:quotes_in_labels",
        f"python:{__name__}:quotes_in_a_warning",
    ]
    flags = [word for spec in specs for word in ("-a", spec)]
    done, files = run(command, *flags, "--lang", "es", "--charts", "svg")
    assert (done.status, "gave a UserWarning" in done.err) == (0, True)
    assert {name.rpartition(".")[2] for name in files} == {"csv", "json", "html", "svg"}


def test_no_marker_in_the_results_of_a_mitigation(cli, write_jsonl, tmp_path):
    """The model is as confidential as the notes, and has a folder of its own."""
    train, test = (
        write_jsonl(f"{name}.jsonl", map(record, part))
        for name, part in (("train", NOTES[:20]), ("test", NOTES[20:]))
    )
    flags = ["--by", "sex", "--method", "duplicate", "--seeds", 1, "--lang", "es"]
    out = tmp_path / "out"
    done = cli("mitigate", train, "--test", test, *flags, "--charts", "svg", "--out", out)
    assert done.status == 0, done.err
    files = [each for each in (*out.glob("*"), *out.glob("charts/*")) if each.is_file()]
    assert {each.suffix for each in files} == {".csv", ".json", ".html", ".svg"}
    texts = [done.out, done.err, *(each.read_text("utf-8") for each in files)]
    assert not MARKER.search("".join(texts))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("function", ["quotes_in_an_error", "returns_words"])
def test_no_marker_in_an_anonymizers_failure(run, command, function):
    done, _ = run(command, "-a", f"python:{__name__}:{function}")
    assert done.status == 3


@pytest.mark.parametrize("command", ["audit", "benchmark"])
@pytest.mark.parametrize(("flags", "status"), [([], 2), (["--skip-invalid"], 0)])
def test_no_marker_when_predictions_are_for_another_text(run, write_jsonl, command, flags, status):
    records = [record(each) for each in NOTES]
    records[0]["text"] = "Zqxotro texto. " + records[0]["text"]
    done, _ = run(command, "-a", f"predictions:{write_jsonl('saved.jsonl', records)}", *flags)
    assert (done.status, "n0" in done.err) == (status, True)


@pytest.mark.parametrize(
    "files",
    [
        {"a.jsonl": '{"id": "a", "text": "Zqxfuera Zqxdentro" "spans": []}'},
        {"a.jsonl": '{"id": "a", "text": "Zqxfuera", "spans": [{"start": "Zqxdentro", "end": 3}]}'},
        {"a.jsonl": '{"id": "a", "text": "Zqxfuera", "spans": [{"start": 0, "end": 99}]}'},
        {"a.txt": "Zqxfuera Zqxdentro", "a.ann": "T1\tNAME 0 4\tZqxdentro"},
        {"a.txt": "Zqxfuera Zqxdentro", "a.ann": "T1\tZqxdentro"},
        {"a.xml": "<r><TEXT>Zqxfuera &Zqxdentro;</TEXT></r>"},
    ],
)
def test_no_marker_in_the_refusal_of_a_corpus(run, tmp_path, files):
    (folder := tmp_path / "notes").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    done, _ = run("audit", "-a", "rules", corpus=folder)
    assert (done.status, "notes/a." in done.err) == (2, True)
