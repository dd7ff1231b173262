"""`deid-audit corpus describe`."""

from collections.abc import Sequence
from itertools import groupby

from deid_audit.auditing import GroupContent, describe
from deid_audit.auditing import settings as defaults
from deid_audit.cli.config import Config, Seed
from deid_audit.cli.flags import (
    AgeBands,
    BirthDate,
    By,
    DateOrder,
    Encoding,
    Groups,
    NoteDate,
    Notes,
    SexM,
)
from deid_audit.cli.tables import print_table
from deid_audit.cli.terminal import print_line
from deid_audit.core import ALL
from deid_audit.reading import read_corpus
from deid_audit.report import group_name, percent

# As many as fit beside MEDDOCAN's labels in 80 columns.
_GROUPS_ABREAST = 5


def command(
    corpus: Notes,
    by: By = None,
    groups: Groups = None,
    birth_date: BirthDate = None,
    note_date: NoteDate = None,
    date_order: DateOrder = None,
    age_bands: AgeBands = defaults.AGE_BANDS,
    sex_m: SexM = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    config: Config = None,
) -> None:
    """Show notes, labels and sensitive tokens per group.

    Without --by, the groups are those of sex and age, where the corpus tells them.
    """
    description = describe(
        read_corpus(
            corpus, groups, birth_date=birth_date, note_date=note_date, date_order=date_order
        ),
        by or (),
        age_bands,
        sex_m,
    )
    print_table(
        "Notes, and the share of their tokens that are sensitive",
        ("Group", "Notes", "Patients", "Tokens", "Sensitive", "Density", "95% interval"),
        map(_size_cells, description.groups),
    )
    if description.groups[0].spans_by_label:
        for _, alike in groupby(description.groups, lambda content: content.attribute):
            contents = list(alike)
            for first in range(0, len(contents), _GROUPS_ABREAST):
                _print_labels(contents[first : first + _GROUPS_ABREAST])
    else:
        print_line("The notes have no gold spans.")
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
