"""The share of names that are hidden whole in damaged text: docs/model-card.md.

The damage is done with the standard library, and owes nothing to the repair.
"""

import argparse
import json
import quopri
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import pairwise
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import quote

import deid_audit as da
from benchmarks.markdown import print_table
from benchmarks.real_counts import data_folder
from benchmarks.trial_sets import FREE_TEXT, NAMES
from deid_audit.probing.damage import DAMAGES
from deid_audit.repair import steps

Damage = Callable[[str], str]

_ASCII = "".join(map(chr, range(0x80)))


def _accents(write: Damage) -> Damage:
    return lambda text: re.sub(r"[^\x00-\x7f]", lambda letter: write(letter[0]), text)


def _in_words(sign: str) -> Damage:
    """Put a sign after the first syllable of the longer words that have a capital."""
    return lambda text: re.sub(r"\b([A-Z][a-z]?[aeiou])(?=[^\Waeiou\d]\w\w)", rf"\1{sign}", text)


def _stripped(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


_mojibake = DAMAGES["mojibake"]
KINDS: dict[str, Damage] = {
    **DAMAGES,
    "numeric entities": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    "entities, twice": lambda text: DAMAGES["html-entities"](text).replace("&", "&amp;"),
    "RTF's \\u": _accents(lambda letter: f"\\u{ord(letter)}?"),
    "JSON": lambda text: json.dumps(text)[1:-1],
    "percent": lambda text: quote(text, safe=_ASCII),
    "quoted-printable": _accents(lambda letter: quopri.encodestring(letter.encode()).decode()),
    "mojibake, twice": lambda text: _mojibake(_mojibake(text)),
    "mojibake, bytes lost": lambda text: re.sub("[\xad\x80-\x9f]", "", _mojibake(text)),
    "cp850": lambda text: text.encode("cp850", "replace").decode("cp1252", "replace"),
    "two � a letter": lambda text: text.encode().decode("ascii", "replace"),
    "? for a letter": lambda text: text.encode("ascii", "replace").decode(),
    "accents stripped": _stripped,
    "soft hyphens": _in_words("\xad"),
    "hyphens at line ends": _in_words("-\n"),
}


class Name(NamedTuple):
    # Where the damaged text has what became of its letters.
    places: list[int]
    is_changed: bool


def damaged(note: da.Note, damage: Damage) -> tuple[str, list[Name]]:
    """Damage a note word by word, so that the names' words can be followed."""
    names = [span for span in note.spans if span.label in NAMES]
    words = [
        [word.span() for word in re.compile(r"[^\W\d_]+").finditer(note.text, span.start, span.end)]
        for span in names
    ]
    cuts = sorted({0, len(note.text), *(edge for name in words for word in name for edge in word)})
    text, moved = "", {0: 0}
    for start, end in pairwise(cuts):
        text += damage(note.text[start:end])
        moved[end] = len(text)
    return text, [
        Name(
            [p for a, b in name for p in range(moved[a], moved[b]) if text[p].isalnum()],
            any(note.text[a:b] != text[moved[a] : moved[b]] for a, b in name),
        )
        for name in words
    ]


def hidden_names(
    notes: da.Corpus, damage: Damage, anonymizer: da.Anonymizer
) -> Iterator[tuple[bool, bool]]:
    """For each name, whether every letter is hidden, and whether the damage changed it."""
    for note in notes:
        text, names = damaged(note, damage)
        (spans,) = anonymizer.predict([text])
        hidden = {place for span in spans for place in range(span.start, span.end)}
        yield from ((hidden.issuperset(name.places), name.is_changed) for name in names)


def _share(found: list[bool]) -> str:
    return f"{sum(found) / len(found):.3f} of {len(found):,}" if found else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--anonymizer", default="builtin", metavar="SPEC")
    parser.add_argument(
        "--tuning", action="store_true", help="score MEDDOCAN dev and the tuning notes instead"
    )
    parser.add_argument("--no-repair", action="store_true", help="tag each text as it is")
    parser.add_argument("--kind", action="append", choices=KINDS, help="only this damage")
    options = parser.parse_args()
    split, half = ("dev", "tuning") if options.tuning else ("test", "heldout")
    corpora = {
        f"MEDDOCAN {split}": da.read_corpus(data_folder() / "meddocan" / split),
        f"Free text {half}": da.read_corpus(FREE_TEXT / f"{half}.jsonl"),
    }
    anonymizer, rows = da.load_anonymizer(options.anonymizer), []
    with patch.multiple(steps, _NESTED=(), _FINAL=()) if options.no_repair else nullcontext():
        for kind in options.kind or KINDS:
            row = [kind]
            for notes in corpora.values():
                names = list(hidden_names(notes, KINDS[kind], anonymizer))
                row.append(_share([is_hidden for is_hidden, _ in names]))
                row.append(_share([is_hidden for is_hidden, is_changed in names if is_changed]))
            rows.append(row)
    columns = (f"{name}, {which}" for name in corpora for which in ("all names", "changed"))
    print_table(["Damage", *columns], rows)


if __name__ == "__main__":
    main()
