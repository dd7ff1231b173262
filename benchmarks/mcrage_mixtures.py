"""MCRAGE on mixtures whose means are known, as training goes on: docs/evaluation/mcrage.md."""

import argparse
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from scipy.spatial.distance import cdist

from deid_audit.mcrage import MCRAGE, plot_manifolds, sample_quality
from deid_audit.mcrage.quality import wasserstein
from deid_audit.metrics import Floats


class Mixtures:
    def __init__(self, config: dict[str, Any], seed: int) -> None:
        self.deviation = config["deviation"]
        self.means = {name: np.array(cell["means"]) for name, cell in config["cells"].items()}
        self.sizes = {name: cell["rows"] for name, cell in config["cells"].items()}
        self._rng = np.random.default_rng(seed)

    def draw(self, cell: str, count: int) -> Floats:
        rows: Floats = self._rng.normal(self._rng.choice(self.means[cell], count), self.deviation)
        return rows

    def table(self, sizes: dict[str, int]) -> tuple[Floats, Any]:
        rows = np.vstack([self.draw(cell, count) for cell, count in sizes.items()])
        return rows, np.repeat(list(sizes), list(sizes.values()))

    def measure(self, cell: str, rows: Floats) -> dict[str, Any]:
        """Each row goes to the nearest of all the components, also those of other cells."""
        centres = np.vstack(list(self.means.values()))
        owners = np.repeat(list(self.means), [len(each) for each in self.means.values()])
        nearest = cdist(rows, centres).argmin(axis=1)
        errors = [
            np.linalg.norm(rows[nearest == own].mean(axis=0) - centres[own])
            for own in np.flatnonzero(owners == cell)
            if own in nearest
        ]
        return {
            "cell": cell,
            "wasserstein": wasserstein(rows, self.draw(cell, len(rows))),
            "in_own_cell": np.mean(owners[nearest] == cell),
            "component_mean_error": np.mean(errors),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=Path("configs/mcrage-mixtures.toml"))
    config = tomllib.loads(parser.parse_args().config.read_text(encoding="utf-8"))
    out = Path(config["out"])
    out.mkdir(parents=True, exist_ok=True)
    for title, measure in (("training", _over_training), ("copying", _over_sizes)):
        rows = pd.DataFrame(row for seed in config["seeds"] for row in measure(config, seed))
        rows.to_csv(out / f"{title}.csv", index=False)
        means = rows.pivot_table(index=rows.columns[0], columns="cell", sort=False)
        print(f"\n{title}, means over the seeds\n{means.round(3).to_string()}")
    _plot(config, out / "manifolds.png")


def _over_training(config: dict[str, Any], seed: int) -> Iterator[dict[str, Any]]:
    mixtures = Mixtures(config, seed)
    X, y = mixtures.table(mixtures.sizes)
    for steps in config["train_steps"]:
        sampler = MCRAGE(train_steps=steps, random_state=seed).fit(X, y)
        for cell in mixtures.means:
            yield {"steps": steps} | mixtures.measure(cell, sampler.sample(cell, config["samples"]))
    for cell in mixtures.means:
        yield {"steps": "true"} | mixtures.measure(cell, mixtures.draw(cell, config["samples"]))


def _over_sizes(config: dict[str, Any], seed: int) -> Iterator[dict[str, Any]]:
    mixtures = Mixtures(config, seed)
    for size in config["table_sizes"]:
        X, y = mixtures.table(dict.fromkeys(mixtures.means, size // len(mixtures.means)))
        sampler = MCRAGE(random_state=seed).fit(X, y)
        for cell in mixtures.means:
            quality = sample_quality(
                sampler.sample(cell, 300), X[y == cell], mixtures.draw(cell, 300)
            )
            yield {"rows": size, "cell": cell, "nearest_ratio": quality.nearest_ratio}


def _plot(config: dict[str, Any], path: Path) -> None:
    mixtures = Mixtures(config, seed=0)
    original = mixtures.table(dict.fromkeys(mixtures.sizes, max(mixtures.sizes.values())))
    imbalanced = mixtures.table(mixtures.sizes)
    sets = {
        "Original": original,
        "Imbalanced": imbalanced,
        "SMOTE": SMOTE(random_state=0).fit_resample(*imbalanced),
        "MCRAGE": MCRAGE(random_state=0).fit_resample(*imbalanced),
    }
    plot_manifolds(sets, most_rows=len(original[0])).savefig(path, dpi=80)


if __name__ == "__main__":
    main()
