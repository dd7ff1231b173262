"""Changes to the whole process that overlapping calls share, and the last of them undoes."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import Context, ContextVar
from typing import Any, TypeVar

Value = TypeVar("Value")

# Reentrant, since a signal's handler may print while its thread holds this.
lock = threading.RLock()

_users: Counter[Hashable] = Counter()
_undo: dict[Hashable, ExitStack] = {}


@contextmanager
def shared(key: Hashable, change: AbstractContextManager[object]) -> Iterator[None]:
    """Enter `change` unless another user of `key` has. The last user to leave exits it."""
    with lock:
        if key not in _undo:
            undo = ExitStack()
            undo.enter_context(change)
            _undo[key] = undo
        _users[key] += 1
    try:
        yield
    finally:
        with lock:
            _users[key] -= 1
            if not _users[key]:
                del _users[key]
                _undo.pop(key).close()


def patched(owner: object, name: str, wrap: Callable[[Any], Any]) -> AbstractContextManager[None]:
    """Replace an attribute with `wrap(attribute)` for as long as any call needs that."""
    return shared((id(owner), name), _replaced(owner, name, wrap))


@contextmanager
def _replaced(owner: object, name: str, wrap: Callable[[Any], Any]) -> Iterator[None]:
    original, is_own = getattr(owner, name), name in vars(owner)
    setattr(owner, name, wrap(original))
    try:
        yield
    finally:
        if is_own:
            setattr(owner, name, original)
        else:
            delattr(owner, name)


_marks: ContextVar[dict[str, Any]] = ContextVar("marks")


def mark(name: str) -> Any:
    """The value that `marked` gave this thread, or None."""
    return _marks.get({}).get(name)


@contextmanager
def marked(name: str, value: object) -> Iterator[None]:
    """Mark this thread, the threads that it starts and the work that it hands to a pool."""
    with (
        patched(threading.Thread, "start", _marking_start),
        patched(ThreadPoolExecutor, "submit", _marking_submit),
    ):
        token = _marks.set(_marks.get({}) | {name: value})
        try:
            yield
        finally:
            _marks.reset(token)


def _with_marks(work: Callable[..., Value]) -> Callable[..., Value]:
    marks = _marks.get()

    def run(*arguments: Any, **options: Any) -> Value:
        token = _marks.set(marks)
        try:
            return work(*arguments, **options)
        finally:
            _marks.reset(token)

    return run


def _marking_start(start: Callable[[Any], None]) -> Callable[[Any], None]:
    def marking(thread: Any) -> None:
        if _marks.get({}):
            thread.run = _with_marks(thread.run)
        start(thread)

    return marking


def _marking_submit(submit: Callable[..., Value]) -> Callable[..., Value]:
    def marking(pool: object, work: Any, /, *arguments: Any, **options: Any) -> Value:
        # The pool's threads may serve others too, so they start unmarked.
        return Context().run(
            submit, pool, _with_marks(work) if _marks.get({}) else work, *arguments, **options
        )

    return marking
