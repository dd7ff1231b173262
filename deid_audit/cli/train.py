"""`deid-audit train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import deid_audit as da
from deid_audit.cli import flags
from deid_audit.cli.terminal import print_line, print_problem
from deid_audit.core import Corpus, InputError, counted, listing, require_gold
from deid_audit.io import NoNotesError


def command(
    corpus: Annotated[
        list[Path],
        Argument(metavar="CORPUS...", help="Annotated notes, or an export with --known."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Folder for the model; use it as -a DIR.")],
    model: Annotated[
        str, Option(metavar="fast|spacy|hf:NAME", help="What to train, or the encoder to tune.")
    ] = "fast",
    start: Annotated[
        str | None,
        Option("--from", metavar="builtin|DIR", help="A trained fast model to go on from."),
    ] = None,
    dev: Annotated[
        Path | None,
        Option(
            metavar="CORPUS",
            help="Notes to judge by. Without them, spacy and hf hold out a tenth of the patients.",
        ),
    ] = None,
    groups: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Table with id and patient_id, if the notes lack the latter."),
    ] = None,
    column: flags.Column = None,
    patient: flags.Patient = None,
    known: flags.Known = None,
    partial_gold: flags.PartialGold = False,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    augment: flags.Augment = False,
    resume: Annotated[bool, Option(help="Go on from the last checkpoint in --out.")] = False,
    updates: flags.Updates = None,
    epochs: flags.Epochs = None,
    patience: flags.Patience = None,
    learning_rate: flags.LearningRate = None,
    batch_size: flags.BatchSize = None,
    keep_plain: flags.KeepPlain = None,
    max_dev_notes: flags.MaxDevNotes = None,
    window: flags.Window = None,
    freeze_layers: flags.FreezeLayers = None,
    device: flags.Device = None,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Train a tagger on annotated notes. The model is as confidential as they are."""
    from deid_audit.cli.progress import training_progress
    from deid_audit.training import Workspace

    corpora = _read_all(
        [*corpus, *filter(None, [dev])],
        groups,
        partial_gold=partial_gold,
        column=column,
        patient=patient,
        known=flags.known_kinds(known),
        birth_date=birth_date,
        note_date=note_date,
        date_order=date_order,
    )
    dev_corpus = corpora.pop() if dev else None
    try:
        with training_progress() as progress:
            manifest = da.train(
                corpora,
                out,
                model=model,
                start=start,
                dev=dev_corpus,
                augment=augment,
                resume=resume,
                seed=seed,
                updates=updates,
                epochs=epochs,
                patience=patience,
                learning_rate=learning_rate,
                batch_size=batch_size,
                keep_plain=keep_plain,
                max_dev_notes=max_dev_notes,
                window=window,
                freeze_layers=freeze_layers,
                device=device,
                progress=progress,
            )
    except KeyboardInterrupt:
        can_resume = Workspace(out).checkpoint.exists()
        print_problem("stopped", "add --resume to go on" if can_resume else "nothing was saved")
        raise
    _print_summary(manifest)
    print_line(f"Model: {out}")


def _print_summary(manifest: dict[str, Any]) -> None:
    notes, facts = manifest["notes"], manifest["training"]
    added = f" and {notes['augmented']:,} made-up ones" if notes["augmented"] else ""
    start = f", going on from {manifest['start']['model']}" if "start" in manifest else ""
    print_line(f"Trained on {counted(notes['train'], 'note')}{added}{start}.")

    def score(name: str) -> str:
        epoch = f", at epoch {facts['best_epoch']}" if "best_epoch" in facts else ""
        before = f", and {facts['start'][name]:.3f} before" if "start" in facts else ""
        return f"{counted(notes['dev'], 'dev note')}: {facts[name]:.3f}{epoch}{before}"

    if "dev_f1" in facts:
        only = f" of {listing(facts['dev_labels'], most=8)}" if "dev_labels" in facts else ""
        print_line(f"Typed F1{only} on {score('dev_f1')}.")
    if "dev_recall" in facts:
        print_line(
            f"Share hidden of the spans marked in {score('dev_recall')}. "
            "Their gold is partial, so it cannot tell what is wrongly hidden."
        )


def _read_all(
    paths: list[Path], groups: Path | None, *, partial_gold: bool, **columns: Any
) -> list[Corpus]:
    """Read each corpus. Beside an export, annotated notes need not have its columns."""
    corpora, refusals = [], []
    for path in paths:
        try:
            corpora.append(da.read_corpus(path, groups, partial_gold=partial_gold, **columns))
        except NoNotesError as error:
            refusals.append(error)
            if len(refusals) == len(paths):
                raise refusals[0] from None
            try:
                corpora.append(require_gold(da.read_corpus(path, partial_gold=partial_gold)))
            except InputError:
                raise error from None
    return corpora
