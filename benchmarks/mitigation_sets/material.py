"""Everything that an arm of a trial can learn from, besides the trial's own training notes."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

import deid_audit as da
from benchmarks.real_counts import data_folder
from deid_audit.core import folded
from deid_audit.identifiers import WORD, shipped_origins
from deid_audit.surrogates import faker_list
from deid_audit.training.augmentation.names import _FURTHER_LOCALES
from deid_audit.training.fast.word_lists import _lists


def builtin_notes(folder: Path) -> list[da.Note]:
    """The notes that `builtin` is trained on. `folder` has those that its recipe writes."""
    written = [folder / "meddoprof.jsonl", folder / "made-up.jsonl"]
    for path in written:
        if not path.exists():
            raise SystemExit(f"{path} is missing: run python -m recipes.builtin first")
    real = [data_folder() / "meddocan" / split for split in ("train", "dev")]
    return [note for path in (*real, *written) for note in da.read_corpus(path)]


def listed_words() -> set[str]:
    """The words of the templates and lists of augmentation, of surrogates and of the tagger."""
    return vocabulary(_listed())


def vocabulary(texts: Iterable[str]) -> set[str]:
    """The folded words of some texts."""
    pieces = {piece for text in texts for piece in text.split()}
    return set(WORD.findall(folded(" ".join(pieces))))


def _listed() -> Iterator[str]:
    for package in ("deid_audit.training.augmentation", "deid_audit.surrogates"):
        for file in (files(package) / "data").iterdir():
            yield file.read_text(encoding="utf-8")
    # The tagger's lists hold the pools of surrogates, with Faker's names and towns.
    for entries in _lists():
        yield from entries
    for locale in _FURTHER_LOCALES:
        for names in ("first_names", "last_names"):
            yield from faker_list("person", locale, names)
    for listed in shipped_origins().values():
        yield from (*listed.female, *listed.male, *listed.surnames)
