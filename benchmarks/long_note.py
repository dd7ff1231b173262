"""Time and peak memory of the commands that run `builtin`, on one note of growing length.

python -m benchmarks.long_note [MEGABYTES ...]
"""

import json
import sys
import tempfile
from contextlib import chdir
from dataclasses import asdict
from itertools import cycle
from pathlib import Path

import deid_audit as da
from benchmarks.large_audit import program_cost
from benchmarks.real_counts import data_folder

MEGABYTES = (0.01, 1, 10)
COMMANDS = (
    "tag note.txt --out spans.jsonl",
    "redact note.txt --out redacted.txt",
    "audit gold.jsonl --by sex --out audit",
)


def long_note(characters: int) -> da.Note:
    """MEDDOCAN test over and over as one note, with its gold spans."""
    texts, spans, length = [], [], 0
    for note in cycle(da.read_corpus(data_folder() / "meddocan" / "test")):
        if length + len(note.text) > characters:
            break
        texts.append(note.text)
        spans += [
            da.Span(each.start + length, each.end + length, each.label) for each in note.spans
        ]
        length += len(note.text) + 1
    return da.Note("long", "\n".join(texts), tuple(spans))


def main() -> None:
    for megabytes in [*map(float, sys.argv[1:])] or MEGABYTES:
        note = long_note(int(megabytes * 1e6))
        record = {"text": note.text, "spans": [*map(asdict, note.spans)], "sex": "female"}
        with tempfile.TemporaryDirectory() as name, chdir(name):
            Path("note.txt").write_text(note.text, "utf-8")
            Path("gold.jsonl").write_text(json.dumps(record, ensure_ascii=False), "utf-8")
            for command in COMMANDS:
                cost = program_cost(*command.split(), "-a", "builtin")
                print(f"{megabytes:g} MB, {command}: {cost}", flush=True)


if __name__ == "__main__":
    main()
