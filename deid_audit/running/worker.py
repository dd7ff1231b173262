"""What is sent to a worker process, and what the worker does with it."""

import os
import threading
import uuid
from collections import deque
from collections.abc import Sequence
from contextlib import chdir, nullcontext
from importlib.metadata import version
from pathlib import Path

from deid_audit.anonymizers import (
    Adapter,
    LiveAdapter,
    output_withheld,
    recorded_warnings,
    withheld_cause,
)
from deid_audit.core import AnonymizerError, DeidAuditError, InputError, Note, Span, listing
from deid_audit.running.batch import Finished, Work, find_spans, run_batch
from deid_audit.running.recipes import Recipe

# A killed client cannot tell the workers to let go of its models.
_MOST_JOBS_HELD = 4

_loaded: dict[str, list[Adapter]] = {}
# A failed run leaves batches queued or running, which must not keep its models loaded.
_ended: deque[str] = deque(maxlen=100)
# The global generators, the warning filters and the current folder serve a whole process.
_one_at_a_time = threading.Lock()


class Job:
    """What all the batches of a run share."""

    def __init__(self, work: Work, systems: Sequence[Adapter], seed: int) -> None:
        self.token = uuid.uuid4().hex
        self.release = version("deid-audit")
        self.folder = Path.cwd()
        self.work, self.seed = work, seed
        self.recipes = [Recipe(each) for each in systems if isinstance(each, LiveAdapter)]


class Task:
    """A batch as it travels: no patient id or attribute, and saved spans in place of their file."""

    def __init__(self, number: int, notes: Sequence[Note], systems: Sequence[Adapter]) -> None:
        self.number = number
        self.notes = [Note(note.id, note.text, note.spans) for note in notes]
        self.saved = [
            None if isinstance(each, LiveAdapter) else _Replay(each, notes) for each in systems
        ]

    def __repr__(self) -> str:
        return f"the batch of notes {listing((note.id for note in self.notes), most=5)}"


class _Replay(Adapter):
    def __init__(self, system: Adapter, notes: Sequence[Note]) -> None:
        super().__init__(system.name, system.spec, system.version)
        (found,) = find_spans(notes, [system])
        self._spans = {note.id: spans for note, spans in zip(notes, found, strict=True)}

    def tag(self, ids: Sequence[str], texts: Sequence[str]) -> list[list[Span]]:
        return [self._spans[note_id] for note_id in ids]


def run_task(job: Job, task: Task) -> Finished | DeidAuditError:
    """Run a batch. An error is returned without its traceback, so that no log can quote a note."""
    # Where workers share the client's files, relative paths mean what they mean there.
    folder = chdir(job.folder) if os.access(job.folder, os.X_OK) else nullcontext()
    with _one_at_a_time, folder:
        if job.token in _ended:
            return AnonymizerError(f"the run ended before {task}")
        try:
            return _finished(job, task)
        except InputError as error:
            return InputError(str(error))
        except AnonymizerError as error:
            return AnonymizerError(str(error))
        except (Exception, SystemExit) as error:
            return AnonymizerError(f"a worker failed on {task}: {withheld_cause(error)}")
        finally:
            if job.token in _ended:
                _loaded.pop(job.token, None)


def killed_by(task: Task) -> AnonymizerError:
    return AnonymizerError(
        f"workers died again and again on {task}; an anonymizer crashes, or needs more memory"
    )


def forget(token: str) -> None:
    _ended.append(token)
    _loaded.pop(token, None)


def _finished(job: Job, task: Task) -> Finished:
    live = iter(_systems(job))
    systems = [saved or next(live) for saved in task.saved]
    return run_batch(job.work, task.notes, systems, job.seed, task.number)


def _systems(job: Job) -> list[Adapter]:
    if job.token not in _loaded:
        if (release := version("deid-audit")) != job.release:
            raise InputError(f"a worker has deid-audit {release}, and this machine {job.release}")
        while len(_loaded) >= _MOST_JOBS_HELD:
            _loaded.pop(next(iter(_loaded)), None)
        try:
            # The client has loaded them too, and told of any warning.
            with recorded_warnings(), output_withheld():
                _loaded[job.token] = [recipe.loaded() for recipe in job.recipes]
        except InputError as error:
            raise InputError(f"on a worker: {error}") from None
    return _loaded[job.token]
