"""A corpus: notes in a fixed order, with what is known of them kept apart from their texts."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import repeat, starmap
from os import PathLike
from typing import Any, NamedTuple, Self, get_args

from deid_audit.core.errors import InputError, check_choice, listing
from deid_audit.core.notes import AttributeValue, Gold, Note, Span
from deid_audit.core.notices import Notice
from deid_audit.core.spool import Spool
from deid_audit.core.stored_notices import notice_from_text


@dataclass(frozen=True)
class GroupTable:
    """Attributes joined from a file, kept apart from the notes' own to tell their source."""

    source: str
    sha256: str
    columns: tuple[str, ...]
    by_note: Mapping[str, Mapping[str, str]] = field(repr=False)


class Origin(NamedTuple):
    """Where a note stands in its export, by which a table or a vendor's copy is paired with it."""

    row: int
    # The id that the row states, or its file's name; else empty. It may be a record number.
    key: str
    # The key, or the row's position, made distinct.
    row_id: str
    column: str

    def __repr__(self) -> str:
        return f"Origin(row={self.row})"


@dataclass(frozen=True, repr=False)
class Facts:
    """All that a corpus keeps in memory. The lists have one entry a note."""

    ids: list[str]
    patient_ids: list[str | None]
    attributes: list[Mapping[str, AttributeValue]]
    labels: set[str]
    origins: list[Origin] | None = None
    # Each note's `KnownIdentifier`s. A pickle leaves them out.
    known: list[tuple[Any, ...]] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"known": None}


class Texts(Iterator[tuple[str, str]]):
    """Each note's id and text. Saved output finds its place by the `corpus` that they are of."""

    def __init__(self, corpus: "Corpus", texts: Iterable[str]) -> None:
        self.corpus = corpus
        self._pairs = zip(corpus.facts.ids, texts, strict=True)

    def __next__(self) -> tuple[str, str]:
        return next(self._pairs)


# A note's text and spans, as plain tuples, which are several times quicker to store than objects.
_Body = tuple[str, list[tuple[int, int, str]]]


