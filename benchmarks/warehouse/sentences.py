"""Real clinical sentences, in two parts: one to tune on and one to report on."""

import json
import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from benchmarks.real_counts import data_folder
from deid_audit.core import folded
from deid_audit.formats import read_notes
from deid_audit.identifiers import WORD

_THE_PATIENT = re.compile(r"\b(?:[Ee]l|[Ll]a) paciente\b")


class Sentences(NamedTuple):
    every: list[str]
    # By folded word, the sentences that use it in lower case.
    using: dict[str, list[str]]
    # Those that say `el paciente` or `la paciente`, with `{}` in its place.
    of_the_patient: list[str]


@cache
def real_sentences(held_out: bool) -> Sentences:
    """MEDDOCAN's sentences without an identifier, and every other row of NUBes.

    NUBes keeps the unmarked names that its publishers made up, which are other people's.
    """
    every: list[str] = []
    for split in ("test",) if held_out else ("train", "dev"):
        for note in read_notes(data_folder() / "meddocan" / split):
            for match in re.finditer(r"\S.*?(?:\.(?= [A-ZÁÉ])|$)", note.text, re.MULTILINE):
                if not any(s.start < match.end() and match.start() < s.end for s in note.spans):
                    every.append(match[0].strip())
    rows = (data_folder() / "nubes" / "text.jsonl").read_text(encoding="utf-8").splitlines()
    for row in rows[held_out::2]:
        every += re.sub(r" (?=[.,:;)])|(?<=\() ", "", json.loads(row)["text"]).splitlines()
    every = [sentence for sentence in dict.fromkeys(every) if 25 <= len(sentence) <= 400]
    using = defaultdict(list)
    fold = cache(folded)
    for sentence in every:
        for word in dict.fromkeys(filter(str.islower, WORD.findall(sentence))):
            using[fold(word)].append(sentence)
    gapped = (
        _THE_PATIENT.sub("{}", sentence, count=1) for sentence in every if "{" not in sentence
    )
    return Sentences(every, dict(using), [sentence for sentence in gapped if "{}" in sentence])
