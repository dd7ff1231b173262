"""`mitigate`: rebalance, retrain, and judge every arm on the same untouched data."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from deid_audit import defaults
from deid_audit.core import Notice, warn_once
from deid_audit.mitigation.choice import choice_caveats, choice_rows
from deid_audit.mitigation.data import Data, as_notes, as_table_path, refuse_misplaced
from deid_audit.mitigation.fitting import fit_arms, gathered_warnings
from deid_audit.mitigation.notes import METHODS
from deid_audit.mitigation.notes.embedding import TFIDF
from deid_audit.mitigation.notes.task import NoteTask
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.mitigation.store import Store
from deid_audit.mitigation.tables import arm_rows
from deid_audit.mitigation.tabular import CLASSIFIERS, TABLE_METHODS
from deid_audit.mitigation.tabular.task import TableTask
from deid_audit.mitigation.task import Task
from deid_audit.results import MITIGATE, MitigationResult
from deid_audit.training import Progress, setting_names


def mitigate(
    train: Data,
    test: Data,
    by: str | Sequence[str | Sequence[str]],
    out: str | PathLike[str],
    *,
    dev: Data | None = None,
    methods: str | Sequence[str] | None = None,
    seeds: int = defaults.SEEDS,
    model: str | None = None,
    precision_margin: float = defaults.PRECISION_MARGIN,
    age_bands: str | Sequence[int | str] = defaults.AGE_BANDS,
    sex_m: str | None = None,
    min_patients: int = defaults.MIN_PATIENTS,
    embedding: str | None = None,
    target: str | None = None,
    positive: str | None = None,
    ignore: str | Sequence[str] = (),
    augment: bool = False,
    updates: int | None = None,
    resume: bool = True,
    jobs: int = 1,
    seed: int = 0,
    progress: Progress | None = None,
    **tuning: Any,
) -> MitigationResult:
    """Train a model on the data as each method rebalances them, and compare it with `none`.

    The data are notes or, with `target`, the paths of tables. The arm that does best on dev is
    saved as `out/model`. Finished fits stay in `out/work`, and a later call trains only what is
    missing. These files are as confidential as the data. The settings are those of
    `deid-audit mitigate`; `tuning` takes those of `train`, such as `epochs`.
    """
    if unknown := tuning.keys() - setting_names("hf"):
        raise TypeError(f"mitigate() got an unexpected keyword argument '{min(unknown)}'")
    refuse_misplaced(
        target,
        for_notes={"embedding": embedding, "augment": augment, "updates": updates, **tuning},
        for_tables={"positive": positive, "ignore": ignore},
    )
    settings = MitigationSettings.for_data(
        target,
        by=by,
        method=methods or (METHODS if target is None else TABLE_METHODS),
        seeds=seeds,
        precision_margin=precision_margin,
        age_bands=age_bands,
        sex_m=sex_m,
        min_patients=min_patients,
        jobs=jobs,
        seed=seed,
    )
    told: list[Notice] = []
    gathered: list[Notice] = []
    task: Task
    with gathered_warnings(gathered):
        if target is None:
            corpora = as_notes(train), None if dev is None else as_notes(dev), as_notes(test)
            told += dict.fromkeys(notice for each in corpora if each for notice in each.notices)
            task = NoteTask(
                *corpora,
                settings,
                model=model or "fast",
                embedding=embedding or TFIDF,
                augment=augment,
                updates=updates,
                tuning=tuning,
            )
        else:
            task = TableTask(
                as_table_path(train),
                None if dev is None else as_table_path(dev),
                as_table_path(test),
                settings,
                target=target,
                positive=positive,
                ignore=[ignore] if isinstance(ignore, str) else ignore,
                model=model or CLASSIFIERS[0],
            )
    warn_once(gathered, told)
    return _compare_arms(task, settings, Path(out), told, dev is None, resume, progress)


def _compare_arms(
    task: Task,
    settings: MitigationSettings,
    out: Path,
    told: list[Notice],
    is_dev_split_off: bool,
    resume: bool,
    progress: Progress | None,
) -> MitigationResult:
    store = Store(out, _plan(task, settings))
    store.open([Path(each["path"]) for each in task.inputs.values()], resume=resume)
    arms = fit_arms(task, store, settings, progress or (lambda *_: None))
    rows = arm_rows(task, arms, settings)
    rows["choice"] = choice_rows(
        rows["means"], settings.precision_margin, f1_excuses="target" in task.settings
    )
    chosen = next(row for row in rows["choice"] if row.chosen)
    store.save_product(chosen.method, settings.seed)
    warn_once((each for fits in arms.values() for fit in fits for each in fit.warnings), told)
    warn_once(_seed_caveats(settings.seeds), told)
    warn_once(choice_caveats(chosen, rows["mitigation"], settings.min_patients), told)
    saved = {"name": chosen.method, "spec": store.saved.name, "version": f"seed {settings.seed}"}
    return MITIGATE.result(
        rows,
        settings=settings.recorded() | task.settings | {"dev_from_train": is_dev_split_off},
        seed=settings.seed,
        inputs=task.inputs,
        systems=[saved],
        notices=told,
    )


def _plan(task: Task, settings: MitigationSettings) -> dict[str, Any]:
    """Arms and seeds are no part of it, so that a later run can add some. Files may move."""
    recorded = settings.recorded()
    return {
        **{
            f"{role} data": {key: each[key] for key in each if key.endswith("sha256")}
            for role, each in task.inputs.items()
        },
        **{name: recorded[name] for name in ("by", "age_bands", "sex_m")},
        **task.settings,
        "seed": settings.seed,
        "version": version("deid-audit"),
    }


def _seed_caveats(seeds: int) -> Iterable[Notice]:
    if seeds == 1:
        yield Notice("one_seed")
    elif seeds == 2:
        yield Notice("two_seeds")
