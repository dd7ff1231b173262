"""The texts that `builtin` is measured on, each cut into a tuning part and a held-out part."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import deid_audit as da
from benchmarks.real_counts import data_folder
from deid_audit.core import folded
from deid_audit.surrogates import Text, text_and_spans
from recipes.builtin.meddoprof import HEALTH_WORKER

CORPORA = Path(__file__).parents[1] / "corpora"
FREE_TEXT = CORPORA / "freetext"
NAMES = ("NOMBRE_SUJETO_ASISTENCIA", "NOMBRE_PERSONAL_SANITARIO", "NOMBRE_FAMILIAR")
NAMED_PLACES = ("GPE_NOM", "FAC_NOM")

# A shorter sentence may stand in two reports by chance.
_SHORTEST_SHARED = 40


def meddocan(tuning: bool) -> list[da.Note]:
    return list(da.read_corpus(data_folder() / "meddocan" / ("dev" if tuning else "test")))


def free_text(tuning: bool) -> list[da.Note]:
    return list(da.read_corpus(FREE_TEXT / f"{'tuning' if tuning else 'heldout'}.jsonl"))


def meddoplace(tuning: bool) -> list[da.Note]:
    """Every other case report, less the sentences that `builtin`'s training notes also hold."""
    notes = da.read_corpus(data_folder() / "meddoplace" / "dev.jsonl")
    reports = set(list(dict.fromkeys(note.patient_id for note in notes))[not tuning :: 2])
    return [
        note
        for note in notes
        if note.patient_id in reports
        and not (len(own := _letters(note.text)) >= _SHORTEST_SHARED and own in _learnt())
    ]


def meddoprof(tuning: bool) -> list[da.Note]:
    """Alternate runs of ten rows of its dev set, with the occupations outside health care."""
    notes = da.read_corpus(data_folder() / "meddoprof" / "dev.jsonl")

    def is_new(note: da.Note) -> bool:
        """A few reports stand in its training set too."""
        sentences = [_letters(line) for line in note.text.splitlines()]
        return not any(each in _learnt() for each in sentences if len(each) > 2 * _SHORTEST_SHARED)

    return only(
        (note for row, note in enumerate(notes) if (row // 10 % 2 == 0) == tuning and is_new(note)),
        lambda label, words: label == "PROFESION" and not HEALTH_WORKER.search(folded(words)),
    )


def nubes(tuning: bool) -> list[da.Note]:
    return list(da.read_corpus(data_folder() / "nubes" / "text.jsonl"))[not tuning :: 2]


def written(name: str, tuning: bool) -> list[da.Note]:
    """Every other text of a file in `corpora/trials`."""
    content = (CORPORA / "trials" / f"{name}.txt").read_text(encoding="utf-8")
    texts = content.strip().split("\n===\n")[not tuning :: 2]
    return [_from_markup(text, r"\[([A-Z_]+) (.*?)\]") for text in texts]


def hard_sentences() -> list[da.Note]:
    """The sentences of `cases/sentences.tsv`, which lies beside the data folder."""
    content = (data_folder().parent / "cases" / "sentences.tsv").read_text(encoding="utf-8")
    sentences = [line.split("\t")[1] for line in content.splitlines()]
    return [_from_markup(each, r"\[\[(\w+)\|(.*?)\]\]") for each in sentences]


def _from_markup(marked: str, mark: str) -> da.Note:
    first, *rest = re.split(mark, marked, flags=re.DOTALL)
    parts = [Text(first)]
    for label, words, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += [Text(words, label), Text(after)]
    text, spans = text_and_spans(parts)
    return da.Note("", text, tuple(spans))


def only(notes: Iterable[da.Note], wanted: Callable[[str, str], object]) -> list[da.Note]:
    """Keep the spans whose label and text are wanted, and the notes that have one."""
    kept = (
        replace(
            note, spans=tuple(s for s in note.spans if wanted(s.label, note.text[s.start : s.end]))
        )
        for note in notes
    )
    return [note for note in kept if note.spans]


@cache
def _learnt() -> str:
    sources = ("meddocan/train", "meddocan/dev", "meddoprof/train.jsonl")
    return "".join(
        _letters(n.text) for each in sources for n in da.read_corpus(data_folder() / each)
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
