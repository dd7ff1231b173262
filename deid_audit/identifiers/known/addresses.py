"""A known street address, with its type abbreviated and its number and floor written otherwise."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from deid_audit.identifiers.known.folding import FoldedNote, Stretch, Token, occurrences, tokens_of
from deid_audit.identifiers.known.numbers import is_measure
from deid_audit.identifiers.known.phrases import find_phrase
from deid_audit.identifiers.known.spellings import is_contraction, slips_of
from deid_audit.identifiers.known.vocabulary import heads, is_ordinary, listed
from deid_audit.identifiers.words import PARTICLES

_LINKS = PARTICLES | {"d", "l"}
_BEFORE_NUMBER = frozenset({"s", "n", "no", "num", "numero", "nro", "km"})
_HOME = frozenset({"domicilio", "direccion", "vive", "reside", "domiciliado", "domiciliada"})
_WITHIN = re.compile(r"[ ,.°/#(\n'-]{0,4}")
_MOST_TOKENS, _SHORTEST_WITH_SLIP = 24, 6


class _Address(NamedTuple):
    street_type: str | None
    name: list[str]
    number: str | None
    # Floor, door, postcode and town.
    rest: list[str]


def find_addresses(note: FoldedNote, values: Sequence[str]) -> Iterator[Stretch]:
    """Find the street, after its type or before its number, with as much of the rest as follows."""
    for tokens in _joined(values):
        if not (address := _parsed(tokens)):
            # `Calle 85 #12` has no name to look for.
            if len(tokens) > 1 and tokens[0] in heads("street_types"):
                yield from find_phrase(note, " ".join(tokens), is_proper=True)
            continue
        # The last word of some length, since the first ones are often abbreviated.
        seed = max(reversed(address.name), key=lambda word: (word.isalpha(), min(len(word), 4)))
        slips = slips_of(seed, note.words_like(seed)) if len(seed) >= _SHORTEST_WITH_SLIP else []
        for spelling in (seed, *slips):
            for start in note.places_of(spelling):
                name = _street_name(note, address, seed, start, start + len(spelling))
                if found := _with_type_or_number(note, address, *name):
                    yield found[0], _end_of_rest(note, address, found[1])
        for part in address.rest:
            if 3 < len(part) < 6 and part.isdigit():
                yield from find_postcode(note, part.zfill(5))


def find_postcode(note: FoldedNote, code: str) -> Iterator[Stretch]:
    """Find a postcode where it follows `CP` or stands before a town's name."""
    for start in occurrences(note.low, code):
        before, after = note.before(start), note.after(start + len(code))
        is_labelled = before[0].key in ("cp", "p", "postal")
        is_before_town = after[0].written.istitle() and after[0].gap in (" ", ", ", " - ", " (")
        is_whole = after[0].gap and not note.low[start - 1 : start].isdigit()
        if is_whole and (is_labelled or is_before_town) and not is_measure(before, after):
            yield start, start + len(code)


def _joined(values: Sequence[str]) -> list[list[str]]:
    """The tokens of each address, whose type, name, number and floor may have a column each."""
    addresses: list[list[str]] = []
    for value in values:
        tokens = tokens_of(value)[:_MOST_TOKENS]
        words = {token for token in tokens if len(token) > 2 and token.isalpha()}
        follows_type = addresses and " ".join(addresses[-1]) in heads("street_types")
        if follows_type or (addresses and words <= listed("address_parts")):
            addresses[-1] += tokens
        elif tokens:
            addresses.append(tokens)
    return addresses


def _parsed(tokens: list[str]) -> _Address | None:
    street_type = heads("street_types").get(tokens[0]) if len(tokens) > 1 else None
    tokens = list(dropwhile(_LINKS.__contains__, tokens[bool(street_type) :]))
    # The name ends at a number or at `s/n`, but may start with one: `2 de Mayo`.
    ends = (at for at, t in enumerate(tokens) if at and (t.isdigit() or t in _BEFORE_NUMBER))
    end = next(ends, len(tokens))
    # A last `I` is no link: `Juan Carlos I`.
    name = [t for at, t in enumerate(tokens[:end]) if t not in _LINKS or (t, at) == ("i", end - 1)]
    rest = [token.lstrip("0") for token in tokens[end:]]
    number = next((token for token in rest if token.isdigit() and len(token) < 5), None)
    has_name = any(len(word) > 1 and word.isalpha() for word in name)
    return _Address(street_type, name, number, rest) if has_name else None


