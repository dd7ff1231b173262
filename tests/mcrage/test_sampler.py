"""The over-sampler as imbalanced-learn's users meet it."""

import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import sklearn
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.utils import estimator_checks
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from scipy.sparse import csr_array
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler

from deid_audit import AuditWarning, InputError
from deid_audit.mcrage import MCRAGE


def untrained(**parameters):
    """For what holds however well the model has learned."""
    return MCRAGE(**{"train_steps": 2, "timesteps": 4, "width": 8, "random_state": 0} | parameters)


def two_classes(rare=20, common=60):
    y = np.repeat([0, 1], [common, rare])
    return np.random.default_rng(0).normal(size=(len(y), 3)) + 2 * y[:, None], y


@pytest.fixture(scope="module")
def patients():
    rng, size = np.random.default_rng(0), 800
    ill = rng.random(size) < 0.25
    age = rng.integers(1, 95, size)
    X = pd.DataFrame(
        {
            "age": age.astype("int16"),
            "ward": np.where(age < 30, "young", np.where(age < 70, "middle", "old")),
            "fever": (36.5 + 2 * ill + rng.normal(0, 0.4, size)).round(1),
            "cost": (rng.lognormal(3, 1, size) * (rng.random(size) < 0.4)).astype("float32"),
            "dose": pd.array(rng.choice([0, 50, 200], size), dtype="Int64"),
            "stage": pd.Categorical(rng.choice(["I", "II"], size), ["II", "I", "0"], ordered=True),
            "smokes": rng.random(size) < np.where(ill, 0.8, 0.1),
            "sex": rng.choice(["F", "M"], size, p=[0.7, 0.3]),
            "site": 7,
        },
    ).set_axis(rng.permutation(size) + 1000)
    return X, pd.Series(np.where(ill, "ill", "well"), index=X.index, name="state")


@pytest.fixture(scope="module")
def resampled(patients):
    sampler = MCRAGE(random_state=0, train_steps=600, width=64, timesteps=40, learning_rate=0.01)
    return sampler, *sampler.fit_resample(*patients, sensitive_features=patients[0]["sex"])


def test_real_rows_come_first_unchanged_and_all_cells_end_equal(patients, resampled):
    (X, y), (sampler, X_all, y_all) = patients, resampled
    pd.testing.assert_frame_equal(X_all[: len(X)], X.reset_index(drop=True), check_exact=True)
    pd.testing.assert_series_equal(y_all[: len(y)], y.reset_index(drop=True))
    before = pd.crosstab(y, X["sex"])
    assert (pd.crosstab(y_all, X_all["sex"]) == before.max(axis=None)).all(axis=None)
    assert sampler.cells_["real"].to_dict() == before.stack().to_dict()
    assert sampler.is_synthetic_.tolist() == [n >= len(X) for n in range(len(X_all))]
    pd.testing.assert_frame_equal(sampler.row_cells_, pd.concat([y_all, X_all["sex"]], axis=1))


def test_new_values_are_valid_for_their_columns(patients, resampled):
    X, new = patients[0], resampled[1][len(patients[0]) :]
    for name in ("ward", "dose", "stage", "smokes", "site"):
        assert set(new[name]) == set(X[name])
    for name in ("age", "fever", "cost"):
        assert new[name].between(X[name].min(), X[name].max()).all()
    assert (new["fever"] == new["fever"].round(1)).all()
    assert (new["cost"] == 0).mean() == pytest.approx(0.6, abs=0.08)


def test_new_rows_follow_their_class_and_keep_relations_between_columns(patients, resampled):
    _, X_all, y_all = resampled
    new, ill = X_all[len(patients[0]) :], y_all[len(patients[0]) :] == "ill"
    assert new["fever"][ill].mean() == pytest.approx(38.5, abs=0.2)
    assert new["fever"][~ill].mean() == pytest.approx(36.5, abs=0.2)
    assert new["smokes"][ill].mean() == pytest.approx(0.8, abs=0.1)
    wards = pd.cut(new["age"], [0, 29, 69, 99], labels=["young", "middle", "old"]).astype(str)
    assert (wards == new["ward"]).mean() > 0.85


