"""Countries as notes and tables write them."""

from functools import cache

from deid_audit.core import folded

_OTHER_SPELLINGS = {
    "usa": "US",
    "eeuu": "US",
    "eua": "US",
    "estadosunidosdeamerica": "US",
    "uk": "GB",
    "england": "GB",
    "inglaterra": "GB",
    "granbretana": "GB",
    "mejico": "MX",
    "republicaargentina": "AR",
    "holanda": "NL",
    "costademarfil": "CI",
}


def read_country(text: str) -> str | None:
    """A country's Spanish name. Any other text gives None, since group names reach the report."""
    return _countries().get(_letters(text))


def stated_country(value: str) -> str | None:
    """A country's Spanish name, also from an ISO 3166 code or a neighbouring language."""
    key = value.zfill(3) if value.isdecimal() else _letters(value)
    if key != value.zfill(3) and any(map(str.isdigit, value)):
        return None
    return read_country(value) or _codes_and_other_names().get(key)


def is_country_code(value: str) -> bool:
    """Whether it is as short as a code, be it a country's or not."""
    return len(_letters(value)) <= 3


@cache
def _codes_and_other_names() -> dict[str, str]:
    import pycountry
    from babel import Locale

    spanish, *others = (Locale(each).territories for each in ("es", "ca", "gl", "eu", "pt", "fr"))
    found = {}
    for country in pycountry.countries:
        code = country.alpha_2
        spellings = [*(names.get(code, code) for names in others), country.name, country.alpha_3]
        for key in (*map(_letters, spellings), code.lower(), country.numeric):
            found[key] = str(spanish[code])
    return found


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, folded(text)))


@cache
def _countries() -> dict[str, str]:
    from babel import Locale

    english, spanish = (
        {str(code): str(name) for code, name in Locale(language).territories.items()}
        for language in ("en", "es")
    )
    # Numeric codes are continents, and these are unions or placeholders.
    codes = {code for code in spanish if code.isalpha()} - {"EU", "EZ", "UN", "QO", "ZZ"}
    by_spelling = {
        _letters(names[code]): code
        for names in (english, spanish)
        for code in sorted(codes)
        if code in names
    }
    return {name: spanish[code] for name, code in (by_spelling | _OTHER_SPELLINGS).items()}
