"""One note as several annotators marked it, and what reading an export of it gives."""

from dataclasses import replace

import numpy as np

import deid_audit as da
from deid_audit.formats import read_records
from tests.support.markup import covered, note

BOTH = note("😀 Vino [NAME Ana Ruiz] de [CITY Lugo].", "a", "p1")

NAME, CITY, NONE = (replace(BOTH, spans=BOTH.spans[part]) for part in np.s_[:1, 1:, :0])


def other(version, id):
    return replace(version, id=id)


def read(source, **options):
    """What is marked in each note, and the warnings."""
    corpus = da.read_corpus(source, **options)
    return {n.id: covered(n.text, n.spans) for n in corpus}, "\n".join(corpus.warnings)


def predicted(path):
    records = read_records(path, predicted=True)
    return {
        r.id: str(r.unannotated or "") or [each.label for each in r.annotations] for r in records
    }