@pytest.mark.parametrize(
    "check",
    [
        "check_target_type",
        "check_samplers_one_label",
        "check_samplers_fit",
        "check_samplers_pandas",
        "check_samplers_string",
        "check_samplers_list",
        "check_samplers_multiclass_ova",
        "check_samplers_2d_target",
        "check_samplers_preserve_dtype",
        "check_sampler_get_feature_names_out",
        "check_sampler_get_feature_names_out_pandas",
    ],
)
def test_imbalanced_learns_own_checks(check):
    getattr(estimator_checks, check)("MCRAGE", untrained())


@pytest.mark.parametrize("strategy", ["auto", "minority", 0.5, {1: 33}])
def test_sampling_strategy_gives_imbalanced_learns_counts(strategy):
    X, y = two_classes()
    ours, theirs = (
        untrained(sampling_strategy=strategy),
        RandomOverSampler(sampling_strategy=strategy),
    )
    assert Counter(ours.fit_resample(X, y)[1]) == Counter(theirs.fit_resample(X, y)[1])
    assert ours.sampling_strategy_ == theirs.sampling_strategy_


@pytest.mark.parametrize("routing", [False, True])
def test_a_pipeline_resamples_by_group_only_while_fitting(routing):
    X, y = two_classes(rare=30, common=90)
    X[:, 2] = np.arange(len(y)) % 3 == 0
    sampler = untrained() if routing else untrained(sensitive_columns=[2])
    pipeline = make_pipeline(StandardScaler(), sampler, LogisticRegression())
    given = {"sensitive_features": X[:, 2]} if routing else {}
    with sklearn.config_context(enable_metadata_routing=routing):
        assert len(pipeline.fit(X, y, **given).predict(X)) == len(X)
        scores = cross_val_score(pipeline, X, y, cv=2, params=given, error_score="raise")
    assert pipeline["mcrage"].cells_.sum(axis=1).tolist() == [60] * 4
    assert scores.min() > 0.5


def test_the_seed_decides_the_rows():
    first, again, other = (
        untrained(random_state=n).fit_resample(*two_classes())[0] for n in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_codes_named_as_categories_get_no_value_in_between():
    X, y = two_classes()
    X[:, 0] = np.arange(len(y)) % 25 * 10
    new = untrained(categorical_features=[0], sampling_strategy={1: 500}).fit_resample(X, y)[0]
    assert set(new[:, 0]) == set(X[:, 0])


def test_an_empty_cell_is_reported_and_a_tiny_one_gets_a_warning():
    X, y = two_classes()
    group = np.array(["a"] * 57 + ["b"] * 3 + ["a"] * 20)
    sampler = untrained()
    with pytest.warns(AuditWarning) as caught:
        sampler.fit_resample(X, y, group)
    empty, tiny = (str(each.message) for each in caught)
    assert "no row in 1 cell" in empty
    assert "(1, b)" in empty
    assert "(0, b) n = 3" in tiny
    assert sampler.cells_.loc[(1, "b")].tolist() == [0, 0]
    assert sampler.row_cells_.value_counts().to_dict() == {(0, "a"): 57, (0, "b"): 57, (1, "a"): 57}
    with pytest.raises(InputError, match="no real row is in the cell"):
        sampler.sample((1, "b"), 1)


def test_equal_cells_come_back_as_they_are(patients):
    X, y = patients[0][:40].reset_index(drop=True), np.arange(40) % 2
    pd.testing.assert_frame_equal(untrained().fit_resample(X, y)[0], X)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": pd.DataFrame({"a": [1.0, np.nan] * 40})}, r"40 rows, first at position 1 .*'a'"),
        ({"X": pd.DataFrame({"a": ["x", None] * 40})}, "X has missing"),
        ({"X": np.full((80, 2), np.inf)}, "missing or infinite"),
        ({"X": np.ones((80, 2))}, "nothing to learn"),
        ({"X": np.arange(80)}, "rows and columns"),
        ({"X": csr_array(np.eye(80))}, "sparse"),
        ({"X": pd.DataFrame({"day": pd.date_range("2020", periods=80)})}, "'day' holds datetime"),
        ({"y": [0, 1]}, "y has 2 rows, and X has 80"),
        ({"y": [0, 1, 1, None] * 20}, "y has missing"),
        ({"sensitive_features": ["a", None] * 40}, "sensitive_features has missing"),
        ({"sensitive_features": "sex"}, "use sensitive_columns"),
        ({"sensitive_features": np.arange(160).reshape(80, 2)}, "over the limit"),
    ],
)
def test_bad_data_gets_a_clear_error(change, message):
    X, y = two_classes()
    with pytest.raises(InputError, match=message):
        untrained().fit_resample(**{"X": X, "y": y} | change)


