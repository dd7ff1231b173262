"""`predictions:PATH`: spans saved earlier, in any corpus format."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import islice, starmap
from pathlib import Path
from typing import Any, NamedTuple, Self

from deid_audit.anonymizers.base import Adapter, Coverage, path_digest, text_digest
from deid_audit.anonymizers.misfits import corpus_of, refuse_unmatched, unused_warnings
from deid_audit.core import Corpus, InputError, Notice, Span, Spool, refuse_repeated_ids
from deid_audit.formats import (
    Annotation,
    AnnotationTuple,
    OffsetError,
    Record,
    Repairs,
    annotated_records,
    as_tuples,
    fit_exactly,
    is_empty_span,
    object_name,
    place_by_characters,
    place_spans,
    read_object,
    read_records,
    same_content,
    stated_spans,
    suspected_shift,
)


class _Prediction(NamedTuple):
    """What is needed of a record, in a form that is quick to store."""

    annotations: list[AnnotationTuple]
    text: str | None
    text_sha256: str | None
    tokenized: bool

    @property
    def is_quoted(self) -> bool:
        return any(quote for _, _, quote in self.annotations)

    @property
    def names_its_text(self) -> bool:
        return self.text is not None or self.text_sha256 is not None

    @property
    def is_of_empty_cell(self) -> bool:
        return self.text == "" or self.text_sha256 == text_digest("")

    def fits_as_it_is(self, text: str) -> bool:
        is_same = self.text in (None, text) and _has_digest(text, self.text_sha256)
        return is_same and not self.tokenized and fit_exactly(self.annotations, text)

    def record(self, note_id: str) -> Record:
        annotations = tuple(starmap(Annotation, self.annotations))
        return Record(
            note_id, "", annotations, self.text, self.text_sha256, tokenized=self.tokenized
        )


_NOTHING = _Prediction([], None, None, tokenized=False)
_NOTES_TO_TELL = 100


class SavedPredictions(Adapter):
    def __init__(self, spec: str, source: object) -> None:
        """From a path, a DataFrame or a Dataset."""
        if isinstance(source, Path):
            path, records = source, read_records(source, predicted=True)
        else:
            path, records = Path(object_name(source)), read_object(source, predicted=True)
        repairs, ids = Repairs(), []
        self._stored: Spool[tuple[Any, ...]] = Spool()
        # The predictions that carry neither their text nor its digest.
        self.without_text: list[str] = []
        for record in annotated_records(records, repairs):
            ids.append(record.id)
            fields = (
                as_tuples(record.annotations),
                record.text,
                record.text_sha256,
                record.tokenized,
            )
            self._stored.append(fields)
            if not _Prediction(*fields).names_its_text:
                self.without_text.append(record.id)
        refuse_repeated_ids(ids, str(path))
        if isinstance(source, Path):
            name = path.resolve().name if path.is_dir() else path.stem
            super().__init__(name, spec, path_digest(path))
        else:
            super().__init__(spec, spec, f"sha256:{text_digest(repr([ids, *self._stored]))}")
        self.path = path
        self._positions = {note_id: position for position, note_id in enumerate(ids)}
        # By a note's id, the one that it has here, where the two differ.
        self._aliases: dict[str, str] = {}
        self._reading_warnings = repairs.warnings(str(path))
        self._keeps_empty_spans = False

    def keeping_empty_spans(self) -> Self:
        """A copy that also gives the spans that cover no text, which span scores must count."""
        keeping = copy(self)
        keeping._keeps_empty_spans = True
        return keeping

    def predict(self, texts: Sequence[str]) -> list[list[Span]]:
        raise InputError(f"{self.path}: saved predictions serve only the notes they were made for")

    def tag(self, ids: Sequence[str], texts: Sequence[str]) -> list[list[Span]]:
        found = []
        for note_id, text in zip(ids, texts, strict=True):
            if (saved := self._prediction(note_id)) is _NOTHING and text.strip():
                raise InputError(f"{self.path}: no prediction for 1 note: {note_id}")
            if saved.fits_as_it_is(text):
                found.append(list(stated_spans(saved.annotations)))
            else:
                found.append(self._placed(saved.record(note_id), text, Repairs()))
        return found

    def coverage(self, notes: Iterable[tuple[str, str]]) -> Coverage:
        repairs = Repairs()
        invalid, unverified, missing, unused = {}, set(), [], dict(self._positions)
        corpus = corpus_of(notes)
        self._aliases = self._best_aliases(corpus)
        for note_id, text in corpus.texts():
            if unused.pop(self._aliases.get(note_id, note_id), None) is None:
                missing += [note_id] * bool(text.strip())
                continue
            saved = self._prediction(note_id)
            if not saved.fits_as_it_is(text):
                try:
                    self._placed(saved.record(note_id), text, repairs)
                except OffsetError as error:
                    invalid[note_id] = str(error)
            if saved.is_quoted:
                continue
            # No error: an anonymizer may really stop short of a word's end.
            if shift := suspected_shift(saved.text or text, saved.record(note_id).annotations):
                repairs.add(note_id, Notice("offsets_shifted", habit=shift))
            if not saved.names_its_text:
                unverified.add(note_id)
        refuse_unmatched(self.path, "prediction", missing, unused, corpus)
        warnings = [*self._reading_warnings, *repairs.warnings(str(self.path))]
        spare = (_Prediction(*self._stored[position]) for position in unused.values())
        warnings += unused_warnings(self.path, sum(not each.is_of_empty_cell for each in spare))
        return Coverage(invalid, frozenset(unverified), warnings)

    def _best_aliases(self, corpus: Corpus) -> dict[str, str]:
        """An export's ids depend on the flags that it was read with, which may have been others."""
        ids, origins = corpus.facts.ids, corpus.facts.origins
        if not origins:
            return {}
        forms = ("{0.row_id}", "{0.row}", "{0.row_id}.{0.column}", "{0.row}.{0.column}")
        namings = [ids, *(list(map(form.format, origins)) for form in forms)]

        def merit(names: list[str]) -> tuple[int, int]:
            head = zip(names, islice(corpus.texts(), _NOTES_TO_TELL), strict=False)
            fitting = sum(
                _Prediction(*self._stored[self._positions[name]]).fits_as_it_is(text)
                for name, (_, text) in head
                if name in self._positions
            )
            return len(self._positions.keys() & names), fitting

        best = max((names for names in namings if len(set(names)) == len(ids)), key=merit)
        return {} if best is ids else dict(zip(ids, best, strict=True))

    def _prediction(self, note_id: str) -> _Prediction:
        position = self._positions.get(self._aliases.get(note_id, note_id))
        return _Prediction(*self._stored[position]) if position is not None else _NOTHING

    def _placed(self, record: Record, text: str, repairs: Repairs) -> list[Span]:
        if not self._keeps_empty_spans:
            return list(_spans(record, text, repairs))
        empty = [Span(*a.fragments[0], a.label) for a in record.annotations if is_empty_span(a)]
        if empty:
            repairs.add(record.id, Notice("empty_span_scored"))
        marking = tuple(each for each in record.annotations if not is_empty_span(each))
        return [*_spans(replace(record, annotations=marking), text, repairs), *empty]


def _has_digest(text: str, digest: str | None) -> bool:
    return digest is None or digest.lower() == text_digest(text)


def _spans(record: Record, text: str, repairs: Repairs) -> tuple[Span, ...]:
    if not _has_digest(text, record.text_sha256):
        raise OffsetError("its text_sha256 is not that of the note")
    if record.tokenized:
        return place_by_characters(record, text)
    if record.text is None or record.text == text:
        return place_spans(record.id, text, record.annotations, repairs)
    if not same_content(record.text, text):
        raise OffsetError("its text is not that of the note")
    # The same note stored another way: quotes from its own copy carry the spans over.
    quoted = [
        Annotation(((span.start, span.end),), span.label, record.text[span.start : span.end])
        for span in place_spans(record.id, record.text, record.annotations, repairs)
    ]
    return place_spans(record.id, text, quoted, repairs)
