"""`rules`: patterns only. A baseline that finds no name, place or age."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version

from deid_audit.anonymizers.base import LiveAdapter
from deid_audit.anonymizers.patterns import find_patterns
from deid_audit.core import Span


class Rules(LiveAdapter):
    def __init__(self) -> None:
        packages = ("deid-audit", "python-stdnum", "phonenumbers")
        super().__init__("rules", "rules", ", ".join(f"{p} {version(p)}" for p in packages))

    def _find(self, texts: Sequence[str]) -> Iterable[list[Span]]:
        return map(find_patterns, texts)
