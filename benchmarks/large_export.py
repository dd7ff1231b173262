"""Time and peak memory of auditing a vendor's copy of a large export, by known identifiers.

python -m benchmarks.large_export [PATIENTS]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.large_audit import command_cost
from benchmarks.warehouse import simulate, write_warehouse

PATIENTS = 34_000
FLAGS = (
    *("--column", "evolución", "--column", "juicio clínico", "--patient", "NHC"),
    *("--known", "nombre=patient_name", "--known", "NHC=id_number"),
    *("--birth-date", "fecha de nacimiento", "--note-date", "fecha de la nota"),
    *("--by", "nacionalidad", "--by", "age"),
)


def main() -> None:
    patients = int(sys.argv[1]) if len(sys.argv) > 1 else PATIENTS
    visits = list(simulate(patients, seed=1, sentences=22))
    notes = sum(bool(cell.text) for visit in visits for cell in visit.cells)
    with tempfile.TemporaryDirectory() as name:
        write_warehouse(Path(name), visits, seed=1)
        export, vendor = Path(name, "export.csv"), Path(name, "vendor.csv")
        cost = command_cost(str(export), *FLAGS, "-a", f"redacted:{vendor}")
        size = export.stat().st_size / 1e6
    print(f"{notes:,} notes of {patients:,} patients, in {size:.0f} MB of CSV: {cost}")


if __name__ == "__main__":
    main()
