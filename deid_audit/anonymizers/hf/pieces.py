"""From a text of any length to a model's pieces, and from pieces to windows that fit it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer, normalizers

from deid_audit.io import encodable

Integers = NDArray[np.int64]


@dataclass(frozen=True, repr=False)
class Pieces:
    """Vocabulary ids, and where in the text each piece starts and ends."""

    ids: Integers
    starts: Integers
    ends: Integers


class Splitter:
    """Uses a tokenizer without its truncation and padding, which drop or add pieces."""

    def __init__(self, tokenizer: Any) -> None:
        backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        backend.no_truncation()
        backend.no_padding()
        # "[SEP]" in a note is text, and an accent means the same composed or not.
        backend.encode_special_tokens = True
        own = [] if backend.normalizer is None else [backend.normalizer]
        backend.normalizer = normalizers.Sequence([normalizers.NFC(), *own])
        self._backend = backend
        self._padding = tokenizer.pad_token_id or 0

        framed = backend.encode("a")
        inner = [at for at, special in enumerate(framed.special_tokens_mask) if not special]
        self._opening: list[int] = framed.ids[: inner[0]]
        self._closing: list[int] = framed.ids[inner[-1] + 1 :]
        self.first_position = len(self._opening)
        self.special_count = len(self._opening) + len(self._closing)

    def split(self, text: str) -> Pieces:
        encoding = self._backend.encode(encodable(text), add_special_tokens=False)
        offsets, words = encoding.offsets, encoding.word_ids
        for at in reversed(range(len(offsets))):
            start, end = offsets[at]
            if visible := text[start:end].lstrip():
                offsets[at] = (end - len(visible), end)
            elif at + 1 < len(offsets) and words[at] == words[at + 1]:
                # A bare word-start marker is the first piece of its word, and carries its tag.
                offsets[at] = offsets[at + 1]
        starts, ends = np.array(offsets, dtype=np.int64).reshape(-1, 2).T
        return Pieces(np.array(encoding.ids, dtype=np.int64), starts, ends)

    def inputs(self, rows: Sequence[Integers], device: torch.device) -> dict[str, torch.Tensor]:
        """A padded batch. A row's own pieces begin at `first_position`."""
        shape = (len(rows), max(map(len, rows)) + self.special_count)
        ids = torch.full(shape, self._padding, dtype=torch.long)
        mask = torch.zeros(shape, dtype=torch.long)
        for at, row in enumerate(rows):
            framed = [*self._opening, *row.tolist(), *self._closing]
            ids[at, : len(framed)] = torch.tensor(framed)
            mask[at, : len(framed)] = 1
        return {"input_ids": ids.to(device), "attention_mask": mask.to(device)}


def windows(length: int, size: int, overlap: int) -> list[slice]:
    """The fewest windows of at most `size` that overlap by `overlap`, about equally long."""
    if length <= size:
        return [slice(0, length)] if length else []
    count = math.ceil((length - overlap) / (size - overlap))
    starts = [(length - overlap) * index // count for index in range(count + 1)]
    return [slice(starts[index], starts[index + 1] + overlap) for index in range(count)]
