"""The warehouse as a hospital has it: its export, and a simulated vendor's redacted copy."""

import csv
from collections.abc import Iterable
from pathlib import Path
from random import Random

from benchmarks.warehouse.notes import TEXT_COLUMNS, Cell, Visit
from deid_audit.core import Span

MISS_RATE = 0.04
_COLUMNS = ("NHC", "nombre", "fecha de nacimiento", "nacionalidad")
_WIDE = ("DNI", "teléfono", "correo", "domicilio")
_TAGS = {"id_number": "[ID]", "contact": "[CONTACTO]", "address": "[DIRECCION]", "date": "[FECHA]"}


def _missed(visit: Visit, cell: Cell, rng: Random, tripled: str | None = None) -> set[Span]:
    """Draw the identifiers that the vendor leaves: three times as many for one nationality."""
    rate = MISS_RATE * (3 if visit.patient.nationality == tripled else 1)
    return {span for span in cell.identifiers if rng.random() < rate}


def write_warehouse(
    folder: Path,
    visits: Iterable[Visit],
    *,
    seed: int = 0,
    tripled: str | None = None,
    wide: bool = False,
) -> dict[str, set[str]]:
    """Write export.csv and vendor.csv row by row, with the same columns.

    Returns:
        The truth: by `NHC` as the export has it, the kinds that the vendor left visible.
    """
    rng, columns = Random(f"vendor {seed}"), (*_COLUMNS, *(_WIDE if wide else ()))
    visible: dict[str, set[str]] = {}
    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / "export.csv").open("w", encoding="utf-8", newline="") as export_file,
        (folder / "vendor.csv").open("w", encoding="utf-8", newline="") as vendor_file,
    ):
        export, vendor = csv.writer(export_file), csv.writer(vendor_file)
        for writer in (export, vendor):
            writer.writerow([*columns, "fecha de la nota", *TEXT_COLUMNS])
        for visit in visits:
            facts = [*(visit.patient.register[name] for name in columns), f"{visit.day:%d/%m/%Y}"]
            left = [(cell, _missed(visit, cell, rng, tripled)) for cell in visit.cells]
            export.writerow([*facts, *(cell.text for cell in visit.cells)])
            vendor.writerow([*facts, *(_redacted(cell, spans) for cell, spans in left)])
            visible.setdefault(visit.patient.register["NHC"], set()).update(
                span.label for cell, spans in left for span in spans if span in cell.mentions
            )
    return visible


def _redacted(cell: Cell, left: set[Span]) -> str:
    text = cell.text
    for span in reversed(cell.identifiers):
        if span not in left:
            text = text[: span.start] + _TAGS.get(span.label, "[NOMBRE]") + text[span.end :]
    return text
