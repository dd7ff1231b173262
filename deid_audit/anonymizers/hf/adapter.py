"""`hf:NAME_OR_PATH` and `hf-first:NAME_OR_PATH`: a token classifier, run over whole notes."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from deid_audit.anonymizers.base import BadOutputError, Scored, ScoringAdapter
from deid_audit.anonymizers.hf.decoding import OUTSIDE, decode, parse_tag
from deid_audit.anonymizers.hf.opening import open_model
from deid_audit.anonymizers.hf.pieces import Pieces, Splitter, windows
from deid_audit.core import InputError, gpu_memory_errors, listing, usable_devices

_PIECES_PER_CPU_BATCH = 1_024
_PIECES_PER_GPU_BATCH = 16_384


class Tagger:
    """Runs a model over notes of any length. `window` counts the special pieces too."""

    def __init__(
        self, model: Any, splitter: Splitter, window: int, *, by_first_piece: bool = False
    ) -> None:
        self._model = model
        self._splitter = splitter
        self._by_first_piece = by_first_piece
        self._size = window - splitter.special_count
        names = model.config.id2label
        self._tags = [parse_tag(names[index]) for index in range(len(names))]

    def score(self, texts: Sequence[str], threshold: float | None = None) -> list[Scored]:
        split = [self._splitter.split(text) for text in texts]
        return [
            decode(text, pieces, probabilities, self._tags, threshold, self._by_first_piece)
            for text, pieces, probabilities in zip(
                texts, split, self._probabilities(split), strict=True
            )
        ]

    def _probabilities(self, split: Sequence[Pieces]) -> list[NDArray[np.float32]]:
        """Each piece's tag probabilities, favouring the window that gives it more context."""
        totals = [np.zeros((len(each.ids), len(self._tags)), np.float32) for each in split]
        waiting = [
            (index, window)
            for index, each in enumerate(split)
            for window in windows(len(each.ids), self._size, self._size // 4)
        ]
        waiting.sort(key=lambda item: item[1].stop - item[1].start, reverse=True)
        budget = (
            _PIECES_PER_CPU_BATCH if self._model.device.type == "cpu" else _PIECES_PER_GPU_BATCH
        )
        per_batch = max(budget // self._size, 1)
        for first in range(0, len(waiting), per_batch):
            batch = waiting[first : first + per_batch]
            rows = self._run([split[index].ids[window] for index, window in batch])
            for (index, window), row in zip(batch, rows, strict=True):
                rising = np.arange(1, window.stop - window.start + 1, dtype=np.float32)
                weights = np.minimum(rising, rising[::-1]) ** 2
                totals[index][window] += row[: len(weights)] * weights[:, None]
        return [total / total.sum(axis=1, keepdims=True) for total in totals]

    def _run(self, rows: Sequence[NDArray[np.int64]]) -> NDArray[np.float32]:
        with torch.inference_mode():
            logits = self._model(**self._splitter.inputs(rows, self._model.device)).logits
            probabilities = logits[:, self._splitter.first_position :].float().softmax(dim=-1)
        if not probabilities.isfinite().all():
            raise BadOutputError("it returned probabilities that are not numbers")
        return np.asarray(probabilities.cpu())


class HfAnonymizer(ScoringAdapter):
    def __init__(self, spec: str, name: str, *, by_first_piece: bool) -> None:
        opened = open_model(spec, name)
        config = opened.model.config
        # A sentence classifier's head can have the same name and shape as a token classifier's.
        made_for_tokens = not config.architectures or any(
            "TokenClassification" in each for each in config.architectures
        )
        if opened.random_weights or not made_for_tokens:
            raise InputError(
                f"{spec}: has no trained token-classification head; "
                f"fine-tune it first with train --model hf:{name}"
            )
        names = list(config.id2label.values())
        if {parse_tag(each) is None for each in names} != {True, False}:
            raise InputError(
                f"{spec}: id2label in its config.json must name '{OUTSIDE}' and at least one "
                f"entity tag, but has {listing(names, most=5)}"
            )
        with gpu_memory_errors():
            model = opened.model.to(usable_devices()[0]).eval()
        self._tagger = Tagger(
            model, Splitter(opened.tokenizer), opened.longest_window, by_first_piece=by_first_piece
        )
        described = f"{opened.revision}, transformers {version('transformers')}"
        short = Path(name).expanduser().resolve().name
        super().__init__(f"{short}-first" if by_first_piece else short, spec, described)

    @gpu_memory_errors(error=BadOutputError)
    def _score(self, texts: Sequence[str]) -> list[Scored]:
        return self._tagger.score(texts, self.threshold)
