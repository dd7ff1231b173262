"""Known values that a note repeats word for word: an e-mail address, a town, an occupation."""

import re
from collections.abc import Iterator

from deid_audit.identifiers.known.folding import FoldedNote, Stretch, fold, occurrences, tokens_of
from deid_audit.identifiers.known.vocabulary import is_ordinary
from deid_audit.identifiers.words import PARTICLES

_EMAIL = re.compile(r"[^\s;,<>()/:@]{1,64}@[^\s;,<>()/@]{1,255}")
_AT = re.compile(r"\s?(?:@|[(\[]?(?:arroba|at)[)\]]?)\s?")
_GOES_ON = re.compile(r"[.-]?[^\W_]")
_BETWEEN = re.compile(r"[\W_]{1,4}(?:(?:del?|la|las|los|el|y|i)\s){0,2}|")


def find_emails(note: FoldedNote, value: str) -> Iterator[Stretch]:
    low = note.low
    for address in _EMAIL.findall(re.sub(r" ?@ ?", "@", fold(value))):
        mailbox, domain = address.rstrip(".").split("@")
        for start in occurrences(low, mailbox):
            sign = _AT.match(low, start + len(mailbox))
            is_inside = re.search(r"\w\Z|[^\W_][.+-]\Z", low[max(start - 2, 0) : start])
            if sign and low.startswith(domain, sign.end()):
                end = sign.end() + len(domain)
                is_labelled = low.endswith(("mail.", "mail-", "correo."), 0, start)
                goes_on = _GOES_ON.match(low, end) and not note.cased[end + 1 : end + 2].isupper()
                if (is_labelled or not is_inside) and not goes_on:
                    yield start, end


def find_phrase(note: FoldedNote, value: str, *, is_proper: bool) -> Iterator[Stretch]:
    """Find a value's words in order, in any case and with any signs or particles between them.

    A proper name that is also a word (`Granada`) needs its capital. Any other value is found in
    either gender (`viudo`, `viuda`).
    """
    words = [
        word
        for word in tokens_of(re.sub(r"(?i)[/(]as?\)?(?!\w)", "", value))
        if word not in PARTICLES
    ]
    if sum(map(len, words)) < 3:
        return
    forms = [(word,) if is_proper else _genders(word) for word in words]
    needs_capital = is_proper and len(words) == 1 and is_ordinary(words[0])
    low = note.low
    for first in forms[0]:
        for start in note.places_of(first) if first.isalpha() else occurrences(low, first):
            end = start + len(first) if not low[start - 1 : start].isalnum() else 0
            for options in forms[1:]:
                between = _BETWEEN.match(low, end) if end else None
                at = between.end() if between else 0
                end = max((at + len(o) for o in options if at and low.startswith(o, at)), default=0)
            is_whole = end and not low[end : end + 1].isalnum()
            if is_whole and not (needs_capital and note.cased[start].islower()):
                yield start, end


def _genders(word: str) -> tuple[str, ...]:
    if len(word) < 4 or not word.isalpha():
        return (word,)
    stem = word[:-1] if word[-1] in "oa" else word
    masculine = stem if stem.endswith(("or", "es", "ol", "an")) else f"{stem}o"
    return tuple(dict.fromkeys((word, masculine, f"{stem}a")))
