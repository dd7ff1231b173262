"""The sentences that the preview's page and its terminal view share."""

from deid_audit.redaction import Kind, Preview
from deid_audit.report.language import plural, say


def kind_names(preview: Preview) -> dict[Kind, str]:
    if not preview.has_gold:
        return {Kind.HIDDEN: say("hidden")}
    return {
        Kind.LEAKED: say("leaked"),
        Kind.WRONG: say("wrongly hidden"),
        Kind.HIDDEN: say("hidden"),
    }


def totals_sentence(preview: Preview) -> str:
    notes = plural(preview.notes_counted, "{n} note", "{n} notes")
    if not preview.has_gold:
        return say(
            "Tokens hidden in {notes}: {hidden}. With no gold spans, a leak cannot be marked: "
            "read the redacted side.",
            notes=notes,
            hidden=preview.totals[Kind.HIDDEN],
        )
    return say(
        "Tokens in {notes}: {leaked} leaked, {wrong} wrongly hidden and {hidden} hidden. "
        "The worst notes come first.",
        notes=notes,
        **{kind.value: preview.totals[kind] for kind in Kind},
    )


def left_out_sentences(preview: Preview) -> list[str]:
    sentences = []
    if preview.beyond_limit:
        sentences.append(
            plural(
                preview.beyond_limit,
                "{n} note is left out, beyond the limit of {limit} (--limit).",
                "{n} notes are left out, beyond the limit of {limit} (--limit).",
                limit=len(preview.notes),
            )
        )
    if preview.skipped:
        sentences.append(
            plural(
                preview.skipped,
                "{n} note is left out, since the saved output does not fit its text.",
                "{n} notes are left out, since the saved output does not fit their text.",
            )
        )
    return sentences
