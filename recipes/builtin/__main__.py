"""Write the notes that `configs/train-builtin.toml` adds to MEDDOCAN."""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from random import Random

import deid_audit as da
from deid_audit.anonymizers.fast.adapter import FastAnonymizer
from deid_audit.training import flattened
from deid_audit.training.augmentation import augment
from deid_audit.training.completion import completed
from recipes.builtin.meddoprof import LABEL, occupations
from recipes.builtin.registers import Registers

# Each round copies real notes with other names and ways of typing, and makes up 6,000 more.
_ROUNDS = 8
# MEDDOCAN is labelled by people throughout, so a round takes all of it and this share of the other.
_MEDDOPROF_SHARE = 1 / 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/builtin"), metavar="DIR")
    out = parser.parse_args().out
    data = Path(os.environ.get("DEID_AUDIT_DATA", "../shared/data"))
    corpora = [da.read_corpus(data / "meddocan" / split) for split in ("train", "dev")]
    meddocan = flattened(note for corpus in corpora for note in corpus)

    da.train(corpora, out / "teacher", augment=True)
    teacher = FastAnonymizer("teacher", out / "teacher")
    marked = flattened(occupations(data / "meddoprof" / "train.jsonl"))
    meddoprof = completed(marked, teacher, whole_for=[LABEL])
    da.write_corpus(meddoprof, out / "meddoprof.jsonl")

    registers, rng, made_up = Registers(data), Random(0), []
    for seed in range(_ROUNDS):
        real = meddocan + rng.sample(meddoprof, int(_MEDDOPROF_SHARE * len(meddoprof)))
        for note in augment(real, seed=seed):
            made_up.append(replace(registers.swapped(note, rng), id=f"{seed}-{note.id}"))
    da.write_corpus(made_up, out / "made-up.jsonl")


if __name__ == "__main__":
    main()
