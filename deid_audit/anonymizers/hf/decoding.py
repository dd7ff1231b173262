"""From the probabilities of each piece's tags to spans and token probabilities.

Decisions are made for *units*: the tokens of `core.tokens` and the punctuation between them.
So a word is hidden whole or not at all, however the model's vocabulary cuts it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.base import Scored
from deid_audit.anonymizers.hf.pieces import Pieces
from deid_audit.core import Span, token_bounds

OUTSIDE = "O"

# Older models also have tags for padding, special pieces and (X) the rest of a word.
_NO_ENTITY = {OUTSIDE, "0", "OUTSIDE", "X", "PAD", "[PAD]", "<PAD>", "[CLS]", "[SEP]"}
_PREFIXED = re.compile(r"(?P<place>[BIESLU])[-_](?P<label>.+)", re.DOTALL)
_SUFFIXED = re.compile(r"(?P<label>.+)-(?P<place>[BIESLU])", re.DOTALL)
_BARE = re.compile(r"(?P<label>(?P<place>[BIESLU]))")


@dataclass(frozen=True)
class Tag:
    label: str
    opens: bool = False
    closes: bool = False


def parse_tag(name: str) -> Tag | None:
    """A tag of BIO, BIOES, BILOU or IO; `None` for one that marks no entity."""
    if name.upper() in _NO_ENTITY:
        return None
    if _BARE.fullmatch(name):
        name = f"{name}-ENTITY"
    if match := _PREFIXED.fullmatch(name) or _SUFFIXED.fullmatch(name):
        return Tag(match["label"], match["place"] in "BSU", match["place"] in "ELSU")
    return Tag(name)


@dataclass(frozen=True)
class _Unit:
    start: int
    end: int
    pieces: range
    # Its index among the text's tokens; `None` for punctuation.
    token: int | None


def decode(
    text: str,
    pieces: Pieces,
    probabilities: NDArray[np.float32],
    tags: Sequence[Tag | None],
    threshold: float | None,
    by_first_piece: bool,
) -> Scored:
    """A unit is as sensitive as the most sensitive of its pieces, and takes the first one's tag.

    With `by_first_piece`, its other pieces play no part: most models are not trained on them.
    """
    outside = np.array([tag is None for tag in tags])
    sensitivity = np.clip(probabilities[:, ~outside].sum(axis=1, dtype=np.float64), 0, 1)
    likeliest = np.where(outside, -1, probabilities).argmax(axis=1)
    marked = (
        ~outside[probabilities.argmax(axis=1)] if threshold is None else sensitivity >= threshold
    )

    token_probabilities = np.zeros(len(token_bounds(text)[0]))
    spans: list[Span] = []
    previous: Tag | None = None
    last_piece = -1
    for unit in _units(text, pieces):
        deciding = unit.pieces[:1] if by_first_piece else unit.pieces
        if unit.token is not None and deciding:
            token_probabilities[unit.token] = sensitivity[deciding].max()
        hits = [piece for piece in deciding if marked[piece]]
        if not hits:
            previous = None
            continue
        first, last = tags[likeliest[hits[0]]], tags[likeliest[hits[-1]]]
        assert first is not None
        assert last is not None
        follows = previous is not None and not (previous.closes or first.opens)
        if (follows or hits[0] == last_piece) and spans[-1].label == first.label:
            spans[-1] = Span(spans[-1].start, unit.end, first.label)
        else:
            spans.append(Span(unit.start, unit.end, first.label))
        previous = Tag(first.label, closes=first.closes or last.closes)
        last_piece = hits[-1]
    return Scored(spans, token_probabilities)


def _units(text: str, pieces: Pieces) -> Iterator[_Unit]:
    starts, ends = token_bounds(text)
    real = pieces.ends > pieces.starts
    firsts = np.searchsorted(np.maximum.accumulate(pieces.ends), starts, side="right")
    stops = np.searchsorted(pieces.starts, ends, side="left")
    unused = 0
    for token, (start, end, first, stop) in enumerate(
        zip(starts.tolist(), ends.tolist(), firsts.tolist(), stops.tolist(), strict=True)
    ):
        yield from _punctuation(text, pieces, (at for at in range(unused, first) if real[at]))
        yield _Unit(start, end, range(first, stop), token)
        unused = max(unused, stop)
    yield from _punctuation(text, pieces, (at for at in range(unused, len(real)) if real[at]))


def _punctuation(text: str, pieces: Pieces, between_tokens: Iterator[int]) -> Iterator[_Unit]:
    for at in between_tokens:
        start, end = int(pieces.starts[at]), int(pieces.ends[at])
        if visible := text[start:end].rstrip():
            yield _Unit(start, start + len(visible), range(at, at + 1), None)
