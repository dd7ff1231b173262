"""`mitigate` on a table: the three sets, and one classifier for each arm and seed."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deid_audit.core import InputError, Notice, warn
from deid_audit.metrics import Comparison
from deid_audit.mitigation.settings import DEV_SHARE, MitigationSettings
from deid_audit.mitigation.tabular.classifiers import (
    CLASSIFIERS,
    class_probabilities,
    fit_classifier,
    save_classifier,
)
from deid_audit.mitigation.tabular.reading import read_labelled_table
from deid_audit.mitigation.tabular.rebalancing import cell_counts
from deid_audit.mitigation.tabular.scores import TABLE_RATES, compare_scores, score_table
from deid_audit.mitigation.tabular.splitting import check_apart, overlap_warnings, split_table
from deid_audit.mitigation.tabular.table import LabelledTable
from deid_audit.mitigation.tabular.writing import write_table
from deid_audit.mitigation.task import (
    Difference,
    Fit,
    Remedy,
    Row,
    Run,
    Trained,
    Trainer,
    frame_rows,
)
from deid_audit.results import DEV, TEST
from deid_audit.training import Arrays, Progress

_GROUP = ["attribute", "group"]


class TableTask:
    """The `Task` of a table with a target."""

    def __init__(
        self,
        train: Path,
        dev: Path | None,
        test: Path,
        settings: MitigationSettings,
        remedies: Mapping[str, Remedy[LabelledTable]],
        *,
        target: str,
        positive: str | None,
        ignore: Sequence[str],
        model: str,
    ) -> None:
        if model not in CLASSIFIERS:
            raise InputError(
                f"unknown model '{model}' for a table; expected {', '.join(CLASSIFIERS)}"
            )

        def read(path: Path, like: LabelledTable | None = None) -> LabelledTable:
            table = read_labelled_table(
                path,
                target,
                settings.by,
                bands=settings.bands,
                sex_m=settings.sex_m,
                positive=positive,
                ignore=ignore,
                like=like,
            )
            warn(table.warnings)
            return table

        self._train = whole = read(train)
        given = {split: read(path, whole) for split, path in ((DEV, dev), (TEST, test)) if path}
        check_apart(whole, *given.values())
        if dev is None:
            self._train, given[DEV] = split_table(
                whole, DEV_SHARE, seed=settings.seed, by_group=True
            )
        judged = {split: given[split] for split in (DEV, TEST)}
        for split, table in judged.items():
            if whole.positive and whole.classes.index(whole.positive) not in table.labels:
                raise InputError(
                    f"{table.source}: no {split} row is of the class '{whole.positive}', so its "
                    f"recall is unknown; give a --{split} that has some"
                )
        self.scorers = {split: TableScorer(table) for split, table in judged.items()}
        sets = {"train": self._train, **judged}
        warn(overlap_warnings(sets))
        self.given, self._remedies = settings, remedies
        self.paths = [path for path in (train, dev, test) if path]
        self.notices: list[Notice] = []
        self.inputs = {
            role: {
                "path": table.source,
                "sha256": table.sha256,
                "notes": len(table),
                "patients": len(set(table.patients)),
            }
            for role, table in sets.items()
        }
        self.settings: dict[str, Any] = {
            "model": model,
            "target": whole.target,
            "positive": whole.positive,
            "ignore": list(ignore),
        }

    def stored_as(self, method: str, seed: int) -> Run:
        return method, seed

    def fit(self, method: str, seed: int, product: Path, progress: Progress) -> Fit:
        def train(data: LabelledTable, **changes: Any) -> Trained[LabelledTable]:
            options = {"classifier": self.settings["model"], "seed": seed} | changes
            return Trained(fit_classifier(data, **options), data)

        progress(0, 1, "")
        trainer = Trainer(
            data=self._train,
            train=train,
            dev=self.scorers[DEV].table,
            groups=self.given,
            settings=self.settings,
            seed=seed,
            folder=product,
            progress=progress,
        )
        trained = self._remedies[method](trainer)
        outcomes = {
            split: {"probabilities": class_probabilities(trained.model, scorer.table)}
            for split, scorer in self.scorers.items()
        }
        # No other seed's model is kept, and a forest is slow to write.
        if seed == self.given.seed:
            product.mkdir(mode=0o700, exist_ok=True)
            write_table(trained.data, product / "rebalanced.csv")
            save_classifier(trained.model, product / "classifier.skops")
        cells = frame_rows(cell_counts(trained.data))
        return Fit(outcomes, cells, warnings=trained.data.warnings)


class TableScorer:
    """The `Scorer` of dev or test rows. They have no gold labels, and no gaps are tested."""

    def __init__(self, table: LabelledTable) -> None:
        self.table = table

    def scores(self, outcomes: Arrays) -> list[Row]:
        return frame_rows(self._scores(outcomes).rename(columns={"rows": "notes"}))

    def means(self, seeds: Sequence[Arrays]) -> list[Row]:
        each = pd.concat(map(self._scores, seeds))
        means = each.groupby(_GROUP, sort=False)[list(TABLE_RATES)].mean(skipna=False)
        values = pd.Series(means.rename_axis(columns="rate").stack(), name="value")
        return frame_rows(values.reset_index())

    def changes(self, ours: Sequence[Arrays], theirs: Sequence[Arrays]) -> Iterator[Difference]:
        sides = ([each["probabilities"] for each in seeds] for seeds in (ours, theirs))
        sizes = self._scores(ours[0])[[*_GROUP, "patients"]]
        for row in frame_rows(compare_scores(self.table, *sides).merge(sizes, on=_GROUP)):
            comparison = Comparison(*map(row.pop, ("gap", "low", "high", "p")))
            yield Difference(**row, comparison=comparison)

    def disparities(self, seeds: Sequence[Arrays]) -> list[Difference]:
        return []

    def misses(self, seeds: Sequence[Arrays]) -> list[Row]:
        return []

    def _scores(self, outcomes: Arrays) -> pd.DataFrame:
        return score_table(self.table, outcomes["probabilities"])
