"""`builtin`, and the folders that `train --model fast` writes."""

from collections.abc import Sequence
from pathlib import Path

from deid_audit.anonymizers.base import Scored, ScoringAdapter
from deid_audit.anonymizers.fast.storage import read_tagger
from deid_audit.anonymizers.repair import repair

BUILTIN_FOLDER = Path(__file__).with_name("builtin")


class FastAnonymizer(ScoringAdapter):
    def __init__(self, spec: str, folder: Path) -> None:
        self._tagger, digest = read_tagger(folder)
        super().__init__(folder.resolve().name, spec, f"fast tagger, {digest}")

    @property
    def labels(self) -> tuple[str, ...]:
        return self._tagger.labels

    def _score(self, texts: Sequence[str]) -> list[Scored]:
        return [self._score_one(text) for text in texts]

    def _score_one(self, text: str) -> Scored:
        copy = repair(text)
        return copy.scored_back(self._tagger.score(copy.text, self.threshold), self.threshold)


def load_builtin() -> FastAnonymizer:
    return FastAnonymizer("builtin", BUILTIN_FOLDER)
