"""Telling one anonymizer from another, and getting the same one in another process."""

import hashlib
import io
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from deid_audit.anonymizers import Adapter, LiveAdapter, PythonAnonymizer, picklable_loader
from deid_audit.core import InputError

_first_versions: dict[str, str] = {}


class Recipe:
    """How a worker gets an anonymizer: from its SPEC, or else as the pickled object."""

    def __init__(self, system: Adapter) -> None:
        self._name, self._spec, self._version = system.name, system.spec, system.version
        self._load = picklable_loader(system) or partial(cloudpickle.loads, _pickled(system))

    def loaded(self) -> Adapter:
        system: Adapter = self._load()
        if system.version != self._version:
            raise InputError(
                f"{self._spec}: a worker has '{system.version}', and this machine "
                f"'{self._version}'; give every machine the same model and packages"
            )
        # Python imports a module once, so a worker that outlives an edit runs the old code.
        is_module = (
            system.is_from_spec and self._spec.startswith("python:") and ".py:" not in self._spec
        )
        if is_module and _first_versions.setdefault(self._spec, self._version) != self._version:
            raise InputError(f"{self._spec}: changed after a worker imported it; restart them")
        return system


def identity(system: Adapter) -> list[object]:
    """What tells one anonymizer from another. An object without a `version` adds its state."""
    described = [system.name, system.spec, system.version, getattr(system, "threshold", None)]
    if isinstance(system, PythonAnonymizer):
        described.append(system.source)
    is_object = isinstance(system, LiveAdapter) and not system.is_from_spec
    if is_object and system.version.startswith(("source ", "not recorded")):
        described.append(hashlib.sha256(_pickled(system, _StablePickler)).hexdigest())
    return described


class _StablePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles for a digest, leaving out what differs from one process to the next."""

    def persistent_id(self, value: object) -> object:
        if isinstance(value, set | frozenset) and all(isinstance(each, str) for each in value):
            return sorted(value)
        return None

    def reducer_override(self, value: object) -> Any:
        # The file of a notebook's cell is named after the kernel's process.
        if isinstance(value, CodeType):
            return list, ((value.co_code, value.co_consts, value.co_names, value.co_varnames),)
        reduced = super().reducer_override(value)
        # A class that is sent whole gets a random id.
        if isinstance(value, type) and reduced is not NotImplemented and reduced[2:]:
            return list, ((value.__name__, value.__bases__),), *reduced[2:]
        return reduced


@contextmanager
def _own_module_by_value(system: Adapter) -> Iterator[None]:
    """Pickle the user's module whole: a worker that imported it would miss later changes."""
    name = system.module_name if isinstance(system, PythonAnonymizer) else None
    module = sys.modules.get(name or "")
    file = getattr(module, "__file__", None)
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    if (
        file is None
        or any(map(Path(file).is_relative_to, installed))
        or name in cloudpickle.list_registry_pickle_by_value()
    ):
        yield
        return
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(module)


def _pickled(system: Adapter, pickler: Any = cloudpickle.Pickler) -> bytes:
    try:
        with _own_module_by_value(system), io.BytesIO() as pickled:
            pickler(pickled).dump(system)
            return pickled.getvalue()
    except Exception as error:
        raise InputError(
            f"anonymizer '{system.name}' cannot be pickled ({type(error).__name__}); for jobs, "
            "scheduler and resume, name it as python:MODULE:NAME"
        ) from None
