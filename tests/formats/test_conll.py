"""CoNLL and CoNLL-U as tools write them."""

import pytest

import deid_audit as da
from tests.support.export_notes import hidden_by, labelled, predicted, read


@pytest.mark.parametrize(
    "content",
    [
        "Vino O\nAna B-PER\n# O\n",
        "token\ttag\r\nVino\tO\r\nAna\tPER\r\n#\tO",
        "# text = Vino O\n1\tVino\tVERB\tO\t_\n2\tAna\tPROPN\tS-PER\t_\n3\t#\tSYM\tO\t_\n",
        "-DOCSTART- -X- O\n\n\nVino -X- _ O\nAna -X- _ I-PER\n#  -X- _ O\n\n",
        "Vino\tO\n \tO\nAna\tU-PER\n#\tO\t\n",
    ],
)
def test_conll_as_tools_write_it(file, content):
    (found,) = da.read_corpus(file("notes.conll", content))
    assert (found.text, found.spans) == ("Vino Ana #", (da.Span(5, 8, "PER"),))


def test_conll_with_gold_and_predicted_tags_side_by_side(file):
    path = file("eval.txt", "Ana B-PER O\nde O O\nLugo B-LOC B-ORG\n\nFin O O\n")
    found, warnings = read(path)
    assert found == {"1": ["Ana", "Lugo"]}
    assert "count as one note" in warnings
    assert predicted(path) == {"1": ["ORG"]}


@pytest.mark.parametrize(
    "content",
    [
        "n1\tVino\tO\nn1\tAna\tB-PER\nn1\tRuiz\tI-PER\n",
        "sentence\tword\tlabel\ns1\tVino\tO\ns1\tAna\tB_PER\ns1\tRuiz\tI_PER\n",
        "token\tpred\tgold\nVino\tB-PER\tO\nAna\tO\tB-PER\nRuiz\tO\tI-PER\n",
        "1\tVino\tO\n2-3\tAnaRuiz\t_\n2\tAna\tB-PER\n3\tRuiz\tI-PER\n",
    ],
)
def test_conll_columns_are_found_wherever_they_stand(file, content):
    (found,) = da.read_corpus(file("notes.conll", content))
    assert (found.text, found.spans) == ("Vino Ana Ruiz", (da.Span(5, 13, "PER"),))


def test_conll_notes_are_divided_by_a_column_or_said_to_be_undivided(file):
    content = "doc_id\ttoken\ttag\na\tVino\tO\na\tAna\tB-N\nb\tEva\tB-N\n"
    assert read(file("t.tsv", content))[0] == {"a": ["Ana"], "b": ["Eva"]}
    label_studio = "-DOCSTART- -X- O\nAna -X- _ B-N\n\nEva -X- _ B-N\n"
    assert "count as one note" in read(file("t.conll", label_studio))[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Vino\t0\nAna\tB-N\nde\tO\nla\tO\n", "column 2: has 1 cell with no tag"),
        ("Ana\tB-N\tO\tO\nLugo\tO\tB-L\tO\nhoy\tO\tO\tB-F\n", "3 columns of tags"),
    ],
)
def test_conll_tags_that_cannot_be_told(file, content, cause):
    with pytest.raises(da.InputError, match=cause):
        read(file("t.conll", content))


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("S_PER O B_LOC E_LOC", [("a", "PER"), ("c d", "LOC")]),
        ("U_PER U_PER B_LOC L_LOC", [("a", "PER"), ("b", "PER"), ("c d", "LOC")]),
        ("S_PER S_PER S_LOC S_LOC", [("a", "PER"), ("b", "PER"), ("c", "LOC"), ("d", "LOC")]),
        ("O E_MAIL E_MAIL O", [("b c", "E_MAIL")]),
        ("S_SOCIAL O NOMBRE O", [("a", "S_SOCIAL"), ("c", "NOMBRE")]),
    ],
)
def test_prefixes_before_an_underscore_are_told_from_bare_labels(file, tags, expected):
    lines = "".join(f"{token} {tag}\n" for token, tag in zip("abcd", tags.split(), strict=True))
    assert labelled(file("n.conll", lines)) == expected
    assert labelled([{"tokens": list("abcd"), "tags": tags.split()}]) == expected


@pytest.mark.parametrize("name", ["n.conllu", "n.txt"])
@pytest.mark.parametrize("key", ["NER", "ner", "NE", "name"])
def test_conllu_with_its_tags_in_the_last_column(file, name, key):
    rows = [
        ("1", "Pau", f"{key}=B-PER|SpaceAfter=No"),
        ("2", ",", "_"),
        ("2.1", "va", "_"),
        ("3", "Mar", f"start_char=5|{key}=B-LOC"),
        ("4-5", "del", "_"),
        ("4", "de", f"{key}=I-LOC"),
        ("5", "el", f"{key}=I-LOC"),
        ("6", "Sur", f"Entity=(e1-place)|{key}=I-LOC"),
    ]
    lines = ("\t".join([number, word, *"_" * 7, misc]) + "\n" for number, word, misc in rows)
    path = file(name, "# newdoc id = a\n" + "".join(lines))
    assert labelled(path) == [("Pau", "PER"), ("Mar del Sur", "LOC")]
    assert hidden_by(path, a="Pau, Mar del Sur") == [["Pau", "Mar del Sur"]]
