"""What the table that is read beside the notes says of their patients."""

import numpy as np
import pandas as pd
import pytest

import deid_audit as da
from deid_audit.groups import AgeBands, assign_groups
from tests.support.export_notes import LINE
from tests.support.markup import note, record


def groups(attribute, values):
    notes = [note("", str(number)) for number in range(len(values))]
    table = pd.DataFrame({"id": range(len(values)), attribute: values})
    corpus = da.read_corpus(list(map(record, notes)), table)
    return assign_groups(corpus, [[attribute]], AgeBands([18, 45, 65])).groupings[0].of_note


def test_a_dataframes_index_gaps_and_groups():
    notes = pd.DataFrame(
        {
            "text": ["Ana", "Nada", "Luis"],
            "spans": [[[0, 3]], [], None],
            "ID Paciente": [7, np.nan, 8],
            "day": pd.to_datetime(["2024-05-01", None, None]),
        },
        index=pd.Index([1, 2, 3], name="note_id"),
    )
    corpus = da.read_corpus(notes, groups=pd.DataFrame({"ID": [1.0, 2.0], "age": [7.5, pd.NA]}))
    assert [(n.id, n.patient_id, n.attributes) for n in corpus] == [
        ("1", "7", {"day": "2024-05-01 00:00:00"}),
        ("2", None, {}),
    ]
    assert corpus.table.by_note == {"1": {"age": "7.5"}, "2": {"age": ""}}
    assert "left out (3)" in corpus.warnings[0]


@pytest.mark.parametrize(
    ("table", "cells", "warning"),
    [
        ("id,nhc\n1,7\n2,8", {"nhc": "7"}, ""),
        ("id,subject_id\n1,7\n2,7", {"subject_id": "7"}, "name that column patient_id"),
        ("id,note_id\n1,x\n2,y", {"note_id": "x"}, ""),
        ("patient_id,doc_id\np1,x\np2,y", {"doc_id": "x"}, ""),
        ("id,note_id,sex\n0,1,F\n1,2,H", {"sex": "F"}, ""),
        ("id,note_id\n1,2\n2,1", {"note_id": "2"}, "in another order"),
        ("note_id,nhc,sex\n1,p1,F\n2,p2,H", {"sex": "F"}, ""),
    ],
)
def test_which_columns_of_a_group_table_are_its_keys(file, table, cells, warning):
    notes = [LINE | {"id": n, "patient_id": f"p{n}"} for n in "12"]
    corpus = da.read_corpus(notes, file("g.csv", table))
    assert corpus.table.by_note["1"] == cells
    assert [warning in each for each in corpus.warnings] == [True] * bool(warning)


def test_infants_are_not_adults():
    ages = ["45 días", "18 meses", "tres años y medio", "Recién nacida", "40", "7,5"]
    assert groups("age", ages) == [*["0-17"] * 4, "18-44", "0-17"]


def test_m_beside_both_conventions_in_a_table_says_how_to_map_it():
    with pytest.raises(da.InputError, match="--sex-m female or --sex-m male"):
        groups("sex", ["M", "H", "F"])
