import re
from string import Formatter

import pytest

import deid_audit as da
from deid_audit.identifiers import MEDDOCAN_LABELS
from deid_audit.probing import ProbeSettings, prepare
from deid_audit.report import names, numbers, say, use_language
from deid_audit.report.language import catalogue, entries, plural
from deid_audit.report.probe import names as probe_names
from deid_audit.results import notices_of
from tests.support.markup import note, record
from tests.support.messages import PACKAGE, marked_messages

SPANISH = PACKAGE / "report/locale/es"


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def test_every_message_has_its_translation_and_every_translation_its_message():
    marked, spanish = marked_messages(), catalogue("es")
    assert len(marked) > 300
    assert {text: files for text, files in marked.items() if not spanish.get(text)} == {}
    assert [text for text in spanish if text not in marked] == []
    assert [text for text in spanish if placeholders(text) != placeholders(spanish[text])] == []


def test_no_two_catalogues_disagree():
    for file in SPANISH.glob("*.po"):
        own = entries("es", file.name)
        assert {text: catalogue("es")[text] for text in own} == own


@pytest.mark.parametrize(
    "path", sorted((PACKAGE / "report/templates").glob("*.html")), ids=lambda path: path.name
)
def test_no_template_has_words_outside_a_message(path):
    source = re.sub(r"(?s)\{% block style %\}.*?\{% endblock", "{%", path.read_text("utf-8"))
    text = re.sub(r"(?s)<.*?>", " ", re.sub(r"(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", " ", source))
    assert set(re.findall(r"[A-Za-z]{3,}", text)) <= {
        "AUROC",
        "deid",
        "audit",
        "seed",
        "sha",
        "Shift",
    }


def test_every_shipped_label_factor_and_level_has_a_name():
    assert set(names.MEDDOCAN_LABELS) == MEDDOCAN_LABELS
    probes = prepare(ProbeSettings.checked(max_templates=12)).probes
    assert {each.factor for each in probes} == set(probe_names.FACTORS)
    assert {each.level for each in probes} == set(probe_names.LEVELS)


def test_no_gap_never_reads_as_no_data_breach():
    assert [text for text in catalogue("es").values() if "brecha" in text.lower()] == []


def test_spanish_numbers():
    with use_language("es"):
        assert numbers.percent(0.1234) == "12,3\N{NO-BREAK SPACE}%"
        assert numbers.points(-0.0045) == "−0,45"
        assert numbers.ratio(12345.6) == "12.346"
        assert numbers.p_value(0.0001) == "< 0,001"
        assert numbers.out_of(1, 1234567) == "1 de 1.234.567"
        assert [plural(n, "{n} note", "{n} notes") for n in (0, 1)] == ["0 notas", "1 nota"]
    assert numbers.percent(0.1234) == "12.3%"


@pytest.mark.parametrize(
    ("attribute", "group", "english", "spanish"),
    [
        ("sex", "female", "female patients", "las mujeres"),
        ("age", "65+", "patients aged 65 or more", "los pacientes de 65 años o más"),
        ("edad,Sexo", "0-17,male", "male patients aged 0 to 17", "los hombres de 0 a 17 años"),
        (
            "sex",
            "no binario",
            "patients with sex = no binario",
            "los pacientes con sexo = no binario",
        ),
        ("sex,w", 'female,"a,b"', "female patients with w = a,b", "las mujeres con w = a,b"),
        ("w", "{n} 1.5", "patients with w = {n} 1.5", "los pacientes con w = {n} 1.5"),
    ],
)
def test_groups_in_a_sentence(attribute, group, english, spanish):
    assert names.patients(attribute, group) == english
    with use_language("es"):
        assert names.patients(attribute, group) == spanish


def test_an_unknown_language_is_refused_and_changes_nothing():
    with pytest.raises(da.InputError, match="--lang fr: give en or es"), use_language("fr"):
        pass
    assert say("Findings") == "Findings"


def test_the_warnings_of_real_runs_are_translated(write_jsonl, tmp_path):
    notes = [
        note("Vino [NAME Ana] el [DATE 3/5/2020].", f"n{i}", "NA" if i < 2 else None, ward=ward)
        for i, ward in enumerate(["a", "A", "b", "N/A"] * 12)
    ]
    records = [record(each) for each in notes]
    for each in records[:7]:
        each["spans"] = [*each["spans"], {"start": 2, "end": 2, "label": "NAME"}]
    (table := tmp_path / "groups.csv").write_text("id,floor\nn0,1\nabsent,2\n")
    corpus = da.read_corpus(write_jsonl("notes.jsonl", map(record, notes)), groups=table)
    records[-1]["text"] = records[-1]["text"].upper()
    systems = ["rules", f"predictions:{write_jsonl('saved.jsonl', records)}"]
    results = [
        da.audit(corpus, systems, "ward", skip_invalid=True),
        da.benchmark(corpus, systems, skip_invalid=True, label_map={"X": "Y"}),
        da.probe("rules", "writing", corpus=corpus, slots={"NAME": "name"}),
    ]
    assert {type(text) for each in (corpus, *results) for text in each.warnings} == {str}
    spanish = {notice.on_page("es") for each in results for notice in notices_of(each)}
    assert len(spanish) >= 10
    assert None not in spanish
    assert any("en 7 notas" in each and "n4 y 2 más" in each for each in spanish)


def test_a_warning_of_the_users_stays_in_english(tmp_path):
    warning = "notes.jsonl: in 3 notes, something new happened (a, b, c)"
    result = da.audit([note("[NAME Ana]", sex="female")], "rules", "sex")
    result.warnings.append(warning)
    da.write_report(result, tmp_path / "es.html", lang="es")
    page = (tmp_path / "es.html").read_text(encoding="utf-8")
    assert f'En inglés: <span lang="en">{warning}</span>' in page
