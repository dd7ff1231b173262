"""Reading a long note in overlapping windows, so that memory does not grow with its length."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from deid_audit.anonymizers.base import Scored
from deid_audit.anonymizers.fast.crf import STRETCH
from deid_audit.anonymizers.fast.layout import table_rows
from deid_audit.anonymizers.fast.pieces import Pieces, split
from deid_audit.core import Span, token_bounds, without_overlaps

# In characters: the longest text that is read at once, and the least context beside a cut.
WINDOW, MARGIN = 100_000, 3_000


@dataclass(frozen=True)
class Window:
    """The characters of a note that are `seen` together, and those whose result is its `own`."""

    note: str = field(repr=False)
    seen: range
    own: range
    # Lines that are put first, in place of what came before.
    lead_in: str = field(repr=False)

    @property
    def text(self) -> str:
        return self.lead_in + self.note[self.seen.start : self.seen.stop]

    @property
    def offset(self) -> int:
        """From a position in `text` to that in the note."""
        return self.seen.start - len(self.lead_in)

    def own_pieces(self, pieces: Pieces) -> slice:
        edges = (self.own.start - self.offset, self.own.stop - self.offset)
        return slice(*pieces.starts.searchsorted(edges).tolist())


def windows_of(note: str) -> Iterator[tuple[Window, Pieces]]:
    """Windows that share the note out among them, each with its text's pieces."""
    start, first, lead_in = 0, 0, ""
    while True:
        is_last = start + WINDOW >= len(note)
        stop = len(note) if is_last else _edge_before(note, start + WINDOW)
        cut = stop if is_last else _edge_before(note, stop - MARGIN)
        window = Window(note, range(start, stop), range(first, cut), lead_in)
        pieces = split(window.text)
        yield window, pieces
        if is_last:
            return
        start, first = _edge_before(note, cut - MARGIN), cut
        lead_in = _table_head(window, pieces, start)
        # Pad with a line of dashes, which the layout ignores, so that the CRF's stretches start at
        # the same pieces as in the whole note.
        before_cut = split(f"-\n{lead_in}{note[start : cut + 1]}").starts
        count = before_cut.searchsorted(2 + len(lead_in) + cut - start)
        lead_in = "-" * (1 + (window.own_pieces(pieces).stop - count) % STRETCH) + "\n" + lead_in


def _edge_before(note: str, position: int) -> int:
    """A place within `MARGIN` to cut at: the start of a line, or else of a word, or else any."""
    for blank in "\n\r \t":
        if (found := note.rfind(blank, position - MARGIN, position)) >= 0:
            return found + 1
    return position


def _table_head(window: Window, pieces: Pieces, position: int) -> str:
    """The line that heads the table, if one goes on across this position."""
    position -= window.offset
    for head, _, cells in table_rows(pieces):
        if pieces.starts[head.start] < position < pieces.starts[cells[-1].stop]:
            return window.text[pieces.starts[head.start] : pieces.starts[head.stop]] + "\n"
    return ""


def joined(windows: Sequence[Window], results: Sequence[Scored], whole_tokens: bool) -> Scored:
    """One result for the note. With `whole_tokens`, no span ends in a token that was cut."""
    spans: list[Span] = []
    probabilities = [np.zeros(0)]
    # By their starts, the ends of the tokens that lie across a cut.
    cut_tokens: dict[int, int] = {}
    last_start = 0
    for window, scored in zip(windows, results, strict=True):
        own, offset = window.own, window.offset
        for span in scored.spans:
            start, end = span.start + offset, span.end + offset
            if start < own.stop and end > own.start:
                # One that goes on from the window before overlaps its first part there.
                spans.append(Span(max(start, own.start - 1), min(end, own.stop), span.label))
        starts, ends = (edges + offset for edges in token_bounds(window.text))
        mine = (starts < own.stop) & (ends > own.start)
        starts, ends, found = starts[mine], ends[mine], scored.probabilities[mine]
        if len(found) and starts[0] < own.start:
            cut_tokens[last_start] = int(ends[0])
            probabilities[-1][-1] = max(probabilities[-1][-1], found[0])
            starts, found = starts[1:], found[1:]
        if len(found):
            probabilities.append(found)
            last_start = int(starts[-1])
    if whole_tokens:
        for start, end in cut_tokens.items():
            _widen(spans, start, end)
    return Scored(without_overlaps(spans), np.concatenate(probabilities))


def _widen(spans: list[Span], start: int, end: int) -> None:
    """Make the spans that touch a stretch of the text into one that covers it."""
    first = bisect_right(spans, start, key=lambda span: span.end)
    stop = bisect_left(spans, end, key=lambda span: span.start)
    if first < stop:
        start, end = min(start, spans[first].start), max(end, spans[stop - 1].end)
        spans[first:stop] = [Span(start, end, spans[first].label)]
