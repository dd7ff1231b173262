"""An unannotated export, its patients, and the identifiers that its own columns give."""

import pickle
import warnings

import pandas as pd
import pytest

import deid_audit as da
from tests.support.hospital import (
    COLUMNS,
    KNOWN,
    OPTIONS,
    exposed,
    frame,
    leaking,
    make_rows,
    masked,
    only,
    save,
    secrets_in,
)
from tests.support.markup import note, record

ROWS = make_rows(30)
BORN = "fecha de nacimiento"
DATES = {"birth_date": BORN, "note_date": "fecha de la nota"}
FLAGS = ["--column", "evolución", "--column", "juicio clínico", "--patient", "NHC"]
KNOWN_FLAGS = ["--known", "nombre=patient_name", "--known", "NHC=id_number"]


def read(rows=ROWS, groups=None, **options):
    return da.read_corpus(frame(rows), groups, **OPTIONS | options)


def marked(corpus):
    return [[(s.label, each.text[s.start : s.end]) for s in each.spans] for each in corpus]


def known(rows, kinds, **options):
    corpus = da.read_corpus(
        [{"text": "Sin cambios."} | row for row in rows], known=kinds, **options
    )
    return [[each.value for each in own] for own in corpus.known()], " ".join(corpus.warnings)


def test_each_filled_cell_is_a_note_with_its_patients_identifiers():
    corpus = read(**DATES)
    cells = [(n, row, c) for n, row in enumerate(ROWS, start=1) for c in COLUMNS if row[c]]
    assert [(each.id, each.text, each.patient_id) for each in corpus] == [
        (f"{number}.{column}", row[column], row["NHC"]) for number, row, column in cells
    ]
    assert marked(corpus) == [
        [("patient_name", row["nombre"]), ("id_number", row["NHC"])] * (column == "evolución")
        for _, row, column in cells
    ]
    assert (corpus.gold, corpus.looked_for) == ("partial", ("patient_name", "id_number", "date"))
    assert {name for each in corpus for name in each.attributes} == {
        "fecha de la nota",
        "nacionalidad",
    }


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("e.csv", {}),
        ("e.csv", {"delimiter": ";", "encoding": "cp1252", "title": "Extracción de notas"}),
        ("e.tsv", {"encoding": "utf-16"}),
        ("e.txt", {"delimiter": "|"}),
        ("e.xlsx", {"title": True}),
        ("e.parquet", {}),
        ("e.jsonl", {}),
    ],
)
def test_every_kind_of_table_reads_the_same(tmp_path, name, options):
    corpus = da.read_corpus(save(ROWS, tmp_path / name, **options), **OPTIONS, **DATES)
    assert corpus.sha256() == read(**DATES).sha256()


def test_a_folder_of_texts_is_unannotated_and_takes_a_register(tmp_path):
    (tmp_path / "a.txt").write_text("Vino Ainhoa Quiroga.")
    (tmp_path / "b.txt").write_text("Vino Ainhoa Quiroga con Ionut Popescu.")
    (register := tmp_path / "register.csv").write_text("id,n\na,Ainhoa Quiroga\nb,Ionut Popescu\n")
    assert da.read_corpus(tmp_path).gold == "none"
    corpus = da.read_corpus(tmp_path, register, known={"n": "patient_name"})
    assert [each.id for each in corpus] == ["a", "b"]
    assert [text for [(_, text)] in marked(corpus)] == ["Ainhoa Quiroga", "Ionut Popescu"]


def test_a_register_joins_by_the_patient_column_and_not_by_its_own_numbering():
    patients = list({row["NHC"]: row for row in ROWS}.values())[::-1]
    register = frame(only(patients, "NHC", "nombre", BORN, "nacionalidad"))
    register = register.rename(columns={"NHC": "nº historia"}).assign(
        id=range(1, len(patients) + 1)
    )
    notes = frame(only(ROWS, "NHC", *COLUMNS)).rename(columns={"NHC": "nº historia"})
    kinds = {"nombre": "patient_name", "nº historia": "id_number"}
    corpus = da.read_corpus(notes, register, column=COLUMNS, patient="nº historia", known=kinds)
    assert marked(corpus) == marked(read())
    assert corpus.table.columns == (BORN, "nacionalidad")


