"""Known identifiers in damaged text. The register's own values may be as damaged as the notes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from deid_audit.anonymizers.repair.copy import Repaired
from deid_audit.anonymizers.repair.spelling import LOST
from deid_audit.anonymizers.repair.steps import repair
from deid_audit.core import Span, folded, without_overlaps
from deid_audit.identifiers import KnownIdentifier, find_known


def repaired_known(known: Sequence[KnownIdentifier]) -> list[KnownIdentifier]:
    return [replace(each, value=repair(each.value).text) for each in known]


def may_be_damaged(text: str, known: Sequence[KnownIdentifier]) -> bool:
    """Whether `known_mentions` may differ from `find_known`."""
    is_changed = repaired_known(known) != list(known) or _with_letters(text, known) != text
    return is_changed or bool(repair(text).layers)


def known_mentions(copy: Repaired, known: Sequence[KnownIdentifier]) -> list[Span]:
    """What `find_known` finds in a text as it is stored, or once it is repaired."""
    values = repaired_known(known)
    found = find_known(_with_letters(copy.original, values), values)
    if not copy.layers:
        return found
    return without_overlaps(sorted([*found, *copy.spans_back(find_known(copy.text, values))]))


def _with_letters(text: str, known: Sequence[KnownIdentifier]) -> str:
    """Take a name's lost letters from the register, which beats a guess. Offsets stay."""
    # Where an accent came through, a question mark is one.
    sign = "?" if text.isascii() else LOST
    if sign not in text:
        return text
    words = " ".join(re.findall(r"[a-z]{2,}", folded(" ".join(each.value for each in known))))

    def filled(match: re.Match[str]) -> str:
        word = match[0]
        if sign not in word or len(word) > len(words) or not word.strip(sign):
            return word
        pattern = "[aeiounc]".join(re.escape(folded(part)) for part in word.split(sign))
        meant = re.search(rf"\b{pattern}\b", words)
        # `¿toma el sol?`
        if not meant or len(meant[0]) != len(word) or (word[0].islower() and word[-1] == "?"):
            return word
        letters = meant[0].upper() if word.isupper() else meant[0].title()
        return "".join(new if old == sign else old for old, new in zip(word, letters, strict=True))

    return re.sub(rf"[\w{sign}]+", filled, text)
