"""A simulated hospital warehouse: made-up patients, named among real clinical sentences."""

from benchmarks.warehouse.files import missed, write_warehouse
from benchmarks.warehouse.notes import Cell, Visit, simulate
from benchmarks.warehouse.patients import COLUMN_KINDS, NATIONALITIES, Patient, known_of

__all__ = [
    "COLUMN_KINDS",
    "NATIONALITIES",
    "Cell",
    "Patient",
    "Visit",
    "known_of",
    "missed",
    "simulate",
    "write_warehouse",
]
