"""`preview`: from notes and an anonymizer to the page."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from deid_audit import defaults
from deid_audit.anonymizers import Anonymizers, as_adapters
from deid_audit.core import Note
from deid_audit.groups import GroupSettings
from deid_audit.redaction import make_preview, read_preview_input, saved_outputs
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
        notes: Notes, a list of texts, or the path of a corpus or of anything that `deid-audit
            redact` takes. Where there are gold spans, the leaks are marked.
        anonymizer: As in `audit`. With several, all that any of them finds is hidden.
        out: An .html file to write the page to, readable by its owner alone.
        by: The attributes to filter by. By default, those that have few groups.
        column: The columns or JSON keys of the notes in a file, if not `text`.
        style: `"mask"` or `"label"`, as in `redact`.
        limit: The most notes to show.
        lang: `"en"` or `"es"`.
        age_bands, sex_m, threshold, skip_invalid, timeout, jobs, seed, progress: As in `audit`.

    Returns:
        The page's HTML. It holds patient text.

    Raises:
        InputError, AnonymizerError: As in `audit`.
    """
    check_language(lang)
    settings = GroupSettings.checked(by=by, age_bands=age_bands, sex_m=sex_m)
    systems = as_adapters(anonymizer, threshold, timeout)
    if out is not None:
        check_page(Path(out), saved_outputs(systems))
    read = read_preview_input(notes, [column] if isinstance(column, str) else column)
    execution = Execution(jobs=jobs, seed=seed, progress=progress)
    marked = make_preview(
        read, systems, execution, settings, limit=limit, style=style, skip_invalid=skip_invalid
    )
    page = preview_page(marked, lang)
    if out is not None:
        write_page(page, Path(out))
    return page
