"""A vendor's copy of an export gives the planted exposure, or an error: never another number."""

import json
import re
from random import Random

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.anonymizers.base import text_digest
from tests.support.hospital import (
    COLUMNS,
    GIVEN,
    OPTIONS,
    SURNAMES,
    exposed,
    frame,
    leaking,
    make_rows,
    masked,
    only,
    save,
    secrets_in,
)

ROWS = make_rows()
COPY = masked(ROWS)
ALIKE = [row | {"juicio clínico": ""} for row in make_rows(80, complaints=["fiebre"])]


def read(rows=ROWS, **options):
    return da.read_corpus(frame(rows), **OPTIONS | options)


def with_ids(rows, name="id", form="N{}"):
    return [{name: form.format(number)} | row for number, row in enumerate(rows, start=1)]


def shuffled(rows):
    return Random(1).sample(rows, len(rows))


def stand_ins(seed=5):
    rng = Random(seed)
    return lambda: (f"{rng.choice(GIVEN)} {rng.choice(SURNAMES)}", str(rng.randrange(10**6)))


def renamed(rows, **names):
    return [{names.get(name, name): cell for name, cell in row.items()} for row in rows]


def sample_of(corpus, step=4):
    """Some patients' notes, as an annotation tool gives them back."""
    patients = list(dict.fromkeys(note.patient_id for note in corpus))[::step]
    notes = [
        da.Note(note.id, note.text, note.spans, note.patient_id, {"nacionalidad": "any"})
        for note in corpus
        if note.patient_id in patients
    ]
    return notes, patients


@pytest.mark.parametrize(
    ("name", "rows", "options"),
    [
        ("v.csv", COPY, {}),
        ("v.csv", COPY, {"delimiter": ";", "encoding": "cp1252", "title": "Informe"}),
        ("v.tsv", COPY, {"encoding": "utf-16"}),
        ("v.txt", COPY, {"delimiter": "|"}),
        ("v.xlsx", COPY, {"title": True}),
        ("v.parquet", COPY, {}),
        ("v.jsonl", COPY, {}),
        ("v.csv", only(COPY, *COLUMNS), {}),
        ("v.csv", with_ids(COPY, form="{}000"), {}),
        ("v.csv", renamed(COPY, evolución="salida"), {}),
        ("v.csv", [a | {"anónimo": b["evolución"]} for a, b in zip(ROWS, COPY, strict=True)], {}),
        ("v.csv", COPY + masked(make_rows(9, seed=3)), {}),
        ("v.csv", masked(ROWS, lambda: ("NOMBRE", "XXXXXXX")), {}),
        ("v.csv", masked(ROWS, lambda: ("", "")), {}),
    ],
)
def test_a_copy_in_any_form_gives_the_planted_exposure(tmp_path, name, rows, options):
    assert exposed(read(), f"redacted:{save(rows, tmp_path / name, **options)}") == leaking(ROWS)


@pytest.mark.parametrize(("name", "form"), [("id", "N{}"), ("id", "{}"), ("nº informe", "I-{}")])
def test_a_column_that_names_each_row_pairs_them_in_any_order(tmp_path, name, form):
    path = save(shuffled(with_ids(COPY, name, form)), tmp_path / "v.csv")
    assert exposed(read(with_ids(ROWS, name, form)), f"redacted:{path}") == leaking(ROWS)


def test_files_named_by_record_number_pair_although_the_notes_are_numbered(tmp_path):
    rows = list({row["NHC"]: row for row in ROWS}.values())
    for name, each in (("notes", rows), ("copy", masked(rows))):
        (tmp_path / name).mkdir()
        for row, texts in zip(rows, each, strict=True):
            (tmp_path / name / f"HC_{row['NHC']}.txt").write_text(texts["evolución"])
    register = frame([row | {"id": f"HC_{row['NHC']}"} for row in rows])
    corpus = da.read_corpus(tmp_path / "notes", register, known=OPTIONS["known"])
    assert [note.id for note in corpus] == [str(n + 1) for n in range(len(rows))]
    assert exposed(corpus, f"redacted:{tmp_path / 'copy'}") == leaking(rows)
    (tmp_path / "copy" / f"HC_{rows[0]['NHC']}.txt").rename(tmp_path / "copy" / "HC_7.txt")
    with pytest.raises(da.InputError) as caught:
        exposed(corpus, f"redacted:{tmp_path / 'copy'}")
    assert not secrets_in(str(caught.value), rows)


