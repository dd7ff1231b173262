"""`deid-audit demo`."""

from pathlib import Path

from deid_audit.cli import audit, flags, preview
from deid_audit.cli.terminal import print_line

PREVIEW_NAME = "preview.html"


def command(
    out: flags.Out = Path("out/demo"),
    lang: flags.Lang = "en",
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Audit the sample corpus and preview its redaction, offline."""
    from deid_audit.formats import sample_path

    print_line("Demo on fictitious, model-written and model-labelled notes.")
    print_line("")
    by = ["sex", "age", "country"]
    audit.command(sample_path(), by, out, ["builtin", "rules"], lang=lang, seed=seed)
    preview.command(sample_path(), ["builtin"], out / PREVIEW_NAME, by=by, lang=lang, seed=seed)
