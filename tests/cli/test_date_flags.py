import pytest

from tests.support.markup import note, record

DATES = ["--birth-date", "nacido", "--note-date", "visita", "--date-order", "day-first"]


@pytest.mark.parametrize(
    ("command", "out", "written"),
    [
        ("audit --by age -a rules", "o", "o/groups.csv"),
        ("benchmark --by age -a rules", "o", "o/groups.csv"),
        ("preview --by age -a rules", "o.html", "o.html"),
        ("corpus describe --by age", None, None),
        ("rebalance --by age --method duplicate", "o.jsonl", None),
    ],
)
def test_ages_come_from_two_dates(cli, write_jsonl, tmp_path, command, out, written):
    # Read month-first, the first patient would be 18.
    births = {"n1": "01/06/2002", "n2": "01/06/1940"}
    notes = [
        note("Vino [NAME Ana].", n, nacido=day, visita="03/03/2020") for n, day in births.items()
    ]
    corpus = write_jsonl("notes.jsonl", map(record, notes))
    done = cli(*command.split(), corpus, *DATES, *(["--out", tmp_path / out] if out else []))
    said = (tmp_path / written).read_text("utf-8") if written else done.out
    assert done.status == 0
    assert "65" in said
    assert "18-44" not in said
    assert "18 to 44" not in said
    assert "1940" not in said + done.err
