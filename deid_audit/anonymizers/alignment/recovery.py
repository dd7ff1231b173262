"""The spans that an anonymizer hid. In doubt, a character counts as visible."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, groupby

from deid_audit.anonymizers.alignment.changes import Change, find_changes
from deid_audit.anonymizers.alignment.fidelity import Habits, check_fidelity, is_withheld
from deid_audit.anonymizers.alignment.matching import match_words
from deid_audit.anonymizers.alignment.normalizing import normalize_anonymized
from deid_audit.anonymizers.alignment.units import Units, spelling
from deid_audit.core import Span

# A word of one or two letters may come back by chance, so it has moved only if it is this near.
_NEAR = 6
_FEW = 4
# What became of each unit of the original.
_KEPT, _LOST_SIGN, _LOST_WORD, _PARTLY_LOST = range(4)
_AS_LOST = bytes.maketrans(b"\0\1", bytes([_LOST_SIGN, _LOST_WORD]))
# From a hidden word to the last that only lost signs part from it.
_HIDDEN_RUN = re.compile(rb"[\2\3](?:[\1-\3]*[\2\3])?")

_FAILURE = re.compile(r"(?i)err|fail|fall[oi]|time.?out|exce[pe]|trunc|null|nan\b|none")


@dataclass(frozen=True)
class Recovered:
    spans: list[Span]
    has_stand_ins: bool = False
    # One mask stands for the whole note.
    is_withheld: bool = False


def recover(original: str, anonymized: str, habits: Habits | None = None) -> Recovered:
    """Find the hidden spans. Raises `MisfitError` for a text that was rewritten or cut short."""
    if anonymized == original:
        return Recovered([])
    old = Units(original)
    new = Units(normalize_anonymized(anonymized, old))
    if old.has_the_letters_of(new):
        return Recovered([])
    matching = match_words(old, new)
    changes = find_changes(old, new, matching.gaps)
    # Only a saved copy gets the warning that goes with this.
    withheld = habits is not None and is_withheld(old, changes) and not _FAILURE.search(anonymized)
    if not withheld:
        check_fidelity(old, new, changes, habits or Habits())

    fates, lost = bytearray(len(old)), old.is_word.translate(_AS_LOST)
    for start, stop, _, _ in matching.gaps:
        fates[start:stop] = lost[start:stop]
    for unit in matching.also_kept:
        fates[unit] = _KEPT
    replacing = [change for change in changes if change.stand_ins]
    if replacing:
        for word in _moved(old, new, replacing, fates):
            fates[word] = _KEPT
    seen = {word: letters for each in changes if each.seen for word, letters in each.seen.items()}
    for word in seen:
        if fates[word]:
            fates[word] = _PARTLY_LOST
    return Recovered(_spans(old, fates, seen), any(each.size for each in replacing), withheld)


def _moved(old: Units, new: Units, changes: Sequence[Change], fates: bytearray) -> Iterator[int]:
    """Words that left their place and turn up elsewhere, as in a key at the foot of the note.

    Where most new words are made up, one that is not is chance, unless it replaces nothing.
    """
    before, after = old.numbers, new.numbers
    lost = set(compress(before, fates))
    sizes = [change.size for change in changes]
    known = [after[word] in lost for each in compress(changes, sizes) for word in each.stand_ins]
    if known.count(False) > max(known.count(True), _FEW):
        changes = [
            change
            for change, size in zip(changes, sizes, strict=True)
            if not size or len(change.stand_ins) >= 2 * (size + _FEW)
        ]
    if not any(after[word] in lost for change in changes for word in change.stand_ins):
        return
    by_number = defaultdict(list)
    for word in compress(range(len(fates)), fates):
        by_number[before[word]].append(word)
    for change in changes:
        for stand_in in change.stand_ins:
            if words := by_number.get(after[stand_in]):
                place = change.place
                nearest = bisect(words, place)
                word = min(words[max(nearest - 1, 0) : nearest + 1], key=lambda w: abs(w - place))
                if new.sizes[stand_in] > 2 or abs(word - place) <= _NEAR:
                    words.remove(word)
                    yield word


def _spans(old: Units, fates: bytearray, seen: Mapping[int, bytearray]) -> list[Span]:
    """Neighbours on one line make one span, unless something that was kept parts them."""
    text, starts, ends = old.text, old.starts, old.ends
    spans = []
    for run in _HIDDEN_RUN.finditer(fates):
        first, stop = run.span()
        start, end = starts[first], ends[stop - 1]
        if _PARTLY_LOST not in run[0] and text.find("\n", start, end) < 0:
            spans.append(Span(start, end))
            continue
        # Where the last span ends, if the next may be joined to it.
        open_end = None
        for word in range(first, stop):
            if fates[word] == _LOST_SIGN:
                continue
            bounds = [(starts[word], ends[word])]
            for start, end in _hidden(old, word, seen[word]) if word in seen else bounds:
                if open_end and start == starts[word] and "\n" not in text[open_end:start]:
                    start = spans.pop().start
                spans.append(Span(start, end))
            open_end = ends[word] if spans and spans[-1].end == ends[word] else None
    return spans


def _hidden(old: Units, word: int, seen: bytearray) -> Iterator[tuple[int, int]]:
    """The start and end of each run of a word's hidden characters."""
    start = old.starts[word]
    visible: list[bool] = []
    letter = 0
    for character in old.written(word):
        # An accent has no letter of its own, and goes with the one before it.
        width = len(spelling(character))
        visible.append(any(seen[letter : letter + width]) if width else all(visible[-1:]))
        letter += width
    for is_visible, run in groupby(visible):
        end = start + len(list(run))
        if not is_visible:
            yield start, end
        start = end
