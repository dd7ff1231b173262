"""The names that tables and exports give their columns, the most telling first."""

import re
from collections.abc import Iterable
from functools import lru_cache

from deid_audit.core import folded

Names = tuple[str, ...]


def _names(words: str) -> Names:
    return tuple(words.split())


# An export's own `id` is often a row number, so it comes after these.
DOCUMENT_ID = _names("note_id doc_id document_id id_nota id_documento id_informe")
ID = (*DOCUMENT_ID, "id", "filename")
PATIENT_ID = _names("patient_id id_paciente paciente_id subject_id person_id nhc")
TEXT = _names("text texto note_text full_text source_text note nota informe content")
DIGEST = _names("text_sha256")
METADATA = _names("meta metadata attributes")

SPANS = _names("spans entities ents annotations privacy_mask entidades anotaciones")
TOKENS = _names("tokens words")
TAGS = _names("ner_tags tags ner bio iob")
# These hold spans, tags or a class, depending on the tool.
LABELS = _names("label labels etiquetas")
PREDICTED = (
    *_names("predictions prediction predicted predicciones prediccion"),
    *(
        name
        for word in ("predicted", "pred")
        for marks in (*SPANS, *TAGS, *LABELS, "y")
        for name in (f"{word}_{marks}", f"{marks}_{word}")
    ),
    *_names("preds pred"),
)

START = _names("start start_offset start_char start_position begin off0 inicio")
END = _names("end end_offset end_char end_position off1 fin")
LABEL = _names("label labels entity_type entity_group entity type tag etiqueta tipo")
QUOTE = _names("quote span mention entity_value value word")


def find(keys: Iterable[str], names: Names) -> str | None:
    """The key that best stands for one of the names: `ID Paciente` for `id_paciente`."""
    return next(iter(find_all(keys, names)), None)


def find_all(keys: Iterable[str], names: Names) -> Names:
    return _matches(tuple(keys), names)


@lru_cache(maxsize=1024)
def _matches(keys: Names, names: Names) -> Names:
    spelled = [(_spelling(key), key) for key in keys]
    return tuple(key for name in map(_spelling, names) for each, key in spelled if each == name)


def _spelling(name: str) -> str:
    return re.sub(r"[ _.:-]", "", folded(name))
