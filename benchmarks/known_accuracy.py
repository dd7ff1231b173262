"""The matcher's recall and precision on simulated warehouses, and the audit's exposure there."""

import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import deid_audit as da
from benchmarks.markdown import print_table
from benchmarks.warehouse import (
    COLUMN_KINDS,
    NATIONALITIES,
    TEXT_COLUMNS,
    Visit,
    simulate,
    write_warehouse,
)
from deid_audit.core import Corpus
from deid_audit.identifiers import TIERS, overlaps

# No rule of the matcher was chosen on these seeds.
SEEDS, PATIENTS, TRIPLED = range(201, 206), 3000, "Marruecos"
QUESTIONS = {"patient_name": {"patient_name"}, "direct": {k for k in TIERS if TIERS[k] == "direct"}}
Tallies = dict[str, Counter[str]]


def read_export(folder: Path, known: Iterable[str] = COLUMN_KINDS) -> Corpus:
    return da.read_corpus(
        folder / "export.csv",
        column=TEXT_COLUMNS,
        patient="NHC",
        known={column: COLUMN_KINDS[column] for column in known},
        birth_date="fecha de nacimiento",
        note_date="fecha de la nota",
    )


def tally(corpus: Corpus, visits: Sequence[Visit], tallies: Tallies) -> None:
    """Count mentions and found spans by nationality, kind, style of writing and form."""
    cells = [(visit.patient, cell) for visit in visits for cell in visit.cells]
    for note, (patient, cell) in zip(corpus, cells, strict=True):
        if note.text != cell.text:
            raise ValueError(f"note {note.id} was not read as it was written")
        for name, spans, others in (
            ("mentions", cell.mentions, note.spans),
            ("found", note.spans, cell.mentions),
        ):
            for span in spans:
                same = [other for other in others if other.label == span.label]
                is_name = span.label == "patient_name"
                keys = ["all", span.label, *([patient.nationality, cell.style] * is_name)]
                if name == "mentions":
                    keys.append(cell.mentions[span])
                # Within the final stop of an abbreviation.
                is_exact = any(o.start == span.start and abs(o.end - span.end) < 2 for o in same)
                for key in set(keys):
                    tallies[key].update(
                        {name: 1, f"{name} hit": overlaps(span, same), f"{name} exact": is_exact}
                    )
        for span, form in cell.traps.items():
            taken = [found for found in note.spans if not overlaps(found, cell.mentions)]
            tallies[f"trap: {form}"].update({"traps": 1, "taken": overlaps(span, taken)})


def exposure_errors(
    result: da.AuditResult, visits: Sequence[Visit], visible: dict[str, set[str]]
) -> Iterable[tuple[str, str, float, float]]:
    """By question and nationality, the true share of patients exposed and the audit's."""
    groups = {visit.patient.register["NHC"]: visit.patient.nationality for visit in visits}
    for question, kinds in QUESTIONS.items():
        kind = "all" if question == "direct" else question
        rows = result.exposure.query(
            f"attribute != 'all' and tier == 'direct' and kind == '{kind}'"
        )
        for group, share in zip(rows["group"], rows["share"], strict=True):
            exposed = [bool(visible[each] & kinds) for each in groups if groups[each] == group]
            yield question, group, sum(exposed) / len(exposed), share


def print_scores(title: str, keys: Iterable[str], tallies: Tallies) -> None:
    def share(counts: Counter[str], part: str, whole: str) -> str:
        return f"{counts[part] / counts[whole]:.2%}" if counts[whole] else ""

    rows = (
        [
            *(
                key,
                f"{tallies[key]['mentions']:,}",
                share(tallies[key], "mentions hit", "mentions"),
            ),
            share(tallies[key], "mentions exact", "mentions"),
            share(tallies[key], "found hit", "found"),
        ]
        for key in keys
    )
    print_table([title, "Mentions", "Recall", "With the same ends", "Precision"], rows)


def main() -> None:
    warnings.simplefilter("ignore", da.AuditWarning)
    tallies: Tallies = defaultdict(Counter)
    shares = defaultdict(list)
    for seed in SEEDS:
        visits = list(simulate(PATIENTS, seed, held_out=True))
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            visible = write_warehouse(folder, visits, seed=seed, tripled=TRIPLED, wide=True)
            corpus = read_export(folder)
            result = da.audit(corpus, f"redacted:{folder / 'vendor.csv'}", "nacionalidad")
        tally(corpus, visits, tallies)
        for question, group, truth, share in exposure_errors(result, visits, visible):
            shares[group, question].append((truth, share))
        worse = result.decision.query("answer == 'worse'")["group"]
        print(f"Seed {seed}: worse off, from the vendor's texts: {', '.join(worse) or 'nobody'}\n")

    print_scores("Names, by nationality", NATIONALITIES, tallies)
    others = sorted(key for key in tallies.keys() - NATIONALITIES if tallies[key]["mentions"])
    print_scores("By kind or style", [key for key in others if tallies[key]["found"]], tallies)
    print_scores("By form", [key for key in others if not tallies[key]["found"]], tallies)
    traps = {key: counts for key, counts in sorted(tallies.items()) if counts["traps"]}
    rows = (
        [key.removeprefix("trap: "), f"{c['traps']:,}", f"{c['taken']:,}"]
        for key, c in traps.items()
    )
    print_table(["Trap", "Set", "Taken for the patient"], rows)

    def cells(pairs: Sequence[tuple[float, float]]) -> list[str]:
        truth, audit = (sum(values) / len(pairs) for values in zip(*pairs, strict=True))
        largest = max((share - true for true, share in pairs), key=abs)
        return [f"{truth:.1%}", f"{audit:.1%}", f"{100 * largest:+.1f}"]

    headings = [f"{q}: {what}" for q in QUESTIONS for what in ("truth", "audit", "largest error")]
    exposure = ([g, *(c for q in QUESTIONS for c in cells(shares[g, q]))] for g in NATIONALITIES)
    print_table(["Patients exposed", *headings], exposure)


if __name__ == "__main__":
    main()
