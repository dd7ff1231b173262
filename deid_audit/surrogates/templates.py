"""The template language of probes, augmentation and our own corpora.

    {name}                 a slot, which the caller fills. {Name} gets a capital, {NAME} all.
    {masculine|feminine}   the words that agree with the patient
    [LABEL words]          an identifier; also [LABEL {masculine|feminine}]
    {{  }}  [[             a brace or a bracket
    {?|one|other|}         one of two or more options, which may be empty or hold any markup
    {?child|then|else}     the first option if the condition holds, else one of the others
    {60..90} {36,1..36,9}  a number in that range

The first four are public, as a probe's templates. So new markup has to be an error in those.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import TypeVar

from deid_audit.core import Span
from deid_audit.identifiers import Agreement


@dataclass(frozen=True, slots=True)
class Text:
    """A stretch of a template or a note. With a label it is an identifier."""

    text: str = field(repr=False)
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Placeholder:
    """A slot, with its name as it is written."""

    name: str


@dataclass(frozen=True, slots=True)
class Range:
    low: str
    high: str


@dataclass(frozen=True, slots=True)
class Choice:
    options: "tuple[Nodes, ...]"
    condition: str = ""


Node = Text | Agreement | Placeholder | Range | Choice
Nodes = Sequence[Node]
Item = TypeVar("Item", bound=Node)

_AGREEMENT = re.compile(r"\{([^{}|\n]*)\|([^{}|\n]*)\}")
_MARKS = (
    rf"(?P<agreement>{_AGREEMENT.pattern})"
    r"|\{\?(?P<condition>\w*)\|"
    r"|\{(?P<low>\d+(?:,\d)?)\.\.(?P<high>\d+(?:,\d)?)\}"
    r"|\{(?P<name>[^{}|\n]+)\}"
    r"|\[(?P<label>[A-Z_]{3,}) (?P<words>[^\]\n]+)\]"
)
_MARK = re.compile(r"(?P<doubled>\{\{|\[\[|\}\})|" + _MARKS + "|[{}]")
# Within a choice a bar ends an option, and each `}` closes something.
_MARK_IN_CHOICE = re.compile(r"(?P<doubled>\{\{|\[\[)|" + _MARKS + "|[{}|]")


@lru_cache(maxsize=4096)
def parse(source: str) -> Nodes:
    """Parse a template of our own. A user's goes through `scan`, for errors in their terms."""
    nodes = []
    for offset, node in scan(source):
        if node is None:
            raise ValueError(f"malformed markup at offset {offset}")
        nodes.append(node)
    return tuple(nodes)


def scan(source: str) -> Iterator[tuple[int, Node | None]]:
    """Yield each outermost node with its offset. None stands for malformed markup."""
    position = 0
    while mark := _MARK.search(source, position):
        if mark.start() > position:
            yield position, Text(source[position : mark.start()])
        node, position = _read_mark(mark)
        yield mark.start(), node
    if position < len(source):
        yield position, Text(source[position:])


def _read_mark(mark: re.Match[str]) -> tuple[Node | None, int]:
    """Return the node that starts at a mark, and where it ends."""
    if mark["condition"] is not None:
        return _read_choice(mark)
    node: Node | None = None
    if mark["doubled"]:
        node = Text(mark[0][0])
    elif mark["name"]:
        node = Placeholder(mark["name"])
    elif mark["low"]:
        node = Range(mark["low"], mark["high"])
    elif forms := _AGREEMENT.fullmatch(mark["agreement"] or mark["words"] or ""):
        node = Agreement(forms[1], forms[2], mark["label"])
    elif mark["label"] and "{" not in mark["words"]:
        node = Text(mark["words"], mark["label"])
    return node, mark.end()


