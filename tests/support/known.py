"""Notes in which `«` and `»` mark what the matcher should find."""

from deid_audit.identifiers import KnownIdentifier, find_known


def as_found(marked, kind, *values):
    """The note again, marked where the values are found."""
    text = marked.replace("«", "").replace("»", "")
    for span in reversed(find_known(text, [KnownIdentifier(kind, value) for value in values])):
        assert span.label == kind
        text = f"{text[: span.start]}«{text[span.start : span.end]}»{text[span.end :]}"
    return text
