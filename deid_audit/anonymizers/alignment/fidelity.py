"""Telling an anonymized note from one that was rewritten or cut short."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from deid_audit.anonymizers.alignment.changes import Change
from deid_audit.anonymizers.alignment.units import Units, bare, spelling
from deid_audit.core import counted

# Identifiers hold few ordinary words. More than these, plus a share of the note's, is not masking.
_ALLOWANCE, _REWORDED_SHARE, _DROPPED_SHARE = 3, 0.2, 0.3
_LONGEST_PASSAGE = 20
_LONGEST_IDENTIFIER = 20
_SIGNS_OF_A_CUT = 3
_MOST_ORDINARY_IN_IDENTIFIER = 3

# The end of a line, a sentence or a field's name, but not the stop of "Avda." or "J.".
_BREAK = re.compile(r"(?:(?<=\w{5})|(?<!\w))\.(?= )|[:;!?](?= )|\n\s*")
_ANY_BREAK = re.compile(r"[.:;!?](?= |$)|\n\s*")
_HALF_A_LABEL = re.compile(r"[\[<{][\w ]*$")
_CLOSING = (".", "!", "?")
_ELLIPSIS = re.compile(r" ?[\[(]?(?:\.{3}|…)[\])]?\s*$")


class MisfitError(Exception):
    """The reason quotes neither text."""


class Habits(NamedTuple):
    """What an anonymizer does to all of its texts, which one alone cannot show."""

    # No text ends in a line end.
    trims: bool = False
    # Nothing stands for what it hides.
    deletes: bool = False


def habits_of(pairs: Iterable[tuple[str, str]]) -> Habits:
    """Tell them from some originals, each with its anonymized text."""
    trims, deleted, replaced = True, 0, 0
    for original, anonymized in pairs:
        trims = trims and not anonymized.endswith(("\n", "\r"))
        ours, theirs = "".join(original.split()), "".join(anonymized.split())
        # A text that only lacks its end may have been cut.
        if not ours.startswith(theirs):
            rest = iter(ours)
            is_deleted = all(character in rest for character in theirs)
            deleted, replaced = deleted + is_deleted, replaced + (not is_deleted)
    return Habits(trims, deleted > 4 * replaced)


def is_withheld(old: Units, changes: Sequence[Change]) -> bool:
    """Whether a lone mask or label stands for a whole note that is more than an identifier."""
    if len(changes) != 1 or (only := changes[0]).place >= 0 or not only.is_last:
        return False
    is_one_mask = len(only.masks) == 1 and not (only.stand_ins or only.seen)
    return is_one_mask and only.size > 1 and 1 in _ordinary_words(old)


def check_fidelity(old: Units, new: Units, changes: Sequence[Change], habits: Habits) -> None:
    ordinary = _ordinary_words(old)
    total = ordinary.count(1)
    lost = [ordinary.count(1, change.box[0], change.box[1]) for change in changes]
    if changes and (last := changes[-1]).is_last:
        gone = lost[-1] - sum(ordinary[word] for word in last.seen)
        is_one_line = "\n" not in new.text.strip() and "\n" in old.text[: -len(last.before)]
        if _is_cut(last, changes[:-1], gone, habits, is_one_line):
            words = counted(last.size, "word")
            raise MisfitError(f"the anonymized text seems cut short: it lacks the last {words}")
    # In most notes, too few ordinary words are lost to reach any of the limits.
    if sum(lost) <= min(_ALLOWANCE + _REWORDED_SHARE * total, _LONGEST_PASSAGE):
        return
    has_case = not new.text.isupper()
    unmasked = new_prose = dropped = longest = 0
    for change, in_change in zip(changes, lost, strict=True):
        gone = in_change - sum(ordinary[word] for word in change.seen)
        new_prose += _new_prose(change, new, has_case)
        # Masks that are about as many as the words show that each was hidden on purpose.
        if gone and 2 * sum(change.masks) < change.size:
            unmasked += gone
            if not _is_masked_whole(change, old, ordinary):
                dropped += gone * (_lost_breaks(change.before, change.after) > 0)
                longest = max(longest, gone)
    reworded = min(unmasked, new_prose)
    if reworded > _ALLOWANCE + _REWORDED_SHARE * total:
        raise MisfitError(
            "the anonymized text seems rewritten, or another note's: other words replace "
            f"{reworded:,} of its {total:,} ordinary words"
        )
    if dropped > _ALLOWANCE + _DROPPED_SHARE * total or longest > _LONGEST_PASSAGE:
        raise MisfitError(
            f"the anonymized text seems abridged: it lacks passages that hold "
            f"{max(dropped, longest):,} of its {total:,} ordinary words"
        )


def _is_masked_whole(change: Change, old: Units, ordinary: bytes) -> bool:
    """Whether its masks stand for the whole passage, however long.

    They do not if they may stand for identifiers, beside which whole sentences were left out.
    """
    # With nothing after the mask, the text may have been cut there.
    is_open_ended = change.is_last and not change.after.rstrip().endswith(_CLOSING)
    if not change.masks or change.stand_ins or is_open_ended:
        return False
    offset = old.ends[change.place] if change.place >= 0 else 0
    breaks = [offset + each.start() for each in _ANY_BREAK.finditer(change.before)]
    sentences: defaultdict[int, int] = defaultdict(int)
    for word in change.words:
        sentences[bisect(breaks, old.starts[word])] += ordinary[word]
    short = {number for number, words in sentences.items() if words <= _MOST_ORDINARY_IN_IDENTIFIER}
    # Those that go on outside the passage, and so were not left out whole.
    begun = {0} if change.place >= 0 else set()
    unfinished = set() if change.is_last else {len(breaks)}
    partial = (begun | unfinished) & sentences.keys()
    return not (short and partial <= short and len(partial) <= len(change.masks))


def _new_prose(change: Change, new: Units, has_case: bool) -> int:
    """The new words that are no names or numbers, nor a letter-for-letter substitution."""
    if not change.stand_ins or _shape(change.before) == _shape(change.after):
        return 0
    words = map(new.written, change.stand_ins)
    return sum(word.isalpha() and (word.islower() or not has_case) for word in words)


def _shape(text: str) -> list[bool]:
    return [each.isalnum() for each in text]


def _lost_breaks(before: str, after: str) -> int:
    return len(_BREAK.findall(before)) - len(_ANY_BREAK.findall(after))


def _ordinary_words(old: Units) -> bytes:
    """Mark the long words that are in lower case, or all of them if the note is in capitals."""
    long, lower, in_capitals = old.long_words()
    return long if 2 * in_capitals.count(1) > long.count(1) > _LONGEST_IDENTIFIER else lower


def _is_cut(
    last: Change, earlier: Sequence[Change], ordinary_words: int, habits: Habits, is_one_line: bool
) -> bool:
    """Whether the last words went with the end of the text, and not as an identifier."""
    if sum(map(all, last.seen.values())) == last.size:
        return False
    original, written = last.before, last.after
    before, after = original.rstrip(), written
    if _ELLIPSIS.search(after) and not _ELLIPSIS.search(before):
        after = _ELLIPSIS.sub("", after)
    after = after.rstrip("\r\n")
    ending = bare(after)
    if bare(before).startswith(ending) and not _has_leftovers(before, after) and not last.masks:
        return not _may_be_deleted(last, earlier, before[len(after) :], ordinary_words, habits)
    if _HALF_A_LABEL.search(after) and not _HALF_A_LABEL.search(before):
        return True
    chunks = before.split()
    if len(after.split()) >= len(chunks) or len(ending) >= len("".join(chunks)):
        return False
    lost_closing = before.endswith(_CLOSING) and not ending.endswith(_CLOSING)
    lost_line_end = original.endswith("\n") and not written.endswith(("\n", "\r"))
    # The line ends that an anonymizer drops anyway are no sign.
    lost_line_end &= not (is_one_line or (habits.trims and last.masks))
    before = " ".join(chunks) if is_one_line else before
    signs = _lost_breaks(before, after) + 2 * (lost_closing or lost_line_end) + (ordinary_words > 1)
    return signs >= _SIGNS_OF_A_CUT


def _has_leftovers(before: str, after: str) -> bool:
    """A deletion leaves the spaces and signs on both its sides: "Vive en ." or "Dra.  "."""
    opening = "".join(takewhile(lambda each: not each.isalnum(), before))
    return not spelling(after) and after.count(" ") > opening.count(" ")


def _may_be_deleted(
    last: Change, earlier: Sequence[Change], lost: str, ordinary: int, habits: Habits
) -> bool:
    """Nothing stands for the last words. Only an anonymizer that deletes leaves that."""
    if (
        spelling(last.after)
        or last.size > _LONGEST_IDENTIFIER
        or lost.endswith(_CLOSING)
        or len(_BREAK.findall(lost.strip())) + (ordinary > 1) >= _SIGNS_OF_A_CUT - 1
    ):
        return False
    marked = [bool(each.stand_ins or each.masks) for each in earlier if each.size]
    shows_deletion = habits.deletes or bool(marked) or last.after.rstrip("\r\n").endswith(" ")
    return shows_deletion and 4 * sum(marked) <= len(marked)
