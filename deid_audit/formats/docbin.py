"""spaCy's DocBin (`.spacy`): entities, and the span group `sc` for those that overlap."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from deid_audit.core import InputError, Note, Notice, Span, shortlist
from deid_audit.formats.escaping import UNFIT_IN_TEXT, storable
from deid_audit.formats.records import Record, Repairs, with_notice
from deid_audit.formats.rows.row import Row, bare_record, with_default_ids, with_spans
from deid_audit.formats.rows.values import json_like
from deid_audit.io import limits, read_bytes

if TYPE_CHECKING:
    from spacy.tokens import Doc

_SPAN_GROUP = "sc"


def read_docbin(path: Path, stem: str | None, predicted: bool) -> Iterator[Record]:
    @cache
    def has_usual_spans() -> bool:
        return any(doc.ents or doc.spans.get(_SPAN_GROUP) for doc in _docs(path))

    for number, (default_id, doc) in enumerate(with_default_ids(_docs(path), stem), start=1):
        origin = f"{path}, doc {number}"
        # The key of an extension such as `doc._.note_id` is ("._.", "note_id", None, None).
        stated = {
            key[1] if isinstance(key, tuple) else key: value
            for key, value in doc.user_data.items()
            if not isinstance(key, tuple) or key[2:] == (None, None)
        }
        fields = json_like(stated, origin) | {"text": doc.text}
        row = Row(str(path), origin, fields, default_id, is_numbered=stem is None)
        yield _with_marks(bare_record(row), doc, has_usual_spans)


def _docs(path: Path) -> Iterator["Doc"]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    packed = read_bytes(path)
    try:
        _check_unpacked_size(packed, str(path))
        for doc in DocBin().from_bytes(packed).get_docs(Vocab()):
            # Broken entities raise only when they are read, with words of the note.
            tuple(doc.ents)
            yield doc
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path}: not a readable spaCy DocBin ({type(error).__name__})") from None


def _check_unpacked_size(packed: bytes, shown: str) -> None:
    stream, size = zlib.decompressobj(), 0
    while part := stream.decompress(packed, 16 * limits.MEGABYTE):
        size += len(part)
        limits.check_size(size, shown)
        packed = stream.unconsumed_tail


def _with_marks(record: Record, doc: "Doc", has_usual_spans: Callable[[], bool]) -> Record:
    """Add a Doc's spans.

    Other groups may be sections or sentences, so they count only in a file with nothing else.
    """
    groups = {name: list(group) for name, group in doc.spans.items()}
    has_entities = not len(doc) or doc.has_annotation("ENT_IOB")
    if not has_entities and not groups:
        return record
    others = sorted(name for name, spans in groups.items() if spans and name != _SPAN_GROUP)
    spans = groups.get(_SPAN_GROUP, [])
    if others and not has_usual_spans():
        spans = [span for name in others for span in groups[name]]
        record = with_notice(record, Notice("span_groups_read", groups=shortlist(others)))
    elif others:
        record = with_notice(record, Notice("span_groups_unread", groups=shortlist(others)))
    if has_entities and not doc.has_annotation("ENT_IOB", require_complete=True) and not spans:
        record = with_notice(record, Notice("missing_entities_safe"))
    marks = [[s.start_char, s.end_char, s.label_, s.text] for s in spans]
    entities = ([s.start_char, s.end_char, s.label_, s.text] for s in doc.ents)
    return with_spans(record, marks + [entity for entity in entities if entity not in marks])


def write_docbin(notes: Iterable[Note], path: Path, losses: Repairs) -> None:
    import spacy
    from spacy.tokens import Doc, DocBin
    from spacy.util import filter_spans

    nlp, docs = spacy.blank("es"), DocBin(store_user_data=True)
    for note in notes:
        text = storable(note.text, UNFIT_IN_TEXT, note, losses)
        words, spaces = _words(text, nlp.tokenizer(text), note.spans)
        doc = Doc(nlp.vocab, words=words, spaces=spaces)
        found = (doc.char_span(span.start, span.end, span.label) for span in note.spans)
        spans = [span for span in found if span is not None]
        doc.spans[_SPAN_GROUP] = spans
        doc.ents = tuple(filter_spans(spans))
        if len(doc.ents) < len(note.spans):
            losses.add(note.id, Notice("overlaps_in_span_group", group=_SPAN_GROUP))
        stated = {"id": note.id, "patient_id": note.patient_id, "attributes": note.attributes}
        doc.user_data.update(json_like(stated, f"note {note.id}"))
        docs.add(doc)
    docs.to_disk(path)


def _words(text: str, tokens: "Doc", spans: Sequence[Span]) -> tuple[list[str], list[bool]]:
    """spaCy's own tokens, split further so that every span starts and ends with one."""
    starts, ends = {span.start for span in spans}, {span.end for span in spans}
    cuts = starts | ends | {edge for t in tokens for edge in (t.idx, t.idx + len(t))}
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise(sorted(cuts | {0, len(text)})):
        is_plain_space = text[start:end] == " " and bool(words) and not spaces[-1]
        if is_plain_space and start not in starts and end not in ends:
            spaces[-1] = True
        else:
            words.append(text[start:end])
            spaces.append(False)
    return words, spaces
