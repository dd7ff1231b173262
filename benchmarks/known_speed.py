"""Notes of 3,000 characters that the matcher reads in a CPU second, each of another patient."""

import time

from benchmarks.markdown import print_table
from benchmarks.warehouse import COLUMN_KINDS, known_of, simulate
from deid_audit.identifiers import find_known

PATIENTS, LENGTH, REPEATS = 2000, 3000, 3
COLUMNS = {
    "Name, record number, birth date": ("nombre", "NHC"),
    "Also DNI, phone, e-mail, address": tuple(COLUMN_KINDS),
}


def main() -> None:
    notes = {
        visit.patient.record: (visit.cells[0].text, visit.patient)
        for visit in simulate(PATIENTS, seed=1, sentences=22, held_out=True)
    }
    scale = sum(len(text) for text, _ in notes.values()) / LENGTH
    rows = []
    for name, columns in COLUMNS.items():
        work = [(text, known_of(patient, columns)) for text, patient in notes.values()]
        seconds = []
        for _ in range(REPEATS):
            start = time.process_time()
            for text, known in work:
                find_known(text, known)
            seconds.append(time.process_time() - start)
        rows.append([name, f"{scale / min(seconds):,.0f}"])
    print(f"A note has {scale * LENGTH / len(notes):,.0f} characters on average.\n")
    print_table(["Known", "Notes of 3,000 characters a CPU second"], rows)


if __name__ == "__main__":
    main()
