"""What an audit was made on, and whatever changes the meaning of its figures."""

from collections.abc import Iterator

from deid_audit.auditing import is_about_overlap
from deid_audit.core import ALL, UNKNOWN, Notice
from deid_audit.metrics import TWO_OR_MORE
from deid_audit.report import names
from deid_audit.report.audit import questions
from deid_audit.report.findings import file_name, skipped_sentences
from deid_audit.report.language import (
    capitalized,
    joined,
    language,
    listed,
    message,
    say,
    shortened,
)
from deid_audit.report.numbers import out_of
from deid_audit.results import AuditResult, ExposureRow, GroupRow, is_narrowed, notices_of, rows_of

SAMPLE_CORPUS_DIGEST = "7494824bf7e8cae96c91b155555c30923dd66c0af07807052c41b8608f6d30d1"
# The warnings that a reader of the first pages must not miss, the gravest first.
_CAVEATS = """synthetic_corpus nothing_hidden design_not_given premarking_flattered
    strata_not_annotated drawn_not_annotated drawn_annotated_in_part weights_below_one
    known_never_found known_lacking known_rounded known_shared_by_patients same_register
    chance_matches unknown_labels stand_ins_count_as_hidden""".split()  # noqa: SIM905
WEIGHTED = message(
    """The sample is weighted: every percentage is an estimate for the whole warehouse, and every
    count is that of the sample."""
)
_LONGEST_CAVEAT = 320
_MANY_UNKNOWN = 0.1


def fictitious_sentences(result: AuditResult) -> Iterator[str]:
    corpus = result.inputs["corpus"]
    if corpus.get("fictitious") or corpus["sha256"] == SAMPLE_CORPUS_DIGEST:
        yield say("A demonstration: these notes are fictitious, and written by a language model.")


def looked_for_sentence(result: AuditResult) -> str:
    """To stand beside the verdict, if only some identifiers were looked for."""
    only, ignored = result.settings["only_labels"], result.settings["ignore_labels"]
    if not is_narrowed(result.settings):
        return ""
    if ignored and not result.settings.get("partial_gold"):
        return say(
            "These labels were not looked for, and may be visible: {labels}.",
            labels=listed(map(names.label, ignored), 8),
        )
    if only:
        kinds = list(map(names.label, only))
    elif (known := result.inputs["corpus"].get("looked_for")) and not ignored:
        kinds = list(map(_known_kind, known))
    else:
        rows = rows_of(result.exposure, ExposureRow, attribute=ALL)
        kinds = [names.kind(row.kind) for row in rows if row.kind not in (ALL, TWO_OR_MORE)]
    return say(
        "Only these identifiers were looked for: {kinds}. Others were not, and may be visible.",
        kinds=listed(dict.fromkeys(kinds), 14) or say("none"),
    )


def flattered(result: AuditResult) -> set[str]:
    """The systems whose figures are known to be too good."""
    return {
        str(dict(notice.values)["system"])
        for notice in notices_of(result)
        if is_about_overlap(notice) or notice.code == "premarking_flattered"
    }


def caveats(result: AuditResult) -> Iterator[str]:
    notices = notices_of(result)
    for code in _CAVEATS:
        if alike := [notice for notice in notices if notice.code == code]:
            yield from _told_once(alike)
    if not questions.has_kinds(result):
        yield say(
            """This result is older than the counts by kind of identifier, so a stray "de" exposes a
            patient as a surname does. Audit again to tell them apart."""
        )
    if questions.is_weighted(result):
        yield say(WEIGHTED)
    yield from (shortened(text, _LONGEST_CAVEAT) for text in skipped_sentences(result))
    yield from _many_unknown(result)


def _told_once(notices: list[Notice]) -> Iterator[str]:
    """Word warnings of one code. Of several systems' the first is enough, with their names."""
    _, *others = [name for each in notices if (name := dict(each.values).get("system"))] or [""]
    if others:
        likewise = say("Likewise: {systems}.", systems=joined(map(str, others)))
        yield f"{_sentence(notices[0])} {likewise}"
    else:
        yield from map(_sentence, notices[:3])


def _sentence(notice: Notice) -> str:
    values: dict[str, object] = dict(notice.values)
    if "source" in values:
        values["source"] = file_name(str(values["source"]))
    if kind := values.get("kind"):
        values["kind"] = _known_kind(str(kind))
    text = shortened(Notice(notice.code, **values).on_page(language()) or "", _LONGEST_CAVEAT)
    # A name keeps its case.
    return f"{text if {'system', 'source'} & values.keys() else capitalized(text)}."


def _known_kind(kind: str) -> str:
    return say("birth date") if kind == "date" else names.kind(kind)


def _many_unknown(result: AuditResult) -> Iterator[str]:
    total = questions.total(result, questions.systems(result)[0])
    for row in rows_of(result.groups, GroupRow, system=total.system, group=UNKNOWN):
        if row.patients >= _MANY_UNKNOWN * total.patients and "," not in row.attribute:
            yield say(
                "{some} patients have an unknown {attribute}, and are in none of its comparisons.",
                some=out_of(row.patients, total.patients),
                attribute=names.attribute(row.attribute),
            )
