"""Each network's objective, written once more row by row: values and gradients must agree.

The fit is a stack of two runs with sources of unequal length. Its optimiser takes small
steps of plain gradient descent, so every step of each ramp is compared.
"""

import math
from collections import namedtuple

import numpy as np
import pytest
import torch

import shda
from shda import Run, fit_many
from shda.core.arrays import unit_rows
from shda.training.layers import Layer
from shda.training.optimisers import Optimiser
from tests import reference
from tests.problems import blobs, hide

STEPS, RATE = 3, 0.02
Data = namedtuple("Data", "target y source y_source classes")


def phi(a):
    return torch.maximum(a, 0.2 * a)


def nu(a):
    return a / a.norm()


def affine(W, x):
    return x @ W[:-1] + W[-1]


def project(W, domain, rows):
    return [nu(phi(affine(W[f"{domain}_2"], phi(affine(W[domain], x))))) for x in rows]


def risk(scores, y):
    return mean([-s.log_softmax(0)[c] for s, c in zip(scores, y, strict=True) if c >= 0])


def mean(values, weights=None, extra=0):
    weights = [1] * len(values) if weights is None else weights
    return sum(w * v for w, v in zip(weights, values, strict=True)) / (extra + sum(weights))


def of_class(values, y, c):
    return [value for value, label in zip(values, y, strict=True) if label == c]


def soft_mean(z, y, c, guess):
    """Labelled rows count fully in their class, and unlabelled row i with ``guess(i)``."""
    return mean(z, [guess(i) if label < 0 else int(label == c) for i, label in enumerate(y)])


def gap(a, b):
    return ((a - b) ** 2).sum()


def nnt(m, W, d, r, past):
    scores = [affine(W["classifier"], phi(affine(W["target"], x))) for x in d.target]
    return {"L_l": (1, risk(scores, d.y))}


def hocn(m, W, d, r, past):
    def scores(rows):
        return [affine(W["classifier"], nu(phi(affine(W["shared"], x)))) for x in rows]

    return {
        "L_l": (1, risk(scores(d.target), d.y)),
        "L_s": (m.beta, risk(scores(d.source), d.y_source)),
    }


def ktf(m, W, d, r, past):
    z = [nu(phi(affine(W["target"], x))) for x in d.target]
    f = [affine(W["classifier"], row) for row in z]
    alignment = gap(mean(d.source), mean(z))
    for c in d.classes:
        target_mean = soft_mean(z, d.y, c, lambda i, c=c: f[i].softmax(0)[c])
        alignment = alignment + gap(mean(of_class(d.source, d.y_source, c)), target_mean)
    return {
        "L_l": (1, risk(f, d.y)),
        "L_s": (m.beta, risk([affine(W["classifier"], s) for s in d.source], d.y_source)),
        "L_st": (m.mu, alignment / (len(d.classes) + 1)),
    }


def naf(m, W, d, r, past):
    s = [nu(phi(affine(W["source"], x))) for x in d.source]
    z = [nu(phi(affine(W["target"], x))) for x in d.target]
    f = [affine(W["classifier"], row) for row in z]
    guessed = [int(row.argmax()) if c < 0 else c for row, c in zip(f, d.y, strict=True)]

    def direction(key, rows):
        average = m.renewal * mean(rows) + (1 - m.renewal) * past.get(key, 0)
        past[key] = average.detach()
        return nu(average)

    groups = [(s, z)] + [(of_class(s, d.y_source, c), of_class(z, guessed, c)) for c in d.classes]
    distances = [
        (direction(("s", k), ours) - direction(("t", k), theirs)).norm()
        for k, (ours, theirs) in enumerate(groups)
    ]
    return {
        "L_l": (1, risk(f, d.y)),
        "L_s": (m.beta, risk([affine(W["classifier"], row) for row in s], d.y_source)),
        "L_st": (m.mu, mean(distances)),
    }


