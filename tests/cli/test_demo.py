"""`deid-audit demo`."""

from pathlib import Path

import pandas as pd

import deid_audit as da
from tests.support.briefs import in_order, page_text
from tests.support.planted import row


def test_the_demo_fits_a_screen_and_leaves_an_export_to_try(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    run = cli("demo")
    # A slow machine adds lines of progress.
    lines = [line for line in (run.out + run.err).splitlines() if " so far" not in line]
    assert (run.status, len(lines) <= 30, max(map(len, lines)) <= 100) == (0, True, True)
    in_order(
        " ".join(run.out.split()),
        *("fictitious", "A group is worse off with vendor.", "Marruecos", "Others were not"),
        *("the same register of patients will look better", "Prefer builtin."),
    )
    assert [line for line in lines if line != line.rstrip()] == []
    assert run.out.splitlines()[-2:] == [
        "Report: out/demo/report.html",
        "Preview: out/demo/preview.html",
    ]

    monkeypatch.chdir("out/demo")
    total = row(da.read_result(".").groups, system="builtin", attribute="all")
    assert f": {total.fn:,} leaked" in Path("preview.html").read_text("utf-8")
    result = da.read_result("export")
    in_order(
        page_text(result, tmp_path),
        "export.csv",
        "these notes are fictitious",
        "looked for: own name, identity or record number, birth date. Others were not",
        "the same register of patients will look better",
        "By chance",
        "Cannot be measured",
    )
    # The truth, by a plain search of the vendor's file.
    export, vendor = (pd.read_csv(f"{name}.csv", dtype=str) for name in ("export", "vendor"))
    texts = (vendor["evolución"] + vendor["juicio clínico"]).str.upper()
    is_left = [
        name.split()[0].upper() in text for name, text in zip(export.nombre, texts, strict=True)
    ]
    left = export[is_left].query("nacionalidad == 'Marruecos'").NHC.nunique()
    found = row(result.exposure, group="Marruecos", kind="patient_name").patients_exposed
    assert abs(found - left) <= 2

    again = cli(
        *("audit", "export.csv", "--column", "evolución", "--column", "juicio clínico"),
        *("--patient", "NHC", "--known", "nombre=patient_name", "--known", "NHC=id_number"),
        *("--birth-date", "fecha de nacimiento", "--note-date", "fecha de la nota"),
        *("-a", "redacted:vendor.csv", "--by", "nacionalidad", "--by", "age", "--out", "again"),
    )
    assert again.status == 0
    pd.testing.assert_frame_equal(da.read_result("again").decision, result.decision)
