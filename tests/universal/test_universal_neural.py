"""The parts of the neural universal methods, against cases worked out by hand."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn, tensor
from torch.testing import assert_close

from benchmarks.universal import STANDARD_SPLIT, TASKS, run, shifted, standard_order
from shda.core.device import reverse_gradient
from shda.errors import InputError
from shda.universal import OSBP, SUAN, UAN, SourceOnly, layers, loop, uan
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


@given(st.lists(st.integers(0, 3), min_size=7, max_size=7))
def test_skipping_rows_of_weight_zero_is_exact(weights):
    discriminator = layers.Discriminator(8, np.random.default_rng(0)).eval()
    w, z = tensor(weights).float(), torch.randn(7, 256, requires_grad=True)
    d = discriminator(z).sigmoid()
    plain = -(w[:3] * d[:3].log()).mean() - (w[3:] * (1 - d[3:]).log()).mean()
    loss = layers.weighted_domain_loss(discriminator, reverse_gradient(z, 0.3), w[:3], w[3:])
    assert_close(loss, plain)
    assert_close(torch.autograd.grad(loss, z)[0], -0.3 * torch.autograd.grad(plain, z)[0])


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


@pytest.mark.parametrize("setting", [{"horizon": 0}, {"batch_size": 0}, {"learning_rate": 1e9}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        fit(SourceOnly, **setting)


@pytest.mark.slow
def test_the_register_on_amazon_to_dslr(real_data):
    model = SUAN(random_state=0)
    run(model, shifted(TASKS[0], standard_order(), STANDARD_SPLIT))
    common = np.isin(model.classes_, standard_order()[:10])
    assert model.register_[common].mean() > 3 * model.register_[~common].mean()


def test_osbp_does_not_diverge_on_office31(real_data):
    result = run(OSBP(random_state=0), shifted(TASKS[0], standard_order(), STANDARD_SPLIT))
    assert result.common_accuracy > 70
    assert result.h_score > 50
