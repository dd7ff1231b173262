"""The preview as one offline page. Unlike a report, it holds note text."""

import base64
import hashlib
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

from deid_audit.core import UNKNOWN, InputError
from deid_audit.io import check_destination, private_file
from deid_audit.redaction import Outcome, Piece, Preview
from deid_audit.report import names
from deid_audit.report.language import localized, plural, say, use_language
from deid_audit.report.rendering import page_environment
from deid_audit.report.writing import REPORT_NAME


def preview_page(preview: Preview, lang: str) -> str:
    script = (files("deid_audit.report") / "templates" / "preview.js").read_text("utf-8")
    environment = page_environment()
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    with use_language(lang):
        return environment.get_template("preview.html").render(
            preview=preview,
            source=Path(preview.source).name or preview.source,
            totals=totals_sentence(preview),
            left_out=" ".join(left_out_sentences(preview)),
            data=_data(preview),
            script=Markup(script),
            # The page's policy lets this script run, and no other.
            script_sha256=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )


def check_page(path: Path, inputs: Iterable[Path]) -> None:
    check_destination(path.parent, [path.name], inputs)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a preview is one page; give --out a name that ends in .html")
    if path.name.lower() == REPORT_NAME:
        raise InputError(f"{path}: a report gets mailed, and a preview must not; change --out")


def write_page(page: str, path: Path) -> None:
    with private_file(path) as draft:
        draft.write_bytes(page.encode("utf-8", "replace"))


def kind_names(preview: Preview) -> dict[Outcome, str]:
    if not preview.has_gold:
        return {Outcome.HIDDEN: say("hidden")}
    return {
        Outcome.LEAKED: say("leaked"),
        Outcome.WRONG: say("wrongly hidden"),
        Outcome.HIDDEN: say("hidden"),
    }


def totals_sentence(preview: Preview) -> str:
    notes = plural(preview.notes_counted, "{n} note", "{n} notes")
    if not preview.has_gold:
        return say(
            "Tokens hidden in {notes}: {hidden}. With no gold spans, a leak cannot be marked: "
            "read the redacted side.",
            notes=notes,
            hidden=preview.totals[Outcome.HIDDEN],
        )
    return say(
        "Tokens in {notes}: {leaked} leaked, {wrong} wrongly hidden and {hidden} hidden. "
        "The worst notes come first.",
        notes=notes,
        **{kind.value: preview.totals[kind] for kind in Outcome},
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


def _data(preview: Preview) -> dict[str, object]:
    """Labels and groups go by their numbers, to keep the page small."""
    labels = sorted({mark.label for each in preview.notes for mark in each.marks})
    label_numbers = {label: number for number, label in enumerate(labels)}
    attributes, group_numbers = [], []
    for grouping in preview.groupings:
        of_shown = [grouping.of_note[each.index] for each in preview.notes]
        groups = [group for group in (*grouping.groups, UNKNOWN) if group in of_shown]
        group_numbers.append([groups.index(group) for group in of_shown])
        attributes.append(
            {
                "name": names.attribute(grouping.attribute),
                "groups": [names.group(grouping.attribute, group) for group in groups],
            }
        )
    notes = [
        {
            "id": each.note.id,
            "groups": [numbers[position] for numbers in group_numbers],
            "lines": [
                [_packed(piece, label_numbers) for piece in line]
                for line in each.lines(preview.style)
            ],
        }
        for position, each in enumerate(preview.notes)
    ]
    return {
        "notes": notes,
        "labels": [_label_name(label) for label in labels],
        "attributes": attributes,
        "kinds": kind_names(preview),
        "words": _script_words(),
    }


def _label_name(label: str) -> str:
    """In words where it has them, and always as the result tables spell it."""
    words = names.label(label)
    return label if words == label else f"{label} ({words})"


def _packed(piece: Piece, label_numbers: Mapping[str, int]) -> object:
    if piece.mark:
        label = label_numbers[piece.mark.label]
        return piece.original, piece.redacted, piece.mark.kind, label, int(piece.continues)
    return piece.original if piece.original == piece.redacted else (piece.original, piece.redacted)


def _script_words() -> dict[str, object]:
    """The script fills in `n` and `total`."""
    later = {"n": "{n}", "total": "{total}"}
    return {
        "thousands": localized(","),
        "matching": say("Notes: {n} of {total}", **later),
        Outcome.LEAKED: {
            "total": say("Leaked passages: {total}", **later),
            "position": say("Leaked passage {n} of {total}", **later),
            "keys": say("next and previous leak"),
        },
        Outcome.WRONG: {
            "total": say("Wrongly hidden passages: {total}", **later),
            "position": say("Wrongly hidden passage {n} of {total}", **later),
            "keys": say("next and previous wrongly hidden passage"),
        },
        Outcome.HIDDEN: {
            "total": say("Hidden passages: {total}", **later),
            "position": say("Hidden passage {n} of {total}", **later),
            "keys": say("next and previous hidden passage"),
        },
    }
