"""The default probe of `builtin`, Presidio and spaCy's Spanish model, as a Markdown table.

The last two are slow and need es_core_news_md, so their spans are kept in out/probe-spans/, and
only new texts are tagged. Run: python -m benchmarks.probe_results [SPEC...]
"""

import hashlib
import json
import sys
from dataclasses import asdict
from pathlib import Path

from benchmarks.markdown import print_table
from deid_audit.anonymizers import as_adapters
from deid_audit.core import Corpus, Note, batches
from deid_audit.metrics import GAP
from deid_audit.probing import ProbeSettings, prepare, probe
from deid_audit.results import FactorRow, ProbeRow, rows_of

BASELINES = {"presidio": "presidio:es_core_news_md", "spacy": "spacy:es_core_news_md"}
SAVED = Path("out/probe-spans")


def saved_spans(name: str, notes: Corpus) -> str:
    """The SPEC of a baseline's spans for these notes. Each text is tagged only once."""
    known = {
        record["text_sha256"]: record["spans"]
        for path in SAVED.glob(f"{name}-*.jsonl")
        for record in map(json.loads, path.read_text(encoding="utf-8").splitlines())
    }
    if new := [note for note in notes if _digest(note) not in known]:
        (system,) = as_adapters(BASELINES[name])
        print(f"{name}: {system.version}, {len(new):,} new notes", file=sys.stderr)
        for batch in batches(new, 256):
            for note, spans in zip(batch, system.predict([n.text for n in batch]), strict=True):
                known[_digest(note)] = list(map(asdict, spans))
    lines = ({"id": n.id, "text_sha256": _digest(n), "spans": known[_digest(n)]} for n in notes)
    path = SAVED / f"{name}-{notes.sha256()[:12]}.jsonl"
    SAVED.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return f"predictions:{path}"


def _digest(note: Note) -> str:
    return hashlib.sha256(note.text.encode()).hexdigest()


def main() -> None:
    notes = Corpus(each.note for each in prepare(ProbeSettings()).probes)
    specs = sys.argv[1:] or ["builtin", *BASELINES]
    result = probe(
        {spec: saved_spans(spec, notes) if spec in BASELINES else spec for spec in specs}
    )
    rows = []
    for factor in result.settings["vary"]:
        for number, first in enumerate(
            rows_of(result.probes, ProbeRow, system=specs[0], factor=factor)
        ):
            recalls = [
                f"**{row.recall:.3f}**" if row.verdict == GAP else f"{row.recall:.3f}"
                for row in rows_of(result.probes, ProbeRow, factor=factor, level=first.level)
            ]
            rows.append(["" if number else f"`{factor}`", f"`{first.level}`", *recalls])
        spreads = (
            f"{r.mean_absolute_gap:.3f}" for r in rows_of(result.factors, FactorRow, factor=factor)
        )
        rows.append(["", "mean absolute gap", *spreads])
    print_table(["Factor", "Level", *(f"`{spec}`" for spec in specs)], rows)


if __name__ == "__main__":
    main()
