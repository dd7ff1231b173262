"""Notes as several annotators marked them, and what reading an export of them gives."""

from dataclasses import replace

import numpy as np

import deid_audit as da
from deid_audit.formats import read_records
from tests.support.markup import covered, note

BOTH = note("😀 Vino [NAME Ana Ruiz] de [CITY Lugo].", "a", "p1")

NAME, CITY, NONE = (replace(BOTH, spans=BOTH.spans[part]) for part in np.s_[:1, 1:, :0])

SPANS = [{"start": 5, "end": 8, "label": "N"}]
LINE = {"id": "a", "text": "Vino Ana", "spans": SPANS}

TEXT = "Vino Eva Sanz con Pau."
EVA, PAU, VINO = [5, 13, "PER"], [18, 21, "PER"], [0, 4, "PER"]

CLEAN = note("[NAME Íñigo] vino.\nAquí está\ncon [NAME José Núñez], de [CITY León].", ward="a")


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


def facts(source, groups=None):
    return [(n.id, n.patient_id, n.attributes) for n in da.read_corpus(source, groups)]


def gold_of(source):
    return {n.id: covered(n.text, n.spans) for n in da.read_corpus(source)}


def labelled(source):
    return [(n.text[s.start : s.end], s.label) for n in da.read_corpus(source) for s in n.spans]


def hidden_by(path, **texts):
    found = da.load_anonymizer(f"predictions:{path}").tag(list(texts), list(texts.values()))
    return [covered(text, spans) for text, spans in zip(texts.values(), found, strict=True)]
