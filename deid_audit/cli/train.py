"""`deid-audit train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deid_audit.cli import training_flags
from deid_audit.cli.config import Config, Seed
from deid_audit.cli.flags import Encoding
from deid_audit.cli.terminal import print_line, print_problem
from deid_audit.cli.time_left import training_progress
from deid_audit.core import counted
from deid_audit.reading import read_corpus
from deid_audit.training import Workspace, train


def command(
    corpus: Annotated[
        list[Path], Argument(metavar="CORPUS...", help="Annotated notes, in any known format.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Folder for the model; use it as -a DIR.")],
    model: Annotated[
        str, Option(metavar="fast|spacy|hf:NAME", help="What to train, or the encoder to tune.")
    ] = "fast",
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
    augment: training_flags.Augment = False,
    resume: Annotated[bool, Option(help="Go on from the last checkpoint in --out.")] = False,
    updates: training_flags.Updates = None,
    epochs: training_flags.Epochs = None,
    patience: training_flags.Patience = None,
    learning_rate: training_flags.LearningRate = None,
    batch_size: training_flags.BatchSize = None,
    keep_plain: training_flags.KeepPlain = None,
    max_dev_notes: training_flags.MaxDevNotes = None,
    window: training_flags.Window = None,
    freeze_layers: training_flags.FreezeLayers = None,
    device: training_flags.Device = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    config: Config = None,
) -> None:
    """Train a tagger on annotated notes. The model is as confidential as they are."""
    corpora = [read_corpus(path, groups) for path in corpus]
    dev_corpus = read_corpus(dev, groups) if dev else None
    try:
        with training_progress() as progress:
            manifest = train(
                corpora,
                out,
                model=model,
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
    notes, facts = manifest["notes"], manifest["training"]
    added = f" and {notes['augmented']:,} made-up ones" if notes["augmented"] else ""
    print_line(f"Trained on {counted(notes['train'], 'note')}{added}.")
    if "dev_f1" in facts:
        epoch = f", at epoch {facts['best_epoch']}" if "best_epoch" in facts else ""
        print_line(
            f"Typed F1 on {counted(notes['dev'], 'dev note')}: {facts['dev_f1']:.3f}{epoch}."
        )
    print_line(f"Model: {out}")
