"""CoNLL: a token a line with its tag, an empty line between sentences.

CoNLL-U may keep its entity tags in the last column, MISC: `NER=B-PER|SpaceAfter=No`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from deid_audit.core import InputError, Note, Notice, counted
from deid_audit.formats.escaping import storable, tell_lost_patient
from deid_audit.formats.records import Record, Repairs
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.row import NUMBERED, with_default_ids
from deid_audit.formats.tags import (
    OUTSIDE,
    SPACING_REBUILT,
    Sentence,
    hyphenated,
    is_tag,
    split_tag,
    tagged_sentences,
    text_from_tokens,
)
from deid_audit.io import BOM, read_lines

_NEW_DOCUMENT = re.compile(r"-DOCSTART-(?:\s.*)?|#\s*(?:newdoc(?: id)?|doc_id)\s*(?:=(?P<id>.*))?")
_METADATA = re.compile(r"#\s*(?:meta::(?P<attribute>.+?)|patient_id)\s*=(?P<value>.*)")
_TOKEN_HEADINGS = (*columns.TOKENS, "token", "word", "form", "palabra")
_TAG_HEADINGS = (*columns.TAGS, *columns.LABEL, *columns.PREDICTED, "ner_tag", "gold")
_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_LINES_TO_TELL = 30
_CHUNKS = {"NP", "VP", "PP"}
_UNFIT_IN_ID = re.compile("[\r\n\ud800-\udfff]")
_ONE_NOTE = Notice("undivided_file")
_TWO_COLUMNS = Notice("two_tag_columns")
_CONLLU_COLUMNS = 10
_MISC_TAG = re.compile(
    r"(?:^|\|)(?:(?P<sure>ner|ne|ner_?tag)|name|entity|named_?entity)=(?P<tag>[^|]+)", re.IGNORECASE
)
_CONTRACTION = re.compile(r"(\d{1,9})-(\d{1,9})")


@dataclass
class _Document:
    # That of its marker, or of the first line where only a later marker divides the file.
    line: int | None = None
    id: str | None = None
    patient_id: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    # The names of the file's columns, if its first line gives them.
    heading: Sequence[str] = ()
    sentences: list[list[list[str]]] = field(default_factory=lambda: [[]])


@dataclass(frozen=True)
class _Layout:
    token: int
    # Gold, and then the predictions if there are two.
    tags: Sequence[int]
    # Every tag in the file.
    vocabulary: Iterable[str] = ()
    is_in_misc: bool = False


def looks_like_conll(start: str) -> bool:
    lines = (line.strip() for line in start.splitlines()[:-1] or [start])
    rows = [_cells(line) for line in lines if line and not _is_remark(line)][:_LINES_TO_TELL]
    if rows and _is_heading(rows[0]):
        del rows[0]
    if all(len(cells) == _CONLLU_COLUMNS and _NUMBER.fullmatch(cells[0]) for cells in rows) and any(
        _misc_tag(cells[-1]) for cells in rows
    ):
        return True
    return bool(rows) and all(any(map(is_tag, cells[1:])) for cells in rows)


def read_conll(path: Path, stem: str | None, predicted: bool) -> Iterator[Record]:
    layout = _layout(path)
    usual = hyphenated(layout.vocabulary)
    documents = _documents(path)
    head = list(islice(documents, 2))
    # Label Studio writes one -DOCSTART- above all of a project's notes.
    is_undivided = stem is None and len(head) == 1 and head[0].id is None
    for default_id, document in with_default_ids(chain(head, documents), stem):
        text, annotations = text_from_tokens(
            [(token, usual.get(tag, tag)) for token, tag in _tagged(sentence, layout, predicted)]
            for sentence in document.sentences
        )
        notices = {
            SPACING_REBUILT: not predicted,
            _ONE_NOTE: is_undivided and "\n" in text,
            NUMBERED: stem is None and document.id is None and len(head) > 1,
            _TWO_COLUMNS: len(layout.tags) > 1,
        }
        yield Record(
            document.id or default_id,
            f"{path}, line {document.line or 1}",
            annotations,
            text,
            patient_id=document.patient_id,
            attributes=document.attributes,
            unannotated=None if layout.tags else Notice("no_tag_column"),
            notices=tuple(notice for notice, applies in notices.items() if applies),
            tokenized=True,
        )


def _tagged(sentence: Sequence[Sequence[str]], layout: _Layout, predicted: bool) -> Sentence:
    if layout.is_in_misc:
        return _tagged_in_misc(sentence)
    return [
        (
            cells[layout.token],
            cells[layout.tags[-1 if predicted else 0]] if layout.tags else OUTSIDE,
        )
        for cells in sentence
        if not (layout.token and _is_contraction(cells))
    ]


def _cells(line: str) -> list[str]:
    if "\t" in line.strip(" ").rstrip():
        return [cell.strip() for cell in line.rstrip().split("\t")]
    return re.split(" +", line.strip())


def _is_remark(line: str) -> bool:
    """Whether a line is a comment or a marker. A `#` is also a token, and then it has a tag."""
    if _NEW_DOCUMENT.fullmatch(line.strip()):
        return True
    if not line.startswith("#") or line.count("\t") == 1:
        return False
    return (" = " in line and "\t" not in line) or not any(map(is_tag, _cells(line)[1:]))


def _is_contraction(cells: Sequence[str]) -> bool:
    """Whether it is the line, `2-3`, that CoNLL-U gives `del` above those of its parts."""
    return re.fullmatch(r"\d+-\d+", cells[0]) is not None and not any(map(is_tag, cells[2:]))


def _is_heading(cells: Sequence[str]) -> bool:
    return all(columns.find(cells, names) for names in (_TOKEN_HEADINGS, _TAG_HEADINGS))


def _documents(path: Path) -> Iterator[_Document]:
    document, width, id_column = _Document(), None, None
    for number, raw in enumerate(read_lines(path), start=1):
        line = raw.removeprefix(BOM)
        if start := _NEW_DOCUMENT.fullmatch(line.strip()):
            note_id = (start["id"] or "").strip() or None
            # A -DOCSTART- and a line with the id, one after the other, start one note.
            if any(document.sentences) or (document.id and note_id):
                yield replace(document, line=document.line or 1)
                document = _Document(heading=document.heading)
            document.line, document.id = number, note_id or document.id
        elif not line.strip():
            document.sentences.append([])
        elif not _is_remark(line):
            cells = _cells(line)
            if width is None and _is_heading(cells):
                document.heading, width = cells, len(cells)
                if name := columns.find(cells, (*columns.DOCUMENT_ID, "filename")):
                    id_column = cells.index(name)
                continue
            if len(cells) != (width := width or len(cells)):
                raise InputError(
                    f"{path}, line {number}: has {len(cells)} columns where the lines above have "
                    f"{width}; expected a token and its tag"
                )
            if id_column is not None and cells[id_column] not in ("", document.id):
                if any(document.sentences):
                    yield document
                    document = _Document(heading=document.heading)
                document.line, document.id = number, cells[id_column]
            document.sentences[-1].append(cells)
        elif (stated := _METADATA.fullmatch(line)) and stated["attribute"]:
            document.attributes[stated["attribute"]] = stated["value"].strip()
        elif stated:
            document.patient_id = stated["value"].strip() or None
    if any(document.sentences) or document.id:
        yield document


def _layout(path: Path) -> _Layout:
    """Where the tokens stand, and the tags: the last such column, after gold if it has a twin."""
    values: defaultdict[int, Counter[str]] = defaultdict(Counter)
    heading: Sequence[str] = ()
    varying = set[int]()
    for document in _documents(path):
        heading = document.heading
        for sentence in document.sentences:
            for index, cells in enumerate(zip(*sentence, strict=True)):
                values[index].update(cells)
                if cells.count(cells[0]) < len(cells):
                    varying.add(index)
    if not values:
        return _Layout(0, [0])
    last = len(values) - 1
    if len(values) == _CONLLU_COLUMNS and (tags := set(filter(None, map(_misc_tag, values[last])))):
        return _Layout(1, [last], tags, is_in_misc=True)
    if named := columns.find(heading, _TOKEN_HEADINGS):
        token = heading.index(named)
    else:
        # Before it may stand a number, or the id of the sentence or of the note.
        words = (
            i
            for i in range(last)
            if (i in varying or not varying - {last}) and not all(map(_NUMBER.fullmatch, values[i]))
        )
        token = next(words, 0)
    tagged = [i for i in range(token + 1, len(values)) if _holds_tags(values[i])]
    labels = {i: {split_tag(value)[1] for value in values[i]} - {""} for i in tagged}
    # CoNLL-2003 has chunks before the entities, with labels of their own.
    chosen = [*(i for i in tagged[:-1] if labels[i] and not labels[i] & _CHUNKS), *tagged[-1:]]
    if len(chosen) > 2:
        raise InputError(
            f"{path}: has {len(chosen)} columns of tags; keep one, or gold and then predictions"
        )
    for index in chosen:
        _refuse_stray_tags(values[index], f"{path}, column {index + 1}")
    if (named := columns.find(heading, columns.PREDICTED)) and heading.index(named) in chosen:
        chosen = [*[i for i in tagged if heading[i] != named][-1:], heading.index(named)]
    return _Layout(token, chosen, {tag for index in chosen for tag in values[index]})


def _holds_tags(values: Counter[str]) -> bool:
    """Whether a column is mostly tags. Labels may lack a prefix, and lemmas may hold an O."""
    tags = sum(times for value, times in values.items() if is_tag(value))
    return tags > 0 and 2 * tags >= values.total() - values["_"]


def _refuse_stray_tags(values: Counter[str], where: str) -> None:
    """Refuse other cells among B- and I- tags, where a `0` for an `O` would pass for a label."""
    has_prefixes = any(
        value.startswith(("B-", "I-", "B_", "I_")) and is_tag(value) for value in values
    )
    stray = sum(n for value, n in values.items() if not is_tag(value) and value not in ("_", "o"))
    if has_prefixes and stray:
        raise InputError(
            f"{where}: has {counted(stray, 'cell')} with no tag such as O, B-NAME or I-NAME"
        )


def _misc_tag(misc: str) -> str | None:
    """The entity tag in a MISC cell. Treebanks also use `Entity` for coreference."""
    tags = (each["tag"] for each in _MISC_TAG.finditer(misc) if each["sure"] or is_tag(each["tag"]))
    return next(tags, None)


def _tagged_in_misc(sentence: Sequence[Sequence[str]]) -> Sentence:
    """The tokens as the text has them: `del` with the tag of `de` or `el`, and no empty nodes."""
    tokens, parts_left = list[tuple[str, str]](), 0
    for number, token, *_, misc in sentence:
        tag = _misc_tag(misc) or OUTSIDE
        if "." in number:
            continue
        if parts_left > 0:
            parts_left -= 1
            if tokens[-1][1] == OUTSIDE:
                tokens[-1] = (tokens[-1][0], tag)
            continue
        tokens.append((token, tag))
        if parts := _CONTRACTION.fullmatch(number):
            parts_left = int(parts[2]) - int(parts[1]) + 1
    return tokens


def write_conll(notes: Iterable[Note], path: Path, losses: Repairs) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for note in notes:
            tell_lost_patient(note, losses)
            sentences = tagged_sentences(note, losses)
            text, annotations = text_from_tokens(sentences)
            if text != note.text:
                losses.add(note.id, Notice("spacing_lost"))
            if len(annotations) != len(note.spans):
                losses.add(note.id, Notice("overlaps_joined"))
            file.write(f"# newdoc id = {storable(note.id, _UNFIT_IN_ID, note, losses)}\n")
            for sentence in sentences:
                file.writelines(f"{token}\t{tag}\n" for token, tag in sentence)
                file.write("\n")
