"""CoNLL-U that keeps its entity tags in the last column, MISC: `NER=B-PER|SpaceAfter=No`."""

import re
from collections.abc import Sequence

from deid_audit.formats.tags import OUTSIDE, Sentence, is_tag

COLUMNS = 10

_FEATURE = re.compile(
    r"(?:^|\|)(?:(?P<sure>ner|ne|ner_?tag)|name|entity|named_?entity)=(?P<tag>[^|]+)", re.IGNORECASE
)
_CONTRACTION = re.compile(r"(\d{1,9})-(\d{1,9})")


def misc_tag(misc: str) -> str | None:
    """The entity tag in a MISC cell. Treebanks also use `Entity` for coreference."""
    tags = (each["tag"] for each in _FEATURE.finditer(misc) if each["sure"] or is_tag(each["tag"]))
    return next(tags, None)


def tagged_tokens(sentence: Sequence[Sequence[str]]) -> Sentence:
    """The tokens as the text has them: `del` with the tag of `de` or `el`, and no empty nodes."""
    tokens, parts_left = list[tuple[str, str]](), 0
    for number, token, *_, misc in sentence:
        tag = misc_tag(misc) or OUTSIDE
        if "." in number:
            continue
        if parts_left > 0:
            parts_left -= 1
            if tokens[-1][1] == OUTSIDE:
                tokens[-1] = (tokens[-1][0], tag)
            continue
        tokens.append((token, tag))
        if parts := _CONTRACTION.fullmatch(number):
            parts_left = int(parts[2]) - int(parts[1]) + 1
    return tokens
