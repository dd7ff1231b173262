"""Extra training notes, so that a tagger trained on forms also works on prose."""

from deid_audit.training.augmentation.composing import Composer
from deid_audit.training.augmentation.extra_notes import (
    augment,
    label_map,
    plain_sentences,
    with_new_names,
)
from deid_audit.training.augmentation.styles import restyled

__all__ = [
    "Composer",
    "augment",
    "label_map",
    "plain_sentences",
    "restyled",
    "with_new_names",
]
