"""What to do next, by fixed rules."""

from collections.abc import Iterator, Sequence

import pandas as pd

from deid_audit.core import ALL
from deid_audit.identifiers import COUNTED_TIERS
from deid_audit.metrics import CANNOT_TELL, TOO_SMALL
from deid_audit.report import names
from deid_audit.report.audit import questions, standing
from deid_audit.report.audit.gaps import group_gaps
from deid_audit.report.audit.questions import DIRECT, who
from deid_audit.report.language import joined, listed, say
from deid_audit.report.numbers import patients_column, percent
from deid_audit.results import AuditResult, ExposureRow, is_narrowed, rows_of

_MOST_SYSTEMS = 2
# What a hospital's register holds, so that `--known` can hide it.
_IN_REGISTER = ("patient_name", "id_number", "contact", "address")


def next_steps(result: AuditResult, contenders: Sequence[str]) -> Iterator[tuple[str, str]]:
    """What to do, and why. Mending and measuring are for the systems still in the running."""
    best = contenders[:_MOST_SYSTEMS]
    ranked = list(dict.fromkeys([*contenders, *questions.systems(result)]))
    steps = {
        say("Keep treating the redacted notes as personal data, and mend the leaks."): (
            _about_leaks(result, best)
        ),
        say("Until the anonymizer is mended, check these patients' notes a second time."): (
            _about_worse_off(result, ranked)
        ),
        say("Check that the redacted notes are still of use."): _about_lost_text(result, best),
        say("Keep checking new notes."): _about_no_leak(result, best),
        say("Audit more patients before you conclude that protection is equal."): (
            _about_sample(result, best)
        ),
        say("Put what stood out to the test."): _about_standouts(result, ranked),
        say("Test the reference group too."): _about_reference(result, ranked),
        say("Measure what was not looked for."): _about_unsought(result),
        say("Agree on what is good enough, and audit again."): _about_gates(result),
    }
    for action, sentences in steps.items():
        if why := " ".join(sentences):
            yield action, why


def _about_leaks(result: AuditResult, systems: Sequence[str]) -> Iterator[str]:
    can_be_known = False
    for system in systems:
        rows = rows_of(result.exposure, ExposureRow, system=system, attribute=ALL)
        leaks = [row for row in rows if row.patients_exposed and row.kind in COUNTED_TIERS]
        leaks = [row for row in leaks if row.tier == DIRECT] or leaks
        leaks = sorted(leaks, key=lambda row: -row.share)[:3]
        can_be_known |= any(row.kind in _IN_REGISTER for row in leaks)
        shown = patients_column(row.share for row in leaks)
        if kinds := ", ".join(f"{names.kind(row.kind)} ({shown(row.share)})" for row in leaks):
            yield say("With {system}, start with: {kinds}.", system=system, kinds=kinds)
        elif not rows and (total := questions.total(result, system)).fn:
            yield say(
                "With {system}, {share} of the sensitive words stay visible.",
                system=system,
                share=percent(total.miss_rate),
            )
    if can_be_known:
        yield say("`deid-audit redact --known` hides what the register of patients holds.")


def _about_worse_off(result: AuditResult, systems: Sequence[str]) -> Iterator[str]:
    by_groups: dict[str, list[str]] = {}
    for system in systems:
        if groups := listed(map(who, standing.worse_off(result, system)), 2, "; "):
            by_groups.setdefault(groups, []).append(system)
    for groups, alike in list(by_groups.items())[:4]:
        yield say("With {system}: {who}.", system=joined(alike), who=groups)


def _about_lost_text(result: AuditResult, systems: Sequence[str]) -> Iterator[str]:
    for system in systems:
        gaps = [
            gap
            for gap in group_gaps(result, system)
            if gap.is_worse and any(row.rate in ("loss_rate", "fpr") for row in gap.rows)
        ]
        if (total := questions.total(result, system)).precision < 0.5:
            yield say(
                "Most of what {system} hides is ordinary text, and {share} of that text is lost.",
                system=system,
                share=percent(total.fpr),
            )
        elif gaps:
            yield say(
                "With {system}, more clinical text is lost for {who}.",
                system=system,
                who=listed((who(gap.lead) for gap in gaps), 2, "; "),
            )


def _about_no_leak(result: AuditResult, systems: Sequence[str]) -> Iterator[str]:
    # Its bounds would say nothing of the identifiers that were not looked for.
    if is_narrowed(result.settings):
        return
    for system in systems:
        direct, total = questions.overall(result, system, DIRECT), questions.total(result, system)
        if direct and not direct.patients_exposed:
            yield say(
                """With {system} no direct identifier is visible in this sample, yet in other notes
                up to {share} of patients may have one.""",
                system=system,
                share=percent(direct.high),
            )
        elif total.tp and not total.fn:
            yield say(
                """With {system} nobody in this sample is exposed, yet the data fit up to {share} of
                sensitive words staying visible in other notes.""",
                system=system,
                share=percent(total.miss_rate_high),
            )


def _about_sample(result: AuditResult, systems: Sequence[str]) -> Iterator[str]:
    undecided = [name for name in systems if standing.answer(result, name) == CANNOT_TELL]
    for system in undecided:
        rows = standing.worst_first(questions.decisions(result, system))
        for row in [row for row in rows if pd.notna(row.sample_needed)][:1]:
            yield say(
                """With {system}, settling it for {who} would take about {all} patients in all ({n}
                of that group); this sample has {now}.""",
                system=system,
                who=who(row),
                all=row.sample_needed,
                n=row.patients_needed,
                now=questions.total(result, system).patients,
            )
    answers = {row.answer for name in undecided for row in questions.decisions(result, name)}
    if answers & {CANNOT_TELL, TOO_SMALL} and not result.inputs["corpus"].get("looked_for"):
        yield say("`deid-audit sample` draws enough patients from each group to annotate.")
    elif answers & {CANNOT_TELL, TOO_SMALL}:
        yield say("A larger export needs no annotation.")


def _about_standouts(result: AuditResult, systems: Sequence[str]) -> Iterator[str]:
    unconfirmed = [name for name in systems if not standing.worse_off(result, name)]
    for row in [row for name in unconfirmed for row in standing.standouts(result, name)][:1]:
        yield say(
            "Audit {system} on new notes with `--primary {question}`.",
            system=row.system,
            question=questions.question_of(row),
        )


def _about_reference(result: AuditResult, systems: Sequence[str]) -> Iterator[str]:
    rows = [row for name in systems for row in questions.decisions(result, name)]
    if standing.better_than_reference(result, rows):
        yield say("Audit again without `--reference`.")


def _about_unsought(result: AuditResult) -> Iterator[str]:
    if result.settings.get("partial_gold"):
        yield say(
            "Draw patients with `deid-audit sample`, annotate their notes in full, and audit those."
        )
    elif is_narrowed(result.settings):
        yield say("Audit again with every label.")


def _about_gates(result: AuditResult) -> Iterator[str]:
    if not {"max_exposed", "min_recall"} & result.settings.get("gates", {}).keys():
        yield say(
            """For instance, `--max-exposed 0.01` allows a direct identifier visible in 1% of each
            group, and `--min-recall 0.99` asks that 99% of its sensitive words be hidden."""
        )
