"""Files as bytes, text and tables: reading within limits, and writing without loss."""

from deid_audit.io.downloads import download
from deid_audit.io.folders import numbering_files, read_archive, read_zip_bytes, visible_files
from deid_audit.io.limits import (
    MOST_LINE_CHARACTERS,
    check_nesting,
    check_note_length,
    check_size,
    too_deep,
)
from deid_audit.io.output import (
    WORKING_PREFIX,
    check_destination,
    check_new_folder,
    explain_write_errors,
    lock_output,
    private_file,
    private_folder,
    unwritable,
    working_folder,
    write_files,
)
from deid_audit.io.parsing import parse_json, parse_json_values, parse_xml
from deid_audit.io.tables import (
    MOST_TITLE_ROWS,
    NoNotesError,
    Table,
    delimited_rows,
    header_index,
    read_table,
    sniff_delimiter,
    stream_table,
)
from deid_audit.io.text import (
    BOM,
    LONE_SURROGATE,
    current_encoding,
    decode_text,
    encodable,
    explain_read_errors,
    file_encoding,
    read_bytes,
    read_lines,
    read_opening,
    read_start,
    read_text,
    use_encoding,
)
from deid_audit.io.workbooks import (
    MOST_CELL_CHARACTERS,
    cell_text,
    is_workbook,
    open_workbook,
    read_sheets,
    refuse_old_excel,
)
