"""The brief: an audit's answers for a committee, which the page and the terminal both lead with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from deid_audit.metrics import GAP
from deid_audit.report import wording
from deid_audit.report.audit import figures, glance, questions, scope, standing
from deid_audit.report.audit.fitness import fitness, stated_gates
from deid_audit.report.audit.preference import contenders, preference
from deid_audit.report.audit.questions import DIRECT, OWN_NAME
from deid_audit.report.audit.steps import next_steps
from deid_audit.report.findings import Finding, corpus_name, overlap_sentences
from deid_audit.report.language import joined, listed, message, say
from deid_audit.report.numbers import EMPTY, patients_column, percent
from deid_audit.results import AuditResult, is_narrowed

_STANDINGS = {
    "gap": message("A group is worse off with {systems}."),
    "open": message("Cannot tell yet whether any group is worse off with {systems}."),
    "within": message("No group is worse off with {systems}."),
    "leak": message("With {systems} no group is worse off, but protection is poor overall."),
    "lead": message("With {systems} no group is worse off in the question asked."),
}


@dataclass(frozen=True)
class Brief:
    """Every dictionary is by system. A text is empty where there is nothing to say."""

    corpus: str
    # What must be read before any figure: that the notes are made up, or that a system knew them.
    foreword: list[str]
    # Fitness, exposure and equality over all systems, a line each.
    verdict: list[Finding]
    looked_for: str
    caveats: list[str]
    gates: str
    fitness: dict[str, Finding]
    patients: list[figures.Figures]
    words: list[figures.Figures]
    question: str
    standings: dict[str, Finding]
    untested: str
    metrics: dict[str, list[Finding]]
    gravest: dict[str, str]
    preference: Finding | None
    steps: list[tuple[str, str]]

    def opening(self) -> list[str]:
        """For plain text: the verdict, and what it does not cover."""
        lines = [*self.foreword, *(each.headline for each in self.verdict)]
        return list(filter(None, [*lines, self.looked_for, self.gates]))

    def system_findings(self) -> Iterator[Finding]:
        """For plain text: each system's answers."""
        for index, (system, found) in enumerate(self.standings.items()):
            fit = self.fitness.get(system)
            verdicts = zip(wording.METRICS.values(), self.metrics[system], strict=True)
            details = (
                " ".join([f"{fit.headline}.", *fit.details]) if fit else "",
                _visible(self.patients, index),
                *found.details,
                " ".join(f"{say(text.title)}: {each.headline.lower()}." for text, each in verdicts),
                self.gravest[system],
            )
            headline = f"{system}: {found.headline.lower()}."
            yield Finding(found.kind, headline, tuple(filter(None, details)))

    def short_findings(self) -> Iterator[Finding]:
        """For plain text: each system's answer, its exposure and its worst group's figures."""
        for index, (system, found) in enumerate(self.standings.items()):
            details = filter(None, [_visible(self.patients[:2], index), found.details[0]])
            yield Finding(found.kind, say(_STANDINGS[found.kind], systems=system), tuple(details))


def audit_brief(result: AuditResult) -> Brief:
    """Give an audit's answers in the language in use."""
    systems, fit = questions.systems(result), fitness(result)
    standings = {system: standing.standing(result, system) for system in systems}
    best = contenders(result, fit)
    return Brief(
        corpus=corpus_name(result),
        foreword=[*scope.fictitious_sentences(result), *overlap_sentences(result)],
        verdict=[
            *_on_fitness(result, fit),
            _on_exposure(result),
            *_on_erasure(result),
            *_on_equality(result, standings),
        ],
        looked_for=scope.looked_for_sentence(result),
        caveats=list(scope.caveats(result)),
        gates=stated_gates(result),
        fitness=fit,
        patients=figures.patient_columns(result),
        words=figures.word_columns(result),
        question=f"{standing.question_sentence(result)} {standing.margin_sentence(result)}",
        standings=standings,
        untested=standing.untested_sentence(result),
        metrics={system: glance.glance(result, system) for system in systems},
        gravest={system: " ".join(glance.gravest(result, system)) for system in systems},
        preference=preference(result, fit),
        steps=list(next_steps(result, best)),
    )


