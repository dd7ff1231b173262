"""The benchmark's scores, against the official scorer, seqeval and the audit."""

import math
import time
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

import deid_audit as da
from deid_audit.benchmarking import benchmark
from tests.support.markup import note, record


def answering(*found):
    """An anonymizer that gives these notes' spans for their texts."""
    spans = {each.text: each.spans for each in found}
    return lambda text: spans[text]


def scores(gold, found, **options):
    result = benchmark([note(gold)], answering(note(found)), **options)
    return result.benchmark.set_index(["measure", "label"])


def counts(table, measure, label="all"):
    return tuple(table.loc[(measure, label), ["tp", "fp", "fn"]])


@pytest.fixture(scope="module")
def meddocan(shared_data):
    folder = shared_data / "meddocan"
    corpus = da.read_corpus(folder / "test", folder / "test-patients.csv")
    systems = [f"predictions:{shared_data}/predictions/{n}" for n in ("bilstm-crf", "llama3.1")]
    return corpus, systems, benchmark(corpus, systems, by="sex")


@pytest.mark.parametrize(
    ("system", "typed", "leak", "span", "merged"),
    [
        ("bilstm-crf", (0.9508, 0.9043, 0.9269), "0.07202", 0.9324, 0.9430),
        ("llama3.1", (0.4510, 0.7227, 0.5554), "0.2086", 0.5646, 0.6254),
    ],
)
def test_reproduces_the_official_scorer(meddocan, system, typed, leak, span, merged):
    result = meddocan[2]
    table = result.benchmark.set_index(["system", "label", "measure"]).sort_index()
    totals = table.loc[system, "all"][["precision", "recall", "f1"]].round(4)
    assert tuple(totals.loc["typed"]) == typed
    assert (totals.loc["span", "f1"], totals.loc["merged", "f1"]) == (span, merged)
    assert f"{result.summary.set_index('system').loc[system, 'leak']:.4g}" == leak


