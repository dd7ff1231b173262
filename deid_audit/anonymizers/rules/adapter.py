"""Checked identity numbers, plates, phones, addresses on the net and dates, put together."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version

from deid_audit.anonymizers.base import LiveAdapter
from deid_audit.anonymizers.rules.dates import dates
from deid_audit.anonymizers.rules.numbers import identity_numbers, labelled_numbers, phones
from deid_audit.core import Span
from deid_audit.repair import repair

# Typographic spaces and hyphens. Each stands for one character, so offsets stay.
_OTHER_SPACE, _OTHER_HYPHEN = re.compile("[\xa0\u2007\u2009\u202f]"), re.compile("[‐‑‒–−]")

_LETTER = r"\w\u0300-\u036f"
_AT = r"(?: ?@ ?| ?[(\[{](?:at|arroba)[)\]}] ?| arroba )"
_DOT = r"(?:\.| ?[(\[](?:dot|punto|\.)[)\]] ?| punto | ?\. ?(?=(?-i:com|es|org|net|cat|eus)\b))"
_DOMAIN = re.compile(
    rf"(?=[ @(\[{{][@(\[{{a]|@){_AT}(?:[{_LETTER}-]+{_DOT})+[^\W\d_]{{2,}}", re.IGNORECASE
)
# Read backwards from the `@`. A space after a dot counts if an address is announced before it.
_MAILBOX_REVERSED = re.compile(
    rf"[{_LETTER}.+%-]+(?: otnup [{_LETTER}-]+"
    r"|(?<=[a-z]) \. ?[a-zñáéíóú]+(?= ?[:<(]| (?:a|se|oerroc|liame?)\b))*"
)
_LONGEST_MAILBOX = 320
_URL = re.compile(r"""\b(?:https?://|www\.)[^\s<>"]*[^\s<>".,;:!?)\]']""", re.IGNORECASE)


def find_patterns(text: str) -> list[Span]:
    """Find the identifiers, in reading order. Of two that overlap, the better checked stays."""
    text = _OTHER_HYPHEN.sub("-", _OTHER_SPACE.sub(" ", text))
    taken = bytearray(len(text))
    spans = []

    def take(found: Iterable[Span]) -> None:
        for span in found:
            if not any(taken[span.start : span.end]) or span.label in ("EMAIL", "URL"):
                taken[span.start : span.end] = b"\1" * (span.end - span.start)
                spans.append(span)

    take(identity_numbers(text))
    take(_emails(text))
    take(Span(*match.span(), "URL") for match in _URL.finditer(text))
    take(dates(text))
    take(labelled_numbers(text))
    take(phones(text, taken))
    return sorted(spans)


def _emails(text: str) -> Iterator[Span]:
    if not any(map(text.lower().__contains__, ("@", "at)", "at]", "at}", "arroba"))):
        return
    for domain in _DOMAIN.finditer(text):
        start, end = domain.span()
        if mailbox := _MAILBOX_REVERSED.match(text[max(start - _LONGEST_MAILBOX, 0) : start][::-1]):
            yield Span(start - mailbox.end(), end, "EMAIL")


class Rules(LiveAdapter):
    def __init__(self) -> None:
        packages = ("deid-audit", "python-stdnum", "phonenumbers")
        super().__init__("rules", "rules", ", ".join(f"{p} {version(p)}" for p in packages))

    def _find(self, texts: Sequence[str]) -> Iterable[list[Span]]:
        return (copy.spans_back(find_patterns(copy.text)) for copy in map(repair, texts))