@pytest.mark.parametrize(
    "parameters",
    [
        {"train_steps": 0},
        {"learning_rate": "fast"},
        {"guidance": -1},
        {"guidance": 1, "condition_dropout": 0},
        {"sensitive_columns": "sex"},
        {"device": "abacus"},
        {"device": "cpu:x"},
        {"sampling_strategy": 1.5},
        {"sampling_strategy": {1: 5}},
        {"categorical_features": [9]},
    ],
)
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        untrained(**parameters).fit(*two_classes())


def test_a_column_of_names_is_refused_without_quoting_one():
    X = pd.DataFrame({"name": [f"Ana {n}" for n in range(300)]})
    with pytest.raises(InputError, match="'name' has 300 categories") as caught:
        untrained().fit(X, np.arange(300) < 50)
    assert "Ana" not in str(caught.value)


def test_a_loaded_model_draws_the_same_rows(resampled, tmp_path):
    sampler, path = resampled[0], tmp_path / "model.safetensors"
    sampler.save(path)
    loaded = MCRAGE.load(path)
    pd.testing.assert_frame_equal(loaded.sample(("ill", "M"), 30), sampler.sample(("ill", "M"), 30))
    assert loaded.get_params() == sampler.get_params()
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_model_of_arrays_keeps_its_dtype_and_strategy(tmp_path):
    X, y = two_classes()
    sampler = untrained(sampling_strategy={(1, True): 40}, width=np.int64(8))
    sampler.fit(X.astype(np.float32), y, np.arange(80) % 2 == 0).save(tmp_path / "model")
    loaded = MCRAGE.load(tmp_path / "model")
    np.testing.assert_array_equal(
        loaded.sample((1, True), 5), sampler.sample((1, True), 5), strict=True
    )
    assert loaded.sampling_strategy == {(1, True): 40}


def test_a_damaged_or_later_file_is_refused(resampled, tmp_path):
    path, later = tmp_path / "model", tmp_path / "later"
    with pytest.raises(NotFittedError):
        untrained().save(path)
    resampled[0].save(path)
    with safe_open(path, "pt") as file:
        ((key, header),) = file.metadata().items()
    save_file(load_file(path), later, {key: json.dumps(json.loads(header) | {"format": 2})})
    with pytest.raises(InputError, match="later: has format 2"):
        MCRAGE.load(later)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="model: is damaged"):
        MCRAGE.load(path)


def test_without_torch_the_import_names_the_extra():
    script = "import sys; sys.modules['torch'] = None; import deid_audit.mcrage"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stderr.splitlines()[-1].startswith(
        "ImportError: deid_audit.mcrage: needs deid-audit[mcrage]"
    )


def test_many_categories_keep_their_shares():
    rng, shares = np.random.default_rng(0), 1 / np.arange(1, 21)
    X = pd.DataFrame({"code": rng.choice(20, 600, p=shares / shares.sum()).astype(str)})
    sampler = untrained(train_steps=300, width=48, timesteps=30).fit(X, np.arange(600) < 10)
    drawn, real = (x["code"].value_counts(normalize=True) for x in (sampler.sample(False, 2000), X))
    assert drawn.sub(real, fill_value=0).abs().sum() / 2 < 0.12


def test_a_list_of_mixed_rows_and_arrow_columns_keep_their_types(patients):
    X, y = patients[0][["age", "ward", "fever"]], patients[1]
    last = untrained().fit_resample(X.to_numpy().tolist(), y)[0][-1]
    assert list(map(type, last)) == [int, str, float]
    arrow = X.convert_dtypes(dtype_backend="pyarrow")
    assert untrained().fit_resample(arrow, y)[0].dtypes.equals(arrow.dtypes)
