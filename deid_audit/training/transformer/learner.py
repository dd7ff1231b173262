"""`train --model hf:NAME`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError

from deid_audit.anonymizers.hf.opening import best_device, open_model, quietly
from deid_audit.anonymizers.hf.pieces import Splitter
from deid_audit.anonymizers.hf.tagger import Tagger
from deid_audit.core import InputError, Note, Span, listing
from deid_audit.training.checkpoints import Arrays
from deid_audit.training.settings import Tuning
from deid_audit.training.transformer.examples import Window, encode, epoch_batches, tag_names

_DEFAULT_WINDOW = 256
# The tag that the loss skips.
_IGNORED = -100


class TransformerLearner:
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

    def learn(self, batch: list[Window], rate: float, seed: int) -> float:
        torch.manual_seed(seed)
        inputs = self._splitter.inputs([ids for ids, _ in batch], self._device)
        labels = torch.full(inputs["input_ids"].shape, _IGNORED)
        first = self._splitter.first_position
        for row, (_, tags) in enumerate(batch):
            labels[row, first : first + len(tags)] = torch.from_numpy(tags)
        self._model.train()
        try:
            with torch.autocast(self._device.type, torch.bfloat16, enabled=self._in_bfloat16):
                loss = self._model(**inputs, labels=labels.to(self._device)).loss
            loss.backward()
        except torch.OutOfMemoryError:
            raise InputError("the GPU ran out of memory; lower --batch-size or --window") from None
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        self._optimizer.zero_grad()
        return float(loss.detach())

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


def _device(name: str) -> torch.device:
    best = best_device()
    if name not in ("auto", "cpu", best.type):
        raise InputError(f"--device {name}: torch finds no such device here")
    return best if name == "auto" else torch.device(name)


def _freeze(model: Any, count: int) -> None:
    """The embeddings and the lowest `count` layers."""
    depth = getattr(model.config, "num_hidden_layers", None)
    stacks = (each for each in model.modules() if isinstance(each, torch.nn.ModuleList))
    layers = next((each for each in stacks if len(each) == depth), torch.nn.ModuleList())
    if count > len(layers):
        raise InputError(f"--freeze-layers {count}: the model has {len(layers)} separate layers")
    embeddings = getattr(model.base_model, "embeddings", model.get_input_embeddings())
    for module in (embeddings, *layers[:count]):
        module.requires_grad_(False)