def _read_choice(opening: re.Match[str]) -> tuple[Choice | None, int]:
    source, position = opening.string, opening.end()
    options: list[list[Node]] = [[]]
    while mark := _MARK_IN_CHOICE.search(source, position):
        if mark.start() > position:
            options[-1].append(Text(source[position : mark.start()]))
        if mark[0] == "}":
            return Choice(tuple(map(tuple, options)), opening["condition"]), mark.end()
        node, position = _read_mark(mark)
        if mark[0] == "|":
            options.append([])
        elif node is None:
            break
        else:
            options[-1].append(node)
    return None, position


def expand(
    nodes: Nodes,
    rng: Random,
    fill: Callable[[str], Sequence[Text]],
    holds: Callable[[str], bool] = lambda _: False,
) -> list[Text]:
    """Draw one reading of a template, from left to right.

    `fill` gives a slot's text, by its name in lower case. `holds` answers conditions, and
    `female` for an agreement.
    """
    parts: list[Text] = []
    for node in nodes:
        match node:
            case Text(text):
                parts += [node] if text else []
            case Placeholder(name):
                parts += _cased_like(name, fill(name.lower()))
            case Agreement(male, female, label):
                parts.append(Text(female if holds("female") else male, label))
            case Range(low, high):
                number = rng.randint(int(low.replace(",", "")), int(high.replace(",", "")))
                parts.append(Text(f"{number // 10},{number % 10}" if "," in low else str(number)))
            case Choice(options, ""):
                parts += expand(rng.choice(options), rng, fill, holds)
            case Choice((then, *others), condition):
                if holds(condition):
                    parts += expand(then, rng, fill, holds)
                elif any(others):
                    parts += expand(rng.choice(others), rng, fill, holds)
    return parts


def expand_text(source: str, rng: Random, fill: Callable[[str], str]) -> str:
    """Draw one reading of a template that marks no identifier."""
    return "".join(part.text for part in expand(parse(source), rng, lambda x: [Text(fill(x))]))


def _cased_like(name: str, parts: Sequence[Text]) -> Sequence[Text]:
    if name.isupper():
        return [Text(part.text.upper(), part.label) for part in parts]
    return capitalized(parts) if name[0].isupper() else parts


def capitalized(parts: Sequence[Text]) -> list[Text]:
    """Put the first letter in upper case, and leave the rest."""
    first, *rest = parts
    return [Text(first.text[:1].upper() + first.text[1:], first.label), *rest]


def fix_wording(nodes: Nodes, rng: Random, *, female: bool) -> Nodes:
    """Make every choice and agreement of a template without conditions; slots stay open.

    The result can be expanded many times in the same words, as the rows of a table are.
    """
    while _has_choice(nodes):
        nodes = _choose_innermost(nodes, rng)
    return merge_text(
        Text(node.female if female else node.male, node.label)
        if isinstance(node, Agreement)
        else node
        for node in nodes
    )


def _has_choice(nodes: Nodes) -> bool:
    return Choice in map(type, nodes)


def _choose_innermost(nodes: Nodes, rng: Random) -> Nodes:
    # `builtin` was trained on draws in this order, those of options not taken included.
    chosen: list[Node] = []
    for node in nodes:
        if not isinstance(node, Choice):
            chosen.append(node)
        elif any(map(_has_choice, node.options)):
            chosen.append(Choice(tuple(_choose_innermost(each, rng) for each in node.options)))
        else:
            chosen += rng.choice(node.options)
    return chosen


def merge_text(nodes: Iterable[Item | Text]) -> list[Item | Text]:
    """Join each run of unlabelled text into one."""
    merged: list[Item | Text] = []
    for node in nodes:
        last = merged[-1] if merged else None
        if isinstance(node, Text) and isinstance(last, Text) and not (node.label or last.label):
            merged[-1] = Text(last.text + node.text)
        else:
            merged.append(node)
    return merged


def text_and_spans(parts: Iterable[Text]) -> tuple[str, list[Span]]:
    """Join parts into a note's text, with a span for each identifier."""
    texts, spans, position = [], [], 0
    for part in parts:
        if part.label is not None and part.text:
            spans.append(Span(position, position + len(part.text), part.label))
        texts.append(part.text)
        position += len(part.text)
    return "".join(texts), spans
