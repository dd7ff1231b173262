"""Which notes a probe holds: each template, at each level of each factor."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from deid_audit.core import InputError, Note, Notice, folded
from deid_audit.identifiers import FEMALE, MALE, NameList
from deid_audit.probing.damage import DAMAGES, damaged
from deid_audit.probing.name_lists import frequency_lists, origin_lists
from deid_audit.probing.notes import ProbeNote
from deid_audit.probing.patients import AGE_FORMS, Patient, People, countries, draw_age, draw_papers
from deid_audit.probing.rendering import FIRST_NAME, NAME_PARTS, WRITINGS, render
from deid_audit.probing.settings import FACTORS, ProbeSettings
from deid_audit.probing.templates import (
    COUNTRY_SLOTS,
    FIRST_NAME_SLOTS,
    NAME_SLOTS,
    Segment,
    Slot,
    Template,
    position_frames,
    without_names,
)
from deid_audit.surrogates import Text, shuffled_cycle

_POSITIONS = ("form-field", "prose")


@dataclass(frozen=True)
class _Plan:
    # A template takes part if it has one of these.
    slots: frozenset[str]
    scored_parts: tuple[str, ...]
    # For each template, level and repeat. Even, so that both sexes come equally often. Enough
    # for the shipped templates to show each scored part 250 times, which can settle the margin.
    notes: int


_PLANS = {
    "name-origin": _Plan(NAME_SLOTS, NAME_PARTS, 4),
    "name-sex": _Plan(FIRST_NAME_SLOTS, (FIRST_NAME,), 10),
    "name-frequency": _Plan(NAME_SLOTS, NAME_PARTS, 4),
    "id-country": _Plan(COUNTRY_SLOTS, tuple(COUNTRY_SLOTS), 10),
    "age-form": _Plan(frozenset({"age"}), ("age",), 6),
    "writing": _Plan(NAME_SLOTS, NAME_PARTS, 4),
    "position": _Plan(NAME_SLOTS, NAME_PARTS, 4),
    "damage": _Plan(NAME_SLOTS, NAME_PARTS, 4),
}


@dataclass(frozen=True)
class _Case:
    segments: tuple[Segment, ...]
    patient: Patient
    writing: str = "usual"
    other_draws: tuple[str, ...] = ()


def make_probes(
    templates: Sequence[Template], own_lists: Mapping[str, NameList], settings: ProbeSettings
) -> tuple[list[ProbeNote], list[Notice]]:
    """The notes, and a warning for each factor that no template can serve."""
    lists = {
        "name-origin": origin_lists() | dict(own_lists),
        "name-frequency": frequency_lists(),
    }
    probes: list[ProbeNote] = []
    warnings = []
    for factor in (each for each in FACTORS if each in (settings.vary or FACTORS)):
        levels = settings.levels_of(factor, _levels(factor, lists))
        usable = [_with_own_values(each, factor) for each in templates if _serves(each, factor)]
        if not usable:
            code = "no_template_for_either_sex" if factor == "name-sex" else "no_template"
            problem = Notice(code, factor=factor, slots=sorted(_PLANS[factor].slots))
            if settings.vary:
                raise InputError(f"--vary {problem}")
            warnings.append(Notice("left_out", reason=problem))
            continue
        bases = list(_base_cases(factor, usable, settings))
        for level in levels:
            # A generator of its own keeps a level's notes the same whatever else is probed.
            random = Random(f"{settings.seed} {factor} {level}")
            change = _change(factor, level, lists.get(factor, {}), random)
            probes += [
                _probe(f"p{number}", factor, level, template.id, change(template, case))
                for number, (template, case) in enumerate(bases, start=len(probes) + 1)
            ]
    if not probes:
        raise InputError("no template has a slot for a name, a number, an address or an age")
    return probes, warnings


def _levels(factor: str, lists: Mapping[str, Mapping[str, NameList]]) -> list[str]:
    others = {
        "name-sex": [MALE, FEMALE],
        "id-country": list(countries()),
        "age-form": list(AGE_FORMS),
        "writing": list(WRITINGS),
        "position": list(_POSITIONS),
        "damage": list(DAMAGES),
    }
    return list(lists[factor]) if factor in lists else others[factor]


def _serves(template: Template, factor: str) -> bool:
    has_slot = bool(template.slots & _PLANS[factor].slots)
    return has_slot and (template.fits_either_sex or factor != "name-sex")


def _base_cases(
    factor: str, templates: Sequence[Template], settings: ProbeSettings
) -> Iterator[tuple[Template, _Case]]:
    """What the levels share. Its patients come from all the shipped origins in turn."""
    random = Random(f"{settings.seed} {factor}")
    origins = shuffled_cycle([People(each, random) for each in origin_lists().values()], random)
    for template in templates:
        for number in range(_PLANS[factor].notes * settings.repeats):
            sex = template.sex or (FEMALE, MALE)[number % 2]
            papers, age = draw_papers("spain", sex, random), draw_age(random)
            age = replace(age, years=_own_years(template) or age.years)
            yield template, _Case(template.segments, Patient(next(origins).draw(sex), papers, age))


def _with_own_values(template: Template, factor: str) -> Template:
    """A user's note keeps the age, numbers and address that the factor does not vary."""
    varied = _PLANS[factor].slots | ({"id_kind"} if factor == "id-country" else set())
    segments = (
        Text(each.own, each.label)
        if isinstance(each, Slot) and each.own and each.kind not in varied
        else each
        for each in template.segments
    )
    return replace(template, segments=tuple(segments))


