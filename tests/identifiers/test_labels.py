"""The table from a label to its kind and tier."""

import pytest

import deid_audit as da
from deid_audit.identifiers import (
    COUNTED_TIERS,
    MEDDOCAN_LABELS,
    TIERS,
    Kinds,
    closest_label,
    kind_of,
)

# Written from the two corpora's lists of labels, for a span whose text tells nothing.
MEDDOCAN = {
    "patient_name": "NOMBRE_SUJETO_ASISTENCIA",
    "relative_name": "FAMILIARES_SUJETO_ASISTENCIA",
    "id_number": """ID_SUJETO_ASISTENCIA ID_ASEGURAMIENTO ID_CONTACTO_ASISTENCIAL
        NUMERO_BENEF_PLAN_SALUD IDENTIF_BIOMETRICOS IDENTIF_DISPOSITIVOS_NRSERIE
        IDENTIF_VEHICULOS_NRSERIE_PLACAS OTRO_NUMERO_IDENTIF""",
    "contact": "NUMERO_TELEFONO NUMERO_FAX CORREO_ELECTRONICO URL_WEB DIREC_PROT_INTERNET",
    "address": "CALLE",
    "date": "FECHAS",
    "age": "EDAD_SUJETO_ASISTENCIA",
    "sex": "SEXO_SUJETO_ASISTENCIA",
    "place": "TERRITORIO PAIS",
    "facility": "HOSPITAL CENTRO_SALUD INSTITUCION",
    "occupation": "PROFESION",
    "trait": "OTROS_SUJETO_ASISTENCIA",
    "staff": """NOMBRE_PERSONAL_SANITARIO ID_TITULACION_PERSONAL_SANITARIO
        ID_EMPLEO_PERSONAL_SANITARIO""",
}
I2B2 = {
    "patient_name": "NAME PATIENT",
    "id_number": """ID SSN MEDICALRECORD HEALTHPLAN ACCOUNT LICENSE VEHICLE DEVICE BIOID IDNUM
        USERNAME""",
    "contact": "CONTACT PHONE FAX EMAIL URL IPADDR",
    "address": "LOCATION STREET",
    "date": "DATE",
    "age": "AGE",
    "place": "CITY STATE COUNTRY ZIP LOCATION-OTHER",
    "facility": "HOSPITAL ORGANIZATION DEPARTMENT ROOM",
    "occupation": "PROFESSION",
    "staff": "DOCTOR",
}


@pytest.mark.parametrize("scheme", [MEDDOCAN, I2B2], ids=["meddocan", "i2b2"])
def test_every_label_of_a_scheme_has_its_kind(scheme):
    expected = {label: kind for kind, labels in scheme.items() for label in labels.split()}
    assert {label: kind_of(label, "Xq 7") for label in expected} == expected


def test_the_table_holds_meddocans_29_labels():
    assert set(" ".join(MEDDOCAN.values()).split()) == MEDDOCAN_LABELS
    assert len(MEDDOCAN_LABELS) == 29


def test_every_kind_has_its_tier():
    tiers = {
        "direct": "patient_name relative_name id_number contact address",
        "quasi": "date age sex place facility occupation kinship trait",
        "staff": "staff",
    }
    assert {kind: tier for tier, kinds in tiers.items() for kind in kinds.split()} == TIERS


@pytest.mark.parametrize(
    ("label", "text", "kind", "tier"),
    [
        ("ID_SUJETO_ASISTENCIA", "7730412", "id_number", "direct"),
        ("ID_SUJETO_ASISTENCIA", "nhc-77", "id_number", "direct"),
        ("ID_SUJETO_ASISTENCIA", "JMPX", "id_number", "direct"),
        ("ID_SUJETO_ASISTENCIA", "Xiomara", "id_number", "direct"),
        ("ID_SUJETO_ASISTENCIA", "soltero", "trait", "quasi"),
        ("ID_SUJETO_ASISTENCIA", "VIUDA", "trait", "quasi"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "madre", "kinship", "quasi"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "Dos tías maternas de 71 años", "kinship", "quasi"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "primera hija de otro primo", "kinship", "quasi"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "madre Do", "relative_name", "direct"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "madre Nuria Soto", "relative_name", "direct"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "hermano li", "relative_name", "direct"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "hija 600 111 222", "relative_name", "direct"),
        ("FAMILY", "la tía de ella con su niño de 20 días de vida", "kinship", "quasi"),
        ("FAMILY", "abuela por rama paterna de raza negra", "kinship", "quasi"),
        ("FAMILY", "hermana su", "relative_name", "direct"),
        ("FAMILY", "su hija blanca", "relative_name", "direct"),
        ("FAMILY", "Niño", "relative_name", "direct"),
        ("FAMILY", "Nuria", "relative_name", "direct"),
        ("LOC", "Bolivia", "place", "quasi"),
        ("LOC", "Calle Bolivia", "address", "direct"),
        ("PER", "Dra. Soto", "patient_name", "direct"),
        ("COLEGIADO", "28 28 1234", "staff", "staff"),
        ("MISC", "madre", None, "direct"),
    ],
)
def test_the_text_settles_a_label_of_two_kinds_and_doubt_takes_the_graver(label, text, kind, tier):
    assert (kind_of(label, text), COUNTED_TIERS[Kinds().of(label, text)]) == (kind, tier)


@pytest.mark.parametrize("label", ["Teléfono", "TELEFONO", "phone-number", "Numero Telefono"])
def test_case_accents_and_separators_do_not_matter(label):
    assert kind_of(label, "600 111 222") == "contact"


def test_the_closest_label_is_the_most_specific():
    assert closest_label("fax", ["CONTACT", "Phone", "AGE"]) == "Phone"
    assert closest_label("fax", ["AGE"]) is None


def test_nearly_all_of_meddocans_relatives_in_lower_case_are_kinships(shared_data):
    kinds = [
        kind_of(span.label, text)
        for note in da.read_corpus(shared_data / "meddocan" / "test")
        for span in note.spans
        if span.label.startswith("FAMILIARES")
        and (text := note.text[span.start : span.end]).islower()
    ]
    assert kinds.count("kinship") > 0.85 * len(kinds)
