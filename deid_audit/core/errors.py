"""Errors and warnings. They give file, line, note id and offsets, and never quote a note."""

from collections.abc import Collection, Iterable


class DeidAuditError(Exception):
    """Base of every error that deid-audit raises on purpose."""


class InputError(DeidAuditError, ValueError):
    """A file or a setting cannot be used. Exit status 2."""


class AnonymizerError(DeidAuditError):
    """An anonymizer failed or returned something unusable. Exit status 3."""


class AuditWarning(UserWarning):
    """The work went on, but the reader of its result should know this."""

    # The `Notice` that it words, if it is one of ours.
    notice: object = None


def listing(items: Iterable[str], most: int = 20) -> str:
    """Join names with commas. Past `most`, say how many more there are."""
    names = list(items)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in `1 note` and `1,200 notes`."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def check_choice(flag: str, value: str | None, choices: Collection[str]) -> None:
    """Refuse a value that is given and is none of the `choices`."""
    if value is not None and value not in choices:
        raise InputError(f"{flag} {value}: give {' or '.join(choices)}")
