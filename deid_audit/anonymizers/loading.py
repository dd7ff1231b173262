"""From a SPEC, a function or an object to an adapter."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import partial
from numbers import Real
from os import PathLike, fspath
from os.path import expanduser, isdir
from pathlib import Path
from typing import NamedTuple, Protocol

from deid_audit.anonymizers.base import Adapter, LiveAdapter, ScoringAdapter
from deid_audit.anonymizers.command.adapter import CommandAnonymizer
from deid_audit.anonymizers.manifest import read_manifest
from deid_audit.anonymizers.predictions import SavedPredictions
from deid_audit.anonymizers.python_object import PythonAnonymizer, load_python
from deid_audit.anonymizers.redacted import RedactedTexts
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


def load_anonymizer(
    spec: AnonymizerLike, *, threshold: float | None = None, timeout: float | None = None
) -> Anonymizer:
    """Load an anonymizer, to call it or to give it options of its own.

    Args:
        spec: `builtin`, `rules`, a folder that `train` wrote, `predictions:PATH`, `redacted:PATH`,
            `spacy:NAME_OR_PATH`, `hf:NAME_OR_PATH`, `hf-first:NAME_OR_PATH` (by each word's first
            subword), `presidio:SPACY_MODEL`, `command:PROGRAM ARGS` or `python:MODULE:NAME`.
            `NAME=SPEC` gives it a name in the results. It may also be a function or an object of
            your own, or saved predictions as a pandas `DataFrame` or a Hugging Face `Dataset`.
        threshold: A model that gives probabilities hides the tokens that are at least this
            likely to be sensitive. It overrides one that `mitigate` saved with a model.
        timeout: A note that takes more seconds than this is an `AnonymizerError`.

    Returns:
        An object with `predict(texts)`, a `name` and a `version`.

    Raises:
        InputError: The SPEC is unknown, its model or file cannot be read, or it gives no
            probabilities for a `threshold`.
        AnonymizerError: The code of a `python:` SPEC fails as it loads.
    """
    return as_adapters(spec, threshold, timeout)[0]


def picklable_loader(system: Adapter) -> Callable[[], Adapter] | None:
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
    """Load one anonymizer, several, or a mapping from names to them. Names must be distinct."""
    if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold <= 1):
        raise InputError(f"--threshold {threshold}: expected a probability above 0, up to 1")
    if timeout is not None and not (isinstance(timeout, Real) and float(timeout) > 0):
        raise InputError(f"--timeout {timeout}: expected a number of seconds above 0")
    if isinstance(anonymizers, Mapping):
        adapters = [_changed(_adapter(each), name=str(name)) for name, each in anonymizers.items()]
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
        adapters = [_changed(each, LiveAdapter, timeout=float(timeout)) for each in adapters]
    if threshold is None:
        return adapters
    if not any(isinstance(adapter, ScoringAdapter) for adapter in adapters):
        raise InputError(
            f"--threshold: no probabilities come from {listing(each.name for each in adapters)}; "
            "it is for builtin, hf:NAME and fast or hf models from `train`"
        )
    return [_changed(each, ScoringAdapter, threshold=float(threshold)) for each in adapters]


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


def _changed(adapter: Adapter, only: type = Adapter, **attributes: object) -> Adapter:
    """A copy with these attributes, unless it is of another class than `only`."""
    if not isinstance(adapter, only):
        return adapter
    changed = copy(adapter)
    for name, value in attributes.items():
        setattr(changed, name, value)
    return changed


def _load(named_spec: str) -> Adapter:
    if "=" not in named_spec.partition(":")[0]:
        return _load_unnamed(named_spec)
    name, _, spec = named_spec.partition("=")
    if not name.strip():
        raise InputError(f"{named_spec}: the name before '=' is empty")
    return _changed(_load_unnamed(spec), name=name.strip())


def _load_unnamed(spec: str) -> Adapter:
    word, colon, argument = spec.partition(":")
    if (kind := _KINDS.get(word + colon)) and (argument or not colon or kind.explains_empty):
        return kind.load(spec, argument)
    # Unlike `Path`'s, this check also takes a name that no file could have.
    if isdir(expanduser(spec)):  # noqa: PTH111, PTH112
        return _load_trained(spec)
    raise InputError(f"unknown anonymizer '{spec}'; expected {_SPECS}")


def _load_trained(spec: str) -> Adapter:
    folder = Path(spec).expanduser()
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder")
    manifest = read_manifest(folder)
    model: ScoringAdapter
    match manifest["kind"]:
        case "spacy":
            # Absolute, so that no installed package of the same name is opened instead.
            return SpacyAnonymizer(spec, str(folder.absolute()))
        case "hf":
            model = _load_hf(spec, str(folder), by_first_piece=bool(manifest.get("first_subword")))
        case _:
            from deid_audit.anonymizers.fast.adapter import FastAnonymizer

            model = FastAnonymizer(spec, folder)
    if threshold := manifest.get("threshold"):
        model.threshold = threshold
        model.version += f", saved with the threshold {threshold:g}"
    return model


def _load_hf(spec: str, model: str, *, by_first_piece: bool = False) -> ScoringAdapter:
    require_extra("transformers", spec)
    from deid_audit.anonymizers.hf.adapter import HfAnonymizer

    return HfAnonymizer(spec, model, by_first_piece=by_first_piece)


def _load_builtin(spec: str, _: str) -> Adapter:
    from deid_audit.anonymizers.fast.adapter import load_builtin

    return load_builtin()


def _load_rules(spec: str, _: str) -> Adapter:
    from deid_audit.anonymizers.rules.adapter import Rules

    return Rules()


def _load_presidio(spec: str, model: str) -> Adapter:
    require_extra("presidio", spec)
    from deid_audit.anonymizers.presidio import PresidioAnonymizer

    return PresidioAnonymizer(spec, model)


class _Kind(NamedTuple):
    # How errors write what follows the colon.
    argument: str
    # Given the whole SPEC and what follows its colon. It imports any heavy library itself.
    load: Callable[[str, str], Adapter]
    # It has its own error for a SPEC that ends at the colon.
    explains_empty: bool = False


_KINDS = {
    "builtin": _Kind("", _load_builtin),
    "rules": _Kind("", _load_rules),
    "predictions:": _Kind("PATH", lambda spec, at: SavedPredictions(spec, Path(at).expanduser())),
    "redacted:": _Kind("PATH", lambda spec, at: RedactedTexts(spec, Path(at).expanduser())),
    "spacy:": _Kind("NAME_OR_PATH", SpacyAnonymizer),
    "hf:": _Kind("NAME_OR_PATH", _load_hf),
    "hf-first:": _Kind("NAME_OR_PATH", partial(_load_hf, by_first_piece=True)),
    "presidio:": _Kind("SPACY_MODEL", _load_presidio),
    "command:": _Kind("PROGRAM ARGS", CommandAnonymizer, explains_empty=True),
    "python:": _Kind("MODULE:NAME", load_python, explains_empty=True),
}
_FORMS = [start + kind.argument for start, kind in _KINDS.items()]
_FORMS.insert(2, "a folder that `train` wrote")
_SPECS = f"{', '.join(_FORMS[:-1])} or {_FORMS[-1]}"
