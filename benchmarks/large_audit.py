"""Time and peak memory of `deid-audit audit` on many MEDDOCAN-sized notes with saved predictions.

python -m benchmarks.large_audit [NOTES]
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import deid_audit as da
from benchmarks.real_counts import data_folder
from deid_audit.anonymizers import as_adapters

NOTES = 100_000
BY = ("--by", "sex", "--by", "age", "--by", "sex,age")
# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:.0f} MB"


def write_inputs(folder: Path, count: int) -> None:
    """MEDDOCAN test over and over, with `bilstm-crf`'s spans in the opposite order.

    Each note is a patient, which costs the statistics most. Each span quotes its text.
    """
    data = data_folder()
    notes = list(da.read_corpus(data / "meddocan" / "test"))
    (system,) = as_adapters(f"predictions:{data / 'predictions' / 'bilstm-crf'}")
    found = system.tag([note.id for note in notes], [note.text for note in notes])
    gold = [_quoted(note.text, note.spans) for note in notes]
    predicted = [_quoted(note.text, spans) for note, spans in zip(notes, found, strict=True)]
    with (folder / "notes.jsonl").open("w", encoding="utf-8") as file:
        for number in range(count):
            text = f"{notes[number % len(notes)].text}\n{number}"
            line = {"id": f"n{number}", "text": text, "spans": gold[number % len(notes)]}
            print(json.dumps(line, ensure_ascii=False), file=file)
    with (folder / "predictions.jsonl").open("w", encoding="utf-8") as file:
        for number in reversed(range(count)):
            line = {"id": f"n{number}", "spans": predicted[number % len(notes)]}
            print(json.dumps(line, ensure_ascii=False), file=file)


def audit_cost(corpus: Path, predictions: Path) -> Cost:
    return command_cost(str(corpus), *BY, "-a", f"predictions:{predictions}")


def command_cost(*arguments: str) -> Cost:
    """Of the whole `audit` command, from its start to its report."""
    with tempfile.TemporaryDirectory() as out:
        return program_cost("audit", *arguments, "--out", out)


def program_cost(*arguments: str) -> Cost:
    command = [sys.executable, "-m", "deid_audit", *arguments]
    started = time.perf_counter()
    run = subprocess.run([sys.executable, "-c", _METER, *command], capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if run.returncode:
        sys.exit(run.stderr)
    cpu_seconds, peak = map(float, run.stdout.split())
    # macOS counts bytes, and Linux kibibytes.
    return Cost(seconds, cpu_seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def measure(count: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name), count)
        return audit_cost(folder / "notes.jsonl", folder / "predictions.jsonl")


def _quoted(text: str, spans: Sequence[da.Span]) -> list[dict[str, object]]:
    return [asdict(span) | {"text": text[span.start : span.end]} for span in spans]


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else NOTES
    print(f"{count:,} notes: {measure(count)}")


if __name__ == "__main__":
    main()