def _street_name(
    note: FoldedNote, address: _Address, seed: str, start: int, end: int
) -> tuple[int, int, bool]:
    """Grow from one word to as much of the street's name as is there, and say if that is all."""
    at = address.name.index(seed)
    earlier, later = address.name[:at], address.name[at + 1 :]
    while earlier and (token := _next_word(note.before(start), earlier[-1])):
        start, earlier = token.start, earlier[:-1]
    while later and (token := _next_word(note.after(end), later[0])):
        end, later = token.end, later[1:]
    return start, end, not (earlier or later)


def _next_word(side: Sequence[Token], word: str) -> Token | None:
    token = next((t for t in side[:3] if t.key == word or t.key not in _LINKS), side[0])
    short, long = sorted((token.key, word), key=len)
    is_word = (
        short in (long, long[0])
        or is_contraction(short, long, has_stop=True)
        or (len(long) >= _SHORTEST_WITH_SLIP and slips_of(long, {short}))
    )
    return token if is_word and _WITHIN.fullmatch(side[0].gap) else None


def _with_type_or_number(
    note: FoldedNote, address: _Address, start: int, end: int, is_complete: bool
) -> Stretch | None:
    """A street's name alone is a person's or a word. With another number it is another home."""
    before, after = note.before(start), note.after(end)
    number = after[after[0].key in _BEFORE_NUMBER]
    has_number = number.key.isdigit() and after[0].gap.strip(" ") in (
        "",
        ",",
        "#",
        "-",
        "\n",
        ",\n",
    )
    is_theirs = has_number and number.key.lstrip("0") == address.number

    previous = next((token for token in before[:3] if token.key not in _LINKS), before[0])
    is_word = len(previous.key) == 1 and previous.gap.isspace() and previous.written != "C"
    street_type = heads("street_types").get(previous.key)
    if street_type and len(previous.gap) < 4 and not is_word:
        following = after[0]
        goes_on = following.gap == " " and following.written.istitle() and not has_number
        is_other = (
            (has_number and address.number and "\n" not in number.gap)
            or (goes_on and following.key not in (*address.rest, *listed("headings")))
            or address.street_type not in (None, street_type)
        )
        return (previous.start, end) if is_theirs or (is_complete and not is_other) else None

    if previous.key in ("hospital", "clinica", "centro"):
        return None
    is_home = not _HOME.isdisjoint(token.key for token in before[:2])
    is_plain = len(address.name) > 1 or not is_ordinary(address.name[0])
    if is_theirs and not is_measure(before, note.after(number.end)):
        return (start, end) if is_complete and (is_plain or is_home) else None
    return (start, end) if is_complete and is_plain and is_home and not has_number else None


def _end_of_rest(note: FoldedNote, address: _Address, end: int) -> int:
    """Go on over the number, floor, door, postcode and town, as far as they are the register's."""
    place, left = end, Counter(address.rest)
    for _ in range(_MOST_TOKENS):
        token = note.after(place, 1)[0]
        if not token.key or not _WITHIN.fullmatch(token.gap):
            break
        # `… 2. A su llegada`
        is_word = len(token.key) < 3 and note.after(token.end, 1)[0].gap == " "
        if token.gap in (". ", ".\n") and place == end and token.key.isalpha() and is_word:
            break
        is_side = token.key[:2] in ("iz", "dc") and token.key in listed("address_parts")
        if token.key.lstrip("0") in left or is_side:
            left -= Counter([token.key.lstrip("0")])
            end = token.end
        elif token.key not in listed("address_parts") and token.key not in _LINKS:
            break
        place = token.end
    return end
