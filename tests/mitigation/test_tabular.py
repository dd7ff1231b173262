"""Reading, rebalancing and writing a table with a target column."""

import csv
import subprocess
import sys
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest

from deid_audit import InputError, mcrage
from deid_audit.mitigation.arms import table_rebalancer
from deid_audit.mitigation.samplers import interpolate
from deid_audit.mitigation.tabular.reading import read_labelled_table
from deid_audit.mitigation.tabular.rebalancing import cell_counts
from deid_audit.mitigation.tabular.splitting import check_apart, overlap_warnings, split_table
from deid_audit.mitigation.tabular.writing import write_table

BY = [["sex"], ["age"]]


def admissions(size=160, seed=0):
    rng = np.random.default_rng(seed)
    admitted = rng.random(size) < 0.25
    return pd.DataFrame(
        {
            "ID": [f"{seed}{n:03}" for n in range(size)],
            "patient_id": [f"p{seed}-{n // 2}" for n in range(size)],
            "nombre": [f"Ana {n}" for n in range(size)],
            "num_dni": rng.integers(10**6, 10**7, size).astype(str),
            "Sexo": rng.choice(["Mujer", "F", "Varón"], size),
            "edad": rng.choice([*range(12, 18), *range(70, 90)], size).astype(str),
            "hb": [f"{x:.1f}".replace(".", ",") for x in rng.normal(14 - 3 * admitted)],
            "país": rng.choice(["NA", "007", "-"], size),
            "ingreso": np.where(admitted, "sí", "no"),
        }
    )


@pytest.fixture
def read(tmp_path):
    def from_frame(frame, by=BY, name="table.csv", **options):
        frame.to_csv(tmp_path / name, sep=";", index=False)
        return read_labelled_table(tmp_path / name, "ingreso", by, **options)

    return from_frame


@pytest.fixture(autouse=True)
def _barely_trained(monkeypatch):
    monkeypatch.setattr(mcrage, "MCRAGE", partial(mcrage.MCRAGE, train_steps=2, timesteps=4))


def test_columns_are_told_apart(read):
    frame = admissions()
    table = read(frame)
    assert list(table.features) == ["Sexo", "edad", "hb", "país"]
    assert table.features["hb"].tolist() == [float(x.replace(",", ".")) for x in frame["hb"]]
    assert set(table.features["país"]) == {"NA", "007", "-"}
    assert [each.groups for each in table.groupings] == [["female", "male"], ["0-17", "65+"]]
    assert table.positive == "sí"
    assert table.patients.tolist() == frame["patient_id"].tolist()
    assert str(table.warnings[0]).endswith("nombre, num_dni")
    assert "Ana" not in repr(table)


@pytest.mark.parametrize("method", ["duplicate", "smote", "mcrage"])
def test_a_written_table_has_the_real_rows_and_then_equal_cells(read, tmp_path, method):
    frame, out = admissions(), tmp_path / "out.csv"
    balanced = table_rebalancer(method).rebalance(read(frame), seed=0)
    write_table(balanced, out)
    written = pd.read_csv(out, sep=";", dtype=str, keep_default_na=False)
    real, new = written[: len(frame)], written[len(frame) :]
    pd.testing.assert_frame_equal(real, frame.assign(synthetic="false"))
    assert set(new["synthetic"]) == {"true"}
    assert out.stat().st_mode & 0o777 == 0o600

    def cells(rows):
        return rows.groupby(["ingreso", rows["Sexo"] == "Varón", rows["edad"].astype(int) < 18])

    assert cells(written).size().tolist() == [cells(frame).size().max()] * 8
    assert cell_counts(balanced)[["real", "synthetic"]].sum().tolist() == [len(real), len(new)]
    assert not new["edad"].astype(int).between(18, 64).any()
    assert new["hb"].str.fullmatch(r"\d+,\d").all()
    assert set(new["país"]) <= set(frame["país"])
    assert written["ID"].is_unique
    assert balanced.features["hb"].tolist() == [float(x.replace(",", ".")) for x in written["hb"]]
    if method == "duplicate":
        columns = list(frame.columns.drop("ID"))
        assert len(new[columns].merge(frame[columns])) == len(new)
    else:
        assert set(new["nombre"]) | set(new["num_dni"]) == {""}
        assert not set(new["patient_id"]) & set(frame["patient_id"])
    assert table_rebalancer(method).rebalance(read(frame), seed=0).text.equals(balanced.text)


def test_unknown_is_never_rebalanced_and_an_empty_cell_stays_empty(read):
    frame = admissions()
    frame.loc[frame["Sexo"] == "Varón", "ingreso"] = "no"
    frame.loc[:9, "Sexo"] = ""
    balanced = table_rebalancer("smote").rebalance(read(frame, [["sex"]]), seed=0)
    counts = cell_counts(balanced).set_index("group")[["real", "synthetic"]]
    assert counts.loc["unknown"].tolist() == [10, 0]
    assert counts.loc["sí, male"].tolist() == [0, 0]
    assert any("none is added there: (sí, male)" in str(each) for each in balanced.warnings)
    assert any("unknown group in 10 rows" in str(each) for each in balanced.warnings)


def test_smote_joins_a_row_to_one_of_its_five_nearest():
    rows = np.random.default_rng(0).normal(size=(30, 2))
    first, second, step = interpolate(rows, 200, np.random.default_rng(0))
    ranks = np.linalg.norm(rows[:, None] - rows, axis=2).argsort().argsort()
    assert set(ranks[first, second]) == {1, 2, 3, 4, 5}
    assert ((step >= 0) & (step < 1)).all()
    assert not interpolate(rows[:1], 3, np.random.default_rng(0))[1].any()