def test_token_scores_and_intervals_are_the_audits(meddocan):
    corpus, systems, result = meddocan
    rates = [rate + end for rate in ("precision", "recall", "f1") for end in ("", "_low", "_high")]
    columns = ["system", "attribute", "group", "notes", "patients", "tp", "fp", "fn", *rates]
    ours = result.groups.query("measure == 'token'")[columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(ours, da.audit(corpus, systems, "sex").groups[columns])


def test_labels_and_groups_add_up_to_the_total(meddocan):
    result, keys, columns = meddocan[2], ["system", "measure"], ["tp", "fp", "fn"]
    total = result.benchmark.query("label == 'all'").groupby(keys).sum(numeric_only=True)
    labels = result.benchmark.query("label != 'all'").groupby(keys).sum(numeric_only=True)
    groups = result.groups.query("attribute == 'sex'").groupby(keys).sum(numeric_only=True)
    assert labels[columns].equals(total[columns])
    assert groups[columns].equals(total[columns])
    assert labels["predicted_tp"].tolist() == total["tp"].tolist()


def test_each_interval_holds_its_score(meddocan):
    for rate in ("precision", "recall", "f1"):
        rows = meddocan[2].benchmark.dropna(subset=rate)
        assert (rows[f"{rate}_low"] <= rows[rate] + 1e-12).all()
        assert (rows[rate] <= rows[f"{rate}_high"] + 1e-12).all()


def iob2(choices):
    """Valid tags from pairs of a label, or None, and whether to continue the entity before."""
    tags, previous = [], None
    for label, continues in choices:
        tags.append(f"{'I' if continues and label == previous else 'B'}-{label}" if label else "O")
        previous = label
    return tags


def tagged(index, tags):
    spans = []
    for position, tag in enumerate(tags):
        if tag[0] == "B":
            spans.append(da.Span(3 * position, 3 * position + 2, tag[2:]))
        elif tag[0] == "I":
            spans[-1] = replace(spans[-1], end=3 * position + 2)
    return da.Note(f"n{index}", f"w{index} " * len(tags), spans)


CHOICE = st.tuples(st.sampled_from([None, "NAME", "DATE"]), st.booleans())


@settings(max_examples=40)
@given(st.lists(st.lists(st.tuples(CHOICE, CHOICE), min_size=1, max_size=9), max_size=5))
def test_typed_scores_agree_with_strict_seqeval(sentences):
    both_labels = ["B-NAME", "B-DATE"]
    gold, found = (
        [both_labels, *(iob2(pair[side] for pair in sentence) for sentence in sentences)]
        for side in (0, 1)
    )
    expected = classification_report(gold, found, mode="strict", scheme=IOB2, output_dict=True)
    notes, answers = ([tagged(*each) for each in enumerate(side)] for side in (gold, found))
    table = benchmark(notes, answering(*answers)).benchmark.query("measure == 'typed'")
    assert table["label"].tolist() == ["all", "DATE", "NAME"]
    for row in table.itertuples():
        theirs = expected["micro avg" if row.label == "all" else row.label]
        assert (row.precision, row.recall, row.f1) == pytest.approx(
            (theirs["precision"], theirs["recall"], theirs["f1-score"])
        )


@pytest.mark.parametrize(
    ("found", "typed", "span", "merged", "token"),
    [
        ("[NAME Ana Ruiz] de [CITY Lugo]", (2, 0, 0), (2, 0, 0), (2, 0, 0), (3, 0, 0)),
        ("[CITY Ana Ruiz] de [CITY Lugo]", (1, 1, 1), (2, 0, 0), (2, 0, 0), (3, 0, 0)),
        ("[NAME Ana] [NAME Ruiz] de Lugo", (0, 2, 2), (0, 2, 2), (1, 0, 1), (2, 0, 1)),
        ("[NAME Ana Ruiz de Lugo]", (0, 1, 2), (0, 1, 2), (0, 1, 2), (3, 1, 0)),
        ("[NAME Ana Ru]iz de Lugo", (0, 1, 2), (0, 1, 2), (0, 1, 2), (1, 0, 2)),
    ],
)
def test_what_each_measure_forgives(found, typed, span, merged, token):
    table = scores("[NAME Ana Ruiz] de [CITY Lugo]", found)
    measures = ("typed", "span", "merged", "token")
    assert [counts(table, measure) for measure in measures] == [typed, span, merged, token]


def test_a_repeated_span_counts_once_and_a_second_label_is_a_typed_error():
    gold = note("[NAME Ana] vino")
    found = [(0, 3, "NAME"), (0, 3, "NAME"), (0, 3, "A"), (0, 3, "B")]
    table = benchmark([gold], lambda _: found).benchmark.set_index(["measure", "label"])
    assert counts(table, "typed") == (1, 2, 0)
    assert counts(table, "span") == (1, 0, 0)
    assert table.loc[("span", "NAME"), "precision"] == 1


def test_a_saved_span_that_covers_no_text_is_a_wrong_span_but_hides_nothing(tmp_path):
    (tmp_path / "n1.ann").write_text("T1\tNAME 0 3\tAna\nT2\tNAME 8 5\t\n")
    saved = da.load_anonymizer(f"predictions:{tmp_path}")
    result = benchmark([note("[NAME Ana] vino hoy")], saved)
    table = result.benchmark.set_index(["measure", "label"])
    assert (counts(table, "typed"), counts(table, "token")) == ((1, 1, 0), (1, 0, 0))
    assert "scored as a wrong span" in result.warnings[0]
    assert saved.tag(["n1"], ["Ana vino hoy"]) == [[da.Span(0, 3, "NAME")]]


@pytest.mark.parametrize("measure", ["span", "merged", "token"])
def test_recall_goes_by_the_gold_label_and_precision_by_the_systems(measure):
    table = scores("[NAME Ana] de [CITY Lugo] vino", "[CITY Ana] de [CITY Lugo] [CITY vino]")
    name, city = table.loc[measure, "NAME"], table.loc[measure, "CITY"]
    assert name["recall"] == 1
    assert math.isnan(name["precision"])
    assert math.isnan(name["f1"])
    # Merged joins "Lugo vino", which matches nothing; the plain spans still count.
    assert (city["precision"], city["recall"], city["f1"]) == pytest.approx((2 / 3, 1, 0.8))


def test_a_score_with_nothing_to_divide_by_is_empty():
    silent = scores("[NAME Ana] vino", "Ana vino")
    assert silent[["precision", "precision_low", "precision_high"]].isna().all(axis=None)
    assert (silent["recall"] == 0).all()
    other = scores("[NAME Ana] vino", "[X Ana] vino")
    assert math.isnan(other.loc[("typed", "(other)"), "recall"])


def test_the_label_map_renames_both_sides():
    gold, found = "[PATIENT Ana] y [DOCTOR Eva]", "[PER Ana] y [PER Eva]"
    assert counts(scores(gold, found), "typed") == (0, 2, 2)
    assert counts(scores(gold, found, label_map={"PER": "PATIENT"}), "typed") == (1, 1, 1)
    coarse = scores(gold, found, label_map=dict.fromkeys(["PER", "PATIENT", "DOCTOR"], "NAME"))
    assert counts(coarse, "typed", "NAME") == (2, 0, 0)


def test_groups_still_come_from_renamed_gold_spans():
    notes = [note("[SEXO_SUJETO_ASISTENCIA Mujer] sana")]
    result = benchmark(notes, "rules", "sex", label_map={"SEXO_SUJETO_ASISTENCIA": "X"})
    assert set(result.groups["group"]) == {"all", "female"}


def test_label_mistakes_are_told():
    notes = [note("[NAME Ana] vino")]
    result = benchmark(notes, {"s": lambda _: [(0, 3, "PER")]}, label_map={"PERS": "NAME"})
    assert "lacks these labels of the system's: PER. The corpus has " in result.warnings[0]
    assert "no gold or found span has the label PERS" in result.warnings[1]
    with pytest.raises(da.InputError, match="A becomes B, which becomes C"):
        benchmark(notes, "rules", label_map={"A": "B", "B": "C"})
    with pytest.raises(da.InputError, match="no label may be named 'all'"):
        benchmark(notes, "rules", label_map={"NAME": "all"})


def test_intervals_are_by_patient():
    def width(copies, share_patients):
        notes = [
            note(f"[NAME Ana] {n % 3}", f"n{n}-{copy}", f"p{n}" if share_patients else None)
            for n in range(30)
            for copy in range(copies)
        ]
        result = benchmark(notes, lambda text: [] if "0" in text else [(0, 3, "NAME")])
        return result.benchmark.eval("recall_high - recall_low")[0]

    assert width(4, share_patients=True) == pytest.approx(width(1, share_patients=True))
    assert width(4, share_patients=False) < 0.6 * width(1, share_patients=False)


def leak_result(*sentences):
    notes = [note("[NAME Ana] y [NAME Eva]", f"n{i}", sentences=n) for i, n in enumerate(sentences)]
    return benchmark(notes, lambda _: [(0, 3, "NAME")])


def test_the_leak_score_is_typed_misses_per_sentence():
    assert leak_result(3, "5", 4.0).summary["leak"][0] == 3 / 12
    assert math.isnan(leak_result(0).summary["leak"][0])


def test_the_leak_score_needs_a_count_for_every_note():
    partial = leak_result(3, None)
    assert math.isnan(partial.summary["leak"][0])
    assert partial.warnings == ["no leak score: 'sentences' is missing for 1 note (n1)"]
    for bad in (-1, 2.5, "many", True):
        with pytest.raises(da.InputError, match="'sentences' of note n1 must be a whole number"):
            leak_result(3, bad)


def test_speed_counts_each_systems_tagging_alone(monkeypatch, tmp_path):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])

    def wait(seconds):
        clock[0] += seconds
        return []

    (tmp_path / "n1.ann").touch()
    systems = {"a": lambda _: wait(0.25), "b": lambda _: wait(2), "c": f"predictions:{tmp_path}"}
    result = benchmark([note("[NAME Ana]")], systems, progress=lambda _: wait(100))
    assert result.summary["notes_per_second"].tolist() == pytest.approx(
        [4, 0.5, math.nan], nan_ok=True
    )


def test_a_corpus_without_gold_spans_is_refused():
    with pytest.raises(da.InputError, match="has no gold spans"):
        benchmark([note("Vino Ana.")], "rules")


def test_scoring_a_model_on_its_training_notes_warns(tmp_path, write_jsonl):
    notes = [note(f"Vino [NAME Ana] el día {n}.", f"n{n}") for n in range(12)]
    da.train(notes[:10], tmp_path / "model", dev=notes[10:])

    def warned(scored):
        return " ".join(benchmark(scored, tmp_path / "model").warnings)

    assert "was trained on this corpus" in warned(notes[:10])
    table = tmp_path / "groups.csv"
    table.write_text("id,patient_id,ward\nn0,p1,a\nn1,p1,a\n", encoding="utf-8")
    joined = da.read_corpus(write_jsonl("notes.jsonl", map(record, notes[:10])), table)
    assert "was trained on this corpus" in warned(joined)
    audited = da.audit(joined, tmp_path / "model", "ward")
    assert da.summarize(audited).startswith("model: was trained on this corpus")
    assert da.summarize(audited, lang="es").startswith("model: se entrenó con este corpus")
    assert "its dev notes" in warned(notes[10:])
    assert "this corpus" not in warned([note("Llega [NAME Eva].")])
