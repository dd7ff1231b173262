"""Patients whose name, number, age and town an anonymizer hides or leaves, as a test chooses."""

import html
import re

import deid_audit as da
from tests.support.markup import note

KINDS = ("patient_name", "id_number", "age", "place")


def patient(id, visible=(), words=5, **attributes):
    """`hide_marked` hides all but the first word of each kind in `visible`, and the rest whole."""
    marked = (
        f"[{kind.upper()} {'Mx' if kind in visible else 'h'}{' h' * (words - 1)}]" for kind in KINDS
    )
    return note(" t ".join(marked) + " t" * 20, id, id, **attributes)


def group(name, size, exposed=0, visible=("patient_name",), attribute="ward", **others):
    return [
        patient(f"{name}-{n}", visible if n < exposed else (), **{attribute: name}, **others)
        for n in range(size)
    ]


def hide_all_marked(text):
    """It also hides what `hide_marked` leaves."""
    return [match.span() for match in re.finditer(r"Mx|h", text)]


def hide_everything(text):
    return [(0, len(text))]


def hide_nothing(text):
    return []


def page_text(result, folder, **options):
    """A result's report, as the text that a reader sees."""
    da.write_report(result, folder / "report.html", **options)
    body = (folder / "report.html").read_text(encoding="utf-8").split("<body>")[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def in_order(text, *parts):
    position = 0
    for part in parts:
        assert part in text[position:], part
        position = text.index(part, position)
