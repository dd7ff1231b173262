"""The hospital's own say in what is hidden: known identifiers, two lists, and kinds to keep."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from deid_audit.core import (
    InputError,
    Notice,
    Span,
    folded,
    is_token_character,
    shortlist,
    without_overlaps,
)
from deid_audit.identifiers import (
    PARTICLES,
    TIERS,
    Kinds,
    KnownIdentifier,
    find_known,
    kind_of,
    label_key,
    read_age,
    read_sex,
    subkinds_of,
)
from deid_audit.redaction.word_lists import Entries, WordList, word_sequence
from deid_audit.repair import Repaired, repair

ALWAYS_HIDDEN = "ALWAYS_HIDE"

_ADDRESS = re.compile(r"(?<!\S)(?=\S*(?:@|://|www\.))\S+")


class Overrides:
    """Changes to the anonymizers' spans. What must be hidden beats what may stay.

    They are made after the checkpoints and in this process, so that no checkpoint depends on a
    list, and no worker sees one.
    """

    def __init__(
        self,
        always_hide: Entries | None = None,
        never_hide: Entries | None = None,
        keep: str | Iterable[str] | None = None,
        kinds: Mapping[str, str] | None = None,
    ) -> None:
        self.kinds = Kinds(kinds)
        self._keep = _checked_kinds(keep or ())
        self._always = WordList(() if always_hide is None else always_hide, "always_hide")
        self._never = WordList(() if never_hide is None else never_hide, "never_hide", strict=True)
        self.files = [*self._always.files, *self._never.files]
        self._stated = set(map(label_key, self.kinds.stated))
        self._doubtful: set[str] = set()

    def applied(
        self,
        text: str,
        found: Sequence[Span],
        known: Sequence[KnownIdentifier] = (),
        *,
        hide_known: bool = True,
    ) -> list[Span]:
        """The spans to hide in a note of the patient whose identifiers are `known`.

        Without `hide_known`, those stay as hidden or as visible as the anonymizer left them.
        """
        spans, uncovers = list(found), bool(found and (self._keep or self._never))
        mentions = find_known(text, known) if hide_known or uncovers else []
        copy = repair(text) if uncovers or self._always else Repaired(text, text)
        if uncovers:
            # The matcher passes over a doubtful `Dolores`, which may be the patient all the same.
            own = {word for each in known for word in word_sequence(repair(each.value).text)}
            spared = self._spared(copy.text, own)
            spans = [part for span in spans for part in self._left(copy, span, spared, own)]
        spans += mentions if hide_known else _shared(found, mentions)
        spans += self._listed(text)
        return spans + copy.spans_back(self._listed(copy.text)) if copy.layers else spans

    def _listed(self, text: str) -> list[Span]:
        return [Span(*bounds, ALWAYS_HIDDEN) for bounds in self._always.find(text)]

    def _left(
        self, copy: Repaired, span: Span, spared: Sequence[Span], own: set[str]
    ) -> list[Span]:
        """What stays hidden of an anonymizer's span, judged in the repaired text."""
        moved = copy.spans_forward([span])
        left = [
            part
            for each in moved
            if not self._is_kept(copy.text, each, own)
            for part in _parts(copy.text, each, spared)
        ]
        return [span] if left == moved else copy.spans_back(left)

    def warnings(self) -> list[Notice]:
        labels = sorted(self._doubtful)
        return [Notice("keep_in_doubt", labels=shortlist(labels))] if labels else []

    def _is_kept(self, text: str, span: Span, own: set[str]) -> bool:
        if not self._keep:
            return False
        label, covered = span.label, text[span.start : span.end]
        kind, held = self.kinds.of(label, covered), _kinds_held(label)
        # The gravest of several is a guess, and a milder one is what the text has shown.
        is_guess = label_key(label) not in self._stated and (not held or kind == held[0])
        if not (set(held or [kind]) <= self._keep if is_guess else kind in self._keep):
            if is_guess and (not held or self._keep.intersection(held)):
                self._doubtful.add(label)
            return False
        return not _is_own(covered, own) and not _is_mislabelled(covered, kind)

    def _spared(self, text: str, own: set[str]) -> list[Span]:
        """Where never-hide entries stand, in order. A word of an e-mail address is not itself."""
        spared = [Span(*each) for each in self._never.find(text)]
        spared = [each for each in spared if not _is_own(text[each.start : each.end], own)]
        addresses = [Span(*each.span()) for each in _ADDRESS.finditer(text)] if spared else []
        return without_overlaps(
            each
            for each in spared
            if _ADDRESS.search(text[each.start : each.end]) or not _starts_in(each, addresses)
        )


def _checked_kinds(keep: str | Iterable[str]) -> set[str]:
    given = [keep] if isinstance(keep, str) else keep
    kinds = {kind for each in given for kind in folded(str(each)).replace(",", " ").split()}
    if unknown := sorted(kinds - TIERS.keys()):
        raise InputError(f"--keep {unknown[0]}: not a kind; the kinds are {', '.join(TIERS)}")
    return kinds


@lru_cache(maxsize=1024)
def _kinds_held(label: str) -> tuple[str, ...]:
    """The kinds that a label may mark, the gravest first."""
    if label in TIERS:
        return (label,)
    shared = {kind for kind in TIERS if subkinds_of(kind) & subkinds_of(label)}
    # A long number shows no milder kind, so this is the gravest.
    shared.add(kind_of(label, "1234") or "")
    return tuple(kind for kind in TIERS if kind in shared)


def _is_mislabelled(passage: str, kind: str) -> bool:
    """Whether a supposed age or sex does not read as one, and may be a name or a number."""
    if kind not in ("age", "sex") or len(passage) == 1 or read_age(passage) or read_sex(passage):
        return False
    return passage != passage.lower() or bool(re.search(r"\d{3}", passage))


def _is_own(passage: str, own: set[str]) -> bool:
    """Whether it has none but words of the patient's known identifiers, and particles."""
    return set() < set(word_sequence(passage)) - PARTICLES <= own


def _starts_in(span: Span, in_order: Sequence[Span]) -> bool:
    place = bisect_right(in_order, span.start, key=lambda each: each.end)
    return place < len(in_order) and in_order[place].start <= span.start


def _parts(text: str, span: Span, spared: Sequence[Span]) -> Iterator[Span]:
    """What is left of a span. The signs and spaces beside a spared word stay with it."""
    start = span.start
    for place in range(bisect_right(spared, start, key=lambda each: each.end), len(spared)):
        if (cut := spared[place]).start >= span.end:
            break
        end = cut.start
        while end > start and not is_token_character(text[end - 1]):
            end -= 1
        if start < end:
            yield Span(start, end, span.label)
        start = cut.end
        while start < span.end and not is_token_character(text[start]):
            start += 1
    if start < span.end:
        yield Span(start, span.end, span.label)


def _shared(found: Sequence[Span], mentions: Sequence[Span]) -> list[Span]:
    """The parts of the anonymizer's spans that lie on the mentions."""
    pairs = ((span, mention) for mention in mentions for span in found)
    parts = (Span(max(a.start, b.start), min(a.end, b.end), a.label) for a, b in pairs)
    return [part for part in parts if part.start < part.end]
