"""`mitigate`: rebalance, retrain, and judge every arm on the same untouched data."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from deid_audit import defaults
from deid_audit.core import Notice, warn_once
from deid_audit.mitigation.arms import default_methods, note_remedy, table_remedy
from deid_audit.mitigation.choice import choice_caveats, choice_rows
from deid_audit.mitigation.fitting import fit_arms, gathered_warnings
from deid_audit.mitigation.notes.embedding import TFIDF
from deid_audit.mitigation.notes.task import NoteTask
from deid_audit.mitigation.settings import (
    Data,
    MitigationSettings,
    as_notes,
    as_table_path,
    refuse_misplaced,
)
from deid_audit.mitigation.store import Store
from deid_audit.mitigation.tables import arm_rows
from deid_audit.mitigation.tabular.classifiers import CLASSIFIERS
from deid_audit.mitigation.tabular.task import TableTask
from deid_audit.mitigation.task import Task
from deid_audit.results import MITIGATE, MitigationResult
from deid_audit.training import Progress, no_progress, setting_names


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
    """Train a model with each method, and compare it with `none` on the same untouched data.

    Args:
        train, test: Annotated notes or, with `target`, the paths of tables. No patient may be in
            both.
        by: The attributes whose groups are rebalanced and compared. A table needs none.
        out: A folder. The arm that does best on dev is saved as `out/model`, and finished fits
            stay in `out/work`. These files are as confidential as the data.
        dev: Other patients, to choose the arm by. By default, a fifth of those in `train`.
        methods: The arms, as a list or with commas. By default, those of `deid-audit mitigate`.
        seeds: How many times each arm is trained.
        seed: The first seed. It also splits dev off, and its model is the one saved.
        model: `"fast"` (the default), `"spacy"` or `"hf:NAME"`. For a table: `"forest"` (the
            default), `"shallow-forest"` or `"logistic"`.
        precision_margin: The most dev precision that the chosen arm may lose.
        positive: With `target`, the class to find. By default 1, or the rarer.
        updates: Every arm's training steps. By default, those of the notes as they are.
        resume: Whether to keep the fits that earlier calls finished, and train only the rest.
        jobs: The number of models to train side by side.
        embedding, target, ignore: As in `rebalance`.
        age_bands, sex_m, min_patients: As in `audit`.
        augment, progress: As in `train`.
        **tuning: The settings of `train` for `spacy` and `hf:NAME`, such as `epochs`.

    Returns:
        Each arm's rates by group, its changes from `none`, and the choice. `write_results` writes
        them, with the report.

    Raises:
        InputError: If the data or a setting cannot be used, the sets are not apart, a method's
            extra is missing, or `out` holds fits of other data or settings.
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
        method=methods or default_methods(for_table=target is not None),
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
                {method: note_remedy(method) for method in settings.method},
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
                {method: table_remedy(method) for method in settings.method},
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
    arms = fit_arms(task, store, settings, progress or no_progress)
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
    """Describe what the fits depend on.

    Arms and seeds are no part of it, so that a later run can add some. Files may move.
    """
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
