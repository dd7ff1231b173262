"""Opening a model from a folder or the hub, quietly and without running its code."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer
from transformers.utils import logging
from transformers.utils.hub import cached_file

from deid_audit.anonymizers.base import path_digest
from deid_audit.core import InputError

# For a model that states no limit.
_USUAL_WINDOW = 512
_NO_LIMIT = 1_000_000


@dataclass(frozen=True, repr=False)
class Opened:
    model: Any
    tokenizer: Any
    # The hub's commit, or the folder's digest.
    revision: str
    # Parameters that the files lacked, so that they hold random numbers.
    random_weights: list[str]

    @property
    def longest_window(self) -> int:
        positions = getattr(self.model.config, "max_position_embeddings", None) or _NO_LIMIT
        embeddings = getattr(self.model.base_model, "embeddings", None)
        padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        if padding is not None:
            # RoBERTa and its kin count positions from after the padding's.
            positions -= padding + 1
        limits = (positions, self.tokenizer.model_max_length)
        return int(min((each for each in limits if 0 < each < _NO_LIMIT), default=_USUAL_WINDOW))


def open_model(spec: str, name: str, **overrides: Any) -> Opened:
    folder = Path(name).expanduser()
    if folder.is_dir():
        name = str(folder)
    elif folder.exists() or name.startswith((".", "/", "~")) or name.count("/") > 1:
        raise InputError(f"{spec}: {name} is not a folder")
    try:
        with quietly():
            model, report = AutoModelForTokenClassification.from_pretrained(
                name,
                trust_remote_code=False,
                weights_only=True,
                dtype=torch.float32,
                output_loading_info=True,
                **overrides,
            )
            tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            revision = path_digest(folder) if folder.is_dir() else _commit(name)
    except Exception as error:
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(f"{spec}: not a Hugging Face encoder that loads ({reason})") from None
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError(f"{spec}: its tokenizer gives no offsets; it needs a tokenizer.json")
    # Without its files a tokenizer still loads, and reads every word as unknown.
    if not set(tokenizer.get_vocab()) - set(tokenizer.all_special_tokens) - {"▁"}:
        raise InputError(f"{spec}: the tokenizer's files are missing")
    mismatched = [key for key, *_ in report["mismatched_keys"]]
    return Opened(model, tokenizer, revision, sorted([*report["missing_keys"], *mismatched]))


def _commit(name: str) -> str:
    config = cached_file(name, "config.json", local_files_only=True)
    return f"revision {Path(str(config)).parent.name}"


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the library's load reports and progress bars."""
    library: Any = logging
    verbosity, had_bars = library.get_verbosity(), library.is_progress_bar_enabled()
    library.set_verbosity_error()
    library.disable_progress_bar()
    try:
        yield
    finally:
        library.set_verbosity(verbosity)
        if had_bars:
            library.enable_progress_bar()
