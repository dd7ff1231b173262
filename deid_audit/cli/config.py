"""`--config FILE.toml`, which every command takes."""

import tomllib
from pathlib import Path
from typing import Any

import typer

from deid_audit.core import InputError, Notice, warn
from deid_audit.io import BOM, check_nesting, read_text, too_deep


def load_config(context: typer.Context, path: Path | None) -> Path | None:
    """The file's values become the flags' defaults, so a flag beats the file."""
    if path is None:
        return None
    values = _settings(path)
    parameters = {
        flag.lstrip("-").replace("_", "-").lower(): parameter
        for parameter in context.command.params
        for flag in parameter.opts
        if parameter.name != "config"
    }
    defaults = {}
    for key, value in values.items():
        if (parameter := parameters.get(key.replace("_", "-"))) is None:
            known = ", ".join(name for name in parameters if len(name) > 1)
            raise InputError(f"{path}: unknown key '{key}'; the keys are: {known}")
        if parameter.name in defaults:
            warn([Notice("key_repeated", path=path, key=key, flag=parameter.opts[0])])
        is_repeated = parameter.multiple or parameter.nargs == -1
        defaults[str(parameter.name)] = _words(value) if is_repeated else _word(value)
        try:
            parameter.process_value(context, defaults[str(parameter.name)])
        except typer.BadParameter as error:
            raise InputError(
                f"{path}: bad value for '{key}': {error.message or 'it is empty'}"
            ) from None
    context.default_map = defaults
    return path


def _settings(path: Path) -> dict[str, Any]:
    text = read_text(path).removeprefix(BOM)
    try:
        values = tomllib.loads(text)
    except RecursionError:
        raise too_deep(str(path)) from None
    except ValueError as error:
        hint = "; write a Windows path in single quotes" if "\\" in text else ""
        raise InputError(f"{path}: not valid TOML: {error}{hint}") from None
    check_nesting(values, str(path))
    return values


def _word(value: Any) -> str:
    """A value as it would be typed after its flag."""
    return ",".join(map(_word, value)) if isinstance(value, list) else str(value)


def _words(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{name}={_word(each)}" for name, each in value.items()]
    return [_word(each) for each in (value if isinstance(value, list) else [value])]
