"""A UIMA CAS, as JSON or XMI. dkpro-cassis reads it and converts its UTF-16 offsets."""

import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from deid_audit.core import NO_LABEL, InputError, Notice, shortlist
from deid_audit.formats.records import Record, flag_if_empty, with_notice
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.row import Fields, Row, bare_record, with_spans
from deid_audit.io import BOM, parse_xml

TYPE_SYSTEM = "TypeSystem.xml"

_ANNOTATION = "uima.tcas.Annotation"
_DOCUMENT = "uima.tcas.DocumentAnnotation"
_NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
# Tokens, sentences, page layout and the tool's own bookkeeping.
_BUILT_IN = ("uima.", "de.tudarmstadt.ukp.", "org.dkpro.", "org.apache.uima.")
_LABEL_FEATURES = ("value", *columns.LABEL, "type_", "kind", "category", "categoria")
_SOURCE_SUFFIX = re.compile(r"(?:\.(?:txt|xmi|xml|json|conll|tsv|html?|pdf|docx))+$", re.IGNORECASE)
_DECLARATION = re.compile(r"^\s*<\?xml[^>]*\?>")


def is_cas(fields: Fields) -> bool:
    return "%FEATURE_STRUCTURES" in fields


def read_cas_objects(rows: Iterable[Row], predicted: bool) -> Iterator[Record]:
    for row in rows:
        yield flag_if_empty(json_record(row.fields, row.origin, row.default_id), predicted)


def json_record(content: Fields, origin: str, default_id: str) -> Record:
    from cassis import load_cas_from_json

    def load() -> Any:
        types = _types_of_json(json.dumps(content.get("%TYPES") or {}))
        return load_cas_from_json(json.dumps(content), types, merge_typesystem=False)

    return _record(load, origin, default_id)


def xmi_record(text: str, type_system: str | None, origin: str, default_id: str) -> Record:
    from cassis import load_cas_from_xmi

    def load() -> Any:
        types = _types_of_xml(type_system) if type_system else _dkpro_types()
        return load_cas_from_xmi(_checked(text, origin), types, trusted=True)

    return _record(load, origin, default_id)


def note_id(document_name: str) -> str:
    return _SOURCE_SUFFIX.sub("", document_name) or document_name


def _checked(text: str, origin: str) -> str:
    """Check XML against our limits, and drop its declaration of the encoding on disk."""
    parse_xml(text, origin)
    return _DECLARATION.sub("", text.removeprefix(BOM)).lstrip()


# Every document of a project repeats its types, which take longer to read than its text.
@lru_cache(maxsize=4)
def _types_of_json(types: str) -> Any:
    from cassis import load_cas_from_json

    empty = f'{{"%TYPES": {types}, "%FEATURE_STRUCTURES": [], "%VIEWS": {{}}}}'
    return load_cas_from_json(empty).typesystem


@lru_cache(maxsize=4)
def _types_of_xml(text: str) -> Any:
    from cassis import load_typesystem

    return load_typesystem(_checked(text, TYPE_SYSTEM))


@lru_cache(maxsize=1)
def _dkpro_types() -> Any:
    from cassis import load_dkpro_core_typesystem

    return load_dkpro_core_typesystem()


def _record(load: Callable[[], Any], origin: str, default_id: str) -> Record:
    from cassis.typesystem import TypeNotFoundError

    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.filterwarnings("error", "Not mapping external offset")
            fields, layers = _content(load())
    except InputError as error:
        raise InputError(str(error) if origin in str(error) else f"{origin}: {error}") from None
    except TypeNotFoundError:
        raise InputError(
            f"{origin}: uses a type that is not declared; XMI needs its {TYPE_SYSTEM} beside it"
        ) from None
    except UserWarning:
        raise InputError(
            f"{origin}: an offset lies outside the text or inside a character; UIMA counts "
            "UTF-16 units"
        ) from None
    except Exception as error:
        raise InputError(f"{origin}: not a readable UIMA CAS ({type(error).__name__})") from None
    record = bare_record(Row(origin, origin, fields, default_id))
    if len(layers) > 1:
        record = with_notice(
            record,
            Notice("several_layers", layers=shortlist(sorted(layers))),
        )
    return with_spans(record, [span for spans in layers.values() for span in spans])


def _content(cas: Any) -> tuple[dict[str, Any], dict[str, list[list[Any]]]]:
    """The document's own fields, and the spans of each layer."""
    fields: dict[str, Any] = {}
    layers: dict[str, list[list[Any]]] = {}
    for structure in cas.select_all_fs():
        name = structure.type.name
        kinds = _lineage(structure.type)
        is_custom = not name.startswith(_BUILT_IN)
        if _DOCUMENT in kinds or _ANNOTATION not in kinds:
            values = _values(cas, structure)
            if title := values.get("documentTitle"):
                fields["filename"] = note_id(title)
            # A link between two spans has a role, which is not the document's.
            fields.update(values if is_custom and set(values) != {"role"} else {})
        elif (
            _NAMED_ENTITY in kinds or name == _ANNOTATION or (is_custom and _marks_text(structure))
        ):
            start, end = structure.begin, structure.end
            layer = "NamedEntity" if _NAMED_ENTITY in kinds else structure.type.short_name
            # A zero-width mark covers nothing.
            if start != end:
                layers.setdefault(layer, []).append([start, end, _label(structure)])
    return fields | {"text": cas.sofa_string}, layers


def _lineage(kind: Any) -> set[str]:
    return {kind.name, *_lineage(kind.supertype)} if kind is not None else set()


def _marks_text(structure: Any) -> bool:
    """Whether it is a span. A relation has offsets too: those of its target."""
    features = {feature.name for feature in structure.type.all_features}
    is_relation = {"Governor", "Dependent"} <= features
    return not is_relation and structure.type.short_name not in ("Token", "Sentence")


def _values(cas: Any, structure: Any) -> dict[str, Any]:
    return {
        feature.name: structure[feature.name]
        for feature in structure.type.all_features
        if cas.typesystem.is_primitive(feature.rangeType)
        and feature.name not in ("begin", "end", "language")
    }


def _label(structure: Any) -> str:
    """A span's label. Of several unknown features none is taken: a comment could quote the note."""
    kind = structure.type
    texts = [
        feature.name
        for feature in kind.all_features
        if "uima.cas.String" in _lineage(feature.rangeType)
        and not columns.find([feature.name], ("identifier", "id", "comment", "comentario"))
    ]
    feature = columns.find(texts, _LABEL_FEATURES) or (texts[0] if len(texts) == 1 else None)
    stated = structure[feature] if feature else None
    return str(stated or (NO_LABEL if kind.name == _ANNOTATION else kind.short_name))
