"""A small grammar for writing notes. Its rules and word lists are the files in `data/`.

    [name]            starts a rule; each line under it is one way to write it, as a template
    [name: subkind]   a rule that writes one identifier
    3× line           a line that is drawn three times as often
    ¶                 a line end within a line

`surrogates/templates.py` explains templates. A slot is another rule, a word list, or something
that `slots.py` makes up, such as `{=##?}` by `from_pattern`. A rule may widen the slot of its own
name, which it then calls `{drawn_name}`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from random import Random

from deid_audit.surrogates import Nodes, Text, expand, fix_wording, parse, read_lists

_PACKAGE = "deid_audit.training.augmentation"
_LISTS = ("words", "eponyms", "products", "shorthand", "jobs", "names", "places", "traits")
_FILES = (
    *("identifiers.txt", "spans.txt", "prose.txt", "news.txt", "languages.txt", "fields.txt"),
    *("clinical.txt", "figures.txt", "referrals.txt"),
)
_HEADING = re.compile(r"^\[(\w+)(?:: ([a-z ]+))?\]$", flags=re.MULTILINE)
_WEIGHT = re.compile(r"(\d+)× ")


@cache
def rules() -> Mapping[str, tuple[str, ...]]:
    """The lines of each rule, and the entries of each word list."""
    lists = [each for file in _LISTS for each in read_lists(_PACKAGE, file).items()]
    found: dict[str, tuple[str, ...]] = {}
    for name, lines in (*lists, *((name, _lines(body)) for name, _, body in _sections())):
        if name in found:
            raise ValueError(f"the grammar defines '{name}' twice")
        found[name] = lines
    return found


@cache
def _subkinds() -> Mapping[str, str]:
    return {name: subkind for name, subkind, _ in _sections() if subkind}


def _sections() -> Iterator[tuple[str, str | None, str]]:
    """Yield each rule's name, subkind and text."""
    for file in _FILES:
        text = (files(_PACKAGE) / "data" / file).read_text(encoding="utf-8")
        _, *found = _HEADING.split(text)
        yield from zip(found[::3], found[1::3], found[2::3], strict=True)


def _lines(body: str) -> tuple[str, ...]:
    lines = []
    for line in filter(None, body.splitlines()):
        weight = _WEIGHT.match(line)
        times, start = (int(weight[1]), weight.end()) if weight else (1, 0)
        lines += [line[start:].replace("¶", "\n")] * times
    return tuple(lines)


def _contracted(parts: list[Text]) -> list[Text]:
    """Write `del` and `al` where a slot that starts with `el` follows `de` or `a`."""
    for place in range(1, len(parts)):
        before, after = parts[place - 1], parts[place]
        if after.text.startswith("el ") and not after.label:
            # The space may be a part of its own.
            start = place - 2 if before.text == " " and place > 1 else place - 1
            text = "".join(part.text for part in parts[start:place])
            if not parts[start].label and f" {text}".endswith((" de ", " a ")):
                joined = Text(text[:-1] + after.text[1:])
                return _contracted([*parts[:start], joined, *parts[place + 1 :]])
    return parts


class Grammar:
    """Writes templates for one patient. `fill` gives each slot that is not a rule."""

    def __init__(self, rng: Random, fill: Callable[[str], Text], *, female: bool) -> None:
        self._rng, self._fill, self._female = rng, fill, female

    def write(self, line: str) -> list[Text]:
        if "{" not in line and "[" not in line:
            return [Text(line)]
        return _contracted(expand(parse(line), self._rng, self._slot, lambda _: self._female))

    def wording(self, line: str) -> Nodes:
        """Make a line's choices, and leave its slots open."""
        return fix_wording(parse(line), self._rng, female=self._female)

    def filled(self, wording: Nodes) -> list[Text]:
        return expand(wording, self._rng, self._slot)

    def line_of(self, rule: str) -> str:
        return self._rng.choice(rules()[rule])

    def _slot(self, name: str) -> list[Text]:
        if name not in rules():
            return [self._fill(name.removeprefix("drawn_"))]
        parts = self.write(self.line_of(name))
        if subkind := _subkinds().get(name):
            return [Text("".join(part.text for part in parts), subkind)]
        return parts
