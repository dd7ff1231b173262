"""Fitting every arm with every seed, but for those that an earlier run finished."""

import warnings
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from deid_audit.core import AuditWarning, InputError, Notice, as_notice
from deid_audit.mitigation.store import Store
from deid_audit.mitigation.task import Fit, Run, Task
from deid_audit.training import Progress, no_progress

# Progress counts this many steps to a fit.
_STEPS = 1000

# Trains an arm with a seed, and leaves its model in a folder.
Fitter = Callable[[str, int, Path, Progress], Fit]


def fit_arms(task: Task, store: Store, progress: Progress) -> dict[str, list[Fit]]:
    """Fit what the store lacks, and return each arm's fits in the order of their seeds."""
    settings, runs = task.given, planned_runs(task)
    fits = {run: fit for run in runs if (fit := store.finished(*run))}
    waiting = {run: method for run, method in runs.items() if run not in fits}
    fit_one = partial(fit_and_store, task.fit, store, settings.seed)

    def report(name: str, done: int = 0, total: int = 1, status: str = "") -> None:
        steps = len(fits) * _STEPS + done * _STEPS // total
        progress(steps, len(runs) * _STEPS, f"{name}, {status}" if status else name)

    if (jobs := min(settings.jobs, len(waiting))) > 1:
        report(f"{len(fits)} of {len(runs)} fits done")
        with closing(_in_parallel(fit_one, waiting, jobs)) as finished:
            for run, fit in finished:
                fits[run] = fit
                report(f"{len(fits)} of {len(runs)} fits done")
    else:
        for run, method in waiting.items():
            name = f"fit {len(fits) + 1} of {len(runs)} ({method}, seed {run[1]})"
            fits[run] = fit_one(method, run, partial(report, name))
    return {
        method: [fits[task.stored_as(method, seed)] for seed in settings.each_seed]
        for method in settings.method
    }


def planned_runs(task: Task) -> dict[Run, str]:
    """List the fits of a run by their names in the store, each with the arm that makes it."""
    runs: dict[Run, str] = {}
    for seed in task.given.each_seed:
        for method in task.given.method:
            runs.setdefault(task.stored_as(method, seed), method)
    return runs


@contextmanager
def gathered_warnings(notices: list[Notice]) -> Iterator[None]:
    """Hold our warnings back, since every arm and seed would repeat them."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", AuditWarning)
        yield
    for each in caught:
        if each.category is AuditWarning:
            notices.append(as_notice(each.message))
        else:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


def _in_parallel(
    fit_one: Callable[[str, Run, Progress], Fit], runs: Mapping[Run, str], jobs: int
) -> Generator[tuple[Run, Fit], None, None]:
    from deid_audit.running import process_pool

    pool = process_pool(jobs)
    try:
        # Another process has no way to the progress bar.
        futures = {pool.submit(fit_one, runs[run], run, no_progress): run for run in runs}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenExecutor:
        raise InputError(
            f"--jobs {jobs}: a process was killed, perhaps for lack of memory; finished fits are "
            "kept, so run again with fewer"
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def fit_and_store(
    fitter: Fitter, store: Store, first_seed: int, method: str, run: Run, progress: Progress
) -> Fit:
    name, seed = run
    notices: list[Notice] = []
    with gathered_warnings(notices):
        fit = fitter(method, seed, store.begin(name, seed), progress)
    fit = replace(fit, warnings=[*fit.warnings, *notices])
    # The model that is saved is the first seed's, so no lucky seed is picked.
    store.finish(name, seed, fit, keep_product=seed == first_seed)
    return fit
