"""The sample corpus is reproducible, well formed, varied and consistent."""

import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from stdnum.ar import cuit
from stdnum.ar import dni as argentine_dni
from stdnum.cl import rut
from stdnum.es import dni, nie
from stdnum.mx import curp
from stdnum.pe import cui

from corpora.sample_source.corpus import DEFAULT_SEED, Record, Visit, build, visits
from corpora.sample_source.sources import STYLES, days, templates, without_accents

ROOT = Path(__file__).parents[2]
COMMITTED = ROOT / "corpora" / "sample" / "notes.jsonl"
LABELS = {
    "NOMBRE_SUJETO_ASISTENCIA",
    "NOMBRE_PERSONAL_SANITARIO",
    "FAMILIARES_SUJETO_ASISTENCIA",
    "EDAD_SUJETO_ASISTENCIA",
    "SEXO_SUJETO_ASISTENCIA",
    "FECHAS",
    "CALLE",
    "TERRITORIO",
    "PAIS",
    "HOSPITAL",
    "CENTRO_SALUD",
    "INSTITUCION",
    "ID_SUJETO_ASISTENCIA",
    "ID_ASEGURAMIENTO",
    "ID_CONTACTO_ASISTENCIAL",
    "ID_TITULACION_PERSONAL_SANITARIO",
    "NUMERO_TELEFONO",
    "NUMERO_FAX",
    "CORREO_ELECTRONICO",
    "URL_WEB",
    "PROFESION",
}


@pytest.fixture(scope="module")
def records() -> list[Record]:
    return [json.loads(line) for line in COMMITTED.read_bytes().splitlines()]


@pytest.fixture(scope="module")
def drawn() -> list[Visit]:
    return list(visits(DEFAULT_SEED))


def marked(record: Record, label: str) -> list[str]:
    return [record["text"][s["start"] : s["end"]] for s in record["spans"] if s["label"] == label]


def unmarked(record: Record) -> str:
    text = record["text"]
    for span in reversed(record["spans"]):
        text = text[: span["start"]] + "~" + text[span["end"] :]
    return text


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_rebuild_gives_the_committed_bytes(tmp_path: Path, hash_seed: str) -> None:
    out = tmp_path / "notes.jsonl"
    subprocess.run(
        [sys.executable, "-m", "corpora.sample_source", "--out", str(out)],
        cwd=ROOT,
        env={**os.environ, "PYTHONHASHSEED": hash_seed},
        check=True,
    )
    assert out.read_bytes() == COMMITTED.read_bytes()


def test_another_seed_gives_other_notes(records: list[Record]) -> None:
    assert not {r["text"] for r in build(DEFAULT_SEED + 1)} & {r["text"] for r in records}


def test_notes_are_many_and_distinct(records: list[Record]) -> None:
    assert len({r["id"] for r in records}) == len({r["text"] for r in records}) == len(records)
    assert len({r["patient_id"] for r in records}) >= 300


def test_no_markup_is_left(records: list[Record]) -> None:
    assert [r["id"] for r in records if re.search(r"[{}\[\]]|\d\.\.\d|##", r["text"])] == []


def test_spans_are_ordered_trimmed_and_cover_whole_words(records: list[Record]) -> None:
    for record in records:
        text, last_end = record["text"], 0
        for span in record["spans"]:
            start, end = span["start"], span["end"]
            assert last_end <= start < end <= len(text), record["id"]
            assert text[start:end] == text[start:end].strip(), record["id"]
            assert not (text[start - 1 : start] + " ")[0].isalnum(), record["id"]
            assert not text[end : end + 1].isalnum(), record["id"]
            last_end = end


def test_every_label_is_used_and_no_other(records: list[Record]) -> None:
    assert {span["label"] for r in records for span in r["spans"]} == LABELS


def test_nothing_shaped_like_an_identifier_is_unmarked(records: list[Record]) -> None:
    shapes = re.compile(
        r"@|www\.|\d{5}|\d+/\d+/\d+|\b(dra?|sra?)\.(?! ~)"
        r"|\b(madre|padres?|hij[oa]s?|herman[oa]s?|espos[oa]|abuel[oa]|var[oó]n|mujer|niñ[oa])\b",
        re.IGNORECASE,
    )
    assert [r["id"] for r in records if shapes.search(unmarked(r))] == []


def test_addresses_use_reserved_domains(records: list[Record]) -> None:
    for record in records:
        for address in marked(record, "CORREO_ELECTRONICO") + marked(record, "URL_WEB"):
            assert re.search(r"([@./]example\.(com|org)|\.example)(/|$)", address.lower())