def test_a_row_without_notes_may_be_missing_from_a_copy_of_the_notes_alone(tmp_path):
    rows = [*ROWS[:5], ROWS[5] | dict.fromkeys(COLUMNS, "") | {"_leaks": False}, *ROWS[6:]]
    path = save(only(masked(rows), *COLUMNS), tmp_path / "v.csv")
    assert exposed(read(rows), f"redacted:{path}") == leaking(rows)


@pytest.mark.parametrize("columns", [COLUMNS, COLUMNS[:1]])
@pytest.mark.parametrize("identified", [list, with_ids])
def test_a_sample_is_audited_against_the_whole_copy(tmp_path, columns, identified):
    notes, patients = sample_of(read(identified(ROWS), column=columns))
    spec = f"redacted:{save(identified(COPY), tmp_path / 'v.csv')}"
    assert exposed(notes, spec) == leaking([row for row in ROWS if row["NHC"] in patients]) > 0


SLIPS = {
    "dropped": lambda rows: rows[:30] + rows[31:],
    "added": lambda rows: [*rows[:30], rows[3], *rows[30:]],
    "dropped and added": lambda rows: [*rows[:30], *rows[31:], rows[0]],
    "re-sorted": lambda rows: rows[:30] + shuffled(rows[30:]),
}


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize("rows", [ROWS, ALIKE], ids=["templated", "alike but for the names"])
@pytest.mark.parametrize("numbered", [False, True])
def test_rows_out_of_step_are_an_error_that_says_where(tmp_path, slip, rows, numbered):
    copy = only(SLIPS[slip](masked(rows)), *COLUMNS)
    if numbered:
        rows, copy = with_ids(rows, form="{}"), with_ids(copy, form="{}")
    with pytest.raises(da.InputError, match="dropped, added or moved") as caught:
        exposed(read(rows), f"redacted:{save(copy, tmp_path / 'v.csv')}")
    assert 31 <= int(re.search(r"of note (\d+)", str(caught.value))[1]) <= 45
    assert not secrets_in(str(caught.value), rows)


def test_two_rows_that_changed_places_are_found(tmp_path):
    leak = next(number for number, row in enumerate(ALIKE) if row["_leaks"])
    copy = only(masked(ALIKE), *COLUMNS)
    copy[leak], copy[-1] = copy[-1], copy[leak]
    with pytest.raises(da.InputError, match="moved"):
        exposed(read(ALIKE), f"redacted:{save(copy, tmp_path / 'v.csv')}")


@pytest.mark.parametrize("rows", [ROWS, ALIKE])
def test_a_slip_is_found_from_a_sample(tmp_path, rows):
    notes, _ = sample_of(read(rows), step=2)
    path = save(masked(rows)[1:], tmp_path / "v.csv")
    with pytest.raises(da.InputError, match="dropped"):
        exposed(notes, f"redacted:{path}")


def test_a_sample_of_one_column_tells_a_re_sorted_copy_from_one_without_texts(tmp_path):
    rng = Random(0)
    vocabulary = ["".join(rng.choices("abcdeilmnorstu", k=6)) for _ in range(200)]
    rows = [{"relato": " ".join(rng.sample(vocabulary, 12))} for _ in range(40)]
    notes = [(str(number + 1), rows[number]["relato"]) for number in range(0, 40, 2)]
    system = da.load_anonymizer(f"redacted:{save(shuffled(rows), tmp_path / 'v.csv')}")
    with pytest.raises(da.InputError, match="moved"):
        system.coverage(notes)


