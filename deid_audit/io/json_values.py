"""JSON within limits, whether a file holds one value, a list of them or several in a row."""

import json
import re
from collections.abc import Iterator

from deid_audit.core import InputError
from deid_audit.io.limits import MOST_LEVELS, check_nesting, too_deep

_GAP = re.compile(r"[\s\ufeff]*")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """JSON would keep only the last `spans` of two, and lose the others without a word."""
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
