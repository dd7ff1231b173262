"""Each note's group under an attribute or an intersection, and where that came from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, ClassVar, Literal

from pydantic import field_validator

from deid_audit.core import ALL, UNKNOWN, Corpus, InputError, Notice, counted, folded
from deid_audit.defaults import AGE_BANDS
from deid_audit.groups.bands import AgeBands, band_starts
from deid_audit.groups.columns import COUNTRY
from deid_audit.groups.identifying import without_identifiers
from deid_audit.groups.ids import patient_warnings, refuse_rounded_patients
from deid_audit.groups.readings import read_groups, refuse_dates
from deid_audit.groups.sources import CORPUS, GOLD_SPANS, LOOKS_MISSING, TABLE, gather
from deid_audit.identifiers import read_sex, stated_country
from deid_audit.settings import Settings, split_names

MOST_GROUPS = 1000


class GroupSettings(Settings):
    # For the commands that can do nothing without groups.
    needs_attribute: ClassVar[bool] = False

    # Several names together are an intersection.
    by: tuple[tuple[str, ...], ...] = ()
    age_bands: tuple[int, ...] = band_starts(AGE_BANDS)
    sex_m: Literal["female", "male"] | None = None

    @property
    def bands(self) -> AgeBands:
        return AgeBands(self.age_bands)

    @property
    def attributes(self) -> list[str]:
        """Every attribute in `by`, once."""
        return list(dict.fromkeys(name for names in self.by for name in names))

    @field_validator("by", mode="before")
    @classmethod
    def _attributes(cls, value: Any) -> object:
        listed = [value] if isinstance(value, str) else value or ()
        by = tuple(dict.fromkeys(tuple(dict.fromkeys(split_names(each))) for each in listed))
        if (cls.needs_attribute and not by) or not all(names and all(names) for names in by):
            raise ValueError("name at least one attribute, such as sex, age or sex,age")
        if any(folded(name) == ALL for names in by for name in names):
            raise ValueError(f"no attribute may be named '{ALL}'; the total is always included")
        return by

    @field_validator("age_bands", mode="before")
    @classmethod
    def _bands(cls, value: Any) -> object:
        return band_starts(value)


@dataclass(frozen=True)
class Grouping:
    attribute: str
    # The known groups that hold a note, in the order to show them.
    groups: list[str]
    of_note: list[str] = field(repr=False)

    def restricted(self, kept: Sequence[bool]) -> "Grouping":
        return self.at(compress(range(len(self.of_note)), kept))

    def at(self, positions: Iterable[int]) -> "Grouping":
        """Take the notes at these positions, in their order."""
        of_note = [self.of_note[position] for position in positions]
        left = set(of_note)
        return Grouping(self.attribute, [group for group in self.groups if group in left], of_note)

    def find(self, name: str) -> str | None:
        """The group that a user means: `Mujer, 0-17` is `female,0-17`."""
        if name in self.groups:
            return name
        return next((group for group in self.groups if _key(group) == _key(name)), None)


@dataclass(frozen=True)
class Provenance:
    """Numbers of notes, for one attribute."""

    attribute: str
    source: str
    from_table: int
    from_corpus: int
    from_gold_spans: int
    unknown: int
    # Its own gold spans point to two groups.
    contradictory: int
    # The table, the corpus and the gold spans do not all agree.
    sources_disagree: int


@dataclass(frozen=True)
class Assignment:
    groupings: list[Grouping]
    provenance: list[Provenance]
    warnings: list[Notice]


def assign_groups(
    corpus: Corpus, by: Sequence[Sequence[str]], bands: AgeBands, sex_m: str | None = None
) -> Assignment:
    """Put each note in its group, under each attribute or intersection.

    A table beats the corpus's attributes. Gold spans serve only where neither has the column.
    """
    refuse_rounded_patients(corpus.facts.patient_ids, corpus.source)
    single: dict[str, Grouping] = {}
    provenance, warnings = [], _patient_warnings(corpus)
    for name in dict.fromkeys(name for names in by for name in names):
        single[name], origin, notices = _assign(corpus, name, bands, sex_m)
        provenance.append(origin)
        warnings += notices
    groupings = [_intersection([single[name] for name in names], corpus) for names in by]
    return Assignment(groupings, provenance, warnings)


def readable_groups(
    corpus: Corpus, name: str, bands: AgeBands, sex_m: str | None = None
) -> Sequence[str | None]:
    """Each note's group, or None. For an attribute that the user did not name, so never refused."""
    try:
        [grouping] = assign_groups(corpus, [[name]], bands, sex_m).groupings
    except InputError:
        return [None] * len(corpus)
    return [None if group == UNKNOWN else group for group in grouping.of_note]


