"""Files to notes and tables. One module a format."""

from deid_audit.formats.conll import looks_like_conll
from deid_audit.formats.corpus import corpus_from_records, read_notes
from deid_audit.formats.datasets import frame_table, object_name
from deid_audit.formats.detection import read_object, read_records
from deid_audit.formats.fetching import fetch
from deid_audit.formats.file_names import id_of_stem
from deid_audit.formats.jsonl import read_objects
from deid_audit.formats.offsets import (
    OffsetError,
    Plain,
    Repairs,
    annotated,
    fit_exactly,
    is_empty,
    place,
    place_by_characters,
    plain,
    same_content,
    stated_spans,
    suspected_shift,
)
from deid_audit.formats.published import PUBLISHED, SPLITS
from deid_audit.formats.records import Annotation, Record
from deid_audit.formats.rows.columns import PATIENT_ID, find
from deid_audit.formats.rows.files import refuse_repeated_columns
from deid_audit.formats.rows.layouts import has_offsets
from deid_audit.formats.rows.row import Fields, Row, as_rows, bare_record, numbered
from deid_audit.formats.rows.values import is_blank, is_listing, unpacked, whole_number
from deid_audit.formats.sample import sample_path
from deid_audit.formats.writing import check_corpus_destination, write_corpus
