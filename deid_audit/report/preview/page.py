"""The preview as one offline page. Unlike a report, it holds note text."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from markupsafe import Markup

from deid_audit.core import UNKNOWN, InputError
from deid_audit.io import check_destination, private_file
from deid_audit.redaction import OUTCOMES, TIER_ORDER, Outcome, Piece, Preview, folded_word
from deid_audit.report import names
from deid_audit.report.language import localized, message, plural, say, use_language
from deid_audit.report.rendering import page_environment
from deid_audit.report.writing import REPORT_NAME

_OUTCOMES = {
    Outcome.LEAKED: message("leaked"),
    Outcome.WRONG: message("wrongly hidden"),
    Outcome.HIDDEN: message("hidden"),
    Outcome.OTHER: message("also hidden"),
}
_TIERS = {
    "direct": message("direct identifiers"),
    "quasi": message("quasi-identifiers"),
    "staff": message("staff"),
}
_TIER_NUMBERS: Mapping[str | None, int] = {tier: n for n, tier in enumerate(TIER_ORDER)}
_Item = TypeVar("_Item")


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
            words_title=words_title(preview),
            rare_words={kind: _rare_words(table.least) for kind, table in preview.words.items()},
            tiers=[say(_TIERS[tier]) for tier in TIER_ORDER],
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
    return {kind: say(_OUTCOMES[kind]) for kind in OUTCOMES[preview.gold].values()}


def totals_sentence(preview: Preview) -> str:
    notes = plural(preview.notes_counted, "{n} note", "{n} notes")
    values = {"notes": notes, **{kind.value: preview.totals[kind] for kind in Outcome}}
    if preview.gold == "whole":
        totals = say(
            "Tokens in {notes}: {leaked} leaked, {wrong} wrongly hidden and {hidden} hidden. "
            "The worst notes come first.",
            **values,
        )
    elif preview.gold == "partial":
        totals = say(
            "Tokens of the identifiers looked for in {notes}: {leaked} leaked and {hidden} hidden. "
            "Another {other} were also hidden, rightly or not. Leaks of other identifiers are not "
            "marked. The worst notes come first.",
            **values,
        )
    else:
        totals = say(
            "Tokens hidden in {notes}: {hidden}. With no gold spans, a leak cannot be marked: "
            "read the redacted side.",
            **values,
        )
    return " ".join([totals, *_setting_sentences(preview)])


def _setting_sentences(preview: Preview) -> Iterator[str]:
    if preview.hides_known:
        yield say(
            "The known identifiers are hidden too, as in redact; --no-hide-known shows which of "
            "them the anonymizer leaks."
        )
    elif preview.hides_known is not None:
        yield say("--hide-known would hide the known identifiers too, as redact does.")
    if preview.tier:
        yield say("Only one tier is marked and counted: {tier}.", tier=say(_TIERS[preview.tier]))


def words_title(preview: Preview) -> str:
    if preview.gold == "none" and preview.beyond_limit:
        return say("Commonest words in the notes shown.")
    if preview.beyond_limit:
        return say("Commonest words in all notes, also those left out.")
    return say("Commonest words in all notes.")


def _rare_words(least: int) -> str:
    if least == 1:
        return ""
    return say("Words that occur fewer than {n} times in all are not listed.", n=least)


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
    """Labels, tiers, groups and listed words go by their numbers, to keep the page small."""
    tables = preview.words
    contexts = _numbered(context for table in tables.values() for _, context in table.tokens)
    on_page = {mark.label for each in preview.notes for mark in each.marks}
    labels = _numbered(sorted(on_page.union(context.label for context in contexts)))
    words = {kind: _numbered(table.spellings) for kind, table in tables.items()}
    groups = [
        _numbered(group for group in (*grouping.groups, UNKNOWN) if group in present)
        for grouping, present in zip(preview.groupings, _present(preview), strict=True)
    ]

    def group_numbers(own: Iterable[str]) -> list[int]:
        return [numbers[group] for numbers, group in zip(groups, own, strict=True)]

    return {
        "notes": [
            {
                "id": each.note.id,
                "groups": group_numbers(g.of_note[each.index] for g in preview.groupings),
                "lines": [
                    [_packed(piece, labels, words) for piece in line]
                    for line in each.lines(preview.style)
                ],
            }
            for each in preview.notes
        ],
        "labels": [_label_name(label) for label in labels],
        "attributes": [
            {
                "name": names.attribute(grouping.attribute),
                "groups": [names.group(grouping.attribute, group) for group in numbers],
            }
            for grouping, numbers in zip(preview.groupings, groups, strict=True)
        ],
        "kinds": kind_names(preview),
        "contexts": [
            [labels[each.label], _TIER_NUMBERS.get(each.tier), *group_numbers(each.groups)]
            for each in contexts
        ],
        "lists": {
            kind: {
                "spellings": list(table.spellings.values()),
                "rows": [
                    (words[kind][word], contexts[context], tokens)
                    for (word, context), tokens in table.tokens.items()
                ],
            }
            for kind, table in tables.items()
        },
        "words": _script_words(),
    }


def _numbered(items: Iterable[_Item]) -> dict[_Item, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}


def _present(preview: Preview) -> Iterator[set[str]]:
    """For each attribute, the groups of the notes that were counted."""
    for grouping in preview.groupings:
        shown = (grouping.of_note[each.index] for each in preview.notes)
        yield set(shown if preview.gold == "none" else grouping.of_note)


def _label_name(label: str) -> str:
    """In words where it has them, and always as the result tables spell it."""
    words = names.label(label)
    return label if words == label else f"{label} ({words})"


def _packed(
    piece: Piece, labels: Mapping[str, int], words: Mapping[Outcome, Mapping[str, int]]
) -> object:
    if mark := piece.mark:
        word = words.get(mark.kind, {}).get(folded_word(piece.original))
        fields = labels[mark.label], _TIER_NUMBERS.get(mark.tier), int(piece.continues), word
        return piece.original, piece.redacted, mark.kind, *(fields[:-1] if word is None else fields)
    return piece.original if piece.original == piece.redacted else (piece.original, piece.redacted)


def _script_words() -> dict[str, object]:
    """The script fills in `n`, `total` and `word`."""
    later = {"n": "{n}", "total": "{total}"}
    return {
        "thousands": localized(","),
        "matching": say("Notes: {n} of {total}", **later),
        "none": say("no word"),
        "more": say("More"),
        "fewer": say("Fewer"),
        "chosen": {
            "total": say("“{word}” on this page: {total}", word="{word}", **later),
            "position": say("“{word}”: {n} of {total} on this page", word="{word}", **later),
            "keys": say("next and previous place of the word"),
        },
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