def test_a_register_may_give_a_patient_several_rows_and_be_parquet(tmp_path):
    register = [
        {"historia": n, "tel": tel} for n, tel in ((1, "612345678"), (1, "699000123"), (2, ""))
    ]
    notes = pd.DataFrame({"historia": [1, 2], "texto": "Bien.", "anotaciones": "revisar"})
    table = save(register, tmp_path / "register.parquet")
    corpus = da.read_corpus(
        notes.set_index("historia"), table, patient="historia", known={"tel": "contact"}
    )
    assert [[each.value for each in own] for own in corpus.known()] == [
        ["612345678", "699000123"],
        [],
    ]
    with pytest.raises(da.InputError, match="no known identifier was found in any note"):
        da.audit(corpus, "rules", "anotaciones")


def test_a_table_by_row_gives_the_patient_of_each_of_the_rows_notes():
    numbered = [row | {"id": f"N{number}"} for number, row in enumerate(ROWS)]
    table = frame(only(numbered, "id", "NHC", "nombre"))
    corpus = read(only(numbered, "id", *COLUMNS), table)
    assert [each.patient_id for each in corpus] == [each.patient_id for each in read()]
    assert marked(corpus) == marked(read())


def test_what_any_row_of_a_patient_holds_counts_for_all_of_their_notes():
    rows = [{"NHC": 1, "tel": "612345678"}, {"NHC": "1.0", "tel": "699000123"}, {"NHC": 2}]
    values, _ = known(rows, {"tel": "contact"})
    assert values == [["612345678", "699000123"]] * 2 + [[]]


@pytest.mark.parametrize("cell", ["-", "NA", "0", "Desconocido", "999999999", "sin apellido", None])
def test_a_placeholder_is_no_identifier_and_no_patient(cell):
    rows = [{"p": cell, "n": "Na"}, {"p": cell, "n": "Li"}, {"p": "a", "n": cell}]
    values, told = known(
        rows, {"n": "patient_name"}, patient=None if cell == "sin apellido" else "p"
    )
    assert values == [["Na"], ["Li"], []]
    assert "no known patient_name for 1 of 3 patients" in told


def test_numbers_that_a_spreadsheet_changed():
    values, told = known(
        [{"n": "123456.0"}, {"n": 7654321.0}, {"n": "2,81E+11"}], {"n": "id_number"}
    )
    assert values == [["123456"], ["7654321"], []]
    assert "rounded 'n' to scientific notation for 1 note" in told
    with pytest.raises(da.InputError, match="scientific notation"):
        read([row | {"NHC": "2,81E+11"} for row in ROWS])


def test_the_order_of_a_known_date_is_settled_by_its_column_or_the_flag():
    kinds, open_ = {"d": "date"}, {"d": "03/04/1950"}
    assert known([open_, {"d": "04/25/61"}], kinds)[0] == [["1950-03-04"], ["1961-04-25"]]
    assert known([open_], kinds, date_order="day-first")[0] == [["1950-04-03"]]
    with pytest.raises(da.InputError, match="--date-order") as caught:
        known([open_], kinds)
    assert "1950" not in str(caught.value)


def test_the_birth_date_is_looked_for_with_the_rest_and_gives_the_age():
    rows = [ROWS[0] | {BORN: "20/03/1950", "evolución": "Nacida el 20/03/1950."}]
    corpus = read(rows, column="evolución", **DATES)
    assert marked(corpus) == [[("date", "20/03/1950")]]
    assert corpus.table.by_note == {"1": {"age": "73"}}
    assert "no value of 'nombre' was found" in " ".join(corpus.warnings)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"column": "evolucionn"}, "no column or key 'evolucionn'. It has: NHC, nombre, "),
        ({"column": None}, "name that of the notes in --column. It has: NHC, nombre, "),
        ({"patient": "CIP"}, "--patient: no column 'CIP'.*one of: NHC, nombre, "),
        ({"known": {"name": "patient_name"}}, "--known: no column 'name'.*one of: NHC, nombre, "),
        ({"known": {"nombre": "nombre"}}, "one of: patient_name, relative_name, id_number"),
        ({"known": {"patient_name": "nombre"}}, "the column comes first"),
        ({"known": {"nombre": "date"}}, "'nombre' is not a date"),
        ({"birth_date": "nacido"}, "--birth-date: no column 'nacido'"),
    ],
)
def test_a_wrong_name_gets_the_choices_and_no_value(tmp_path, options, cause):
    with pytest.raises(da.InputError, match=cause) as caught:
        da.read_corpus(save(ROWS, tmp_path / "e.csv"), **OPTIONS | options)
    assert not secrets_in(str(caught.value), ROWS)


