"""Sending notes to a program and collecting its answers, whenever it chooses to give them."""

import json
import signal
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any

from deid_audit.anonymizers.base import BadOutputError
from deid_audit.anonymizers.command.process import CHUNK, Process

# An id and a text.
Request = tuple[str, str]
Answer = dict[str, Any]

# A program that reads everything first is run again after this many notes, to bound the memory.
MOST_UNANSWERED = 10_000
_LEAST_PATIENCE, _SECONDS_TO_EXIT, _SECONDS_BETWEEN_CHECKS = 1.0, 5.0, 0.1


class ProgramError(Exception):
    """The program failed. The message is ours, and `unanswered` starts with the awaited note."""

    def __init__(self, cause: str, unanswered: Sequence[Request], *, crashed_silent: bool) -> None:
        super().__init__(cause)
        self.unanswered = unanswered
        # It failed before any answer, so any of the notes may be the one at fault.
        self.crashed_silent = crashed_silent


class Dialogue:
    def __init__(self, arguments: Sequence[str]) -> None:
        self._arguments = arguments
        self._process: Process | None = None
        self._unanswered: dict[str, str] = {}
        self._answers: dict[str, Answer] = {}
        self._lines_read = 0
        self._answered: set[str] = set()
        # What has been learned of the program, for when it is to be kept running.
        self._longest_silence = 0.0
        self._answers_as_it_reads = False
        self._times_ended = 0

    def answers(
        self, requests: Iterable[Request], limit: float, *, keep_running: bool = False
    ) -> Generator[tuple[Request, Answer], None, None]:
        """Yield each request with its answer, in order, taking only as many as the program reads.

        `limit` is the longest that the program may neither read nor answer. With `keep_running`,
        its input is ended only if it seems to wait for that.
        """
        source = iter(requests)
        sent: deque[Request] = deque()
        try:
            while sent or self._start(source, sent):
                self._await(sent[0][0], source, sent, limit, keep_running)
                request = sent.popleft()
                yield request, self._answers.pop(request[0])
        except BaseException as error:
            crashed = bool(self._process and self._process.status()) and not self._lines_read
            unanswered = list(self._unanswered.items()) or list(sent)[-1:]
            self.close()
            if isinstance(error, BadOutputError):
                raise ProgramError(str(error), unanswered, crashed_silent=crashed) from None
            raise

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self._process = None
        self._unanswered.clear()
        self._answers.clear()
        self._answered.clear()

    def _start(self, source: Iterator[Request], sent: deque[Request]) -> bool:
        if (request := next(source, None)) is None:
            return False
        if self._process and self._process.status() == 0:
            self.close()
        sent.append(request)
        if self._process is None:
            self._process, self._lines_read = Process(self._arguments), 0
        self._send(self._process, request)
        return True

    def _send(self, process: Process, request: Request) -> None:
        note_id, text = request
        self._unanswered[note_id] = text
        # In ASCII, which a program reads rightly in any locale.
        process.unsent += json.dumps({"id": note_id, "text": text}).encode() + b"\n"

    def _await(
        self,
        note_id: str,
        source: Iterator[Request],
        sent: deque[Request],
        limit: float,
        keep_running: bool,
    ) -> None:
        since = time.monotonic()
        while note_id not in self._answers:
            process = self._process
            assert process
            if not process.gives_output:
                raise BadOutputError(_ending(process.status(_SECONDS_TO_EXIT), "before answering"))
            silence = time.monotonic() - since
            if silence > limit:
                raise BadOutputError(
                    f"it was silent for {limit:g} s, the limit that --timeout sets"
                )
            self._feed(process, source, sent)
            is_all_sent = process.takes_input and not process.unsent
            if is_all_sent and (not keep_running or silence >= min(self._patience(), limit / 2)):
                process.end_input()
                self._times_ended += 1
                since = time.monotonic()
            unsent = len(process.unsent)
            lines = process.exchange(_SECONDS_BETWEEN_CHECKS)
            self._take(lines)
            if lines or len(process.unsent) < unsent:
                self._longest_silence = max(self._longest_silence, time.monotonic() - since)
                since = time.monotonic()
        if self._process and not self._unanswered:
            self._conclude(self._process, source, sent, keep_running)

    def _feed(self, process: Process, source: Iterator[Request], sent: deque[Request]) -> None:
        while process.takes_input and len(process.unsent) < CHUNK and len(sent) < MOST_UNANSWERED:
            if (request := next(source, None)) is None:
                return
            sent.append(request)
            self._send(process, request)

    def _patience(self) -> float:
        """How long a silence lasts before the input is ended.

        The first time, a slow start looks the same as waiting for the end. Twice, it is not.
        """
        if self._times_ended >= 2 and not self._answers_as_it_reads:
            return 0
        return _LEAST_PATIENCE + 2 * self._longest_silence

    def _conclude(
        self, process: Process, source: Iterator[Request], sent: deque[Request], keep_running: bool
    ) -> None:
        """With everything answered: go on, or else see that the program ends well."""
        self._feed(process, source, sent)
        if process.takes_input and (keep_running or self._unanswered):
            self._answers_as_it_reads = True
            return
        process.end_input()
        deadline = time.monotonic() + _SECONDS_TO_EXIT
        while process.gives_output and time.monotonic() < deadline:
            self._take(process.exchange(_SECONDS_BETWEEN_CHECKS))
        if status := process.status(max(deadline - time.monotonic(), 0)):
            raise BadOutputError(_ending(status, "after answering"))
        process.kill()
        self._process = None

    def _take(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            self._lines_read += 1
            where = f"line {self._lines_read:,} of its output"
            try:
                answer = json.loads(line)
            except (ValueError, RecursionError):
                answer = None
            if not isinstance(answer, dict):
                raise BadOutputError(
                    f"{where} is not a JSON object in UTF-8; messages belong on standard error"
                )
            note_id = str(answer.get("id"))
            if self._unanswered.pop(note_id, None) is None:
                if note_id in self._answered:
                    raise BadOutputError(
                        f"{where} is for note {note_id}, which no longer awaits an answer"
                    )
                raise BadOutputError(f"{where} lacks the 'id' of a note that awaits an answer")
            self._answered.add(note_id)
            self._answers[note_id] = answer


def _ending(status: int | None, when: str) -> str:
    if status is None:
        how = "closed its output"
    elif status < 0:
        how = f"was ended by signal {-status} ({signal.strsignal(-status)})"
    else:
        how = f"exited with status {status}"
    return f"it {how} {when} (its standard error is withheld, since it may quote the note)"
