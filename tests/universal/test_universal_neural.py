"""The parts of the neural universal methods, against cases worked out by hand."""

import math

import numpy as np
import pytest
import torch
from torch import nn, tensor
from torch.testing import assert_close
from torch.utils.data import Subset, TensorDataset

from benchmarks.universal import STANDARD_SPLIT, TASKS, run, shifted, standard_order
from shda import Run, fit_many
from shda.errors import InputError
from shda.universal import DANN, OSBP, SUAN, UAN, OVANet, SourceOnly, layers, loop, neural, uan
from shda.universal.encoders import SampleSpace
from shda.universal.suan import MarginRegister, margin_vector
from tests.universal.test_universal import XS, YS, X

BATCH = tensor([[0.7, 0.2, 0.1], [0.5, 0.1, 0.4], [0.1, 0.8, 0.1]])


def fit(method, **settings):
    return method(steps=40, random_state=0, **settings).fit(X, X_source=XS, y_source=YS)


def test_margin_vector():
    assert_close(margin_vector(BATCH), tensor([(0.5 + 0.1) / 2, 0.7, 0]))


def test_the_register_is_a_mean_in_which_absent_classes_count_as_zero():
    register = MarginRegister(3)
    register(BATCH)
    assert_close(register(tensor([[0.0, 0.2, 0.8]])), tensor([0.15, 0.35, 0.3]))
    assert_close(register(BATCH), tensor([0.2, 1.4 / 3, 0.2]))


def test_weight_normalisation():
    weights = tensor([0.2, 0.4, 0.8, 1.0])
    assert_close(layers.normalise_weights(weights), tensor([0, 0.5, 1.5, 2]))
    assert_close(layers.normalise_weights(weights, 1), tensor([0, 0, 1.5, 2]))
    assert not layers.normalise_weights(torch.ones(4)).any()


def test_a_wide_layer_is_a_plain_one():
    layer, rows = layers.WideLinear(512, 256), torch.randn(40, 512, requires_grad=True)
    results = layer(rows), rows @ layer.weight.T + layer.bias
    assert_close(*results, atol=1e-4, rtol=0)
    leaves = [rows, *layer.parameters()]
    assert_close(*(torch.autograd.grad(r.sin().sum(), leaves) for r in results), atol=1e-4, rtol=0)


def test_training_in_sample_space_is_exact(monkeypatch):
    features = []
    for pays in (True, False):
        monkeypatch.setattr(SampleSpace, "pays", lambda *_, pays=pays: pays)
        features.append(fit(OVANet).transform(X + 1))
    assert not np.array_equal(*features)
    np.testing.assert_allclose(*features, atol=2e-5)


def test_dropout_keeps_half_and_doubles_them():
    mask = layers.Discriminator(8, np.random.default_rng(0))._dropout_mask(torch.ones(99, 101))
    assert mask.unique().tolist() == [0, 2]
    assert float(mask.mean()) == pytest.approx(1, abs=0.03)


def test_sgd_follows_nesterovs_rule():
    weight = nn.Parameter(tensor([2.0]))
    optimiser, expected, velocity = loop.SGD([weight], 0.2), 2.0, 0.0
    for _ in range(3):
        weight.square().backward()
        optimiser.step(0.5)
        gradient = (2 + 5e-4) * expected
        velocity = 0.9 * velocity + gradient
        expected -= 0.1 * (gradient + 0.9 * velocity)
    optimiser.step(0.5)  # Without a gradient, neither momentum nor decay applies.
    assert weight.item() == pytest.approx(expected, abs=1e-6)


def test_schedule_and_batches():
    assert loop.schedule(1000, 10_000) == pytest.approx((2**-0.75, math.tanh(1)))
    assert loop.schedule(20_000, 10_000) == pytest.approx((11**-0.75, 1))
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [95, 5])
    assert y[loop.balanced_batches(y, 36, 100, rng)].mean() == pytest.approx(0.5, abs=0.03)
    batches = loop.shuffled_batches(10, 3, 7, rng)
    assert batches.shape == (7, 3)
    assert len(np.unique(batches[:3])) == 9


def test_uan_weights():
    logits, domain = tensor([[math.log(3), 0]]), tensor([math.log(4)])
    entropy = 2 - 0.75 * math.log2(3)
    assert uan.target_weights(logits, domain).item() == pytest.approx(0.8 - entropy, abs=1e-6)
    assert uan.source_weights(10 * logits, domain).item() == pytest.approx(entropy - 0.8, abs=1e-6)
    model = fit(UAN, discriminator_width=16)
    assert model.source_weights_.shape == YS.shape
    np.testing.assert_array_equal(model.target_weights_, model.score_samples(X))


