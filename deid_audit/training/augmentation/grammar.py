"""A small grammar for writing notes. Its rules are the files in `data/`.

`[name]` starts a rule, and each line under it is one way to write it, as a template. A slot is
another rule, a word list, or something that `slots.py` makes up.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from random import Random

from deid_audit.surrogates import Nodes, Text, expand, fix_wording, parse, read_lists

_PACKAGE = "deid_audit.training.augmentation"
_FILES = ("identifiers.txt", "clinical.txt", "fields.txt")


@cache
def rules() -> Mapping[str, tuple[str, ...]]:
    """The lines of each rule, and the entries of each word list."""
    found = dict(read_lists(_PACKAGE, "words"))
    for file in _FILES:
        text = (files(_PACKAGE) / "data" / file).read_text(encoding="utf-8")
        _, *sections = re.split(r"^\[(\w+)\]$", text, flags=re.MULTILINE)
        for name, lines in zip(sections[::2], sections[1::2], strict=True):
            found[name] = tuple(filter(None, lines.splitlines()))
    return found


class Grammar:
    """Writes templates for one patient. `fill` gives each slot that is not a rule."""

    def __init__(self, rng: Random, fill: Callable[[str], Text], *, female: bool) -> None:
        self._rng, self._fill, self._female = rng, fill, female

    def write(self, line: str) -> list[Text]:
        return self.filled(self.wording(line))

    def wording(self, line: str) -> Nodes:
        """Make a line's choices, and leave its slots open."""
        return fix_wording(parse(line), self._rng, female=self._female)

    def filled(self, wording: Nodes) -> list[Text]:
        return expand(wording, self._rng, self._slot)

    def line_of(self, rule: str) -> str:
        return self._rng.choice(rules()[rule])

    def _slot(self, name: str) -> list[Text]:
        return self.write(self.line_of(name)) if name in rules() else [self._fill(name)]
