"""The classifier that every arm of a comparison trains."""

from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np

from deid_audit.core import InputError
from deid_audit.io import private_file
from deid_audit.metrics import Floats
from deid_audit.mitigation.tabular.table import LabelledTable

CLASSIFIERS = ("forest", "shallow-forest", "logistic")


def fit_classifier(
    train: LabelledTable, classifier: str, *, seed: int, weighted: bool = False
) -> Any:
    """Fit a scikit-learn Pipeline from features to classes, which weigh the same if `weighted`."""
    from sklearn.pipeline import Pipeline

    model = _untrained(classifier).set_params(
        random_state=seed, class_weight="balanced" if weighted else None
    )
    encoder = train.encoder()
    model.fit(encoder.transform(train.features), np.array(train.classes)[train.labels])
    return Pipeline([("encoder", encoder), ("classifier", model)])


def class_probabilities(model: Any, table: LabelledTable) -> Floats:
    """A row of probabilities for each row, in the order of the table's classes."""
    found = np.zeros((len(table), len(table.classes)))
    found[:, list(map(table.classes.index, model.classes_))] = model.predict_proba(table.features)
    return found


def save_classifier(model: Any, path: Path) -> None:
    """Write the classifier with skops, readable by its owner alone.

    From here on it refuses an unknown category, lest `F` for `female` pass unnoticed.
    """
    from skops.io import dumps

    for step in model["encoder"].named_transformers_.values():
        if hasattr(step, "handle_unknown"):
            step.handle_unknown = "error"
    with private_file(path) as draft:
        draft.write_bytes(dumps(model, compression=ZIP_DEFLATED))


def _untrained(classifier: str) -> Any:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    if classifier == "forest":
        return RandomForestClassifier()
    if classifier == "shallow-forest":
        # As in the experiment that MCRAGE was published with.
        return RandomForestClassifier(80, max_depth=3, min_samples_split=20, min_samples_leaf=10)
    if classifier == "logistic":
        return LogisticRegression(max_iter=1000)
    raise InputError(f"unknown model '{classifier}' for a table; use {', '.join(CLASSIFIERS)}")
