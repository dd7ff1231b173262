import hashlib
import json
import re
from contextlib import suppress

import pytest

import deid_audit as da
from benchmarks.redacted_recall import SYSTEMS, spans_of
from benchmarks.redaction_styles import STYLES
from deid_audit.anonymizers import as_adapters
from deid_audit.anonymizers.alignment.fidelity import MisfitError
from deid_audit.anonymizers.alignment.recovery import recover
from deid_audit.anonymizers.base import text_digest
from deid_audit.metrics import TP, GoldTokens
from tests.support import exports
from tests.support.markup import note, record
from tests.support.planted import row
from tests.support.programs import command_spec

NOTES = [
    note("Vino [NAME Ana Ruiz] hoy.", "007", sex="F", sentences=1),
    note("Vino él:\n[NAME José Muñoz]. Sigue estable.", "n2", sex="H", sentences=2),
]
TEXTS = {"007": "Vino *** hoy.", "n2": "Vino ***:\n*** Muñoz. Sigue estable."}
COUNTS = [3, 1, 1, 5]


def total(spec, **options):
    found = row(da.audit(NOTES, spec, "sex", **options).groups, attribute="all")
    return [found.tp, found.fp, found.fn, found.tn]


@pytest.fixture
def saved(write_jsonl):
    def spec(texts=TEXTS, **more):
        lines = ({"id": note_id, "text": text} | more for note_id, text in texts.items())
        return f"redacted:{write_jsonl('product.jsonl', lines)}"

    return spec


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_folder_of_same_named_files(tmp_path, encoding):
    for note_id, text in TEXTS.items():
        (tmp_path / f"{note_id}.txt").write_text(text, encoding, newline="\r\n")
    (tmp_path / "n2.ann").write_text("T1\tNAME 9 19\tJosé Muñoz\n")
    assert total(f"redacted:{tmp_path}") == COUNTS


def test_json_lines_whatever_spans_they_carry(saved):
    assert total(saved()) == total(saved(spans=[[0, 4]])) == COUNTS
    assert da.load_anonymizer(saved()).version.startswith("sha256:")


def test_a_cut_note_is_an_error_or_is_left_out(saved):
    spec = saved(TEXTS | {"n2": "Vino él:"})
    with pytest.raises(da.InputError, match=r"1 note: n2\. In n2, .* cut short.*--skip-invalid"):
        total(spec)
    assert total(spec, skip_invalid=True) == [2, 0, 0, 2]


def test_a_digest_of_the_original_is_checked(saved):
    with pytest.raises(da.InputError, match="In n2, its text_sha256 is not that of the note"):
        total(saved(text_sha256=hashlib.sha256(NOTES[0].text.encode()).hexdigest()))


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({"007": "", "n3": ""}, "no anonymized text for 1 note: n2; no note for 1 .*: n3"),
        (TEXTS | {"n2": None}, "line 2: note n2 has no text"),
        (TEXTS | {"n2 ": ""}, "repeated note ids: n2"),
    ],
)
def test_texts_that_do_not_pair_with_the_notes(saved, texts, cause):
    with pytest.raises(da.InputError, match=cause):
        total(saved(texts), skip_invalid=True)


@pytest.mark.parametrize(
    ("texts", "warning"),
    [
        ({each.id: each.text for each in NOTES}, "are these the originals"),
        (TEXTS | {"007": "Vino Eva Gil hoy."}, "in 1 note, words that other words replaced"),
    ],
)
def test_what_may_be_the_wrong_files_gets_a_warning(saved, texts, warning):
    assert warning in " ".join(da.audit(NOTES, saved(texts), "sex").warnings)


def test_a_benchmark_gives_no_typed_score_without_labels(cli, saved, write_jsonl, tmp_path):
    specs = {"a": saved(), "b": command_spec(tmp_path, "text"), "c": command_spec(tmp_path, "line")}
    result = da.benchmark(NOTES, specs, "sex")
    unknown = result.summary[["typed_f1", "leak", "token_f1"]].isna().values.tolist()
    assert unknown == [[True, True, False], [True, True, False], [False] * 3]
    for table in (result.benchmark, result.groups):
        typed = table.query("measure == 'typed' and system != 'c'")
        assert typed[["precision", "recall", "f1"]].isna().all(axis=None)
    assert row(result.benchmark, system="a", measure="token", label="all").recall == 0.75
    corpus = write_jsonl("notes.jsonl", map(record, NOTES))
    run = cli("benchmark", corpus, "-a", saved(), "--by", "sex", "--out", tmp_path / "out")
    assert run.status == 0
    assert "no typed score" in " ".join(run.err.split())


