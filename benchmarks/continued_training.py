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
from benchmarks import trial_sets
from benchmarks.markdown import print_table
from deid_audit.surrogates import Text, text_and_spans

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
# Common names for MEDDOPLACE's labels of identifiers. Its others are for words such as `hospital`.
PLACE_LABELS = {"GPE_NOM": "GPE", "FAC_NOM": "FACILITY", "COMUNIDAD": "TRAIT"}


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
        "--tuning",
        action="store_true",
        help="judge on tuning data, which the start may have learnt",
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore", da.AuditWarning)
    split = "dev" if options.tuning else "test"
    meddocan = trial_sets.meddocan(options.tuning)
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
    general = [f"MEDDOCAN {split}: words missed", "Wrongly hidden", "Typed F1"]
    print_table([*local, *general, "CPU seconds"], rows)
    print("MEDDOPLACE marks places alone, so many of its unmarked words are rightly hidden.")
    print("All its labels take in words such as `urgencias`, which MEDDOCAN counts as plain.")


def cases(tuning: bool) -> Iterator[Case]:
    places = trial_sets.meddoplace(tuning=True)
    reports = Random(0).sample(sorted({str(note.patient_id) for note in places}), 50)
    local = [note for note in places if note.patient_id in reports]
    others = [note for note in places if note.patient_id not in reports]
    others = others if tuning else trial_sets.meddoplace(tuning=False)
    yield Case("MEDDOPLACE, names, 60 sentences", named(local)[:60], named(others))
    yield Case("MEDDOPLACE, all labels, 60 sentences", Random(0).sample(local, 60), others)

    notes = Random(0).sample(trial_sets.free_text(tuning=True), 50)
    notes, others = (notes[:30], notes[30:]) if tuning else (notes, trial_sets.free_text(False))
    yield Case(f"Free text, {len(notes)} notes", notes, others)

    rng = Random(tuning)
    yield Case("Own codes, 24 notes", with_codes(notes[:24], rng), with_codes(others, rng))

    # Tuning judges on the last taught wordings, and so leaves the judged ones unseen.
    taught, judged = (TAUGHT[:3], TAUGHT[3:]) if tuning else (TAUGHT, JUDGED)
    blank = [da.Note(f"judged-{n}", "Evolución.") for n in range(12 * len(judged))]
    local = with_convention(notes[:24], taught)
    yield Case("Own wards and diets, 24 notes", local, with_convention(blank, judged))


def named(notes: list[da.Note]) -> list[da.Note]:
    return [
        replace(note, spans=tuple(replace(s, label=PLACE_LABELS[s.label]) for s in note.spans))
        for note in trial_sets.only(notes, lambda label, _: label in PLACE_LABELS)
    ]


def with_codes(notes: list[da.Note], rng: Random) -> list[da.Note]:
    """End each note with a record system's line, which has three codes to hide and two to keep."""

    def code(pattern: str) -> str:
        signs = {"#": "0123456789", "?": "BCDFGHJKLMNPRSTV"}
        return "".join(rng.choice(signs.get(sign, sign)) for sign in pattern)

    ended = []
    for note in notes:
        fields = [
            (Text("UBI>"), Text(code("#?-##"), "CAMA")),
            (Text("OPR>"), Text(code("???##").lower(), "USUARIO")),
            (Text("EXP>"), Text(code("?#/###?"), "NHC")),
            (Text("PLT>"), Text(code("########"))),
            (Text("VER>"), Text(code("1#.0#.2#"))),
        ]
        line = [part for field in rng.sample(fields, 5) for part in (*field, Text(" ~ "))]
        text, spans = text_and_spans([Text(f"{note.text}\n"), *line])
        ended.append(replace(note, text=text, spans=(*note.spans, *spans)))
    return ended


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


def general_scores(notes: list[da.Note], model: da.Anonymizer) -> tuple[str, str, str]:
    totals = _totals(notes, model)
    return f"{totals.fn['token']:,}", f"{totals.fp['token']:,}", f"{totals.f1['typed']:.4f}"


def _totals(notes: list[da.Note], model: da.Anonymizer) -> pd.DataFrame:
    table = da.benchmark(notes, model).benchmark
    return table[table["label"] == "all"].set_index("measure")


if __name__ == "__main__":
    main()
