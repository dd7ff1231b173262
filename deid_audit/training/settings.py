"""What a training run can be told, checked, and each kind of model's defaults."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from deid_audit.core import InputError

DEVICES = ("auto", "cpu", "cuda", "mps")


@dataclass(frozen=True)
class Tuning:
    """The settings of models that learn in epochs. These defaults are a transformer's."""

    epochs: int = 10
    patience: int = 3
    learning_rate: float = 5e-5
    batch_size: int = 8
    keep_plain: float = 1.0
    max_dev_notes: int | None = None
    window: int | None = None
    freeze_layers: int | None = None
    device: str = "auto"


_HF_ONLY = ("window", "freeze_layers", "device")
_SPACY_DEFAULTS: dict[str, Any] = {"epochs": 15, "patience": 5, "learning_rate": 3e-3}
_LEAST = {
    "updates": 1,
    "epochs": 1,
    "patience": 1,
    "batch_size": 1,
    "max_dev_notes": 1,
    "window": 16,
    "freeze_layers": 0,
}


def model_kind(model: str) -> str:
    kind, _, name = model.partition(":")
    if model in ("fast", "spacy") or (kind == "hf" and name):
        return kind
    raise InputError(f"unknown model '{model}'; expected fast, spacy or hf:NAME_OR_PATH")


def setting_names(kind: str) -> list[str]:
    names = [] if kind == "fast" else [field.name for field in fields(Tuning)]
    return [name for name in names if kind == "hf" or name not in _HF_ONLY]


def tuning_for(kind: str, settings: Mapping[str, Any]) -> Tuning:
    """Check the settings, of which `None` is the default. One that the model ignores is refused."""
    given = {name: value for name, value in settings.items() if value is not None}
    for name, value in given.items():
        flag = "--" + name.replace("_", "-")
        if name not in setting_names(kind):
            users = "hf:NAME" if name in _HF_ONLY else "spacy or hf:NAME"
            raise InputError(f"{flag} is for --model {users}, and the model is {kind}")
        if expected := _unmet(name, value):
            raise InputError(f"{flag} {value}: expected {expected}")
    return Tuning(**(_SPACY_DEFAULTS if kind == "spacy" else {}) | given)


def check_updates(updates: int | None) -> None:
    if updates is not None and (expected := _unmet("updates", updates)):
        raise InputError(f"--updates {updates}: expected {expected}")


def _unmet(name: str, value: Any) -> str | None:
    if name == "device":
        return None if value in DEVICES else f"one of {', '.join(DEVICES)}"
    if name in _LEAST:
        is_valid = type(value) is int and value >= _LEAST[name]
        return None if is_valid else f"a whole number from {_LEAST[name]}"
    is_number = isinstance(value, int | float) and math.isfinite(value)
    if name == "keep_plain":
        return None if is_number and 0 <= value <= 1 else "a share from 0 to 1"
    return None if is_number and 0 < value <= 1 else "a number above 0, up to 1"
