"""JSON Lines, edited in place so that key order, spacing and numbers stay as they were written."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial

from deid_audit.formats import Fields, check_found, read_objects, text_keys
from deid_audit.io import BOM, LONE_SURROGATE, read_lines
from deid_audit.redaction.files.annotations import is_annotation
from deid_audit.redaction.files.base import Row, Slot, StreamedFile, Texts
from deid_audit.redaction.files.known_columns import KnownColumns
from deid_audit.redaction.files.layout import row_of
from deid_audit.redaction.hidden import Hidden

_DECODER = json.JSONDecoder()
_PUNCTUATION = re.compile(r"[ \t:,]*")

# From a member's key, value and stored value to what is stored in its place. None leaves it out.
_Edit = Callable[[str, object, str], str | None]


class JsonLinesFile(StreamedFile):
    def _parts(self) -> Iterator[Slot | str]:
        objects = read_objects(self.path)
        found: set[str] = set()
        yield self._bom()
        for line in read_lines(self.path, keep_ends=True):
            if line.removeprefix(BOM).strip():
                slot = self._slot(line, *next(objects))
                found.update(slot.row.texts)
                yield slot
            else:
                yield line
        if found:
            check_found(found, self._wanted, str(self.path))

    def _slot(self, line: str, origin: str, fields: Fields) -> Slot:
        keys = text_keys(list(fields), self._wanted, origin)
        row = row_of(fields, keys, origin)
        return Slot(row, partial(self._line, line, fields, row))

    def _line(self, line: str, fields: Fields, row: Row, texts: Texts) -> str:
        hidden, known = self._leftovers.compare(row.texts, texts), self._leftovers.known

        def edit(name: str, value: object, stored: str) -> str | None:
            if name in texts:
                is_same = texts[name] == row.texts[name]
                return stored if is_same else _literal(texts[name], escaped=stored.isascii())
            if stand_in := known.stand_in(name, value):
                return json.dumps(stand_in)
            copied = _without_known(known, name, value, stored)
            value = value if copied == stored else json.loads(copied)
            kept = _without_annotations(hidden, name, value, copied)
            if kept != copied:
                self._leftovers.count_removal(name)
            if kept is not None:
                rest = value if kept == copied else json.loads(kept)
                self._leftovers.keep_field(name, rest, hidden)
            return kept

        return _edited(line, fields, edit)


def _without_known(known: KnownColumns, name: str, value: object, stored: str) -> str:
    """A member's stored value with stand-ins for known columns, which `meta` may hold too."""
    if isinstance(value, dict) and value:
        return _edited(stored, value, partial(_without_known, known)) if known else stored
    stand_in = known.stand_in(name, value)
    return json.dumps(stand_in) if stand_in else stored


def _without_annotations(hidden: Hidden, name: str, value: object, stored: str) -> str | None:
    """A member's stored value without annotations. An object such as `meta` keeps the rest."""
    if is_annotation(name, value, hidden):
        return None
    if isinstance(value, dict) and value:
        return _edited(stored, value, partial(_without_annotations, hidden))
    return stored


def _edited(stored: str, fields: Fields, edit: _Edit) -> str:
    """Edit each member of `stored`, which is one valid object with these fields, and not empty."""
    members: list[str] = []
    opened = position = stored.index('"')
    for name, value in fields.items():
        key_start = _past_punctuation(stored, position)
        value_start = _past_punctuation(stored, _DECODER.raw_decode(stored, key_start)[1])
        end = _DECODER.raw_decode(stored, value_start)[1]
        if (kept := edit(name, value, stored[value_start:end])) is not None:
            members.append(stored[position if members else key_start : value_start] + kept)
        position = end
    return stored[:opened] + "".join(members) + stored[position:]


def _past_punctuation(line: str, position: int) -> int:
    gap = _PUNCTUATION.match(line, position)
    return gap.end() if gap else position


def _literal(text: str, *, escaped: bool) -> str:
    return json.dumps(text, ensure_ascii=escaped or bool(LONE_SURROGATE.search(text)))
