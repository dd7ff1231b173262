"""`deid-audit corpus describe`."""

import deid_audit as da
from deid_audit import defaults
from deid_audit.cli import flags


def command(
    corpus: flags.Notes,
    by: flags.By = None,
    groups: flags.Groups = None,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    age_bands: flags.AgeBands = defaults.AGE_BANDS,
    sex_m: flags.SexM = None,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Show notes, labels and sensitive tokens per group.

    Without --by, the groups are those of sex and age, where the corpus tells them.
    """
    from deid_audit.auditing import describe
    from deid_audit.cli.summaries.corpus import print_summary

    description = describe(
        da.read_corpus(
            corpus, groups, birth_date=birth_date, note_date=note_date, date_order=date_order
        ),
        by or (),
        age_bands,
        sex_m,
    )
    print_summary(description)
