"""A sample that went through a real Label Studio server. Its folder's README tells how."""

import json
from pathlib import Path

import pandas as pd
import pytest

import deid_audit as da
from tests.support.markup import covered

FOLDER = Path(__file__).with_name("label_studio")


def test_the_export_is_audited_against_the_vendors_whole_file(cli, tmp_path):
    done = cli(
        *("audit", FOLDER / "annotated.json", "--design", FOLDER / "design.json"),
        *("--by", "nacionalidad", "--by", "age", "-a", f"redacted:{FOLDER / 'vendor.csv'}"),
        *("--out", tmp_path),
    )
    assert done.status == 0
    assert "2 of the 10 drawn patients" in done.err
    exposure = pd.read_csv(tmp_path / "exposure.csv").query("tier == 'direct' and kind == 'all'")
    found = exposure.set_index("group")
    assert found.patients_exposed[["all", "China", "España", "0-17"]].tolist() == [3, 2, 1, 1]
    # Íñigo stands for 4/3 of the twelve patients, Li Wei for 3/2, and Zhang for herself.
    assert found.share["all"] == pytest.approx((4 / 3 + 3 / 2 + 1) / 12)


@pytest.mark.parametrize("name", ["annotated.json", "annotated.csv"])
def test_offsets_survive_accents_emoji_and_line_ends(name):
    corpus = da.read_corpus(FOLDER / name)
    found = {note.id: covered(note.text, note.spans) for note in corpus}
    assert found["1.evolución"] == ["Íñigo", "Begoña", "15/03/2024"]
    assert found["3.evolución"] == ["Lucía", "600 000 123"]
    assert found["5.evolución"] == ["4410024", "Ibáñez", "Marta Sáez"]
    assert found["1.juicio clínico"] == []
    assert not found.keys() & {"12.evolución", "13.evolución"}
    assert "offsets_repaired" not in repr(corpus.notices)


def test_premarks_copied_in_bulk_are_no_gold_until_somebody_saves_them():
    tasks = json.loads((FOLDER / "annotated.json").read_bytes())
    [copy] = next(t["annotations"] for t in tasks if t["data"]["note_id"] == "7.evolución")
    assert "7.evolución" not in da.read_corpus(tasks).facts.ids
    copy["updated_by"] = 1
    assert "7.evolución" in da.read_corpus(tasks).facts.ids


def test_another_projects_bulk_copies_are_kept_with_a_warning():
    tasks = json.loads((FOLDER / "annotated.json").read_text("utf-8").replace("premark-", "r"))
    with pytest.warns(da.AuditWarning, match=r"made in bulk.*submitted \(7.evolución"):
        assert "7.evolución" in da.read_corpus(tasks).facts.ids


def test_the_export_is_mitigated_in_the_groups_of_its_design(cli, tmp_path):
    given = (FOLDER / "annotated.json", "--design", FOLDER / "design.json", "--by", "nacionalidad")
    quick = ("--folds", 2, "--method", "none", "--seeds", 1, "--updates", 1)
    cli("mitigate", *given, *quick, "--out", tmp_path / "mended")
    cli("audit", *given, "-a", "rules", "--out", tmp_path / "audited")
    mended, audited = (da.read_result(tmp_path / name) for name in ("mended", "audited"))
    tested = mended.mitigation.query("split == 'test'")
    sizes = ["group", "notes", "patients"]
    assert tested[sizes].to_numpy().tolist() == audited.groups[sizes].to_numpy().tolist()
    assert any("describe the sample" in text for text in mended.warnings)
