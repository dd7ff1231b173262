"""`train`: checks its notes and settings, and records them with the model that it writes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deid_audit.anonymizers import FORMAT
from deid_audit.core import (
    NO_LABEL,
    Corpus,
    InputError,
    Note,
    Notice,
    as_corpus,
    is_synthetic,
    listing,
    require_extra,
    require_gold,
    versions,
    warn,
)
from deid_audit.training.data import refuse_shared, sampled, split_by_patient
from deid_audit.training.fitting import Run
from deid_audit.training.loop import Progress, no_progress
from deid_audit.training.partial_gold import Part, notes_of, whole_gold
from deid_audit.training.settings import (
    Tuning,
    check_updates,
    model_kind,
    setting_names,
    tuning_for,
)
from deid_audit.training.workspace import Workspace, differences

if TYPE_CHECKING:
    from deid_audit.training.start import Start

_LIBRARIES = {
    "fast": ("scipy",),
    "spacy": ("spacy", "thinc"),
    "hf": ("torch", "transformers", "tokenizers", "datasets"),
}


def train(
    corpus: Iterable[Note] | Iterable[Corpus],
    out: str | PathLike[str],
    *,
    model: str = "fast",
    start: str | PathLike[str] | None = None,
    dev: Iterable[Note] | None = None,
    augment: bool = False,
    resume: bool = False,
    seed: int = 0,
    updates: int | None = None,
    epochs: int | None = None,
    patience: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    keep_plain: float | None = None,
    max_dev_notes: int | None = None,
    window: int | None = None,
    freeze_layers: int | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Fit a tagger to annotated notes, and write it to a folder.

    The settings from `epochs` on are for `spacy` and `hf:NAME`, and the last three for `hf:NAME`
    alone. `None` is the model's default.

    Args:
        corpus: Notes with gold spans, or several corpora. One that marks only some identifiers
            is first completed by a teacher, with a warning.
        out: The folder, which `load_anonymizer` opens. It is as confidential as the notes.
        model: `"fast"`, `"spacy"` or `"hf:NAME_OR_PATH"`.
        start: `"builtin"` or the folder of a `fast` model, to go on from it and not from nothing.
        dev: Other patients' notes, to score the model on and to stop early by. Without them,
            `spacy` and `hf:NAME` hold out a tenth of the patients.
        augment: Whether to add made-up notes to the real ones.
        resume: Whether to go on with an unfinished run in `out`.
        seed: For all that is random.
        progress: Called with the steps done, the steps in all and a short status.
        updates: The number of training steps, whatever the number of notes.
        epochs: The most passes over the notes.
        patience: The epochs without a gain on dev after which training stops.
        learning_rate: The optimizer's highest rate.
        batch_size: The passages or windows in a step.
        keep_plain: The share of the sentences without identifiers that an epoch keeps.
        max_dev_notes: The most dev notes to score after each epoch.
        window: The word pieces that the model reads at once.
        freeze_layers: The lowest layers that stay as they are, with the embeddings.
        device: `"auto"`, `"cpu"`, `"cuda"` or `"mps"`.

    Returns:
        The model's manifest: its settings, inputs, labels, and facts about the training.

    Raises:
        InputError: If a setting, the notes, `start` or `out` cannot be used, if `dev` shares a
            note or a patient with the training notes, or if training diverges.
    """
    kind = model_kind(model)
    tuning = tuning_for(
        kind,
        {
            "epochs": epochs,
            "patience": patience,
            "learning_rate": learning_rate,
            "batch_size": batch_size,
            "keep_plain": keep_plain,
            "max_dev_notes": max_dev_notes,
            "window": window,
            "freeze_layers": freeze_layers,
            "device": device,
        },
    )
    if type(seed) is not int or not 0 <= seed < 2**32:
        raise InputError(f"--seed {seed}: expected a whole number from 0 to {2**32 - 1}")
    check_updates(updates)
    begun = None if start is None else _open_start(start, kind)
    if kind == "hf":
        require_extra("transformers", model)
    workspace = Workspace(Path(out))
    workspace.check(resume)
    corpora = list(map(require_gold, _corpora(corpus)))
    dev_corpora = [] if dev is None else [require_gold(as_corpus(dev))]
    settings = {name: getattr(tuning, name) for name in setting_names(kind)}
    if updates is not None:
        settings["updates"] = updates
    plan: dict[str, Any] = {
        "format": FORMAT,
        "kind": kind,
        "settings": {"model": model, "augment": bool(augment), **settings},
        "seed": seed,
        "inputs": {"train": _described(corpora), "dev": _described(dev_corpora)},
    }
    if begun:
        plan = begun.recorded_in(plan)
        warn(begun.warnings(dev_corpora))
    if resume and (finished := _already_done(workspace, plan, out)):
        return finished
    scheme = begun.tagger.labels if begun else ()
    parts, dev_parts = _train_and_dev(corpora, dev_corpora, scheme, kind, tuning, seed)
    run = Run(workspace, model, tuning, begun, augment, seed, updates, progress or no_progress)
    with workspace.running(plan):
        made = run.fit(parts, dev_parts)
        return workspace.publish(plan | made | {"versions": versions(*_LIBRARIES[kind])})


