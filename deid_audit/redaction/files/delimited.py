"""The notes of a CSV or TSV table. Every other cell keeps its very characters, quotes included."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from deid_audit.formats import check_found, is_header
from deid_audit.io import delimited_rows, read_lines, sniff_delimiter
from deid_audit.redaction.files.base import Row, Slot, StreamedFile, Texts
from deid_audit.redaction.files.layout import TableLayout


class DelimitedFile(StreamedFile):
    def _parts(self) -> Iterator[Slot | str]:
        delimiter, padded = sniff_delimiter(self.path, partial(is_header, wanted=self._wanted))
        lines = read_lines(self.path, keep_ends=True)
        layout = TableLayout(self.path, self._wanted, self._leftovers)
        previous = 0
        yield self._bom()
        for line, cells in delimited_rows(self.path, delimiter, padded):
            stored = "".join(islice(lines, line - previous))
            previous = line
            if not layout.holds_note(cells):
                yield stored
                continue
            layout.check_width(cells, line)
            row = layout.row(cells, line)
            yield Slot(row, partial(self._stored, layout, row, stored, cells, delimiter, padded))
        # An empty file lacks notes, not a column.
        if previous:
            choices = list(filter(None, layout.header)) or layout.fullest_title
            check_found(layout.keys.values(), self._wanted, str(self.path), choices)

    def _stored(
        self,
        layout: TableLayout,
        row: Row,
        stored: str,
        cells: Sequence[str],
        delimiter: str,
        padded: bool,
        texts: Texts,
    ) -> str:
        hidden = self._leftovers.compare(row.texts, texts)
        parts, position = [], 0
        for index, (start, end) in enumerate(_extents(stored, cells, padded)):
            cell = stored[start:end]
            key = layout.keys.get(index)
            text = layout.copied(index, cells[index], hidden) if key is None else texts[key]
            if text != cells[index]:
                cell = text and _cell(text, delimiter=delimiter, quoted=cell.startswith('"'))
            parts += [stored[position:start], cell]
            position = end
        return "".join(parts) + stored[position:]


def _extents(row: str, cells: Sequence[str], padded: bool) -> Iterator[tuple[int, int]]:
    """Where each parsed cell lies in the row as it is stored."""
    start = 0
    for cell in cells:
        while padded and row.startswith(" ", start):
            start += 1
        quotes = cell.count('"') + 2 if row.startswith('"', start) else 0
        yield start, (end := start + len(cell) + quotes)
        start = end + 1


def _cell(text: str, *, delimiter: str, quoted: bool) -> str:
    if quoted or any(each in text for each in (delimiter, "\r", "\n")):
        return '"' + text.replace('"', '""') + '"'
    return text
