"""Each network's objective, written once more row by row: its terms and their gradients.

The plain forms use no gradient reversal. They say instead what the features descend, and what the
heads descend.
"""

import math

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from shda.universal import DANN, OSBP, SUAN, UAN, OVANet, SourceOnly
from shda.universal.loop import Minibatch

Y = [0, 1, 2, 3, 1, 0]
N, N_TARGET, K, REVERSAL = len(Y), 5, 4, 0.3


def mean(values):
    return sum(values) / len(values)


def affine(layer, row):
    return layer.weight @ row + (0 if layer.bias is None else layer.bias)


def softmax(logits):
    return logits.exp() / logits.exp().sum()


def entropy(p):
    return -(p * p.log()).sum()


def cross_entropy(probabilities):
    return mean([-p[y].log() for p, y in zip(probabilities[:N], Y, strict=True)])


def classify(net, z, normalised=False):
    return [softmax(affine(net.classifier, 2 * r / r.norm() if normalised else r)) for r in z]


def discriminate(discriminator, z):
    first, second = discriminator.hidden
    hidden = [affine(second, affine(first, row).relu()).relu() for row in z]
    return [affine(discriminator.output, row)[0].sigmoid() for row in hidden]


def domain(d, source=(1,) * N, target=(1,) * N_TARGET):
    return mean([-w * p.log() for w, p in zip(source, d[:N], strict=True)]) + mean(
        [-w * (1 - p).log() for w, p in zip(target, d[N:], strict=True)]
    )


def normalise(weights, w0=0):
    weights = [weight.item() for weight in weights]
    spread = [(w - min(weights)) / (max(weights) - min(weights)) for w in weights]
    return [u / mean(spread) if u / mean(spread) >= w0 else 0 for u in spread]


def source_only(model, net, z):
    return {"source": cross_entropy(classify(net, z, model.normalised))}


def dann(model, net, z):
    return {
        "source": cross_entropy(classify(net, z)),
        "domain": domain(discriminate(net.adversary, z)),
    }


def osbp(model, net, z):
    norm, _, output = net.classifier

    def probabilities(rows):
        centred = [row - mean(rows) for row in rows]
        deviation = (mean([row**2 for row in centred]) + 1e-5).sqrt()
        hidden = [(row / deviation * norm.weight + norm.bias).relu() for row in centred]
        return [softmax(affine(output, row)) for row in hidden]

    unknown = [p[K] for p in probabilities(list(z[N:]))]
    return {
        "source": cross_entropy(probabilities(list(z[:N]))),
        "boundary": mean([-r.log() / 2 - (1 - r).log() / 2 for r in unknown]),
    }


def uan(model, net, z):
    f, d = classify(net, z), discriminate(net.observer, z.detach())
    warm = [softmax(affine(net.classifier, row) / 10) for row in z]
    source = [entropy(warm[i]) / math.log(K) - d[i] for i in range(N)]
    target = [d[j] - entropy(f[j]) / math.log(K) for j in range(N, len(z))]
    return {
        "source": cross_entropy([softmax(p) for p in f] if model.double_softmax else f),
        "domain": domain(discriminate(net.adversary, z), normalise(source), normalise(target)),
        "observer": domain(d),
    }


def suan(model, net, z):
    f = classify(net, z, normalised=True)
    if mean([int(f[i].argmax()) != y for i, y in enumerate(Y)]) >= model.epsilon:
        return {"source": cross_entropy(f)}
    margins = [[] for _ in range(K)]
    for p in f[N:]:
        margins[p.argmax()].append(sorted(p)[-1] - sorted(p)[-2])
    register = [mean(found) if found else torch.tensor(0) for found in margins]
    source = normalise([register[y] for y in Y], model.w0)
    target = normalise([p.max() for p in f[N:]], model.w0 if model.cut_target else 0)
    return {
        "source": cross_entropy(f),
        "domain": domain(discriminate(net.adversary, z), source, target),
    }


def ovanet(model, net, z):
    heads = [affine(net.one_versus_all, row) for row in z]
    o = [[softmax(head[[k, K + k]]) for k in range(K)] for head in heads]
    wrong = [max(-o[i][k][0].log() for k in range(K) if k != y) for i, y in enumerate(Y)]
    return {
        "source": cross_entropy(classify(net, z)),
        "one_versus_all": mean([-o[i][y][1].log() + wrong[i] for i, y in enumerate(Y)]) / 2,
        "entropy": model.entropy_weight * mean([entropy(p) for row in o[N:] for p in row]),
    }


@pytest.mark.parametrize(
    ("model", "plain"),
    [
        (SourceOnly(), source_only),
        (SourceOnly(normalised=True), source_only),
        (DANN(discriminator_width=16), dann),
        (OSBP(), osbp),
        (UAN(discriminator_width=16, double_softmax=True), uan),
        (UAN(discriminator_width=16, double_softmax=False), uan),
        (SUAN(discriminator_width=16), suan),
        (SUAN(discriminator_width=16, epsilon=2), suan),
        (SUAN(discriminator_width=16, epsilon=2, w0=0), suan),
        (SUAN(discriminator_width=16, epsilon=2, cut_target=False), suan),
        (OVANet(entropy_weight=0.7), ovanet),
    ],
    ids=lambda value: getattr(value, "__name__", "model"),
)
def test_terms_and_gradients(model, plain):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model.network_ = net = nn.ModuleDict(model._heads(K, np.random.default_rng(0))).double()
        z = (2 * torch.randn(N + N_TARGET, 256, dtype=torch.float64)).requires_grad_()
    # Only batch norm trains: dropout is tested on its own.
    net.train(isinstance(model, OSBP))
    terms = model._losses(Minibatch(z, torch.tensor(Y), REVERSAL))
    expected = plain(model, net, z)
    assert_close(terms, expected, atol=1e-5, rtol=1e-5)

    def gradients(loss, leaves):
        return torch.autograd.grad(loss, leaves, retain_graph=True, materialize_grads=True)

    heads, for_features = list(net.parameters()), {"domain": -REVERSAL, "boundary": -1}
    descended = sum(for_features.get(name, 1) * term for name, term in expected.items())
    assert_close(
        gradients(sum(terms.values()), [z, *heads]),
        gradients(descended, z) + gradients(sum(expected.values()), heads),
        atol=1e-5,
        rtol=1e-4,
    )
