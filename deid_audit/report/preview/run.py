"""`preview`: from notes and an anonymizer to the page."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from deid_audit import defaults
from deid_audit.anonymizers import Adapter, Anonymizers, as_adapters
from deid_audit.core import Corpus, Note
from deid_audit.groups import GroupSettings
from deid_audit.redaction import (
    Entries,
    Overrides,
    Patients,
    Preview,
    make_preview,
    read_previewed,
    saved_outputs,
)
from deid_audit.report.language import ENGLISH, check_language
from deid_audit.report.preview.page import check_page, preview_page, write_page
from deid_audit.running import Execution, Progress


def preview(
    notes: str | PathLike[str] | Iterable[Note] | Iterable[str],
    anonymizer: Anonymizers = "builtin",
    out: str | PathLike[str] | None = None,
    *,
    by: str | Sequence[str | Sequence[str]] = (),
    column: str | Sequence[str] = (),
    known: Mapping[str, str] | None = None,
    patient: str | None = None,
    hide_known: bool | None = None,
    always_hide: Entries | None = None,
    never_hide: Entries | None = None,
    keep: str | Iterable[str] = (),
    kinds: Mapping[str, str] | None = None,
    tier: str | None = None,
    style: str = "mask",
    limit: int = defaults.PAGE_LIMIT,
    age_bands: str | Sequence[int | str] = defaults.AGE_BANDS,
    sex_m: str | None = None,
    threshold: float | None = None,
    skip_invalid: bool = False,
    timeout: float | None = None,
    jobs: int = 1,
    lang: str = ENGLISH,
    seed: int = 0,
    progress: Progress = None,
) -> str:
    """Make a page that shows each note beside its redacted text, the worst first.

    Args:
        notes: Notes, a list of texts, a `DataFrame`, or the path of a corpus or of anything that
            `deid-audit redact` takes. Where there are gold spans, the leaks are marked.
        anonymizer: As in `audit`. With several, all that any of them finds is hidden.
        out: An .html file to write the page to, readable by its owner alone.
        by: The attributes to filter by. By default, those that have few groups.
        column: The columns or JSON keys of the notes in a file or a table, if not `text`.
        known, patient: As in `read_corpus`, whose corpus brings its own known identifiers.
        hide_known: True hides the known identifiers too, as `redact` does. False marks those that
            the anonymizer leaks. By default it is False for saved output, and otherwise True.
        always_hide, never_hide, keep: As in `redact`.
        kinds: By label, of the gold or of the anonymizer, its kind, where its name does not tell.
        tier: Mark and rank by one tier alone: `"direct"`, `"quasi"` or `"staff"`.
        style: `"mask"` or `"label"`, as in `redact`.
        limit: The most notes to show.
        lang: `"en"` or `"es"`.
        age_bands, sex_m, threshold, skip_invalid, timeout, jobs, seed, progress: As in `audit`.

    Returns:
        The page's HTML. It holds patient text.

    Raises:
        InputError, AnonymizerError: As in `audit`.
    """
    wanted = [column] if isinstance(column, str) else column
    marked, page = run_preview(
        read_previewed(notes, wanted, Patients(patient=patient, known=known or {})),
        as_adapters(anonymizer, threshold, timeout),
        Overrides(always_hide, never_hide, keep, kinds),
        GroupSettings.checked(by=by, age_bands=age_bands, sex_m=sex_m),
        Execution(jobs=jobs, seed=seed, progress=progress),
        out=None if out is None else Path(out),
        lang=lang,
        limit=limit,
        style=style,
        tier=tier,
        hide_known=hide_known,
        skip_invalid=skip_invalid,
    )
    return page or preview_page(marked, lang)


def run_preview(
    corpus: Corpus,
    systems: Sequence[Adapter],
    overrides: Overrides,
    settings: GroupSettings,
    execution: Execution,
    *,
    out: Path | None,
    lang: str,
    inputs: Iterable[Path] = (),
    **options: Any,
) -> tuple[Preview, str | None]:
    """Mark the notes, and write any page to `out`. `options` are those of `make_preview`."""
    check_language(lang)
    if out:
        check_page(out, [*inputs, *overrides.files, *saved_outputs(systems)])
    marked = make_preview(corpus, systems, execution, settings, overrides, **options)
    if not out:
        return marked, None
    page = preview_page(marked, lang)
    write_page(page, out)
    return marked, page
