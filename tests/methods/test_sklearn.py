"""The estimators inside scikit-learn's own checks and tools."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from shda import InputError, SVMt
from shda.registry import METHODS
from tests.methods.quick import quick
from tests.problems import blobs, hide

EXCEPTIONS = {
    "check_classifiers_classes": "-1 marks an unlabelled row, so it cannot name a class",
    "check_dtype_object": "a dict among the features is an InputError, not a TypeError",
    "check_supervised_y_2d": "a column of labels is accepted without a warning",
}
NETWORK = {"steps": 15, "width": 16, "learning_rate": 0.05}
SETTINGS = {
    "shfa": {"n_rounds": 1},
    "cdls": {"n_rounds": 2},
    "ddacl": {"n_rounds": 1, "n_steps": 5, "n_components": 8},
    # Some checks set n_components to 1, which a tree's width must not exceed.
    "tnt": {"n_rounds": 15, "depth": 2, "tree_width": 1, "source_epochs": 5, "learning_rate": 0.05},
    "ssan": {"steps": 60},
}
X, TRUTH = blobs()


@pytest.mark.parametrize(
    "key",
    [
        # NNt and HoCN stand for the networks' base in the quick tests.
        pytest.param(key, marks=[pytest.mark.slow] * (key in ("stn", "ssan", "jmea", "ktf", "naf")))
        for key in METHODS
    ],
)
def test_scikit_learns_checks(key):
    model = quick(key, **SETTINGS.get(key, NETWORK))
    results = check_estimator(model, expected_failed_checks=EXCEPTIONS, on_skip=None)
    assert sum(one["status"] == "passed" for one in results) >= len(results) - len(EXCEPTIONS) - 1


@pytest.mark.parametrize("mark", [-1, None, np.nan, ""])
def test_score_leaves_unlabelled_rows_out(mark):
    y = ["abc"[code] if code >= 0 else mark for code in hide(TRUTH)]
    model = SVMt().fit(X, y)
    assert model.score(X, y) == 1
    wrong = ["b" if label == "a" else label for label in y]
    assert model.score(X, wrong) == pytest.approx(2 / 3)
    assert model.score(X, wrong, sample_weight=1 + (TRUTH == 0)) == pytest.approx(1 / 2)
    with pytest.raises(InputError, match="at least one label"):
        model.score(X, [mark] * len(X))


def test_cross_validation_scores_only_labelled_rows():
    assert cross_val_score(SVMt(), X, hide(TRUTH, 6), cv=3).tolist() == [1, 1, 1]


def test_feature_names_are_those_of_the_last_fit():
    model = SVMt().fit(pd.DataFrame(X).add_prefix("x"), TRUTH)
    assert model.feature_names_in_.tolist() == [f"x{j}" for j in range(12)]
    assert not hasattr(model.fit(X, TRUTH), "feature_names_in_")