def _own_years(template: Template) -> int | None:
    ages = (s.own or "" for s in template.segments if isinstance(s, Slot) and s.kind == "age")
    found = re.fullmatch(r"([2-9]|[1-9][0-9]) anos", folded(next(ages, "")))
    return int(found[1]) if found else None


def _change(
    factor: str, level: str, lists: Mapping[str, NameList], random: Random
) -> Callable[[Template, _Case], _Case]:
    people = {name: People(each, random) for name, each in (lists or origin_lists()).items()}
    # The same order at every level, so that a case meets both halves of one frame.
    frames = shuffled_cycle(range(len(position_frames())), Random(0))

    def changed(template: Template, case: _Case) -> _Case:
        patient, person = case.patient, case.patient.person
        match factor:
            case "writing":
                return replace(case, writing=level)
            case "damage":
                return case
            case "position":
                frame = next(frames)
                opening = position_frames()[frame][_POSITIONS.index(level)].segments
                segments = opening + without_names(template)
                return replace(case, segments=segments, other_draws=(f"frame {frame}",))
            case "id-country":
                papers = draw_papers(level, person.sex, random)
                towns = (f"town {papers.town}",) if "town" in template.slots else ()
                return replace(case, patient=replace(patient, papers=papers), other_draws=towns)
            case "age-form":
                return replace(case, patient=replace(patient, age=replace(patient.age, form=level)))
            case "name-sex":
                first = people[person.source.level].first_name(level)
                person = replace(person, sex=level, first=first)
            case _:
                person = people[level].draw(person.sex)
        return replace(case, patient=replace(patient, person=person))

    return changed


def _probe(note_id: str, factor: str, level: str, template: str, case: _Case) -> ProbeNote:
    rendered, person = render(case.segments, case.patient, case.writing), case.patient.person
    parts = _PLANS[factor].scored_parts
    if factor == "damage":
        rendered = damaged(rendered, level)
    return ProbeNote(
        Note(note_id, rendered.text, rendered.gold),
        factor,
        level,
        template,
        person.sex,
        scored=tuple(span for span in rendered.parts if span.label in parts),
        names=rendered.names if FIRST_NAME in parts else (),
        other_draws=case.other_draws,
        shipped_list=person.source.level if person.source.is_shipped else "",
    )
