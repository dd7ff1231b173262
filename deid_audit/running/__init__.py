"""Work on batches of notes: in this process, on this machine's cores or on a Dask cluster."""

from deid_audit.running.batch import find_spans
from deid_audit.running.checkpoints import Checkpoints
from deid_audit.running.execution import BATCH_SIZE, Execution, Progress, Resume, Scheduler
from deid_audit.running.local import process_pool
