"""The arguments of `rebalance` and `mitigate`, checked before any work starts."""

import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self, cast

from pydantic import Field, field_validator, model_validator

from deid_audit.auditing import AuditSettings
from deid_audit.core import (
    AuditWarning,
    Corpus,
    InputError,
    Note,
    as_corpus,
    require_whole_gold,
    warn,
)
from deid_audit.defaults import MAX_FPR, PRECISION_MARGIN, SEEDS
from deid_audit.groups import GroupSettings
from deid_audit.reading import read_corpus
from deid_audit.results import BASELINE, THRESHOLD
from deid_audit.settings import Seed

DEV_SHARE = 0.2
AUGMENT, FINETUNE = "augment", "finetune"
# In a combination, these come after the rebalancing.
_LAST = {AUGMENT: 1, FINETUNE: 2}

_RECORDED = ("by", "age_bands", "sex_m", "min_patients", "ratio_margin", "precision_margin")


# Notes or, with a target, the path of a table.
Data = Iterable[Note] | str | PathLike[str]


class RebalanceSettings(GroupSettings):
    needs_attribute = True

    seed: Seed = 0

    @classmethod
    def for_data(cls, target: str | None, by: Any, **values: Any) -> Self:
        """Check the settings. A table needs no attribute: its classes alone can be rebalanced."""
        return cls.checked(**values, **({"by": by} if by or target is None else {}))


class MitigationSettings(RebalanceSettings, AuditSettings):
    """With an audit's settings, since each arm's groups are tested as in an audit."""

    # Named as its flag is, for the errors. The baseline comes first.
    method: tuple[str, ...]
    seeds: Annotated[int, Field(ge=1, le=1000)] = SEEDS
    precision_margin: Annotated[float, Field(ge=0, le=1)] = PRECISION_MARGIN
    # Whether the user gave that margin, which then also binds the thresholds of equal cost.
    binds_precision: bool = False
    max_fpr: Annotated[float, Field(ge=0, lt=1)] = MAX_FPR
    folds: Annotated[int, Field(ge=2, le=100)] | None = None
    train_at_most: dict[str, Annotated[int, Field(ge=1)]] = Field(default_factory=dict)
    jobs: Annotated[int, Field(ge=1)] = 1

    @classmethod
    def for_data(cls, target: str | None, by: Any, **values: Any) -> Self:
        settings = super().for_data(target, by, **values)
        # `smote+threshold` would pass as `smote`, and a classifier gets no threshold.
        if target is not None and "+" in str(values["method"]):
            raise InputError("--method: combining with + is for notes, not for a table")
        return settings

    @property
    def each_seed(self) -> range:
        return range(self.seed, self.seed + self.seeds)

    def recorded(self) -> dict[str, Any]:
        audit = super().recorded()
        return {name: audit[name] for name in _RECORDED} | {
            "methods": list(self.method),
            "seeds": list(self.each_seed),
        }

    @field_validator("method", mode="before")
    @classmethod
    def _with_baseline(cls, value: Any) -> object:
        listed = [value] if isinstance(value, str) else value
        names = (_usual_name(name) for each in listed for name in str(each).split(","))
        return tuple(dict.fromkeys([BASELINE, *names]))

    @model_validator(mode="after")
    def _seeds_fit(self) -> Self:
        if self.seed + self.seeds > 2**32:
            raise ValueError(f"--seed and --seeds together go past {2**32 - 1}")
        return self


def _usual_name(method: str) -> str:
    """Spell a combination in one way. Every arm gets a threshold, so that adds nothing to one."""
    parts = list(dict.fromkeys(part.strip() for part in method.split("+")))
    if kept := [part for part in parts if part not in (BASELINE, THRESHOLD)]:
        return "+".join(sorted(kept, key=lambda part: _LAST.get(part, 0)))
    return THRESHOLD if THRESHOLD in parts else BASELINE


def read_data(path: Path, groups: Path | None, target: str | None, **dates: Any) -> Corpus | Path:
    """Read notes or, with a target, return the path of the table."""
    refuse_misplaced(target, for_notes={"groups": groups, **dates}, for_tables={})
    if target is not None:
        return path
    return _read_notes(path, groups, dates, "a table of features needs --target COLUMN")


def read_unannotated(
    path: Path | None, groups: Path | None, target: str | None, **dates: Any
) -> Corpus | None:
    refuse_misplaced(target, for_notes={"unannotated": path}, for_tables={})
    advice = "to name an export's columns, pass it through `deid-audit corpus convert` first"
    return _read_notes(path, groups, dates, advice) if path else None


def _read_notes(path: Path, groups: Path | None, dates: Mapping[str, Any], if_table: str) -> Corpus:
    """Read notes. One table of groups serves every set, so its other rows are no cause to warn."""
    try:
        with warnings.catch_warnings(action="ignore", category=AuditWarning):
            corpus = read_corpus(path, groups, **dates)
    except InputError as error:
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx") and path.is_file():
            raise InputError(f"{error}; {if_table}") from None
        raise
    corpus.notices = tuple(each for each in corpus.notices if each.code != "rows_without_note")
    warn(corpus.notices)
    return corpus


def as_notes(data: Data) -> Corpus:
    """Return the notes as a corpus. A path is refused, with advice."""
    return require_whole_gold(as_corpus(cast("Iterable[Note]", data)), "mitigate")


def as_table_path(data: Data | None) -> Path:
    if not isinstance(data, str | PathLike):
        raise InputError(f"with a target, give the path of a table, not a {type(data).__name__}")
    return Path(data)


def refuse_misplaced(
    target: str | None, *, for_notes: Mapping[str, Any], for_tables: Mapping[str, Any]
) -> None:
    """Refuse a setting that this kind of data would ignore."""
    for name, value in (for_tables if target is None else for_notes).items():
        if value is not None and value is not False and value not in ((), []):
            use = "a table, which needs --target" if target is None else "notes, not for a table"
            raise InputError(f"--{name.replace('_', '-')} is for {use}")
