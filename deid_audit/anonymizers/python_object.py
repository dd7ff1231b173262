"""`python:MODULE:NAME`: an anonymizer object, or a function from a text to spans."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from deid_audit.anonymizers.base import LiveAdapter, path_digest
from deid_audit.anonymizers.spacy_model import Findings
from deid_audit.anonymizers.withholding import output_withheld
from deid_audit.core import AnonymizerError, InputError


class PythonAnonymizer(LiveAdapter):
    may_print = True

    def __init__(
        self, target: Any, spec: str | None = None, named: ModuleType | None = None
    ) -> None:
        own_name = getattr(target, "__name__", type(target).__name__)
        self._predict = getattr(target, "predict", None)
        if not callable(self._predict or target):
            raise InputError(
                f"{spec or own_name}: an anonymizer is a function from a text to spans, "
                "or an object with a predict(texts) method"
            )
        name = getattr(target, "name", None)
        defining = _defining_module(target)
        self.module_name: str | None = getattr(defining, "__name__", None)
        # The module that a SPEC names may set up an object whose class is a library's.
        self.source = _source_digests([named, defining])
        super().__init__(
            name if isinstance(name, str) else own_name,
            spec or f"python:{getattr(target, '__module__', '')}:{own_name}",
            str(getattr(target, "version", None) or self.source),
        )
        self._target = target

    def _find(self, texts: Sequence[str]) -> Iterable[object]:
        found = self._predict(list(texts)) if self._predict else map(self._target, texts)
        # A spaCy pipeline is a function from a text to a Doc.
        findings = Findings(self._target if hasattr(self._target, "get_pipe_config") else None)
        return [
            findings.spans(each, self.name) if _is_doc(each) else getattr(each, "ents", each)
            for each in found
        ]


def _is_doc(found: object) -> bool:
    return hasattr(found, "ents") and hasattr(found, "has_annotation")


def load_python(spec: str, location: str) -> PythonAnonymizer:
    module_name, _, name = location.rpartition(":")
    if not module_name or not name:
        raise InputError(f"{spec}: write python:MODULE:NAME or python:FILE.py:NAME")
    try:
        with output_withheld():
            module = _import(module_name, spec)
            target = _lookup(module, name, spec)
            return PythonAnonymizer(target() if inspect.isclass(target) else target, spec, module)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        # No note has been handed over yet, so the message cannot quote one.
        raise AnonymizerError(
            f"{spec}: failed to load ({type(error).__name__}: {error})"
        ) from error


def _import(module_name: str, spec: str) -> ModuleType:
    is_file = module_name.endswith(".py")
    # An installed command does not look for modules where it is run, as `python` does.
    folder = str(Path(module_name).resolve().parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    if is_file:
        return _import_file(Path(module_name), spec)
    try:
        return importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        raise InputError(
            f"{spec}: no module '{module_name}' is installed or in the current folder"
        ) from None


def _import_file(path: Path, spec: str) -> ModuleType:
    found = importlib.util.spec_from_file_location(f"_deid_audit_user_{path.stem}", path)
    if not path.is_file() or found is None or found.loader is None:
        raise InputError(f"{spec}: no such file: {path}")
    module = sys.modules[found.name] = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module


def _lookup(module: ModuleType, name: str, spec: str) -> Any:
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"{spec}: the module has no '{name}'") from None


def _defining_module(target: Any) -> ModuleType | None:
    while isinstance(target, partial):
        target = target.func
    return sys.modules.get(getattr(target, "__module__", None) or "")


def _source_digests(modules: Iterable[ModuleType | None]) -> str:
    files = dict.fromkeys(Path(getattr(module, "__file__", None) or "") for module in modules)
    digests = [path_digest(file) for file in files if file.is_file()]
    return f"source {', '.join(digests)}" if digests else "not recorded"
