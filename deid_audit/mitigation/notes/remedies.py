"""The remedies that add no note to a group: `augment`, `finetune` and `threshold`."""

from deid_audit.mitigation.notes.rebalancing import TrainingNotes
from deid_audit.mitigation.task import Trained, Trainer


def augmented(trainer: Trainer[TrainingNotes]) -> Trained[TrainingNotes]:
    return trainer.train(trainer.data, augment=True)


def finetuned(trainer: Trainer[TrainingNotes]) -> Trained[TrainingNotes]:
    assert trainer.start is not None
    return trainer.train(trainer.data, **trainer.start.to_go_on)


def as_it_is(trainer: Trainer[TrainingNotes]) -> Trained[TrainingNotes]:
    """Train nothing. Like every arm's model, it gets its threshold once dev is scored."""
    assert trainer.start is not None
    trainer.start.copy_to(trainer.folder)
    return Trained(trainer.folder, trainer.data, updates=0)
