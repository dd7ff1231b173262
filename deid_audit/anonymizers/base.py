"""What every adapter shares: a name, a version, and checks on what comes back."""

import hashlib
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from numbers import Integral
from pathlib import Path
from typing import TypeVar
from warnings import WarningMessage

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.time_limit import OutOfTime, call_with_timeout
from deid_audit.anonymizers.withholding import output_withheld, recorded_warnings
from deid_audit.core import (
    NO_LABEL,
    AnonymizerError,
    AuditWarning,
    Notice,
    Span,
    as_notice,
    listing,
    warn,
)

Output = TypeVar("Output")


@dataclass(frozen=True)
class Coverage:
    """How an anonymizer's saved output fits a set of notes."""

    # The reason, by note id, for each prediction that was made for another text.
    invalid: Mapping[str, str] = field(default_factory=dict)
    # Notes whose prediction carries no evidence of the text that it was made for.
    unverified: frozenset[str] = frozenset()
    warnings: Sequence[Notice] = ()
    # Notes whose anonymized text has other words in them, and no digest of its original.
    reworded: Sequence[str] = ()


@dataclass(frozen=True)
class Scored:
    """A text's spans, and the probability that each token of `core.tokens` is sensitive."""

    spans: list[Span]
    probabilities: NDArray[np.float64]


class Adapter(ABC):
    """An anonymizer that is ready to be audited."""

    # False for one made from an object, which its `spec` only describes.
    is_from_spec = False

    def __init__(self, name: str, spec: str, version: str) -> None:
        self.name = name
        self.spec = spec
        self.version = version

    def __repr__(self) -> str:
        return f"<anonymizer {self.name!r} from {self.spec!r}>"

    def predict(self, texts: Sequence[str]) -> list[list[Span]]:
        """The spans to hide in each text."""
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts; write predict([text])")
        return self.tag([f"#{index}" for index in range(len(texts))], texts)

    @abstractmethod
    def tag(self, ids: Sequence[str], texts: Sequence[str]) -> list[list[Span]]:
        """Like `predict`, for notes with ids."""

    def coverage(self, notes: Iterable[tuple[str, str]]) -> Coverage:
        """Check, before any work starts, that every (id, text) can be served."""
        return Coverage()


class LiveAdapter(Adapter):
    """An adapter that runs code. A failure is an error that names the note, not "nothing found"."""

    # The seconds that one note may take.
    timeout: float | None = None
    # Whether it runs the user's code, which may print or log a note.
    may_print = False

    @cached_property
    def _warned(self) -> set[str]:
        return set()

    @abstractmethod
    def _find(self, texts: Sequence[str]) -> Iterable[object]:
        """For each text, its spans in any form that `as_span` takes."""

    def tag(self, ids: Sequence[str], texts: Sequence[str]) -> list[list[Span]]:
        return self._guarded(self._checked, ids, texts)

    def _guarded(
        self, run: Callable[[Sequence[str]], list[Output]], ids: Sequence[str], texts: Sequence[str]
    ) -> list[Output]:
        if self.timeout is not None and len(ids) > 1:
            # In a batch, a note that hangs could not be told from many slow ones.
            alone = zip(ids, texts, strict=True)
            return [self._guarded(run, [note_id], [text])[0] for note_id, text in alone]
        try:
            return call_with_timeout(self.timeout, partial(run, texts), self._withheld())
        except OutOfTime:
            cause = f"it took over {self.timeout:g} s, the limit that --timeout sets"
        except (Exception, SystemExit) as error:
            cause = withheld_cause(error)
        if len(ids) > 1:
            # Alone, the note at fault raises an error with its own id.
            for note_id, text in zip(ids, texts, strict=True):
                self._guarded(run, [note_id], [text])
        # Raised outside the handler, so that the original, which may quote the note, is dropped.
        notes = f"note {ids[0]}" if len(ids) == 1 else f"the batch of notes {listing(ids, most=5)}"
        raise self._failure(notes, cause)

    @contextmanager
    def _withheld(self) -> Iterator[None]:
        """Tell each warning once, without its text: it may quote the note, as spaCy's do."""
        with recorded_warnings() as caught, output_withheld() if self.may_print else nullcontext():
            yield
        notices = {str(notice): notice for notice in map(self._notice, caught)}
        new = sorted(notices.keys() - self._warned)
        self._warned.update(new)
        warn(notices[text] for text in new)

    def _notice(self, caught: WarningMessage) -> Notice:
        if caught.category is AuditWarning:
            return as_notice(caught.message)
        kind, file = caught.category.__name__, Path(caught.filename).name
        return Notice(
            "warning_withheld", system=self.name, kind=kind, file=file, line=caught.lineno
        )

    def _failure(self, notes: str, cause: str) -> AnonymizerError:
        return AnonymizerError(f"anonymizer '{self.name}' failed on {notes}: {cause}")

    def _checked(self, texts: Sequence[str]) -> list[list[Span]]:
        found = list(self._find(texts))
        if len(found) != len(texts):
            raise BadOutputError(f"it returned {len(found)} results for {len(texts)} texts")
        return [checked_spans(spans, len(text)) for spans, text in zip(found, texts, strict=True)]


