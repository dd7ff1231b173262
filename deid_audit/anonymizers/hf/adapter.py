"""`hf:NAME_OR_PATH` and `hf-first:NAME_OR_PATH`: any Hugging Face token-classification model."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from deid_audit.anonymizers.base import Scored, ScoringAdapter
from deid_audit.anonymizers.hf.decoding import OUTSIDE, parse_tag
from deid_audit.anonymizers.hf.opening import best_device, open_model
from deid_audit.anonymizers.hf.pieces import Splitter
from deid_audit.anonymizers.hf.tagger import Tagger
from deid_audit.core import InputError, listing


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
        model = opened.model.to(best_device()).eval()
        self._tagger = Tagger(
            model, Splitter(opened.tokenizer), opened.longest_window, by_first_piece=by_first_piece
        )
        described = f"{opened.revision}, transformers {version('transformers')}"
        short = Path(name).expanduser().resolve().name
        super().__init__(f"{short}-first" if by_first_piece else short, spec, described)

    def _score(self, texts: Sequence[str]) -> list[Scored]:
        return self._tagger.score(texts, self.threshold)
