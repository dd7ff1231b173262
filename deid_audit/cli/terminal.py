"""Printing lines. Users' text stays text: it is never obeyed as escape codes."""

import re
import sys

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters are shown, not obeyed, and so is what the terminal cannot encode."""
    shown = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    encoding = sys.stdout.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        shown = shown.replace("−", "-").replace("–", "-").replace("∞", "inf")
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def print_line(text: str) -> None:
    """Unwrapped, so that a path can be copied."""
    print(printable(text))


def print_problem(kind: str, message: str) -> None:
    print(f"{kind}: {printable(message)}", file=sys.stderr)
