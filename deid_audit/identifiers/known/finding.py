"""Look for a patient's known identifiers in one note."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain

from deid_audit.core import InputError, Span, without_overlaps
from deid_audit.identifiers.known.addresses import find_addresses, find_postcode
from deid_audit.identifiers.known.dates import find_date
from deid_audit.identifiers.known.folding import FoldedNote, Stretch, tokens_of
from deid_audit.identifiers.known.lost_letters import with_lost_letters
from deid_audit.identifiers.known.names import find_names
from deid_audit.identifiers.known.numbers import find_number, find_phone
from deid_audit.identifiers.known.phrases import find_emails, find_phrase
from deid_audit.identifiers.known.spellings import Person
from deid_audit.identifiers.known.vocabulary import entries
from deid_audit.identifiers.labels import TIERS
from deid_audit.repair import repair

# An age changes from note to note, and the words for sex and kinship are said of anyone.
KNOWN_KINDS = tuple(kind for kind in TIERS if kind not in ("age", "sex", "kinship"))
_NAME_KINDS = ("patient_name", "relative_name", "staff")


@dataclass(frozen=True, slots=True)
class KnownIdentifier:
    """A value that the register holds of a patient. Its repr shows only the kind.

    Args:
        kind: One of `KNOWN_KINDS`. A birth date is a `date`.
        value: As the register has it; a date in ISO form.

    Raises:
        InputError: That kind cannot be looked for.
    """

    kind: str
    value: str = field(repr=False)

    def __post_init__(self) -> None:
        if self.kind not in KNOWN_KINDS:
            raise InputError(f"a known identifier's kind is one of: {', '.join(KNOWN_KINDS)}")


def find_known(text: str, known: Sequence[KnownIdentifier]) -> list[Span]:
    """Find where a note mentions the identifiers that are known of its patient.

    It sees through an export's damage to the note or to the values. Damage falls on accents, so it
    would otherwise fake a gap between groups.

    Args:
        text: The note, exactly as stored.
        known: The register's values. Those of one kind of name are parts of one name.

    Returns:
        Spans in order, labelled by kind. None overlaps another.
    """
    values: dict[str, list[str]] = {}
    for each in known:
        value = repair(each.value).text
        if (tokens := tuple(tokens_of(value))) and tokens not in entries("blanks"):
            values.setdefault(each.kind, []).append(value)
    if not values or not text:
        return []
    # The stored text too, since the repair may guess a letter wrongly.
    found = _find(with_lost_letters(text, chain(*values.values())), values)
    copy = repair(text)
    if not copy.layers:
        return found
    return without_overlaps(sorted([*found, *copy.spans_back(_find(copy.text, values))]))


def _find(text: str, values: Mapping[str, list[str]]) -> list[Span]:
    """The mentions of the values, which are given by kind."""
    note = FoldedNote(text)
    found = [
        (*stretch, kind)
        for kind in _NAME_KINDS
        for person in _people(kind, values.get(kind, []))
        for stretch in find_names(note, person)
    ]
    name_edges = {place for start, end, _ in found for place in (start, end)}
    for kind, of_kind in values.items():
        if kind == "address":
            found += ((*stretch, kind) for stretch in find_addresses(note, of_kind))
        else:
            found += ((*s, kind) for v in of_kind for s in _find_value(note, kind, v, name_edges))
    return [note.span(*each) for each in _keep_longest(found, len(note.low))]


def _people(kind: str, values: list[str]) -> list[Person]:
    """The values of a kind are parts of one name, but for several whole names of other people."""
    if kind != "patient_name" and all(" " in value.strip() for value in values):
        return [Person(kind, [value]) for value in values]
    return [Person(kind, values)] if values else []


def _find_value(note: FoldedNote, kind: str, value: str, name_edges: Set[int]) -> Iterator[Stretch]:
    if kind == "date":
        yield from find_date(note, value)
    elif kind == "id_number" or (kind == "staff" and any(map(str.isdigit, value))):
        yield from find_number(note, value, name_edges)
    elif kind == "contact" and "@" in value:
        yield from find_emails(note, value)
        yield from find_phone(note, " ".join(part for part in value.split() if "@" not in part))
    elif kind == "contact" and sum(map(str.isdigit, value)) > 5:
        yield from find_phone(note, value)
    elif kind == "place" and value.strip().isdigit():
        yield from find_postcode(note, value.strip().zfill(5))
    elif kind not in _NAME_KINDS:
        yield from find_phrase(note, value, is_proper=kind not in ("occupation", "trait"))


def _keep_longest(found: list[tuple[int, int, str]], size: int) -> list[tuple[int, int, str]]:
    """Of stretches that overlap keep the longest, and of two alike the graver kind."""
    taken, kept = bytearray(size), []
    for start, end, kind in sorted(found, key=lambda f: (f[0] - f[1], KNOWN_KINDS.index(f[2]))):
        if 1 not in taken[start:end]:
            taken[start:end] = b"\1" * (end - start)
            kept.append((start, end, kind))
    return sorted(kept)
