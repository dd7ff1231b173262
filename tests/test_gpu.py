"""What runs on a CUDA GPU, against the same work on the CPU."""

import gc
import json
import os
import pickle
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

pytest.importorskip("transformers")

import torch
from safetensors.numpy import load_file
from sklearn.datasets import load_wine

import deid_audit as da
from deid_audit.mcrage import MCRAGE
from deid_audit.mitigation.notes.embedding import _encode
from tests.conftest import ROOT
from tests.support.markup import covered, record
from tests.support.tiny_models import easy_notes, save_encoder
from tests.training.test_train import TEXT, stop_at

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

NOTES = easy_notes(30, visits=5)
UNSEEN = easy_notes(150, "unseen", visits=3)
IDENTIFIERS = ["Zuriñe Ruiz", "4821", "Lugo"]
X, Y = load_wine(return_X_y=True)


@contextmanager
def no_gpu():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.cuda, "is_available", lambda: False)
        yield


@contextmanager
def full_gpu():
    """Let this process take no more memory, and use up the blocks that it holds."""
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e-9)
    ballast = []
    try:
        for size in (2**21, 2**16, 512):
            while True:
                try:
                    ballast.append(torch.empty(size, dtype=torch.uint8, device="cuda"))
                except torch.OutOfMemoryError:
                    break
        yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


def allocations():
    return torch.cuda.memory_stats().get("allocation.all.allocated", 0)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return f"hf:{save_encoder(tmp_path_factory.mktemp('encoder'))}"


@pytest.fixture(scope="module")
def settings(encoder):
    return {"model": encoder, "epochs": 6, "learning_rate": 0.01}


@pytest.fixture(scope="module")
def trained(tmp_path_factory, settings):
    out = tmp_path_factory.mktemp("trained")
    da.train(NOTES, out, **settings)
    return out


@pytest.fixture(scope="module")
def sampler():
    return MCRAGE(device="cuda", random_state=0).fit(X, Y)


def test_training_takes_the_gpu_learns_and_saves_float32(trained):
    manifest = json.loads((trained / "deid-audit-model.json").read_text())
    assert manifest["training"]["device"] == "cuda"
    assert {each.dtype.name for each in load_file(trained / "model.safetensors").values()} == {
        "float32"
    }
    assert covered(TEXT, da.load_anonymizer(trained).predict([TEXT])[0]) == IDENTIFIERS


def test_training_on_the_cpu_leaves_the_gpu_alone(tmp_path, encoder):
    before = allocations()
    da.train(NOTES[:10], tmp_path, model=encoder, epochs=1, device="cpu")
    assert allocations() == before


@pytest.mark.parametrize(("first", "then"), [("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")])
def test_a_stopped_run_goes_on_on_either_device(tmp_path, settings, first, then):
    with pytest.raises(KeyboardInterrupt):
        da.train(NOTES, tmp_path, device=first, progress=stop_at(60), **settings)
    seen = []
    manifest = da.train(
        NOTES, tmp_path, device=then, resume=True, progress=lambda n, *_: seen.append(n), **settings
    )
    assert seen[0] > 0
    assert manifest["training"]["device"] == then
    assert covered(TEXT, da.load_anonymizer(tmp_path).predict([TEXT])[0]) == IDENTIFIERS


def test_the_gpu_and_the_cpu_give_the_same_spans_and_probabilities(trained):
    ids, texts = [note.id for note in UNSEEN], [note.text for note in UNSEEN]
    before = allocations()
    with no_gpu():
        expected = da.load_anonymizer(trained).score(ids, texts)
    assert allocations() == before
    found = da.load_anonymizer(trained).score(ids, texts)
    assert allocations() > before
    for on_gpu, on_cpu in zip(found, expected, strict=True):
        assert on_gpu.spans == on_cpu.spans != []
        np.testing.assert_allclose(on_gpu.probabilities, on_cpu.probabilities, atol=1e-4)


def test_workers_share_the_gpu(cli, trained, write_jsonl, tmp_path):
    corpus = write_jsonl("unseen.jsonl", map(record, UNSEEN))
    for jobs in (1, 2):
        run = cli("benchmark", corpus, "-a", trained, "--jobs", jobs, "--out", tmp_path / str(jobs))
        assert run.status == 0, run.err
    one, two = ((tmp_path / jobs / "benchmark.csv").read_bytes() for jobs in "12")
    assert one == two


def test_the_gpu_and_the_cpu_give_the_same_embedding(encoder):
    texts = [note.text[: 5 * at] for at, note in enumerate(UNSEEN)]
    with no_gpu():
        expected = _encode(encoder, texts)
    before = allocations()
    np.testing.assert_allclose(_encode(encoder, texts), expected, atol=1e-4)
    assert allocations() > before


def test_a_seed_repeats_mcrages_rows_and_leaves_the_gpus_generator_alone(sampler):
    state = torch.cuda.get_rng_state()
    again, other = (MCRAGE(device="cuda", random_state=seed).fit(X, Y) for seed in (0, 1))
    assert np.array_equal(again.sample(2, 200), sampler.sample(2, 200))
    assert not np.array_equal(other.sample(2, 200), sampler.sample(2, 200))
    assert torch.equal(state, torch.cuda.get_rng_state())


def test_mcrage_opens_on_a_machine_without_a_gpu(sampler, tmp_path):
    sampler.save(tmp_path / "saved")
    (tmp_path / "pickled").write_bytes(pickle.dumps(sampler))
    program = (
        "import pickle, numpy; from deid_audit.mcrage import MCRAGE;"
        "both = MCRAGE.load('saved'), pickle.load(open('pickled', 'rb'));"
        "numpy.save('rows', [each.sample(2, 200) for each in both])"
    )
    path = os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")])
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": "-1", "PYTHONPATH": path}
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=hidden, check=True)
    for rows in np.load(tmp_path / "rows.npy"):
        # A value on the edge between two roundings may go either way.
        assert np.isclose(rows, sampler.sample(2, 200)).mean() > 0.99


def test_a_pickled_mcrage_returns_to_its_gpu(sampler):
    opened = pickle.loads(pickle.dumps(sampler))
    for each in (opened, sampler):
        assert each._fitted.diffusion.denoiser.clock.is_cuda


def test_a_gpu_is_chosen_by_a_number_that_exists():
    MCRAGE(device="cuda:0", train_steps=1).fit(X, Y)
    with pytest.raises(da.InputError, match="this machine has auto, cuda, cpu"):
        MCRAGE(device=f"cuda:{torch.cuda.device_count()}").fit(X, Y)


def test_a_full_gpu_is_told_in_plain_words(trained, encoder, sampler, tmp_path):
    tagger = da.load_anonymizer(trained)
    sampler.save(tmp_path / "saved")
    for error, work in [
        (da.InputError, lambda: da.train(NOTES, tmp_path / "model", model=encoder)),
        (da.InputError, lambda: da.load_anonymizer(trained)),
        (da.AnonymizerError, lambda: tagger.predict([TEXT, TEXT])),
        (da.InputError, lambda: _encode(encoder, [TEXT])),
        (da.InputError, lambda: MCRAGE().fit(X, Y)),
        (da.InputError, lambda: MCRAGE.load(tmp_path / "saved")),
        (da.InputError, lambda: sampler.sample(2, 5)),
    ]:
        with full_gpu(), pytest.raises(error, match="the GPU ran out of memory; free some"):
            work()
