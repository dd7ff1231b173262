import pandas as pd
import pytest

from deid_audit.redaction.files import parquet
from tests.support.capitals import SPEC


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_the_copy_keeps_its_types_and_loses_its_annotations(cli, tmp_path, monkeypatch, dtype):
    monkeypatch.setattr(parquet, "_ROWS_AT_ONCE", 2)
    table = pd.DataFrame(
        {
            "text": pd.Series(["vino NEREA", None, "sin cambios", "y BRUNO", ""], dtype=dtype),
            "day": pd.date_range("2024-01-01", periods=5),
            "dose": pd.array([1, None, 3, 4, 5], "Int64"),
            "spans": [[{"start": 5, "end": 10, "text": "NEREA"}], [], [], [], []],
        }
    )
    table.to_parquet(tmp_path / "a.parquet", compression=None)
    out = tmp_path / "copy.parquet"
    run = cli("redact", tmp_path / "a.parquet", "-a", SPEC, "--out", out)
    copy = pd.read_parquet(out)
    assert list(copy.text.dropna()) == ["vino X", "sin cambios", "y X", ""]
    pd.testing.assert_frame_equal(copy[["day", "dose"]], table[["day", "dose"]])
    assert copy.spans.isna().all()
    assert "may identify a patient: day, dose\n" in run.err
    assert b"NEREA" not in out.read_bytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"plan": ["ANA"]}, "has no column or key 'text'"),
        ({"text": [7]}, "'text' must be text"),
        (b"text\nANA", "is not a Parquet file"),
        (b"PAR1 cut", "not a readable Parquet"),
    ],
)
def test_a_bad_file_is_refused(cli, tmp_path, content, cause):
    data = content if isinstance(content, bytes) else pd.DataFrame(content).to_parquet()
    (tmp_path / "a.parquet").write_bytes(data)
    run = cli("redact", tmp_path / "a.parquet", "-a", SPEC, "--out", tmp_path / "copy.parquet")
    assert (run.status, cause in run.err) == (2, True)
