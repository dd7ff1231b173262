"""`train --model spacy`: an entity recognizer. Importing this module loads spaCy."""

import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]
from spacy.training import Example
from spacy.util import filter_spans
from thinc.api import Adam, fix_random_seed

from deid_audit.anonymizers import text_windows
from deid_audit.core import Note, Span
from deid_audit.io import encodable
from deid_audit.training.data import sentence_starts
from deid_audit.training.settings import Tuning
from deid_audit.training.workspace import Arrays

_LOWER, _UPPER, _LETTER = "[a-zà-öø-ÿ]", "[A-ZÀ-ÖØ-Þ]", r"[^\W\d_]"
# Anything but a letter, a digit or a combining accent.
_SIGN = r"[^\w\u0300-\u036f]|_"
# Forms glue their fields together: NHC:12345, CP28016, PérezNºCol.
_SEAM = rf"(?<={_LETTER})(?=\d)|(?<=\d)(?={_LETTER})|(?<={_LOWER})(?={_UPPER})"

_WIDTH = 64
_MODEL = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "ner",
    "extra_state_tokens": False,
    "hidden_width": 64,
    "maxout_pieces": 2,
    "use_upper": True,
    "tok2vec": {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy.MultiHashEmbed.v2",
            "width": _WIDTH,
            # A shape stops counting digits at four, and spacing tells "a.b" from "a. b".
            "attrs": ["NORM", "PREFIX", "SUFFIX", "SHAPE", "LENGTH", "SPACY"],
            "rows": [8000, 500, 2500, 500, 100, 20],
            "include_static_vectors": False,
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": _WIDTH,
            "depth": 4,
            "window_size": 1,
            "maxout_pieces": 2,
        },
    },
}

# A passage takes sentences until it has this many characters.
_PASSAGE_LENGTH = 400
_DROPOUT = 0.1
_MOMENTS = ("mom1", "mom2", "nr_update")


class SpacyLearner:
    def __init__(self, notes: Sequence[Note], tuning: Tuning, seed: int) -> None:
        self.origin = f"spaCy {version('spacy')}"
        self._tuning = tuning
        self._sentences = [_sentences(note) for note in notes]
        fix_random_seed(seed)
        self._nlp = blank_pipeline()
        self._ner = cast(Any, self._nlp.get_pipe("ner"))
        for label in sorted({span.label for note in notes for span in note.spans}):
            self._ner.add_label(label)
        first = self.batches(np.random.default_rng(seed))[0]
        self._nlp.initialize(lambda: list(map(self._example, first)))
        self._optimizer = Adam(tuning.learning_rate, L2=0.01, use_averages=False)

    def batches(self, random: np.random.Generator) -> list[list[Note]]:
        passages = []
        for sentences in self._sentences:
            draws = random.random(len(sentences)) < self._tuning.keep_plain
            kept = [each for each, draw in zip(sentences, draws, strict=True) if draw or each.spans]
            passages += _passages(kept)
        shuffled = [passages[index] for index in random.permutation(len(passages))]
        size = self._tuning.batch_size
        return [shuffled[first : first + size] for first in range(0, len(shuffled), size)]

    def learn(self, batch: list[Note], rate: float, seed: int) -> float:
        fix_random_seed(seed)
        self._optimizer.learn_rate = rate
        examples = list(map(self._example, batch))
        return float(self._nlp.update(examples, drop=_DROPOUT, sgd=self._optimizer)["ner"])

    def predict(self, texts: Sequence[str]) -> list[list[Span]]:
        return [
            [
                Span(start + entity.start_char, start + entity.end_char, entity.label_)
                for start, end, owned in text_windows(len(text))
                for entity in self._nlp(encodable(text[start:end])).ents
                if start + entity.start_char in owned
            ]
            for text in texts
        ]

    def state(self) -> tuple[Arrays, Arrays]:
        weights, memory = {}, {}
        for key, node, name in self._parameters():
            weights[key] = node.get_param(name)
            for moment in _MOMENTS:
                if (node.id, name) in (values := getattr(self._optimizer, moment)):
                    memory[f"{key}/{moment}"] = np.asarray(values[node.id, name])
        return weights, memory

    def restore(self, weights: Arrays, optimizer: Arrays) -> None:
        for key, node, name in self._parameters():
            node.set_param(name, weights[key].copy())
            for moment in _MOMENTS:
                if (value := optimizer.get(f"{key}/{moment}")) is not None:
                    values = getattr(self._optimizer, moment)
                    values[node.id, name] = value.copy() if value.ndim else value.item()

    def save(self, folder: Path) -> dict[str, Any]:
        # A pipeline saves every word that it has read, though its weights need only their
        # hashes. So the weights move to one that has read nothing.
        clean = blank_pipeline()
        recognizer = cast(Any, clean.get_pipe("ner"))
        recognizer.from_bytes(self._ner.to_bytes(exclude=["vocab"]), exclude=["vocab"])
        clean.to_disk(folder)
        return {}

    def _parameters(self) -> Iterator[tuple[str, Any, str]]:
        """Yield the weights by place in the network, since a node's id differs from run to run."""
        for place, node in enumerate(self._ner.model.walk()):
            for name in filter(node.has_param, node.param_names):
                yield f"{place}.{name}", node, name

    def _example(self, passage: Note) -> Example:
        """Make an example. A gold span that ends inside a token takes the whole token."""
        text = encodable(passage.text)
        gold = self._nlp.make_doc(text)
        entities = (
            gold.char_span(span.start, span.end, span.label, alignment_mode="expand")
            for span in passage.spans
        )
        gold.set_ents(filter_spans(filter(None, entities)))
        return Example(self._nlp.make_doc(text), gold)


def blank_pipeline() -> Language:
    """Build an untrained pipeline, of stock parts only, so that plain `spacy.load` opens it."""
    nlp = spacy.blank("es")
    nlp.meta |= {"name": "deid", "description": "Finds identifiers in Spanish clinical notes."}
    nlp.tokenizer = Tokenizer(
        nlp.vocab,
        rules={},
        prefix_search=re.compile(f"^(?:{_SIGN})").search,
        infix_finditer=re.compile(f"{_SIGN}|{_SEAM}").finditer,
    )
    nlp.add_pipe("ner", config={"model": _MODEL})
    return nlp


def _sentences(note: Note) -> list[Note]:
    return [
        Note(
            note.id,
            note.text[start:end],
            _moved([span for span in note.spans if start <= span.start < end], -start),
        )
        for start, end in pairwise([*sentence_starts(note), len(note.text)])
        if note.text[start:end].strip()
    ]


def _passages(sentences: Sequence[Note]) -> list[Note]:
    passages: list[Note] = []
    for sentence in sentences:
        if passages and len((last := passages[-1]).text) < _PASSAGE_LENGTH:
            spans = last.spans + _moved(sentence.spans, len(last.text))
            passages[-1] = Note(last.id, last.text + sentence.text, spans)
        else:
            passages.append(sentence)
    return passages


def _moved(spans: Sequence[Span], by: int) -> tuple[Span, ...]:
    return tuple(Span(span.start + by, span.end + by, span.label) for span in spans)
