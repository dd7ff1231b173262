"""The matcher on five sets of terse notes, which share no wording with the simulated warehouse.

In a set, `«` and `»` mark a mention. `{G}` is the given name and `{g}` its first word, `{A}` the
first surname and `{S}` all of them, `{I}` initials, and `{T}` and `{D}` titles. After the letter,
`^` asks for capitals, `_` lower case, `'` no accents, `~` a slip and `#` contractions.
"""

import csv
import json
import re
import tomllib
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.markdown import print_table
from benchmarks.real_counts import data_folder
from deid_audit.identifiers import KnownIdentifier, find_known

SETS, NOTES, SENTENCES, MENTIONS = range(1, 6), 250, 10, 3
_PARTICLES = re.compile("del?|la|los|[ea]l|ben|d[oa]|dos|u[lr]|ait|ould|e[zs]")
_SHORT = {
    **{"María": "Mª", "Francisco": "Fco.", "Mohamed": "Mohd.", "Muhammad": "M."},
    **{"Fernández": "Fdez.", "Rodríguez": "Rguez.", "González": "Glez."},
    **{"Martínez": "Mtnez.", "Hernández": "Hdez.", "Sánchez": "Schez."},
}
Table = dict[str, Any]


def plain(name: str) -> str:
    """Drop accents as a register does, which keeps `Ñ`."""
    name = unicodedata.normalize("NFD", name.translate(str.maketrans("łŁđĐ", "lLdD", "·")))
    return unicodedata.normalize(
        "NFC", re.sub("(?<![nN])\u0303|(?!\u0303)[\u0300-\u036f]", "", name)
    )


@cache
def real_sentences(half: int) -> list[list[str]]:
    """Every other sentence of NUBes, of MEDDOPROF train and of MEDDOCAN train's narratives."""
    sources = []
    for name in ("nubes/text.jsonl", "meddoprof/train.jsonl"):
        with (data_folder() / name).open(encoding="utf-8") as rows:
            lines = [line for row in rows for line in json.loads(row)["text"].split("\n")]
        sources.append([line for line in lines if 20 < len(line) < 300])
    paths = sorted((data_folder() / "meddocan" / "train").glob("*.txt"))
    lines = [line for path in paths for line in path.read_text("utf-8").split("\n")[16:-3]]
    sources.append([line for line in lines if 40 < len(line) < 500])
    return [[re.sub("[«»]", "", line) for line in source[half::2]] for source in sources]


@cache
def commonest_names() -> Table:
    def first(file: str, count: int) -> str:
        with (data_folder() / "names" / file).open(encoding="utf-8") as rows:
            names = [row[1].title() for row in csv.reader(rows) if row and row[0].isdigit()]
        return "|".join(names[:count])

    given = {sex: first(f"first_names_{sex}.csv", 300) for sex in ("male", "female")}
    return {**given, "surnames": first("surnames_ge100.csv", 1500), "count": 2}


def typed(name: str, how: str, rng: Random) -> str:
    if how in ("^", "_"):
        name = rng.choice([name, plain(name)])
        return name.upper() if how == "^" else name.lower()
    if how == "~" and len(word := max(name.split(), key=len)) > 4:
        at = rng.randrange(1, len(word) - 1)
        middles = (
            word[at + 1],
            word[at] * 2 + word[at + 1],
            word[at + 1] + word[at],
            rng.choice("aeiosnrb") + word[at + 1],
        )
        return name.replace(word, word[:at] + rng.choice(middles) + word[at + 2 :], 1)
    if how == "#":
        return " ".join(_SHORT.get(word, word) for word in name.split())
    return plain(name) if how == "'" else name


