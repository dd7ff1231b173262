"""XML within limits: no DTD, no entities, and no deep nesting."""

import io
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from deid_audit.core import InputError
from deid_audit.io.limits import MOST_LEVELS, too_deep
from deid_audit.io.text import BOM


def parse_xml(text: str, origin: str) -> Element:
    stream = io.StringIO(text.removeprefix(BOM).lstrip(), newline="")
    depth = 0
    try:
        for event, element in iterparse(stream, ("start", "end"), forbid_dtd=True):
            depth += 1 if event == "start" else -1
            if depth > MOST_LEVELS:
                raise too_deep(origin)
            root: Element = element
    except DefusedXmlException:
        raise InputError(f"{origin}: XML with a DTD or entities is refused; remove them") from None
    except ParseError as error:
        line, column = error.position
        raise InputError(f"{origin}, line {line}: not well-formed XML at column {column}") from None
    return root
