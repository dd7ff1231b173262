"""Form fields laid out in many ways: lists, columns, tables and exports."""

from collections.abc import Callable, Iterable
from random import Random

from deid_audit.core import folded
from deid_audit.surrogates import Nodes, Text, capitalized, parse
from deid_audit.training.augmentation.grammar import Grammar

Parts = list[Text]

# Between a field's name and its value.
_JOINS = (
    *[": "] * 9,
    ":",
    " : ",
    ":\t",
    "\t",
    " ",
    "   ",
    " = ",
    "=",
    " - ",
    "...... ",
    ":\n",
    "\n",
)
# Between one field and the next.
_BREAKS = (*["\n"] * 6, ".\n", "    ", "\t", " | ", "; ", ", ", " ", " / ", ". ", "\n- ", "\n* ")
_EXPORTS = (
    ('"{}": "', '",\n'),
    ('"{}":"', '",'),
    ("{}.......", "     "),
    ("<{}>", "</{}>\n"),
    ("**{}:** ", "\n"),
    ("| {} | ", " |\n"),
    ("[{}] ", " "),
    ("{}: ___", "___  "),
)
_COLUMNS = (" | ", " | ", "|", "\t", "\t", ";", "   ", ",")


class Forms:
    """Writes one form. `usable` says whether the corpus labels every identifier in some parts."""

    def __init__(self, rng: Random, grammar: Grammar, usable: Callable[[Parts], bool]) -> None:
        self._rng, self._grammar, self._usable = rng, grammar, usable
        self._in_capitals = rng.choice((False, False, False, True))

    def write(self) -> Parts:
        layouts = {
            self._listed: 11,
            self._table: 5,
            self._exported: 3,
            self._run_together: 3,
            self._results: 1,
            self._message: 0.5,
        }
        return self._rng.choices(list(layouts), list(layouts.values()))[0]()

    def _run_together(self) -> Parts:
        """Fields as the sentences of a paragraph."""
        join, between = (
            self._rng.choice((": ", ": ", ":")),
            self._rng.choice((". ", ". ", ".", " ")),
        )
        parts = []
        for name, value in self._fields(self._rng.randint(5, 12)):
            parts += [*self._name(name), Text(join), *self._grammar.filled(value), Text(between)]
        return parts

    def _listed(self) -> Parts:
        join, between = self._rng.choice(_JOINS), self._rng.choice(_BREAKS)
        parts = []
        numbered = self._rng.random() < 0.08
        for number, (name, value) in enumerate(self._fields(self._rng.randint(3, 10)), start=1):
            parts += [Text(f"{number}. ")] if numbered else []
            end = "\n" if "\n" in join or self._rng.random() < 0.3 else between
            parts += [*self._name(name), Text(join), *self._grammar.filled(value), Text(end)]
        return parts

    def _exported(self) -> Parts:
        before, after = self._rng.choice(_EXPORTS)
        parts = []
        for name, value in self._fields(self._rng.randint(3, 7)):
            written = self._name(name)
            if any(part.label for part in written):
                continue
            key = "".join(part.text for part in written)
            key = "_".join(folded(key).replace(".", "").split()) if before[0] in '"<' else key
            parts += [
                Text(before.format(key)),
                *self._grammar.filled(value),
                Text(after.format(key)),
            ]
        return parts

    def _table(self) -> Parts:
        rng = self._rng
        fields, between = self._fields(rng.randint(3, 6)), rng.choice(_COLUMNS)
        framed = between == " | " and rng.random() < 0.6

        def row(cells: Iterable[Parts]) -> Parts:
            joined = [part for cell in cells for part in (Text(between), *cell)][1:]
            return [Text("| "), *joined, Text(" |\n")] if framed else [*joined, Text("\n")]

        parts = row(self._name(name) for name, _ in fields) if rng.random() < 0.85 else []
        if parts and rng.random() < 0.3:
            parts.append(Text("|---" * len(fields) + "|\n" if framed else "-" * 12 + "\n"))
        for _ in range(rng.randint(1, 4)):
            parts += row(self._grammar.filled(value) for _, value in fields)
        return parts

    def _results(self) -> Parts:
        join = self._rng.choice(("\t", "   ", ": ", " | ", " "))
        lines = (self._grammar.line_of("lab_field").replace(" = ", join) for _ in range(5))
        return self._grammar.write("\n".join(lines) + "\n")

    def _message(self) -> Parts:
        """A segment of an HL7 message. Its bars are written as `!`, since `|` marks a choice."""
        parts = self._grammar.write("{segment}\n")
        return [Text(part.text.replace("!", "|"), part.label) for part in parts]

    def _fields(self, count: int) -> list[tuple[Nodes, Nodes]]:
        """Draw fields' names and values, with their slots still open."""
        rules = self._rng.choices(("identifying_field", "plain_field"), (2, 1), k=count - 1)
        rules.insert(self._rng.choice((0, 0, 1, count // 2)), "name_field")
        fields = []
        for rule in rules:
            line = self._grammar.line_of(rule)
            while " = " not in line:
                line = self._grammar.line_of(line.strip("{}"))
            wording = self._grammar.wording(line)
            name, value = _name_and_value(wording)
            if self._usable(self._grammar.filled(wording)):
                # Now and then a name that says nothing, as in a form that we have never seen.
                fields.append((parse("{Word}") if self._rng.random() < 0.04 else name, value))
        return fields

    def _name(self, name: Nodes) -> Parts:
        parts = self._grammar.filled(name)
        if self._in_capitals:
            return [Text(part.text.upper(), part.label) for part in parts]
        return capitalized(parts)


def _name_and_value(field: Nodes) -> tuple[Nodes, Nodes]:
    for place, node in enumerate(field):
        if isinstance(node, Text) and " = " in node.text:
            before, _, after = node.text.partition(" = ")
            return [*field[:place], Text(before)], [Text(after), *field[place + 1 :]]
    raise ValueError("a field is written as 'name = value'")
