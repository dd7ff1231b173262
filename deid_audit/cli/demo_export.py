"""A fictitious export from a record system, and the copy of a vendor who fails one group."""

import csv
import io
from datetime import date, timedelta
from random import Random

from deid_audit.surrogates import person

EXPORT_NAME, VENDOR_NAME = "export.csv", "vendor.csv"
TEXTS = ("evolución", "juicio clínico")
PATIENT, NAME, NATIONALITY = "NHC", "nombre", "nacionalidad"
BIRTH_DATE, NOTE_DATE = "fecha de nacimiento", "fecha de la nota"

# By nationality: the origin of its names, its patients, and the share of names that stay visible.
_GROUPS = {
    "España": ("spanish", 400, 0.02),
    "Colombia": ("latin_american", 120, 0.02),
    "Rumanía": ("romanian", 100, 0.02),
    "Marruecos": ("arabic", 100, 0.2),
}
_NUMBERS_MISSED = 0.005
_OPENINGS = (
    "Paciente: {name}. NHC {number}. Fecha de nacimiento: {born}.",
    "{listed}, NHC: {number}.",
    "Acude a consulta {name} (f. nac. {born}).",
    "Valoro en planta a {name}, historia {number}.",
)
_CASES = (
    ("Tos y fiebre de tres días. Crepitantes en base derecha.", "Neumonía de la comunidad."),
    ("Dolor abdominal de 12 h, con náuseas. Blumberg positivo.", "Apendicitis aguda."),
    ("Disuria y polaquiuria, sin fiebre. Nitritos positivos.", "Infección urinaria baja."),
    ("Torsión de tobillo al bajar una escalera. Rx sin fractura.", "Esguince de grado II."),
    ("Sibilancias y disnea que ceden con salbutamol. SatO2 95%.", "Crisis asmática leve."),
    ("Cefalea pulsátil con fotofobia. Exploración neurológica normal.", "Migraña sin aura."),
)
_PLANS = ("", "", " Revisión en una semana.", " Se explica el tratamiento a {given}.")


def export_files(seed: int) -> dict[str, str]:
    """Give both files' names and contents. Their sentences are model-written."""
    rng = Random(seed)
    nationalities = [name for name, (_, size, _) in _GROUPS.items() for _ in range(size)]
    rng.shuffle(nationalities)
    numbers = rng.sample(range(1_000_000, 10_000_000), len(nationalities))
    export, vendor = [], []
    for nationality, number in zip(nationalities, numbers, strict=True):
        origin, _, names_missed = _GROUPS[nationality]
        patient = person(rng, origin=origin)
        born = date(1935, 1, 1) + timedelta(rng.randrange(85 * 365))
        values = {
            "name": patient.full_name,
            "listed": f"{' '.join(patient.surnames)}, {patient.given}".upper(),
            "given": patient.given,
            "number": str(number),
            "born": f"{born:%d/%m/%Y}",
        }
        for _ in range(rng.choice((1, 1, 2, 3))):
            course, judgement = rng.choice(_CASES)
            templates = f"{rng.choice(_OPENINGS)} {course}", judgement + rng.choice(_PLANS)
            cells = dict(zip(TEXTS, templates, strict=True))
            hidden = {
                key: value
                if rng.random() < (_NUMBERS_MISSED if key in ("number", "born") else names_missed)
                else "[OCULTO]"
                for key, value in values.items()
            }
            export.append(
                {
                    PATIENT: values["number"],
                    NAME: values["name"],
                    BIRTH_DATE: values["born"],
                    NOTE_DATE: f"{date(2025, 1, 1) + timedelta(rng.randrange(365)):%d/%m/%Y}",
                    NATIONALITY: nationality,
                    **{column: text.format(**values) for column, text in cells.items()},
                }
            )
            vendor.append({column: text.format(**hidden) for column, text in cells.items()})
    return {EXPORT_NAME: _csv(export), VENDOR_NAME: _csv(vendor)}


def _csv(rows: list[dict[str, str]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
