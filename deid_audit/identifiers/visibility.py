"""Whether an identifier is visible: any part of it stays, but for signs and function words."""

import re
from collections.abc import Iterable

from deid_audit.core import Span, folded
from deid_audit.identifiers.labels import Kinds
from deid_audit.identifiers.words import LEADING_TITLE, TITLES

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_TITLE = re.compile(rf"(?i){TITLES}|sr[ae]s|dr[ae]s|prof|profa|profesora?|mrs?")
_SPANISH = """a al con de del desde e el en entre hasta i la las los o para por sin u un una y"""
# Articles and prepositions of other languages. With a capital, `Do` and `Le` are surnames.
_FOREIGN = "d da das dels den der des di do dos du l le les lo van von"
_FUNCTION_WORDS = frozenset(_SPANISH.split()) | {"da", "von"}
_IN_LOWER_CASE = frozenset(_FOREIGN.split()) - _FUNCTION_WORDS
# Those that join the parts of a name. With a capital, `Sin` and `Un` are parts themselves.
_IN_NAMES = frozenset("al da de del dos el la las los von".split())  # noqa: SIM905
_NAMES = ("patient_name", "relative_name")
# `un año` and `dos de mayo` count something.
_NUMBERS = frozenset({"un", "una", "dos"})
# Each letter of a code is a part of it, as in `Y-1234567`.
_CODES = ("id_number", "contact")


class Visibility:
    """What an anonymizer leaves of the identifiers in one text."""

    def __init__(self, text: str, hidden: Iterable[Span], kinds: Kinds) -> None:
        self._text, self._kinds = text, kinds
        self._is_hidden = bytearray(len(text))
        for span in hidden:
            self._is_hidden[span.start : span.end] = b"\1" * (span.end - span.start)

    def kind_left(self, span: Span) -> str | None:
        """The kind of what stays visible of a gold span, or None if nothing does."""
        if not self._stays(span.start, span.end):
            return None
        kind = self._kinds.of(span.label, self._text[span.start : span.end])
        words = list(_WORD.finditer(self._text, span.start, span.end))
        left = [
            word
            for word in words
            if self._stays(*word.span())
            and (kind in _CODES or not self._is_function_word(word, words, kind))
        ]
        if not left:
            return None
        if kind == "relative_name" and (left[0] is words[0] or left[0][0].islower()):
            # `madre X` names nobody, though `madre Nuria` did.
            return self._kinds.of(span.label, " ".join(word[0] for word in left))
        return kind

    def _stays(self, start: int, end: int) -> bool:
        return self._is_hidden.find(0, start, end) >= 0

    def _is_function_word(self, word: re.Match[str], words: list[re.Match[str]], kind: str) -> bool:
        written, plain = word[0], folded(word[0])
        if (plain in _NUMBERS and kind in ("age", "date")) or (plain, kind) == ("dos", "kinship"):
            return False
        if word is words[-1]:
            # It leads to nothing, so it is the name itself, unless the span ends a word late.
            return written in _FUNCTION_WORDS and not words[0][0].islower() and len(words) > 1
        if _TITLE.fullmatch(written) or self._opens_with_title(word, words):
            return True
        if len(plain) == 1 and written.isupper():
            # An initial, unless it joins two words in capitals: `ORTEGA Y GASSET`.
            before, after = self._text[word.start() - 1], self._text[word.end()]
            is_joining = word is not words[0] and before == after == " "
            return plain in ("y", "i") and is_joining and words[-1][0].isupper()
        if len(plain) == 1 and self._text[word.end()] == ".":
            return False
        # Where a whole name is in lower case, `do` or `le` at its start is the surname.
        if kind in _NAMES and (not written.islower() or self._opens_uncased(word, words)):
            return plain in _IN_NAMES
        return plain in _FUNCTION_WORDS or written in _IN_LOWER_CASE

    def _opens_uncased(self, word: re.Match[str], words: list[re.Match[str]]) -> bool:
        return word is words[0] and self._text[word.start() : words[-1].end()].islower()

    def _opens_with_title(self, word: re.Match[str], words: list[re.Match[str]]) -> bool:
        title = LEADING_TITLE.match(self._text, words[0].start(), words[-1].end())
        return title is not None and word.end() <= title.end()
