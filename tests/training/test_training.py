"""The stacked loop: its shortcuts must change no result."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import shda
from shda import Run, fit_many
from shda.core import progress
from shda.data import subsets
from shda.data.domain import Domain
from shda.data.splits import draw_split
from shda.training import inputs, layers, loop
from shda.training.optimisers import Adam, Nesterov
from tests import reference as data
from tests.problems import blobs, hide

NETWORKS = ["NNt", "STN", "SSAN", "JMEA", "KTF", "NAF", "HoCN"]
X, TRUTH = blobs()
RUNS = [Run(X, hide(TRUTH, n), *blobs([4 * n, 9, 6], seed=n), random_state=n) for n in (1, 2, 3)]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def network(name, **settings):
    return getattr(shda, name)(**{"steps": 10, "device": "cpu", "precision": "float32"} | settings)


def scores(estimator, runs=RUNS):
    return np.array([model._checked_scores(X) for model in fit_many(estimator, runs)])


def assert_close(ours, theirs, tolerance=1e-3):
    assert np.linalg.norm(ours - theirs) < tolerance * np.linalg.norm(theirs)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_padded_stack_equals_single_runs(name):
    single = np.concatenate([scores(network(name), [run]) for run in RUNS])
    assert_close(scores(network(name)), single)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("STN", inputs.SparseProduct),
        ("SSAN", inputs.SparseProduct),
        ("SSAN", inputs.SampleSpaceProduct),
    ],
)
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-3), ("bfloat16", 0.05)])
def test_each_form_of_the_first_layer_equals_the_plain_one(
    name, form, precision, tolerance, monkeypatch
):
    monkeypatch.setattr(inputs, "TILE_BYTES", 200)
    monkeypatch.setattr(loop, "input_product", inputs.DenseProduct)
    plain = scores(network(name))
    monkeypatch.setattr(loop, "input_product", form)
    assert_close(scores(network(name, precision=precision)), plain, tolerance)


@given(st.integers(1, 9), st.integers(1, 2100), st.floats(0, 1))
def test_the_sparse_product(rows, width, density):
    rng = np.random.default_rng(width)
    left = (rng.random((rows, width)) * (rng.random((rows, width)) < density)).astype(np.float32)
    right = torch.tensor(rng.random((width, 5), dtype=np.float32))
    torch.testing.assert_close(
        inputs.SparseMatrix(left, torch.float32) @ right,
        torch.tensor(left) @ right,
        rtol=1e-4,
        atol=1e-5,
    )


def test_the_gradient_of_unit_rows():
    values = torch.randn(2, 3, 4, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    assert torch.autograd.gradcheck(layers.unit, values.requires_grad_())


def test_the_gradient_of_scores():
    torch.manual_seed(0)
    values = [torch.randn(2, *shape).double().requires_grad_() for shape in [(5, 4), (4, 3)]]
    assert torch.autograd.gradcheck(layers.linear_scores, values)


@pytest.mark.parametrize("are_biases", [False, True])
def test_the_optimisers_take_the_textbook_steps(are_biases):
    cpu, gradients = torch.device("cpu"), [0.3, -0.1, 0.2]
    ours = [torch.ones(1), torch.ones(1)]
    for optimiser, value in zip(
        [Adam(0.1, 0.5, cpu), Nesterov(0.1, 0.5, 3, 0, cpu)], ours, strict=True
    ):
        update = optimiser.group([value], are_biases)
        for gradient in gradients:
            optimiser.begin_update()
            update([torch.tensor([gradient])])
    adam, nesterov, mean, square, speed = 1, 1, 0, 0, 0
    for k, gradient in enumerate(gradients, start=1):
        g = gradient + (0 if are_biases else 0.5 * adam)
        mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g**2
        adam -= 0.1 * mean / (1 - 0.9**k) / (square / (1 - 0.999**k)) ** 0.5
        g = gradient + 0.5 * nesterov
        speed = 0.9 * speed + g
        nesterov -= 0.1 * (g + 0.9 * speed)
    assert [value.item() for value in ours] == pytest.approx([adam, nesterov], rel=1e-5)


def test_a_long_fit_logs_its_progress(monkeypatch, caplog):
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    with caplog.at_level("INFO", "shda"):
        scores(network("NNt", steps=2), RUNS[:1])
    assert "step 2 of 2" in caplog.messages


def test_initial_weights_are_a_normal_cut_at_two_deviations():
    values = layers.Layer(500, 400).draw(0, torch.device("cpu"))
    assert 0.0199 < values.abs().max() <= 0.02 + 1e-8
    assert values.std() == pytest.approx(0.008796, rel=0.01)


@pytest.mark.parametrize(("cooldown", "last"), [(0.3, [1, 1, 2 / 3, 1 / 3]), (0, [1, 1, 1, 1])])
def test_the_cooldown(cooldown, last):
    optimiser, rates = Nesterov(1, 0, 10, cooldown, torch.device("cpu")), []
    for _ in range(10):
        optimiser.begin_update()
        rates.append(optimiser.current_rate.item())
    assert rates == pytest.approx([1] * 6 + last)


def test_a_record_is_the_state_after_that_many_updates():
    models = fit_many(network("KTF", record_every=4, embed_at=[10]), RUNS)
    shorter = fit_many(network("KTF", steps=4, record_every=4), RUNS)
    for run, model, short in zip(RUNS, models, shorter, strict=True):
        history = model.history_
        assert history.steps.tolist() == [4, 8, 10]
        assert (history.predictions[0] == short.predict(X)).all()
        assert history.losses["L_st"][0] == pytest.approx(short.history_.losses["L_st"][0])
        assert len(history.source_embeddings[10]) == len(run.X_source)
        np.testing.assert_allclose(np.linalg.norm(history.embeddings[10], axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("name", ["STN", "SSAN", "KTF"])
def test_bfloat16_rounds_but_does_not_derail(name):
    rounded, exact = scores(network(name, precision="bfloat16")), scores(network(name))
    assert not np.array_equal(rounded, exact)
    assert_close(rounded, exact, 0.1)


def test_equal_widths_keep_separate_projectors():
    [model] = fit_many(network("STN"), RUNS[:1])
    assert not np.allclose(model.layers_["source"], model.layers_["target"], atol=1e-3)


@needs_gpu
@pytest.mark.parametrize("name", NETWORKS)
def test_cuda_graphs_equal_the_cpu(name, monkeypatch):
    draw = layers.Layer.draw
    monkeypatch.setattr(
        layers.Layer, "draw", lambda s, seed, device: draw(s, seed, "cpu").to(device)
    )
    on_gpu, on_cpu = (
        fit_many(network(name, device=d, record_every=1), RUNS) for d in ("cuda", "cpu")
    )
    for ours, theirs in zip(on_gpu, on_cpu, strict=True):
        assert_close(ours._checked_scores(X), theirs._checked_scores(X), 1e-2)
        for term, values in theirs.history_.losses.items():
            np.testing.assert_allclose(ours.history_.losses[term], values, rtol=1e-2, atol=1e-5)


def test_hocn_needs_the_true_class_order(real_data):
    whole = Domain.from_labels(*data.load("webcam_decaf6"))
    source, target = subsets.half(whole, 0), subsets.half(whole, 1)
    y = np.where(draw_split(target.y, 0.01, 0).labelled, target.y, -1)

    def accuracy(beta, shift):
        model = shda.HoCN(beta=beta, random_state=0)
        model.fit(target.X, y, source.X, (source.y + shift) % 10)
        return (model.transduction_ == target.y)[y == -1].mean()

    alone = accuracy(0, 0)
    assert accuracy(0.01, 0) > alone + 0.1
    assert accuracy(0.01, 1) < alone - 0.3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["NNt", "STN", "JMEA"])
def test_mean_accuracy_is_within_two_points_of_the_authors(name, reference):
    source, target = data.TASKS[2]
    runs = data.runs(source, target)
    ours = data.accuracies(fit_many(getattr(shda, name)(), runs), runs, target)
    assert abs(ours.mean() - data.authors_accuracies(name.lower(), None, target).mean()) < 2
