"""Notices as JSON and back, and from English text, which files of format 1 and programs give.

That text is matched against the catalogue's English, so a test holds a sample of every warning of
format 1. To reword one, give the new wording a new code and leave the old entry for these files.
"""

import re
from functools import cache, lru_cache
from string import Formatter
from typing import Any

from deid_audit.core.notices import VERBATIM, Notice, Value, catalogue

_NUMBER = r"\d[\d,]{0,20}"
_PATTERNS = {"": ".+?", "list": ".+?", "notice": ".+", ",": _NUMBER, "d": _NUMBER}
_COUNT = _NUMBER + " [a-z ]+?"
# These would fit text that is no warning of ours, and have it translated by half.
_ONLY_IN_LISTS = ("and_more", "name_with_times")
_CUT_LIST = re.compile(f"(.+) and ({_NUMBER}) more", re.DOTALL)


def notice_to_json(notice: Notice) -> dict[str, Any]:
    return {"code": notice.code, "values": {name: _to_json(each) for name, each in notice.values}}


def notice_from_json(stored: str | dict[str, Any]) -> Notice:
    """Read what `notice_to_json` wrote, or a warning's English text.

    Raises `ValueError` for a notice that this release cannot word.
    """
    if isinstance(stored, str):
        return notice_from_text(stored)
    try:
        notice = Notice(stored["code"], **{k: _from_json(v) for k, v in stored["values"].items()})
        str(notice)
    except (KeyError, TypeError, AttributeError):
        raise ValueError("not a known notice") from None
    return notice


def notice_from_text(text: str) -> Notice:
    """Find the notice that reads as `text`, or else make one that repeats it."""
    return _recognized(text) or Notice(VERBATIM, text=text)


def _to_json(value: Value) -> Any:
    if isinstance(value, tuple):
        return list(map(_to_json, value))
    return notice_to_json(value) if isinstance(value, Notice) else value


def _from_json(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_from_json, value))
    return notice_from_json(value) if isinstance(value, dict) else value


# Parts nest, so a long unknown text would be tried in exponentially many ways.
@lru_cache(maxsize=4096)
def _recognized(text: str) -> Notice | None:
    """The notice that reads as `text`. None if any part of it is unknown."""
    for code, pattern, specs in _patterns():
        if match := pattern.fullmatch(text):
            values = {name: _parsed(part, specs[name]) for name, part in match.groupdict().items()}
            if None not in values.values() and str(notice := Notice(code, **values)) == text:
                return notice
    return None


def _parsed(text: str, spec: str) -> "Value | None":
    match spec:
        case "":
            return text
        case "notice":
            return _recognized(text)
        case "list" if cut := _CUT_LIST.fullmatch(text):
            return Notice("and_more", items=_parsed(cut[1], "list"), n=_parsed(cut[2], ","))
        case "list":
            # The one phrase that may end a list.
            withheld = Notice("labels_withheld")
            names, found, _ = f", {text}".partition(f", {withheld}")
            return (*names.split(", ")[1:], *([withheld] if found else []))
    return int(text.partition(" ")[0].replace(",", ""))


@cache
def _patterns() -> list[tuple[str, re.Pattern[str], dict[str, str]]]:
    """Each code's pattern and what its values hold. The wordiest first, as others fit its parts."""
    wordings = {
        code: list(Formatter().parse(english))
        for code, entry in catalogue().items()
        if isinstance(english := entry["en"], str) and code not in _ONLY_IN_LISTS
    }
    patterns = []
    for code in sorted(wordings, key=lambda code: -sum(len(part[0]) for part in wordings[code])):
        pattern, specs = "", {}
        for words, name, spec, _ in wordings[code]:
            pattern += re.escape(words)
            if name in specs:
                pattern += f"(?P={name})"
            elif name:
                specs[name] = spec or ""
                pattern += f"(?P<{name}>{_PATTERNS.get(specs[name], _COUNT)})"
        patterns.append((code, re.compile(pattern, re.DOTALL), specs))
    return patterns