def test_a_table_without_a_header_is_not_quoted(tmp_path):
    frame(only(ROWS, "nombre", "nacionalidad")).to_csv(
        tmp_path / "e.csv", header=False, index=False
    )
    with pytest.raises(da.InputError, match="has no column") as caught:
        da.read_corpus(tmp_path / "e.csv", column="evolución")
    assert not secrets_in(str(caught.value), ROWS)


@pytest.mark.parametrize("form", ["{NHC}", "HC-00{NHC}_{n}", "{nombre} {n}"])
def test_an_id_that_repeats_an_identifier_gives_way_to_the_rows_number(form):
    rows = [{"id": form.format(n=n, **row)} | row for n, row in enumerate(ROWS)]
    rows[3][BORN] = ""
    half = frame(only(rows[::2], "id")).drop_duplicates().assign(planta="3")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        corpus = read(rows, half, **DATES)
    assert [each.id for each in corpus] == [each.id for each in read()]
    told = " ".join(str(each.message) for each in caught)
    assert "no row for" in told
    assert not secrets_in(f"{told} {corpus!r} {corpus.facts.origins}", ROWS)


def test_files_that_a_register_joins_as_patients_are_numbered(tmp_path):
    (tmp_path / "7730412.txt").write_text("Vino Ainhoa Quiroga.")
    register = pd.DataFrame({"NHC": [7730412], "nombre": ["Ainhoa Quiroga"]})
    [only_note] = da.read_corpus(tmp_path, register, known={"nombre": "patient_name"})
    assert (only_note.id, only_note.patient_id, len(only_note.spans)) == ("1", "7730412", 1)


def test_annotated_notes_whose_id_is_the_patients_are_numbered():
    rows = [{"id": "7730412", "text": "NHC 7730412.", "spans": []}] * 2
    corpus = da.read_corpus(rows, patient="id", known={"id": "id_number"})
    assert [(each.id, each.patient_id, each.attributes) for each in corpus] == [
        ("1", "7730412", {}),
        ("2", "7730412", {}),
    ]
    assert marked(corpus) == [[("id_number", "7730412")]] * 2


def test_a_filler_number_is_real_until_patients_share_it():
    rows = [{"NHC": "1234567", "tel": "111111111"}, {"NHC": "\uff17730412", "tel": "111111111"}]
    assert known(rows, {"NHC": "id_number", "tel": "contact"})[0][0] == ["1234567"]
    assert da.read_corpus([row | {"text": "."} for row in rows]).facts.patient_ids[1] == "7730412"


def test_train_takes_an_export_beside_annotated_notes(cli, tmp_path, write_jsonl):
    whole = write_jsonl("notes.jsonl", [record(note("Vino [patient_name Ana] hoy.", "n1"))])
    flags = [*FLAGS, *KNOWN_FLAGS, "--updates", 2, "--out", tmp_path / "model"]
    assert "no column or key 'evolución'" in " ".join(cli("train", whole, *flags).err.split())
    run = cli("train", save(ROWS[:3], tmp_path / "e.csv"), whole, *flags)
    assert f"Trained on {len(read(ROWS[:3])) + 1} notes" in run.out
    assert "its gold is partial, so the tagger 'builtin'" in " ".join(run.err.split())


