"""A simulated hospital warehouse: made-up patients, named among real clinical sentences."""

from benchmarks.warehouse.files import missed, write_warehouse
from benchmarks.warehouse.notes import Cell, Visit, simulate
from benchmarks.warehouse.patients import NATIONALITIES, Patient

__all__ = ["NATIONALITIES", "Cell", "Patient", "Visit", "missed", "simulate", "write_warehouse"]
