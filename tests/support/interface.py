"""The public interface as plain data: names, arguments and flags.

`python -m tests.support.interface > tests/stored/interface-N.json` records a release's.
"""

import dataclasses
import inspect
import json
from enum import Enum

import typer

import deid_audit as da
from deid_audit import mcrage
from deid_audit.cli.app import app


def interface():
    names = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (da, mcrage)
        for name in module.__all__
    }
    members = {
        f"{name}.{member}": getattr(value, member, None)
        for name, value in names.items()
        if inspect.isclass(value)
        for member in _members(value)
    }
    return {
        "python": {name: _parameters(value) for name, value in sorted((names | members).items())},
        "commands": dict(_commands("deid-audit", typer.main.get_command(app))),
    }


def _members(cls):
    own = [each for each in cls.__mro__ if each.__module__.startswith("deid_audit")]
    fields = (
        [each.name for each in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    )
    names = {*fields, *(name for each in own for name in vars(each))}
    # scikit-learn adds the set_*_request methods.
    return [name for name in names if not name.startswith("_") and not name.endswith("_request")]


def _parameters(value):
    if not (inspect.isroutine(value) or inspect.isclass(value)):
        return {}
    if inspect.isclass(value) and issubclass(value, BaseException):
        return {"bases": sorted(each.__name__ for each in value.__mro__)}
    return {
        each.name: {
            "position": None if each.kind is each.KEYWORD_ONLY else position,
            "required": each.default is each.empty,
            "default": _plain(each.default),
        }
        | ({"any_keyword": True} if each.kind is each.VAR_KEYWORD else {})
        for position, each in enumerate(inspect.signature(value).parameters.values())
    }


def _commands(name, command):
    yield (
        name,
        {
            flag: {"required": each.required, "default": _plain(each.default)}
            | ({"repeats": True} if each.multiple or each.nargs == -1 else {})
            for each in command.params
            for flag in (*each.opts, *each.secondary_opts)
        },
    )
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", subcommand)


def _plain(value):
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float) else None


if __name__ == "__main__":
    parts = (
        f' "{part}": {{\n'
        + ",\n".join(f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in entries.items())
        + "\n }"
        for part, entries in interface().items()
    )
    print("{\n" + ",\n".join(parts) + "\n}")
