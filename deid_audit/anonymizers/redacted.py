"""`redacted:PATH`: only the anonymized texts. The spans are recovered by alignment."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from deid_audit.anonymizers.alignment.fidelity import Habits, MisfitError, habits_of
from deid_audit.anonymizers.alignment.recovery import recover
from deid_audit.anonymizers.base import Adapter, Coverage, path_digest, text_digest
from deid_audit.anonymizers.misfits import corpus_of
from deid_audit.anonymizers.pairing.copy import VendorCopy
from deid_audit.core import InputError, Notice, Span, Spool
from deid_audit.io import current_encoding, explain_read_errors, use_encoding

# The hidden spans' bounds, whether there are stand-ins, and whether the whole note was withheld.
_Found = tuple[list[tuple[int, int]], bool, bool]
_NOTES_TO_TELL_HABITS = 200


class RedactedTexts(Adapter):
    """The file is read once the notes are known, since they tell its columns and its order."""

    def __init__(self, spec: str, path: Path) -> None:
        if not os.path.lexists(path):
            raise InputError(f"{path}: no such file or folder")
        with explain_read_errors(path):
            digest = path_digest(path)
        super().__init__(path.resolve().name if path.is_dir() else path.stem, spec, digest)
        self._path, self._encoding = path, current_encoding()
        self._copy: VendorCopy | None = None
        # So that `tag` need not align again what `coverage` did. By id, with the original's digest.
        self._aligned: dict[str, tuple[str, int]] = {}
        self._bounds: Spool[_Found] = Spool()
        self._habits = Habits()

    def predict(self, texts: Sequence[str]) -> list[list[Span]]:
        raise InputError(f"{self._path}: anonymized texts serve only the notes they were made from")

    def tag(self, ids: Sequence[str], texts: Sequence[str]) -> list[list[Span]]:
        copy = self._copy
        if copy is None or not all(each in copy for each in ids):
            copy = self._paired(zip(ids, texts, strict=True))
        found = []
        for note_id, text in zip(ids, texts, strict=True):
            try:
                found.append([Span(*bounds) for bounds in self._recovered(copy, note_id, text)[0]])
            except MisfitError as error:
                raise InputError(f"{self._path}: in note {note_id}, {error}") from None
        return found

    def coverage(self, notes: Iterable[tuple[str, str]]) -> Coverage:
        corpus = corpus_of(notes)
        copy = self._paired(corpus.texts())
        invalid, reworded = {}, []
        with_stand_ins = unchanged = withheld = 0
        for note_id, text in corpus.texts():
            try:
                bounds, has_stand_ins, is_withheld = self._recovered(copy, note_id, text)
            except MisfitError as error:
                invalid[note_id] = str(error)
                continue
            with_stand_ins += has_stand_ins
            unchanged += not bounds
            withheld += is_withheld
            if has_stand_ins and (copy.text_of(note_id)[1] or "").lower() != text_digest(text):
                reworded.append(note_id)
        warnings = copy.warnings()
        if unchanged == len(corpus):
            warnings.append(Notice("nothing_hidden", source=self._path))
        for count, what in (
            (with_stand_ins, Notice("stand_ins_count_as_hidden")),
            (withheld, Notice("whole_note_masked")),
        ):
            if count:
                warnings.append(Notice("in_notes", source=self._path, notes=count, what=what))
        return Coverage(invalid, warnings=warnings, reworded=reworded)

    def _paired(self, notes: Iterable[tuple[str, str]]) -> VendorCopy:
        corpus = corpus_of(notes)
        with use_encoding(self._encoding):
            copy = self._copy = VendorCopy(self._path, corpus)
        some = islice(corpus.texts(), 0, None, 1 + len(corpus) // _NOTES_TO_TELL_HABITS)
        self._habits = habits_of((text, copy.text_of(id)[0]) for id, text in some)
        self._aligned.clear()
        return copy

    def _recovered(self, copy: VendorCopy, note_id: str, text: str) -> _Found:
        digest = text_digest(text)
        aligned, position = self._aligned.get(note_id, ("", 0))
        if aligned == digest:
            return self._bounds[position]
        anonymized, stated = copy.text_of(note_id)
        if stated is not None and stated.lower() not in (digest, text_digest(anonymized)):
            raise MisfitError("its text_sha256 is not that of the note")
        found = recover(text, anonymized, self._habits)
        bounds = [(span.start, span.end) for span in found.spans]
        result = bounds, found.has_stand_ins, found.is_withheld
        self._aligned[note_id] = digest, len(self._bounds)
        self._bounds.append(result)
        return result