def _already_done(
    workspace: Workspace, plan: dict[str, Any], out: str | PathLike[str]
) -> dict[str, Any] | None:
    """For `resume` without a checkpoint: give the manifest, if this very run was finished."""
    if workspace.checkpoint.exists():
        return None
    if not (finished := workspace.finished()):
        warn([Notice("nothing_to_resume", folder=out)])
    elif changed := differences(finished, plan):
        raise InputError(
            f"{out}: nothing to resume: it holds a finished model with other "
            f"{listing(changed)}; leave out --resume to replace it"
        )
    return finished


def _corpora(given: Iterable[Any]) -> list[Corpus]:
    items: list[Any] = [given] if isinstance(given, Corpus | str | PathLike) else list(given)
    if all(isinstance(item, Note) for item in items):
        return [Corpus(items)]
    return [as_corpus(item) for item in items]


def _described(corpora: Sequence[Corpus]) -> list[dict[str, Any]]:
    return [
        {
            "path": each.source,
            "sha256": each.sha256(),
            "notes": len(each),
            **_before_rebalancing(each),
        }
        for each in corpora
    ]


def _before_rebalancing(corpus: Corpus) -> dict[str, str]:
    """Digest the real notes alone, so that an audit on them can tell that they were learnt."""
    if not any(map(is_synthetic, corpus)):
        return {}
    return {"real_sha256": Corpus(note for note in corpus if not is_synthetic(note)).sha256()}


def _train_and_dev(
    corpora: Sequence[Corpus],
    dev_corpora: Sequence[Corpus],
    scheme: Iterable[str],
    kind: str,
    tuning: Tuning,
    seed: int,
) -> tuple[list[Part], list[Part]]:
    labels = set(scheme).union(*(each.facts.labels for each in corpora))
    parts = [Part.of(each, labels) for each in corpora]
    if not any(note.spans for note in whole_gold(parts)) and not scheme:
        # Then `builtin` is the teacher, and brings every kind.
        labels.add(NO_LABEL)
    dev_parts = [Part.of(each, labels) for each in dev_corpora]
    notes, dev = notes_of(parts), notes_of(dev_parts)
    sources = listing(each.source for each in corpora)
    copies = Counter((note.id, note.text) for note in notes)
    if repeated := [note_id for (note_id, _), times in copies.items() if times > 1]:
        raise InputError(f"{sources}: notes given twice: {listing(repeated, most=5)}")
    if not any(note.spans for note in notes):
        raise InputError(f"{sources}: no gold spans to learn from")
    if dev:
        refuse_shared(notes, dev)
    elif kind != "fast":
        notes, dev = split_by_patient(notes, seed)
        parts, dev_parts = [part.among(notes) for part in parts], parts
    dev = sampled(dev, tuning.max_dev_notes, seed)
    if dev and not any(note.spans for note in dev):
        raise InputError("the dev notes have no gold spans to judge the model by")
    return parts, [chosen for part in dev_parts if (chosen := part.among(dev)).notes]


def _open_start(spec: str | PathLike[str], kind: str) -> "Start":
    from deid_audit.training.start import Start

    return Start(spec, kind)
