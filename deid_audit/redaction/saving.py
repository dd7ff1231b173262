"""Saving the spans to hide, with no note text, as `predictions:` reads them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from deid_audit.anonymizers import Adapter, text_digest
from deid_audit.core import Corpus, InputError, Notice, warn
from deid_audit.io import check_destination, private_file, visible_files
from deid_audit.redaction.overrides import Overrides
from deid_audit.redaction.tagging import known_by_note, spans_to_hide
from deid_audit.running import Execution


def check_spans_file(out: Path, notes: Path, other_inputs: Iterable[Path]) -> None:
    """Refuse a name that `predictions:` would not read, or that would do an input harm."""
    check_destination(out.parent, [out.name], [notes, *other_inputs])
    if out.suffix.lower() not in (".jsonl", ".ndjson"):
        raise InputError(f"{out}: spans are saved as JSON Lines; end --out in .jsonl")
    if notes.is_dir():
        check_destination(out.parent, [out.name], visible_files(notes))
        # The next run would take it for the folder's notes.
        if out.resolve().is_relative_to(notes.resolve()):
            raise InputError(f"{out}: lies inside the input folder; change --out")


def write_spans(
    corpus: Corpus,
    systems: Sequence[Adapter],
    execution: Execution,
    overrides: Overrides,
    out: Path,
) -> int:
    """Write a line for each note: its id, its digest and its spans. Returns how many spans."""
    total, known = 0, known_by_note(corpus)
    with (
        private_file(out) as draft,
        draft.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        for note, spans in spans_to_hide(corpus, systems, execution, overrides, known):
            listed = [
                {"start": int(span.start), "end": int(span.end), "label": span.label}
                for span in sorted(set(spans))
            ]
            line = {"id": note.id, "text_sha256": text_digest(note.text), "spans": listed}
            file.write(json.dumps(line, ensure_ascii=False) + "\n")
            total += len(listed)
    if known:
        warn([Notice("known_in_saved_spans", source=out)])
    return total
