"""The examples of docs/universal.md."""

import re
from pathlib import Path

import numpy as np

from shda import Run, fit_many
from tests.universal.test_universal import XS, YS, X, Y

PAGE = (Path(__file__).parents[2] / "docs" / "universal.md").read_text("utf-8")
FIRST, OWN_METHOD, _ = re.findall(r"```python\n(.*?)```", PAGE, re.S)
TRUTH = np.where(Y < 3, Y, -1)


def test_the_first_example():
    names = {"X": X, "Xs": XS, "ys": YS, "X_new": X[:3]}
    exec(FIRST, names)
    np.testing.assert_array_equal(names["model"].transduction_, TRUTH)


def test_a_method_with_only_fit():
    exec(OWN_METHOD, names := {})
    [model] = fit_many(names["NearestRow"](quantile=1), [Run(X, None, XS, YS, random_state=0)])
    assert (model.transduction_ == TRUTH).mean() > 0.95
