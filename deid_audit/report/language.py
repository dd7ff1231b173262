"""The language of the page being written.

Messages are written in English, in the code and the templates. `locale/LANG/*.po` translates them,
and a test fails for any message that lacks its translation. Warnings are worded in
`core/notices.toml`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from pathlib import Path

from deid_audit.core import InputError

ENGLISH, SPANISH = "en", "es"
LANGUAGES = (ENGLISH, SPANISH)

_LOCALE = Path(__file__).parent / "locale"
_DECIMAL_COMMA = str.maketrans(",.", ".,")
_language = ContextVar("language", default=ENGLISH)


def check_language(lang: str) -> str:
    if lang not in LANGUAGES:
        raise InputError(f"--lang {lang}: give {' or '.join(LANGUAGES)}")
    return lang


@contextmanager
def use_language(lang: str) -> Iterator[None]:
    """Inside, messages and numbers come out in `lang`."""
    token = _language.set(check_language(lang))
    try:
        yield
    finally:
        _language.reset(token)


def language() -> str:
    return _language.get()


def entries(lang: str, file_name: str) -> dict[str, str]:
    from babel.messages.pofile import read_po

    with (_LOCALE / lang / file_name).open(encoding="utf-8") as lines:
        found = read_po(lines, abort_invalid=True)
    return {str(entry.id): str(entry.string) for entry in found if entry.id}


@cache
def catalogue(lang: str) -> dict[str, str]:
    translations: dict[str, str] = {}
    for file in sorted((_LOCALE / lang).glob("*.po")):
        translations |= entries(lang, file.name)
    return translations


def message(english: str) -> str:
    """Marks a constant for translation; `say` translates it when it is used."""
    return " ".join(english.split())


def say(english: str, /, **values: object) -> str:
    """Users' text goes in `values`, never in `english`. An integer gets its separators."""
    key = message(english)
    shown = {name: count(each) if type(each) is int else each for name, each in values.items()}
    return catalogue(language()).get(key, key).format(**shown)


def plural(n: int, one: str, many: str, /, **values: object) -> str:
    """Either message may use `{n}`."""
    return say(one if n == 1 else many, n=int(n), **values)


def localized(number: str) -> str:
    """A number written the English way, with the separators of the page's language."""
    return number.translate(_DECIMAL_COMMA) if language() == SPANISH else number


def count(number: int) -> str:
    return localized(f"{number:,}")


def day(iso_date: str) -> str:
    from babel.dates import format_date

    return format_date(
        date.fromisoformat(iso_date), "long", "en_GB" if language() == ENGLISH else language()
    )


def listed(items: Iterable[str], most: int = 20, separator: str = ", ") -> str:
    names = list(items)
    shown = separator.join(names[:most])
    if len(names) <= most:
        return shown
    return say("{items} and {n} more", items=shown, n=len(names) - most)


def joined(items: Iterable[str], most: int = 4) -> str:
    """Like `listed`, for the middle of a sentence: "a, b and c"."""
    *first, last = names = list(items)
    if not first or len(names) > most:
        return listed(names, most)
    return say("{items} and {last}", items=", ".join(first), last=last)


def shortened(text: str, most: int) -> str:
    """Cut the middle of a long text, since names that begin alike differ at their end."""
    return text if len(text) <= most else f"{text[: most * 3 // 5]}…{text[-(most * 2 // 5 - 1) :]}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
