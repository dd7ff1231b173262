"""Each note's number of sentences, the denominator of the MEDDOCAN leak score."""

import re
from collections.abc import Sequence
from itertools import compress

from deid_audit.core import Corpus, InputError, Notice, shortlist
from deid_audit.groups import gather

_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(?:[.,]0+)?")


def sentence_counts(corpus: Corpus, kept: Sequence[bool]) -> tuple[list[int] | None, list[Notice]]:
    """The counts of the kept notes, or None unless all have one; and warnings."""
    try:
        evidence = gather(corpus, "sentences")
    except InputError:
        return None, []
    counts, missing = [], []
    for index, note_id in compress(enumerate(evidence.note_ids), kept):
        stated = [(source, text) for source, of in evidence.stated.items() if (text := of[index])]
        if not stated:
            missing.append(note_id)
        elif number := _WHOLE_NUMBER.fullmatch(stated[0][1]):
            counts.append(int(number[1]))
        else:
            raise InputError(
                f"{evidence.files[stated[0][0]]}: 'sentences' of note {note_id} must be a whole "
                "number, 0 or more"
            )
    if missing:
        return None, [Notice("no_leak_score", notes=len(missing), ids=shortlist(missing, most=5))]
    return counts, []
