"""The spans that an anonymizer hid. In doubt, a character counts as visible."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from deid_audit.anonymizers.alignment.changes import Change
from deid_audit.anonymizers.alignment.fidelity import check_fidelity
from deid_audit.anonymizers.alignment.matching import Units, match_words, spelling
from deid_audit.anonymizers.alignment.normalizing import normalize_anonymized
from deid_audit.core import Span

# A word of one or two letters may come back by chance, so it has moved only if it is this near.
_NEAR = 6
_FEW = 4


@dataclass(frozen=True)
class Recovered:
    spans: list[Span]
    has_stand_ins: bool = False


def recover(original: str, anonymized: str) -> Recovered:
    """Find the hidden spans. Raises `MisfitError` for a text that was rewritten or cut short."""
    if anonymized == original:
        return Recovered([])
    old = Units(original)
    new = Units(normalize_anonymized(anonymized, old))
    if old.letters() == new.letters():
        return Recovered([])
    matching = match_words(old, new)
    changes = [
        Change(old, new, matching, left, right)
        for left, right in pairwise([(-1, -1), *matching.pairs, (len(old), len(new))])
        if any(old.is_word[left[0] + 1 : right[0]]) or any(new.is_word[left[1] + 1 : right[1]])
    ]
    check_fidelity(old, new, changes)
    seen = {word: letters for change in changes for word, letters in change.visibility()}
    for word in matching.kept & seen.keys():
        del seen[word]
    for word in _moved(old, changes, list(seen)):
        del seen[word]
    hidden = [span for word, letters in seen.items() for span in _hidden(old, word, letters)]
    has_stand_ins = any(change.stand_ins and change.words for change in changes)
    return Recovered(_joined(old, hidden, matching.kept), has_stand_ins)


def _moved(old: Units, changes: Sequence[Change], lost: Sequence[int]) -> Iterator[int]:
    """Words that left their place and turn up elsewhere, as in a key at the foot of the note.

    Where most new words are made up, one that is not is chance, unless it replaces nothing.
    """
    by_key = defaultdict(list)
    for word in lost:
        by_key[old.keys[word]].append(word)
    known = [spelling(new) in by_key for each in changes if each.words for new in each.stand_ins]
    are_made_up = known.count(False) > max(known.count(True), _FEW)
    for change in changes:
        if are_made_up and change.words and len(change.stand_ins) < 2 * (len(change.words) + _FEW):
            continue
        for key in map(spelling, change.stand_ins):
            if words := by_key.get(key):
                after = bisect(words, change.place)
                word = min(
                    words[max(after - 1, 0) : after + 1], key=lambda w: abs(w - change.place)
                )
                if len(key) > 2 or abs(word - change.place) <= _NEAR:
                    words.remove(word)
                    yield word


def _hidden(old: Units, word: int, seen: bytearray) -> Iterator[tuple[int, int, int]]:
    """The word's number, with the start and end of each run of its hidden characters."""
    start, end = old.bounds[word]
    if not any(seen):
        yield word, start, end
        return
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
            yield word, start, end
        start = end


def _joined(old: Units, hidden: Sequence[tuple[int, int, int]], kept: set[int]) -> list[Span]:
    """Neighbours on one line make one span, unless something that was kept parts them."""
    spans: list[Span] = []
    previous = 0
    for word, start, end in hidden:
        if spans and kept.isdisjoint(range(previous + 1, word)):
            between = old.text[spans[-1].end : start]
            if not any(each == "\n" or spelling(each) for each in between):
                start = spans.pop().start
        spans.append(Span(start, end))
        previous = word
    return spans
