"""Whether each system is fit by the gates that were stated for the audit."""

import warnings
from collections.abc import Iterator, Sequence

from deid_audit.core import ALL, AuditWarning
from deid_audit.report.audit import questions, scope
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, message, say
from deid_audit.report.numbers import column, in_percent, patients_column, percent
from deid_audit.results import AuditResult, GateCheck, is_narrowed

_DEMANDS = {
    "max_exposed": message("at most {limit} of each group with a direct identifier visible"),
    "min_recall": message("at least {limit} of each group's sensitive words hidden"),
    "no_worse_than": message("no worse than {limit}"),
    "fail_on_gap": message("no gap between groups"),
    "require_margin": message("an equal share hidden in every group, within the margin"),
}
# The others are passed by a system that protects nobody.
_ON_AMOUNT = {"max_exposed", "min_recall"}


def stated_gates(result: AuditResult) -> str:
    """A sentence on what the gates demand, or nothing."""
    demands = [_demand(gate, limit) for gate, limit in result.settings.get("gates", {}).items()]
    return say("The gates: {gates}.", gates="; ".join(demands)) if demands else ""


def fitness(result: AuditResult) -> dict[str, Finding]:
    """Each system's verdict; nothing if no gate was stated. Its kind is "gap" for a failure."""
    if not result.settings.get("gates"):
        return {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AuditWarning)
        checks = result.gate().checks
    return {
        system: _verdict(result, system, [each for each in checks if each.system == system])
        for system in questions.systems(result)
    }


def _verdict(result: AuditResult, system: str, checks: Sequence[GateCheck]) -> Finding:
    if not checks:
        return Finding("none", say("Not judged"), (say("The others are measured against it."),))
    if failed := [each for each in checks if not each.passed]:
        is_shown = any(each.is_certain for each in failed)
        headline = say("Not fit") if is_shown else say("Not shown to be fit")
        return Finding("gap", headline, tuple(_failures(failed)))
    doubts = list(dict.fromkeys(_doubt(each) for each in checks if not each.is_certain))
    if not _ON_AMOUNT & {each.gate for each in checks}:
        doubts.insert(0, say("No gate limits how much may stay visible."))
    if system in scope.flattered(result):
        doubts.insert(0, say("Its figures are better than it would do on new notes."))
    least, unchecked = result.settings["min_patients"], []
    if (result.groups["patients"] < least).any():
        unchecked = [
            say("Groups of fewer than {n} patients were not checked by themselves.", n=least)
        ]
    if doubts:
        return Finding("open", say("Passes, but not proven fit"), (*doubts, *unchecked))
    if is_narrowed(result.settings):
        return Finding("within", say("Fit for the identifiers looked for"), tuple(unchecked))
    return Finding("within", say("Fit by the stated gates"), tuple(unchecked))


def _failures(checks: Sequence[GateCheck]) -> Iterator[str]:
    by_group: dict[str, list[str]] = {}
    for check in checks:
        if check.question:
            who = questions.who(check)
            # Other groups may fail too.
            if check.attribute != ALL and check.gate in _ON_AMOUNT:
                who = say("at worst, {who}", who=who)
            by_group.setdefault(who, []).append(_figure(check))
    for who, figures in by_group.items():
        yield f"{capitalized(who)}: {'; '.join(figures)}."
    if any(each.is_certain and not each.question for each in checks):
        yield say("There is a gap between groups.")
    if unshown := [_demand(each.gate, each.limit) for each in checks if not each.is_certain]:
        yield say("This sample cannot show that it meets this: {gates}.", gates="; ".join(unshown))


def _figure(check: GateCheck) -> str:
    if check.gate == "no_worse_than":
        return questions.harm(check.question, check.value, check.bound, str(check.limit))
    value = _beside_limit(check, check.value)
    if check.gate == "max_exposed":
        return say("{value} with a direct identifier visible", value=value)
    return say("only {value} of their sensitive words hidden", value=value)


def _doubt(check: GateCheck) -> str:
    if check.gate == "max_exposed":
        bound = _beside_limit(check, check.bound)
        return say("In some group, as many as {value} may be exposed.", value=bound)
    if check.gate == "min_recall":
        bound = _beside_limit(check, check.bound)
        return say("In some group, as little as {value} may be hidden.", value=bound)
    if check.gate == "no_worse_than":
        return say("For some group, it may yet be worse than {other}.", other=check.limit)
    return say("Comparisons between groups stay undecided.")


def _beside_limit(check: GateCheck, value: float) -> str:
    """With enough decimals not to read as the limit itself."""
    shown = patients_column([value]) if check.gate == "max_exposed" else column(percent, [value])
    return percent(value, 3) if shown(value) == shown(float(check.limit)) else shown(value)


def _demand(gate: str, limit: float | str) -> str:
    shown = in_percent(f"{100 * float(limit):g}") if gate in _ON_AMOUNT else limit
    return say(_DEMANDS[gate], limit=shown)
