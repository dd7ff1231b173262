"""Which remedy closes a gap, and does diffusion add anything? See docs/evaluation/mitigation.md.

Run it in the repository's root, after `python -m benchmarks.mitigation_sets`. Other flags, such as
`--jobs 2`, go to `deid-audit mitigate`. A stopped run goes on where it was.
"""

import argparse
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import deid_audit as da
from benchmarks.markdown import print_table
from benchmarks.mitigation_sets import overlap
from deid_audit.cli.app import main as run
from deid_audit.core import is_synthetic
from deid_audit.report.mitigation.points import Group, Model, Points
from deid_audit.results import (
    BASELINE,
    EQUAL_COST,
    OWN,
    TEST,
    MitigationResult,
    PointRow,
    rows_of,
)

# Each trial's small group, and its large one.
GROUPS = {"a": ("prose", "form"), "b": ("0-17", "18+"), "c": ("arabic", "spanish")}
_CONTROLS = ("random", "smote", "augment")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", default="abc", metavar="LETTERS")
    args, flags = parser.parse_known_args()
    for trial in args.trials:
        config = Path(f"configs/mitigate-trial-{trial}.toml")
        if status := run(["mitigate", "--config", str(config), *flags]):
            sys.exit(status)
        settings = tomllib.loads(config.read_text("utf-8"))
        result = da.read_result(settings["out"])
        assert isinstance(result, MitigationResult)
        print(f"\nTrial {trial.upper()}: dev chose {result.chosen}\n")
        _print_arms(result, *GROUPS[trial])
        small = GROUPS[trial][0]
        print_table(
            ["`mcrage` against", "Ratio of the small group's misses"],
            (
                [f"`{other}`", _ratio(result, "mcrage", other, EQUAL_COST, small)]
                for other in _CONTROLS
            ),
        )
        if "folds" not in settings:
            _print_overlap(settings, small)


def _print_arms(result: MitigationResult, small: str, large: str) -> None:
    def rate(method: str, point: str, group: str, name: str = "miss_rate") -> PointRow:
        which = {"method": method, "point": point, "group": group, "rate": name}
        return rows_of(result.operating_points, PointRow, split=TEST, **which)[0]

    def row(method: str) -> list[str]:
        missed = rate(method, EQUAL_COST, small)
        return [
            f"`{method}`",
            f"{rate(method, OWN, small).value:.1%}",
            f"{missed.value:.1%} ({missed.low:.1%} to {missed.high:.1%})",
            _ratio(result, method, BASELINE, EQUAL_COST, small),
            _ratio(result, method, BASELINE, OWN, small),
            f"{rate(method, EQUAL_COST, small, 'fpr').value:.2%}",
            f"{rate(method, EQUAL_COST, large).value:.2%}",
            _ratio(result, method, BASELINE, EQUAL_COST, large),
        ]

    headings = [
        *("Arm", "Missed as trained", "Missed at equal cost", "Against `none` at equal cost"),
        *("Against `none` as trained", "Ordinary words hidden", "Large group missed"),
        "Large group against `none` at equal cost",
    ]
    print_table(headings, map(row, result.settings["methods"]))


def _ratio(result: MitigationResult, method: str, reference: str, point: str, group: str) -> str:
    """Write the ratio of two arms' miss rates."""
    found = Group(result.settings["by"][0], group)
    row = Points(result).contrast(method, Model(reference, point), found)
    return f"{row.gap:.2f} ({row.low:.2f} to {row.high:.2f})" if row else ""


def _print_overlap(settings: dict[str, Any], small: str) -> None:
    """Print what the small group's test notes share with the first seed's `mcrage` notes."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "rebalanced.jsonl")
        da.rebalance(da.read_corpus(settings["train"]), settings["by"], path, seed=settings["seed"])
        made = list(filter(is_synthetic, da.read_corpus(path)))
    test = [note for note in da.read_corpus(settings["test"]) if small in note.attributes.values()]
    shares = overlap(test, made)
    print_table(
        ["Against", *map(str.capitalize, shares)],
        [["`mcrage`'s notes", *(f"{share:.1%}" for share in shares.values())]],
    )


if __name__ == "__main__":
    main()
