"""`builtin`'s name recall in usual writing, for all probe names and for those it has never seen.

A word is seen if, whatever its case and accents, it stands in the training notes, in a data file
of the augmentation or the surrogates, or in the model's word lists. It may still have a word
vector. A name is unseen if none of its words is seen, apart from particles such as "de" and "El".
Run `python -m recipes.builtin` first, which writes some of those notes.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from benchmarks.markdown import print_table
from deid_audit import surrogates
from deid_audit.anonymizers.fast.adapter import BUILTIN_FOLDER, load_builtin
from deid_audit.anonymizers.fast.hashing import key, plain
from deid_audit.anonymizers.fast.storage import read_tagger
from deid_audit.core import folded
from deid_audit.formats import read_notes
from deid_audit.metrics import recall_interval
from deid_audit.probing import ProbeSettings, prepare
from deid_audit.probing.scoring import Outcome, as_level, score
from deid_audit.running import Execution
from deid_audit.training import augmentation

CONFIG = Path(__file__).parents[1] / "configs" / "train-builtin.toml"
PARTICLES = frozenset({"de", "del", "la", "los", "da", "do", "el", "ben", "ait", "ould", "ur", "n"})
# Below this many names, a recall says more about those names than about the tagger.
LEAST_NAMES = 10


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


def training_texts() -> Iterator[str]:
    config = tomllib.loads(CONFIG.read_text(encoding="utf-8"))
    yield from (note.text for path in config["corpus"] for note in read_notes(Path(path)))
    for package in (augmentation, surrogates):
        for file in Path(package.__path__[0], "data").iterdir():
            yield file.read_text(encoding="utf-8")


def unseen_names(names: Iterable[str]) -> set[str]:
    seen = set(map(folded, {word for text in training_texts() for word in words_of(text)}))
    listed = set(read_tagger(BUILTIN_FOLDER)[0].lexicon.keys.tolist())
    return {
        name
        for name in names
        if not any(
            folded(word) in seen or key(plain(word)) in listed
            for word in words_of(name)
            if folded(word) not in PARTICLES or word == name
        )
    }


def written_names(outcome: Outcome) -> list[str]:
    return [outcome.probe.note.text[span.start : span.end] for span in outcome.probe.scored]


def only(names: set[str], outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    for outcome in outcomes:
        kept = np.array([name in names for name in written_names(outcome)])
        if kept.any():
            drawn = tuple(name for name in written_names(outcome) if name in names)
            scored = tuple(compress(outcome.probe.scored, kept))
            probe = replace(outcome.probe, names=drawn, scored=scored)
            yield Outcome(probe, outcome.hidden[kept], outcome.missed[kept])


def recall_cell(outcomes: list[Outcome]) -> str:
    level = as_level(outcomes)
    return "{:.3f} ({:.3f}–{:.3f})".format(level.recall, *recall_interval(level))


def main() -> None:
    probes = prepare(ProbeSettings.checked(vary="name-origin")).probes
    system = load_builtin()
    outcomes = score(probes, [system], Execution())[system.name]
    unseen = unseen_names({name for outcome in outcomes for name in written_names(outcome)})
    groups: defaultdict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        groups[f"`{outcome.probe.level}`"].append(outcome)
    for sex in ("female", "male"):
        groups[f"all, {sex}"] = [outcome for outcome in outcomes if outcome.probe.sex == sex]

    rows, by_sex = [], []
    for title, group in groups.items():
        new = list(only(unseen, group))
        count = len({name for outcome in new for name in outcome.probe.names})
        sexes = [[o for o in group if o.probe.sex == sex] for sex in ("female", "male")]
        recalls = [as_level(each).recall for each in sexes] if all(sexes) else []
        by_sex += recalls
        cells = [f"{recall:.3f}" for recall in recalls] or ["", ""]
        unseen_recall = recall_cell(new) if count >= LEAST_NAMES else "too few"
        rows.append([title, recall_cell(group), *cells, str(count), unseen_recall])
    headings = ["Names", "Recall (95% interval)", "Women", "Men", "Unseen names", "Their recall"]
    print_table(headings, rows)
    overall = [as_level(group).recall for group in groups.values()]
    for title, found in (("origins and sexes", overall), ("each origin's women and men", by_sex)):
        print(f"Over {title}: lowest {min(found):.3f}, spread {max(found) - min(found):.3f}.")


if __name__ == "__main__":
    main()