def test_stand_ins_from_the_patients_own_names_are_no_slip_and_hide_none(tmp_path):
    rows = make_rows(200)
    copy = only(masked(rows, stand_ins()), *COLUMNS)
    with pytest.warns(da.AuditWarning, match="checked only roughly"):
        assert exposed(read(rows), f"redacted:{save(copy, tmp_path / 'v.csv')}") >= leaking(rows)
    for slip in (SLIPS["dropped and added"], shuffled):
        with pytest.raises(da.InputError, match="moved"):
            exposed(read(rows), f"redacted:{save(slip(copy), tmp_path / 'v.csv')}")


def test_a_copy_that_ends_early_or_lacks_a_column_is_refused(tmp_path):
    with pytest.raises(da.InputError, match=r"60\.evolución.*ends after 59 rows"):
        exposed(read(), f"redacted:{save(COPY[:-1], tmp_path / 'v.csv')}")
    with pytest.raises(da.InputError, match="no column is named as 'juicio clínico'"):
        exposed(read(), f"redacted:{save(only(COPY, 'NHC', 'evolución'), tmp_path / 'v.csv')}")


def test_the_copy_is_read_in_the_encoding_of_the_command(cli, tmp_path):
    files = [save(r, tmp_path / n, encoding="cp850") for r, n in ((ROWS, "e.csv"), (COPY, "v.csv"))]
    flags = ["--column", "evolución", "--known", "nombre=patient_name", "--encoding", "cp850"]
    flags += ["-a", f"redacted:{files[1]}", "--by", "nacionalidad", "--patient", "NHC"]
    assert cli("audit", files[0], *flags, "--out", tmp_path / "out").status == 0
    assert pd.read_csv(tmp_path / "out" / "groups.csv")["patients_exposed"][0] == leaking(ROWS)


def saved_spans(corpus, path, rows=ROWS):
    """Predictions that hide all but the names of the patients whom the vendor exposes."""
    leaks = {row["NHC"] for row in rows if row["_leaks"]}
    lines = (
        {
            "id": note.id,
            "text_sha256": text_digest(note.text),
            "spans": [
                {"start": span.start, "end": span.end}
                for span in note.spans
                if span.label != "patient_name" or note.patient_id not in leaks
            ],
        }
        for note in corpus
    )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return f"predictions:{path}"


def test_predictions_for_the_whole_export_serve_a_sample_and_one_column(tmp_path):
    spec = saved_spans(read(), tmp_path / "p.jsonl")
    notes, patients = sample_of(read())
    assert exposed(notes, spec) == leaking([row for row in ROWS if row["NHC"] in patients])
    assert exposed(read(column="evolución"), spec) == leaking(ROWS)
    assert "for other notes than these" in " ".join(da.audit(notes, spec, "nacionalidad").warnings)


def test_predictions_under_record_numbers_serve_the_numbered_notes(tmp_path):
    rows = [{"id": row["NHC"]} | row for row in ROWS]
    corpus = read(rows)
    named = [
        da.Note(f"{origin.row_id}.{origin.column}", note.text, note.spans, note.patient_id)
        for note, origin in zip(corpus, corpus.facts.origins, strict=True)
    ]
    assert not secrets_in(" ".join(note.id for note in corpus), rows)
    assert exposed(corpus, saved_spans(named, tmp_path / "p.jsonl")) == leaking(ROWS)
    with pytest.raises(da.InputError, match="no prediction for 1 note") as caught:
        exposed(corpus, saved_spans([*named[1:], da.Note("7399999", "x")], tmp_path / "p.jsonl"))
    assert not re.search(r"\d{7}", str(caught.value).removeprefix(str(tmp_path)))


DATED = [row | {"fecha de la nota": f"{13 + n % 9}/03/2024"} for n, row in enumerate(ROWS)]


