"""Spans and notes, and the protocol of what turns texts into spans."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import InitVar, dataclass, field, fields
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, Protocol

from deid_audit.core.errors import InputError

AttributeValue = str | int | float | bool | None
# Whether gold spans mark every identifier of the notes, only some, or nobody has looked.
Gold = Literal["whole", "partial", "none"]

NO_LABEL = "UNLABELLED"
# The attribute, group and label of a total in the result tables.
ALL = "all"
UNKNOWN = "unknown"

_MOST_BATCH_CHARACTERS = 2_000_000


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """A labelled stretch of a note's text.

    Args:
        start, end: Half-open code-point offsets into the text exactly as stored.
        label: What the span holds, such as `NOMBRE_SUJETO_ASISTENCIA`.
    """

    start: int
    end: int
    label: str = NO_LABEL


@dataclass(frozen=True)
class Note:
    """One clinical text. Its repr shows only the id.

    Args:
        id: The name that errors and results give it.
        text: The text exactly as stored.
        spans: Its gold spans, which may overlap.
        patient_id: What the notes of one patient share. Without it, the note is its own patient.
        attributes: What is known of the patient, such as `sex` and `age`.
        gold, looked_for: As for a `Corpus`, which gives its own to its notes.

    Raises:
        InputError: A span does not fit the text, or an attribute is named `all`.
    """

    id: str
    text: str = field(repr=False)
    spans: tuple[Span, ...] = field(default=(), repr=False)
    patient_id: str | None = field(default=None, repr=False)
    attributes: Mapping[str, AttributeValue] = field(default_factory=dict, repr=False)
    # On the note, so that a choice among a corpus's notes does not pass for wholly annotated.
    # `replace` keeps an InitVar, while `asdict` and `==` leave it out.
    if TYPE_CHECKING:
        gold: Gold = "whole"
        looked_for: tuple[str, ...] = ()
    else:
        gold: InitVar[Gold] = "whole"
        looked_for: InitVar[tuple[str, ...]] = ()

    def __setstate__(self, state: dict[str, Any] | list[Any]) -> None:
        # Older pickles hold the fields' values in a list.
        names = (each.name for each in fields(self))
        vars(self).update(state if isinstance(state, dict) else zip(names, state, strict=True))

    def __post_init__(self, *given: Any) -> None:
        gold, looked_for = given
        vars(self).update(gold=gold, looked_for=tuple(looked_for))
        object.__setattr__(self, "spans", tuple(self.spans))
        # Ids from a DataFrame may be numbers, and a missing one NaN.
        object.__setattr__(self, "id", str(self.id))
        patient = None if is_missing(self.patient_id) else str(self.patient_id).strip()
        object.__setattr__(self, "patient_id", patient or None)
        for span in self.spans:
            if not isinstance(span, Span):
                raise InputError(f"note {self.id}: spans must be Span(start, end, label) objects")
            if not 0 <= span.start < span.end <= len(self.text):
                raise InputError(
                    f"note {self.id}: span {span.start}-{span.end} does not fit a text of "
                    f"{len(self.text)} characters"
                )
        if ALL in self.attributes:
            raise InputError(f"note {self.id}: no attribute may be named '{ALL}'; rename it")


class Anonymizer(Protocol):
    """Anything that turns texts into spans to hide. It never sees gold spans or attributes.

    Results also record its `name` and `version` attributes, if it has them.
    """

    def predict(self, texts: Sequence[str]) -> Iterable[Iterable[Span]]:
        """Find what to hide.

        Args:
            texts: The notes' texts.

        Returns:
            The spans to hide in each text, in the order of `texts`.
        """
        ...


def is_missing(value: object) -> bool:
    """Whether it is None, or one of pandas's NaN, NA and NaT, which do not equal themselves."""
    try:
        return value is None or bool(value != value)
    except TypeError:
        return True


def batches(notes: Iterable[Note], size: int) -> Iterator[list[Note]]:
    """Group notes into batches of `size`, or of fewer where they are very long."""
    batch: list[Note] = []
    characters = 0
    for note in notes:
        batch.append(note)
        characters += len(note.text)
        if len(batch) == size or characters >= _MOST_BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def without_overlaps(in_order: Iterable[Span], *, touching: bool = False) -> list[Span]:
    """Join spans that overlap, or with `touching` also meet, under the longest one's label."""
    united: list[Span] = []
    longest = 0
    for span in in_order:
        length = span.end - span.start
        if united and span.start < (last := united[-1]).end + touching:
            label = span.label if length > longest else last.label
            united[-1] = Span(last.start, max(last.end, span.end), label)
            longest = max(longest, length)
        else:
            united.append(span)
            longest = length
    return united


def __getattr__(name: str) -> type:
    # Pickles of earlier releases name this module as the home of these classes.
    if name in ("Corpus", "Facts", "GroupTable"):
        found: type = getattr(import_module("deid_audit.core.corpus"), name)
        return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
