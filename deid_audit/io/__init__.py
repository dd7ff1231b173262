"""Files as bytes, text and tables: reading within limits, and writing without loss."""

from deid_audit.io.archives import read_chosen, unzipped
from deid_audit.io.json_values import parse_json, parse_json_values
from deid_audit.io.limits import (
    MEGABYTE,
    MOST_LINE_CHARACTERS,
    check_nesting,
    check_note_length,
    check_size,
    too_deep,
    too_large,
)
from deid_audit.io.locks import claimed
from deid_audit.io.output import (
    WORKING_PREFIX,
    check_destination,
    check_new_folder,
    private_file,
    private_folder,
    working_folder,
    write_files,
    writing,
)
from deid_audit.io.tables import (
    MOST_TITLE_ROWS,
    Table,
    delimited_rows,
    dialect,
    read_table,
    stream_table,
)
from deid_audit.io.text import (
    BOM,
    decode,
    file_encoding,
    read_bytes,
    read_lines,
    read_opening,
    read_start,
    read_text,
    reading,
    use_encoding,
)
from deid_audit.io.workbooks import MOST_CELL_CHARACTERS, cell_text, is_workbook, open_workbook
from deid_audit.io.xml_documents import parse_xml
