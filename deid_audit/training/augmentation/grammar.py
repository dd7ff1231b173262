"""A small grammar for writing notes. Its rules are the files in `data/`.

`[name]` starts a rule, and each line under it is one way to write it. In a line:

- `{a|b|}` is one of the choices, which may nest or be empty;
- `<name>` is a rule or a word list, `<NAME>` an identifier and `<1-20>` a number;
- `@` is `o` or `a`, and `el~la` the first or second word, by the patient's sex.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple

from deid_audit.surrogates import read_lists

_PACKAGE = "deid_audit.training.augmentation"
_FILES = ("identifiers.txt", "clinical.txt", "fields.txt")
_INNERMOST_CHOICE = re.compile(r"\{([^{}]*)\}")
_REFERENCE = re.compile(r"<(\w+|\d+-\d+)>")
_BY_SEX = re.compile(r"([\w.]+)~([\w.]+)")


class Part(NamedTuple):
    """A stretch of a note. An identifier has a label: its kind at first, the corpus's later."""

    text: str
    label: str | None = None


@cache
def rules() -> Mapping[str, tuple[str, ...]]:
    found = dict(read_lists(_PACKAGE, "words"))
    for file in _FILES:
        text = (files(_PACKAGE) / "data" / file).read_text(encoding="utf-8")
        _, *sections = re.split(r"^\[(\w+)\]$", text, flags=re.MULTILINE)
        for name, lines in zip(sections[::2], sections[1::2], strict=True):
            found[name] = tuple(filter(None, lines.splitlines()))
    return found


class Grammar:
    """`fill` writes whatever a line refers to that is neither a rule nor a number."""

    def __init__(self, rng: Random, fill: Callable[[str], Part], *, female: bool) -> None:
        self._rng, self._fill, self._female = rng, fill, female

    def write(self, line: str) -> list[Part]:
        parts: list[Part] = []
        for index, item in enumerate(_REFERENCE.split(self.chosen(line))):
            if index % 2 == 0:
                parts += [Part(item)] if item else []
            elif item in rules():
                parts += self.write(self.line_of(item))
            elif "-" in item:
                parts.append(Part(str(self._rng.randint(*map(int, item.split("-"))))))
            else:
                parts.append(self._fill(item))
        return parts

    def line_of(self, rule: str) -> str:
        return self._rng.choice(rules()[rule])

    def chosen(self, line: str) -> str:
        """With every choice made and its references still open."""
        while "{" in line:
            line = _INNERMOST_CHOICE.sub(lambda match: self._rng.choice(match[1].split("|")), line)
        if "~" in line:
            line = _BY_SEX.sub(r"\2" if self._female else r"\1", line)
        return line.replace("@", "a" if self._female else "o")
