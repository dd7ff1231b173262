"""Texts as vectors, by a Hugging Face encoder."""

from collections.abc import Sequence

import numpy as np
import torch

from deid_audit.anonymizers.hf.opening import best_device, open_model
from deid_audit.io import encodable
from deid_audit.metrics import Floats

_TEXTS_AT_ONCE = 32


@torch.inference_mode()
def encode(spec: str, texts: Sequence[str]) -> Floats:
    """The mean of the last layer over each text's tokens."""
    opened, device = open_model(spec, spec.removeprefix("hf:")), best_device()
    model = opened.model.base_model.to(device).eval()
    # Texts of like length waste no work on padding.
    order = np.argsort([len(text) for text in texts], kind="stable")
    means = []
    for first in range(0, len(order), _TEXTS_AT_ONCE):
        batch = opened.tokenizer(
            [encodable(texts[index]) for index in order[first : first + _TEXTS_AT_ONCE]],
            padding=True,
            truncation=True,
            max_length=opened.longest_window,
            return_tensors="pt",
        ).to(device)
        mask = batch["attention_mask"].unsqueeze(-1)
        total = (model(**batch).last_hidden_state * mask).sum(dim=1)
        means.append((total / mask.sum(dim=1).clamp(min=1)).cpu().numpy())
    return np.concatenate(means).astype(np.float64)[np.argsort(order)]
