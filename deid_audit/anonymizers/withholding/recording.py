"""Recording a call's warnings. `warnings.catch_warnings` is not safe across threads."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from warnings import WarningMessage

from deid_audit.anonymizers.withholding.patches import mark, marked, patched, shared
from deid_audit.core import AuditWarning

_MARK = "warnings"

# What each call in progress has caught, the latest call last.
_open: dict[object, list[WarningMessage]] = {}


@contextmanager
def recorded_warnings() -> Iterator[list[WarningMessage]]:
    """Collect the warnings of this call in place of showing them, and then restore the filters."""
    call, filters = object(), warnings.filters
    caught: list[WarningMessage] = []
    with (
        # Unlike `showwarning`, this hook is not reset by another thread's `catch_warnings`.
        patched(warnings, "_showwarnmsg", _recording),
        # The first call to begin saw the process's own filters, and need not be the last to end.
        shared(id(filters), _restored(filters)),
        marked(_MARK, call),
    ):
        warnings.simplefilter("always", AuditWarning)
        _open[call] = caught
        try:
            with _restored(filters):
                yield caught
        finally:
            del _open[call]


@contextmanager
def _restored(filters: Any) -> Iterator[None]:
    """In place, so that it does not matter when another thread swaps the list and swaps it back."""
    before = list(filters)
    try:
        yield
    finally:
        filters[:] = before


def _recording(show: Callable[[WarningMessage], None]) -> Callable[[WarningMessage], None]:
    def record(warning: WarningMessage) -> None:
        calls = _open.copy()
        is_main = threading.current_thread() is threading.main_thread()
        if (caught := calls.get(mark(_MARK))) is not None:
            caught.append(warning)
        elif calls and not is_main and warning.category is not AuditWarning:
            # The thread may be one that an anonymizer started before this call.
            calls.popitem()[1].append(warning)
        else:
            show(warning)

    return record
