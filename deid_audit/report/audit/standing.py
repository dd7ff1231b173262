"""Is any group worse off? One answer for a system, with the figures of its worst group."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from deid_audit.defaults import PRIMARY
from deid_audit.metrics import CANNOT_TELL, GAP, NOT_WORSE, TOO_SMALL, WORSE_OFF
from deid_audit.report import names
from deid_audit.report.audit import questions
from deid_audit.report.audit.doubts import exposed_untested
from deid_audit.report.audit.gaps import group_gaps
from deid_audit.report.audit.questions import DIRECT, OWN_NAME, harm, who, whom
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, listed, message, plural, say
from deid_audit.report.numbers import out_of, short
from deid_audit.results import AuditResult, DecisionRow, ExposureRow

ANSWERS = {
    WORSE_OFF: message("worse off"),
    NOT_WORSE: message("not worse off"),
    CANNOT_TELL: message("cannot tell yet"),
    TOO_SMALL: message("too small"),
}
# As `Finding.kind`, which gives the mark.
STATES = {WORSE_OFF: "gap", NOT_WORSE: "within", CANNOT_TELL: "open", TOO_SMALL: "open"}
# By whether its test found a gap.
_STANDOUTS = {
    True: message("Outside the question, but unlikely to be chance, for {who}: {figures}."),
    False: message("Outside the question, and perhaps by chance, for {who}: {figures}."),
}
# Above this share of patients or words, being treated alike is no comfort.
_POOR_PROTECTION = 0.05


def question_sentence(result: AuditResult) -> str:
    if (question := questions.primary(result)) == PRIMARY:
        what = say("the share of their sensitive words that stay visible")
    else:
        what = say("the share of patients with this visible: {what}", what=names.kind(question))
    if not questions.has_kinds(result):
        return say("Groups are compared on {what}.", what=what)
    return say("The question, fixed beforehand, compares groups on {what}.", what=what)


def margin_sentence(result: AuditResult) -> str:
    """Without it, "not worse off" would read as "equal"."""
    if questions.primary(result) == PRIMARY:
        ratio = short(result.settings["ratio_margin"][1])
        return say("Not worse off still allows up to {n} times the others' figure.", n=ratio)
    more = short(100 * result.settings["margin"])
    return say("Not worse off still allows up to {n} more patients in 100.", n=more)


def answer(result: AuditResult, system: str) -> str:
    """`not_worse` needs every group to be so, also a chosen reference and those too small."""
    rows = questions.decisions(result, system)
    answers = {row.answer for row in rows}
    if WORSE_OFF in answers:
        return WORSE_OFF
    is_settled = answers == {NOT_WORSE} and not better_than_reference(result, rows)
    return NOT_WORSE if is_settled and not exposed_untested(result, system) else CANNOT_TELL


def standing(result: AuditResult, system: str) -> Finding:
    """The first detail gives the worst group's figures."""
    rows, found = questions.decisions(result, system), answer(result, system)
    details = [*_about_worst(result, rows), *_leads(result, system, rows)]
    if found == WORSE_OFF:
        return Finding("gap", say("Worse off"), tuple(details))
    if found == CANNOT_TELL:
        return Finding("open", say("Cannot tell yet"), tuple(details))
    if is_poor(result, system):
        return Finding("leak", say("Not worse off, but poorly protected overall"), tuple(details))
    if standouts(result, system) or any(gap.is_worse for gap in group_gaps(result, system)):
        return Finding("lead", say("Not worse off in this question"), tuple(details))
    return Finding("within", say("Not worse off"), tuple(details))


def is_poor(result: AuditResult, system: str) -> bool:
    direct = questions.overall(result, system, DIRECT)
    limit = result.settings.get("gates", {}).get("max_exposed", _POOR_PROTECTION)
    is_exposed = direct is not None and direct.share > limit
    return is_exposed or questions.total(result, system).miss_rate > _POOR_PROTECTION


def worst_first(rows: Sequence[DecisionRow]) -> list[DecisionRow]:
    """The groups that could be compared."""
    tested = [
        row for row in rows if row.answer != TOO_SMALL and pd.notna(row.value + row.reference_value)
    ]
    # The ratio of no misses to none is undefined.
    return sorted(
        tested,
        key=lambda row: (
            row.answer != WORSE_OFF,
            -row.gap if pd.notna(row.gap) else -1,
            -row.value,
        ),
    )


def worse_off(result: AuditResult, system: str) -> list[DecisionRow]:
    return [r for r in worst_first(questions.decisions(result, system)) if r.answer == WORSE_OFF]


