"""The code for GPUs, run on a pretend one."""

import numpy as np
import pytest
import torch

import shda
import shda.universal
from shda import InputError, Run, fit_many
from shda.core.device import resolve_device, resolve_precision, usable_gpus
from shda.core.problem import Problem
from shda.training import stacking
from shda.training.stacking import run_bytes
from tests.fake_cuda import fake_cuda
from tests.problems import blobs, hide

X, TRUTH = blobs()
RUNS = [Run(X, hide(TRUTH, n), *blobs([4 * n, 9, 6], seed=n), random_state=n) for n in (1, 2, 3)]
BROKEN = {"driver.*too old": {"old_driver": True}, "no kernel image": {"capability": (7, 0)}}


@pytest.mark.parametrize(
    ("name", "precision", "n_runs"),
    [
        ("NNt", "float32", 1),
        ("STN", "bfloat16", 3),
        ("SSAN", "bfloat16", 1),
        ("SSAN", "float32", 3),
        ("JMEA", "float32", 3),
        ("KTF", "bfloat16", 3),
        ("NAF", "float32", 3),
        ("HoCN", "float32", 3),
    ],
)
def test_a_replayed_graph_equals_plain_steps(name, precision, n_runs):
    model = getattr(shda, name)(steps=6, precision=precision, record_every=1, embed_at=[0, 4])
    on_cpu = fit_many(model.set_params(device="cpu"), RUNS[:n_runs])
    with fake_cuda(count=2) as gpu:
        on_gpu = fit_many(model.set_params(device="cuda:1"), RUNS[:n_runs])
    assert gpu.replays == 3
    for ours, plain in zip(on_gpu, on_cpu, strict=True):
        assert ours.device_ == "cuda"
        for layer, values in plain.layers_.items():
            np.testing.assert_allclose(ours.layers_[layer], values, rtol=1e-4, atol=1e-6)
        for term, values in plain.history_.losses.items():
            np.testing.assert_allclose(ours.history_.losses[term], values, rtol=1e-4, atol=1e-7)
        np.testing.assert_array_equal(ours.history_.predictions, plain.history_.predictions)
        np.testing.assert_allclose(
            ours.history_.embeddings[4], plain.history_.embeddings[4], atol=1e-5
        )


@pytest.mark.parametrize("name", ["SourceOnly", "DANN", "OSBP", "UAN", "SUAN", "OVANet"])
def test_a_universal_network_gives_the_same_on_a_gpu(name):
    def scores():
        model = getattr(shda.universal, name)(steps=2, batch_size=8, random_state=0)
        return model.fit(X, X_source=X, y_source=TRUTH).score_samples(X)

    with fake_cuda() as gpu:
        on_gpu = scores()
    assert gpu.peak > X.nbytes
    with fake_cuda(count=0):
        np.testing.assert_allclose(on_gpu, scores(), atol=1e-5)


def peak_and_estimate(name, n_classes, width):
    rng = np.random.default_rng(0)
    y, y_source = np.arange(3 * n_classes) % n_classes, np.arange(2 * n_classes) % n_classes
    rows, source = rng.random((len(y), width)), rng.random((len(y_source), width))
    model = getattr(shda, name)(steps=1, precision="float32", device="cuda")
    with fake_cuda() as gpu:
        model.fit(rows, np.where(np.arange(len(y)) < n_classes, y, -1), source, y_source)
    problem = Problem(rows, y, n_classes, source, y_source)
    return gpu.peak, run_bytes(problem, model.layers(problem))


@pytest.mark.parametrize(
    "case", [("JMEA", 500, 8), ("SSAN", 500, 8), ("KTF", 500, 8), ("STN", 30, 500)], ids=str
)
def test_the_memory_estimate_is_near_the_peak(case):
    peak, estimate = peak_and_estimate(*case)
    assert stacking.GPU_HEADROOM * peak < 0.75 * estimate < 2 * peak


def test_a_stack_that_does_not_fit_is_split_and_a_single_run_is_explained(monkeypatch):
    model = shda.STN(steps=2, precision="float32")
    with fake_cuda() as gpu:
        whole = fit_many(model, RUNS)
    monkeypatch.setattr(stacking, "GPU_HEADROOM", 100)
    with fake_cuda(total=gpu.peak // 2):
        for ours, theirs in zip(fit_many(model, RUNS), whole, strict=True):
            np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)
    with (
        fake_cuda(total=gpu.peak // 10),
        pytest.raises(MemoryError, match="One run of STN needs about .* GB.* on cuda") as caught,
    ):
        fit_many(model, RUNS)
    assert isinstance(caught.value, InputError)


def test_a_run_too_large_for_the_host_is_explained():
    with pytest.raises(MemoryError, match="One run of NNt .* on cpu"):
        shda.NNt(width=10**15, device="cpu").fit(X, TRUTH)


@pytest.mark.parametrize("cause", BROKEN)
def test_auto_passes_over_a_gpu_that_cannot_run_and_says_why_once(cause, caplog):
    with fake_cuda(**BROKEN[cause]):
        assert [shda.NNt(steps=1).fit(X, TRUTH).device_ for _ in range(2)] == ["cpu", "cpu"]
        with pytest.raises(InputError, match=f"cuda was asked for.*{cause}"):
            resolve_device("cuda")
    [record] = caplog.records
    assert (record.name, record.levelname) == ("shda", "WARNING")
    assert record.message.startswith("Using the CPU") and "\n" not in record.message


def test_the_probe_counts_gpus_and_touches_one_of_each_generation(caplog):
    with fake_cuda(capability=[(8, 0), (8, 0), (7, 5), (7, 0)]) as gpu:
        count, why = usable_gpus()
        assert count == 3 and "GPU 3" in why and gpu.touched == {0, 2}
        assert [resolve_precision("auto", resolve_device(d)) for d in ("auto", "cuda:2")] == [
            "bfloat16",
            "float32",
        ]
        with pytest.raises(InputError, match="no kernel image"):
            resolve_device("cuda:3")
    with fake_cuda(count=0):
        assert usable_gpus() == (0, "") and resolve_device("auto").type == "cpu"
    assert not caplog.records


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:-1", "cuda:01", "cpu:x", None])
def test_an_unknown_device_is_named(name):
    with pytest.raises(InputError, match="device must be"):
        resolve_device(name)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda t: float(t[0]), "capturing"),
        (lambda t: torch.tensor([1.0], device=t.device), "capturing"),
        (lambda t: t[t > 0], "capturing"),
        (lambda t: t + torch.ones(2), "one device"),
        (lambda t: t.numpy(), "numpy"),
        (lambda t: torch.rand(2, device=t.device, generator=torch.Generator()), "generator"),
    ],
)
def test_the_pretend_gpu_refuses_what_a_real_one_does(fault, message):
    with fake_cuda():
        values = torch.ones(2, device="cuda")
        with (
            pytest.raises((RuntimeError, TypeError), match=message),
            torch.cuda.graph(torch.cuda.CUDAGraph()),
        ):
            fault(values)


def test_the_pretend_gpu_runs_a_graph_only_on_replay_and_freezes_the_host():
    with fake_cuda():
        total, step, graph = torch.zeros(1, device="cuda"), torch.ones(()), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            total += 2 * step
        assert total.item() == 0
        step += 10
        graph.replay()
        graph.replay()
        assert total.item() == 4
