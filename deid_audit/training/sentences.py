"""Cutting notes into sentences, so that those without identifiers can be thinned out."""

import re
from bisect import bisect_left

from deid_audit.core import Note

# A full stop counts after a whole word, not after "Dr." or "Avda.".
_GAP = re.compile(r"(?P<end>\s*[\r\n]\s*|(?<=[a-záéíóúñ]{4}[.!?]) +(?=[A-ZÁÉÍÓÚÑ¿¡]))|\s+")
# Past this many characters, any space ends a sentence.
_LONGEST = 1_000


def sentence_starts(note: Note) -> list[int]:
    """From 0, and never inside a gold span. The spans must be sorted and apart."""
    span_starts = [span.start for span in note.spans]
    starts = [0]
    for gap in _GAP.finditer(note.text):
        if gap["end"] or gap.end() - starts[-1] > _LONGEST:
            before = bisect_left(span_starts, gap.end())
            is_inside = before > 0 and gap.end() < note.spans[before - 1].end
            if not is_inside and gap.end() < len(note.text):
                starts.append(gap.end())
    return starts