def test_templates_and_styles_are_varied(drawn: list[Visit]) -> None:
    assert len({visit.template.name for visit in drawn}) >= 70
    styles = Counter(visit.template.style for visit in drawn)
    assert all(styles[style] > len(drawn) / 5 for style in STYLES)
    assert any(visit.text.isupper() for visit in drawn)
    assert any(visit.text.islower() for visit in drawn)


def test_every_template_can_be_reached() -> None:
    names = [template.name for template in templates()]
    assert len(names) == len(set(names))
    for template in templates():
        assert template.follows in names or len(template.age_days) > 1, template.name


@pytest.mark.parametrize("sex", ["female", "male"])
@pytest.mark.parametrize("style", STYLES)
def test_every_age_and_sex_can_get_every_style(sex: str, style: str) -> None:
    covered: set[int] = set()
    for template in templates():
        if template.style == style and not template.follows and template.sex in (None, sex):
            covered.update(template.age_days)
    assert covered >= set(days("3d-101y"))


@pytest.mark.parametrize(("attribute", "groups"), [("sex", 2), ("country", 6), ("name_origin", 12)])
def test_groups_are_large_enough_to_compare(
    records: list[Record], attribute: str, groups: int
) -> None:
    by_patient = {r["patient_id"]: r["attributes"].get(attribute) for r in records}
    sizes = Counter(group for group in by_patient.values() if group)
    assert len(sizes) == groups
    assert min(sizes.values()) >= 20


def test_ages_match_the_text_and_span_a_lifetime(records: list[Record]) -> None:
    ages = {int(r["attributes"]["age"]) for r in records if "age" in r["attributes"]}
    assert min(ages) == 0
    assert max(ages) >= 95
    for record in records:
        for written in marked(record, "EDAD_SUJETO_ASISTENCIA"):
            match = re.fullmatch(r"(\d+) ?([amd])\w*", written.lower())
            assert match, record["id"]
            per_year = {"a": 1, "m": 12, "d": 365}[match[2]]
            assert int(match[1]) // per_year == record["attributes"]["age"], record["id"]


@pytest.mark.parametrize(
    ("attribute", "label"), [("sex", "SEXO_SUJETO_ASISTENCIA"), ("age", "EDAD_SUJETO_ASISTENCIA")]
)
def test_a_missing_attribute_is_not_stated(
    records: list[Record], attribute: str, label: str
) -> None:
    unknown = [r for r in records if attribute not in r["attributes"]]
    assert 3 <= len(unknown) <= 15
    assert not any(marked(record, label) for record in unknown)


def test_identity_numbers_are_valid(records: list[Record]) -> None:
    validators = {
        ("España", "DNI"): dni.is_valid,
        ("España", "NIE"): nie.is_valid,
        ("México", "CURP"): curp.is_valid,
        ("Argentina", "DNI"): argentine_dni.is_valid,
        ("Argentina", "CUI"): cuit.is_valid,
        ("Chile", "RUT"): lambda number: rut.is_valid(number.replace(".", "")),
        ("Perú", "DNI"): cui.is_valid,
    }
    seen = set()
    for record in records:
        for span in record["spans"]:
            before = record["text"][: span["start"]].upper()
            if kind := re.search(r"\b(DNI|NIE|CURP|RUT|CUI(?=[LT]))[LT]?:? $", before):
                key = (str(record["attributes"]["country"]), kind[1])
                assert validators[key](record["text"][span["start"] : span["end"]]), record["id"]
                seen.add(key)
    assert seen == set(validators)


def test_a_patients_notes_agree(records: list[Record]) -> None:
    by_patient = defaultdict(list)
    for record in records:
        by_patient[record["patient_id"]].append(record)
    repeated = [notes for notes in by_patient.values() if len(notes) > 1]
    assert len(repeated) >= 50
    for notes in repeated:
        assert len({str({**note["attributes"], "age": None}) for note in notes}) == 1
        ages = [int(note["attributes"]["age"]) for note in notes]
        assert ages == sorted(ages)
        assert ages[-1] - ages[0] <= 1
        # One chart number and one identity number.
        assert len({n.upper() for note in notes for n in marked(note, "ID_SUJETO_ASISTENCIA")}) <= 2
        assert len({n for note in notes for n in marked(note, "ID_ASEGURAMIENTO")}) <= 1
        names = [" ".join(marked(note, "NOMBRE_SUJETO_ASISTENCIA")) for note in notes]
        words = [set(re.findall(r"\w+", without_accents(name).casefold())) for name in names]
        assert all(these == words[0] for these in words), notes[0]["id"]
