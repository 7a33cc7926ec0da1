"""Easy problems of awkward shape, which a heterogeneous method must still solve."""

import numpy as np

from shda.data import noise
from tests.problems import blobs, hide


def case(counts=(20, 20, 20), widths=(9, 12), labels=3, spread=0.5, source=None):
    X, truth = blobs(counts, widths[1], spread)
    return X, hide(truth, labels), *(source or blobs(counts, widths[0], spread, seed=1)), truth


def unbalanced_labels():
    X, y, X_source, y_source, truth = case((60, 20, 20), labels=1)
    y[np.flatnonzero(truth == 0)[:40]] = 0
    return X, y, X_source, y_source, truth


def zero_and_duplicate_rows():
    X, y, X_source, y_source, truth = case()
    X[[0, 40]], X_source[:3], X[50:55], truth[50:55] = 0, 0, X[49], truth[49]
    return X, y, X_source, y_source, truth


def with_noise(domain):
    return case(source=(domain.X, domain.y))


CASES = {
    "two classes": case((20, 20)),
    "one label per class": case(labels=1),
    "five features": case(widths=(5, 5)),
    "20 to 40": case(widths=(20, 40)),
    "40 to 20": case(widths=(40, 20)),
    "four rows": case((2, 2), labels=1, source=blobs((1, 1))),
    "no unlabelled rows": case(labels=20),
    "unbalanced source": case(source=blobs((150, 10, 2), seed=1)),
    "unbalanced labels": unbalanced_labels(),
    "zero and duplicate rows": zero_and_duplicate_rows(),
    "tight clusters": case(spread=0.01),
    "indicators": with_noise(noise.indicators([100] * 3, 3, None)),
    "classless noise": with_noise(noise.uniform([100] * 3, 300, np.random.default_rng(0))),
    "no source": case(source=(None, None)),
}


def check_learns(model, name):
    X, y, X_source, y_source, truth = CASES[name]
    predicted = model.fit(X, y, X_source, y_source).predict(X)
    assert (predicted == truth).mean() >= 0.9
    assert (predicted == model.transduction_)[y == -1].all()
