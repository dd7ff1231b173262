"""Write the corpora of trials A and C, and print what their test notes share with training."""

import argparse
from pathlib import Path

import deid_audit as da
from benchmarks.markdown import print_table
from benchmarks.mitigation_sets.material import builtin_notes, listed_words, vocabulary
from benchmarks.mitigation_sets.origin import MINORITY, trial_c
from benchmarks.mitigation_sets.overlaps import overlap
from benchmarks.mitigation_sets.prose import trial_a
from benchmarks.real_counts import data_folder
from deid_audit.training import flattened
from deid_audit.training.augmentation import augment

_TRIALS = {"a": (trial_a, "prose"), "c": (trial_c, MINORITY)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--builtin", type=Path, default=Path("out/builtin"), metavar="DIR")
    parser.add_argument("--out", type=Path, default=Path("out/trials"), metavar="DIR")
    args = parser.parse_args()
    builtin = builtin_notes(args.builtin)
    seen = listed_words() | vocabulary(note.text for note in builtin)
    # `builtin` has learnt MEDDOCAN's dev set, so both dev and test come from its test set.
    train, test = (
        sorted(da.read_corpus(data_folder() / "meddocan" / split), key=lambda note: note.id)
        for split in ("train", "test")
    )
    rows = []
    for trial, (build, small_group) in _TRIALS.items():
        splits = build(train, test, seen)
        (args.out / trial).mkdir(parents=True, exist_ok=True)
        for split, notes in splits.items():
            da.write_corpus(notes, args.out / trial / f"{split}.jsonl")
        small = [note for note in splits["test"] if small_group in note.attributes.values()]
        material = {
            "Training notes": splits["train"],
            "Augmentation": augment(flattened(splits["train"]), seed=0),
            "`builtin`'s notes": builtin,
        }
        for name, notes in material.items():
            shares = overlap(small, notes)
            rows.append([trial.upper(), name, *(f"{share:.1%}" for share in shares.values())])
    print_table(["Trial", "Against", *map(str.capitalize, shares)], rows)


if __name__ == "__main__":
    main()
