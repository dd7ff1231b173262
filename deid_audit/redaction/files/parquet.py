"""The notes of a Parquet file. The copy has the same columns, with their types where they stay."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from deid_audit.core import InputError
from deid_audit.formats import Fields, arrow_rows, check_found, is_blank, text_keys
from deid_audit.io import read_opening
from deid_audit.redaction.files.base import NoteFile, Redact, Row
from deid_audit.redaction.files.layout import row_of

_ROWS_AT_ONCE = 2048


class ParquetFile(NoteFile):
    def rows(self) -> Iterator[Row]:
        return (row for row, _ in self._rows())

    def write(self, target: Path, redact: Redact) -> None:
        import pyarrow
        from pyarrow import parquet

        rows = self._rows()
        with parquet.ParquetFile(self.path) as source:
            schema = source.schema_arrow
            known = [name for name in schema.names if self._leftovers.known.kind_of(name)]
            for name in known:
                # The metadata would still give the column its old type.
                as_text = pyarrow.field(name, pyarrow.string())
                schema = schema.set(schema.get_field_index(name), as_text).remove_metadata()
            # An annotation is emptied, whatever the file said of empty cells.
            schema = pyarrow.schema([each.with_nullable(True) for each in schema], schema.metadata)
            with parquet.ParquetWriter(target, schema) as writer:
                for batch in source.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                    edits = [self._edits(*each, redact) for each in islice(rows, batch.num_rows)]
                    columns = [_edited(batch[each.name], each, edits) for each in schema]
                    writer.write_table(pyarrow.Table.from_arrays(columns, schema=schema))

    def _rows(self) -> Iterator[tuple[Row, Fields]]:
        if read_opening(self.path, 4) != b"PAR1":
            raise InputError(f"{self.path}: is not a Parquet file")
        keys: list[str] = []
        for origin, fields in arrow_rows(self.path):
            if not keys:
                keys = text_keys(list(fields), self._wanted, str(self.path))
                check_found(keys, self._wanted, str(self.path), list(fields))
            yield row_of(fields, keys, origin), fields

    def _edits(self, row: Row, fields: Fields, redact: Redact) -> Fields:
        """The cells of a row that are written anew."""
        texts = row.redacted(redact)
        hidden, known = self._leftovers.compare(row.texts, texts), self._leftovers.known
        edits: Fields = {name: text or fields[name] for name, text in texts.items()}
        for name, value in fields.items():
            if name in texts:
                continue
            if known.kind_of(name):
                edits[name] = known.stand_in(name, value)
            elif not is_blank(value) and not self._leftovers.passes(name, value, hidden):
                edits[name] = None
        return edits


def _edited(column: Any, field: Any, edits: list[Fields]) -> Any:
    import pyarrow

    # A column of categories brings the values of other rows along, as they were.
    has_others = pyarrow.types.is_dictionary(field.type) and not field.type.ordered
    if not has_others and not any(field.name in each for each in edits):
        return column
    cells = zip(column.to_pylist(), edits, strict=True)
    return pyarrow.array([each.get(field.name, cell) for cell, each in cells], field.type)
