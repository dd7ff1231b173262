"""A corpus in the terminal: its notes, tokens and labels per group."""

from collections.abc import Sequence
from itertools import groupby

from deid_audit.auditing import Description, GroupContent
from deid_audit.cli.summaries.layout import print_table
from deid_audit.cli.terminal import print_line
from deid_audit.core import ALL, Corpus, listing
from deid_audit.report import group_name, percent

# As many as fit beside MEDDOCAN's labels in 80 columns.
_GROUPS_ABREAST = 5


def print_summary(description: Description, corpus: Corpus) -> None:
    header = ("Group", "Notes", "Patients", "Tokens", "Sensitive", "Density", "95% interval")
    is_bare = corpus.gold == "none"
    width = header.index("Sensitive") if is_bare else len(header)
    print_table(
        "Notes" if is_bare else "Notes, and the share of their tokens that are sensitive",
        header[:width],
        (_size_cells(content)[:width] for content in description.groups),
    )
    if is_bare:
        print_line("The notes are not annotated. To audit them, give --known, or draw a `sample`.")
    elif description.groups[0].spans_by_label:
        for _, alike in groupby(description.groups, lambda content: content.attribute):
            contents = list(alike)
            for first in range(0, len(contents), _GROUPS_ABREAST):
                _print_labels(contents[first : first + _GROUPS_ABREAST])
    else:
        print_line("The notes have no gold spans.")
    if corpus.gold == "partial":
        kinds = f": only {listing(corpus.looked_for)} were looked for" if corpus.looked_for else ""
        print_line(f"The gold is partial{kinds}, so more is sensitive than is counted here.")
    for origin in description.provenance:
        print_line(f"{origin.attribute} comes from the {origin.source}.")


def _size_cells(content: GroupContent) -> list[str]:
    sizes = (content.notes, content.patients, content.tokens, content.sensitive_tokens)
    return [
        group_name(content),
        *(f"{size:,}" for size in sizes),
        percent(content.density.value),
        "–".join(map(percent, content.density.interval)) if content.tokens else "",
    ]


def _print_labels(contents: Sequence[GroupContent]) -> None:
    attribute = contents[0].attribute
    print_table(
        "Gold spans" if attribute == ALL else f"Gold spans by {attribute}",
        ("Label", *(content.group for content in contents)),
        (
            (label, *(f"{content.spans_by_label[label]:,}" for content in contents))
            for label in contents[0].spans_by_label
        ),
    )
