"""The over-sampler, with scikit-learn's and imbalanced-learn's conventions."""

from collections.abc import Hashable, Mapping
from dataclasses import fields, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from deid_audit.core import Cells, InputError, cross, warn
from deid_audit.mcrage import inputs
from deid_audit.mcrage.columns import Codes, encode
from deid_audit.mcrage.diffusion import ConditionalDiffusion
from deid_audit.mcrage.inputs import as_shown, cell_number, rows_to_add
from deid_audit.mcrage.settings import DiffusionSettings, learning_rate_for, steps_for
from deid_audit.mcrage.storage import Fitted, read_model, write_model


class MCRAGE(OneToOneFeatureMixin, BaseEstimator):  # type: ignore[misc]
    """An over-sampler that adds rows from one conditional diffusion model until cells are equal.

    A cell is a class of `y`, crossed with the sensitive features if there are any.

    Args:
        sampling_strategy: `"auto"` makes all cells equal. Or `"minority"`, a share of the largest
            cell, or a dict from cells to sizes.
        sensitive_columns: The sensitive features among X's columns: names, positions or a mask.
        categorical_features: Numeric columns whose numbers are only codes, given likewise.
        guidance: Above 0, rows are more typical of their cell and less varied.
        train_steps: The number of updates. By default one a row, from 300 to 5,000.
        learning_rate: By default 0.01, and less for a network wider than 128.
        timesteps, width, depth, batch_size, condition_dropout: As in `DiffusionSettings`.
        device: A torch device, or `"auto"` for CUDA, else MPS, else the CPU.
        random_state: With a number, the same machine gives the same rows.

    Attributes:
        cells_: After `fit`, each cell's numbers of real and synthetic rows.
        sampling_strategy_: After `fit`, the rows that each cell gains.
        row_cells_: After `fit_resample`, the class and sensitive features of each row returned.
        is_synthetic_: After `fit_resample`, which of those rows are new.
    """

    # With metadata routing on, a Pipeline hands these over without being asked.
    __metadata_request__fit_resample: ClassVar = {"sensitive_features": True}

    def __init__(
        self,
        *,
        sampling_strategy: str | float | Mapping[Any, int] = "auto",
        sensitive_columns: Any = None,
        categorical_features: Any = None,
        guidance: float = 0.0,
        train_steps: int | None = None,
        timesteps: int = DiffusionSettings.timesteps,
        width: int = DiffusionSettings.width,
        depth: int = DiffusionSettings.depth,
        batch_size: int = DiffusionSettings.batch_size,
        learning_rate: float | None = None,
        condition_dropout: float = DiffusionSettings.condition_dropout,
        device: str = "auto",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.sensitive_columns = sensitive_columns
        self.categorical_features = categorical_features
        self.guidance = guidance
        self.train_steps = train_steps
        self.timesteps = timesteps
        self.width = width
        self.depth = depth
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.condition_dropout = condition_dropout
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sensitive_features: Any = None) -> Self:
        """Train the model and draw nothing, for `sample` or `save`.

        Args:
            X, y, sensitive_features: As in `fit_resample`.

        Returns:
            This sampler.

        Raises:
            InputError: As in `fit_resample`.
        """
        self._fit(X, y, sensitive_features)
        return self

    def fit_resample(self, X: Any, y: Any, sensitive_features: Any = None) -> tuple[Any, Any]:
        """Train the model, and add new rows to the real ones.

        Args:
            X: A DataFrame, an array or a list of rows, without missing values.
            y: Each row's class.
            sensitive_features: One or more values for each row. imbalanced-learn's Pipeline hands
                them over only with metadata routing on; `sensitive_columns` works in any Pipeline.

        Returns:
            X and y in their own containers: the real rows, unchanged and in order, then the new.

        Raises:
            InputError: If the data or a parameter cannot be used.
        """
        labels, cells, added = self._fit(X, y, sensitive_features)
        new_cells = np.repeat(np.arange(len(added)), added)
        # A new row takes its labels from the first real row of its cell.
        firsts = np.unique(cells.of_row, return_index=True)[1]
        places = np.concatenate([np.arange(len(labels)), firsts[new_cells]])
        self.row_cells_ = inputs.taken(labels, places)
        self.is_synthetic_ = np.arange(len(places)) >= len(labels)
        new_rows = self._draw(new_cells, self.random_state)
        return inputs.with_rows(X, new_rows), inputs.taken(y, places)

    def sample(
        self, cell: Hashable, count: int, *, random_state: int | np.random.RandomState | None = None
    ) -> Any:
        """Draw new rows of one cell.

        Args:
            cell: A class, or a tuple of a class and its sensitive features.
            count: The number of rows.
            random_state: By default, the sampler's own.

        Returns:
            A DataFrame if the model was fitted on one, and an array otherwise.

        Raises:
            InputError: If no real row is in the cell, or `count` is no whole number from 0.
            NotFittedError: Before `fit`.
        """
        check_is_fitted(self)
        if not isinstance(count, Integral) or count < 0:
            raise InputError(f"count={count!r}: expected a whole number from 0")
        cells = np.full(count, cell_number(self._fitted.keys, cell))
        rows = self._draw(cells, self.random_state if random_state is None else random_state)
        return rows if self._fitted.from_table else rows.to_numpy()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to one safetensors file, readable by its owner alone.

        Args:
            path: The file. It holds real values, and can give real rows away.

        Raises:
            InputError: If it cannot be written.
            NotFittedError: Before `fit`.
        """
        check_is_fitted(self)
        parameters = self.get_params()
        if isinstance(self.sampling_strategy, Mapping):
            parameters["sampling_strategy"] = list(self.sampling_strategy.items())
        if not isinstance(self.random_state, Integral):
            parameters["random_state"] = None
        write_model(self._fitted, parameters, Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str], *, device: str = "auto") -> Self:
        """Open a model that `save` wrote. This runs no code from the file.

        Args:
            path: The file.
            device: As in `MCRAGE`.

        Returns:
            A sampler that can `sample`.

        Raises:
            InputError: If the file is missing, damaged, or of a later format.
        """
        fitted, parameters = read_model(Path(path), device)
        if isinstance(pairs := parameters["sampling_strategy"], list):
            parameters["sampling_strategy"] = {
                tuple(cell) if isinstance(cell, list) else cell: size for cell, size in pairs
            }
        parameters["device"] = device
        sampler = cls(**parameters)
        sampler._keep(fitted)
        return sampler

    def _fit(self, X: Any, y: Any, sensitive_features: Any) -> tuple[pd.DataFrame, Cells, Codes]:
        table = inputs.as_table(X)
        labels = inputs.cell_table(table, y, sensitive_features, self.sensitive_columns)
        cells = cross([column.tolist() for _, column in labels.items()])
        if len(cells.keys) < 2:
            raise InputError("y has one class, so there is nothing to balance")
        added = rows_to_add(cells, self.sampling_strategy)
        settings = self._settings(len(table))
        categorical = inputs.positions(table, self.categorical_features, "categorical_features")
        seed = _seed(self.random_state)
        floats, encoding = encode(table, cells.of_row, categorical, np.random.default_rng(seed))
        warn(cells.warnings(added))
        diffusion = ConditionalDiffusion.train(
            floats, cells.of_row, settings, seed=seed, device=self.device
        )
        self._keep(Fitted(diffusion, encoding, cells.keys, isinstance(X, pd.DataFrame)))
        self.sampling_strategy_ = {
            as_shown(key): int(count) for key, count in zip(cells.keys, added, strict=True) if count
        }
        self.cells_ = _counts(cells, added, list(labels.columns))
        return labels, cells, added

    def _settings(self, rows: int) -> DiffusionSettings:
        given = {field.name: getattr(self, field.name) for field in fields(DiffusionSettings)}
        stated = {name: value for name, value in given.items() if value is not None}
        settings = DiffusionSettings(**{"train_steps": steps_for(rows), **stated})
        if self.learning_rate is None:
            settings = replace(settings, learning_rate=learning_rate_for(settings.width))
        settings.check_guidance(self.guidance)
        return settings

    def _keep(self, fitted: Fitted) -> None:
        for stale in ("feature_names_in_", "row_cells_", "is_synthetic_"):
            self.__dict__.pop(stale, None)
        self._fitted, names = fitted, fitted.encoding.names
        self.n_features_in_ = len(names)
        if all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _draw(self, cells: Codes, random_state: Any) -> pd.DataFrame:
        seed = _seed(random_state)
        floats = self._fitted.diffusion.sample(cells, seed=seed, guidance=self.guidance)
        return self._fitted.encoding.decode(floats, cells)


def _seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))


def _counts(cells: Cells, added: Codes, names: list[Hashable]) -> pd.DataFrame:
    index = pd.MultiIndex.from_tuples([*cells.keys, *cells.empty], names=names)
    none = np.zeros(len(cells.empty), dtype=np.intp)
    return pd.DataFrame(
        {"real": np.append(cells.sizes, none), "synthetic": np.append(added, none)},
        index=index if len(names) > 1 else index.get_level_values(0),
    )