class Corpus:
    """Notes with distinct ids, in a fixed order. Iterate over it as often as you like.

    Notes from a file or a generator are read once. Past 16 MB, their texts and spans wait in a
    private temporary file, not in memory.

    Args:
        notes: At least one `Note`.
        source: What errors and results call the notes.
        table: Attributes joined from a file, as `read_corpus` gives them.
        warnings: What the reader of a result should know of these notes.
        gold: `"whole"` if the spans mark every identifier, `"partial"` if only some, and `"none"`
            if nobody has looked. By default it is whole, unless a note says otherwise.
        looked_for: The kinds of known identifier that were looked for in the notes.

    Raises:
        InputError: There is no note, an item is not a `Note`, or an id is repeated.
    """

    # For pickles from before these were recorded.
    gold: Gold = "whole"
    looked_for: tuple[str, ...] = ()

    def __init__(
        self,
        notes: Iterable[Note],
        *,
        source: str = "the corpus",
        table: GroupTable | None = None,
        warnings: Iterable[str | Notice] = (),
        gold: Gold | None = None,
        looked_for: Iterable[str] = (),
    ) -> None:
        check_choice("gold", gold, get_args(Gold))
        stated: dict[tuple[Gold, tuple[str, ...]], None] = {}
        self._bodies: list[_Body] | Spool[_Body] = [] if isinstance(notes, Sequence) else Spool()
        self._sha256: str | None = None
        self.facts = facts = Facts([], [], [], set())
        for note in notes:
            if not isinstance(note, Note):
                raise InputError(f"{source}: expected Note objects, not {type(note).__name__}")
            spans = [(span.start, span.end, span.label) for span in note.spans]
            self._bodies.append((note.text, spans))
            facts.ids.append(note.id)
            facts.patient_ids.append(note.patient_id)
            facts.attributes.append(note.attributes)
            facts.labels.update([label for _, _, label in spans])
            stated[note.gold, note.looked_for] = None
        self.gold = gold or _gold_of({each for each, _ in stated}, has_spans=bool(facts.labels))
        kinds = looked_for or (
            kind for _, each in stated for kind in each if self.gold == "partial"
        )
        self.looked_for = tuple(dict.fromkeys(kinds))
        self.source = source
        self.table = table
        self.notices: tuple[Notice, ...] = ()
        self.warnings = warnings
        if not facts.ids:
            raise InputError(f"{source}: holds no notes")
        refuse_repeated_ids(facts.ids, source)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickles of the first release hold the warnings as text.
        vars(self).update({"notices": ()} | state)
        self.warnings = vars(self).pop("warnings", self.notices)

    def __iter__(self) -> Iterator[Note]:
        gold = self.gold, self.looked_for
        for note_id, (text, spans), patient_id, attributes in self._rows():
            yield Note(note_id, text, tuple(starmap(Span, spans)), patient_id, attributes, *gold)

    def __len__(self) -> int:
        return len(self.facts.ids)

    def __repr__(self) -> str:
        return f"Corpus({self.source!r}, {len(self)} notes)"

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the reader of a result should know of these notes, in English."""
        return tuple(map(str, self.notices))

    @warnings.setter
    def warnings(self, warnings: Iterable[str | Notice]) -> None:
        known = {str(notice): notice for notice in self.notices}
        self.notices = tuple(
            each if isinstance(each, Notice) else known.get(each) or notice_from_text(str(each))
            for each in warnings
        )

    def texts(self) -> Iterator[tuple[str, str]]:
        """Go through the texts, without building the notes.

        Returns:
            Each note's id and text.
        """
        return Texts(self, (text for text, _ in self._bodies))

    def known(self) -> Iterator[tuple[Any, ...]]:
        """Go through what `read_corpus` was told of each note's patient by `known`.

        Returns:
            For each note, its `KnownIdentifier`s. They are in memory only: a pickle has none.
        """
        return iter(self.facts.known or repeat((), len(self)))

    def mentions(self, labels: Set[str]) -> Iterator[list[str]]:
        """Go through the text of some of the gold spans.

        Args:
            labels: The labels of the spans to take.

        Returns:
            For each note, the text of those spans, in reading order.
        """
        for text, spans in self._bodies:
            chosen = sorted([span for span in spans if span[2] in labels])
            yield [text[start:end] for start, end, _ in chosen]

    def joined(
        self,
        table: GroupTable | None,
        patient_ids: list[str | None],
        warnings: Iterable[str | Notice],
    ) -> Self:
        """Make a corpus of the same notes, with what a table says of them.

        Args:
            table: The table's attributes, or None.
            patient_ids: Each note's patient, in the order of the notes.
            warnings: All the warnings of the new corpus.

        Returns:
            A copy that shares the texts and spans.
        """
        joined = copy(self)
        joined.facts = replace(self.facts, patient_ids=patient_ids)
        joined.table, joined.warnings, joined._sha256 = table, warnings, None
        return joined

    def sha256(self) -> str:
        """Digest the notes' content.

        Returns:
            A hexadecimal SHA-256, the same whichever format the notes came in.
        """
        if self._sha256 is None:
            digest = hashlib.sha256()
            encode = json.JSONEncoder(sort_keys=True, default=str, check_circular=False).encode
            for note_id, (text, spans), patient_id, attributes in self._rows():
                content = [note_id, text, sorted(spans), patient_id, dict(attributes)]
                digest.update(encode(content).encode())
            self._sha256 = digest.hexdigest()
        return self._sha256

    def _rows(self) -> Iterator[tuple[str, _Body, str | None, Mapping[str, AttributeValue]]]:
        facts = self.facts
        return zip(facts.ids, self._bodies, facts.patient_ids, facts.attributes, strict=True)


def _gold_of(stated: Set[Gold], *, has_spans: bool) -> Gold:
    """The gold of a corpus whose notes state these.

    Notes that were read as unannotated, and have spans now, were annotated since.
    """
    if stated == {"none"}:
        return "whole" if has_spans else "none"
    return "whole" if stated <= {"whole"} else "partial"


def revised(corpus: Corpus, **facts: Any) -> Corpus:
    """A copy of a corpus with other `Facts`. It shares the texts and spans."""
    copied = corpus.joined(corpus.table, corpus.facts.patient_ids, corpus.notices)
    copied.facts = replace(copied.facts, **facts)
    return copied


def without_attributes(corpus: Corpus, names: Collection[str]) -> Corpus:
    """A copy of a corpus in which neither the notes nor their table have these attributes."""
    if not names:
        return corpus
    # The notes of one row share one mapping.
    kept: dict[int, dict[str, Any]] = {}

    def without(values: Mapping[str, Any]) -> dict[str, Any]:
        if id(values) not in kept:
            kept[id(values)] = {name: v for name, v in values.items() if name not in names}
        return kept[id(values)]

    copied = revised(corpus, attributes=list(map(without, corpus.facts.attributes)))
    if table := corpus.table:
        columns = tuple(name for name in table.columns if name not in names)
        by_note = {note_id: without(row) for note_id, row in table.by_note.items()}
        copied.table = replace(table, columns=columns, by_note=by_note)
    return copied


def is_table(value: object) -> bool:
    """Whether it is a DataFrame or a Dataset, told without importing either library."""
    return hasattr(value, "itertuples") or hasattr(value, "with_format")


def as_corpus(notes: Iterable[Note]) -> Corpus:
    if isinstance(notes, str | PathLike):
        raise InputError(f"{notes}: expected notes, not a path; pass read_corpus(path)")
    if is_table(notes):
        raise InputError("expected notes, not a table; pass read_corpus(table)")
    return notes if isinstance(notes, Corpus) else Corpus(notes)


def refuse_repeated_ids(ids: Iterable[str], source: str) -> None:
    repeated = [note_id for note_id, times in Counter(ids).items() if times > 1]
    if repeated:
        raise InputError(f"{source}: repeated note ids: {listing(repeated)}")
