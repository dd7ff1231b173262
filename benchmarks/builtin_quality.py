"""`builtin` on MEDDOCAN and on free text: docs/model-card.md and docs/evaluation/taggers.md."""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

import deid_audit as da
from benchmarks.real_counts import data_folder

FREE_TEXT = Path(__file__).parents[1] / "corpora" / "freetext"
NAMES = ("NOMBRE_SUJETO_ASISTENCIA", "NOMBRE_PERSONAL_SANITARIO", "NOMBRE_FAMILIAR")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--anonymizer", default="builtin", metavar="SPEC")
    parser.add_argument(
        "--tuning", action="store_true", help="score MEDDOCAN dev and the tuning notes instead"
    )
    options = parser.parse_args()
    split, half = ("dev", "tuning") if options.tuning else ("test", "heldout")
    tagger = da.load_anonymizer(options.anonymizer)

    scores = _totals(da.read_corpus(data_folder() / "meddocan" / split), tagger)
    _show(f"MEDDOCAN {split}, typed F1", scores.loc["typed"], "f1")
    _show(f"MEDDOCAN {split}, token recall", scores.loc["token"], "recall")
    _show(f"MEDDOCAN {split}, token precision", scores.loc["token"], "precision")

    notes = da.read_corpus(FREE_TEXT / f"{half}.jsonl")
    _show_free_text(f"Free text {half}", notes, tagger)
    lowered = da.Corpus(replace(note, text=note.text.lower()) for note in notes)
    _show_free_text(f"Free text {half} in lower case", lowered, tagger)


def _show_free_text(title: str, notes: da.Corpus, tagger: da.Anonymizer) -> None:
    names = da.audit(notes, tagger, by="sex", only_labels=NAMES).groups
    _show(f"{title}, recall on names", names[names["group"] == "all"].iloc[0], "recall")
    scores = _totals(notes, tagger)
    _show(f"{title}, recall on all identifiers", scores.loc["token"], "recall")
    _show(f"{title}, precision", scores.loc["token"], "precision")


def _totals(notes: da.Corpus, tagger: da.Anonymizer) -> pd.DataFrame:
    table = da.benchmark(notes, tagger).benchmark
    return table[table["label"] == "all"].set_index("measure")


def _show(title: str, row: "pd.Series[float] | pd.DataFrame", rate: str) -> None:
    print(f"{title}: {row[rate]:.4f} ({row[f'{rate}_low']:.3f} to {row[f'{rate}_high']:.3f})")


if __name__ == "__main__":
    main()
