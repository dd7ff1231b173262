"""`train --model fast`."""

from deid_audit.training.fast.fitting import fitted_tagger, train_fast

__all__ = ["fitted_tagger", "train_fast"]
