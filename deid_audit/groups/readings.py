"""Stated values and gold mentions of one attribute, read as group names."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

from deid_audit.core import InputError, Notice, folded, listing
from deid_audit.groups.bands import AgeBands, doubtful_ages
from deid_audit.groups.columns import AGE, COUNTRY, KINDS, SEX, names_birth_date, names_date_of_care
from deid_audit.groups.sources import GOLD_SPANS, LOOKS_MISSING, NOT_GIVEN, TABLE, Evidence
from deid_audit.groups.spellings import group_names, whole_number
from deid_audit.identifiers import OLDEST, holds_date, read_age, read_country, read_date, sex

Groups = list[str | None]

AGES_FROM_DATES = "give --birth-date COLUMN and --note-date COLUMN, and use --by age"

# ISO 5218 and the CMBD write 9; surveys write the others.
_SEX_NOT_GIVEN = {"9", "99", "999", "-1", "-9", "-99"}
_SEX_MAY_BE_MISSING = {"u", "un", "unk", "d", "ns", "nc", "ns/nc", "ne", "no especificado"}


@dataclass
class Reading:
    """The group of each note by each source, and every group that its gold spans point to."""

    by_source: dict[str, Groups] = field(default_factory=dict)
    mentioned: list[list[str]] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


def read_groups(evidence: Evidence, bands: AgeBands, sex_m: str | None) -> Reading:
    reading = Reading()
    if evidence.kind == SEX:
        _read_sex(_with_letters_spelled(evidence, reading), sex_m, reading)
        _read_sex_codes(evidence.name, reading)
    elif evidence.kind == AGE:
        for source in evidence.stated:
            reading.by_source[source] = _stated_ages(evidence, source, bands, reading)
        reading.mentioned = _mentioned(evidence, lambda text: _mentioned_age(text, bands))
    else:
        reading.by_source = _as_written(evidence, evidence.stated, reading)
        is_country = evidence.kind == COUNTRY
        reading.mentioned = _mentioned(evidence, read_country if is_country else lambda _: None)
    if not evidence.stated and GOLD_SPANS not in reading.by_source:
        reading.by_source[GOLD_SPANS] = [next(iter(groups), None) for groups in reading.mentioned]
    return reading


def refuse_dates(evidence: Evidence) -> None:
    """Refuse dates as groups: they would reach the report, and any may be a birth date."""
    if names_date_of_care(evidence.name):
        return
    for source, values in evidence.stated.items():
        given = {value for value in set(values) if value and folded(value) not in LOOKS_MISSING}
        numeric = {value for value in given if any(map(str.isdigit, value))}
        dates = set(filter(holds_date, numeric))
        # Eight digits may be a code, unless nearly all are dates.
        compact = set(filter(read_date, (each for each in numeric if re.match(r"\d{7}", each))))
        if compact and 10 * len(compact) >= 8 * len(numeric - {"0", "00000000", "99999999"}):
            dates |= compact
        if names_birth_date(evidence.name):
            dates |= {value for value in numeric if re.search(r"\d{5}|\d\d?[-/. ]\d\d?\b", value)}
        if ids := [i for i, value in zip(evidence.note_ids, values, strict=True) if value in dates]:
            raise InputError(
                f"{evidence.files[source]}: '{evidence.name}' holds dates, which may be birth "
                f"dates and cannot be groups (for ages, {AGES_FROM_DATES}; for periods, give the "
                "year or the month alone; for codes, write _ between their parts) for notes: "
                f"{listing(ids, most=5)}"
            )


def _mentioned(evidence: Evidence, read: Callable[[str], str | None]) -> list[list[str]]:
    groups = {text: read(text) for text in {text for texts in evidence.mentions for text in texts}}
    return [[group for text in texts if (group := groups[text])] for texts in evidence.mentions]


def _as_written(
    evidence: Evidence, by_source: dict[str, Groups], reading: Reading
) -> dict[str, Groups]:
    """The spellings of one value are one group."""
    given = (value for values in by_source.values() for value in values if value)
    names, warnings = group_names(evidence.name, given, are_countries=evidence.kind == COUNTRY)
    reading.warnings += warnings
    return {source: [each and names[each] for each in of] for source, of in by_source.items()}


def _mentioned_age(text: str, bands: AgeBands) -> str | None:
    age = read_age(text)
    return bands.band(age) if age and not doubtful_ages({text}, bands, in_prose=True) else None


def _stated_ages(evidence: Evidence, source: str, bands: AgeBands, reading: Reading) -> Groups:
    distinct = set(filter(None, evidence.stated[source]))
    distinct -= {value for value in distinct if folded(value) in LOOKS_MISSING}
    values = [value if value in distinct else None for value in evidence.stated[source]]
    ages = {value: read_age(value) for value in distinct}
    has_digits = any(character.isdigit() for value in distinct for character in value)
    has_exact = any(age and age.least == age.most for age in ages.values())
    is_binned = not has_exact and folded(evidence.name) not in KINDS
    if is_binned or (not has_digits and not has_exact and not all(ages.values())):
        # Categories such as "child" and "adult" are groups already.
        return _as_written(evidence, {source: values}, reading)[source]

    def refuse(bad: set[str], cause: str) -> None:
        if ids := [i for i, value in zip(evidence.note_ids, values, strict=True) if value in bad]:
            raise InputError(f"{evidence.files[source]}: '{evidence.name}' {cause}: {listing(ids)}")

    refuse(
        doubtful_ages(distinct, bands),
        "ends in a letter that may be the sex or a unit (put the sex in a column of its own, or "
        "write horas, días or meses in full) for notes",
    )
    refuse(
        {value for value, age in ages.items() if age is None},
        f"is not an age from 0 to {OLDEST} years (leave it empty if unknown) for notes",
    )
    groups = {value: bands.band(age) for value, age in ages.items() if age}
    refuse(
        {value for value, group in groups.items() if group is None},
        f"spans two of the bands {','.join(bands.names)} (set --age-bands to fit) for notes",
    )
    return [groups[value] if value else None for value in values]


def _with_letters_spelled(evidence: Evidence, reading: Reading) -> Evidence:
    """Spell out the letter that only the rest of its column shows to mean a woman."""

    def word_for(source: str, counts: Counter[str]) -> Callable[[str], str]:
        if not (found := sex.female_letter(counts)):
            return str
        letter, word = found
        reading.warnings.append(
            Notice(
                "sex_letter_female", source=evidence.files[source], letter=letter.upper(), word=word
            )
        )
        words = {letter: word} | ({"g": "gizona"} if letter == "e" else {})
        return lambda value: words.get(sex.spelling(value), value)

    stated = {}
    for source, values in evidence.stated.items():
        counts = Counter(map(cache(sex.spelling), filter(None, values)))
        file = evidence.files[source]
        if counts["h"] and not sex.female_letter(counts):
            if sex.may_be_hembra(counts):
                raise InputError(
                    f"{file}: sex 'H' may mean hombre or hembra; write Hombre or Mujer in its place"
                )
            if counts["v"]:
                reading.warnings.append(Notice("sex_h_male", source=file))
        spell = word_for(source, counts)
        stated[source] = [value and spell(value) for value in values]
    if stated:
        return replace(evidence, stated=stated)
    notes = [set(map(sex.spelling, texts)) for texts in evidence.mentions]
    # A note with an H that also speaks of a man shows that H is hombre.
    if any("h" in each and sex.MALE in map(sex.read_sex, each - {"h"}) for each in notes):
        return evidence
    spell = word_for(GOLD_SPANS, Counter(text for each in notes for text in each if len(text) == 1))
    return replace(evidence, mentions=[list(map(spell, texts)) for texts in evidence.mentions])


def _read_sex_codes(name: str, reading: Reading) -> None:
    """Numbers stay groups, since registries differ on which sex is 1, but 9 means not given."""
    groups = {group for of in reading.by_source.values() for group in of if group}
    numbers = {group: number for group in groups if (number := whole_number(group))}
    not_given = {group for group, number in numbers.items() if number in _SEX_NOT_GIVEN}
    for source, of in reading.by_source.items():
        reading.by_source[source] = [None if group in not_given else group for group in of]
    reading.warnings += [
        Notice("sex_code_unknown", attribute=name, code=group) for group in sorted(not_given)
    ]
    if numbers.keys() - not_given:
        reading.warnings.append(Notice("sex_codes_numeric", attribute=name))
    reading.warnings += [
        Notice("group_may_mean_missing", attribute=name, group=group)
        for group in sorted(groups)
        if folded(group) in _SEX_MAY_BE_MISSING
    ]


def _read_sex(evidence: Evidence, sex_m: str | None, reading: Reading) -> None:
    spelled_out = _mentioned(evidence, sex.read_mention)
    narratives = [
        next((group for group in groups if group in (sex.FEMALE, sex.MALE)), None)
        for groups in spelled_out
    ]
    readable = _mentioned(
        evidence, lambda text: text if _is_m(text) or sex.read_mention(text) else None
    )
    firsts = [next(iter(texts), None) for texts in readable]
    for source, values in (evidence.stated or {GOLD_SPANS: firsts}).items():
        read = cache(sex.read_mention if source == GOLD_SPANS else _stated_sex)
        meanings = _meanings_of_m(evidence, source, values, narratives, sex_m, reading)
        reading.by_source[source] = [
            None if value is None else meaning if _is_m(value) else read(value)
            for value, meaning in zip(values, meanings, strict=True)
        ]
    reading.by_source = _as_written(evidence, reading.by_source, reading)

    # An M against the narrative is a contradiction like any other. Against a stated sex, it
    # counts only where its meaning is sure.
    usual_m = sex.m_by_letters(set(filter(None, firsts)))
    if not evidence.stated:
        usual_m = sex_m or _usual_m(firsts, narratives)
    reading.mentioned = [
        [*groups, usual_m] if usual_m and any(map(_is_m, texts)) else groups
        for groups, texts in zip(spelled_out, readable, strict=True)
    ]


def _stated_sex(value: str) -> str | None:
    group = sex.read_sex(value) or sex.read_coded_sex(value)
    return group or (None if folded(value) in NOT_GIVEN else value)


@lru_cache(maxsize=1024)
def _is_m(value: str | None) -> bool:
    return value is not None and len(value) < 8 and sex.spelling(value) == sex.AMBIGUOUS


def _usual_m(values: Groups, narratives: Groups) -> str | None:
    pairs = zip(values, narratives, strict=True)
    spelled_out = [narrative for value, narrative in pairs if narrative and _is_m(value)]
    letters = list(filter(None, values))
    return sex.m_by_letters(set(letters)) or sex.m_by_majority(letters, spelled_out)


def _meanings_of_m(
    evidence: Evidence,
    source: str,
    values: Groups,
    narratives: Groups,
    sex_m: str | None,
    reading: Reading,
) -> Groups:
    """What an `M` would mean in each note."""
    with_m = [index for index, value in enumerate(values) if _is_m(value)]
    if not with_m:
        return [None] * len(values)
    if settled := sex_m or sex.m_by_letters(set(filter(None, values))):
        return [settled] * len(values)

    file = evidence.files[source]
    usual = _usual_m(values, narratives)
    by_narrative = sum(narratives[index] is not None for index in with_m)
    if source == TABLE or (usual is None and not by_narrative):
        raise InputError(
            f"{file}: sex 'M' may mean mujer or masculino; say which with --sex-m female or "
            "--sex-m male"
        )
    rest = len(with_m) - by_narrative
    reading.warnings.append(
        Notice(
            "sex_m_by_convention", source=file, notes=by_narrative, usual=Notice(usual), rest=rest
        )
        if usual
        else Notice("sex_m_unknown", source=file, notes=by_narrative, rest=rest)
    )
    return [narrative or usual for narrative in narratives]