class ScoringAdapter(LiveAdapter):
    """An adapter that also gives token probabilities.

    With a `threshold`, it hides exactly the tokens whose probability is at least that.
    Without one, it hides what its own decoding finds.
    """

    threshold: float | None = None

    @abstractmethod
    def _score(self, texts: Sequence[str]) -> list[Scored]: ...

    def _find(self, texts: Sequence[str]) -> Iterable[object]:
        return [scored.spans for scored in self._score(texts)]

    def score(self, ids: Sequence[str], texts: Sequence[str]) -> list[Scored]:
        return self._guarded(self._score, ids, texts)


class BadOutputError(Exception):
    """An anonymizer's output cannot be used. The message is ours, so it is safe to show."""


def as_span(item: object) -> Span:
    """Make a `Span` of a tuple, a dict, or an object of spaCy's or Presidio's."""
    if type(item) is Span:
        kinds = (type(item.start), type(item.end), type(item.label))
        if kinds == (int, int, str) and item.label:
            return item
    if isinstance(item, tuple | list) and len(item) >= 2:
        fields = dict(zip(("start", "end", "label"), item, strict=False))
    elif isinstance(item, Mapping):
        fields = dict(item)
    else:
        names = ("start", "end", "start_char", "end_char", "label", "label_", "entity_type")
        fields = {name: getattr(item, name) for name in names if hasattr(item, name)}
    # spaCy's `start` and `end` count tokens.
    start = fields.get("start_char", fields.get("start"))
    end = fields.get("end_char", fields.get("end"))
    if not isinstance(start, Integral) or not isinstance(end, Integral):
        raise BadOutputError("it returned a span without whole numbers as start and end")
    labels = (fields.get(name) for name in ("label_", "label", "entity_type", "entity_group"))
    return Span(int(start), int(end), str(next(filter(None, labels), NO_LABEL)))


def checked_spans(found: object, length: int) -> list[Span]:
    if isinstance(found, str | bytes | Mapping) or not isinstance(found, Iterable):
        raise BadOutputError(f"it returned {type(found).__name__}, not a list of spans")
    spans = [as_span(item) for item in found]
    for span in spans:
        if not 0 <= span.start <= span.end <= length:
            raise BadOutputError(
                f"it returned the span {span.start}-{span.end} for a text of {length} characters"
            )
    return [span for span in spans if span.start < span.end]


def withheld_cause(error: BaseException) -> str:
    """What went wrong and where, without a message that may quote a note."""
    if isinstance(error, BadOutputError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"it raised {type(error).__name__} at {Path(frame.filename).name}, line {frame.lineno} "
        "(the message is withheld, since it may quote the note)"
    )


def path_digest(path: Path) -> str:
    """The SHA-256 of a file, or of a folder's files and their names."""
    if path.is_file():
        with path.open("rb") as content:
            return "sha256:" + hashlib.file_digest(content, "sha256").hexdigest()
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, path.rglob("*"))):
        entry = f"{file.relative_to(path).as_posix()}\0{path_digest(file)}\n"
        digest.update(entry.encode("utf-8", "surrogateescape"))
    return "sha256:" + digest.hexdigest()


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
