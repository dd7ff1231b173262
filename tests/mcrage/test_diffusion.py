"""The diffusion model against distributions whose answer is known, and the measures of quality."""

import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import wasserstein_distance, wasserstein_distance_nd

from deid_audit import InputError
from deid_audit.mcrage import (
    ConditionalDiffusion,
    DiffusionSettings,
    plot_manifolds,
    sample_quality,
)
from deid_audit.mcrage.denoiser import Schedule
from deid_audit.mcrage.quality import wasserstein

MEANS = np.array([[100.0, 0.0], [103.0, 3.0], [104.0, 0.0]])


def mixture(cells, seed):
    """The second column has two humps, 3 either side of the cell's mean."""
    rng = np.random.default_rng(seed)
    humps = np.outer(rng.choice([-3, 3], len(cells)), [0, 1])
    return MEANS[cells] + humps + rng.normal(0, 0.6, (len(cells), 2))


def trained(steps):
    cells = np.repeat([0, 1, 2], [1000, 400, 150])
    settings = DiffusionSettings(train_steps=steps, width=48, timesteps=50, learning_rate=0.01)
    return ConditionalDiffusion.train(mixture(cells, 0), cells, settings)


@pytest.fixture(scope="module")
def model():
    return trained(600)


@pytest.mark.parametrize("timesteps", [10, 100, 1000])
def test_the_schedule_runs_from_data_to_pure_noise(timesteps):
    schedule = Schedule(timesteps)
    np.testing.assert_allclose(schedule.alpha_bars, np.cumprod(1 - schedule.betas.numpy()))
    assert schedule.alpha_bars[0] > 0.97
    assert schedule.alpha_bars[-1] < 1e-4


def test_a_step_back_has_the_posterior_mean_and_the_variance_beta():
    schedule, step = Schedule(100), 40
    beta, now, before = schedule.betas[step], *schedule.alpha_bars[[step, step - 1]]
    clean, noise = torch.tensor([[1.5]]), torch.tensor([[-0.7]])
    noisy = schedule.noised(clean, torch.tensor([step]), noise)
    mean = (before.sqrt() * beta * clean + (1 - beta).sqrt() * (1 - before) * noisy) / (1 - now)
    for fresh in (0.0, 1.0):
        drawn = schedule.previous(noisy, step, noise, torch.tensor([[fresh]]))
        assert drawn.item() == pytest.approx((mean + fresh * beta.sqrt()).item(), abs=1e-5)


@pytest.mark.parametrize("cell", range(3))
def test_samples_have_their_cells_mean_and_both_humps(model, cell):
    departures = model.sample([cell] * 800) - MEANS[cell]
    assert abs(departures[:, 0].mean()) < 0.25
    assert departures[:, 0].std() == pytest.approx(0.6, abs=0.2)
    assert (departures[:, 1] > 0).mean() == pytest.approx(0.5, abs=0.12)
    assert (abs(abs(departures[:, 1]) - 3) < 1.5).mean() > 0.85


def test_the_wasserstein_distance_falls_with_training(model):
    cells = np.full(300, 2)
    distances = [
        wasserstein(each.sample(cells), mixture(cells, 1))
        for each in (trained(1), trained(60), model)
    ]
    assert distances == sorted(distances, reverse=True)
    assert distances[-1] < distances[0] / 3


def test_guidance_moves_samples_away_from_an_overlapping_cell():
    cells = np.arange(400) % 2
    rows = np.random.default_rng(0).normal(cells)[:, None]
    settings = DiffusionSettings(train_steps=100, width=16, timesteps=20, learning_rate=0.01)
    model = ConditionalDiffusion.train(rows, cells, settings)
    plain, guided = (model.sample([1] * 400, guidance=w).mean() for w in (0, 2))
    assert plain == pytest.approx(1, abs=0.3)
    assert guided > plain + 0.4


def test_torchs_global_generator_is_left_alone():
    state = torch.get_rng_state()
    trained(1).sample([0])
    assert torch.equal(state, torch.get_rng_state())


def test_a_cell_that_was_not_trained_is_refused(model):
    with pytest.raises(InputError, match="cells 0 to 2"):
        model.sample([3])


def test_a_pickle_draws_the_same_rows(model):
    assert np.array_equal(pickle.loads(pickle.dumps(model)).sample([0, 2]), model.sample([0, 2]))


@pytest.mark.parametrize("written", [{}, {"device": "cuda:99"}], ids=["no device", "absent GPU"])
def test_a_pickle_opens_on_the_cpu_unless_its_device_is_here(model, written):
    state = model.__getstate__()
    del state["device"]
    opened = object.__new__(ConditionalDiffusion)
    opened.__setstate__(state | written)
    assert opened.denoiser.clock.is_cpu
    assert opened.sample([0, 2]) == pytest.approx(model.sample([0, 2]), abs=0.01)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_is_used_where_there_is_one(model):
    assert model.denoiser.clock.is_cuda


def test_wasserstein_agrees_with_scipy():
    first, second = np.random.default_rng(0).normal(size=(2, 25, 3))
    assert wasserstein(first, second) == pytest.approx(wasserstein_distance_nd(first, second))
    along_one = wasserstein_distance(first[:, 0], second[:, 0])
    assert wasserstein(first[:, :1], second[:, :1]) == pytest.approx(along_one)


def test_quality_tells_fresh_rows_from_copies_and_from_wrong_rows():
    rng = np.random.default_rng(0)
    training, held_out, fresh = (
        pd.DataFrame(rng.normal(size=(200, 3)) * [1, 10, 1000]).assign(
            k=rng.choice(["a", "b"], 200)
        )
        for _ in range(3)
    )
    wrong = fresh.copy()
    wrong[0] += 3
    good, copied, shifted = (
        sample_quality(x, training, held_out) for x in (fresh, training, wrong)
    )
    assert good.nearest_ratio == pytest.approx(1, abs=0.15)
    assert good.detection_auroc == pytest.approx(0.5, abs=0.1)
    assert good.wasserstein == pytest.approx(good.wasserstein_floor, rel=0.2)
    assert (good.copies, copied.copies, copied.nearest_ratio) == (0, 1, 0)
    assert shifted.wasserstein == pytest.approx(3, abs=0.4)
    assert shifted.detection_auroc > 0.95


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_a_row_has_the_same_place_in_every_panel(method, tmp_path):
    cells = np.repeat([0, 1], [20, 10])
    X, y = mixture(cells, 0), np.array(["_out", r"$\in$ $"])[cells]
    figure = plot_manifolds({"all": (X, y), r"$\some$": (X[:24], y[:24])}, method=method)
    whole, part = (
        [set(map(tuple, c.get_offsets().round(6))) for c in axes.collections]
        for axes in figure.axes
    )
    assert [len(points) for points in (*whole, *part)] == [10, 20, 4, 20]
    assert all(some <= every for some, every in zip(part, whole, strict=True))
    figure.savefig(tmp_path / "manifolds.png")
