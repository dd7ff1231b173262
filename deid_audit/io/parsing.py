"""Parsing JSON and XML within limits: no repeated keys, DTD, entities or deep nesting."""

import io
import json
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from deid_audit.core import InputError
from deid_audit.io.limits import MOST_LEVELS, check_nesting, too_deep
from deid_audit.io.text import BOM

_GAP = re.compile(r"[\s\ufeff]*")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Refuse a repeated key: JSON would keep the last `spans` of two, and lose the other."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise KeyError
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def parse_json(text: str, origin: str) -> object:
    values = list(parse_json_values(text, origin))
    if len(values) != 1:
        raise InputError(f"{origin}: not valid JSON; expected one whole value")
    return values[0]


def parse_json_values(text: str, origin: str) -> Iterator[object]:
    """Parse each of the values that stand in a row, with or without line ends between them."""
    may_be_deep = text.count("[") + text.count("{") > MOST_LEVELS
    position = 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            line = f", line {error.lineno}" if "\n" in text else ""
            cause = error.msg.removesuffix(" at")
            raise InputError(
                f"{origin}{line}: not valid JSON at column {error.colno} ({cause})"
            ) from None
        except KeyError:
            raise InputError(f"{origin}: an object gives the same key twice") from None
        except RecursionError:
            raise too_deep(origin) from None
        except ValueError:
            raise InputError(f"{origin}: a number is too long") from None
        if may_be_deep:
            check_nesting(value, origin)
        yield value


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
