"""MCRAGE's published experiment on blood counts, with more baselines: docs/evaluation/mcrage.md."""

import argparse
import time
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE

from benchmarks.real_counts import data_folder
from deid_audit.mcrage import plot_manifolds, sample_quality
from deid_audit.metrics import Floats
from deid_audit.mitigation.arms import table_rebalancer
from deid_audit.mitigation.tabular.classifiers import class_probabilities, fit_classifier
from deid_audit.mitigation.tabular.reading import read_labelled_table
from deid_audit.mitigation.tabular.scores import TABLE_RATES, score_table
from deid_audit.mitigation.tabular.splitting import split_table
from deid_audit.mitigation.tabular.table import LabelledTable


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=Path("configs/mcrage-patients.toml"))
    parser.add_argument("--tuning", action="store_true", help="score a dev split of other seeds")
    options = parser.parse_args()
    config = tomllib.loads(options.config.read_text(encoding="utf-8"))
    out = Path(config["out"] + ("-tuning" if options.tuning else ""))
    out.mkdir(parents=True, exist_ok=True)
    table = read_labelled_table(
        data_folder() / config["table"],
        config["target"],
        [[config["sensitive"]]],
        positive=config["positive"],
        ignore=[config["sensitive"]],
    )

    records: dict[str, list[dict[Any, Any]]] = defaultdict(list)
    seeds = config["tuning_seeds" if options.tuning else "seeds"]
    for seed in seeds:
        full, test = split_table(table, config["test_share"], seed=seed)
        if options.tuning:
            full, test = split_table(full, config["test_share"], seed=seed)
        arms = {"full training set": full, "imbalanced": _thinned(full, config["kept"], seed)}
        for arm, rows, clocks in _rebalanced(arms["imbalanced"], seed):
            arms[arm] = rows
            records["samples"].append({"seed": seed, "arm": arm, **_quality(rows, test), **clocks})
        for classifier in config["classifiers"]:
            for arm, probabilities in _predictions(arms, test, classifier, seed):
                scores = score_table(test, probabilities)
                scores = scores.assign(seed=seed, classifier=classifier, arm=arm)
                records["scores"] += scores.to_dict("records")
        if seed == seeds[0]:
            _plot(arms, out / "manifolds.png")
    tables = {name: pd.DataFrame(rows) for name, rows in records.items()}
    for name, frame in tables.items():
        frame.to_csv(out / f"{name}.csv", index=False)
    _show(**tables)


def _thinned(table: LabelledTable, kept: dict[str, float], seed: int) -> LabelledTable:
    rng, chosen = np.random.default_rng(seed), []
    for label, name in enumerate(table.classes):
        rows = np.flatnonzero(table.labels == label)
        chosen.append(rng.choice(rows, round(kept[name] * len(rows)), replace=False))
    return table.take(np.sort(np.concatenate(chosen)))


def _rebalanced(
    table: LabelledTable, seed: int
) -> Iterator[tuple[str, LabelledTable, dict[str, float]]]:
    by_class = replace(table, groups=table.groups[[]])
    yield "imbalanced-learn's smote", _their_smote(by_class, seed), {}
    for cells, rows in (("", by_class), (", sex × class", table)):
        for method in ("duplicate", "smote", "mcrage"):
            wall, cpu = time.perf_counter(), time.process_time()
            balanced = table_rebalancer(method).rebalance(rows, seed=seed)
            clocks = {"wall_s": time.perf_counter() - wall, "cpu_s": time.process_time() - cpu}
            yield method + cells, balanced, clocks


def _their_smote(table: LabelledTable, seed: int) -> LabelledTable:
    """An independent baseline, with its defaults and on the columns as they are."""
    features, labels = SMOTE(random_state=seed).fit_resample(table.features, table.labels)
    return replace(
        table_rebalancer("duplicate").rebalance(table, seed=seed), features=features, labels=labels
    )


def _predictions(
    arms: dict[str, LabelledTable], test: LabelledTable, classifier: str, seed: int
) -> Iterator[tuple[str, Floats]]:
    def predict(train: LabelledTable, weighted: bool = False) -> Floats:
        model = fit_classifier(train, classifier, seed=seed, weighted=weighted)
        return class_probabilities(model, test)

    for arm, train in arms.items():
        yield arm, predict(train)
    yield "class weights", predict(arms["imbalanced"], weighted=True)
    yield (
        "always positive",
        np.array([[float(c == test.positive) for c in test.classes]] * len(test)),
    )


def _quality(table: LabelledTable, test: LabelledTable) -> dict[str, float]:
    """Of the positive class: its new rows, its training rows and its test rows."""
    label = table.classes.index(str(table.positive))
    new, real = (
        table.features[(table.labels == label) & (table.synthetic == is_new)]
        for is_new in (True, False)
    )
    quality = sample_quality(new, real, test.features[test.labels == label])
    return asdict(quality) | {"nearest_ratio": quality.nearest_ratio}


def _plot(arms: dict[str, LabelledTable], path: Path) -> None:
    shown = {
        "Original": arms["full training set"],
        "Imbalanced": arms["imbalanced"],
        "SMOTE": arms["smote"],
        "MCRAGE": arms["mcrage"],
    }
    sets = {name: (rows.features, rows.text[rows.target]) for name, rows in shown.items()}
    plot_manifolds(sets, method="tsne", most_rows=600).savefig(path, dpi=120)


def _show(scores: pd.DataFrame, samples: pd.DataFrame) -> None:
    def show(title: str, frame: pd.DataFrame) -> None:
        print(f"\n{title}\n{frame.round(3).to_string()}")

    for classifier, rows in scores.groupby("classifier", sort=False):
        overall = rows[rows["group"] == "all"]
        by_arm = overall.groupby("arm", sort=False)
        means = by_arm[list(TABLE_RATES)].mean().assign(f1_deviation=by_arm["f1"].std())
        for rate in ("f1", "auroc"):
            by_seed = overall.pivot_table(index="seed", columns="arm", values=rate)
            means[f"mcrage_wins_{rate}"] = by_seed.lt(by_seed["mcrage"], axis=0).sum()
        show(f"{classifier}: means over {overall['seed'].nunique()} seeds", means)
        by_group = rows[rows["group"] != "all"].pivot_table(
            index="arm", columns="group", values=["recall", "f1", "auroc"], sort=False
        )
        show(f"{classifier}: by group", by_group)
    by_arm = samples.drop(columns="seed").groupby("arm", sort=False)
    show("New rows of the positive class", by_arm.mean())
    show("Least and most over the seeds", by_arm[["nearest_ratio", "wall_s"]].agg(["min", "max"]))


if __name__ == "__main__":
    main()