def test_suan_behind_a_closed_gate_is_source_only():
    closed, plain = fit(SUAN, epsilon=0, discriminator_width=16), fit(SourceOnly, normalised=True)
    assert closed.open_share_ == 0
    assert not closed.register_.any()
    np.testing.assert_allclose(closed.transform(X), plain.transform(X), atol=1e-4)


def test_suan_finds_the_common_classes_and_heeds_its_settings():
    model = fit(SUAN, discriminator_width=16)
    assert 0.5 < model.open_share_ < 1
    assert model.register_[:3].min() > 2 * model.register_[3]
    np.testing.assert_array_equal(model.source_weights_, model.register_[YS])
    for change in ({"w0": 0}, {"cut_target": False}, {"epsilon": 2}):
        other = fit(SUAN, discriminator_width=16, **change)
        assert not np.array_equal(other.transform(X), model.transform(X))


@pytest.mark.parametrize(
    ("method", "setting"),
    [
        (SourceOnly, {"horizon": 0}),
        (SourceOnly, {"batch_size": 0}),
        (SourceOnly, {"learning_rate": 1e9}),
        (OSBP, {"batch_size": 1}),
    ],
)
def test_bad_settings_are_named(method, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        fit(method, **setting)


@pytest.mark.parametrize("method", [SourceOnly, DANN, OSBP, UAN, SUAN, OVANet])
def test_the_defaults_are_the_papers_protocol_on_office31(method):
    model = method()
    assert (model.steps, model.horizon * model.steps, model.batch_size) == (20_000, 10_000, 36)
    assert model.learning_rate == (0.001 if method is UAN else 0.01)
    assert getattr(model, "double_softmax", True)


def test_runs_with_one_source_and_seed_train_source_only_once():
    runs = [
        Run(X, None, XS, YS, 0),
        Run(X[:9] + 1, None, XS.copy(), YS.copy(), 0),
        Run(X, None, XS, YS, 1),
        Run(X, None, XS + 1, YS, 0),
        Run(X, None, XS, YS[::-1], 0),
    ]
    models = fit_many(SourceOnly(steps=5), runs)
    assert [model.network_ is models[0].network_ for model in models] == [1, 1, 0, 0, 0]
    alone = SourceOnly(steps=5, random_state=0).fit(runs[1].X, None, XS, YS)
    np.testing.assert_array_equal(models[1].score_samples(X), alone.score_samples(X))
    np.testing.assert_array_equal(models[1].transduction_, alone.transduction_)
    adapted = fit_many(OVANet(steps=5), runs[:2])
    unseeded = fit_many(SourceOnly(steps=5), [Run(X, None, XS, YS)] * 2)
    assert all(first.network_ is not second.network_ for first, second in (adapted, unseeded))


def test_a_subset_of_a_dataset_is_augmented_in_training_only():
    class Images(TensorDataset):
        def augmented(self):
            return TensorDataset(-self.tensors[0])

    images, y = Subset(Images(torch.eye(2)), [1, 0]), [0, 1]
    model = SourceOnly(backbone=nn.Flatten(), steps=20, random_state=0)
    [model] = fit_many(model, [Run(images, None, images, y)])
    assert model.predict_known(images).tolist() == [1, 0]


def test_a_long_fit_reports_its_steps(caplog, monkeypatch):
    monkeypatch.setattr("shda.core.progress.QUIET_SECONDS", -1)
    with caplog.at_level("INFO", "shda"):
        fit(SourceOnly)
    assert "step 40 of 40" in caplog.text


@pytest.mark.parametrize("method", [SourceOnly, DANN, OSBP, UAN, OVANet])
def test_only_suans_step_waits_for_the_device(method, monkeypatch):
    """A tensor on the meta device has no values, so any read fails."""

    class Trained(Exception):
        pass

    def train(*arguments, train=loop.train):
        train(*arguments)
        raise Trained

    monkeypatch.setattr(neural, "resolve_device", lambda _: torch.device("meta"))
    monkeypatch.setattr(loop, "nesterov", lambda *_: None)
    monkeypatch.setattr(loop, "train", train)
    with pytest.raises(Trained):
        method(steps=1).fit(X, X_source=XS, y_source=YS)


@pytest.mark.slow
def test_the_register_on_amazon_to_dslr(real_data):
    model = SUAN(steps=500, random_state=0)
    run(model, shifted(TASKS[0], standard_order(), STANDARD_SPLIT))
    common = np.isin(model.classes_, standard_order()[:10])
    assert model.register_[common].mean() > 3 * model.register_[~common].mean()


def test_osbp_does_not_diverge_on_office31(real_data):
    problem = shifted(TASKS[0], standard_order(), STANDARD_SPLIT)
    result = run(OSBP(steps=500, random_state=0), problem)
    assert result.common_accuracy > 70
    assert result.h_score > 50
