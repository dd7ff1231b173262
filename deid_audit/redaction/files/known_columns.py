"""The columns beside the notes that hold known identifiers, and what the copy has in them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from deid_audit.core import Notice, is_token_character
from deid_audit.formats import candidates, columns
from deid_audit.groups import is_placeholder, patient_key
from deid_audit.redaction.masking import Style


class KnownColumns:
    """Hides the cells of the --known columns in a redacted copy.

    `kinds` has each column's kind. `patient` names the one that a patient's rows share.
    """

    def __init__(self, kinds: Mapping[str, str], patient: str | None, style: Style) -> None:
        self._kinds, self._patient, self._style = kinds, patient, style
        self._kind_of: dict[str, str | None] = {}
        self._numbers: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._hidden: dict[str, None] = {}

    def __bool__(self) -> bool:
        return bool(self._kinds)

    def notices(self) -> Iterator[Notice]:
        if masked := [name for name in self._hidden if name not in self._numbers]:
            yield Notice("known_columns_masked", names=masked)
        if self._numbers:
            yield Notice("known_columns_numbered", names=list(self._numbers))

    def kind_of(self, name: str) -> str | None:
        """The kind of identifier that a column holds, if it is a known one."""
        if name not in self._kind_of:
            kinds = (kind for each, kind in self._kinds.items() if candidates([name], each))
            self._kind_of[name] = next(kinds, None)
        return self._kind_of[name]

    def stand_in(self, name: str, value: object) -> str | None:
        """What replaces a cell. None if it is empty, or not of a known column."""
        kind, text = self.kind_of(name), "" if value is None else str(value)
        if kind is None or not any(map(is_token_character, text)):
            return None
        self._hidden[name] = None
        if not self._is_key(name):
            return "X" if self._style is Style.MASK else f"[{kind}]"
        # So that the rows of one patient can still be told from another's.
        numbers, key = self._numbers[name], patient_key(text)
        if is_placeholder(key, Counter()):
            # Strangers share it, so each row gets a number of its own.
            key = f"\0{len(numbers)}"
        return f"X{numbers.setdefault(key, len(numbers) + 1)}"

    def _is_key(self, name: str) -> bool:
        is_patient = self._patient and candidates([name], self._patient)
        return bool(is_patient or columns.find([name], (*columns.ID, *columns.PATIENT_ID)))
