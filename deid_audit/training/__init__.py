"""Fitting taggers to annotated notes."""

from deid_audit.training.completion import completed
from deid_audit.training.data import (
    by_patient,
    flattened,
    refuse_shared,
    sampled,
    sentence_starts,
    split_by_patient,
)
from deid_audit.training.fitting import usual_updates
from deid_audit.training.label_scheme import counterparts
from deid_audit.training.learnt import LEARNT, UNRECORDED, among_learnt, note_digest, read_learnt
from deid_audit.training.loop import Progress, no_progress
from deid_audit.training.run import train
from deid_audit.training.settings import check_updates, model_kind, setting_names, tuning_for
from deid_audit.training.workspace import (
    Arrays,
    Workspace,
    read_checkpoint,
    remove,
    write_checkpoint,
)
