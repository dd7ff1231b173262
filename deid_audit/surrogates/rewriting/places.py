"""Towns of the same country, and streets and hospitals with other namesakes."""

import re
from functools import cache
from random import Random

from deid_audit.core import folded
from deid_audit.identifiers import WORD, Mention, MentionKind, cased_like, read_country
from deid_audit.surrogates import places
from deid_audit.surrogates.lists import faker_list, own_list, read_lists
from deid_audit.surrogates.names import name_pool
from deid_audit.surrogates.rewriting.names import is_listed
from deid_audit.surrogates.rewriting.sources import Source

# Faker's lists of the places in a country. In any other country, a town stays as it is.
_PLACES = {
    "España": ("es_ES", "states"),
    "México": ("es_MX", "states"),
    "Argentina": ("es_AR", "municipalities"),
    "Chile": ("es_CL", "communes"),
    "Colombia": ("es_CO", "municipalities"),
}
_GENERIC_LISTS = ("flat", "house", "grid", "trade")


class Places:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._towns: dict[str, str] = {}
        self._namesakes: dict[str, str] = {}

    def town(self, source: Source, mention: Mention) -> str:
        return self._town(mention.text, _country_near(source, mention))

    def named(self, source: Source, mention: Mention) -> str:
        """Rename a street or a body. `Hospital General de Soria` stays a `Hospital General de`."""
        country = _country_near(source, mention)

        def renamed(word: re.Match[str]) -> str:
            old, spelling = word[0], folded(word[0])
            is_lower = old.islower() and not mention.text.islower()
            if len(spelling) <= 3 or is_lower or spelling in _generic_words():
                return old
            if spelling in _known_towns():
                return self._town(old, country)
            if mention.kind is MentionKind.ORGANISATION and not is_listed(spelling):
                return old
            surname = self._rng.choice(name_pool("spanish").surnames)
            return cased_like(old, self._namesakes.setdefault(spelling, surname))

        return WORD.sub(renamed, mention.text)

    def _town(self, old: str, country: str | None) -> str:
        if country is None:
            new = places.town(self._rng)
        else:
            listed = faker_list("address", *_PLACES[country]) if country in _PLACES else ()
            new = self._rng.choice([name for name in listed if "," not in name] or [old])
        return cased_like(old, self._towns.setdefault(folded(old), new))


def _country_near(source: Source, mention: Mention) -> str | None:
    """The country named nearest: the patient may live in one, and the doctor sign in another."""
    named = [each for each in source.gold if each.kind is MentionKind.COUNTRY]
    nearest = min(named, key=lambda each: abs(each.span.start - mention.span.start), default=None)
    country = nearest.text if nearest else source.country
    return country and (read_country(country) or country)


@cache
def _generic_words() -> frozenset[str]:
    """The words that say what kind of place it is."""
    names = read_lists("deid_audit.surrogates", "places")
    lists = [name for name in names if name.endswith("_kind") or name in _GENERIC_LISTS]
    entries = " ".join(entry for name in lists for entry in own_list("places", name))
    return frozenset(WORD.findall(folded(entries))) | {"santa", "santo", "virgen", "doctor"}


@cache
def _known_towns() -> frozenset[str]:
    return frozenset(map(folded, places.known_towns()))
