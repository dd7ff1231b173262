"""What stands behind the answer: what the gap looks like, and how the arms differ."""

from collections.abc import Iterator

from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, joined, message, plural, say
from deid_audit.report.mitigation.points import EVERYONE, Model, Points
from deid_audit.report.mitigation.wording import MOST_NAMED, patients
from deid_audit.report.numbers import percent, points, ratio
from deid_audit.results import (
    BETTER,
    MIX,
    NO_GAP,
    SAME_TYPE,
    SCARCITY,
    WORSE,
    DiagnosisRow,
    MitigationResult,
    rows_of,
)

_CAUSES = {
    SCARCITY: (
        message("{group}: it looks like a gap of scarce examples."),
        message("New material may close such a gap."),
    ),
    MIX: (
        message("{group}: it looks like a gap of the mix of identifiers."),
        message("Rebalancing alone seldom closes such a gap."),
    ),
    SAME_TYPE: (
        message("{group}: more is missed of the same identifiers, though examples are not scarce."),
        message("Rebalancing alone seldom closes such a gap."),
    ),
}
_DIFFUSION = "mcrage"
# These share its decoder, so only they can show diffusion's own part.
_CONTROLS = ("random", "smote")
_AGAINST = {
    BETTER: message("less than {method} ({value})"),
    WORSE: message("more than {method} ({value})"),
}
_UNDECIDED = message("cannot be told from {method} ({value})")


def diagnosis(result: MitigationResult) -> Iterator[Finding]:
    """Tell where each gap of the baseline on dev comes from."""
    rows = rows_of(result.diagnosis, DiagnosisRow)
    gaps = sorted((row for row in rows if row.cause != NO_GAP), key=lambda row: -row.miss_rate)
    if rows and not gaps:
        detail = say(
            """Without a remedy, each group there has at most {ratio} times the others' miss rate.
            That is no test, and no evidence of equality.""",
            ratio=ratio(result.settings["ratio_margin"][1]),
        )
        yield Finding("open", say("The dev set shows no gap to explain."), (detail,))
    for row in gaps[:MOST_NAMED]:
        cause, advice = _CAUSES[row.cause]
        figures = say(
            """Without a remedy, {value} is missed on dev, against {other} in the other groups
            ({patients}, not tested). Notes for training: {notes}.""",
            value=percent(row.miss_rate),
            other=percent(row.reference_miss_rate),
            patients=plural(row.patients, "{n} patient", "{n} patients"),
            notes=row.training_notes,
        )
        parts = say(
            """Of that gap, {mix} points come from which types of identifier the notes hold, and
            {same} from missing more of the same types.""",
            mix=points(row.mix_part, "-"),
            same=points(row.same_type_part, "-"),
        )
        headline = say(cause, group=capitalized(patients(row)))
        yield Finding("overall", headline, (figures, f"{parts} {say(advice)}"))


def diffusion(found: Points) -> Iterator[Finding]:
    """Set each arm with MCRAGE against those that differ from it in that part alone."""
    by_parts = {frozenset(method.split("+")): method for method in found.methods}
    compared = {
        method: {
            name: row
            for name in (*_CONTROLS, "augment")
            if (other := by_parts.get(parts - {_DIFFUSION} | {name}))
            and (row := found.contrast(method, Model(other), found.worst))
        }
        for parts, method in by_parts.items()
        if _DIFFUSION in parts
    }
    controlled = [method for method, rivals in compared.items() if rivals.keys() & _CONTROLS]
    for method in controlled or list(compared)[:1]:
        rivals = compared[method]
        verdicts = {row.verdict for name, row in rivals.items() if name in _CONTROLS}
        if not verdicts:
            kind, headline = "open", say("Diffusion's own part is unknown without smote or random.")
        elif WORSE in verdicts:
            kind, headline = "gap", say("Diffusion did worse than a simpler way.")
        elif verdicts == {BETTER}:
            kind, headline = "better", say("Diffusion added something.")
        else:
            kind, headline = "open", say("Diffusion is not shown to add anything.")
        against = [
            say(
                _AGAINST.get(row.verdict, _UNDECIDED),
                method=row.reference,
                value=percent(row.reference_value),
            )
            for row in rivals.values()
        ]
        detail = say(
            "For {group}, {method} misses {value}: {against}.",
            group=patients(found.worst),
            method=method,
            value=percent(found.value(Model(method), found.worst)),
            against="; ".join(against),
        )
        yield Finding(kind, headline, (detail,) if against else ())


def between_arms(found: Points) -> Iterator[Finding]:
    """Say which arms are shown to miss less than which, for the worst group and for everyone."""
    if len(found.methods) == 1:
        return
    for group in dict.fromkeys((found.worst, EVERYONE)):
        details = []
        for method in sorted(found.methods, key=lambda each: found.value(Model(each), group)):
            beaten = [m for m in found.methods if found.verdict(method, Model(m), group) == BETTER]
            if beaten:
                others = joined(beaten, len(beaten))
                details.append(
                    say("{ahead} misses less than {behind}.", ahead=method, behind=others)
                )
        if details:
            headline = say("For {group}, some methods differ.", group=patients(group))
            yield Finding("systems", headline, tuple(details))
        else:
            sentence = message("For {group}, the test set cannot tell the methods from each other.")
            yield Finding("open", say(sentence, group=patients(group)))
