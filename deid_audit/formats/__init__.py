"""Notes from files and to files. One module a tool, and `rows/` for layouts that none owns."""

from deid_audit.formats.brat import write_brat
from deid_audit.formats.conll import looks_like_conll
from deid_audit.formats.copies import copy_rows
from deid_audit.formats.corpus import read_notes
from deid_audit.formats.datasets import arrow_rows, arrow_table, frame_table, object_name
from deid_audit.formats.detection import read_object, read_records
from deid_audit.formats.export_rows import cell_id, distinct_ids, note_id, plain_text
from deid_audit.formats.exports import read_any
from deid_audit.formats.jsonl import read_objects
from deid_audit.formats.label_studio import label_studio_config, label_studio_task
from deid_audit.formats.offsets import (
    AnnotationTuple,
    OffsetError,
    as_tuples,
    fit_exactly,
    is_empty_span,
    place_by_characters,
    place_spans,
    same_content,
    stated_spans,
    suspected_shift,
)
from deid_audit.formats.published import PUBLISHED, SPLITS, fetch_corpus, sample_path
from deid_audit.formats.records import NOT_REVIEWED, Annotation, Record, Repairs, annotated_records
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.files import refuse_repeated_columns
from deid_audit.formats.rows.layouts import has_offsets
from deid_audit.formats.rows.note_columns import (
    TableScan,
    candidates,
    check_found,
    is_header,
    text_keys,
)
from deid_audit.formats.rows.row import Fields, Row, with_default_ids
from deid_audit.formats.rows.values import is_blank, is_container, parse_cell, whole_number
from deid_audit.formats.writing import check_corpus_destination, write_corpus
