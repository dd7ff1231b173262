"""A result as CSV and JSON text, and back from the JSON."""

import json
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from deid_audit.core import InputError, notice_from_json, notice_to_json
from deid_audit.io import BOM, read_text
from deid_audit.results.audit import TABLES as AUDIT_TABLES
from deid_audit.results.audit import AuditResult
from deid_audit.results.base import Columns, Row, frame
from deid_audit.results.benchmark import TABLES as BENCHMARK_TABLES
from deid_audit.results.benchmark import BenchmarkResult
from deid_audit.results.mitigation import TABLES as MITIGATION_TABLES
from deid_audit.results.mitigation import MitigationResult
from deid_audit.results.probe import TABLES as PROBE_TABLES
from deid_audit.results.probe import ProbeResult
from deid_audit.results.upgrades import Document, latest_format, upgrade

Result = AuditResult | BenchmarkResult | ProbeResult | MitigationResult

_DESCRIPTION = ("settings", "seed", "versions", "inputs", "systems", "warnings")


@dataclass(frozen=True)
class Kind:
    """A command's result: its class, and the columns of each of its tables."""

    command: str
    result_class: type[Result]
    tables: Mapping[str, Columns]

    @property
    def json_name(self) -> str:
        return f"{self.command}.json"

    @property
    def file_names(self) -> tuple[str, ...]:
        return (*(f"{name}.csv" for name in self.tables), self.json_name)

    def frames(self, rows: Mapping[str, Iterable[Row]]) -> dict[str, Any]:
        return {name: frame(rows[name], types) for name, types in self.tables.items()}


AUDIT = Kind("audit", AuditResult, AUDIT_TABLES)
BENCHMARK = Kind("benchmark", BenchmarkResult, BENCHMARK_TABLES)
PROBE = Kind("probe", ProbeResult, PROBE_TABLES)
MITIGATE = Kind("mitigate", MitigationResult, MITIGATION_TABLES)
KINDS = {kind.command: kind for kind in (AUDIT, BENCHMARK, PROBE, MITIGATE)}


def kind_of(result: Result) -> Kind:
    for kind in KINDS.values():
        if isinstance(result, kind.result_class):
            return kind
    raise TypeError(f"expected the result of {' or '.join(KINDS)}, not {type(result).__name__}")


def result_files(result: Result) -> dict[str, str]:
    """File names and their contents."""
    kind = kind_of(result)
    tables: dict[str, pd.DataFrame] = {name: getattr(result, name) for name in kind.tables}
    document = {
        "format": latest_format(),
        "command": kind.command,
        **{key: getattr(result, key) for key in _DESCRIPTION},
        "notices": [
            {"warning": text, **notice_to_json(result.notices[text])}
            for text in result.warnings
            if text in result.notices
        ],
        **{name: _records(table) for name, table in tables.items()},
    }
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=1)
    return {f"{name}.csv": _csv(table) for name, table in tables.items()} | {kind.json_name: text}


def read_result(path: str | PathLike[str]) -> Result:
    """Open a command's JSON file, such as `audit.json`, or the folder that holds one."""
    file = _only_result(Path(path)) if Path(path).is_dir() else Path(path)
    text = read_text(file).removeprefix(BOM)
    try:
        document = json.loads(text)
        if (found := document["format"]) <= latest_format():
            upgrade(document)
            return _result(document)
    except (ValueError, KeyError, TypeError, RecursionError):
        expected = file.stem if file.stem in KINDS else " or ".join(KINDS)
        raise InputError(f"{file}: not a whole {expected} result") from None
    raise InputError(
        f"{file}: has format {found}, from a later release; this one reads up to format "
        f"{latest_format()}, so upgrade deid-audit"
    )


def _result(document: Document) -> Result:
    kind = KINDS[document["command"]]
    _check_whole(kind, document)
    notices = {}
    for stored in document["notices"]:
        # A later release may have more codes. Their warnings are then shown in English.
        with suppress(ValueError):
            notices[stored["warning"]] = notice_from_json(stored)
    fields = {key: document[key] for key in _DESCRIPTION}
    return kind.result_class(**fields | kind.frames(document), notices=notices)


def _check_whole(kind: Kind, document: Document) -> None:
    """A lost column or system would be read as empty, and its gaps as not found."""
    rows = [(row, columns) for name, columns in kind.tables.items() for row in document[name]]
    if any(column not in row for row, columns in rows for column in columns):
        raise ValueError("a row lacks a column")
    scored = {row["system"] for row, columns in rows if "system" in columns}
    if scored and scored != {system["name"] for system in document["systems"]}:
        raise ValueError("the tables are of other systems")
    if not all(isinstance(text, str) for text in document["warnings"]):
        raise ValueError("a warning is not text")


def _only_result(folder: Path) -> Path:
    names = [kind.json_name for kind in KINDS.values()]
    present = [name for name in names if (folder / name).exists()]
    if not present:
        raise InputError(f"{folder}: holds no {' or '.join(names)}")
    if len(present) > 1:
        raise InputError(f"{folder}: holds {' and '.join(present)}; name one of them")
    return folder / present[0]


def _csv(table: pd.DataFrame) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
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
