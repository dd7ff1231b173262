"""`deid-audit demo`."""

import warnings
from pathlib import Path

import deid_audit as da
from deid_audit.cli import flags, preview
from deid_audit.cli.terminal import print_line
from deid_audit.core import AuditWarning, Corpus

PREVIEW_NAME, EXPORT_FOLDER = "preview.html", "export"


def command(
    out: flags.Out = Path("out/demo"),
    lang: flags.Lang = "en",
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Audit a fictitious export and the sample corpus, and preview a redaction, offline."""
    from deid_audit.cli import demo_export as export
    from deid_audit.formats import sample_path
    from deid_audit.io import write_files
    from deid_audit.report import check_results_folder
    from deid_audit.results import AUDIT

    for folder in (out, out / EXPORT_FOLDER):
        check_results_folder(folder, AUDIT, filter(None, [config]))
    print_line("Demo on fictitious, model-written and model-labelled notes. No gate is stated.")
    write_files(out, export.export_files(seed))
    by = ["sex", "age", "country"]
    print_line("")
    print_line(
        f"1. An unannotated {export.EXPORT_NAME}, and its redacted copy {export.VENDOR_NAME}"
    )
    notes = da.read_corpus(
        out / export.EXPORT_NAME,
        column=export.TEXTS,
        patient=export.PATIENT,
        known={export.NAME: "patient_name", export.PATIENT: "id_number"},
        birth_date=export.BIRTH_DATE,
        note_date=export.NOTE_DATE,
    )
    vendor = f"redacted:{out / export.VENDOR_NAME}"
    _audit(notes, [vendor], [export.NATIONALITY, "age"], out / EXPORT_FOLDER, lang, seed)
    print_line("")
    print_line("2. The annotated sample corpus, with two anonymizers")
    _audit(da.read_corpus(sample_path()), ["builtin", "rules"], by, out, lang, seed)
    preview.command(sample_path(), ["builtin"], out / PREVIEW_NAME, by=by, lang=lang, seed=seed)


def _audit(
    notes: Corpus, anonymizers: list[str], by: list[str], out: Path, lang: str, seed: int
) -> None:
    from deid_audit.cli.progress import progress_bar
    from deid_audit.cli.summaries.audit import print_answers
    from deid_audit.report import REPORT_NAME

    with warnings.catch_warnings(), progress_bar("Auditing notes", len(notes)) as advance:
        # The report lists them all, and the summary those that change what a figure means.
        warnings.simplefilter("ignore", AuditWarning)
        result = da.audit(notes, anonymizers, by, seed=seed, progress=advance)
    result.inputs["corpus"]["fictitious"] = True
    da.write_results(result, out, lang=lang)
    print_answers(result)
    print_line(f"Report: {out / REPORT_NAME}")
