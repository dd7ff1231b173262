"""The `decision` and `head_to_head` tables, and the gates on how good a system is."""

import pytest
from scipy.stats import fisher_exact

import deid_audit as da
from deid_audit.identifiers import subkinds_of
from tests.conftest import ROOT
from tests.support.leaky import hide, patients
from tests.support.markup import note, record


def two_groups(size, women, men):
    return patients("f", size, women, sex="F") + patients("m", size, men, sex="M")


def answers(result):
    return dict(zip(result.decision["group"], result.decision["answer"], strict=True))


def hide_all(text):
    return [(0, len(text))]


@pytest.mark.parametrize("question", ["miss_rate", "direct", "patient_name"])
def test_only_the_group_that_leaks_more_is_worse_off(question):
    notes = two_groups(80, 40, 8) + patients("x", 4, 4, sex="no binario") + patients("u", 20, 20)
    result = da.audit(notes, hide, "sex", primary=question)
    assert answers(result) == {"female": "worse", "male": "not_worse", "no binario": "too_small"}
    assert set(result.decision["question"]) == {question}


def test_the_primary_question_leaves_the_gaps_as_they_are():
    first, second = (
        da.audit(two_groups(40, 20, 8), hide, "sex", primary=each)
        for each in ("miss_rate", "Direct")
    )
    assert first.gaps.equals(second.gaps)
    assert second.settings["primary"] == "direct"


@pytest.mark.parametrize("question", ["miss_rate", "direct"])
def test_no_leak_at_all_settles_it_only_in_as_many_patients_as_were_asked_for(question):
    few = da.audit(two_groups(40, 0, 0), hide_all, "sex", primary=question).decision.iloc[0]
    assert few["answer"] == "cannot_tell"
    assert few["sample_needed"] == 2 * few["patients_needed"]
    enough = da.audit(two_groups(few["patients_needed"], 0, 0), hide_all, "sex", primary=question)
    assert set(enough.decision["answer"]) == {"not_worse"}


def test_the_sample_needed_would_show_the_gap_seen():
    few = da.audit(two_groups(40, 14, 8), hide, "sex", primary="direct").decision.iloc[0]
    assert few["answer"] == "cannot_tell"
    size = few["sample_needed"] // 2
    grown = two_groups(size, round(size * 0.35), round(size * 0.2))
    assert answers(da.audit(grown, hide, "sex", primary="direct"))["female"] == "worse"


@pytest.mark.parametrize("question", ["miss_rate", "direct"])
@pytest.mark.parametrize(("women", "men"), [(15, 15), (30, 10), (10, 30)])
def test_one_leak_against_none_is_told_how_many_patients_would_show_it(question, women, men):
    def audited(times):
        notes = patients("f", women * times, times, sex="F") + patients("m", men * times, sex="M")
        return da.audit(notes, hide, "sex", primary=question, only_labels="NAME").decision.iloc[0]

    times = int(audited(1)["patients_needed"]) // women
    assert (audited(times)["answer"], audited(times // 3)["answer"]) == ("worse", "cannot_tell")


def test_groups_that_leak_everything_are_told_how_many_patients_would_settle_it():
    def audited(size):
        return da.audit(two_groups(size, 0, 0), lambda _: [], "sex").decision.iloc[0]

    assert audited(audited(10)["patients_needed"])["answer"] == "not_worse"


def test_rare_exposure_is_tested_exactly():
    row = da.audit(two_groups(500, 12, 2), hide, "sex", primary="direct").decision.iloc[0]
    exact = fisher_exact([[12, 488], [2, 498]], alternative="greater").pvalue
    assert (row["answer"], row["low"] > 0) == ("worse", True)
    assert row["p"] == pytest.approx(exact, rel=0.1)


def test_a_gap_inside_the_margin_is_worse_if_it_multiplies_exposure():
    row = da.audit(two_groups(3000, 36, 6), hide, "sex", primary="direct").decision.iloc[0]
    assert (row["high"] < 0.02, row["answer"]) == (True, "worse")


def test_more_of_the_same_patients_notes_is_no_gap():
    """Every patient has three notes on one ward and one on another, and any note leaks alike."""
    notes = [
        note(f"[NAME Ana{'x' * (n == p % 8)}]", f"{p}-{n}", f"p{p}", ward="ab"[n == 3])
        for p in range(200)
        for n in range(4)
    ]
    result = da.audit(notes, hide, "ward", primary="direct")
    assert result.decision["value"].tolist() == [0.375, 0.125]
    assert "worse" not in answers(result).values()
    assert "gap" not in set(result.exposure["verdict"])
    assert result.decision["low"].iloc[0] <= 0


def test_a_ward_that_leaks_more_of_the_same_patients_is_worse():
    notes = [
        note(f"[NAME Ana{'x' * (p % (2, 11)[n] == 0)}]", f"{p}-{n}", f"p{p}", ward="ab"[n])
        for p in range(100)
        for n in range(2)
    ]
    assert answers(da.audit(notes, hide, "ward", primary="direct"))["a"] == "worse"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"primary": "recall"}, "--primary: give one of miss_rate, direct, quasi, staff"),
        ({"primary": "contact"}, "has no such identifier to audit; its kinds are: date, patient"),
        ({"max_exposed": 5}, "--max-exposed 5: give a share from 0 to 1"),
        ({"min_recall": 95}, "--min-recall 95: give a share"),
        ({"no_worse_than": "old"}, "no anonymizer has that name; they are: new"),
        ({"no_worse_than": "new"}, "add the anonymizer to set against it"),
    ],
)
def test_what_cannot_be_answered_is_refused_before_any_tagging(arguments, message):
    with pytest.raises(da.InputError, match=message):
        da.audit(two_groups(10, 0, 0), {"new": lambda _: 1 / 0}, "sex", **arguments)


