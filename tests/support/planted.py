"""Notes with chosen token counts, and an anonymizer that brings those counts about."""

import re

import deid_audit as da

_HIDDEN_RUN = re.compile(r"[hw](?: [hw])*")


def hide_marked(text):
    return [match.span() for match in _HIDDEN_RUN.finditer(text)]


def planted(id, tp=0, fp=0, fn=0, tn=0, patient_id=None, **attributes):
    """`h` is hidden and `m` missed; `w` is wrongly hidden and `t` rightly left."""
    text = "h " * tp + "m " * fn + "w " * fp + "t " * tn
    spans = [da.Span(0, 2 * (tp + fn) - 1, "NAME")] if tp + fn else []
    return da.Note(id, text, spans, patient_id, attributes)


def ward(name, counts):
    """One patient for each (tp, fp, fn, tn)."""
    return [planted(f"{name}-{index}", *each, ward=name) for index, each in enumerate(counts)]


def audit_wards(by="ward", options=None, **wards):
    notes = [note for name, counts in wards.items() for note in ward(name, counts)]
    return da.audit(notes, hide_marked, by, **(options or {}))


def row(table, **equal):
    for column, value in equal.items():
        table = table[table[column] == value]
    assert len(table), equal
    return table.iloc[0]
