from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deid_audit import AuditWarning, InputError, Note, Span
from deid_audit.core import is_synthetic, source_ids, synthetic_marks
from deid_audit.training import flattened, refuse_shared, sentence_starts, split_by_patient
from tests.support.markup import note


def test_overlapping_spans_are_united_under_the_longest_label():
    text = "Hospital de Lugo Este, Ana "
    spans = [(12, 16, "CITY"), (0, 16, "HOSPITAL"), (12, 21, "AREA"), *[(22, 27, "NAME")] * 2]
    with pytest.warns(AuditWarning, match=r"overlapping gold spans in 1 note \(n1\)"):
        (flat,) = flattened([Note("n1", text, [Span(*each) for each in spans])])
    assert flat.spans == (Span(0, 21, "HOSPITAL"), Span(23, 26, "NAME"))


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 9), st.sampled_from("AB"))))
def test_flattening_keeps_the_sensitive_characters_each_in_one_span(drawn):
    spans = [Span(start, start + length, label) for start, length, label in drawn]
    (flat,) = flattened([Note("n1", "x" * 30, spans)])
    assert [at for span in flat.spans for at in range(span.start, span.end)] == sorted(
        {at for span in spans for at in range(span.start, span.end)}
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_split_keeps_patients_and_copies_together(seed):
    notes = [note(f"[ID {at}]", f"n{at}", f"p{at % 20}") for at in range(60)]
    notes += [replace(each, id=f"copy-{each.id}", patient_id=None) for each in notes]
    notes += [note("Sin cambios.", f"plain{at}", f"p{at}") for at in range(20)]
    train, dev = split_by_patient(notes, seed)
    assert (len(train), len(dev)) == (126, 14)
    for key in (lambda each: each.patient_id, lambda each: each.spans and each.text):
        assert not set(filter(None, map(key, train))) & set(map(key, dev))


def test_one_patient_cannot_be_split():
    with pytest.raises(InputError, match="give --dev"):
        split_by_patient([note("[ID 1]", "a", "p"), note("[ID 2]", "b", "p")], 0)


@pytest.mark.parametrize(
    ("dev", "message"),
    [
        (note("Vino  [NAME Ana].\n", "d1"), r"1 dev note also in the training notes \(d1\)"),
        (note("Vino [NAME Eva].", "d1", "NHC778"), r"of a patient who is also in .* \(d1\)"),
    ],
)
def test_a_note_or_patient_on_both_sides_is_refused(dev, message):
    with pytest.raises(InputError, match=message) as raised:
        refuse_shared([note("Vino [NAME Ana].", "t1", "NHC778")], [dev])
    assert "NHC778" not in str(raised.value)


def test_the_same_id_on_other_text_is_only_a_warning():
    with pytest.warns(AuditWarning, match="share ids but no text"):
        refuse_shared([note("[NAME Ana]", "1")], [note("[NAME Eva]", "1")])


def test_sentences_are_never_cut_inside_a_span_or_after_a_title():
    marked = note("Vive en [STREET Calle Mayor. Bajo\nB].\r\nTiene fiebre. La ve la Dra. Paz.\n")
    assert [marked.text[at : at + 4] for at in sentence_starts(marked)] == ["Vive", "Tien", "La v"]
    assert len(sentence_starts(note("tos " * 1_000))) == 4


@pytest.mark.parametrize(("reused", "left_out"), [(10, 0), (20, 2)])
def test_no_synthetic_note_is_held_out_or_reuses_one_that_is(reused, left_out):
    real = [note(f"[ID {number}]", f"r{number}") for number in range(20)]
    made = [note(f"[ID x{n}]", f"s{n}", **synthetic_marks([f"r{n}"])) for n in range(reused)]
    with pytest.warns(AuditWarning, match="split before you rebalance"):
        train, dev = split_by_patient(real + made, seed=0)
    assert len(dev) == 2
    assert not any(map(is_synthetic, dev))
    assert {each.id for each in dev}.isdisjoint(one for each in train for one in source_ids(each))
    assert len(train) == 18 + reused - left_out


def test_a_dev_note_that_synthetic_notes_reuse_is_refused():
    train = [note("[ID 1]", "r1"), note("[ID 3]", "s1", **synthetic_marks(["r1", "r2"]))]
    with pytest.raises(InputError, match=r"1 dev note reused by synthetic training notes \(r2\)"):
        refuse_shared(train, [note("[ID 2]", "r2")])
