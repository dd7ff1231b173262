"""`deid-audit corpus describe`."""

from tests.support.markup import note, record

NOTES = [
    note("[NAME Zoraida Ruiz] vino hoy", "n1", "p1", sex="F"),
    note("[NAME Zoraida] de [CITY Lugo] sigue bien sin dolor alguno", "n2", "p1", sex="F"),
    note("Sin datos", "n3", "p2", sex="H"),
]


def lines_of(run):
    assert run.status == 0
    return [" ".join(line.split()) for line in run.out.splitlines()]


def starts(lines, opening):
    return any(line.startswith(opening) for line in lines)


def test_shows_notes_patients_density_and_labels_per_group(cli, write_jsonl):
    run = cli("corpus", "describe", write_jsonl("notes.jsonl", map(record, NOTES)))
    lines = lines_of(run)
    assert starts(lines, "all patients 3 2 14 4 28.6%")
    assert starts(lines, "sex female 2 1 12 4 33.3%")
    assert starts(lines, "sex male 1 1 2 0 0.0%")
    assert {"Label female male", "NAME 2 0", "CITY 1 0"} <= set(lines)
    assert "Zoraida" not in run.out + run.err


def test_groups_can_come_from_a_table_and_stay_text(cli, write_jsonl, tmp_path):
    corpus = write_jsonl("notes.jsonl", map(record, NOTES))
    table = tmp_path / "wards.csv"
    table.write_text("patient_id,ward\np1,[/bold]\np2,\n")
    lines = lines_of(cli("corpus", "describe", corpus, "--groups", table, "--by", "ward"))
    assert starts(lines, "ward [/bold] 2 1 12 4")
    assert starts(lines, "ward unknown 1 1 2 0")
    assert not starts(lines, "sex")


def test_a_bare_corpus_has_no_density_and_no_groups(cli, write_jsonl):
    corpus = write_jsonl("notes.jsonl", [record(note("..."))])
    assert {"all patients 1 1 0 0 –", "The notes have no gold spans."} <= set(
        lines_of(cli("corpus", "describe", corpus))
    )
    refused = cli("corpus", "describe", corpus, "--by", "sex")
    assert refused.status == 2
    assert "no attribute 'sex'" in refused.err


def test_meddocan_has_the_tokens_that_a_separate_count_found(cli, shared_data):
    lines = lines_of(cli("corpus", "describe", shared_data / "meddocan/test"))
    assert starts(lines, "all patients 250 250 108,863 12,764 11.7%")