def test_a_formula_stays_text_and_a_workbook_reads_like_its_csv(read, tmp_path):
    frame = admissions(20)
    frame.loc[0, ["nombre", "hb"]] = ["=cmd()", "-1,5"]
    table = read(frame)
    write_table(table, tmp_path / "out.tsv")
    with (tmp_path / "out.tsv").open(encoding="utf-8") as file:
        first = next(csv.DictReader(file, delimiter="\t"))
    assert (first["nombre"], first["hb"]) == ("'=cmd()", "-1,5")

    write_table(table, tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert (book.active["C2"].value, book.active["C2"].data_type) == ("=cmd()", "s")
    book.active.delete_cols(book.active.max_column)
    book.save(tmp_path / "plain.xlsx")
    again = read_labelled_table(tmp_path / "plain.xlsx", "ingreso", BY)
    pd.testing.assert_frame_equal(again.features, table.features)


@pytest.mark.parametrize(("name", "message"), [("table.csv", "is an input"), ("out.json", ".xlsx")])
def test_a_bad_destination_is_refused(read, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_table(read(admissions(20)), tmp_path / name)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("hb", "", "line 5: 'hb' has no value"),
        ("hb", "NA", "line 5: 'hb' has no value"),
        ("hb", "<5", "line 5: 'hb' is not a number"),
        ("hb", "1.200", "thousands separators"),
        ("país", "", "line 5: 'país' has no value"),
        ("ingreso", "", "line 5: 'ingreso' has no value"),
        ("edad", "200", "not an age .* in line 5"),
        ("synthetic", "true", "rebalanced already"),
    ],
)
def test_a_bad_cell_is_named_by_its_line(read, column, value, message):
    frame = admissions()
    frame.loc[3, column] = value
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read(frame)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": [["ward"]]}, "no column 'ward'"),
        ({"by": [["ingreso"]]}, "is the target"),
        ({"ignore": ["ward"]}, "no column 'ward'"),
        ({"ignore": ["sex", "age", "hb", "país"]}, "no column is left"),
        ({"positive": "maybe"}, "--positive"),
    ],
)
def test_a_bad_setting_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(admissions(), **options)


def test_surrogates_are_for_notes(read):
    with pytest.raises(InputError, match="duplicate, smote, mcrage"):
        table_rebalancer("surrogates").rebalance(read(admissions(20)), seed=0)


def test_a_test_table_takes_the_training_tables_features_and_classes(read):
    train, frame = read(admissions(), positive="no"), admissions(6, seed=1).assign(ingreso="sí")
    test = read(frame[frame.columns[::-1]], name="test.csv", like=train)
    assert list(test.features) == list(train.features)
    assert (test.labels.tolist(), test.positive) == ([1] * 6, "no")
    with pytest.raises(InputError, match="line 2: 'ingreso' is none of the training"):
        read(frame.assign(ingreso="quizá"), name="test.csv", like=train)


def test_a_split_keeps_patients_whole_and_classes_in_proportion(read):
    table = read(admissions())
    rest, held = split_table(table, 0.25, seed=0)
    assert sorted([*rest.text["ID"], *held.text["ID"]]) == table.text["ID"].tolist()
    assert not set(rest.text["patient_id"]) & set(held.text["patient_id"])
    assert held.labels.sum() == pytest.approx(table.labels.sum() / 4, abs=2)
    check_apart(rest, held)
    with pytest.raises(InputError, match=r"share 20 patients, so scores would flatter$"):
        check_apart(table, held)


def test_a_record_number_tells_patients_apart_unless_there_is_a_patient_id(read):
    frame = admissions(20).rename(columns={"num_dni": "NHC"})
    assert read(frame[frame.columns[::-1]]).layout.patient == "patient_id"
    assert read(frame.drop(columns="patient_id")).layout.patient == "NHC"


def test_the_same_rows_in_two_files_are_noticed_without_ids(read):
    first, second = (admissions(seed=n).drop(columns=["ID", "patient_id"]) for n in (0, 1))
    train = read(first)
    check_apart(train, read(second, name="test.csv", like=train))
    with pytest.raises(InputError, match=r"share \d+ rows"):
        check_apart(train, read(first[:50], name="test.csv", like=train))


def test_a_few_shared_rows_are_refused_or_told_and_chance_twins_are_not(read):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1000, 3)).round(3), columns=["a", "b", "c"])
    frame["ingreso"] = rng.choice(["sí", "no"], 1000)

    def sets(frame, shared):
        train = read(frame[:700], ())
        return {"train": train, "test": read(frame[700 - shared :], (), "test.csv", like=train)}

    with pytest.raises(InputError, match="share 30 rows"):
        check_apart(*sets(frame, 30).values())
    (told,) = map(str, overlap_warnings(sets(frame, 2)))
    assert told.startswith("train and test have 2 rows in common")
    coarse = sets(frame.round(0), 0)
    check_apart(*coarse.values())
    assert list(overlap_warnings(coarse)) == []


def test_a_record_number_in_two_sets_is_told(read):
    first, second = admissions(), admissions(seed=1)
    second.loc[:2, "num_dni"] = first["num_dni"]
    train = read(first)
    tables = {"train": train, "dev": read(second, name="d.csv", like=train)}
    told = list(map(str, overlap_warnings(tables)))
    assert any(each.startswith("train and dev have 3 values of 'num_dni'") for each in told)


def test_a_split_by_group_holds_out_some_of_every_cell(read):
    table = read(admissions().drop(columns="patient_id"))
    for seed in range(5):
        held = split_table(table, 0.2, seed=seed, by_group=True)[1]
        shares = cell_counts(held)["real"] - 0.2 * cell_counts(table)["real"]
        assert shares.abs().max() < 1


def test_tables_need_no_torch_until_mcrage_is_asked_for():
    script = "import sys, deid_audit.mitigation.tabular; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
