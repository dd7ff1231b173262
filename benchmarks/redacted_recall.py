"""How near `redacted:` comes to the audit of the same spans, and what it flags."""

import json
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import pandas as pd

import deid_audit as da
from benchmarks.real_counts import data_folder
from benchmarks.redaction_styles import DRAWS, STYLES, really_gone
from deid_audit.anonymizers import Adapter, as_adapters
from deid_audit.anonymizers.alignment.fidelity import MisfitError
from deid_audit.anonymizers.alignment.recovery import recover
from deid_audit.core import Corpus, Span
from deid_audit.metrics import TP, GoldTokens

SYSTEMS = ("bilstm-crf", "llama3.1")
Spans = Mapping[str, Sequence[Span]]


def spans_of(system: Adapter, notes: Sequence[da.Note]) -> Spans:
    ids = [note.id for note in notes]
    return dict(zip(ids, system.tag(ids, [note.text for note in notes]), strict=True))


def compared(corpus: Corpus, system: Adapter, style: str, folder: Path) -> dict[str, float]:
    """From the texts minus from the spans, on the notes that are not flagged."""
    spans, write = spans_of(system, list(corpus)), STYLES[style]
    path = folder / "texts.jsonl"
    lines = (json.dumps({"id": n.id, "text": write(n.text, spans[n.id])}) for n in corpus)
    path.write_text("\n".join(lines))
    (texts,) = as_adapters(f"redacted:{path}")
    result = da.audit(corpus, [system, texts], ["sex", "age"], skip_invalid=True)
    rates = result.groups.query("group != 'unknown'").set_index(["system", "attribute", "group"])
    rates = rates[["recall", "precision"]]
    errors = pd.DataFrame(rates.xs(texts.name) - rates.xs(system.name))

    flagged = texts.coverage((note.id, note.text) for note in corpus).invalid
    kept = [note for note in corpus if note.id not in flagged]
    recovered = spans_of(texts, kept)
    gold = GoldTokens(kept, sorted({span.label for note in kept for span in note.spans}))
    hits, hits_of_both = (
        gold.count([[*spans[n.id], *more.get(n.id, ())] for n in kept]).tokens[:, TP].sum()
        for more in (dict[str, Sequence[Span]](), recovered)
    )
    repeated = 0.0
    if draw := DRAWS.get(style):
        tp, _, fn, _ = gold.count(
            [really_gone(n.text, spans[n.id], draw) for n in kept]
        ).tokens.sum(0)
        repeated = (tp - hits) / (tp + fn)
    return {
        "recall": errors["recall"].iloc[0],
        "of it, repeated words": repeated,
        "worst group": max(errors["recall"].iloc[1:], key=abs),
        "precision": errors["precision"].iloc[0],
        "leaks credited": hits_of_both - hits,
        "flagged": len(flagged),
    }


def is_flagged(original: str, anonymized: str) -> bool:
    try:
        recover(original, anonymized)
    except MisfitError:
        return True
    return False


def print_damage(notes: Sequence[da.Note], spans: Spans) -> None:
    rng = Random(0)
    for style in ("[NOMBRE]", "deleted", "made-up"):
        masked = [STYLES[style](note.text, spans[note.id]) for note in notes]
        damaged = {
            "cut anywhere": [text[: rng.randrange(len(text.rstrip()))] for text in masked],
            "cut in the last 100 characters": [t.rstrip()[: -rng.randint(2, 100)] for t in masked],
            "another note's": [*masked[1:], masked[0]],
        }
        for damage, texts in damaged.items():
            flagged = sum(map(is_flagged, (note.text for note in notes), texts))
            print(f"{style}, {damage}: {flagged} of {len(notes)} flagged")


def main() -> None:
    warnings.simplefilter("ignore", da.AuditWarning)
    data = data_folder()
    corpus = da.read_corpus(data / "meddocan" / "test", data / "meddocan" / "test-patients.csv")
    systems = as_adapters([f"predictions:{data / 'predictions' / name}" for name in SYSTEMS])
    with tempfile.TemporaryDirectory() as folder:
        for system in systems:
            rows = {style: compared(corpus, system, style, Path(folder)) for style in STYLES}
            print(system.name, pd.DataFrame.from_dict(rows, "index").round(4).to_string(), sep="\n")
    spans = spans_of(systems[0], list(corpus))
    print_damage(list(corpus), spans)


if __name__ == "__main__":
    main()
