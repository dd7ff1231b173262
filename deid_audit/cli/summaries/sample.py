"""A sample in the terminal: what it can settle, the work that it takes, and what comes next."""

import math
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from deid_audit.cli.summaries.layout import print_sentences, print_table
from deid_audit.cli.terminal import print_line
from deid_audit.core import UNKNOWN, counted
from deid_audit.defaults import MIN_PATIENTS
from deid_audit.groups import DESIGN_NAME, Design
from deid_audit.report import EMPTY
from deid_audit.sampling import (
    INSTRUCTIONS_NAME,
    TOOLS,
    Forecast,
    Sample,
    SampleSettings,
    forecast,
)

# An annotator who reads with care and marks as they go. It is a guess, and is shown as one.
_WORDS_AN_HOUR = 5000
_NEXT = {
    "label-studio": "Make a Label Studio project with config.xml as its labelling config, import "
    "tasks.json, annotate, and export as JSON.",
    "brat": "Annotate in brat, and delete each note's mark NOT_REVIEWED on finishing it.",
    "jsonl": "Fill each line's `spans`, with [] for a note without identifiers.",
}


def print_forecast(sample: Sample, settings: SampleSettings) -> None:
    rows = forecast(sample, settings.expected)
    expected = f"{100 * settings.expected:g}%"
    pooled: list[Forecast] = []
    lines = [_cells(rows[0], "All patients")]
    for attribute, names in zip(sample.design.by, sample.warehouse.pooled, strict=True):
        own = [row for row in rows if row.attribute == attribute]
        # Dozens of them would bury the others.
        pooled += [row for row in own if row.group in names]
        lines += [[attribute], *(_cells(row, f"  {row.group}") for row in own if row not in pooled)]
    print_table(
        "What this sample can settle about the share of patients exposed",
        ("Group", "Patients", "Drawn", "Notes", f"If {expected} are", "If none is", "Found from"),
        lines,
    )
    print_sentences(_reading(rows, pooled, expected))
    print_sentences(_work(sample))


def print_next_steps(design: Design, tool: str, out: Path | None) -> None:
    if out is None:
        print_line("Nothing was written. The same flags without --dry-run draw this very sample.")
        return
    tasks = out / TOOLS[tool].tasks
    print_line(f"Tasks: {tasks} (they hold patient text)")
    print_line(f"For the annotators: {out / INSTRUCTIONS_NAME}. {_NEXT[tool]}")
    print_line("Then:")
    words = ["deid-audit", "audit", "EXPORT.json" if tool == "label-studio" else str(tasks)]
    words += ["--design", str(out / DESIGN_NAME)]
    words += [word for attribute in design.by for word in ("--by", attribute)]
    print_line(f"  {shlex.join([*words, '-a', 'SPEC', '--out', 'DIR'])}")


def _whole(share: float) -> str:
    """A planning figure, rounded up so that it promises no more than it can."""
    if math.isnan(share):
        return EMPTY
    step = 0.1 if share < 0.1 else 1
    return f"{step * math.ceil(100 * share / step - 1e-9):.3g}%"


def _interval(row: Forecast) -> str:
    return f"{math.floor(100 * row.low)}–{math.ceil(100 * row.high)}%"


def _cells(row: Forecast, name: str) -> list[str]:
    return [
        name,
        *(f"{size:,}" for size in (row.patients, row.drawn, row.notes)),
        _interval(row) if row.drawn else EMPTY,
        f"0–{_whole(row.most_if_none)}" if row.drawn else EMPTY,
        _whole(row.found_from),
    ]


def _reading(rows: Sequence[Forecast], pooled: Sequence[Forecast], expected: str) -> Iterator[str]:
    groups = [row for row in rows[1:] if row.group != UNKNOWN]
    if tested := [row for row in groups if not math.isnan(row.found_from)]:
        row = max(tested, key=lambda each: each.found_from)
        yield (
            f"Take {row.group} ({row.attribute}), the least precise. If {expected} of its drawn "
            f"patients are exposed, its true share may lie anywhere in {_interval(row)}. If none "
            f"is, it may still be {_whole(row.most_if_none)}. Beside other patients at {expected}, "
            f"a share from {_whole(row.found_from)} up is found worse at least 4 times in 5; a "
            "smaller gap may well be missed."
        )
    else:
        yield (
            f"No group can be compared with the others: that takes {MIN_PATIENTS} drawn patients "
            "on each side, and a gap that so few can show."
        )
    if tested and (
        few := [row for row in groups if math.isnan(row.found_from) and row not in pooled]
    ):
        yield f"A dash: too few patients for a verdict, in {counted(len(few), 'group')}."
    if pooled:
        yield (
            f"Not shown: {len(pooled):,} groups of up to {max(row.patients for row in pooled):,} "
            "patients each. They are drawn as one, and count in the total. For a verdict on "
            "them, merge them into larger groups."
        )
    if rows[0].drawn < rows[0].patients:
        yield (
            "For a sharper answer, compare fewer groups or raise --patients: four times as many "
            "halve an interval."
        )
    else:
        yield "The sample is the whole warehouse."


def _work(sample: Sample) -> Iterator[str]:
    design = sample.design
    words = sum(len(note.text.split()) for note in sample.notes)
    yield (
        f"To annotate: {counted(len(sample.notes), 'note')} of {len(design.patients):,} patients, "
        f"with {counted(words, 'word')}. At a guess of {_WORDS_AN_HOUR:,} words an hour, that is "
        f"{counted(math.ceil(words / _WORDS_AN_HOUR), 'hour')}."
    )
    if len(design.strata) > 1:
        yield (
            f"Each patient lies in one of {len(design.strata):,} strata, and small ones are drawn "
            "more often. The audit weighs that back by --design."
        )
    if design.premarked_by:
        unmarked = sum(not patient.is_premarked for patient in design.patients)
        yield (
            f"Pre-marked by: {', '.join(design.premarked_by)}. Left unmarked at random, to tell "
            f"whether pre-marks flatter the result: {counted(unmarked, 'patient')}."
        )
    else:
        yield "Nothing is pre-marked; -a and --known would save the annotators work."
