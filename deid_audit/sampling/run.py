"""`sample`: from a warehouse's notes to tasks for annotators, and their design."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path

import pandas as pd

from deid_audit import defaults
from deid_audit.anonymizers import Adapter, Anonymizers, as_adapters
from deid_audit.core import Corpus, InputError, Note, as_corpus, warn
from deid_audit.groups import DESIGN_NAME, without_record_numbers
from deid_audit.io import check_new_folder, private_folder
from deid_audit.running import Execution, Progress
from deid_audit.sampling.drawing import Sample, draw
from deid_audit.sampling.forecast import forecast
from deid_audit.sampling.premarks import premarkers, premarks
from deid_audit.sampling.settings import SampleSettings
from deid_audit.sampling.tasks import write_tasks


def sample(
    corpus: Corpus | Iterable[Note],
    by: str | Sequence[str | Sequence[str]],
    out: str | PathLike[str] | None = None,
    *,
    patients: int | None = None,
    anonymizers: "Anonymizers | None" = None,
    format: str = "label-studio",
    unmarked: float = defaults.UNMARKED,
    expected: float = defaults.EXPECTED_EXPOSED,
    age_bands: str | Sequence[int | str] = defaults.AGE_BANDS,
    sex_m: str | None = None,
    threshold: float | None = None,
    timeout: float | None = None,
    jobs: int = 1,
    lang: str = "en",
    seed: int = 0,
    progress: Progress = None,
) -> pd.DataFrame:
    """Draw patients at random within strata, and write their notes as tasks for annotators.

    Args:
        corpus: The whole warehouse, as `read_corpus` returns it. Its gold spans are not used.
        by: The attributes whose groups the audit is to compare, as in `audit`.
        out: A new or empty folder for the tasks and `design.json`, readable by its owner alone.
            Without it, nothing is tagged or written.
        patients: How many to draw in all. By default, enough to show for each group that under
            5% are exposed if none is, but at most 600.
        anonymizers: As in `audit`. What they find is pre-marked, as the known identifiers are.
        format: `"label-studio"`, `"brat"` or `"jsonl"`.
        unmarked: The share of each stratum's patients whose notes get no pre-marks.
        expected: The share of patients exposed that the forecast assumes.
        lang: The language of the annotators' instructions, `"en"` or `"es"`.
        seed: The same notes, settings and seed give the same sample.
        age_bands, sex_m, threshold, timeout, jobs, progress: As in `audit`.

    Returns:
        What the sample can settle, with a row for each group. docs/sampling.md has the columns.

    Raises:
        InputError: A setting or the groups cannot be used, or `out` holds something already.
        AnonymizerError: As in `audit`.
    """
    settings = SampleSettings.checked(
        by=by,
        patients=patients,
        to=format,
        unmarked=unmarked,
        expected=expected,
        age_bands=age_bands,
        sex_m=sex_m,
        lang=lang,
        seed=seed,
    )
    corpus = warehouse_notes(as_corpus(corpus))
    if out is None:
        drawn = draw(corpus, settings)
    else:
        check_sample_folder(Path(out))
        execution = Execution(jobs=jobs, seed=settings.seed, progress=progress)
        systems = as_adapters(anonymizers, threshold, timeout) if anonymizers else []
        drawn = draw(corpus, settings, premarkers(corpus, systems))
        write_sample(drawn, corpus, systems, execution, settings, Path(out))
    return pd.DataFrame(map(asdict, forecast(drawn, settings.expected)))


def warehouse_notes(corpus: Corpus) -> Corpus:
    """The notes under ids that tasks and a design may hold."""
    numbered = without_record_numbers(corpus)
    warn(numbered.notices[len(corpus.notices) :])
    return numbered


def check_sample_folder(out: Path) -> None:
    """Refuse a folder that holds anything, and say why if that is a sample."""
    try:
        check_new_folder(out)
    except InputError:
        if (out / DESIGN_NAME).exists():
            raise InputError(
                f"{out}: holds an earlier sample, whose annotations need its {DESIGN_NAME}; "
                "choose a new folder for --out"
            ) from None
        raise


def write_sample(
    drawn: Sample,
    corpus: Corpus,
    systems: Sequence[Adapter],
    execution: Execution,
    settings: SampleSettings,
    out: Path,
) -> None:
    """Pre-mark the notes, and write the tasks and the design, whole or not at all."""
    notes = {note.id: note for note in drawn.notes}
    marks = premarks(corpus, drawn.premarked_notes, systems, execution)
    # Annotators see neither a patient's groups nor any gold spans.
    tasks = [
        Note(id, notes[id].text, marks.get(id, ()), patient.id)
        for patient in drawn.design.patients
        for id in patient.note_ids
    ]
    with private_folder(out) as draft:
        write_tasks(tasks, draft, settings.to, settings.lang)
        (draft / DESIGN_NAME).write_text(drawn.design.model_dump_json(indent=1), encoding="utf-8")
