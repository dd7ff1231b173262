"""Four rows of a record system's export, with two text columns and the patients' register."""

import csv

HEADER = ["NHC", "nombre", "nacimiento", "evolución", "plan", "sexo"]
ROWS = [
    ["7730412", "Nerea Olmedo", "1961-03-24", "Vino Nerea OLMEDO, NHC 7730412.", "TAC", "F"],
    ["5508871", "Bruno Zabala", "1990-11-17", "Bruno Zabala, nacido el 17/11/1990.", "", "H"],
    ["7730412", "Nerea Olmedo", "1961-03-24", "", "Citar a Nerea Olmedo con TAC.", "F"],
    ["9921305", "Aitana Ferrer", "2001-07-30", "Comparte sala con Bruno.", "Alta.", "F"],
]
SECRETS = ["Nerea", "Olmedo", "OLMEDO", "Zabala", "Ferrer", "7730412", "5508871", "1990", "1961"]
COLUMNS = ["--column", "evolución", "--column", "plan"]
KNOWN = ["--patient", "NHC", "--known", "nombre=patient_name", "--known", "NHC=id_number"]


def write_table(path, rows=ROWS, header=HEADER):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read_columns(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
