"""A preview in the terminal. Brackets tell the kinds apart where there is no colour."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from deid_audit.cli.summaries.layout import plain
from deid_audit.core import UNKNOWN
from deid_audit.redaction import MarkedNote, Outcome, Piece, Preview
from deid_audit.report import (
    count,
    kind_names,
    left_out_sentences,
    names,
    say,
    totals_sentence,
    words_title,
)

_BRACKETS = {
    Outcome.LEAKED: ("<<", ">>"),
    Outcome.WRONG: ("{", "}"),
    Outcome.HIDDEN: ("[", "]"),
    Outcome.OTHER: ("{", "}"),
}
_STYLES = {
    Outcome.LEAKED: "bold reverse red",
    Outcome.WRONG: "underline yellow",
    Outcome.HIDDEN: "cyan",
    Outcome.OTHER: "dim",
}
_MOST_WORDS, _MOST_WORDS_OF_A_GROUP = 10, 5


def print_preview(preview: Preview, *, by_group: bool = False) -> None:
    """Print the notes, and then the commonest words: of all, and with `by_group` of each group."""
    console = Console(highlight=False)
    kinds = kind_names(preview)
    legend = (plain(name.join(_BRACKETS[kind]), _STYLES[kind]) for kind, name in kinds.items())
    console.print(plain(say("This preview holds patient text."), "bold"), *legend, sep="  ")
    for each in preview.notes:
        console.print()
        console.print(plain(each.note.id, "bold"), plain(_groups(preview, each)), sep="  ")
        for kind, name in kinds.items():
            labels = Counter(mark.label for mark in each.marks if mark.kind is kind)
            if labels and kind in preview.words:
                listed = ", ".join(f"{label} {count(n)}" for label, n in labels.most_common())
                console.print(plain(f"{name}: {listed}"))
        console.print(_sides(each, preview))
    if lines := list(_word_lines(preview, by_group)):
        console.print(plain(words_title(preview), "bold"), *map(plain, lines), sep="\n", end="\n\n")
    for sentence in (totals_sentence(preview), *left_out_sentences(preview)):
        console.print(plain(sentence))


def _word_lines(preview: Preview, by_group: bool) -> Iterator[str]:
    kinds = kind_names(preview)
    for kind, table in preview.words.items():
        if words := table.commonest(_MOST_WORDS):
            yield f"{kinds[kind]}: {_with_counts(words)}"
        is_split = by_group and kind is not Outcome.OTHER
        for place, grouping in enumerate(preview.groupings if is_split else ()):
            for group in (*grouping.groups, UNKNOWN):
                if words := table.commonest(_MOST_WORDS_OF_A_GROUP, (place, group)):
                    yield f"  {names.equation(grouping.attribute, group)}: {_with_counts(words)}"


def _with_counts(words: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{word} ({count(tokens)})" for word, tokens in words)


def _groups(preview: Preview, marked: MarkedNote) -> str:
    return "; ".join(
        f"{names.attribute(g.attribute)}: {names.group(g.attribute, g.of_note[marked.index])}"
        for g in preview.groupings
    )


def _sides(marked: MarkedNote, preview: Preview) -> Table:
    table = Table(box=box.MINIMAL, expand=True, pad_edge=False, show_edge=False)
    for heading in (say("Original"), say("Redacted")):
        table.add_column(plain(heading), ratio=1, overflow="fold")
    for line in marked.lines(preview.style):
        redacted = (_shown(piece.redacted, piece) for piece in line)
        table.add_row(_bracketed(line), Text().join(redacted))
    return table


def _bracketed(line: Sequence[Piece]) -> Text:
    text = Text()
    for index, piece in enumerate(line):
        shown = piece.original
        if piece.mark:
            opening, closing = _BRACKETS[piece.mark.kind]
            goes_on = index + 2 < len(line) and line[index + 2].continues
            shown = ("" if piece.continues else opening) + shown + ("" if goes_on else closing)
        text += _shown(shown, piece)
    return text


def _shown(text: str, piece: Piece) -> Text:
    spaced = text.replace("\t", " ").replace("\r\n", " ").replace("\n", " ")
    return plain(spaced, _STYLES[piece.mark.kind] if piece.mark else "")
