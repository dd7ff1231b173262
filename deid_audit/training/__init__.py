"""Fitting taggers to annotated notes."""

from deid_audit.training.checkpoints import Arrays, read_checkpoint, write_checkpoint
from deid_audit.training.epochs import Progress
from deid_audit.training.material import flattened, refuse_shared, split_by_patient
from deid_audit.training.run import train
from deid_audit.training.sentences import sentence_starts
from deid_audit.training.settings import check_updates, kind_of, setting_names, tuning_for
from deid_audit.training.workspace import Workspace, remove
