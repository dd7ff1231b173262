"""From a command line to an adapter, and from a program's answers to spans."""

import os
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from deid_audit.anonymizers.alignment.fidelity import MisfitError
from deid_audit.anonymizers.alignment.recovery import recover
from deid_audit.anonymizers.base import (
    BadOutputError,
    LiveAdapter,
    checked_spans,
    path_digest,
    text_digest,
)
from deid_audit.anonymizers.command.dialogue import Answer, Dialogue, ProgramError, Request
from deid_audit.core import AnonymizerError, InputError, Notice, Span, warn
from deid_audit.formats import Annotation, suspected_shift

DEFAULT_TIMEOUT = 600.0

_SHELL_SIGNS = frozenset(["|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"])
# Other files among the arguments may be ones that the program writes, such as a log.
_SCRIPTS = (".py", ".pyz", ".sh", ".js", ".mjs", ".jar", ".dll", ".pl", ".rb", ".r", ".jl", ".php")


class CommandAnonymizer(LiveAdapter):
    def __init__(self, spec: str, command: str) -> None:
        self._arguments = _arguments(spec, command)
        program, *others = map(Path, self._arguments)
        scripts = [p for p in others if p.suffix.lower() in _SCRIPTS and os.path.isfile(p)]  # noqa: PTH113
        files = [path_digest(p) for p in (program, *scripts) if os.access(p, os.R_OK)]
        version = "command sha256:" + text_digest("\n".join([command, *files]))
        super().__init__((scripts or [program])[0].stem, spec, version)
        self._dialogue = Dialogue(self._arguments)
        self._ahead: Iterator[tuple[Request, Answer]] | None = None

    @property
    def _limit(self) -> float:
        return self.timeout or DEFAULT_TIMEOUT

    @contextmanager
    def reading_ahead(self, notes: Iterable[Request]) -> Iterator[None]:
        """Serve all batches by one run of the program. `tag` must get these notes, in order."""
        with closing(Dialogue(self._arguments).answers(notes, self._limit)) as ahead:
            self._ahead = ahead
            try:
                yield
            finally:
                self._ahead = None

    def _find(self, texts: Sequence[str]) -> Iterable[object]:
        return self.predict(texts)

    def tag(self, ids: Sequence[str], texts: Sequence[str]) -> list[list[Span]]:
        requests = list(zip(ids, texts, strict=True))
        answers = self._ahead or self._dialogue.answers(requests, self._limit, keep_running=True)
        try:
            answered = [next(answers) for _ in requests]
        except ProgramError as error:
            raise self._blamed(error) from None
        if self._ahead is None:
            # Run to its end, or dropping it would end the program.
            next(answers, None)
        if [request for request, _ in answered] != requests:
            raise RuntimeError("tag was given other notes than reading_ahead")
        return [self._spans(*each) for each in answered]

    def _spans(self, request: Request, answer: Answer) -> list[Span]:
        note_id, text = request
        try:
            if answer.get("error"):
                raise BadOutputError("it answered with an 'error', withheld since it may quote it")
            if "spans" in answer:
                spans = checked_spans(answer["spans"], len(text))
                _check_quotes(answer["spans"], text)
                marked = [Annotation(((span.start, span.end),), span.label) for span in spans]
                if shift := suspected_shift(text, marked):
                    self._warn(Notice("offsets_shifted", habit=shift))
                return spans
            if not isinstance(answer.get("text"), str):
                raise BadOutputError("its answer has neither a list of 'spans' nor a 'text'")
            found = recover(text, answer["text"])
            if found.has_stand_ins:
                self._warn(Notice("stand_ins_count_as_hidden"))
            return found.spans
        except (BadOutputError, MisfitError) as error:
            self._dialogue.close()
            raise self._failure(f"note {note_id}", str(error)) from None

    def _warn(self, notice: Notice) -> None:
        warn([Notice("about", source=self.name, what=notice)])

    def _blamed(self, error: ProgramError) -> AnonymizerError:
        suspects = error.unanswered
        if error.crashed_silent and (culprit := self._culprit(suspects)):
            suspects = [culprit]
        among = f", the first of {len(suspects):,} without an answer" if len(suspects) > 1 else ""
        return self._failure(f"note {suspects[0][0]}{among}", str(error))

    def _culprit(self, suspects: Sequence[Request]) -> Request | None:
        """A note on which the program fails alone. Most often it fails on any, so try the first."""
        if len(suspects) == 1 or self._fails_on(suspects[:1]):
            return suspects[0]
        while len(suspects) > 1:
            first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
            suspects = first if self._fails_on(first) else second
        return suspects[0] if self._fails_on(suspects) else None

    def _fails_on(self, requests: Sequence[Request]) -> bool:
        try:
            list(self._dialogue.answers(requests, self._limit))
        except ProgramError:
            return True
        return False


def _arguments(spec: str, command: str) -> list[str]:
    if os.name != "posix":
        raise InputError(f"{spec}: needs Linux, macOS or WSL; save its output and use redacted:")
    try:
        words = shlex.split(command)
        has_shell_signs = not _SHELL_SIGNS.isdisjoint(words) and any(
            word in _SHELL_SIGNS for word in shlex.split(command, posix=False)
        )
    except ValueError as error:
        raise InputError(f"{spec}: cannot be split into arguments ({error})") from None
    if not words or "\0" in command:
        raise InputError(f"{spec}: write command:PROGRAM ARGS")
    if has_shell_signs:
        raise InputError(f"{spec}: no shell runs it; put pipes and redirections in a script")
    name, *others = (str(Path.home()) + w[1:] if w.startswith("~/") else w for w in words)
    if (program := shutil.which(name)) is None:
        raise InputError(
            f"{spec}: '{name}' is neither a program on the PATH nor the path of an executable file"
        )
    return [str(Path(program).absolute()), *others]


def _check_quotes(spans: Iterable[object], text: str) -> None:
    """Refuse a span that misses its quote: Java and JavaScript count an emoji as two."""
    for span in spans:
        match span:
            case {"start": int(start), "end": int(end), "text": str(quote)}:
                if text[start:end] != quote:
                    raise BadOutputError(
                        f"the 'text' of its span {start}-{end} is not what the note has there; "
                        "offsets count Unicode code points"
                    )
