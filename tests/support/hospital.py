"""A small export of templated notes, a vendor's copy of it, and whose name that leaves."""

import csv
import json
from random import Random

import pandas as pd

import deid_audit as da

GIVEN = ["Ainhoa", "Nicanor", "Fátima", "Ionut", "Xiaoming", "Wenceslao", "Itziar", "Youssef"]
SURNAMES = ["Zubiaurre", "Quiroga", "Benali", "Popescu", "Zhang", "Etxeberria", "Valcárcel"]
COMPLAINTS = ["fiebre", "tos seca", "lumbalgia", "cefalea", "disnea", "mareo"]
COLUMNS = ["evolución", "juicio clínico"]
KNOWN = {"nombre": "patient_name", "NHC": "id_number"}
OPTIONS = {"column": COLUMNS, "patient": "NHC", "known": KNOWN}
NOTE = "Acude {} con NHC {} por {}. Se pauta reposo y control por su médico."


def make_rows(count=60, *, seed=0, complaints=COMPLAINTS):
    """Rows of patients with one to three notes. `_leaks` tells that the vendor leaves the name."""
    rng, rows = Random(seed), []
    while len(rows) < count:
        name = f"{rng.choice(GIVEN)} {rng.choice(SURNAMES)} {rng.choice(SURNAMES)}"
        record = str(7_300_000 + rng.randrange(600_000))
        born = f"{rng.randint(13, 28)}/0{rng.randint(1, 9)}/{rng.randint(1935, 1999)}"
        nationality = rng.choice(["España", "Marruecos"])
        for _ in range(rng.randint(1, 3)):
            complaint = rng.choice(complaints)
            rows.append(
                {
                    "NHC": record,
                    "nombre": name,
                    "fecha de nacimiento": born,
                    "fecha de la nota": "14/03/2024",
                    "nacionalidad": nationality,
                    "evolución": NOTE.format(name, record, complaint),
                    "juicio clínico": rng.choice(["", f"Probable {complaint} sin gravedad."]),
                    "_leaks": rng.random() < 0.2,
                }
            )
    return rows[:count]


def masked(rows, stand_in=lambda: ("[NOMBRE]", "[ID]")):
    copy = []
    for row in rows:
        name, number = stand_in()
        text = row["evolución"].replace(row["NHC"], number)
        text = text if row["_leaks"] else text.replace(row["nombre"], name)
        hidden = dict.fromkeys(["NHC", "nombre", "fecha de nacimiento"], "***")
        copy.append(row | hidden | {"evolución": text})
    return copy


def only(rows, *names):
    return [{name: row[name] for name in names} for row in rows]


def frame(rows):
    return pd.DataFrame(rows).drop(columns="_leaks", errors="ignore")


def save(rows, path, *, delimiter=",", encoding="utf-8", title=None):
    table = frame(rows)
    if path.suffix == ".xlsx":
        table.to_excel(path, index=False, startrow=2 * bool(title))
    elif path.suffix == ".parquet":
        table.to_parquet(path)
    elif path.suffix == ".jsonl":
        lines = (json.dumps(row) + "\n" for row in table.to_dict("records"))
        path.write_text("".join(lines))
    else:
        with path.open("w", encoding=encoding, newline="") as file:
            writer = csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else delimiter)
            writer.writerows([[title], []] if title else [])
            writer.writerows([table.columns, *table.values])
    return path


def leaking(rows):
    return len({row["NHC"] for row in rows if row["_leaks"]})


def exposed(corpus, spec):
    groups = da.audit(corpus, spec, "nacionalidad").groups
    return groups.query("attribute == 'all'")["patients_exposed"].item()


def secrets_in(text, rows):
    names = ("NHC", "fecha de nacimiento")
    planted = {word for row in rows for word in (*row["nombre"].split(), *map(row.get, names))}
    return {word for word in planted if word in text}
