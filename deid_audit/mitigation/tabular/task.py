"""`mitigate` on a table: the three sets, and one classifier for each arm and seed."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deid_audit.core import InputError, warn
from deid_audit.metrics import Floats
from deid_audit.mitigation import tabular
from deid_audit.mitigation.settings import DEV_SHARE, MitigationSettings
from deid_audit.mitigation.tabular.table import LabelledTable
from deid_audit.mitigation.task import Fit, Remedy, Trained, Trainer, frame_rows
from deid_audit.results import DEV, TEST, Row
from deid_audit.training import Progress

_GROUP = ["attribute", "group"]


class TableTask:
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
        if model not in tabular.CLASSIFIERS:
            raise InputError(
                f"unknown model '{model}' for a table; expected {', '.join(tabular.CLASSIFIERS)}"
            )

        def read(path: Path, like: LabelledTable | None = None) -> LabelledTable:
            table = tabular.read_labelled_table(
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
        tabular.check_apart(whole, *given.values())
        if dev is None:
            self._train, given[DEV] = tabular.split_table(
                whole, DEV_SHARE, seed=settings.seed, by_group=True
            )
        self._judged = {split: given[split] for split in (DEV, TEST)}
        for split, table in self._judged.items():
            if whole.positive and whole.classes.index(whole.positive) not in table.labels:
                raise InputError(
                    f"{table.source}: no {split} row is of the class '{whole.positive}', so its "
                    f"recall is unknown; give a --{split} that has some"
                )
        sets = {"train": self._train, **self._judged}
        warn(tabular.overlap_warnings(sets))
        self._groups, self._remedies, self._first_seed = settings, remedies, settings.seed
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

    def fit(self, method: str, seed: int, product: Path, progress: Progress) -> Fit:
        def train(data: LabelledTable, **changes: Any) -> Trained[LabelledTable]:
            options = {"classifier": self.settings["model"], "seed": seed} | changes
            return Trained(tabular.fit_classifier(data, **options), data)

        progress(0, 1, "")
        trainer = Trainer(
            data=self._train,
            train=train,
            dev=self._judged[DEV],
            groups=self._groups,
            settings=self.settings,
            seed=seed,
            folder=product,
            progress=progress,
        )
        trained = self._remedies[method](trainer)
        outcomes = {
            split: {"probabilities": tabular.class_probabilities(trained.model, table)}
            for split, table in self._judged.items()
        }
        # No other seed's model is kept, and a forest is slow to write.
        if seed == self._first_seed:
            product.mkdir(mode=0o700, exist_ok=True)
            tabular.write_table(trained.data, product / "rebalanced.csv")
            tabular.save_classifier(trained.model, product / "classifier.skops")
        cells = frame_rows(tabular.cell_counts(trained.data))
        return Fit(outcomes, cells, warnings=trained.data.warnings)

    def scores(self, fit: Fit, split: str) -> list[Row]:
        return frame_rows(self._scores(fit, split).rename(columns={"rows": "notes"}))

    def means(self, fits: Sequence[Fit], split: str) -> list[Row]:
        seeds = pd.concat(self._scores(fit, split) for fit in fits)
        means = seeds.groupby(_GROUP, sort=False)[list(tabular.TABLE_RATES)].mean(skipna=False)
        values = pd.Series(means.rename_axis(columns="rate").stack(), name="value")
        return frame_rows(values.reset_index())

    def changes(self, ours: Sequence[Fit], theirs: Sequence[Fit], split: str) -> list[Row]:
        sides = (_probabilities(fits, split) for fits in (ours, theirs))
        sizes = self._scores(ours[0], split)[[*_GROUP, "patients"]]
        return frame_rows(
            tabular.compare_scores(self._judged[split], *sides).merge(sizes, on=_GROUP)
        )

    def disparities(self, fits: Sequence[Fit]) -> list[Row]:
        return []

    def misses(self, fits: Sequence[Fit], split: str) -> list[Row]:
        return []

    def _scores(self, fit: Fit, split: str) -> pd.DataFrame:
        return tabular.score_table(self._judged[split], *_probabilities([fit], split))


def _probabilities(fits: Sequence[Fit], split: str) -> list[Floats]:
    return [fit.outcomes[split]["probabilities"] for fit in fits]
