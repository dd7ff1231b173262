"""What became of the words between two that were kept: masked, replaced, deleted, or in part."""

from collections.abc import Sequence

from deid_audit.anonymizers.alignment.matching import Box
from deid_audit.anonymizers.alignment.normalizing import MASK_IN_WORD, MASK_SIGNS
from deid_audit.anonymizers.alignment.remains import find_remains
from deid_audit.anonymizers.alignment.units import Units


class Change:
    """Gaps that only signs part: the words in them, and what stands in their place.

    Most are plain masks or deletions, so the details are worked out only when asked for.
    """

    __slots__ = ("_new", "_old", "box", "seen", "stand_ins")

    def __init__(self, old: Units, new: Units, box: Box) -> None:
        self._old, self._new, self.box = old, new, box
        # The words of which something can still be read, with a 1 for each such letter.
        self.seen: dict[int, bytearray] = {}
        # The new words that are no part of the old ones.
        self.stand_ins: Sequence[int] = ()

    @property
    def words(self) -> list[int]:
        is_word = self._old.is_word
        return [index for index in range(self.box[0], self.box[1]) if is_word[index]]

    @property
    def size(self) -> int:
        """The number of old words."""
        return self._old.is_word.count(1, self.box[0], self.box[1])

    @property
    def place(self) -> int:
        """The kept word before it, or -1."""
        return self._old.is_word.rfind(1, 0, self.box[0])

    @property
    def is_last(self) -> bool:
        return self._old.is_word.find(1, self.box[1]) < 0

    @property
    def before(self) -> str:
        """The original, from the kept word before it to the one after it."""
        return self._old.between(*_words_around(self._old, *self.box[:2]))

    @property
    def after(self) -> str:
        return self._new.between(*_words_around(self._new, *self.box[2:]))

    @property
    def masks(self) -> list[int]:
        """The length of each mask."""
        new, masks = self._new, []
        left, right = _words_around(new, *self.box[2:])
        for index in range(left + 1, right):
            written = new.written(index)
            if new.is_word[index]:
                masks += [len(mask[0]) for mask in MASK_IN_WORD.finditer(written)]
            elif written[0] in MASK_SIGNS and written not in self.before:
                masks.append(len(written))
        return masks


def find_changes(old: Units, new: Units, gaps: Sequence[Box]) -> list[Change]:
    """Group the gaps. Those that hold no word on either side are no change."""
    changes, first = [], 0
    old_word, new_word, legible = old.is_word.find, new.is_word.find, new.is_legible.find
    for index, (_, rows_stop, _, columns_stop) in enumerate(gaps, 1):
        if index < len(gaps) and old_word(1, rows_stop, gaps[index][0]) < 0:
            continue
        row, _, column, _ = gaps[first]
        change = Change(old, new, (row, rows_stop, column, columns_stop))
        if legible(1, column, columns_stop) >= 0:
            change.seen, change.stand_ins = find_remains(old, new, gaps[first:index])
        if old_word(1, row, rows_stop) >= 0 or new_word(1, column, columns_stop) >= 0:
            changes.append(change)
        first = index
    return changes


def _words_around(units: Units, start: int, stop: int) -> tuple[int, int]:
    following = units.is_word.find(1, stop)
    return units.is_word.rfind(1, 0, start), following if following >= 0 else len(units)