def draw_note(trial: Table, names: Table, rng: Random) -> tuple[str, list[KnownIdentifier]]:
    """A marked note, and its patient's name in one of the layouts of a register."""
    is_female = rng.random() < 0.5
    given = rng.choice(names["female" if is_female else "male"].split("|"))
    surnames = rng.sample(names["surnames"].split("|"), names["count"])
    family, words, is_plain = " ".join(surnames), given.split(), rng.randrange(4) < 3
    layouts = ([f"{family}, {given}"], [given, *surnames], [f"{given} {family}"], [given, family])
    values = [plain(value).upper() if is_plain else value for value in rng.choice(layouts)]
    slots = {
        **{"G": given, "g": given if words[0] in ("El", "Abd", "Md") else words[0]},
        **{
            "A": surnames[0],
            "S": family,
            "I": " ".join(f"{w[0]}." for w in words if w[0].isupper()),
        },
        **({"T": "Sra.", "D": "Dña."} if is_female else {"T": "Sr.", "D": "D."}),
    }

    def fill(slot: re.Match[str]) -> str:
        name = typed(slots[slot[1]], slot[2], rng)
        return name[0].upper() + name[1:] if slot.start() < 2 and slot[2] != "_" else name

    lines = [rng.choice(rng.choice(real_sentences(trial["half"]))) for _ in range(SENTENCES)]
    for mention in rng.sample(trial["mentions"], MENTIONS):
        lines.insert(rng.randrange(len(lines) + 1), re.sub(r"\{(\w)(.?)\}", fill, mention))
    own = plain(f"{given} {family}").lower().split()
    traps = [t for word, each in trial["traps"].items() if plain(word).lower() in own for t in each]
    if traps and rng.random() < 0.5:
        lines.insert(rng.randrange(len(lines) + 1), rng.choice(traps))
    marked = "".join(line + (rng.choice(" \n") if line[-1] == "." else "\n") for line in lines)
    return marked, [KnownIdentifier("patient_name", value) for value in values]


def score(marked: str, known: list[KnownIdentifier]) -> Counter[str]:
    """A mention is `whole` if each of its words is found, but for particles and initials."""
    text, pairs = re.sub("[«»]", "", marked), enumerate(re.finditer("«.*?»", marked))
    mentions = [(pair.start() - 2 * at, pair.end() - 2 * at - 2) for at, pair in pairs]
    spans = find_known(text, known)
    counts = Counter(mentions=len(mentions), spans=len(spans))
    counts["right"] = sum(any(s.start < b and a < s.end for a, b in mentions) for s in spans)
    for start, end in mentions:
        words = list(re.compile(r"[^\W\d]{2,}").finditer(text, start, end))
        main = [w for w in words if not _PARTICLES.fullmatch(plain(w[0]).lower())] or words
        counts["whole"] += all(any(s.start <= w.start() < s.end for s in spans) for w in main)
    return counts


def main() -> None:
    cells: dict[str, list[str]] = {}
    for number in SETS:
        path = Path(__file__).with_name("known_trial_sets") / f"{number}.toml"
        trial, rng = tomllib.loads(path.read_text("utf-8")), Random(number)
        tallies = {
            tradition: sum((score(*draw_note(trial, names, rng)) for _ in range(NOTES)), Counter())
            for tradition, names in {**trial["traditions"], "INE": commonest_names()}.items()
        }
        for tradition, c in {**tallies, "All": sum(tallies.values(), Counter())}.items():
            shares = f"{c['whole'] / c['mentions']:.1%} / {c['right'] / c['spans']:.1%}"
            cells.setdefault(tradition, []).append(shares)

        values = [
            score(marked, [KnownIdentifier(kind, value)])
            for kind, of_kind in trial["values"].items()
            for value, sentences in of_kind.items()
            for marked in sentences
        ]
        for row, results in (
            ("Other kinds: found", [c["right"] > 0 for c in values if c["mentions"]]),
            ("Other kinds: traps taken", [c["spans"] > 0 for c in values if not c["mentions"]]),
        ):
            cells.setdefault(row, []).append(f"{sum(results)} of {len(results)}")
    headings = ["Recall / precision", *(f"Set {number}" for number in SETS)]
    print_table(headings, ([name, *row] for name, row in cells.items()))


if __name__ == "__main__":
    main()
