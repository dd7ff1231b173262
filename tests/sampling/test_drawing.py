from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deid_audit as da
from deid_audit.sampling import SampleSettings, draw


def warehouse(**sizes):
    return da.Corpus(
        da.Note(f"{group}{n}", "Sin cambios.", attributes={"origin": group})
        for group, size in sizes.items()
        for n in range(size)
    )


def design(corpus, by="origin", **settings):
    return draw(corpus, SampleSettings.checked(by=by, **settings), ["rules"]).design


def drawn(corpus, **settings):
    strata = design(corpus, **settings).strata
    return {each.name.removeprefix("origin="): each.drawn for each in strata}


def test_groups_get_equal_numbers_and_what_a_small_one_cannot_use_goes_to_the_others():
    assert drawn(warehouse(a=900, b=80, c=60), patients=120) == {"a": 40, "b": 40, "c": 40}
    assert drawn(warehouse(a=900, b=80, c=14), patients=120) == {"a": 53, "b": 53, "c": 14}
    assert drawn(warehouse(a=9, b=1), patients=120) == {"a": 9, "b": 1}


def test_patients_of_no_known_group_are_drawn_as_a_part_of_the_whole():
    found = drawn(warehouse(a=800, b=100, unknown=100), patients=105)
    assert found == {"a": 50, "b": 50, "unknown": 5}


def test_many_tiny_groups_share_one_stratum():
    corpus = warehouse(a=500, b=100, **{f"tiny{n}-": 3 for n in range(40)})
    assert drawn(corpus, patients=90) == {"a": 30, "b": 30, "origin (small groups)": 30}


def test_of_too_many_groups_to_test_the_largest_are_served():
    corpus = warehouse(**{f"g{n}-": 100 - n for n in range(40)})
    assert drawn(corpus, patients=182) == {
        **{f"g{n}-": 26 for n in range(6)},
        "origin (small groups)": 26,
    }


def test_the_default_can_show_that_under_a_twentieth_of_each_group_is_exposed():
    table = da.sample(warehouse(a=2000, b=300, c=30), "origin").set_index("group")
    assert table.drawn.to_dict() == {"all": 180, "a": 75, "b": 75, "c": 30}
    assert (table.most_if_none[["a", "b"]] < 0.05).all()
    assert len(design(warehouse(**{f"g{n}-": 80 for n in range(12)})).patients) == 600


def test_too_few_patients_for_the_groups_is_explained():
    with pytest.raises(da.InputError, match=r"--patients 5: too few.*at least 6"):
        design(warehouse(a=20, b=20, c=20), patients=5)


NOTE = st.tuples(
    st.integers(0, 40),
    st.sampled_from(["a", "a", "a", "b", "c", "d", "e", "f", None]),
    st.sampled_from([10, 30, 50, 80, None]),
    st.sampled_from(["mujer", "hombre"]),
)


@given(st.lists(NOTE, min_size=1, max_size=120), st.integers(14, 50))
def test_every_patient_lies_in_one_stratum_and_comes_with_all_notes(rows, total):
    notes = [
        da.Note(str(n), "Tos.", (), f"p{patient}", {"origin": origin, "age": age, "sex": sex})
        for n, (patient, origin, age, sex) in enumerate(rows)
    ]
    settings = SampleSettings.checked(by=["origin", "age", "sex"], patients=total)
    sample = draw(da.Corpus(notes), settings)
    patients = {note.patient_id for note in notes}
    members = [number for each in sample.warehouse.allot() for number in each.patients]
    assert sorted(members) == list(range(len(patients)))
    assert sum(each.patients for each in sample.design.strata) == len(patients)
    assert len(sample.design.patients) == min(total, len(patients))
    assert all(each.drawn >= min(2, each.patients) for each in sample.design.strata)
    for patient in sample.design.patients:
        owner = notes[int(patient.note_ids[0])].patient_id
        assert list(patient.note_ids) == [note.id for note in notes if note.patient_id == owner]


def test_crossed_attributes_serve_the_small_groups_of_both():
    notes = [
        da.Note(str(n), "Tos.", attributes={"origin": "b" if n % 20 == 0 else "a", "age": age})
        for n, age in enumerate([10] * 100 + [40] * 1900)
    ]
    table = da.sample(notes, ["origin", "age"], patients=150).set_index("group")
    # A simple random sample would hold 7 or 8 of each small group.
    assert table.effective[["a", "b", "0-17", "18-44"]].min() > 45


def test_thin_cells_are_merged_and_do_not_use_up_the_sample():
    notes = [
        da.Note(str(n), "Tos.", attributes={"origin": f"g{n % 5}", "ward": f"w{n // 5 % 4}"})
        for n in range(400)
    ]
    strata = design(da.Corpus(notes), ["origin", "ward"], patients=30).strata
    assert {each.name: each.drawn for each in strata} == {
        f"origin=g{n}; merged": 6 for n in range(5)
    }


def test_chances_are_those_that_the_design_states_however_many_notes_a_patient_has():
    notes = [
        da.Note(f"{patient}-{n}", "Tos.", (), f"p{patient}", {"origin": "ab"[patient >= 15]})
        for patient in range(20)
        for n in range(1 + 4 * (patient % 2))
    ]
    corpus, times, unmarked = da.Corpus(notes), Counter(), Counter()
    for seed in range(400):
        for patient in design(corpus, patients=8, seed=seed).patients:
            times[patient.note_ids[0]] += 1
            unmarked[patient.note_ids[0]] += not patient.is_premarked
    for patient in range(20):
        chance = 4 / 5 if patient >= 15 else 4 / 15
        assert times[f"{patient}-0"] / 400 == pytest.approx(chance, abs=0.07)
        assert unmarked[f"{patient}-0"] / 400 == pytest.approx(chance / 4, abs=0.06)


@pytest.mark.parametrize(("share", "counts"), [(0.25, (10, 1)), (0, (0, 0)), (1, (40, 2))])
def test_a_part_of_each_stratum_stays_unmarked(share, counts):
    patients = design(warehouse(a=100, b=2), patients=42, unmarked=share).patients
    unmarked = Counter(each.stratum for each in patients if not each.is_premarked)
    assert (unmarked["origin=a"], unmarked["origin=b"]) == counts


def test_the_first_tasks_are_a_smaller_sample_of_the_same_kind():
    first = design(warehouse(a=900, b=80, c=60), patients=120).patients[:30]
    assert set(Counter(each.stratum for each in first).values()) == {10}


def test_the_seed_settles_the_sample():
    corpus = warehouse(a=90, b=80)
    one, again, other = (design(corpus, patients=20, seed=seed) for seed in (1, 1, 2))
    assert one == again
    assert {p.note_ids for p in one.patients} != {p.note_ids for p in other.patients}
