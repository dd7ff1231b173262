"""From the pieces' tag probabilities to spans and token probabilities."""

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.base import Scored
from deid_audit.anonymizers.fast.network import Floats
from deid_audit.anonymizers.fast.pieces import LINE_BREAK, Pieces
from deid_audit.core import Span, token_bounds

# Without a threshold, a piece is hidden from this probability up.
_LIKELY = 0.5


def decode(
    text: str, pieces: Pieces, tags: Floats, labels: tuple[str, ...], threshold: float | None
) -> Scored:
    """A token's probability is that of its likeliest piece."""
    sensitive = tags[:, 1:].sum(axis=1, dtype=np.float64).clip(0, 1)
    starts, ends = token_bounds(text)
    owners = np.searchsorted(ends, pieces.starts, side="right")
    in_token = np.append(starts, len(text) + 1)[owners] < pieces.ends
    probabilities = np.zeros(len(starts))
    np.maximum.at(probabilities, owners[in_token], sensitive[in_token])
    if threshold is not None:
        sensitive[in_token] = probabilities[owners[in_token]]
    hidden = sensitive >= (_LIKELY if threshold is None else threshold)
    return Scored(_spans(pieces, tags, hidden, in_token, labels), probabilities)


def _spans(
    pieces: Pieces,
    tags: Floats,
    hidden: NDArray[np.bool_],
    in_token: NDArray[np.bool_],
    labels: tuple[str, ...],
) -> list[Span]:
    """Runs of hidden pieces, cut where a new identifier more likely begins than not."""
    begins, goes_on = tags[:, 1::2], tags[:, 2::2]
    opens = begins.sum(axis=1) > goes_on.sum(axis=1)
    runs: list[list[int]] = []
    for index in np.flatnonzero(hidden).tolist():
        if runs and runs[-1][-1] == index - 1 and not opens[index]:
            runs[-1].append(index)
        else:
            runs.append([index])
    spans = []
    for run in runs:
        # Signs alone identify nobody.
        if in_token[run].any():
            written = [index for index in run if pieces.words[index] != LINE_BREAK]
            start, end = int(pieces.starts[written[0]]), int(pieces.ends[written[-1]])
            label = labels[int((begins[run] + goes_on[run]).sum(axis=0).argmax())]
            spans.append(Span(start, end, label))
    return spans
