"""Telling an anonymized note from one that was rewritten or cut short."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from deid_audit.anonymizers.alignment.changes import Change
from deid_audit.anonymizers.alignment.matching import Units, spelling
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


def check_fidelity(old: Units, new: Units, changes: Sequence[Change]) -> None:
    ordinary = _ordinary_words(old)
    has_case = not new.text.isupper()
    unmasked = new_prose = dropped = longest = 0
    for change in changes:
        gone = sum(word in ordinary and not any(seen) for word, seen in change.visibility())
        if change.is_last and _is_cut(change, changes[:-1], gone):
            lost = counted(len(change.words), "word")
            raise MisfitError(f"the anonymized text seems cut short: it lacks the last {lost}")
        new_prose += _new_prose(change, has_case)
        # Masks that are about as many as the words show that each was hidden on purpose.
        if 2 * sum(change.masks) < len(change.words):
            unmasked += gone
            if not _is_masked_whole(change, old, ordinary):
                dropped += gone * (_lost_breaks(change.before, change.after) > 0)
                longest = max(longest, gone)
    reworded = min(unmasked, new_prose)
    if reworded > _ALLOWANCE + _REWORDED_SHARE * len(ordinary):
        raise MisfitError(
            "the anonymized text seems rewritten, or another note's: other words replace "
            f"{reworded:,} of its {len(ordinary):,} ordinary words"
        )
    if dropped > _ALLOWANCE + _DROPPED_SHARE * len(ordinary) or longest > _LONGEST_PASSAGE:
        raise MisfitError(
            f"the anonymized text seems abridged: it lacks passages that hold "
            f"{max(dropped, longest):,} of its {len(ordinary):,} ordinary words"
        )


def _is_masked_whole(change: Change, old: Units, ordinary: set[int]) -> bool:
    """Whether its masks stand for the whole passage, however long.

    They do not if they may stand for identifiers, beside which whole sentences were left out.
    """
    # With nothing after the mask, the text may have been cut there.
    is_open_ended = change.is_last and not change.after.rstrip().endswith(_CLOSING)
    if not change.masks or change.stand_ins or is_open_ended:
        return False
    offset = old.bounds[change.place][1] if change.place >= 0 else 0
    breaks = [offset + each.start() for each in _ANY_BREAK.finditer(change.before)]
    sentences: defaultdict[int, int] = defaultdict(int)
    for word in change.words:
        sentences[bisect(breaks, old.bounds[word][0])] += word in ordinary
    short = {number for number, words in sentences.items() if words <= _MOST_ORDINARY_IN_IDENTIFIER}
    # Those that go on outside the passage, and so were not left out whole.
    begun = {0} if change.place >= 0 else set()
    unfinished = set() if change.is_last else {len(breaks)}
    partial = (begun | unfinished) & sentences.keys()
    return not (short and partial <= short and len(partial) <= len(change.masks))


def _new_prose(change: Change, has_case: bool) -> int:
    """The new words that are no names or numbers, nor a letter-for-letter substitution."""
    if _shape(change.before) == _shape(change.after):
        return 0
    words = change.stand_ins
    return sum(word.isalpha() and (word.islower() or not has_case) for word in words)


def _shape(text: str) -> list[bool]:
    return [each.isalnum() for each in text]


def _lost_breaks(before: str, after: str) -> int:
    return len(_BREAK.findall(before)) - len(_ANY_BREAK.findall(after))


def _ordinary_words(old: Units) -> set[int]:
    """Words of five letters or more after a space, in lower case unless the note is in capitals."""
    long = {
        index
        for index, ((start, _), key) in enumerate(zip(old.bounds, old.keys, strict=True))
        if len(key) >= 5 and key.isalpha() and old.text[start - 1].isspace()
    }
    lower = {index for index in long if old.written(index).islower()}
    in_capitals = sum(old.written(index).isupper() for index in long - lower)
    return long if 2 * in_capitals > len(long) > _LONGEST_IDENTIFIER else lower


def _is_cut(last: Change, earlier: Sequence[Change], ordinary_words: int) -> bool:
    """Whether the last words went with the end of the text, and not as an identifier."""
    if all(all(seen) for _, seen in last.visibility()):
        return False
    before = last.before.rstrip()
    after = last.after if _ELLIPSIS.search(before) else _ELLIPSIS.sub("", last.after)
    after = after.rstrip("\r\n")
    # A deletion leaves the spaces and signs on both its sides: "Vive en ." or "Dra.  ".
    ending = _bare(after)
    opening = "".join(takewhile(lambda each: not each.isalnum(), before))
    has_leftovers = not spelling(after) and after.count(" ") > opening.count(" ")
    if _bare(before).startswith(ending) and not has_leftovers and not last.masks:
        return not _may_be_deleted(last, earlier, before[len(after) :], ordinary_words)
    if _HALF_A_LABEL.search(after) and not _HALF_A_LABEL.search(before):
        return True
    chunks = before.split()
    if len(after.split()) >= len(chunks) or len(ending) >= len("".join(chunks)):
        return False
    lost_closing = before.endswith(_CLOSING) and not ending.endswith(_CLOSING)
    lost_line_end = last.before.endswith("\n") and not last.after.endswith(("\n", "\r"))
    signs = _lost_breaks(before, after) + 2 * (lost_closing or lost_line_end) + (ordinary_words > 1)
    return signs >= _SIGNS_OF_A_CUT


def _may_be_deleted(last: Change, earlier: Sequence[Change], lost: str, ordinary: int) -> bool:
    """Nothing stands for the last words. Only an anonymizer that deletes leaves that."""
    marked = [bool(each.masks or each.stand_ins) for each in earlier if each.words]
    return (
        (bool(marked) or last.after.rstrip("\r\n").endswith(" "))
        and 4 * sum(marked) <= len(marked)
        and not spelling(last.after)
        and len(last.words) <= _LONGEST_IDENTIFIER
        and not lost.endswith(_CLOSING)
        and len(_BREAK.findall(lost.strip())) + (ordinary > 1) < _SIGNS_OF_A_CUT - 1
    )


def _bare(text: str) -> str:
    return "".join(spelling(each) or each for each in text if not each.isspace())
