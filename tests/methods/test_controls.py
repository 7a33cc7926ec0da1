import numpy as np
import pytest

from shda import InputError, LabelSpreading, SelfTraining
from tests.problems import blobs, hide

controls = pytest.mark.parametrize("control", [SelfTraining, LabelSpreading])


@controls
@pytest.mark.parametrize("counts", [(20, 20), (20, 20, 20)])
def test_labels_separate_classes(control, counts):
    X, y = blobs(counts)
    model = control().fit(X, hide(y))
    np.testing.assert_array_equal(model.transduction_, y)
    np.testing.assert_array_equal(model.predict(X + 0.01), y)


@controls
@pytest.mark.parametrize("y", [[0, 1, -1], [0, 1, 1]])
def test_tiny_input_with_a_zero_row(control, y):
    X = np.array([[1.0, 0], [0, 1], [0, 0]])
    np.testing.assert_allclose(control().fit(X, y).predict_proba(X).sum(axis=1), 1)


def test_self_training_adopts_most_rows_from_three_labels_per_class():
    X, y = blobs((50, 50, 50), spread=1)
    adopted = SelfTraining().fit(X, hide(y)).classifier_.labeled_iter_ > 0
    assert adopted.mean() > 0.7


def test_rows_that_no_label_reaches_have_equal_probabilities():
    X, y = blobs(spread=0.1)
    model = LabelSpreading().fit(X, np.where(y == 2, -1, hide(y)))
    np.testing.assert_allclose(model.predict_proba(X[y == 2]), 0.5)


def test_label_spreading_refuses_an_alpha_of_one():
    X, y = blobs()
    with pytest.raises(InputError, match="alpha"):
        LabelSpreading(alpha=1).fit(X, hide(y))
