"""Time and peak memory of the commands that run `builtin`, on one note of growing length.

python -m benchmarks.long_note [MEGABYTES ...]
"""

import json
import sys
import tempfile
from dataclasses import asdict
from itertools import cycle
from pathlib import Path

import deid_audit as da
from benchmarks.large_audit import program_cost
from benchmarks.real_counts import data_folder

MEGABYTES = (0.01, 1, 10)
COMMANDS = {"tag": (), "redact": (), "audit": ("--by", "sex")}


def write_note(path: Path, characters: int) -> None:
    """MEDDOCAN test over and over as one note, with its gold spans."""
    texts, spans, length = [], [], 0
    for note in cycle(da.read_corpus(data_folder() / "meddocan" / "test")):
        if length >= characters:
            break
        texts.append(note.text)
        spans += [
            da.Span(each.start + length, each.end + length, each.label) for each in note.spans
        ]
        length += len(note.text) + 1
    line = {"id": "long", "text": "\n".join(texts), "spans": [*map(asdict, spans)], "sex": "female"}
    path.write_text(json.dumps(line, ensure_ascii=False) + "\n", "utf-8")


def main() -> None:
    for megabytes in [*map(float, sys.argv[1:])] or MEGABYTES:
        with tempfile.TemporaryDirectory() as name:
            write_note(path := Path(name) / "note.jsonl", int(megabytes * 1e6))
            for command, flags in COMMANDS.items():
                out = Path(name) / (command if flags else f"{command}.jsonl")
                cost = program_cost(command, str(path), "-a", "builtin", *flags, "--out", str(out))
                print(f"{megabytes:g} MB, {command}: {cost}", flush=True)


if __name__ == "__main__":
    main()
