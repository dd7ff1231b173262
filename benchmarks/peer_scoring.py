"""Token recall and precision from MEDDOCAN test's files: ours, and presidio-evaluator's."""

from pathlib import Path

import spacy
from presidio_evaluator import InputSample, Span, span_to_tag
from presidio_evaluator.evaluation import TokenEvaluator
from presidio_evaluator.models import BaseModel
from presidio_evaluator.span_to_tag import loaded_spacy

import deid_audit as da
from deid_audit.anonymizers import as_adapters
from deid_audit.auditing import CorpusSettings, Plan
from deid_audit.auditing.counting import count_notes
from deid_audit.identifiers import Kinds
from deid_audit.metrics import FN, FP, TP
from deid_audit.running import Execution

_TOKENIZER = "blank Spanish"


def ours(notes: Path, predictions: Path) -> tuple[float, float]:
    """The audit up to its counts, with all its checks on the files."""
    corpus = da.read_corpus(notes)
    systems = as_adapters(f"predictions:{predictions}")
    plan = Plan(corpus, systems, CorpusSettings())
    labels = sorted(corpus.facts.labels)
    (counted,) = count_notes(plan.notes(), systems, labels, Kinds(), Execution()).values()
    counts = counted.words
    tp, fp, fn = counts.tokens.sum(axis=0)[[TP, FP, FN]]
    return tp / (tp + fn), tp / (tp + fp)


def presidio_evaluator(notes: Path, predictions: Path) -> tuple[float, float]:
    """At its quickest: a bare tokenizer, where by default it runs a whole spaCy pipeline."""
    if _TOKENIZER not in loaded_spacy:
        loaded_spacy[_TOKENIZER] = spacy.blank("es")
    files = sorted(notes.glob("*.txt"))
    samples = [
        InputSample(
            file.read_bytes().decode(),
            _brat_spans(file.with_suffix(".ann")),
            create_tags_from_span=True,
            token_model_version=_TOKENIZER,
            metadata={"found": _brat_spans(predictions / f"{file.stem}.ann")},
        )
        for file in files
    ]
    table = _Saved().predict_dataset(samples)
    scores = TokenEvaluator(skip_words=[]).calculate_score_on_df(table)
    return scores.pii_recall, scores.pii_precision


BOTH = (ours, presidio_evaluator)


def check_agreement(mine: tuple[float, float], peer: tuple[float, float]) -> None:
    """Its tokens are spaCy's, punctuation among them, so the scores are only close."""
    if any(abs(first - second) > 0.01 for first, second in zip(mine, peer, strict=True)):
        raise SystemExit(f"recall and precision: we have {mine}, and presidio-evaluator {peer}")


class _Saved(BaseModel):  # type: ignore[misc]
    def predict(self, sample: InputSample, **_: object) -> list[str]:
        found = sample.metadata["found"]
        tags: list[str] = span_to_tag(
            "IO",
            sample.full_text,
            starts=[span.start_position for span in found],
            ends=[span.end_position for span in found],
            tags=[span.entity_type for span in found],
            tokens=sample.tokens,
        )
        return tags

    def batch_predict(self, dataset: list[InputSample], **_: object) -> list[list[str]]:
        return [self.predict(sample) for sample in dataset]


def _brat_spans(path: Path) -> list[Span]:
    """It has no reader for brat. This one checks nothing, which is in its favour."""
    lines = [line.split("\t") for line in path.read_text("utf-8").splitlines() if line[:1] == "T"]
    fields = [line[1].split() for line in lines]
    return [Span(each[0], "", int(each[1]), int(each[-1])) for each in fields]