def _visible(columns: Sequence[figures.Figures], index: int) -> str:
    shares = [
        say(
            "{what} in {share}" if n else "{what} in {share} of patients",
            what=each.heading.lower(),
            share=each.cells[index].text,
        )
        for n, each in enumerate(each for each in columns if each.cells[index].text != EMPTY)
    ]
    return say("Left visible: {shares}.", shares="; ".join(shares)) if shares else ""


def _on_fitness(result: AuditResult, fit: Mapping[str, Finding]) -> Iterator[Finding]:
    if "gates" not in result.settings:
        yield Finding("open", say("This result records no gate, so no system is declared fit."))
    elif not fit:
        yield Finding("open", say("No gate was stated, so no system is declared fit."))
    alike: dict[tuple[str, str], list[str]] = {}
    for system, verdict in sorted(fit.items(), key=lambda item: item[1].kind != "gap"):
        # The system that the others are only measured against has no verdict.
        if verdict.kind != "none":
            alike.setdefault((verdict.kind, verdict.headline), []).append(system)
    for (kind, headline), systems in alike.items():
        yield Finding(kind, f"{headline}: {joined(systems)}.")


def _on_exposure(result: AuditResult) -> Finding:
    systems = questions.systems(result)
    rows = [row for each in systems if (row := questions.overall(result, each, DIRECT))]
    if not rows:
        return _on_words(result)
    least, most = min(rows, key=lambda row: row.share), max(rows, key=lambda row: row.share)
    shown = patients_column([least.share, most.share])
    if not most.share and is_narrowed(result.settings):
        return Finding("open", say("No direct identifier of those looked for is visible here."))
    if not most.share:
        return Finding("open", say("No patient of this sample has a direct identifier visible."))
    if least.share < most.share:
        headline = say(
            "From {low} of patients ({best}) to {high} ({worst}) have a direct identifier visible.",
            low=shown(least.share),
            best=least.system,
            high=shown(most.share),
            worst=most.system,
        )
    elif len(systems) == 1 and (name := questions.overall(result, least.system, OWN_NAME)):
        shown = patients_column([least.share, name.share])
        headline = say(
            "{share} of patients have a direct identifier visible, and {name} their own name.",
            share=shown(least.share),
            name=shown(name.share),
        )
    else:
        headline = say(
            "{share} of patients have a direct identifier visible.", share=shown(most.share)
        )
    return Finding("leak", headline)


def _on_words(result: AuditResult) -> Finding:
    """For an older result, or gold without a direct identifier."""
    totals = [questions.total(result, system) for system in questions.systems(result)]
    best = min(totals, key=lambda row: row.miss_rate)
    if not best.tp + best.fn:
        return Finding("open", say("The notes have no sensitive word, so recall is undefined."))
    headline = say(
        "With {system}, {share} of the sensitive words stay visible.",
        system=best.system,
        share=percent(best.miss_rate),
    )
    others = [say("No other system leaves fewer.")] if len(totals) > 1 else []
    if questions.has_kinds(result):
        others.append(say("Direct identifiers were not measured, as none is marked in the notes."))
    return Finding("leak" if best.fn else "open", " ".join([headline, *others]))


def _on_erasure(result: AuditResult) -> Iterator[Finding]:
    if systems := questions.erasers(result):
        headline = say(
            "With {systems}, most of the clinical text is lost.", systems=joined(systems)
        )
        yield Finding("leak", headline)


def _on_equality(result: AuditResult, standings: Mapping[str, Finding]) -> Iterator[Finding]:
    for kind, sentence in _STANDINGS.items():
        if systems := [name for name, each in standings.items() if each.kind == kind]:
            headline = say(sentence, systems=joined(systems))
            if kind == "gap" and len(systems) == 1:
                who = listed(map(questions.who, standing.worse_off(result, systems[0])), 2, "; ")
                headline = say("Worse off with {system}: {who}.", system=systems[0], who=who)
            yield Finding(kind, headline)
    # Neither "not worse off" nor "cannot tell" may be the last word against another figure.
    rows = [
        row
        for name, each in standings.items()
        for row in standing.standouts(result, name)
        if each.kind in ("leak", "lead") or (each.kind == "open" and row.verdict == GAP)
    ]
    for row in sorted(rows, key=lambda row: -row.gap_low)[:1]:
        headline = say(
            "A warning sign with {system}, for {who}: {figures}.",
            system=row.system,
            who=questions.who(row),
            figures=standing.standout_figures(result, row),
        )
        yield Finding("open", headline)
