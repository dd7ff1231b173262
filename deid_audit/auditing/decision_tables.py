"""Who is worse off: a group against its reference, and a system against another."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from deid_audit.auditing.cohorts import Cohort, Notes
from deid_audit.auditing.counting import NoteCounts
from deid_audit.auditing.exposure_tables import Exposure
from deid_audit.auditing.families import OneSidedFamily
from deid_audit.auditing.settings import AuditSettings
from deid_audit.defaults import PRIMARY
from deid_audit.metrics import RATES, Estimate, having
from deid_audit.results import DecisionRow, HeadToHeadRow, tier_and_kind

# What a system must not do worse than another, beside the primary question.
_PROTECTION = (PRIMARY, "direct", "patient_name")


def decision_rows(
    system: str,
    counts: NoteCounts,
    cohorts: Sequence[Cohort],
    settings: AuditSettings,
    questions: Sequence[str] = (),
) -> list[DecisionRow]:
    """Ask of each group whether it is worse off: by default, in the primary question alone."""
    family = OneSidedFamily[DecisionRow](settings, cohorts[0].notes.patients)
    for cohort in cohorts:
        if (reference := cohort.reference) is None:
            continue
        for question in questions or [settings.primary]:
            check = None
            if question == PRIMARY:
                sides = _harm(question, cohort.notes, counts), _harm(question, reference, counts)
            else:
                ours, theirs = (Exposure(n, counts.visible) for n in (cohort.notes, reference))
                asked = tier_and_kind(question)
                sides = ours.share(*asked), theirs.share(*asked)
                check = ours.split_with(theirs, *asked)
            row = DecisionRow(
                system=system,
                attribute=cohort.attribute,
                group=cohort.group,
                question=question,
                reference=cohort.reference_name,
            )
            subject = cohort.notes.identity, reference.identity, question
            family.add(row, sides, (cohort.notes.patients, reference.patients), subject, check)
    return family.decided()


def head_to_head_rows(
    counts: Mapping[str, NoteCounts], cohorts: Sequence[Cohort], settings: AuditSettings
) -> Iterator[HeadToHeadRow]:
    """Ask of each system whether it protects worse than each other one, on the same patients."""
    for system, other in permutations(counts, 2):
        family = OneSidedFamily[HeadToHeadRow](settings, cohorts[0].notes.patients)
        questions = protection_questions(counts[system], settings)
        for cohort in cohorts:
            notes = cohort.notes
            for question in questions:
                row = HeadToHeadRow(
                    system=system,
                    reference_system=other,
                    attribute=cohort.attribute,
                    group=cohort.group,
                    question=question,
                )
                ours, theirs = (_harm(question, notes, counts[name]) for name in (system, other))
                sizes = notes.patients, notes.patients
                family.add(row, (ours, theirs), sizes, (notes.identity, question))
        yield from family.decided(tolerant=False)


def protection_questions(counts: NoteCounts, settings: AuditSettings) -> list[str]:
    """List the questions that tell how well a system protects, as far as the gold has them."""
    return [
        question
        for question in dict.fromkeys((*_PROTECTION, settings.primary))
        if question == PRIMARY or having(counts.held, *tier_and_kind(question)).any()
    ]


def _harm(question: str, notes: Notes, counts: NoteCounts) -> Estimate:
    if question == PRIMARY:
        return Estimate(RATES[PRIMARY], notes.matrix(counts.words.tokens), notes.weights)
    return Exposure(notes, counts.visible).share(*tier_and_kind(question))