def test_ids_that_only_count_are_kept_beside_patients_that_do_too():
    rows = [{"id": 100 + n, "p": 100 + n // 2, "text": "Bien."} for n in range(40)]
    assert [each.id for each in da.read_corpus(rows, patient="p")][:2] == ["100", "101"]


def test_without_a_patient_column_a_row_is_a_patient_and_repeats_get_a_warning():
    rows = [{"historia" if name == "NHC" else name: v for name, v in r.items()} for r in ROWS]
    corpus = read(rows, patient=None, known={"historia": "id_number"})
    assert len({each.patient_id for each in corpus}) == len(ROWS)
    assert "with --patient" in " ".join(corpus.warnings)


def test_unread_prose_is_no_attribute_and_is_named():
    corpus = read([row | {"anamnesis": "Refiere dolor. " * (1 + n)} for n, row in enumerate(ROWS)])
    assert not any("anamnesis" in each.attributes for each in corpus)
    assert "(add it with --column): anamnesis" in " ".join(corpus.warnings)


def test_known_identifiers_add_to_annotated_notes(write_jsonl):
    stated = {"nombre": "Ainhoa Quiroga", "sex": "F"}
    notes = [note("Vino [N Ainhoa] [N Quiroga]. La Sra. Quiroga sigue bien.", "n1", **stated)]
    path = write_jsonl("notes.jsonl", map(record, notes))
    corpus = da.read_corpus(path, known={"nombre": "patient_name"})
    assert marked(corpus) == [[("N", "Ainhoa"), ("N", "Quiroga"), ("patient_name", "Quiroga")]]
    assert (corpus.gold, next(iter(corpus)).attributes) == ("whole", {"sex": "F"})
    assert da.read_corpus(path, partial_gold=True).gold == "partial"


def test_spans_go_with_a_column_of_any_name():
    table = pd.DataFrame({"informe": ["alta"], "relato": ["Vino Ana."], "spans": ['[[5, 8, "N"]]']})
    corpus = da.read_corpus(table, column="relato")
    assert (marked(corpus), corpus.gold) == ([[("N", "Ana")]], "whole")


def test_a_pickle_keeps_partial_gold_but_no_known_value():
    corpus = read([ROWS[0] | {"tel": "655443322"}], known=KNOWN | {"tel": "contact"})
    stored = pickle.dumps(corpus)
    assert b"655443322" not in stored
    assert (pickle.loads(stored).gold, marked(pickle.loads(stored))) == ("partial", marked(corpus))
    assert "655443322" in [each.value for each in next(corpus.known())]


def test_a_choice_among_partial_notes_stays_partial():
    chosen = da.Corpus(each for each in read() if each.attributes["nacionalidad"] == "España")
    assert (chosen.gold, chosen.looked_for) == ("partial", ("patient_name", "id_number"))


@pytest.mark.parametrize("kinds", [None, KNOWN])
def test_a_converted_export_says_how_it_is_annotated(tmp_path, kinds):
    corpus = read(known=kinds)
    da.write_corpus(corpus, tmp_path / "copy.jsonl")
    copy = da.read_corpus(tmp_path / "copy.jsonl")
    assert (copy.gold, copy.looked_for) == (corpus.gold, corpus.looked_for)
    assert list(copy) == list(corpus)
    with pytest.warns(da.AuditWarning, match="--partial-gold" if kinds else "annotate them all"):
        da.write_corpus(corpus, tmp_path / "brat", "brat")


def test_unannotated_notes_never_pass_for_notes_without_identifiers(tmp_path):
    bare = read(known=None)
    for attempt in (
        lambda: da.audit(bare, "rules", "nacionalidad"),
        lambda: da.audit(list(bare), "rules", "nacionalidad"),
        lambda: da.benchmark(bare, "rules"),
        lambda: da.train(bare, tmp_path / "model"),
        lambda: da.mitigate(bare, bare, out=tmp_path / "out", by="nacionalidad"),
    ):
        with pytest.raises(da.InputError, match=r"no note is annotated.*`sample`"):
            attempt()


def test_partial_gold_is_refused_where_it_would_mislead(tmp_path):
    with pytest.raises(da.InputError, match="its gold is partial"):
        da.benchmark(read(), "rules")
    with pytest.raises(da.InputError, match="its gold is partial"):
        da.mitigate(read(), read(), out=tmp_path / "out", by="nacionalidad")


def test_a_config_file_gives_every_flag_and_no_identifier_gets_out(cli, tmp_path):
    export, copy = save(ROWS, tmp_path / "e.csv"), save(masked(ROWS), tmp_path / "v.csv")
    (config := tmp_path / "run.toml").write_text(
        'column = ["evolución", "juicio clínico"]\npatient = "NHC"\nby = ["nacionalidad", "age"]\n'
        f'birth-date = "{BORN}"\nnote-date = "fecha de la nota"\n'
        '[known]\nnombre = "patient_name"\nNHC = "id_number"\n'
    )
    out = tmp_path / "out"
    run = cli("audit", export, "--config", config, "-a", f"redacted:{copy}", "--out", out)
    assert pd.read_csv(out / "groups.csv")["patients_exposed"][0] == leaking(ROWS)
    written = " ".join(file.read_text() for file in out.iterdir() if file.is_file())
    assert not secrets_in(f"{run.out} {run.err} {written}", ROWS)


def test_what_redact_wrote_pairs_with_its_export(cli, tmp_path):
    export, copy = save(ROWS, tmp_path / "e.csv", title="Notas"), tmp_path / "copy.csv"
    assert cli("redact", export, *FLAGS[:4], "-a", "rules", "--out", copy).status == 0
    corpus = da.read_corpus(export, **OPTIONS)
    assert exposed(corpus, f"redacted:{copy}") == exposed(corpus, "rules") > 0


def test_describe_counts_the_patients_of_an_unannotated_export(cli, tmp_path):
    run = cli("corpus", "describe", save(ROWS, tmp_path / "e.csv"), *FLAGS, "--by", "nacionalidad")
    [total] = [line.split() for line in run.out.splitlines() if "all patients" in line]
    assert total[2:4] == [str(len(read())), str(len({row["NHC"] for row in ROWS}))]
    assert "Sensitive" not in run.out
    assert "not annotated" in run.out


@pytest.mark.parametrize("lists_files", [False, True])
def test_a_register_joins_files_by_the_number_in_their_names_or_by_a_list(tmp_path, lists_files):
    (tmp_path / "notes").mkdir()
    rows = [
        row | {"fichero": f"informe{n:02}.txt" if lists_files else f"{n:02}_HC{row['NHC']}.txt"}
        for n, row in enumerate(ROWS)
    ]
    for row in rows:
        (tmp_path / "notes" / row["fichero"]).write_text(row["evolución"], "utf-8")
    register = frame(only(rows, "NHC", "nombre", *["fichero"] * lists_files))
    corpus = da.read_corpus(tmp_path / "notes", register, patient="NHC", known=KNOWN)
    assert [each.patient_id for each in corpus] == [row["NHC"] for row in rows]
    assert marked(corpus) == marked(read(column="evolución"))


def test_several_values_after_one_flag_get_the_way_to_write_them(cli, tmp_path):
    done = cli("redact", "notes.csv", "--keep", "age", "sex", "--out", tmp_path / "copy.csv")
    assert (done.status, "as in --keep age --keep sex" in " ".join(done.err.split())) == (2, True)


def test_a_record_number_with_and_without_its_zeros_is_one_patient():
    rows = [row | {"NHC": "00" * (n % 2) + row["NHC"]} for n, row in enumerate(ROWS)]
    assert len({each.patient_id for each in read(rows)}) == len({row["NHC"] for row in ROWS})


def test_train_takes_the_two_dates_that_an_audit_does(cli, tmp_path):
    dates = ["--birth-date", "fecha de nacimiento", "--note-date", "fecha de la nota"]
    flags = [*FLAGS, *KNOWN_FLAGS, *dates, "--updates", 2, "--out", tmp_path / "model"]
    run = cli("train", save(ROWS[:3], tmp_path / "e.csv"), *flags)
    assert f"Trained on {len(read(ROWS[:3]))} notes" in run.out, run.err
