"""`train --from builtin` on a few local notes, and from scratch: docs/evaluation/taggers.md."""

import argparse
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pandas as pd

import deid_audit as da
from benchmarks.markdown import print_table
from benchmarks.real_counts import data_folder
from benchmarks.trial_sets import FREE_TEXT

# An invented hospital. Its wards' names are to be hidden, under a label that `builtin` lacks; its
# diets are named after people, and are to stay.
WARDS = ("Brisa", "Cometa", "Faro", "Ancla")
DIETS = ("Balmis", "Olavide", "Cardenal")
TAUGHT = (
    ("Pasa a {} para continuar el tratamiento.", "Se pauta dieta {}."),
    ("Queda en {} a cargo de enfermería.", "Tolera bien la dieta {} desde ayer."),
    ("Se solicita cama en {}.", "Seguir con menú {} y líquidos."),
    ("Procede de {}, sin incidencias.", "Se cambia a {} por disfagia."),
    ("Ubicación actual: {}.", "Alimentación: {}, triturada."),
)
JUDGED = (
    ("Sube a {} tras la intervención.", "Mantener dieta {} hasta nueva orden."),
    ("Nos avisan desde {} por un pico febril.", "Come la mitad del menú {}."),
    ("Permanecerá en {} hasta el alta.", "Se suspende la {} y queda en ayunas."),
    ("En {} ha pasado buena noche.", "Nutrición recomienda {} sin sal."),
    ("Traslado pendiente, {} no tiene sitio.", "Inicia tolerancia con dieta {} blanda."),
)


@dataclass(frozen=True)
class Case:
    name: str
    local: list[da.Note]
    judged: list[da.Note]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", default="builtin", metavar="builtin|DIR")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--tuning", action="store_true", help="judge on MEDDOCAN dev and on spare training notes"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore", da.AuditWarning)
    split = "dev" if options.tuning else "test"
    meddocan = list(da.read_corpus(data_folder() / "meddocan" / split))
    start = da.load_anonymizer(options.start)
    rows, at_start = [], general_scores(meddocan, start)
    for case in cases(options.tuning):
        rows.append([case.name, "before", *local_errors(case.judged, start), *at_start, ""])
        for arm, begun in (("after", options.start), ("from scratch", None)):
            with TemporaryDirectory() as folder:
                began = time.process_time()
                da.train(case.local, Path(folder), start=begun, seed=options.seed)
                seconds = f"{time.process_time() - began:.0f}"
                model = da.load_anonymizer(folder)
            scores = *local_errors(case.judged, model), *general_scores(meddocan, model)
            rows.append(["", arm, *scores, seconds])
    local = ["Local notes", "Model", "Marked words missed", "Unmarked words hidden"]
    print_table([*local, f"MEDDOCAN {split}, typed F1", "Token recall", "CPU seconds"], rows)
    print("MEDDOPROF marks occupations alone, so many of its unmarked words are rightly hidden.")


def cases(tuning: bool) -> Iterator[Case]:
    notes = Random(0).sample(list(da.read_corpus(FREE_TEXT / "tuning.jsonl")), 50)
    notes, others = (
        (notes[:30], notes[30:])
        if tuning
        else (notes, list(da.read_corpus(FREE_TEXT / "heldout.jsonl")))
    )
    for count in (12, len(notes)):
        yield Case(f"Free text, {count}", notes[:count], others)

    jobs = list(da.read_corpus(data_folder() / "meddoprof" / "train.jsonl"))
    Random(0).shuffle(jobs)
    other_jobs = jobs[-300:] if tuning else da.read_corpus(data_folder() / "meddoprof/dev.jsonl")
    for count in (12, 40):
        yield Case(f"MEDDOPROF, {count}", jobs[:count], list(other_jobs))

    # Tuning judges on the last taught wording, and so leaves the judged ones unseen.
    taught, judged = (TAUGHT[:3], TAUGHT[3:]) if tuning else (TAUGHT, JUDGED)
    blank = [da.Note(f"judged-{n}", "Evolución.") for n in range(12 * len(judged))]
    for count in (12, min(40, len(notes))):
        local = with_convention(notes[:count], taught)
        yield Case(f"Own wards and diets, {count}", local, with_convention(blank, judged))


def with_convention(notes: list[da.Note], wordings: tuple[tuple[str, str], ...]) -> list[da.Note]:
    """End each note with a sentence on a ward, and one on a diet."""
    ended, rng = [], Random(0)
    for note, ward, diet in zip(notes, cycle(WARDS), cycle(DIETS), strict=False):
        on_ward, on_diet = rng.choice(wordings)[0], rng.choice(wordings)[1]
        first = len(note.text) + 1 + on_ward.index("{}")
        text = f"{note.text}\n{on_ward.format(ward)} {on_diet.format(diet)}"
        spans = (*note.spans, da.Span(first, first + len(ward), "SALA"))
        ended.append(replace(note, text=text, spans=spans))
    return ended


def local_errors(notes: list[da.Note], model: da.Anonymizer) -> tuple[str, str]:
    tokens = _totals(notes, model).loc["token"]
    return f"{tokens.fn:,} of {tokens.tp + tokens.fn:,}", f"{tokens.fp:,}"


def general_scores(notes: list[da.Note], model: da.Anonymizer) -> tuple[str, str]:
    totals = _totals(notes, model)
    return f"{totals.f1['typed']:.4f}", f"{totals.recall['token']:.4f}"


def _totals(notes: list[da.Note], model: da.Anonymizer) -> pd.DataFrame:
    table = da.benchmark(notes, model).benchmark
    return table[table["label"] == "all"].set_index("measure")


if __name__ == "__main__":
    main()
