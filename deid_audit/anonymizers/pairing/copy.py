"""Each note's anonymized text in a vendor's copy, once its rows are shown to belong to them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from deid_audit.anonymizers.misfits import refuse_unmatched, unused_warnings
from deid_audit.anonymizers.pairing.choice import (
    CopyTable,
    Pairing,
    attribute_cells,
    best_pairing,
    pairing_by_cells,
)
from deid_audit.anonymizers.pairing.order import Side, check_order
from deid_audit.core import Corpus, InputError, Notice, counted, listing
from deid_audit.formats import candidates, columns

_NOUN = "anonymized text"
_ADVICE = (
    "Give both files an 'id' column that names each row, or ask for a copy with the same rows in "
    "the same order"
)
# A sample lacks the columns by which the rows of the whole export may pair.
_SAMPLE_ADVICE = (
    ". For a sample, if the copy fits the whole export: save its spans with `deid-audit tag "
    "EXPORT -a redacted:COPY --out spans.jsonl`, and give -a predictions:spans.jsonl"
)
_KEPT_COLUMN = 0.95

_Kept = tuple[list[str], list[str], set[str]]


class VendorCopy:
    """A file or folder of anonymized texts, paired with a corpus. It may hold more notes."""

    def __init__(self, path: Path, corpus: Corpus) -> None:
        self._path, self._corpus = path, corpus
        self._table = CopyTable(path, corpus)
        self._numbers = {note_id: number for number, note_id in enumerate(corpus.facts.ids)}
        self._advice = _ADVICE + (_SAMPLE_ADVICE if corpus.gold == "whole" else "")
        try:
            self._adopt(best_pairing(corpus, self._table))
        except InputError as error:
            if (pairing := pairing_by_cells(corpus, self._table)) is None:
                raise
            try:
                self._adopt(pairing)
            except InputError:
                raise error from None

    def _adopt(self, pairing: Pairing) -> None:
        self._pairing = pairing
        used = set(pairing.rows)
        self._unused = [row for row in range(len(self._table.rows)) if row not in used]
        # The rows that only their order pairs, and that have words which their notes lack.
        self._doubtful = 0
        self._check()

    def __contains__(self, note_id: str) -> bool:
        return note_id in self._numbers

    def text_of(self, note_id: str) -> tuple[str, str | None]:
        """A note's anonymized text, and any digest that comes with it."""
        number = self._numbers[note_id]
        if (row := self._pairing.rows[number]) is None:
            return "", None
        origin, cells = self._table.rows[row]
        if (text := cells.get(self._column_of(number))) is None:
            raise InputError(f"{origin}: note {note_id} has no text; for spans, use predictions:")
        return text, cells.get(columns.find(cells, columns.DIGEST) or "") or None

    def warnings(self) -> list[Notice]:
        chosen = self._pairing.chosen
        guessed = {
            name: Notice("copy_column_chosen", source=self._path, column=name)
            for column, name in chosen.items()
            if name and not (candidates([name], column) or columns.find([name], columns.TEXT))
        }
        filled = sum(bool(self._joined(row, chosen.values()).strip()) for row in self._unused)
        rough = [Notice("order_checked_roughly", source=self._path, rows=self._doubtful)]
        return [
            *guessed.values(),
            *(rough if self._doubtful else ()),
            *unused_warnings(self._path, filled),
        ]

    def _column_of(self, number: int) -> str:
        return self._pairing.chosen[self._pairing.columns[number]] or ""

    def _joined(self, row: int, names: Iterable[str | None]) -> str:
        cells = self._table.cells(row)
        return " ".join(cells.get(name or "", "") for name in names)

    def _check(self) -> None:
        pairing, corpus = self._pairing, self._corpus
        notes = zip(corpus.texts(), pairing.ours, pairing.rows, strict=True)
        # An empty note needs no row.
        missing = {id: key for (id, text), key, row in notes if row is None and text.strip()}
        lost = [column for column, name in pairing.chosen.items() if name is None]
        if lost:
            named = f"is named as '{lost[0]}' or resembles it" if lost[0] else "resembles the notes"
            raise InputError(
                f"{self._path}: has no text, since no column {named}; for spans, use predictions:"
            )
        # Rows that share an id are told apart by their order.
        by_order = pairing.by_order or self._has_repeats()
        # A vendor may have numbered its rows anew.
        is_counted = any(pairing.columns) and all(
            key == str(number) for number, key in enumerate(pairing.theirs, start=1)
        )
        if by_order or is_counted:
            kept = list(self._kept_columns())
            self._check_order(kept, is_expected=bool(missing), exact_only=not (by_order or missing))
            # Texts that were pasted beside the export's own columns may have moved without them.
            if kept and self._doubtful and not missing:
                self._check_order([], is_expected=False, exact_only=False)
        if missing and pairing.by_order:
            length = counted(len(self._table.rows), "row")
            cause = f"it ends after {length}, so a row was dropped there or above"
            cause = cause if pairing.chosen else f"it has {length} and no ids"
            raise InputError(
                f"{self._path}: no {_NOUN} for {counted(len(missing), 'note')}: "
                f"{listing(missing)}; {cause}. {self._advice}"
            )
        spare = [pairing.theirs[row] for row in self._unused]
        refuse_unmatched(self._path, _NOUN, missing, spare, corpus, missing.values())

    def _has_repeats(self) -> bool:
        """Whether rows share an id, which is refused unless those of the notes do too."""
        pairing = self._pairing
        ours = set(pairing.ours)
        repeated = {key for key, n in Counter(pairing.theirs).items() if n > 1 and key in ours}
        if repeated and not any(f"{key}#2" in ours for key in repeated):
            keys = zip(self._corpus.facts.ids, pairing.ours, strict=True)
            ids = listing(id for id, key in keys if key in repeated)
            raise InputError(f"{self._path}: repeated note ids: {ids}")
        return bool(repeated)

    def _check_order(self, kept: Sequence[_Kept], *, is_expected: bool, exact_only: bool) -> None:
        pairing, corpus = self._pairing, self._corpus
        every = list(dict.fromkeys(pairing.chosen.values()))
        is_whole = corpus.facts.origins and corpus.gold != "whole"

        def copy(row: int, names: Iterable[str | None]) -> Side:
            # A value that the notes never have is a mask.
            cells = [theirs[row] if theirs[row] in values else "" for _, theirs, values in kept]
            return Side(row, self._joined(row, names), cells)

        def rows() -> Iterator[tuple[int, Sequence[int], Sequence[str]]]:
            notes = enumerate(text for _, text in corpus.texts())
            for row, alike in groupby(notes, lambda each: pairing.rows[each[0]]):
                if row is not None:
                    numbers, texts = zip(*alike, strict=True)
                    yield row, numbers, texts

        def pairs() -> Iterator[tuple[Side, Side]]:
            for row, numbers, texts in rows():
                original = Side(row, " ".join(texts), [ours[numbers[0]] for ours, _, _ in kept])
                # Annotators may have left out some of a row's notes.
                names = every if is_whole else map(self._column_of, numbers)
                yield original, copy(row, names)

        others = (copy(row, every) for row in range(len(self._table.rows)) if self._unused)
        index, doubtful = check_order(pairs, others, is_expected=is_expected, exact_only=exact_only)
        if index is not None:
            row, numbers, _ = next(each for n, each in enumerate(rows()) if n == index)
            raise InputError(
                f"{self._table.rows[row][0]}: is not a copy of note {corpus.facts.ids[numbers[0]]} "
                f"of {corpus.source}, which is in the same place; a row was dropped, added or "
                f"moved here or above. {self._advice}"
            )
        self._doubtful = 0 if exact_only else doubtful

    def _kept_columns(self) -> Iterator[_Kept]:
        """For each column that the copy left as it was: both files' cells, and our values."""
        for name, theirs in self._table.shared.items():
            ours = attribute_cells(self._corpus, name)
            cells = zip(self._pairing.rows, ours, strict=True)
            of_row = {row: cell for row, cell in cells if row is not None}
            if len(of_row) < _KEPT_COLUMN * len(theirs):
                # Any sample's values are among those of the whole, so they must be in place.
                in_place = sum(theirs[row] == cell for row, cell in of_row.items())
                is_kept = in_place >= _KEPT_COLUMN * len(of_row)
            else:
                common = (Counter(of_row.values()) & Counter(theirs)).total()
                is_kept = common >= _KEPT_COLUMN * len(of_row)
            if is_kept:
                yield ours, theirs, set(ours)
