"""Patients whose notes say by themselves what leaks: `hide` leaves the words that end in `x`."""

import re

from tests.support.markup import note


def hide(text):
    return [word.span() for word in re.finditer(r"\b[A-Z0-9]\w*(?<!x)\b", text)]


def patients(prefix, size, leaking=0, **attributes):
    """One note each. The first `leaking` keep their surname."""
    return [
        note(
            f"vino [NAME Ana Ruiz{'x' * (number < leaking)}] de [CITY Lugo] el [DATE 3 de Mayo].",
            f"{prefix}{number}",
            **attributes,
        )
        for number in range(size)
    ]
