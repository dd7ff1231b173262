"""`mitigate`: apply each remedy, and judge every arm on the same untouched data."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from deid_audit import defaults
from deid_audit.core import InputError, Note, Notice, warn_once
from deid_audit.groups import read_design
from deid_audit.mitigation.arms import default_methods, table_remedy
from deid_audit.mitigation.choice import choice_caveats, choice_rows, chosen_row
from deid_audit.mitigation.fitting import fit_arms, gathered_warnings, planned_runs
from deid_audit.mitigation.notes.embedding import TFIDF
from deid_audit.mitigation.notes.forecast import forecast
from deid_audit.mitigation.notes.judging import Judged, judge_and_save
from deid_audit.mitigation.notes.preparing import note_task
from deid_audit.mitigation.notes.task import NoteTask
from deid_audit.mitigation.settings import (
    Data,
    MitigationSettings,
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
    test: Data | None,
    by: str | Sequence[str | Sequence[str]],
    out: str | PathLike[str],
    *,
    dev: Data | None = None,
    design: str | PathLike[str] | None = None,
    methods: str | Sequence[str] | None = None,
    seeds: int = defaults.SEEDS,
    model: str | None = None,
    start: str | PathLike[str] | None = None,
    unannotated: Iterable[Note] | None = None,
    max_fpr: float | None = None,
    folds: int | None = None,
    train_at_most: Mapping[str, int] | None = None,
    kinds: Mapping[str, str] | None = None,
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
    announce: Callable[[str], object] | None = None,
    **tuning: Any,
) -> MitigationResult:
    """Train a model with each method, and compare it with `none` on the same untouched data.

    Args:
        train, test: Annotated notes or, with `target`, the paths of tables. No patient may be in
            both. With `folds`, `test` may be None.
        by: The attributes whose groups are compared, and rebalanced. A table needs none.
        out: A folder. The arm that does best on dev is saved as `out/model`, and finished fits
            stay in `out/work`. These files are as confidential as the data.
        dev: Other patients, to choose the arm by. By default, a fifth of those in `train`.
        design: The `design.json` of `sample`, for its annotated notes. It gives their patients and
            groups. The figures are not weighted by it.
        methods: The arms, as a list or with commas; `mcrage+finetune` combines two. By default,
            those of `deid-audit mitigate`.
        seeds: How many times each arm is trained.
        seed: The first seed. It also splits dev off, and its model is the one saved.
        model: `"fast"` (the default), `"spacy"` or `"hf:NAME"`. For a table: `"forest"` (the
            default), `"shallow-forest"` or `"logistic"`.
        start: The model that `finetune` goes on from and `threshold` adjusts: `"builtin"`,
            `"hf:NAME"`, or the folder of a `fast` or `hf` model.
        max_fpr: The equal cost. Each arm gets the threshold that hides at most this share of any
            group's ordinary words on dev, 0.01 by default. The saved model keeps its threshold.
        folds: Pool `train`, `dev` and `test`, and let each patient be a test patient in one of so
            many folds.
        train_at_most: By group, the most patients to train on, to see what scarcity does.
        precision_margin: The most dev precision that the chosen arm may lose against `none` as
            trained. Where the choice is made at equal cost, it holds only if it is given.
        announce: Called before training with each line of a brief trial's findings: what the gaps
            look like, and how long the run will take. `print` will do.
        positive: With `target`, the class to find. By default 1, or the rarer.
        updates: Every arm's training steps. By default, those of the notes as they are.
        resume: Whether to keep the fits that earlier calls finished, and train only the rest.
        jobs: The number of models to train side by side.
        embedding, unannotated, target, ignore: As in `rebalance`.
        age_bands, sex_m, min_patients, kinds: As in `audit`.
        augment, progress: As in `train`.
        **tuning: The settings of `train` for `spacy` and `hf:NAME`, such as `epochs`.

    Returns:
        Each arm's rates by group, its changes from `none`, and the choice. `write_results` writes
        them, with the report.

    Raises:
        InputError: If the data or a setting cannot be used, the sets are not apart, a named
            method cannot run, `start` was trained on dev or test notes, or `out` holds fits of
            other data or settings.
    """
    if unknown := tuning.keys() - setting_names("hf"):
        raise TypeError(f"mitigate() got an unexpected keyword argument '{min(unknown)}'")
    judging = {"max_fpr": max_fpr, "folds": folds, "train_at_most": train_at_most or None}
    for_notes = {"embedding": embedding, "augment": augment, "updates": updates, "from": start}
    refuse_misplaced(
        target,
        for_notes=for_notes
        | judging
        | tuning
        | {"unannotated": unannotated, "design": design, "kind": kinds or None},
        for_tables={"positive": positive, "ignore": ignore},
    )
    if test is None and folds is None:
        raise InputError(
            "give --test, with other patients to report on" + ", or --folds" * (target is None)
        )
    drawn = None if design is None else read_design(design)
    age_bands = drawn.bands_for(age_bands) if drawn else age_bands
    gathered: list[Notice] = []
    with gathered_warnings(gathered):
        settings = MitigationSettings.for_data(
            target,
            by=by,
            method=methods or default_methods(target is not None, start is not None, augment),
            seeds=seeds,
            precision_margin=precision_margin,
            binds_precision=not isinstance(precision_margin, defaults.NotGiven),
            age_bands=age_bands,
            sex_m=sex_m,
            min_patients=min_patients,
            kinds=kinds or {},
            jobs=jobs,
            seed=seed,
            **{name: value for name, value in judging.items() if value is not None},
        )
        task: Task
        if target is None:
            task = note_task(
                train,
                dev,
                test,
                settings,
                design=drawn,
                are_named=bool(methods),
                model=model or "fast",
                start=start,
                unannotated=unannotated,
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
    told = list(task.notices)
    warn_once(gathered, told)
    store = Store(Path(out), _plan(task))
    store.open(task.paths, resume=resume)
    if announce and isinstance(task, NoteTask):
        _announce(task, store, announce)
    return _compare_arms(task, store, told, dev is None or bool(folds), progress or no_progress)


def _announce(task: NoteTask, store: Store, say: Callable[[str], object]) -> None:
    runs = planned_runs(task)
    if waiting := [method for run, method in runs.items() if not store.finished(*run)]:
        # The trial's warnings are those that the fits will give.
        with gathered_warnings([]):
            for line in forecast(task, waiting, task.given):
                say(line)


def _compare_arms(
    task: Task, store: Store, told: list[Notice], is_dev_split_off: bool, progress: Progress
) -> MitigationResult:
    settings = task.given
    arms = fit_arms(task, store, progress)
    rows = arm_rows(task, arms, settings)
    as_trained = choice_rows(
        rows["means"], settings.precision_margin, f1_excuses="target" in task.settings
    )
    if isinstance(task, NoteTask):
        judged = judge_and_save(task, arms, as_trained, store, progress)
    else:
        judged = Judged({"choice": as_trained})
        store.save_product(chosen_row(as_trained).method, settings.seed)
    chosen = chosen_row(judged.rows["choice"])
    of_fits = (each for fits in arms.values() for fit in fits for each in fit.warnings)
    caveats = [*of_fits, *_seed_caveats(settings.seeds), *judged.notices]
    # `train` advises a new threshold after fine-tuning, and here every arm gets one.
    warn_once((each for each in caveats if each.code != "threshold_not_inherited"), told)
    warn_once(choice_caveats(chosen, rows["mitigation"], settings.min_patients), told)
    recorded = settings.recorded() | task.settings | {"dev_from_train": is_dev_split_off}
    saved = {"name": chosen.method, "spec": store.saved.name, "version": f"seed {settings.seed}"}
    return MITIGATE.result(
        defaultdict(list, rows | judged.rows),
        settings=recorded | judged.settings,
        seed=settings.seed,
        inputs=task.inputs,
        systems=[saved | judged.saved],
        notices=told,
    )


def _plan(task: Task) -> dict[str, Any]:
    """Describe what the fits depend on.

    Arms and seeds are no part of it, so that a later run can add some. Files may move.
    """
    recorded = task.given.recorded()
    return {
        **{
            f"{role} data": {key: each[key] for key in each if key.endswith("sha256")}
            for role, each in task.inputs.items()
        },
        **{name: recorded[name] for name in ("by", "age_bands", "sex_m")},
        **task.settings,
        "seed": task.given.seed,
        "version": version("deid-audit"),
    }


def _seed_caveats(seeds: int) -> Iterable[Notice]:
    if seeds == 1:
        yield Notice("one_seed")
    elif seeds == 2:
        yield Notice("two_seeds")
