"""What the results of all commands share: a schema, and the record of how they were made."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from html import escape
from typing import Any, Generic, TypeVar

import pandas as pd

from deid_audit.core import Notice, notice_from_text, versions
from deid_audit.results.rows import TableRow, columns

# What a notebook shows first, and unfolded, of the tables that a result has.
_MAIN_TABLES = ("decision", "exposure", "summary", "worst_groups", "probes", "choice", "changes")
_MOST_ROWS_SHOWN = 200


class AttributeRow(TableRow):
    """A row of `attributes`: where the values of one attribute came from."""

    attribute: str
    source: str
    from_table: int
    from_corpus: int
    from_gold_spans: int
    unknown: int
    contradictory: int
    sources_disagree: int


class SkippedRow(TableRow):
    """A row of `skipped`: the notes of one group that were left out."""

    attribute: str
    group: str
    notes: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ResultMetadata:
    """What every result says of how it was made."""

    settings: dict[str, Any]
    seed: int
    versions: dict[str, str]
    inputs: dict[str, Any]
    systems: list[dict[str, Any]]
    warnings: list[str]
    # By its text, the notice behind each warning. `warnings` alone decides which are shown.
    notices: Mapping[str, Notice] = field(default_factory=dict)
    # The day of the run, as `2026-01-31`. Results before format 3 have none.
    date: str | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An earlier release's pickle lacks the notices and tables that came later.
        later = (each for each in fields(self) if each.name not in state)
        made = {e.name: e.default_factory() for e in later if callable(e.default_factory)}
        vars(self).update(made | state)

    def _repr_html_(self) -> str:
        """Show the tables in a notebook, the main ones first, and then the warnings."""
        tables = {k: v for k, v in vars(self).items() if isinstance(v, pd.DataFrame) and len(v)}
        main = [name for name in _MAIN_TABLES if name in tables]
        # An audit of format 1 or 2 has none of those.
        main = main or [name for name in ("gaps", "groups") if name in tables]
        shown = "".join(
            f"<details{' open' * (name in main)}><summary><code>{name}</code></summary>"
            f"{_table_html(tables[name])}</details>"
            for name in dict.fromkeys([*main, *tables])
        )
        warnings = "".join(f"<li>{escape(str(text))}</li>" for text in self.warnings)
        # The classes keep Jupyter from reading `$…$` in a name as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(repr(self))}</p>'
            f"{shown}<ul>{warnings}</ul></div>"
        )


def _table_html(table: pd.DataFrame) -> str:
    shown = table.head(_MOST_ROWS_SHOWN)
    # pandas would print a missing count as `<NA>`.
    counts = {str(name): shown[name].astype("string") for name in shown.select_dtypes("Int64")}
    html = shown.assign(**counts).fillna(dict.fromkeys(counts, "")).to_html(index=False, na_rep="")
    cut = f"<p>The first {len(shown)} of {len(table):,} rows.</p>"
    return html + cut * (len(shown) < len(table))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CorpusResult(ResultMetadata):
    """A result on annotated notes also says how they were grouped, and which were left out."""

    attributes: pd.DataFrame
    skipped: pd.DataFrame


AnyResult = TypeVar("AnyResult", bound=ResultMetadata, covariant=True)


class Schema(Generic[AnyResult]):
    """A command's result: its class, and the row of each of its tables, in their stored order."""

    def __init__(
        self, command: str, result_class: type[AnyResult], **row_types: type[TableRow]
    ) -> None:
        self.command, self.result_class = command, result_class
        self.tables = {name: columns(row_type) for name, row_type in row_types.items()}
        self.json_name = f"{command}.json"
        self.file_names = (*(f"{name}.csv" for name in self.tables), self.json_name)

    def result(
        self,
        tables: Mapping[str, Iterable[TableRow]],
        *,
        settings: dict[str, Any],
        seed: int,
        inputs: dict[str, Any],
        systems: list[dict[str, Any]],
        notices: Sequence[Notice],
    ) -> AnyResult:
        """Make a run's result from the rows of its tables."""
        return self.result_class(
            **self.frames({name: map(vars, tables[name]) for name in self.tables}),
            settings=settings,
            seed=seed,
            versions=versions("scipy", "pandas"),
            inputs=inputs,
            systems=systems,
            warnings=[str(notice) for notice in notices],
            notices={str(notice): notice for notice in notices},
            date=datetime.now().astimezone().date().isoformat(),
        )

    def frames(self, records: Mapping[str, Iterable[dict[str, Any]]]) -> dict[str, Any]:
        return {
            name: pd.DataFrame(list(records[name]), columns=list(types), dtype=object).astype(types)
            for name, types in self.tables.items()
        }


def notices_of(result: ResultMetadata) -> list[Notice]:
    """Give a notice for each of a result's warnings, also where a program built or edited it."""
    # `dataclasses.asdict` turns the notices into dicts.
    known = {text: each for text, each in result.notices.items() if isinstance(each, Notice)}
    return [known.get(text) or notice_from_text(str(text)) for text in result.warnings]
