"""Write a simulated hospital's export.csv and its vendor's redacted copy, vendor.csv."""

import argparse
from pathlib import Path

from benchmarks.warehouse import NATIONALITIES, simulate, write_warehouse

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--patients", type=int, default=3000, help="each has 1.5 rows of two notes")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--sentences", type=int, default=8, help="real sentences in an `evolución`")
parser.add_argument("--tripled", choices=list(NATIONALITIES), help="whom the vendor fails")
parser.add_argument("--wide", action="store_true", help="add DNI, phone, e-mail and address")
given = parser.parse_args()
visits = simulate(given.patients, given.seed, sentences=given.sentences)
write_warehouse(given.folder, visits, seed=given.seed, tripled=given.tripled, wide=given.wide)
