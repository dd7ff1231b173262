"""spaCy's DocBin: entities, span groups and unannotated docs."""

import pytest

import deid_audit as da
from tests.support import exports
from tests.support.export_notes import read


def test_docbin_tells_unannotated_docs_from_clean_ones_and_reads_span_groups(tmp_path):
    from spacy.tokens import DocBin

    unread, clean, grouped, sections = (exports.spanish()("Vino Ana Ruiz") for _ in range(4))
    clean.ents = []
    grouped.spans["sc"] = [grouped[1:], grouped[2:]]
    sections.ents, sections.spans["sections"] = [sections.char_span(5, 8, "N")], [sections[:]]
    DocBin(docs=[unread, clean, grouped, sections]).to_disk(tmp_path / "d.spacy")
    found, warnings = read(tmp_path / "d.spacy")
    assert found == {"2": [], "3": ["Ana Ruiz", "Ruiz"], "4": ["Ana"]}
    assert "left out (1)" in warnings
    assert "sections were not read" in warnings


def test_docbin_sections_are_not_the_spans_of_a_clean_note(tmp_path):
    from spacy.tokens import DocBin

    clean, marked = (exports.spanish()("Vino Ana Ruiz") for _ in range(2))
    clean.ents, marked.ents = [], [marked.char_span(5, 13, "N")]
    clean.spans["sections"] = [clean[:]]
    DocBin(docs=[clean, marked]).to_disk(path := tmp_path / "d.spacy")
    assert read(path)[0] == {"1": [], "2": ["Ana Ruiz"]}
    DocBin(docs=[clean]).to_disk(path)
    assert read(path)[0] == {"1": ["Vino Ana Ruiz"]}
    DocBin(attrs=["ENT_IOB"], docs=[marked]).to_disk(path)
    with pytest.raises(da.InputError, match=r"not a readable spaCy DocBin \(ValueError\)$"):
        read(path)
