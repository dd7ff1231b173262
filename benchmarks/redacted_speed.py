"""What an audit from redacted texts costs, beside one from the same spans saved as JSON Lines."""

import argparse
import json
import re
import tempfile
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import deid_audit as da
from benchmarks.markdown import print_table
from benchmarks.real_counts import data_folder
from benchmarks.redaction_styles import STYLES
from deid_audit.anonymizers.alignment.recovery import recover

SHORT = 300
TIMED = (
    "[NOMBRE]",
    "<PERSON>",
    "redact label",
    "X a word",
    "*******",
    "deleted",
    "one line",
    "made-up",
    "realistic",
)


def pieces(note: da.Note) -> Iterator[da.Note]:
    """Cut a note into short ones, at the first end of a sentence after `SHORT` characters."""
    start = 0
    for stop in re.finditer(r"\n|(?<=\w{5}\.) ", note.text):
        end = stop.end()
        if end - start >= SHORT and not any(s.start < end < s.end for s in note.spans):
            inside = [s for s in note.spans if start <= s.start < end]
            spans = [da.Span(s.start - start, s.end - start, s.label) for s in inside]
            yield da.Note(note.id, note.text[start:end], tuple(spans))
            start = end


def write_lines(path: Path, rows: Iterable[dict[str, object]]) -> None:
    path.write_text("".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows), "utf-8")


def seconds(gold: Path, spec: str) -> float:
    started = time.process_time()
    da.audit(da.read_corpus(gold), spec, ["sex"], skip_invalid=True)
    return time.process_time() - started


def compared(
    notes: Sequence[da.Note], size: int, styles: Sequence[str], runs: int, folder: Path
) -> Iterator[list[str]]:
    """A table's row for each style. The anonymizer hides just the gold spans."""
    gold, saved, redacted = (folder / f"{name}.jsonl" for name in ("gold", "saved", "redacted"))
    rows: list[dict[str, object]] = [
        {
            "id": f"n{number}",
            "spans": [{"start": s.start, "end": s.end, "label": s.label} for s in note.spans],
        }
        for number, note in enumerate(islice(cycle(notes), size))
    ]
    write_lines(saved, rows)
    write_lines(
        gold,
        (
            row | {"text": note.text, "sex": sex}
            for row, note, sex in zip(rows, cycle(notes), cycle("FM"))
        ),
    )
    # The first audit of a process loads the libraries, which would flatter the ratio.
    seconds(gold, f"predictions:{saved}")
    for style in styles:
        texts = cycle(STYLES[style](note.text, note.spans) for note in notes)
        write_lines(redacted, ({"id": row["id"], "text": next(texts)} for row in rows))
        arms = f"predictions:{saved}", f"redacted:{redacted}"
        timings = [list(map(partial(seconds, gold), arms)) for _ in range(runs)]
        from_spans, from_texts = map(min, zip(*timings, strict=True))
        rates = (f"{size / each:,.0f}" for each in (from_spans, from_texts))
        yield [style, *rates, f"{from_texts / from_spans:.1f}"]


def print_long_note(notes: Sequence[da.Note]) -> None:
    original = "".join(note.text for note in notes)
    anonymized = "".join(STYLES["[NOMBRE]"](note.text, note.spans) for note in notes)
    started = time.process_time()
    recover(original, anonymized)
    print(f"One note of {len(original):,} characters: {time.process_time() - started:.1f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=3_000)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--style", action="append", choices=STYLES)
    options = parser.parse_args()
    warnings.simplefilter("ignore", da.AuditWarning)
    splits = (data_folder() / "meddocan" / split for split in ("train", "dev", "test"))
    whole = [note for split in splits for note in da.read_corpus(split)]
    short = [piece for note in whole for piece in pieces(note) if piece.spans]
    with tempfile.TemporaryDirectory() as folder:
        for notes in (whole, short):
            length = sum(len(note.text) for note in notes) / len(notes)
            hidden = sum(len(note.spans) for note in notes) / len(notes)
            print(f"{options.notes:,} notes of {length:,.0f} characters and {hidden:.0f} spans\n")
            rows = compared(
                notes, options.notes, options.style or TIMED, options.runs, Path(folder)
            )
            print_table(["Style", "From spans, notes/s", "From texts, notes/s", "Cost ratio"], rows)
    print_long_note(whole[-250:])


if __name__ == "__main__":
    main()
