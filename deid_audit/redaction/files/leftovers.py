"""What an input holds beside its notes: annotations, which must go, and the rest, which stays."""

from collections import Counter
from collections.abc import Mapping

from deid_audit.core import counted, listing
from deid_audit.redaction.files.annotations import is_annotation
from deid_audit.redaction.files.hidden import Hidden, strings

_FEWEST_WORDS_OF_PROSE = 10
_MOST_NAMES = 100
_SHOWING = "words hidden in a note can still be read in"


class Leftovers:
    """Names of fields, columns and parts, in the order met. Never their content."""

    def __init__(self) -> None:
        self._kept: dict[str, None] = {}
        self._notices: dict[str, None] = {}
        self._prose: dict[str, None] = {}
        self._removed: Counter[str] = Counter()
        # Hidden words that show: in a redacted column, in one that could be, or elsewhere.
        self._missed: Counter[str] = Counter()
        self._showing_in_text: Counter[str] = Counter()
        self._showing: Counter[str] = Counter()

    def compare(self, originals: Mapping[str, str], redacted: Mapping[str, str]) -> Hidden:
        """What was hidden in a row's notes. A word that one of them still shows is counted."""
        hidden = Hidden(list(originals.values()), list(redacted.values()))
        if len(redacted) > 1:
            self._missed.update(name for name, text in redacted.items() if hidden.shows_in(text))
        return hidden

    def passes(self, name: str, value: object, hidden: Hidden) -> bool:
        """Whether a field or a cell beside a note is copied."""
        if is_annotation(name, value, hidden):
            self.count_removal(name)
            return False
        self.keep_field(name, value, hidden)
        return True

    def count_removal(self, name: str) -> None:
        self._removed[name] += 1

    def keep_field(self, name: str, value: object, hidden: Hidden) -> None:
        self.keep(name)
        if hidden.shows_in(value):
            (self._showing_in_text if isinstance(value, str) else self._showing)[name] += 1
        if any(len(text.split()) >= _FEWEST_WORDS_OF_PROSE for text in strings(value)):
            self._prose[name] = None

    def keep_beside(self, name: str, value: object, hidden: Hidden) -> None:
        """For what `--column` cannot name, such as a comment."""
        self.keep(name)
        if hidden.shows_in(value):
            self._showing[name] += 1

    def keep(self, name: str) -> None:
        self._kept[name] = None

    def notice(self, sentence: str) -> None:
        self._notices[sentence] = None

    def warnings(self, source: str) -> list[str]:
        """The gravest comes last, where it is seen."""
        lists = [
            ("removed, as annotations of the original: {}", _with_counts(self._removed)),
            ("passed through untouched, and may identify a patient: {}", list(self._kept)),
            ("other free text, not redacted (add it with --column): {}", list(self._prose)),
            ("words hidden in one column were left in another: {}", _with_counts(self._missed)),
            (f"{_SHOWING}: {{}}", _with_counts(self._showing)),
            (f"{_SHOWING}: {{}}; add each with --column", _with_counts(self._showing_in_text)),
        ]
        sentences = [
            *self._notices,
            *(sentence.format(listing(names, _MOST_NAMES)) for sentence, names in lists if names),
        ]
        return [f"{source}: {sentence}" for sentence in sentences]


def _with_counts(times: Counter[str]) -> list[str]:
    return [f"{name} ({counted(number, 'time')})" for name, number in times.items()]
