"""A simulated hospital warehouse: made-up patients, named among real clinical sentences."""

from benchmarks.warehouse.files import MISS_RATE, write_warehouse
from benchmarks.warehouse.notes import TEXT_COLUMNS, Cell, Visit, simulate
from benchmarks.warehouse.patients import COLUMN_KINDS, NATIONALITIES, Patient, known_of

__all__ = [
    "COLUMN_KINDS",
    "MISS_RATE",
    "NATIONALITIES",
    "TEXT_COLUMNS",
    "Cell",
    "Patient",
    "Visit",
    "known_of",
    "simulate",
    "write_warehouse",
]
