"""From a SPEC, a function or an object to an adapter."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import partial
from numbers import Real
from os import PathLike, fspath
from os.path import expanduser, isdir
from pathlib import Path
from typing import Protocol

from deid_audit.anonymizers.base import Adapter, LiveAdapter, ScoringAdapter
from deid_audit.anonymizers.manifest import read_manifest
from deid_audit.anonymizers.predictions import SavedPredictions
from deid_audit.anonymizers.python_object import PythonAnonymizer, load_python
from deid_audit.anonymizers.spacy_model import SpacyAnonymizer
from deid_audit.core import Anonymizer, InputError, is_table, listing, require_extra


class _DataFrame(Protocol):
    def itertuples(self) -> object: ...


class _Dataset(Protocol):
    def with_format(self) -> object: ...


AnonymizerLike = (
    str | PathLike[str] | Anonymizer | Callable[[str], Iterable[object]] | _DataFrame | _Dataset
)
Anonymizers = AnonymizerLike | Iterable[AnonymizerLike] | Mapping[str, AnonymizerLike]

_SPECS = (
    "builtin, rules, a folder that `train` wrote, predictions:PATH, redacted:PATH, "
    "spacy:NAME_OR_PATH, hf:NAME_OR_PATH, hf-first:NAME_OR_PATH, presidio:SPACY_MODEL, "
    "command:PROGRAM ARGS or python:MODULE:NAME"
)


def load_anonymizer(
    spec: AnonymizerLike, *, threshold: float | None = None, timeout: float | None = None
) -> Anonymizer:
    """Load `builtin`, `rules`, a folder that `train` wrote, `predictions:PATH`, `redacted:PATH`,
    `spacy:NAME_OR_PATH`, `hf:NAME_OR_PATH`, `hf-first:NAME_OR_PATH` (by each word's first
    subword), `presidio:SPACY_MODEL`, `command:PROGRAM ARGS` or `python:MODULE:NAME`. A pandas
    `DataFrame` or a Hugging Face `Dataset` is saved predictions.

    `NAME=SPEC` gives it a name in the results. With a `threshold`, a model that gives
    probabilities hides the tokens that are at least that likely to be sensitive. With a `timeout`,
    a note that takes more seconds than that is an `AnonymizerError`. To give one to a function or
    an object of your own, pass it as `spec`.
    """
    return as_adapters(spec, threshold, timeout)[0]


def reloader(system: Adapter) -> Callable[[], Adapter] | None:
    """A picklable way to load it again in another process, if it came from a SPEC."""
    if not system.is_from_spec:
        return None
    options = {key: getattr(system, key, None) for key in ("threshold", "timeout")}
    return partial(_reloaded, system.spec, system.name, **options)


def _reloaded(spec: str, name: str, threshold: float | None, timeout: float | None) -> Adapter:
    return as_adapters({name: _load_unnamed(spec)}, threshold, timeout)[0]


def as_adapters(
    anonymizers: Anonymizers, threshold: float | None = None, timeout: float | None = None
) -> list[Adapter]:
    """One anonymizer, several, or a mapping from names to them. Names come out distinct."""
    if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold <= 1):
        raise InputError(f"--threshold {threshold}: expected a probability above 0, up to 1")
    if timeout is not None and not (isinstance(timeout, Real) and float(timeout) > 0):
        raise InputError(f"--timeout {timeout}: expected a number of seconds above 0")
    if isinstance(anonymizers, Mapping):
        adapters = [_renamed(_adapter(each), str(name)) for name, each in anonymizers.items()]
    elif isinstance(anonymizers, Iterable) and not _is_single(anonymizers):
        adapters = [_adapter(each) for each in anonymizers]
    else:
        adapters = [_adapter(anonymizers)]
    if not adapters:
        raise InputError(f"no anonymizer given; expected {_SPECS}")
    for name, times in Counter(adapter.name for adapter in adapters).items():
        if times > 1:
            raise InputError(f"two anonymizers are named '{name}'; tell them apart with NAME=SPEC")
    if timeout is not None:
        adapters = [_with_timeout(adapter, timeout) for adapter in adapters]
    if threshold is None:
        return adapters
    if not any(isinstance(adapter, ScoringAdapter) for adapter in adapters):
        raise InputError(
            f"--threshold: no probabilities come from {listing(each.name for each in adapters)}; "
            "it is for builtin, hf:NAME and fast or hf models from `train`"
        )
    return [_with_threshold(adapter, threshold) for adapter in adapters]


def _is_single(anonymizer: object) -> bool:
    is_live = callable(anonymizer) or hasattr(anonymizer, "predict")
    return isinstance(anonymizer, str) or is_live or is_table(anonymizer)


def _adapter(anonymizer: object) -> Adapter:
    if isinstance(anonymizer, Adapter):
        return anonymizer
    if is_table(anonymizer):
        return SavedPredictions("predictions", anonymizer)
    if not isinstance(anonymizer, str | PathLike):
        return PythonAnonymizer(anonymizer)
    loaded = _load(anonymizer) if isinstance(anonymizer, str) else _load_trained(fspath(anonymizer))
    loaded.is_from_spec = True
    return loaded


def _renamed(adapter: Adapter, name: str) -> Adapter:
    renamed = copy(adapter)
    renamed.name = name
    return renamed


def _with_threshold(adapter: Adapter, threshold: float) -> Adapter:
    if not isinstance(adapter, ScoringAdapter):
        return adapter
    changed = copy(adapter)
    changed.threshold = float(threshold)
    return changed


def _with_timeout(adapter: Adapter, timeout: float) -> Adapter:
    if not isinstance(adapter, LiveAdapter):
        return adapter
    changed = copy(adapter)
    changed.timeout = float(timeout)
    return changed


def _load(named_spec: str) -> Adapter:
    if "=" not in named_spec.partition(":")[0]:
        return _load_unnamed(named_spec)
    name, _, spec = named_spec.partition("=")
    if not name.strip():
        raise InputError(f"{named_spec}: the name before '=' is empty")
    return _renamed(_load_unnamed(spec), name.strip())


def _load_unnamed(spec: str) -> Adapter:
    match spec.split(":", maxsplit=1):
        case ["builtin"]:
            from deid_audit.anonymizers.fast.adapter import load_builtin

            return load_builtin()
        case ["rules"]:
            from deid_audit.anonymizers.rules import Rules

            return Rules()
        case ["predictions", path] if path:
            return SavedPredictions(spec, Path(path).expanduser())
        case ["redacted", path] if path:
            from deid_audit.anonymizers.redacted import RedactedTexts

            return RedactedTexts(spec, Path(path).expanduser())
        case ["command", command]:
            from deid_audit.anonymizers.command.adapter import CommandAnonymizer

            return CommandAnonymizer(spec, command)
        case ["spacy", model] if model:
            return SpacyAnonymizer(spec, model)
        case ["hf", model] if model:
            return _load_hf(spec, model)
        case ["hf-first", model] if model:
            return _load_hf(spec, model, by_first_piece=True)
        case ["presidio", model] if model:
            require_extra("presidio", spec)
            from deid_audit.anonymizers.presidio import PresidioAnonymizer

            return PresidioAnonymizer(spec, model)
        case ["python", location]:
            return load_python(spec, location)
    # Unlike `Path`'s, this check also takes a name that no file could have.
    if isdir(expanduser(spec)):  # noqa: PTH111, PTH112
        return _load_trained(spec)
    raise InputError(f"unknown anonymizer '{spec}'; expected {_SPECS}")


def _load_trained(spec: str) -> Adapter:
    folder = Path(spec).expanduser()
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder")
    match read_manifest(folder)["kind"]:
        case "spacy":
            # Absolute, so that no installed package of the same name is opened instead.
            return SpacyAnonymizer(spec, str(folder.absolute()))
        case "hf":
            return _load_hf(spec, str(folder))
    from deid_audit.anonymizers.fast.adapter import FastAnonymizer

    return FastAnonymizer(spec, folder)


def _load_hf(spec: str, model: str, *, by_first_piece: bool = False) -> Adapter:
    require_extra("transformers", spec)
    from deid_audit.anonymizers.hf.adapter import HfAnonymizer

    return HfAnonymizer(spec, model, by_first_piece=by_first_piece)
