import numpy as np
import pytest

from deid_audit import InputError
from deid_audit.cli.progress import TimeLeft
from deid_audit.training.loop import fit, typed_f1
from deid_audit.training.settings import Tuning
from tests.support.markup import note

DEV = [note("[A a] [A b] [A c] [A d]")]


class Scripted:
    """After its nth step it finds as many spans as the script says."""

    origin = "a script"

    def __init__(self, script, loss=1.0):
        self.script, self.loss, self.steps = script, loss, np.zeros(1, int)

    def batches(self, random):
        return [None]

    def learn(self, batch, rate, seed):
        self.steps += 1
        return self.loss

    def predict(self, texts):
        return [DEV[0].spans[: self.script[self.steps[0] - 1]]]

    def state(self):
        return {"steps": self.steps}, {}

    def restore(self, weights, optimizer):
        self.steps = weights["steps"].copy()


def on_dev(predict):
    return typed_f1(DEV, predict([DEV[0].text]))


def run(learner, folder):
    tuning = Tuning(epochs=len(learner.script), patience=2)
    return fit(
        learner, on_dev, tuning, seed=0, checkpoint=folder / "c.npz", progress=lambda *_: None
    )


@pytest.mark.parametrize(
    ("script", "epochs_run", "best_epoch"),
    [([1, 3, 2, 2, 4], 4, 2), ([0, 0, 0, 0, 1], 5, 5), ([4, 4, 4, 4], 3, 3), ([2, 1, 3, 1], 4, 3)],
)
def test_training_stops_early_and_keeps_the_best_epoch(tmp_path, script, epochs_run, best_epoch):
    facts = run(learner := Scripted(script), tmp_path)
    assert facts["dev_f1_by_epoch"] == [2 * hits / (4 + hits) for hits in script[:epochs_run]]
    assert facts["best_epoch"] == learner.steps[0] == best_epoch


def test_a_loss_that_is_no_number_stops_the_run(tmp_path):
    with pytest.raises(InputError, match="diverged"):
        run(Scripted([1], loss=float("nan")), tmp_path)


def test_a_checkpoint_must_be_whole_and_of_the_same_base_model(tmp_path):
    run(Scripted([1]), tmp_path)
    other = Scripted([1])
    other.origin = "another revision"
    with pytest.raises(InputError, match="began from a script"):
        run(other, tmp_path)
    (tmp_path / "c.npz").write_bytes((tmp_path / "c.npz").read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        run(Scripted([1]), tmp_path)


def test_time_left_goes_by_the_pace_since_the_resume():
    now = [100.0]
    time_left = TimeLeft(lambda: now[0])
    assert time_left.line(500, 1_000, "epoch 2 of 3") == "Training: 50%, epoch 2 of 3"
    now[0] += 1_200
    assert time_left.line(600, 1_000, "") == "Training: 60%, about 1 h 20 min left"


@pytest.mark.parametrize("batches_an_epoch", [1, 3, 50])
def test_a_budget_of_updates_holds_whatever_the_size_of_the_corpus(tmp_path, batches_an_epoch):
    learner = Scripted([1] * 10)
    learner.batches = lambda random: [None] * batches_an_epoch
    facts = fit(
        learner,
        on_dev,
        Tuning(epochs=3),
        seed=0,
        checkpoint=tmp_path / "c.npz",
        progress=lambda *_: None,
        updates=10,
    )
    assert (facts["steps"], len(facts["dev_f1_by_epoch"])) == (10, 3)
