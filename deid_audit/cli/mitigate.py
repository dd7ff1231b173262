"""`deid-audit mitigate`."""

from pathlib import Path
from typing import Annotated, cast

from typer import Argument, Context, Option

import deid_audit as da
from deid_audit import defaults
from deid_audit.cli import flags
from deid_audit.cli.terminal import print_line, print_problem


def command(
    context: Context,
    train: Annotated[
        Path, Argument(metavar="TRAIN", help="Annotated notes, or a table with --target.")
    ],
    out: Annotated[
        Path, Option(metavar="DIR", help="Folder for the tables, the report and the chosen model.")
    ],
    test: Annotated[
        Path | None, Option(metavar="PATH", help="Other patients, to report on.")
    ] = None,
    by: flags.By = None,
    dev: Annotated[
        Path | None,
        Option(metavar="PATH", help="Other patients, to choose by. Default: a fifth of TRAIN."),
    ] = None,
    folds: Annotated[
        int | None,
        Option(metavar="K", help="Pool TRAIN, --dev and --test, and test on each patient once."),
    ] = None,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME,...",
            help="Remedies to compare with none. Default: mcrage, augment, finetune, and with "
            "--from threshold. Also: duplicate, surrogates, smote, random. Combine with +, as in "
            "mcrage+finetune. For a table: duplicate, smote, mcrage.",
        ),
    ] = None,
    start: Annotated[
        str | None,
        Option(
            "--from",
            metavar="builtin|DIR|hf:NAME",
            help="The model that finetune goes on from (default: builtin) and that threshold "
            "adjusts (default: that of none).",
        ),
    ] = None,
    unannotated: flags.Unannotated = None,
    max_fpr: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="Give each arm the threshold that hides at most this share of any group's "
            f"ordinary words on dev. Default: {defaults.MAX_FPR}.",
        ),
    ] = None,
    seeds: Annotated[
        int, Option(metavar="N", help="Train each arm N times, with seeds from --seed up.")
    ] = defaults.SEEDS,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="fast (the default), spacy or hf:NAME. For a table: forest (the default), "
            "shallow-forest or logistic.",
        ),
    ] = None,
    precision_margin: Annotated[
        float,
        Option(
            metavar="DIFFERENCE",
            help="The most dev precision that an arm may lose. Beside --max-fpr, it holds only "
            "if you give it.",
        ),
    ] = defaults.PRECISION_MARGIN,
    train_at_most: Annotated[
        list[str] | None,
        Option(metavar="GROUP=N", help="Train on at most N of its patients, to try out scarcity."),
    ] = None,
    kind: flags.Kind = None,
    groups: flags.Groups = None,
    design: Annotated[
        Path | None,
        Option(metavar="FILE", help="The design.json of `sample`, for its patients and groups."),
    ] = None,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    age_bands: flags.AgeBands = defaults.AGE_BANDS,
    sex_m: flags.SexM = None,
    min_patients: Annotated[
        int, Option(metavar="N", help="Smaller groups are not tested.")
    ] = defaults.MIN_PATIENTS,
    embedding: flags.Embedding = None,
    target: flags.Target = None,
    positive: Annotated[
        str | None,
        Option(metavar="CLASS", help="With --target: the class to find. Default: 1, or the rarer."),
    ] = None,
    ignore: flags.Ignore = None,
    augment: flags.Augment = False,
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
    resume: Annotated[
        bool, Option(help="Keep the fits that earlier runs to this --out finished.")
    ] = True,
    jobs: Annotated[int, Option(metavar="N", help="Train this many models side by side.")] = 1,
    lang: flags.Lang = "en",
    charts: flags.Charts = None,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Try remedies for a gap between groups, and save the model that does best."""
    from deid_audit.cli.progress import training_progress
    from deid_audit.cli.summaries.mitigate import print_summary
    from deid_audit.mitigation import read_data, read_unannotated
    from deid_audit.report import REPORT_NAME, check_results_folder
    from deid_audit.results import MITIGATE

    check_results_folder(
        out, MITIGATE, filter(None, (train, dev, test, groups, design, unannotated, config))
    )
    dates = {"birth_date": birth_date, "note_date": note_date, "date_order": date_order}
    train_data = read_data(train, groups, target, **dates)
    test_data, dev_data = (
        path and read_data(path, groups, target, **dates) for path in (test, dev)
    )
    # The flag's conversion makes a plain number of the default, which must not pass as given.
    source = context.get_parameter_source("precision_margin")
    if source and source.name == "DEFAULT":
        precision_margin = defaults.PRECISION_MARGIN
    try:
        with training_progress() as progress:
            result = da.mitigate(
                train_data,
                test_data,
                by or (),
                out,
                dev=dev_data,
                design=design,
                methods=method,
                seeds=seeds,
                model=model,
                start=start,
                unannotated=read_unannotated(unannotated, groups, target, **dates),
                max_fpr=max_fpr,
                folds=folds,
                train_at_most=cast(
                    "dict[str, int]",
                    flags.pairs("--train-at-most", "GROUP=N, as in 0-17=8", train_at_most),
                ),
                kinds=flags.stated_kinds(kind),
                precision_margin=precision_margin,
                age_bands=age_bands,
                sex_m=sex_m,
                min_patients=min_patients,
                embedding=embedding,
                target=target,
                positive=positive,
                ignore=ignore or (),
                augment=augment,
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
                resume=resume,
                jobs=jobs,
                seed=seed,
                progress=progress,
                announce=print_line,
            )
    except KeyboardInterrupt:
        print_problem("stopped", "finished fits are kept; run it again, without --no-resume")
        raise
    da.write_results(result, out, lang=lang, charts=charts)
    print_summary(result, out)
    print_line(f"Model of {result.chosen}: {out / result.systems[0]['spec']}")
    print_line(f"Report: {out / REPORT_NAME}")