def _assign(
    corpus: Corpus, name: str, bands: AgeBands, sex_m: str | None
) -> tuple[Grouping, Provenance, list[Notice]]:
    evidence = gather(corpus, name)
    refuse_dates(evidence)
    evidence, strays = without_identifiers(evidence, corpus)
    reading = read_groups(evidence, bands, sex_m)
    of_note: list[str] = []
    supplied: Counter[str] = Counter()
    disagreements = 0
    for index, mentioned in enumerate(reading.mentioned):
        said = {source: group for source, of in reading.by_source.items() if (group := of[index])}
        source, group = next(iter(said.items()), (UNKNOWN, UNKNOWN))
        of_note.append(group)
        supplied[source] += 1
        comparable = stated_country(group) if evidence.kind == COUNTRY and mentioned else group
        against_spans = bool(said and comparable and mentioned and comparable not in mentioned)
        disagreements += len(set(said.values())) > 1 or (against_spans and source != GOLD_SPANS)

    sources = [source for source in reading.by_source if supplied[source]]
    provenance = Provenance(
        name,
        " and ".join(sources or reading.by_source),
        from_table=supplied[TABLE],
        from_corpus=supplied[CORPUS],
        from_gold_spans=supplied[GOLD_SPANS],
        unknown=supplied[UNKNOWN],
        contradictory=sum(len(set(groups)) > 1 for groups in reading.mentioned),
        sources_disagree=disagreements,
    )
    position = {band: index for index, band in enumerate(bands.names)}
    groups = sorted(set(of_note) - {UNKNOWN}, key=lambda g: (position.get(g, -1), folded(g), g))
    warnings = [*strays, *reading.warnings] + [
        Notice("group_may_mean_missing", attribute=name, group=group)
        for group in groups
        if folded(group) in LOOKS_MISSING
    ]
    return Grouping(name, groups, of_note), provenance, warnings


def _patient_warnings(corpus: Corpus) -> list[Notice]:
    warnings = patient_warnings(corpus.facts.patient_ids)
    stated = zip(corpus.facts.patient_ids, corpus.facts.attributes, strict=True)
    if any(not patient and "patient_id" in attributes for patient, attributes in stated):
        warnings.append(Notice("patient_id_in_attributes", source=corpus.source))
    return warnings


def _intersection(parts: list[Grouping], corpus: Corpus) -> Grouping:
    attribute = ",".join(part.attribute for part in parts)
    cells = list(zip(*(part.of_note for part in parts), strict=True))
    known = {cell for cell in cells if UNKNOWN not in cell}
    if len(known) > MOST_GROUPS:
        raise InputError(
            f"{corpus.source}: '{attribute}' has {counted(len(known), 'group')}, over the limit "
            f"of {MOST_GROUPS:,}; merge its values into fewer groups"
        )
    if len(parts) == 1:
        return parts[0]
    ranks = [{group: rank for rank, group in enumerate(part.groups)} for part in parts]
    ordered = sorted(known, key=lambda cell: [r[g] for r, g in zip(ranks, cell, strict=True)])
    names = {cell: ",".join(map(_quoted, cell)) for cell in ordered}
    return Grouping(attribute, list(names.values()), [names.get(cell, UNKNOWN) for cell in cells])


def _quoted(group: str) -> str:
    """As in CSV, so that `a,b` with `c` and `a` with `b,c` stay two groups."""
    return '"' + group.replace('"', '""') + '"' if "," in group or '"' in group else group


def _key(group: str) -> list[str]:
    return [read_sex(part) or folded(part) for part in group.split(",")]
