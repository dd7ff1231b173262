"""A note as a file states it, before its offsets are checked against a text."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from deid_audit.core import AttributeValue, Notice


# Not frozen, which would make each of a large corpus's millions four times slower to build.
@dataclass(slots=True)
class Annotation:
    """One or more fragments under a label, and the text that the file says they cover."""

    fragments: tuple[tuple[int, int], ...]
    label: str
    quote: str | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    # The file, and the line where it holds several notes.
    origin: str
    annotations: tuple[Annotation, ...] = field(repr=False)
    text: str | None = field(default=None, repr=False)
    text_sha256: str | None = field(default=None, repr=False)
    patient_id: str | None = field(default=None, repr=False)
    attributes: Mapping[str, AttributeValue] = field(default_factory=dict, repr=False)
    # Why its spans cannot be used, if they cannot.
    unannotated: Notice | None = field(default=None, repr=False)
    # What the user should know about how it was read.
    notices: tuple[Notice, ...] = field(default=(), repr=False)
    # The text was rebuilt from tokens, so its spacing is not the original's.
    tokenized: bool = field(default=False, repr=False)