def test_exported_probes_score_the_same_from_texts_as_from_spans(saved, tmp_path):
    def capitals(text):
        return [da.Span(*each.span()) for each in re.finditer(r"\b[A-M][a-zé]{3,}", text)]

    export = tmp_path / "probes.jsonl"
    live = da.probe(capitals, "writing", max_templates=12, export=export)
    notes = map(json.loads, export.read_text().splitlines())
    texts = {each["id"]: STYLES["***"](each["text"], capitals(each["text"])) for each in notes}
    result = da.probe({"texts": saved(texts), "program": "command:cat"}, probes=export)
    recalls = result.probes.groupby("system")["recall"].agg(list)
    assert recalls["texts"] == live.probes["recall"].tolist()
    assert max(recalls["program"]) == 0 < max(recalls["texts"])


def test_the_texts_of_other_probes_do_not_pass_for_made_up_names(saved, write_jsonl, tmp_path):
    files = [tmp_path / f"{seed}.jsonl" for seed in range(2)]
    templates = tmp_path / "templates.txt"
    templates.write_text("Vino hoy {name} a la consulta, sin fiebre ni dolor.")
    for seed, export in enumerate(files):
        da.probe(lambda _: [], "name-sex", templates=templates, seed=seed, export=export)
    own, other = map(da.read_corpus, files)
    with pytest.raises(da.InputError, match="as the texts of other probes would"):
        da.probe(saved({each.id: each.text for each in other}), probes=files[0])

    def with_digests_of(originals):
        lines = (
            {"id": old.id, "text": new.text, "text_sha256": text_digest(old.text)}
            for old, new in zip(originals, other, strict=True)
        )
        return da.probe(f"redacted:{write_jsonl('product.jsonl', lines)}", probes=files[0])

    with pytest.raises(da.InputError, match="as the texts of other probes would"):
        with_digests_of(other)
    assert with_digests_of(own).probes["recall"].min() > 0.5


@pytest.mark.parametrize("form", ["JSON Lines", "doccano", "Prodigy", "CSV", "xlsx"])
def test_what_redact_wrote_pairs_with_the_export_that_it_came_from(cli, tmp_path, form):
    notes = [note("Tel. [PHONE 612 345 678], [NAME Ana].", "n7", "p1", sex="female")]
    source = exports.FILES[form](notes, tmp_path)
    copy = tmp_path / f"copy{source.suffix}"
    assert cli("redact", source, "-a", "rules", "--out", copy).status == 0
    found = row(da.audit(da.read_corpus(source), f"redacted:{copy}", "sex").groups, attribute="all")
    assert (found.tp, found.fn) == (3, 1)


def test_a_native_id_wins_over_other_keys(saved):
    assert total(saved(doc_id="the doctor's")) == COUNTS


@pytest.mark.parametrize("name", SYSTEMS)
def test_recall_on_real_notes_is_that_of_the_spans(shared_data, name):
    notes = list(da.read_corpus(shared_data / "meddocan" / "test"))
    (system,) = as_adapters(f"predictions:{shared_data / 'predictions' / name}")
    spans = spans_of(system, notes)
    for style in ("XXXX", "***", "[NOMBRE]", "deleted", "made-up"):
        # Stand-ins resemble real words by chance, which a fifth of the notes does not even out.
        corpus = notes if style == "made-up" else notes[::5]
        recovered = {}
        for each in corpus:
            with suppress(MisfitError):
                recovered[each.id] = recover(each.text, STYLES[style](each.text, spans[each.id]))
        kept = [each for each in corpus if each.id in recovered]
        gold = GoldTokens(kept, sorted({span.label for each in kept for span in each.spans}))
        tp, _, fn, _ = gold.count([spans[each.id] for each in kept]).tokens.sum(axis=0)
        found = gold.count([recovered[each.id].spans for each in kept]).tokens[:, TP].sum()
        assert abs(found - tp) <= 0.003 * (tp + fn), style
        assert len(kept) >= len(corpus) - 1, style


def test_file_names_are_read_as_ids_are_written(tmp_path):
    notes = [da.Note("CON", "Vino Ana hoy.", [da.Span(5, 8, "N")], attributes={"sex": "female"})]
    (file := tmp_path / "%43ON.txt").write_text("Vino X hoy.")
    assert da.audit(notes, f"redacted:{tmp_path}", "sex").groups["tp"][0] == 1
    file.rename(tmp_path / "con.txt")
    with pytest.raises(da.InputError, match="the ids differ in"):
        da.audit(notes, f"redacted:{tmp_path}", "sex")
