"""`builtin`, and the folders that `train --model fast` writes."""

from collections.abc import Sequence
from pathlib import Path

from deid_audit.anonymizers.base import Scored, ScoringAdapter
from deid_audit.anonymizers.fast.repaired_scores import scored_back
from deid_audit.anonymizers.fast.storage import read_tagger
from deid_audit.repair import repair

BUILTIN_FOLDER = Path(__file__).with_name("builtin")


class FastAnonymizer(ScoringAdapter):
    def __init__(self, spec: str, folder: Path) -> None:
        self._tagger, digest = read_tagger(folder)
        super().__init__(folder.resolve().name, spec, f"fast tagger, {digest}")

    @property
    def labels(self) -> tuple[str, ...]:
        return self._tagger.labels

    def _score(self, texts: Sequence[str]) -> list[Scored]:
        copies = [repair(text) for text in texts]
        found = self._tagger.score_all((copy.text for copy in copies), self.threshold)
        return [
            scored_back(copy, scored, self.threshold)
            for copy, scored in zip(copies, found, strict=True)
        ]


def load_builtin() -> FastAnonymizer:
    return FastAnonymizer("builtin", BUILTIN_FOLDER)
