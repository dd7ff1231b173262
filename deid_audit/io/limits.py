"""How large and how deep input may be. Each limit is far above real use."""

from deid_audit.core import InputError

MEGABYTE = 2**20
MOST_NOTE_CHARACTERS = 10_000_000
MOST_LINE_CHARACTERS = 100_000_000
# For what must be in memory at once, after unpacking. Files that stream may have any size.
MOST_WHOLE_BYTES = 1024 * MEGABYTE
MOST_LEVELS = 100


def too_large(shown: str, limit: int) -> InputError:
    return InputError(f"{shown}: is larger than the limit of {limit / MEGABYTE:,.0f} MB")


def too_deep(shown: str) -> InputError:
    return InputError(f"{shown}: nested too deeply; the limit is {MOST_LEVELS} levels")


def check_size(size: int, shown: str) -> None:
    if size > MOST_WHOLE_BYTES:
        raise too_large(shown, MOST_WHOLE_BYTES)


def check_note_length(text: str, shown: str) -> None:
    if len(text) > MOST_NOTE_CHARACTERS:
        raise InputError(f"{shown} is longer than the limit of {MOST_NOTE_CHARACTERS:,} characters")


def check_nesting(value: object, shown: str) -> None:
    """Refuse lists and mappings, as JSON and TOML give them, that are nested too deeply."""
    level = [value]
    for _ in range(MOST_LEVELS + 1):
        containers = [each for each in level if isinstance(each, list | dict)]
        if not containers:
            return
        level = [
            inner
            for each in containers
            for inner in (each.values() if isinstance(each, dict) else each)
        ]
    raise too_deep(shown)
