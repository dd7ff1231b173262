"""`rebalance_notes`: every arm behind one function."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from deid_audit.auditing import AuditSettings
from deid_audit.core import (
    AttributeValue,
    Corpus,
    InputError,
    Note,
    Notice,
    as_corpus,
    counted,
    folded,
    fresh_ids,
    is_synthetic,
    listing,
    require_extra,
    synthetic_marks,
)
from deid_audit.defaults import AGE_BANDS
from deid_audit.groups import AgeBands
from deid_audit.identifiers import Age, read_age
from deid_audit.mitigation.notes.drafts import Draft, draft_notes
from deid_audit.mitigation.notes.embedding import TFIDF
from deid_audit.mitigation.notes.shortfall import find_cells
from deid_audit.training import Progress

METHODS = ("none", "duplicate", "surrogates", "smote", "mcrage")
# With the control: the decoder of `smote` and `mcrage`, fed random vectors.
ALL_METHODS = (*METHODS, "random")


@dataclass(frozen=True)
class Rebalanced:
    # The real notes, unchanged, then the new ones.
    corpus: Corpus
    # `attribute group real synthetic`: numbers of notes.
    cells: pd.DataFrame = field(repr=False)
    warnings: tuple[Notice, ...]


def check_method(method: str, embedding: str = TFIDF) -> None:
    if method not in ALL_METHODS:
        raise InputError(f"unknown method '{method}'; expected {', '.join(ALL_METHODS)}")
    if method == "mcrage":
        require_extra("mcrage", "the method mcrage")
    if embedding != TFIDF:
        if not (embedding.startswith("hf:") and embedding.removeprefix("hf:")):
            raise InputError(f"unknown embedding '{embedding}'; expected tfidf or hf:NAME_OR_PATH")
        require_extra("transformers", embedding)


def rebalance_notes(
    corpus: Iterable[Note],
    by: str | Sequence[str | Sequence[str]],
    method: str = "mcrage",
    *,
    seed: int = 0,
    age_bands: str | Sequence[int | str] = AGE_BANDS,
    sex_m: str | None = None,
    embedding: str = TFIDF,
    progress: Progress | None = None,
) -> Rebalanced:
    """Add notes until every cell of the attributes in `by` has as many as the largest.

    A note with an unknown group is kept, and nothing is made from it. New notes reuse real
    sentences, so they are as confidential as the corpus. `progress` is called as in `train`.
    """
    check_method(method, embedding)
    settings = AuditSettings.checked(by=by, age_bands=age_bands, sex_m=sex_m, seed=seed)
    real = as_corpus(corpus)
    names = list(dict.fromkeys(name for names in settings.by for name in names))
    bands = AgeBands(settings.age_bands)
    cells = find_cells(real, names, bands, settings.sex_m)
    total = 0 if method == "none" else sum(cell.lacking for cell in cells.known)
    drafts: list[Draft] = []
    if total:
        _refuse_unusable(real)
        report = progress or (lambda *_: None)
        # Embedding and sampling come before the first note, and are most of the work.
        preparing = 4 * total
        report(0, preparing + total, "preparing")
        for draft in draft_notes(real, cells.known, method, embedding, settings):
            drafts.append(draft)
            report(preparing + len(drafts), preparing + total, "writing notes")
    balanced = _extended(real, drafts, bands)
    return Rebalanced(balanced, cells.table(filled=bool(total)), tuple(cells.warnings))


def _refuse_unusable(corpus: Corpus) -> None:
    if made := [note.id for note in corpus if is_synthetic(note)]:
        raise InputError(
            f"{corpus.source}: already holds {counted(len(made), 'synthetic note')} "
            f"({listing(made, most=3)}); rebalance the original corpus"
        )
    if not any(note.spans for note in corpus):
        raise InputError(f"{corpus.source}: no gold spans; new notes are made from annotated ones")


def _extended(real: Corpus, drafts: Sequence[Draft], bands: AgeBands) -> Corpus:
    """A new note has the patient id, the attributes and the table row of its frame."""
    notes, rows = list(real), dict(real.table.by_note) if real.table else {}
    for note_id, draft in zip(fresh_ids("synthetic", real), drafts, strict=False):
        frame = draft.note
        attributes = {
            **frame.attributes,
            **_new_ages(frame.attributes, draft.age, bands),
            **synthetic_marks([frame.id, *draft.lenders]),
        }
        notes.append(replace(frame, id=note_id, attributes=attributes))
        if row := rows.get(frame.id):
            ages = _new_ages(row, draft.age, bands)
            rows[note_id] = {name: str(ages.get(name, value)) for name, value in row.items()}
    table = real.table and replace(real.table, by_note=rows)
    return Corpus(notes, source=real.source, table=table, warnings=real.notices)


def _new_ages(
    stated: Mapping[str, AttributeValue], years: float | None, bands: AgeBands
) -> dict[str, int]:
    """A stated age follows the text, unless it is a range or of another group than the text's."""
    if years is None:
        return {}
    ages = {name: read_age(str(stated[name])) for name in stated if folded(name) in ("age", "edad")}
    return {
        name: int(years)
        for name, old in ages.items()
        if old and old.least == old.most and bands.band(old) == bands.band(Age(years, years))
    }