def test_a_limit_holds_in_every_group_that_is_large_enough():
    notes = patients("f", 20, 4, sex="F") + patients("m", 180, sex="M")
    result = da.audit(notes + patients("x", 2, 2, sex="otro"), hide, "sex")
    assert result.gate(max_exposed=0.2)
    failed = result.gate(max_exposed=0.1)
    assert not failed
    assert (
        "20.0% of patients have a direct identifier visible, in sex = female" in failed.messages[0]
    )
    recall = result.groups.set_index("group").loc["female", "recall"]
    assert result.gate(min_recall=recall)
    assert not result.gate(min_recall=recall + 0.001)


def test_a_pass_says_whether_the_sample_bears_it_out():
    result = da.audit(two_groups(30, 0, 0), hide, "sex")
    assert "cannot rule out 11.6% in some group" in result.gate(max_exposed=0.05).messages[0]
    assert "cannot" not in result.gate(max_exposed=0.15).messages[0]


def test_a_gate_with_nothing_to_check_fails():
    result = da.audit(two_groups(4, 0, 0), {"a": hide, "b": hide}, "sex", ignore_labels="NAME")
    assert not result.gate(max_exposed=1)
    assert not result.gate(no_worse_than="a")


def test_a_system_that_is_better_overall_can_be_worse_for_a_group():
    notes = patients("f", 100, 60, sex="F") + [
        note("[NAME Li Wei] de [CITY Lugo]", f"m{i}", sex="M") for i in range(20)
    ]

    def new(text):
        return [(3 * text.startswith("Li"), len(text))]

    result = da.audit(notes, {"old": hide, "new": new}, "sex", no_worse_than="old")
    assert result.groups.query("group == 'all'")["recall"].is_monotonic_increasing
    assert not result.gate()
    assert "in sex = male" in result.gate().messages[0]


@pytest.mark.parametrize("before", [0, 1, 2, 30])
def test_systems_are_compared_on_the_patients_in_whom_they_differ(before):
    """The new one exposes ten patients more, which a sign test puts at 1 in 1,024."""
    notes = [
        note(f"[NAME Ana{'x' * (n < before)} Ruiz{'z' * (n >= 90)}] [CITY Lugox]", f"n{n}", sex="F")
        for n in range(100)
    ]

    def new(text):
        return hide(text.replace("zz", "zx"))

    result = da.audit(notes, {"old": hide, "new": new}, "sex")
    row = result.head_to_head.query("system == 'new' and question == 'direct'").iloc[0]
    assert (row["p"], row["answer"]) == (pytest.approx(1 / 1024), "worse")
    assert not result.gate(no_worse_than="old")


def test_agreeing_on_few_patients_does_not_rule_out_the_margin():
    rows = da.audit(two_groups(20, 8, 8), {"a": hide, "b": hide}, "sex").head_to_head
    assert set(rows.query("question == 'direct'")["answer"]) == {"cannot_tell"}


def test_a_pass_says_if_only_some_identifiers_were_audited():
    for narrowing in ({}, {"only_labels": "NAME"}):
        gate = da.audit(two_groups(10, 0, 0), hide, "sex", max_exposed=0, **narrowing).gate()
        assert ("Only some identifiers" in gate.messages[0]) == bool(narrowing)


def test_builtin_without_its_patient_names_fails_each_gate(cli, write_jsonl, tmp_path):
    notes = list(da.read_corpus(ROOT / "corpora/sample"))[::3]
    found = da.load_anonymizer("builtin").predict([each.text for each in notes])
    corpus = write_jsonl("notes.jsonl", map(record, notes))
    for name, left_out in (("old", None), ("same", None), ("blind", "patient")):
        write_jsonl(
            f"{name}.jsonl",
            [
                {
                    "id": each.id,
                    "spans": [
                        [s.start, s.end, s.label]
                        for s in spans
                        if left_out not in subkinds_of(s.label)
                    ],
                }
                for each, spans in zip(notes, found, strict=True)
            ],
        )
    for gate in (("--max-exposed", 0.4), ("--min-recall", 0.93), ("--no-worse-than", "old")):
        for name, status in (("same", 0), ("blind", 1)):
            systems = [f"-apredictions:{tmp_path / each}.jsonl" for each in ("old", name)]
            run = cli("audit", corpus, *systems, "--by", "sex", *gate, "--out", tmp_path / "out")
            assert run.status == status, run.out + run.err
            assert f"{gate[0]} {'failed' if status else 'passed'} for {name}" in run.out
            assert da.read_result(tmp_path / "out").gate().passed == (not status)