def stn(m, W, d, r, past):
    s, z = project(W, "source", d.source), project(W, "target", d.target)
    f_s, f = ([phi(affine(W["classifier"], row)) for row in rows] for rows in (s, z))
    D = gap(mean(s), mean(z))
    for c in d.classes:
        target_mean = soft_mean(z, d.y, c, lambda i, c=c: r / STEPS * f[i].softmax(0)[c])
        D = D + gap(mean(of_class(s, d.y_source, c)), target_mean)
    beta = m.beta * min(1, 10 / len(d.classes))
    return {"L_cls": (1, risk(f_s + f, d.y_source + d.y)), "D": (beta, D)}


def jmea(m, W, d, r, past):
    s, z = project(W, "source", d.source), project(W, "target", d.target)
    f_s, f = ([phi(affine(W["transfer_classifier"], row)) for row in rows] for rows in (s, z))
    h = [phi(affine(W["classifier"], row)) for row in z]
    labelled = [z[i] for i, c in enumerate(d.y) if c >= 0]
    unlabelled = [i for i, c in enumerate(d.y) if c < 0]
    K = len(unlabelled) * (r + m.head_start) // STEPS
    A, B = (sorted(unlabelled, key=lambda i, g=g: -g[i].softmax(0).max())[:K] for g in (f, h))
    D_I = gap(mean(s), mean(labelled + [z[i] for i in B]))
    D_II = gap(mean(labelled), mean([z[i] for i in A]))
    for c in d.classes:
        by_h = soft_mean(z, d.y, c, lambda i, c=c: (i in B) * r / STEPS * h[i].softmax(0)[c])
        by_f = mean([z[i] for i in A], [r / STEPS * f[i].softmax(0)[c] for i in A], extra=1)
        D_I = D_I + gap(mean(of_class(s, d.y_source, c)), by_h)
        D_II = D_II + gap(mean(of_class(z, d.y, c)), by_f)
    rho = m.rho * min(1, 10 / len(d.classes))
    return {
        "L_f": (1, risk(f_s + f, d.y_source + d.y)),
        "L_h": (m.target_weight, risk(h, d.y)),
        "D_I": (rho * m.between, D_I),
        "D_II": (rho * m.within, D_II),
    }


def ssan(m, W, d, r, past):
    s, z = project(W, "source", d.source), project(W, "target", d.target)
    f_s, f = ([phi(affine(W["classifier"], row)) for row in rows] for rows in (s, z))
    prototypes = [nu(mean(of_class(s + z, d.y_source + d.y, c))) for c in d.classes]
    accepted = list(d.y)
    for i, c in enumerate(d.y):
        if c < 0 and f[i].argmax() == max(d.classes, key=lambda k, i=i: z[i] @ prototypes[k]):
            accepted[i] = int(f[i].argmax())
    soft = centroid = 0
    for c in d.classes:
        profile = mean([(row / m.temperature).softmax(0) for row in of_class(f_s, d.y_source, c)])
        soft -= mean([profile @ (row.softmax(0) + 1e-5).log() for row in of_class(f, d.y, c)])
        ours, theirs = of_class(s, d.y_source, c), of_class(z, accepted, c)
        a, b, both = mean(ours), mean(theirs), mean(ours + theirs)
        centroid = centroid + gap(a, b) + gap(a, both) + gap(b, both)

    def is_source(row):
        reversed_row = row.clone()
        reversed_row.register_hook(lambda g: -(2 / (1 + math.exp(-10 * r / STEPS)) - 1) * g)
        return affine(W["discriminator"], reversed_row).sigmoid()[0]

    domain = [-is_source(row).log() for row in s] + [-(1 - is_source(row)).log() for row in z]
    factor = min(1, 10 / len(d.classes))
    return {
        "L_src": (1, risk(f_s, d.y_source)),
        "L_hard": (1 - m.alpha, risk(f, d.y)),
        "L_soft": (m.alpha * factor, soft),
        "L_cent": (m.beta * factor, centroid),
        "L_dom": (m.gamma, mean(domain)),
    }


