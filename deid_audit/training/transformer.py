"""`train --model hf:NAME`: fine-tuning an encoder. Importing this module loads torch."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from safetensors import SafetensorError

from deid_audit.anonymizers.hf.adapter import Tagger
from deid_audit.anonymizers.hf.decoding import OUTSIDE
from deid_audit.anonymizers.hf.opening import open_model, quietly
from deid_audit.anonymizers.hf.pieces import Integers, Splitter, windows
from deid_audit.core import InputError, Note, Span, gpu_memory_errors, listing, usable_devices
from deid_audit.training.data import sentence_starts
from deid_audit.training.settings import Tuning
from deid_audit.training.workspace import Arrays

# The ids of a window's pieces, and of their tags.
Window = tuple[Integers, Integers]

# Windows are sorted by length within this many batches: little padding, yet batches that vary.
_BATCHES_PER_POOL = 20

_DEFAULT_WINDOW = 256
# The tag that the loss skips.
_IGNORED = -100

# For the model and the optimizer's memory, which no smaller batch makes room for.
_IF_FULL = "free some, or use --freeze-layers, a smaller model or --device cpu"


class TransformerLearner:
    @gpu_memory_errors(_IF_FULL)
    def __init__(self, spec: str, notes: Sequence[Note], tuning: Tuning, seed: int) -> None:
        self._tuning = tuning
        self._device = _device(tuning.device)
        tag_ids = {name: index for index, name in enumerate(tag_names(notes))}
        torch.manual_seed(seed)
        self._base = base = open_model(
            spec,
            spec.removeprefix("hf:"),
            id2label=dict(enumerate(tag_ids)),
            label2id=tag_ids,
            ignore_mismatched_sizes=True,
        )
        self.origin = base.revision
        encoder = f"{base.model.base_model_prefix}."
        if lacking := [name for name in base.random_weights if name.startswith(encoder)]:
            raise InputError(f"{spec}: its files lack the weights {listing(lacking, most=3)}")
        self._window = tuning.window or min(_DEFAULT_WINDOW, base.longest_window)
        if self._window > base.longest_window:
            raise InputError(f"--window {self._window}: {spec} takes {base.longest_window} at most")

        self._model = base.model.to(self._device)
        if tuning.freeze_layers is not None:
            _freeze(self._model, tuning.freeze_layers)
        self._weights = {
            name: weight for name, weight in self._model.named_parameters() if weight.requires_grad
        }
        self._optimizer = torch.optim.AdamW(self._weights.values(), fused=True)
        self._splitter = Splitter(base.tokenizer)
        self._encoded = encode(notes, self._splitter, tag_ids)
        self._in_bfloat16 = self._device.type == "cuda" and torch.cuda.is_bf16_supported(False)

    def batches(self, random: np.random.Generator) -> list[list[Window]]:
        return epoch_batches(
            self._encoded,
            size=self._window - self._splitter.special_count,
            batch_size=self._tuning.batch_size,
            keep_plain=self._tuning.keep_plain,
            random=random,
        )

    @gpu_memory_errors(_IF_FULL)
    def learn(self, batch: list[Window], rate: float, seed: int) -> float:
        torch.manual_seed(seed)
        inputs = self._splitter.inputs([ids for ids, _ in batch], self._device)
        labels = torch.full(inputs["input_ids"].shape, _IGNORED)
        first = self._splitter.first_position
        for row, (_, tags) in enumerate(batch):
            labels[row, first : first + len(tags)] = torch.from_numpy(tags)
        self._model.train()
        with gpu_memory_errors("lower --batch-size or --window"):
            with torch.autocast(self._device.type, torch.bfloat16, enabled=self._in_bfloat16):
                loss = self._model(**inputs, labels=labels.to(self._device)).loss
            loss.backward()
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        self._optimizer.zero_grad()
        return float(loss.detach())

    @gpu_memory_errors(_IF_FULL)
    def predict(self, texts: Sequence[str]) -> list[list[Span]]:
        tagger = Tagger(self._model.eval(), self._splitter, self._window)
        return [scored.spans for scored in tagger.score(texts)]

    def state(self) -> tuple[Arrays, Arrays]:
        weights = {name: each.detach().cpu().numpy() for name, each in self._weights.items()}
        memory = {
            f"{index}/{name}": each.cpu().numpy()
            for index, moments in self._optimizer.state_dict()["state"].items()
            for name, each in moments.items()
        }
        return weights, memory

    @gpu_memory_errors(_IF_FULL)
    def restore(self, weights: Arrays, optimizer: Arrays) -> None:
        with torch.no_grad():
            for name, weight in self._weights.items():
                weight.copy_(torch.from_numpy(weights[name]))
        memory: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, array in optimizer.items():
            index, _, name = key.partition("/")
            memory[int(index)][name] = torch.tensor(array)
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": memory})

    def save(self, folder: Path) -> dict[str, Any]:
        # Whoever opens the model should give it windows as long as those that it learnt from.
        self._base.tokenizer.model_max_length = self._window
        try:
            with quietly():
                self._model.save_pretrained(folder)
                self._base.tokenizer.save_pretrained(folder)
        except SafetensorError as error:
            raise InputError(f"{folder}: cannot be written to ({error})") from None
        return {"base": self.origin, "window": self._window, "device": self._device.type}


def tag_names(notes: Sequence[Note]) -> list[str]:
    labels = sorted({span.label for note in notes for span in note.spans})
    return [OUTSIDE, *(f"{place}-{label}" for label in labels for place in "BI")]


def encode(notes: Sequence[Note], splitter: Splitter, tag_ids: Mapping[str, int]) -> Dataset:
    """Tag each note's pieces, in memory, so that nothing of the notes reaches a disk cache."""
    columns: dict[str, list[Integers]] = {"ids": [], "tags": [], "sentences": []}
    for note in notes:
        pieces = splitter.split(note.text)
        tags = np.zeros_like(pieces.ids)
        for span in note.spans:
            inside = np.flatnonzero((pieces.starts < span.end) & (pieces.ends > span.start))
            tags[inside] = tag_ids[f"I-{span.label}"]
            tags[inside[:1]] = tag_ids[f"B-{span.label}"]
        if len(tags):
            columns["ids"].append(pieces.ids)
            columns["tags"].append(tags)
            columns["sentences"].append(
                np.searchsorted(sentence_starts(note), pieces.starts, side="right")
            )
    return Dataset.from_dict(columns).with_format("numpy")


