"""What a release stored opens, whole, in every later one.

Each archive in `stored/` holds files as that format wrote them, from sample notes and a made-up
table. Never rewrite one: a new format adds its own, with only the files that it changed.
"""

import json
import shutil
import zipfile

import pytest
from pandas.testing import assert_frame_equal

import deid_audit as da
from deid_audit.mcrage import MCRAGE
from deid_audit.results import MITIGATE
from deid_audit.results.upgrades import latest_format
from deid_audit.training import among_learnt, read_learnt
from tests.conftest import ROOT

ARCHIVES = [ROOT / f"tests/stored/format-{n + 1}.zip" for n in range(latest_format())]
RESULTS = ["audit", "benchmark", "probe", "mitigate-notes", "mitigate-table"]
COUNTS = ["system", "attribute", "group", "notes", "patients", "tp", "fp", "fn", "tn"]


@pytest.fixture(autouse=True, params=ARCHIVES, ids=lambda p: p.stem)
def stored(request, tmp_path, monkeypatch):
    for path in ARCHIVES[: ARCHIVES.index(request.param) + 1]:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_keeps_every_value_and_gives_a_report(stored, name):
    check_kept(stored, name)


def test_a_hospitals_files_of_format_3_open(stored):
    if not (stored / "design.json").exists():
        pytest.skip("an earlier format")
    for name in ("audit-export", "audit-sample"):
        check_kept(stored, name)
    before = da.read_result("audit-sample.json")
    by = before.settings["by"]
    again = da.audit(da.read_corpus("annotated.json"), "rules", by, design="design.json")
    assert_frame_equal(again.strata, before.strata)
    partial = da.read_corpus("partial.jsonl")
    assert (partial.gold, partial.looked_for) == ("partial", ("patient_name",))
    tagged = da.audit(da.read_corpus("notes.jsonl"), {"tagger": "predictions:spans.jsonl"}, "sex")
    gated = da.read_result("audit.json")
    expected = gated.groups.query("system == 'tagger'").reset_index(drop=True)
    assert_frame_equal(tagged.groups[COUNTS], expected[COUNTS])
    assert {check.gate for check in gated.gate().checks} == {"max_exposed", "no_worse_than"}


def test_a_model_of_format_4_keeps_its_threshold_and_what_it_learnt(stored):
    if not (stored / "model").exists():
        pytest.skip("an earlier format")
    # `mitigate` saved it from `tagger`, whose weights the first archive has.
    for name in ("tagger.json", "tagger.npz"):
        shutil.copy(stored / "tagger" / name, stored / "model")
    expected = json.loads((stored / "model-spans.json").read_text(encoding="utf-8"))
    texts = [each["text"] for each in expected]
    spans = [[da.Span(*span) for span in each["spans"]] for each in expected]
    assert da.load_anonymizer("model").predict(texts) == spans
    assert da.load_anonymizer("tagger").predict(texts) != spans
    notes = list(da.read_corpus("notes.jsonl"))
    assert among_learnt(notes, read_learnt(stored / "learnt")) == notes[:3]
    result = da.read_result("mitigate-notes.json")
    assert result.systems[0]["threshold"] == da.load_anonymizer("model").threshold
    assert all(len(getattr(result, name)) for name in MITIGATE.tables)


def check_kept(stored, name):
    before = json.loads((stored / f"{name}.json").read_text(encoding="utf-8"))
    da.write_results(da.read_result(f"{name}.json"), "again", lang="es")
    after = json.loads((stored / "again" / f"{before['command']}.json").read_text(encoding="utf-8"))
    for key, old in before.items():
        if isinstance(old, list) and old and isinstance(old[0], dict):
            rows = zip(old, after[key], strict=True)
            assert all(row.items() <= again.items() for row, again in rows), key
        elif key != "format":
            assert after[key] == old, key
    assert after["format"] == latest_format()
    assert [each["warning"] for each in after["notices"]] == before["warnings"]
    assert "En inglés" not in (stored / "again/report.html").read_text(encoding="utf-8")


def test_a_config_a_corpus_and_a_tagger_give_the_stored_counts(cli):
    assert cli("audit", "--config", "audit.toml", "-a", "tagger", "--out", "again").status == 0
    before = da.read_result("audit.json").groups.query("system == 'tagger'")
    assert_frame_equal(
        da.read_result("again").groups[COUNTS], before[COUNTS].reset_index(drop=True)
    )


def test_exported_probes_give_the_stored_counts(cli):
    assert cli("probe", "--probes", "probes.jsonl", "-a", "tagger", "--out", "again").status == 0
    columns = ["factor", "level", "tp", "fn"]
    assert_frame_equal(
        da.read_result("again").probes[columns], da.read_result("probe.json").probes[columns]
    )


def test_a_sampler_still_draws_each_class_where_it_lay():
    sampler = MCRAGE.load("sampler.safetensors")
    means = [sampler.sample(admitted, 300)["level"].mean() for admitted in ("no", "yes")]
    assert means == pytest.approx([0, 2], abs=0.6)
