"""The words on either side of a stretch of a note that spells a known name."""

import re
from collections.abc import Sequence
from functools import cached_property

from deid_audit.identifiers.known.folding import FoldedNote, Token
from deid_audit.identifiers.known.vocabulary import (
    any_names,
    beside_names,
    given_names,
    grammar_words,
    is_ordinary,
    is_verb,
    listed,
    looks_spanish,
    surnames,
)
from deid_audit.identifiers.words import words_of

_SENTENCE_END = re.compile(r"[.:!?¿¡\n•*>|=-]")
_AGE = re.compile(
    r"(?:,\s(?:de\s)?|\s?\(|\sde\s(?=[2-9]\d))\d{1,3}\s(?:anos|meses|a\b)(?!\sde\s(?:evol|dura))"
)
_LINKS = frozenset({"de", "del", "la", "las", "los", "el", "al", "ben", "i"})


class Context:
    """A stretch of a note with the tokens `before` and `after` it, the nearest first."""

    def __init__(
        self, note: FoldedNote, start: int, end: int, before: list[Token], after: list[Token]
    ) -> None:
        self.note, self.start, self.end = note, start, end
        self.before, self.after = before, after
        self.written = note.cased[start:end]

    @cached_property
    def in_capitals(self) -> bool:
        """Whether it and its neighbours are in capitals, so that case tells nothing."""
        if not self.written.replace("ª", "").isupper():
            return False
        following = self.after[0]
        if following.gap == " " and len(following.key) > 4 and following.written.isupper():
            return True
        near = [t.written for t in (*self.before[:3], *self.after[:3]) if t.key.isalpha()]
        return 2 * sum(map(str.isupper, near)) >= len(near)

    @cached_property
    def is_subject(self) -> bool:
        """Whether a verb or a state that is said of a person follows, or an age."""
        for at, token in enumerate(self.after[:4]):
            # The stop of `Ana G. refiere`.
            is_short = self.written[-2:-1] == " " or (
                self.written.istitle() and token.written.islower()
            )
            has_stop = not at and token.gap == ". " and is_short
            if not (self.runs_on(token) or has_stop) or token.written.istitle():
                break
            if token.key in listed("states"):
                return self.written.lower() not in grammar_words()
            if token.key in listed("wider_states"):
                key = self.note.low[self.start : self.end]
                return key in given_names() and key not in listed("calendar")
            if is_verb(self.note.spelling(token.start, token.end)):
                # `Su ingreso` and `su consulta` have no verb.
                is_noun = not at and token.written.lower() in listed("also_nouns")
                return not (is_noun and self.written.lower() in grammar_words())
            # Any verb may follow a pronoun, and is singular if it ends in a vowel.
            is_pronoun = at and self.after[at - 1].key in ("se", "le", "me", "nos")
            if is_pronoun and self.opens_sentence and len(token.key) > 3 and token.key[-1] in "aeo":
                return self.written.lower() not in grammar_words()
            is_aside = token.key in listed("clitics") or token.key.endswith("mente")
            if not is_aside or (self.written.lower(), token.key) == ("tan", "solo"):
                break
        return self.has_age

    @property
    def has_age(self) -> bool:
        return bool(_AGE.match(self.note.low, self.end))

    @property
    def opens_sentence(self) -> bool:
        """Whether its capital may be only that of a sentence, a line or a field."""
        return bool(_SENTENCE_END.search(self.before[0].gap))

    @property
    def starts_with_given_name(self) -> bool:
        key = self.note.low[self.start : self.end].split()[0]
        return key in given_names() and key not in surnames() and key not in listed("eponymous")

    def runs_on(self, token: Token) -> bool:
        """Whether only spaces part a neighbour from the name, or the end of a wrapped line."""
        if token.gap.strip(" ") != "\n":
            return bool(token.gap) and not token.gap.strip(" ")
        line_end = token.end if token.end <= self.start else token.start - len(token.gap)
        return bool(token.key) and self.note.is_wrapped(line_end)

    def may_be_name(self, token: Token) -> bool:
        """Whether a neighbour could be part of a name, by its case and by what it is not."""
        key = token.key
        if not key.isalpha() or (len(key) > 1 and key in beside_names()):
            return False
        if token.written[0].isupper() == self.written.islower():
            return False
        return token.written.istitle() or key in any_names() or not looks_spanish(key)

    def is_in_longer_name(self, own: Sequence[str]) -> bool:
        """Whether a word that is not among `own` goes on with it: `Pedro Gil`, `Cruz Roja`."""
        return self._goes_on(self.before, own) or self._goes_on(self.after, own)

    def _goes_on(self, side: list[Token], own: Sequence[str]) -> bool:
        links = 0
        while links < 2 and side[links].key in _LINKS and side[links].gap in (" ", "-"):
            links += 1
        token, beyond, is_before = side[links], side[links + 1], side is self.before
        if token.key in own or not self.may_be_name(token):
            return False
        if len(token.key) == 1:
            return is_before and not links and _is_initial(token, beyond)
        is_label = not is_before and beyond.gap.lstrip(" ").startswith(":")
        if is_label or not (token.gap in (" ", "-") or ("\n" in token.gap and self.runs_on(token))):
            return False
        if "\n" in token.gap:
            # The line may have ended there all the same.
            is_sure = token.key in any_names() and not is_ordinary(token.key)
            return is_sure and not (is_before and self.is_subject)
        if token.key in any_names():
            return not (links and is_ordinary(token.key) and not token.written.istitle())
        is_strange, is_one_word = not looks_spanish(token.key), len(words_of(self.written)) == 1
        if links:
            # `Rosa de Bengala`
            return not is_before and is_one_word and is_strange and token.written.istitle()
        if token.written.isupper() != self.written.isupper():
            return False
        is_first_word = is_before and _SENTENCE_END.search(beyond.gap)
        if token.gap == "-":
            return True
        if token.written.istitle() and not is_first_word:
            # Not `En Cardiología Ana refiere…`, nor `Ana Gil Buen estado`.
            return is_strange or (not self.is_subject if is_before else is_one_word)
        # Case tells nothing. Any verb may follow a name, but few words come right before one.
        return is_before and is_strange and len(token.key) > 2 and not self.is_subject


def _is_initial(letter: Token, earlier: Token) -> bool:
    """The `P.` of `con P. Gil`, but not the last word of `hepatitis B.`, nor the title `D.`"""
    may_open_name = earlier.key in grammar_words() or _SENTENCE_END.search(earlier.gap)
    is_short = letter.gap in (".", ". ") and letter.key != "d"
    return is_short and bool(may_open_name) and earlier.gap != "."
