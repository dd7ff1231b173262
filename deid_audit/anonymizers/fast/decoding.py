"""From the pieces' tag probabilities to spans and token probabilities."""

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.base import Scored
from deid_audit.anonymizers.fast.crf import OUTSIDE
from deid_audit.anonymizers.fast.network import Floats
from deid_audit.anonymizers.fast.pieces import LINE_BREAK, Pieces
from deid_audit.core import Span, token_bounds

# Without a threshold, a piece is hidden from this probability up.
_LIKELY = 0.5


def decode(
    text: str,
    pieces: Pieces,
    tags: Floats,
    labels: tuple[str, ...],
    temperature: float,
    threshold: float | None,
) -> Scored:
    """Make spans and token probabilities. A token's probability is that of its likeliest piece."""
    inside = tags[:, 1:] @ np.ones(tags.shape[1] - 1, tags.dtype)
    odds = np.power((inside, tags[:, OUTSIDE]), 1 / temperature, dtype=np.float64)
    sensitive = odds[0] / (odds[0] + odds[1])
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
    indices = hidden.nonzero()[0]
    if not len(indices):
        return []
    chosen = tags[indices]
    begins, goes_on = chosen[:, 1::2], chosen[:, 2::2]
    opens = np.ones(len(indices) + 1, np.bool_)
    opens[1:-1] = (begins.sum(axis=1) > goes_on.sum(axis=1))[1:] | (indices[1:] - indices[:-1] > 1)
    runs = opens[:-1].nonzero()[0]
    # Signs alone identify nobody.
    kept = np.logical_or.reduceat(in_token[indices], runs)
    firsts, lasts = indices[runs][kept], indices[opens[1:]][kept]
    is_break = pieces.are(LINE_BREAK)
    starts, ends = pieces.starts[firsts + is_break[firsts]], pieces.ends[lasts - is_break[lasts]]
    best = np.add.reduceat(begins + goes_on, runs)[kept].argmax(axis=1)
    return [
        Span(start, end, labels[label])
        for start, end, label in zip(starts.tolist(), ends.tolist(), best.tolist(), strict=True)
    ]
