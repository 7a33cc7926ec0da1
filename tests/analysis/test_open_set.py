import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from shda.analysis.bound import Bound, joint_risk, proxy_divergence
from shda.analysis.open_set import auroc, class_recalls, mark_unknown, open_set_metrics
from shda.errors import InputError
from tests.problems import blobs


def test_metrics_of_a_small_case():
    truth = mark_unknown([0, 0, 0, 0, 1, 7, 7, 8], source_classes=[0, 1, 2])
    predicted = [0, 0, 2, -1, 1, -1, 0, 1]
    assert class_recalls(truth, predicted) == pytest.approx({-1: 1 / 3, 0: 1 / 2, 1: 1})
    scores, known = [9, 8, 7, 2, 5, 1, 5, 6], [0, 0, 2, 0, 1, 2, 0, 1]
    assert open_set_metrics(truth, predicted, scores, known)._asdict() == pytest.approx(
        {
            "accuracy": 11 / 18,
            "common_accuracy": 3 / 4,
            "unknown_accuracy": 1 / 3,
            "h_score": 6 / 13,
            "auroc": (3 + 3 + 3 + 1 + 1.5) / 15,
            "closed_accuracy": 7 / 8,
            "rejected": 1 / 4,
        }
    )


def test_accuracy_rewards_never_rejecting():
    metrics = open_set_metrics([*range(10), *[-1] * 10], [*range(10), *[0] * 10])
    assert (metrics.accuracy, metrics.h_score) == (pytest.approx(10 / 11), 0)
    assert open_set_metrics([0, -1], [-1, 0]).h_score == 0


@pytest.mark.parametrize(
    ("truth", "absent"), [([0, 0], "unknown_accuracy"), ([-1, -1], "common_accuracy")]
)
def test_undefined_metrics_are_nan(truth, absent):
    metrics = open_set_metrics(truth, [0, -1], [1, 0])
    assert metrics.accuracy == 0.5
    assert np.isnan([getattr(metrics, absent), metrics.h_score, metrics.auroc]).all()


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), max_size=30))
def test_auroc_agrees_with_scikit_learn(rows):
    common, scores = zip(*rows, (True, 2), (False, 1), strict=True)
    assert auroc(common, scores) == pytest.approx(roc_auc_score(common, scores))


@pytest.mark.parametrize("predicted", [[0], ["a", "b"], []])
def test_predictions_must_be_one_integer_for_each_row(predicted):
    with pytest.raises(InputError):
        open_set_metrics([0, 1], predicted)


def test_the_bound_along_both_of_the_papers_figures():
    by_target = [Bound(10, 15, n).complexity for n in (10, 13, 15, 20, 25, 26)]
    assert by_target == pytest.approx([2.710, 3.015, 3.194, 3.194, 3.194, 3.194], abs=1e-3)
    by_common = [Bound(n, 15, 15).complexity for n in (3, 6, 9, 12, 15)]
    assert by_common == pytest.approx([5.097, 3.912, 3.332, 2.967, 2.710], abs=1e-3)
    assert math.isnan(Bound(0, 15, 15).complexity)
    assert Bound(10, 15, 20, "sound").common_rows == 18


@given(st.integers(2, 9), st.integers(10, 20), st.integers(10, 20), st.booleans())
def test_the_two_properties(common, source, target, sound):
    form = "sound" if sound else "paper"
    bound = Bound(common, source, target, form)
    change = Bound(common, source, target + 1, form).complexity - bound.complexity
    assert change > 0 if (target < source) != sound else change == 0
    assert Bound(common + 1, source, target, form).complexity < bound.complexity


def test_bounds_outside_the_domain():
    with pytest.raises(InputError, match="common classes"):
        Bound(11, 10, 20)


def test_diagnostics_span_their_ranges():
    X, y = blobs((100, 100))
    assert proxy_divergence(X[:100], X[100:]) < 0.4
    assert proxy_divergence(X[y == 0], X[y == 1]) == 2
    assert joint_risk(X, y, X, y) == 0
    assert joint_risk(X, y, X, 1 - y) == pytest.approx(1)
