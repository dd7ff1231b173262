"""Which labels an audit covers."""

from deid_audit.auditing.settings import AuditSettings
from deid_audit.core import Corpus, InputError, listing

MOST_LABELS = 500


def audited_labels(corpus: Corpus, settings: AuditSettings) -> list[str]:
    labels = sorted(corpus.facts.labels)
    if len(labels) > MOST_LABELS:
        raise InputError(
            f"{corpus.source}: has {len(labels):,} labels, over the limit of {MOST_LABELS}"
        )
    named = (*settings.only_labels, *settings.ignore_labels)
    if absent := [label for label in named if label not in labels]:
        raise InputError(
            f"{corpus.source}: no gold span has the label {listing(absent)}; "
            f"its labels are: {listing(labels, most=40) or 'none'}"
        )
    if settings.only_labels:
        return [label for label in labels if label in settings.only_labels]
    if settings.ignore_labels and len(named) == len(labels):
        raise InputError(f"{corpus.source}: --ignore-labels leaves no label to audit")
    return [label for label in labels if label not in settings.ignore_labels]