def untested_sentence(result: AuditResult) -> str:
    """The groups that could not be tested, which are the same for every system; or nothing."""
    rows = questions.decisions(result, questions.systems(result)[0])
    groups = Counter(row.attribute for row in rows)
    small = [row for row in rows if row.answer == TOO_SMALL]
    alone = [
        row
        for row in small
        if groups[row.attribute] == 1 and row.attribute not in result.settings["reference"]
    ]
    sentences = [
        say("There is no other group to compare {who} with.", who=who(row)) for row in alone[:2]
    ]
    if small := [row for row in small if row not in alone]:
        sentences.append(
            say(
                "Not tested, as the group or its reference has fewer than {n} patients: {groups}.",
                n=result.settings["min_patients"],
                groups=listed(map(who, small), 4, "; "),
            )
        )
    return " ".join(sentences)


def standouts(result: AuditResult, system: str) -> list[ExposureRow]:
    """For own names and direct identifiers, the group most clearly above its reference, if any."""
    found: list[ExposureRow] = []
    for question in (OWN_NAME, DIRECT):
        rows = [
            row
            for row in questions.exposure(result, system, question)
            if question != questions.primary(result)
            and row.gap > 0
            and (row.verdict == GAP or (row.gap_low > 0 and row.gap > result.settings["margin"]))
        ]
        found += sorted(rows, key=lambda row: (row.verdict != GAP, -row.gap_low))[:1]
    # The second says little where the name is what makes the first.
    is_same = len(found) == 2 and who(found[0]) == who(found[1])
    return found[:1] if is_same else found


def standout_figures(result: AuditResult, row: ExposureRow) -> str:
    return harm(questions.question_of(row), row.share, row.reference_value, whom(result, row))


def better_than_reference(result: AuditResult, rows: Sequence[DecisionRow]) -> list[DecisionRow]:
    """A chosen reference has no row of its own, so the groups that do better tell of it.

    Their figures are enough: a doubt about the reference must not pass for "not worse off".
    """
    settings = result.settings
    better = [
        row
        for row in rows
        if row.attribute in settings["reference"]
        and row.answer != TOO_SMALL
        and row.gap
        < (settings["ratio_margin"][0] if row.question == PRIMARY else -settings["margin"])
    ]
    return sorted(better, key=lambda row: row.gap)


def _about_worst(result: AuditResult, rows: Sequence[DecisionRow]) -> Iterator[str]:
    if not (tested := worst_first(rows)):
        yield say("No groups could be compared.")
        return
    worst, *others = tested
    figures = harm(worst.question, worst.value, worst.reference_value, whom(result, worst))
    values = {"who": who(worst), "n": worst.patients, "figures": figures}
    if worst.answer == WORSE_OFF:
        yield capitalized(say("{who} ({n} in the sample): {figures}.", **values))
        if also := [who(row) for row in others if row.answer == WORSE_OFF]:
            yield say("Also worse off: {who}.", who=listed(also, 2, "; "))
        return
    if all(row.value == row.reference_value == worst.value for row in tested):
        share = questions.harm_format(worst.question, worst.value)(worst.value)
        yield say("In this sample, every group compared has the same figure: {share}.", share=share)
    elif worst.value >= worst.reference_value or not better_than_reference(result, rows):
        yield say("The least favourable case is {who} ({n} in the sample): {figures}.", **values)
    if undecided := sum(row.answer == CANNOT_TELL for row in rows):
        yield say(
            "Undecided for {some} groups, which is no evidence of equal protection.",
            some=out_of(undecided, len(rows)),
        )
    elif small := len(rows) - len(tested):
        yield plural(
            small, "{n} group was too small to test.", "{n} groups were too small to test."
        )


def _leads(result: AuditResult, system: str, rows: Sequence[DecisionRow]) -> Iterator[str]:
    for row in better_than_reference(result, rows)[:1]:
        yield say(
            "The chosen reference, {who}, is not tested itself and has worse figures: {figures}.",
            who=whom(result, row),
            figures=harm(row.question, row.reference_value, row.value, who(row)),
        )
    for group in exposed_untested(result, system)[:1]:
        figures = harm(
            PRIMARY, group.miss_rate, questions.total(result, system).miss_rate, say("all patients")
        )
        yield say(
            "Not tested, but {who} seem more exposed: {figures}.", who=who(group), figures=figures
        )
    for each in standouts(result, system):
        yield say(
            _STANDOUTS[each.verdict == GAP], who=who(each), figures=standout_figures(result, each)
        )
