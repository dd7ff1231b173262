"""Look for a patient's known identifiers in one note."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from deid_audit.core import InputError, Span, folded
from deid_audit.identifiers.labels import TIERS
from deid_audit.identifiers.words import WORD, words_of

# An age changes from note to note, and the words for sex and kinship are said of anyone.
KNOWN_KINDS = tuple(kind for kind in TIERS if kind not in ("age", "sex", "kinship"))


@dataclass(frozen=True, slots=True)
class KnownIdentifier:
    """A value that the register holds of a patient. Its repr shows only the kind.

    Args:
        kind: One of `KNOWN_KINDS`. A birth date is a `date`.
        value: As the register has it; a date in ISO form.

    Raises:
        InputError: That kind cannot be looked for.
    """

    kind: str
    value: str = field(repr=False)

    def __post_init__(self) -> None:
        if self.kind not in KNOWN_KINDS:
            raise InputError(f"a known identifier's kind is one of: {', '.join(KNOWN_KINDS)}")


def find_known(text: str, known: Sequence[KnownIdentifier]) -> list[Span]:
    """Find where a note mentions known identifiers. Each span is labelled with its kind."""
    spans: list[Span] = []
    for each in known:
        if each.kind == "patient_name":
            words = set(words_of(each.value))
            found = [m for m in WORD.finditer(text) if m[0][0].isupper() and folded(m[0]) in words]
        else:
            value = re.escape(each.value.strip())
            found = list(re.finditer(rf"(?i)(?<!\w){value}(?!\w)", text)) if value else []
        spans += (Span(*match.span(), each.kind) for match in found)
    return sorted(set(spans))
