"""Hugging Face datasets on disk, Parquet files, and `Dataset` and `DataFrame` objects."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from deid_audit.core import InputError, listing
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.files import Located, refuse_repeated_columns
from deid_audit.formats.rows.row import from_pair
from deid_audit.formats.rows.values import json_like
from deid_audit.io import Table, cell_text, check_size, parse_json, read_opening, read_text

_ROWS_AT_ONCE = 256
_SPLIT = re.compile(r"(train|validation|dev|test)(?:-\d+-of-\d+.*)?")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def is_saved_dataset(folder: Path) -> bool:
    is_split = (folder / "state.json").is_file() and (folder / "dataset_info.json").is_file()
    return is_split or (folder / "dataset_dict.json").is_file()


def saved_dataset_rows(folder: Path) -> Located:
    """The rows that `save_to_disk` wrote. Arrow reads them, without the `datasets` package."""
    if (folder / "dataset_dict.json").is_file():
        splits = _listed(folder / "dataset_dict.json", "splits")
        folder /= Path(_only_split(splits, str(folder), "name the subfolder of one")).name
    shards = _listed(folder / "state.json", "_data_files")
    names = [shard.get("filename") if isinstance(shard, dict) else shard for shard in shards]
    rows = (row for name in names for row in _file_rows(folder / Path(str(name)).name))
    return _located(rows, str(folder))


def arrow_rows(path: Path) -> Located:
    """The rows of a Parquet or Arrow file, with the columns that its folders name: `sex=F`."""
    folders = takewhile(lambda name: "=" in name, reversed(path.parent.parts))
    pairs = (map(unquote, name.split("=", maxsplit=1)) for name in folders)
    stated = {name: value for name, value in pairs if value != _NO_PARTITION}
    return _located((stated | row for row in _file_rows(path)), str(path))


def refuse_mixed_splits(files: Iterable[Path], folder: Path) -> None:
    """Refuse the files of several splits, which a dataset from the Hub keeps in one folder."""
    if splits := {match[1] for file in files if (match := _SPLIT.fullmatch(file.stem))}:
        _only_split(sorted(splits), str(folder), "name the file or the folder of one")


def object_rows(table: Any, source: str) -> Located:
    """The rows of a `Dataset`, a `DatasetDict` of one split, a `DataFrame` or a list of dicts."""
    if isinstance(table, Mapping) and all(hasattr(each, "features") for each in table.values()):
        table = table[_only_split(list(table), source, "pass one of them")]
    if hasattr(table, "with_format"):
        features = table.features.to_dict() if table.features else {}
        return _located((_named(row, features) for row in table.with_format(None)), source)
    if hasattr(table, "itertuples"):
        header, rows = _frame_cells(table, source)
        return _located((dict(zip(header, row, strict=True)) for row in rows), source)
    if isinstance(table, list) and all(isinstance(row, Mapping) for row in table):
        return _located(table, source)
    if isinstance(table, list) and all(pairs := list(map(from_pair, table))):
        return _located(filter(None, pairs), source)
    raise InputError(f"{source}: expected a path, a DataFrame, a Dataset or a list of dicts")


def object_name(table: object) -> str:
    return f"the {type(table).__name__}"


def frame_table(frame: object, source: str) -> Table:
    """A DataFrame as the cells that its CSV file would have."""
    if not hasattr(frame, "itertuples"):
        raise InputError(f"{source}: expected a path or a DataFrame, not a {type(frame).__name__}")
    return _as_table(*_frame_cells(frame, source), source)


def arrow_table(path: Path) -> Table:
    """A Parquet file as the cells that its CSV file would have."""
    rows = list(_file_rows(path))
    return _as_table(list(rows[0]) if rows else [], (tuple(r.values()) for r in rows), str(path))


def with_index_as_columns(table: Any) -> Any:
    """A DataFrame with its named index among its columns. Any other table is returned as it is."""
    levels = table.index.names if hasattr(table, "itertuples") else ()
    names = [name for name in levels if name is not None and name not in table.columns]
    return table.reset_index(names) if names else table


def _as_table(header: list[str], rows: Iterable[tuple[Any, ...]], source: str) -> Table:
    cells = ([cell_text(value, "").strip() for value in json_like(row, source)] for row in rows)
    return Table(header, [(line, row) for line, row in enumerate(cells, start=1) if any(row)])


def _frame_cells(frame: Any, source: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The header and the rows of a DataFrame. An index that is named as an id is a column."""
    names = [name for name in frame.index.names if name not in frame.columns]
    if columns.find(map(str, names), (*columns.ID, *columns.PATIENT_ID)):
        frame = with_index_as_columns(frame)
    header = [str(name).strip() for name in frame.columns]
    refuse_repeated_columns(header, source)
    return header, frame.itertuples(index=False, name=None)


def _located(rows: Iterable[Mapping[str, Any]], source: str) -> Located:
    for number, row in enumerate(rows, start=1):
        origin = f"{source}, row {number}"
        yield origin, json_like(row, origin)


def _listed(path: Path, key: str) -> list[Any]:
    content = parse_json(read_text(path), str(path))
    if not isinstance(content, dict) or not isinstance(content.get(key), list):
        raise InputError(f"{path}: not written by save_to_disk, since it has no list of '{key}'")
    return list(content[key])


def _only_split(splits: list[Any], source: str, advice: str) -> str:
    """The name of the one split. Reading several would put training notes in an audit."""
    names = [str(split) for split in splits]
    if not names:
        raise InputError(f"{source}: holds no notes")
    if len(names) > 1:
        raise InputError(f"{source}: holds the splits {listing(names)}; {advice}")
    return names[0]


def _file_rows(path: Path) -> Iterator[dict[str, Any]]:
    import pyarrow

    opening = read_opening(path, 6)
    try:
        with path.open("rb") as file:
            schema, batches = _batches(file, opening, str(path))
            refuse_repeated_columns(schema.names, str(path))
            stated = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
            features = stated.get("info", {}).get("features") or {}
            for batch in batches:
                batch.validate(full=True)
                yield from (_named(row, features) for row in batch.to_pylist())
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, AttributeError, TypeError) as error:
        raise InputError(
            f"{path}: not a readable Parquet or Arrow file ({type(error).__name__})"
        ) from None


def _batches(file: Any, opening: bytes, shown: str) -> tuple[Any, Iterable[Any]]:
    from pyarrow import ipc, parquet

    if opening.startswith(b"PAR1"):
        table = parquet.ParquetFile(file)
        for group in map(table.metadata.row_group, range(table.num_row_groups)):
            check_size(group.total_byte_size, f"{shown}, a row group")
        return table.schema_arrow, table.iter_batches(_ROWS_AT_ONCE, use_threads=False)
    if opening == b"ARROW1":
        reader = ipc.open_file(file)
        return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
    stream = ipc.open_stream(file)
    return stream.schema, stream


def _named(value: Any, feature: Any) -> Any:
    """Each number of a `ClassLabel` as its name, however deep in lists and objects it lies."""
    if isinstance(feature, list):
        feature = feature[0] if feature else {}
    kind = feature.get("_type")
    if kind in ("List", "LargeList", "Sequence"):
        return _named(value, feature.get("feature", {}))
    if not feature or kind == "Value":
        return value
    if isinstance(value, list):
        return [_named(each, feature) for each in value]
    if isinstance(value, dict):
        return {name: _named(each, feature.get(name, {})) for name, each in value.items()}
    if kind == "ClassLabel" and isinstance(value, int) and (names := feature.get("names")):
        return names[value] if 0 <= value < len(names) else None
    return value