@pytest.mark.parametrize("audited", [DATED, DATED[::-1], DATED[10::2]])
def test_rows_pair_by_the_patient_and_the_date_that_the_copy_kept(tmp_path, audited):
    copy = [new | {"NHC": old["NHC"]} for old, new in zip(DATED, masked(DATED), strict=True)]
    path = save(shuffled(copy), tmp_path / "v.csv")
    assert exposed(read(audited), f"redacted:{path}") == leaking(audited)


@pytest.mark.parametrize("moved", [shuffled(COPY), [*COPY[:20], *COPY[21:], COPY[20]]])
def test_kept_columns_do_not_vouch_for_texts_that_moved(tmp_path, moved):
    copy = [old | new for old, new in zip(DATED, only(moved, "evolución"), strict=True)]
    with pytest.raises(da.InputError, match="is not a copy of note"):
        exposed(read(DATED, column="evolución"), f"redacted:{save(copy, tmp_path / 'v.csv')}")


def test_the_ids_may_come_back_under_any_name(tmp_path):
    copy = only(shuffled(with_ids(COPY, "ref")), "ref", *COLUMNS)
    path = save(copy, tmp_path / "v.csv")
    assert exposed(read(with_ids(ROWS)), f"redacted:{path}") == leaking(ROWS)


@pytest.mark.parametrize("form", ["N{}_anon", "anon-N{}"])
def test_what_a_vendor_adds_to_every_id_is_passed_over(tmp_path, form):
    path = save(shuffled(with_ids(COPY, form=form)), tmp_path / "v.csv")
    assert exposed(read(with_ids(ROWS)), f"redacted:{path}") == leaking(ROWS)


@pytest.mark.parametrize("header", [["evolución"], ["anonimizado"], False])
@pytest.mark.parametrize("delimiter", ";,\t")
def test_a_single_column_may_hold_the_delimiters_that_it_does_not_use(tmp_path, delimiter, header):
    rows = [row | {"evolución": row["evolución"] + " Bien, sin dolor; alta."} for row in ROWS]
    path = tmp_path / "v.csv"
    frame(only(masked(rows), "evolución")).to_csv(path, sep=delimiter, header=header, index=False)
    assert exposed(read(rows, column="evolución"), f"redacted:{path}") == leaking(rows)


def test_a_note_that_one_label_replaces_is_hidden_unless_that_tells_of_a_failure(tmp_path):
    def spec(label):
        copy = [row if row["_leaks"] else row | {"evolución": label} for row in COPY]
        return f"redacted:{save(copy, tmp_path / 'v.csv')}"

    result = da.audit(read(), spec("[TEXTO ELIMINADO]"), "nacionalidad")
    assert result.groups["patients_exposed"].iloc[0] == leaking(ROWS)
    withheld = sum(not row["_leaks"] for row in ROWS)
    assert f"in {withheld} notes, one mask or label stands for" in " ".join(result.warnings)
    with pytest.raises(da.InputError, match="cut short"):
        exposed(read(), spec("[ERROR]"))


@pytest.mark.parametrize(
    ("ending", "write", "tidy"),
    [
        ("Vive en:\n{}. Calle Mayor: 3\nMadrid\n", "[DIRECCION]", lambda s: " ".join(s.split())),
        ("Vive en: {}, Calle Mayor\nMadrid\n", "[DIRECCION]", str.strip),
        ("Firmado por {}", "", str.strip),
    ],
)
def test_hidden_last_words_are_no_cut_in_a_copy_that_was_tidied(tmp_path, ending, write, tidy):
    opening, _, rest = ending.partition("{}")
    rows = [
        row | {"evolución": f"Sigue bien.\n{opening}{row['nombre']}{rest}"} if n % 2 else row
        for n, row in enumerate(ROWS)
    ]
    copy = masked(rows, lambda: (write, write))
    for row in copy[1::2]:
        row["evolución"] = f"Sigue bien.\n{opening}{write}"
    path = save([row | {"evolución": tidy(row["evolución"])} for row in copy], tmp_path / "v.csv")
    assert exposed(read(rows), f"redacted:{path}") == leaking(rows[::2])
