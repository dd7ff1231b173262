"""Fitting every arm with every seed, but for those that an earlier run finished."""

import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

from deid_audit.core import AuditWarning, InputError, Notice, as_notice
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.mitigation.store import Store
from deid_audit.mitigation.task import Fit, Task
from deid_audit.training import Progress, no_progress

# Progress counts this many steps to a fit.
_STEPS = 1000

# An arm and a seed.
Run = tuple[str, int]


def fit_arms(
    task: Task, store: Store, settings: MitigationSettings, progress: Progress
) -> dict[str, list[Fit]]:
    """Fit what the store lacks, and return each arm's fits in the order of their seeds."""
    runs = [(method, seed) for seed in settings.each_seed for method in settings.method]
    fits = {run: fit for run in runs if (fit := store.finished(*run))}
    waiting = [run for run in runs if run not in fits]
    fit_one = partial(_fit, task, store, settings.seed)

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
        for method, seed in waiting:
            name = f"fit {len(fits) + 1} of {len(runs)} ({method}, seed {seed})"
            fits[method, seed] = fit_one((method, seed), partial(report, name))
    return {
        method: [fits[method, seed] for seed in settings.each_seed] for method in settings.method
    }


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
    fit_one: Callable[[Run, Progress], Fit], runs: Sequence[Run], jobs: int
) -> Generator[tuple[Run, Fit], None, None]:
    from deid_audit.running import process_pool

    pool = process_pool(jobs)
    try:
        # Another process has no way to the progress bar.
        futures = {pool.submit(fit_one, run, no_progress): run for run in runs}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenExecutor:
        raise InputError(
            f"--jobs {jobs}: a process was killed, perhaps for lack of memory; finished fits are "
            "kept, so run again with fewer"
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def _fit(task: Task, store: Store, first_seed: int, run: Run, progress: Progress) -> Fit:
    method, seed = run
    notices: list[Notice] = []
    with gathered_warnings(notices):
        fit = task.fit(method, seed, store.begin(method, seed), progress)
    fit = replace(fit, warnings=[*fit.warnings, *notices])
    # The model that is saved is the first seed's, so no lucky seed is picked.
    store.finish(method, seed, fit, keep_product=seed == first_seed)
    return fit
