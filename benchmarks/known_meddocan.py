"""Name exposure on MEDDOCAN test, from a register of each note's names and from its full gold."""

import re
import warnings
from dataclasses import replace

import pandas as pd

import deid_audit as da
from benchmarks.markdown import print_table
from benchmarks.real_counts import data_folder
from deid_audit.identifiers import overlaps

NAME = "NOMBRE_SUJETO_ASISTENCIA"
SYSTEMS = ("bilstm-crf", "llama3.1", "regex", "presidio.jsonl", "spacy-md.jsonl")
_FIELD = re.compile(r"(?:Nombre|Apellidos):\s*\Z")


def registered_name(note: da.Note) -> str:
    """The gold names in the note's heading, as a register in capitals would hold them."""
    spans = [s for s in note.spans if s.label == NAME and _FIELD.search(note.text, 0, s.start)]
    return " ".join(note.text[span.start : span.end] for span in sorted(spans)).upper()


def names_exposed(corpus: da.Corpus, system: str) -> tuple[int, int]:
    spec = f"predictions:{data_folder() / 'predictions' / system}"
    exposure = da.audit(corpus, spec, "sex", skip_invalid=True).exposure
    row = exposure.query("attribute == 'all' and kind == 'patient_name'").iloc[0]
    return int(row["patients"]), int(row["patients_exposed"])


def main() -> None:
    warnings.simplefilter("ignore", da.AuditWarning)
    folder = data_folder() / "meddocan"
    patients = pd.read_csv(folder / "test-patients.csv", dtype=str)
    gold = da.read_corpus(folder / "test", patients)
    rows = [{"id": note.id, "text": note.text, "nombre": registered_name(note)} for note in gold]
    known = da.read_corpus(pd.DataFrame(rows), patients, known={"nombre": "patient_name"})

    hits = exact = marked = right = found = 0
    for ours, theirs in zip(known, gold, strict=True):
        names = [replace(s, label="patient_name") for s in theirs.spans if s.label == NAME]
        marked, found = marked + len(names), found + len(ours.spans)
        hits += sum(overlaps(span, ours.spans) for span in names)
        exact += len(set(names).intersection(ours.spans))
        right += sum(overlaps(span, names) for span in ours.spans)
    print(f"Found {hits} of {marked} gold names ({hits / marked:.1%}), {exact} with the same ends.")
    print(f"{right} of the {found} spans found are gold names ({right / found:.1%}).\n")

    table = []
    for system in SYSTEMS:
        (count, from_gold), (_, from_known) = (names_exposed(c, system) for c in (gold, known))
        table.append(
            [f"`{system.removesuffix('.jsonl')}`", *map(str, (count, from_gold, from_known))]
        )
    print_table(["System", "Patients", "Exposed, by full gold", "By the register"], table)


if __name__ == "__main__":
    main()
