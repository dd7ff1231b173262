"""Does rebalancing protect MEDDOCAN's children better? See docs/evaluation/rebalancing.md.

Run it in the repository's root. Other flags, such as `--jobs 2`, go to `deid-audit mitigate`.
A stopped run goes on where it was.
"""

import sys
import tomllib
from pathlib import Path
from random import Random

import pandas as pd

import deid_audit as da
from benchmarks.markdown import print_table
from deid_audit.cli.app import main as run
from deid_audit.defaults import AGE_BANDS
from deid_audit.formats import write_corpus
from deid_audit.groups import AgeBands, assign_groups, band_starts
from deid_audit.results import MitigationResult

CONFIGS = (Path("configs/mitigate-meddocan.toml"), Path("configs/mitigate-meddocan-few.toml"))
CHILDREN, CHILDREN_KEPT = "0-17", 8


def main() -> None:
    whole, few = (tomllib.loads(config.read_text("utf-8")) for config in CONFIGS)
    write_corpus(_with_few_children(da.read_corpus(whole["train"])), few["train"])
    for config, settings in zip(CONFIGS, (whole, few), strict=True):
        if status := run(["mitigate", "--config", str(config), *sys.argv[1:]]):
            sys.exit(status)
        result = da.read_result(settings["out"])
        assert isinstance(result, MitigationResult)
        for split in ("dev", "test"):
            print(f"\n{config}, {split}\n")
            _print_arms(result, split)
        _print_contrasts(result)
        _print_misses(result)


def _with_few_children(corpus: da.Corpus) -> list[da.Note]:
    [ages] = assign_groups(corpus, [["age"]], AgeBands(band_starts(AGE_BANDS))).groupings
    children = [note.id for note, age in zip(corpus, ages.of_note, strict=True) if age == CHILDREN]
    left_out = set(children) - set(Random(0).sample(sorted(children), CHILDREN_KEPT))
    return [note for note in corpus if note.id not in left_out]


def _print_arms(result: MitigationResult, split: str) -> None:
    means = {
        (row["method"], row["group"], row["rate"]): row
        for row in result.means.query("split == @split").to_dict("records")
    }
    rows = []
    for method in result.settings["methods"]:
        missed, everyone, f1 = (
            means[(method, *measure)]
            for measure in ((CHILDREN, "miss_rate"), ("all", "miss_rate"), ("all", "typed_f1"))
        )
        rows.append(
            [
                f"`{method}`",
                f"{missed['value']:.2%} ({missed['seed_min']:.2%} to {missed['seed_max']:.2%})",
                _change(result, split, method, "none", "miss_rate"),
                f"{everyone['value']:.2%}",
                f"{f1['value']:.4f}",
                _change(result, split, method, "none", "typed_f1"),
            ]
        )
    headings = ["Children's miss rate (seeds)", "Ratio to `none`", "Everyone's", "Typed F1"]
    print_table(["Arm", *headings, "Change"], rows)


def _print_contrasts(result: MitigationResult) -> None:
    print_table(
        ["`mcrage` against", "Ratio of children's miss rates", "Change in typed F1"],
        (
            [f"`{other}`"]
            + [_change(result, "test", "mcrage", other, rate) for rate in ("miss_rate", "typed_f1")]
            for other in result.settings["methods"]
            if other not in ("none", "mcrage")
        ),
    )


def _print_misses(result: MitigationResult) -> None:
    """The three labels that hold most of the children's misses before rebalancing."""
    rows = result.misses[(result.misses["split"] == "test") & (result.misses["group"] == CHILDREN)]
    methods = result.settings["methods"]
    missed = rows.pivot(index="label", columns="method", values="missed")[methods]
    shown = pd.concat([missed.nlargest(3, "none"), missed.sum().to_frame("all").T])
    print_table(
        ["Children's tokens missed", *(f"`{method}`" for method in methods)],
        ([str(label), *(f"{mean:.1f}" for mean in means)] for label, means in shown.iterrows()),
    )


def _change(result: MitigationResult, split: str, method: str, reference: str, rate: str) -> str:
    """Children's for the miss rate, everyone's for F1. A pair of arms is stored one way round."""
    is_ratio = rate == "miss_rate"
    rows = result.contrasts.query("split == @split and rate == @rate")
    rows = rows[rows["group"] == (CHILDREN if is_ratio else "all")]
    for pair in ((method, reference), (reference, method)):
        found: pd.DataFrame = rows[(rows["method"] == pair[0]) & (rows["reference"] == pair[1])]
        if len(found):
            gap, low, high = found.iloc[0][["gap", "low", "high"]]
            if pair[0] != method:
                gap, low, high = (1 / x if is_ratio else -x for x in (gap, high, low))
            form = ".2f" if is_ratio else "+.4f"
            return f"{gap:{form}} ({low:{form}} to {high:{form}})"
    return ""


if __name__ == "__main__":
    main()