CASES = {
    "NNt": (nnt, {}),
    "HoCN": (hocn, {"beta": 0.7}),
    "KTF": (ktf, {"beta": 0.7, "mu": 1.3}),
    "NAF": (naf, {"beta": 0.6, "mu": 1.3}),
    "STN": (stn, {"beta": 0.7}),
    "JMEA": (jmea, {"rho": 0.3, "between": 2, "within": 3, "head_start": 1}),
    "SSAN": (ssan, {"alpha": 0.3, "beta": 0.6, "gamma": 0.8, "temperature": 2}),
}


class Descent(Optimiser):
    is_linear = False

    def group(self, values, are_biases=False):
        return lambda gradients: [v.sub_(RATE * g) for v, g in zip(values, gradients, strict=True)]


def start(seed, layer):
    """Weights large enough for the soft labels to be far from uniform."""
    shape = (layer.inputs + 1, layer.outputs)
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed + sum(shape)))


@pytest.mark.parametrize(
    ("name", "n_classes"),
    [(name, 3) for name in CASES] + [("STN", 12), ("JMEA", 12), ("SSAN", 12)],
)
def test_values_and_gradients_match_the_plain_form(name, n_classes, monkeypatch):
    plain, settings = CASES[name]
    method = getattr(shda, name)
    monkeypatch.setattr(method, "optimiser", lambda self, device: Descent(RATE, 0, device))
    monkeypatch.setattr(
        method, "_initial_weights", lambda self, key, layer, _: start(len(key), layer)
    )
    X, truth = blobs([5, 4] + [2] * (n_classes - 2), spread=1)
    y = hide(truth, 1)
    y[np.flatnonzero(truth == 0)[1]] = 0
    runs = [Run(X, y, *blobs([n] + [1] * (n_classes - 1), seed=n)) for n in (2, 4)]
    estimator = method(steps=STEPS, device="cpu", precision="float32", **settings)
    estimator.set_params(embed_at=range(STEPS), **({} if name == "KTF" else {"width": 6}))
    model, run = fit_many(estimator, runs)[0], runs[0]

    target, source = (list(torch.tensor(unit_rows(rows)).double()) for rows in (X, run.X_source))
    data = Data(target, y.tolist(), source, run.y_source.tolist(), range(n_classes))
    initial = {
        key: start(len(key), Layer(len(W) - 1, W.shape[1])).double()
        for key, W in model.layers_.items()
    }
    weights, past = {key: W.clone().requires_grad_() for key, W in initial.items()}, {}
    for step in range(STEPS):
        terms = plain(model, weights, data, step, past)
        ours = {key: values[step] for key, values in model.history_.losses.items()}
        assert ours == pytest.approx({key: v.item() for key, (_, v) in terms.items()}, rel=1e-4)
        total = sum(weight * value for weight, value in terms.values())
        gradients = torch.autograd.grad(total, list(weights.values()))
        for W, gradient in zip(weights.values(), gradients, strict=True):
            W.data -= RATE * gradient
    for key, W in weights.items():
        # The distance moved is the sum of the gradients.
        moved, expected = torch.tensor(model.layers_[key]) - initial[key], W.data - initial[key]
        assert (moved - expected).norm() < 2e-3 * expected.norm(), key


@pytest.mark.parametrize(("n_classes", "tau"), [(10, 0.05), (25, 0.02)])
def test_ktfs_penalty_is_lowered_past_ten_classes(n_classes, tau):
    X, y = blobs([1] * n_classes, width=25)
    model = shda.KTF(steps=1).fit(X, y, X, y)
    assert model.optimiser(torch.device("cpu")).decay == pytest.approx(tau)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["office31_dslr", "office31_webcam"])
def test_ssan_does_not_collapse_on_31_classes(target, real_data):
    runs = reference.runs(None, target, trials=1)
    assert reference.accuracies(fit_many(shda.SSAN(), runs), runs, target).mean() >= 88
