"""A result as CSV and JSON text, and back from the JSON."""

import json
import math
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from deid_audit.core import InputError, notice_from_json, notice_to_json
from deid_audit.io import BOM, read_text
from deid_audit.results.audit import AUDIT, AuditResult
from deid_audit.results.base import Schema, notices_of
from deid_audit.results.benchmark import BENCHMARK, BenchmarkResult
from deid_audit.results.mitigation import MITIGATE, MitigationResult
from deid_audit.results.probe import PROBE, ProbeResult
from deid_audit.results.upgrades import Document, latest_format, upgrade

Result = AuditResult | BenchmarkResult | ProbeResult | MitigationResult

_DESCRIPTION = ("date", "settings", "seed", "versions", "inputs", "systems", "warnings")
_SCHEMAS: list[Schema[Result]] = [AUDIT, BENCHMARK, PROBE, MITIGATE]
SCHEMAS = {schema.command: schema for schema in _SCHEMAS}


def schema_of(result: Result) -> Schema[Result]:
    for schema in SCHEMAS.values():
        if isinstance(result, schema.result_class):
            return schema
    raise TypeError(f"expected the result of {' or '.join(SCHEMAS)}, not {type(result).__name__}")


def result_files(result: Result) -> dict[str, str]:
    """Write a result as text: the names of its files, and their contents."""
    schema = schema_of(result)
    tables: dict[str, pd.DataFrame] = {name: getattr(result, name) for name in schema.tables}
    document = {
        "format": latest_format(),
        "command": schema.command,
        **{key: getattr(result, key) for key in _DESCRIPTION},
        "notices": [{"warning": str(each), **notice_to_json(each)} for each in notices_of(result)],
        **{name: _records(table) for name, table in tables.items()},
    }
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=1)
    return {f"{name}.csv": _csv(table) for name, table in tables.items()} | {schema.json_name: text}


def read_result(path: str | PathLike[str]) -> Result:
    """Open a stored result, of this release or an earlier one. It never runs code.

    Args:
        path: A command's JSON file, such as `audit.json`, or a folder that holds just one.

    Returns:
        The `AuditResult`, `BenchmarkResult`, `ProbeResult` or `MitigationResult` that was stored.

    Raises:
        InputError: The file is missing, is not a whole result, or is from a later release.
    """
    file = _only_result(Path(path)) if Path(path).is_dir() else Path(path)
    text = read_text(file).removeprefix(BOM)
    try:
        document = json.loads(text)
        if (found := document["format"]) <= latest_format():
            upgrade(document)
            return _result(document)
    except (ValueError, KeyError, TypeError, RecursionError):
        expected = file.stem if file.stem in SCHEMAS else " or ".join(SCHEMAS)
        raise InputError(f"{file}: not a whole {expected} result") from None
    raise InputError(
        f"{file}: has format {found}, from a later release; this one reads up to format "
        f"{latest_format()}, so upgrade deid-audit"
    )


def _result(document: Document) -> Result:
    schema = SCHEMAS[document["command"]]
    _check_whole(schema, document)
    notices = {}
    for stored in document["notices"]:
        # A later release may have more codes. Their warnings are then shown in English.
        with suppress(ValueError):
            notices[stored["warning"]] = notice_from_json(stored)
    fields = {key: document[key] for key in _DESCRIPTION}
    return schema.result_class(**fields | schema.frames(document), notices=notices)


def _check_whole(schema: Schema[Result], document: Document) -> None:
    """Refuse a result that lost a column or system, whose gaps would read as not found."""
    rows = [(row, columns) for name, columns in schema.tables.items() for row in document[name]]
    if any(column not in row for row, columns in rows for column in columns):
        raise ValueError("a row lacks a column")
    scored = {row["system"] for row, columns in rows if "system" in columns}
    if scored and scored != {system["name"] for system in document["systems"]}:
        raise ValueError("the tables are of other systems")
    if not all(isinstance(text, str) for text in document["warnings"]):
        raise ValueError("a warning is not text")


def _only_result(folder: Path) -> Path:
    names = [schema.json_name for schema in SCHEMAS.values()]
    present = [name for name in names if (folder / name).exists()]
    if not present:
        raise InputError(f"{folder}: holds no {' or '.join(names)}")
    if len(present) > 1:
        raise InputError(f"{folder}: holds {' and '.join(present)}; name one of them")
    return folder / present[0]


def _csv(table: pd.DataFrame) -> str:
    """Write CSV. A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    guarded = {
        str(name): column.str.replace(r"^([\s=+\-@])", r"'\1", regex=True)
        for name, column in table.items()
        if isinstance(column.dtype, pd.StringDtype)
    }
    return table.assign(**guarded).to_csv(index=False, lineterminator="\r\n")


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return [{key: _plain(value) for key, value in row.items()} for row in table.to_dict("records")]


def _plain(value: Any) -> Any:
    """Standard JSON has no NaN and no infinity."""
    if pd.isna(value):
        return None
    return "Infinity" if value == math.inf else value
