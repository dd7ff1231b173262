"""What an input holds beside its notes: annotations, which must go, and the rest, which stays."""

from collections import Counter
from collections.abc import Mapping, Sequence

from deid_audit.core import Notice, shortlist
from deid_audit.redaction.files.annotations import is_annotation
from deid_audit.redaction.files.known_columns import KnownColumns
from deid_audit.redaction.hidden import Hidden, strings

_FEWEST_WORDS_OF_PROSE = 10
_MOST_NAMES = 100


class Leftovers:
    """Names of fields, columns and parts, in the order met. Never their content."""

    def __init__(self, known: KnownColumns) -> None:
        self.known = known
        self._kept: dict[str, None] = {}
        self._notices: dict[Notice, None] = {}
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
        """Note what `--column` cannot name, such as a comment."""
        self.keep(name)
        if hidden.shows_in(value):
            self._showing[name] += 1

    def keep(self, name: str) -> None:
        self._kept[name] = None

    def notice(self, notice: Notice) -> None:
        self._notices[notice] = None

    def warnings(self, source: str) -> list[Notice]:
        """What to tell of the copy. The gravest comes last, where it is seen."""
        lists: dict[str, Sequence[str | Notice]] = {
            "annotations_removed": _with_counts(self._removed),
            "passed_through": list(self._kept),
            "other_free_text": list(self._prose),
            "left_in_another_column": _with_counts(self._missed),
            "still_readable": _with_counts(self._showing),
            "still_readable_in_text": _with_counts(self._showing_in_text),
        }
        listed = (
            Notice(code, names=shortlist(names, _MOST_NAMES))
            for code, names in lists.items()
            if names
        )
        notices = (*self._notices, *self.known.notices(), *listed)
        return [Notice("about", source=source, what=each) for each in notices]


def _with_counts(times: Counter[str]) -> list[Notice]:
    return [Notice("name_with_times", name=name, times=number) for name, number in times.items()]