def epoch_batches(
    encoded: Dataset, *, size: int, batch_size: int, keep_plain: float, random: np.random.Generator
) -> list[list[Window]]:
    """Draw an epoch's windows, with a `keep_plain` share of the sentences without identifiers."""
    found: list[Window] = []
    for row in encoded:
        is_kept = random.random(row["sentences"].max() + 1) < keep_plain
        is_kept[row["sentences"][row["tags"] > 0]] = True
        kept = is_kept[row["sentences"]]
        ids, tags = row["ids"][kept], row["tags"][kept]
        found += [(ids[each], tags[each]) for each in windows(len(ids), size, size // 8)]
    shuffled = [found[index] for index in random.permutation(len(found))]
    batches = []
    for first in range(0, len(shuffled), pool_size := batch_size * _BATCHES_PER_POOL):
        pool = sorted(shuffled[first : first + pool_size], key=lambda window: len(window[0]))
        batches += [pool[at : at + batch_size] for at in range(0, len(pool), batch_size)]
    return [batches[index] for index in random.permutation(len(batches))]


def _device(name: str) -> torch.device:
    usable = usable_devices()
    if name not in ("auto", *usable):
        lacks_cuda = name == "cuda" and torch.version.cuda is None
        why = f", since torch {torch.__version__} was built without CUDA" if lacks_cuda else ""
        raise InputError(
            f"--device {name}: torch finds no such device here{why}; give {' or '.join(usable)}"
        )
    return torch.device(usable[0] if name == "auto" else name)


def _freeze(model: Any, count: int) -> None:
    """Freeze the embeddings and the lowest `count` layers."""
    depth = getattr(model.config, "num_hidden_layers", None)
    stacks = (each for each in model.modules() if isinstance(each, torch.nn.ModuleList))
    layers = next((each for each in stacks if len(each) == depth), torch.nn.ModuleList())
    if count > len(layers):
        raise InputError(f"--freeze-layers {count}: the model has {len(layers)} separate layers")
    embeddings = getattr(model.base_model, "embeddings", model.get_input_embeddings())
    for module in (embeddings, *layers[:count]):
        module.requires_grad_(False)
