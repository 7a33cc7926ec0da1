import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import expit

from shda import TNT, InputError, Run, fit_many
from shda.core.arrays import unit_rows
from shda.methods.tnt import Layer, RMSprop, embedding_gradient, prediction_gradient
from shda.methods.tnt.forest import Forest, Routing
from tests import reference as authors
from tests.awkward import CASES, check_learns
from tests.problems import blobs, hide

X, Y = blobs((2, 3, 2), 4)


def small_model():
    """A layer and a forest in double precision, with uneven leaves."""
    rng = np.random.default_rng(0)
    layer, forest = Layer(4, 6, rng), Forest(6, 3, n_trees=3, depth=3, tree_width=3, rng=rng)
    layer.weights, layer.bias = layer.weights.astype(float), rng.random((6, 1))
    forest.splits = forest.splits.astype(float)
    forest.leaves = rng.dirichlet(np.ones(3), (3, 8))
    return layer, forest


def reach_path_by_path(forest, hidden):
    reach = np.ones((3, 8, hidden.shape[1]))
    for tree, leaf, level in np.ndindex(3, 8, 3):
        split = forest.splits[tree, 2**level - 1 + leaf % 2**level]
        left = expit(5 * (split[:-1] @ hidden[forest.inputs[tree]] + split[-1]))
        reach[tree, leaf] *= left if leaf >> level & 1 else 1 - left
    return reach


@pytest.mark.parametrize("case", CASES)
def test_learns_on_awkward_shapes(case):
    check_learns(TNT(random_state=0), case)


@pytest.mark.parametrize("loss_name", ["prediction", "embedding"])
def test_gradients_match_finite_differences(loss_name):
    layer, forest = small_model()
    routing = Routing(forest, len(X))
    probabilities = routing.forward(layer(X))
    frequencies = probabilities.mean(axis=(0, 2))[:, None]

    def loss(flat, parameter):
        parameter.flat = flat
        by_tree = forest.leaves.mT @ reach_path_by_path(forest, layer(X))
        if loss_name == "prediction":
            return -np.log(by_tree[:, Y, np.arange(len(X))]).sum() / len(X)
        return -np.sum(by_tree.mean(axis=0) ** 2 / frequencies) / len(X)

    if loss_name == "prediction":
        by_hidden = routing.backward(prediction_gradient(probabilities, Y))
    else:
        by_hidden = routing.backward(embedding_gradient(probabilities))
    gradients = [*layer.gradients(X, layer(X), by_hidden), routing.split_gradient()]
    for parameter, ours in zip([layer.weights, layer.bias, forest.splits], gradients, strict=True):
        assert np.allclose(
            ours.ravel(), approx_fprime(parameter.flatten(), loss, 1e-8, parameter), atol=1e-5
        )


def test_leaf_estimate_counts_each_rows_posterior():
    layer, forest = small_model()
    routing, reach = Routing(forest, len(X)), reach_path_by_path(forest, layer(X))
    counts = np.full(forest.leaves.shape, 0.001)
    for row, label in enumerate(Y):
        joint = reach[:, :, row] * forest.leaves[:, :, label]
        counts[:, :, label] += joint / joint.sum(axis=1, keepdims=True)
    estimate = routing.estimate_leaves(np.eye(3)[Y].T / routing.forward(layer(X)))
    assert np.allclose(estimate, counts / counts.sum(axis=2, keepdims=True))


@given(st.integers(1, 7), st.floats(0, 100))
def test_every_tree_gives_a_distribution_however_saturated(depth, scale):
    rng = np.random.default_rng(0)
    forest = Forest(6, 3, 3, depth, 3, rng)
    forest.splits *= scale
    probabilities = Routing(forest, 5).forward(rng.uniform(-1, 1, (6, 5)))
    assert probabilities.min() > 0
    assert np.allclose(probabilities.sum(axis=1), 1, atol=1e-5)


def test_every_component_feeds_four_of_the_default_trees():
    forest = Forest(100, 3, 20, 7, 20, np.random.default_rng(0))
    assert np.bincount(forest.inputs.ravel()).tolist() == [4] * 100
    assert all(len(set(inputs)) == 20 for inputs in forest.inputs)


def test_rmsprop_takes_the_textbook_steps():
    parameter = np.zeros(1)
    optimiser = RMSprop([parameter], 0.005)
    optimiser.step([np.array([2.0])])
    optimiser.step([np.array([-1.0])])
    assert parameter[0] == pytest.approx(-0.005 * (2 / 0.4**0.5 - 1 / 0.46**0.5))


def test_the_target_leaves_the_forest_alone():
    source = blobs(seed=5)
    models = [
        TNT(n_rounds=3, random_state=0).fit(X, hide(y), *source)
        for X, y in (blobs(), blobs(seed=1))
    ]
    assert np.array_equal(models[0].forest_.splits, models[1].forest_.splits)
    assert np.array_equal(models[0].forest_.leaves, models[1].forest_.leaves)
    assert models[0].source_epochs_ < models[0].source_epochs


def test_class_orders_share_a_forest_and_equal_single_fits():
    (X, y), (X_source, y_source) = blobs(), blobs(seed=5)
    labels = [y_source, np.array([2, 0, 1])[y_source], y_source, np.roll(y_source, 1)]
    runs = [Run(X, hide(y), X_source, *run) for run in zip(labels, [0, 0, 1, 0], strict=True)]
    model = TNT(n_rounds=3, depth=3, source_epochs=4)
    together = fit_many(model, runs)
    splits = [fitted.forest_.splits for fitted in together]
    assert [one is splits[0] for one in splits] == [True, True, False, False]
    assert np.array_equal(together[1].forest_.leaves[..., [2, 0, 1]], together[0].forest_.leaves)
    for run, fitted in zip(runs, together, strict=True):
        assert np.array_equal(fitted.predict_proba(X), fit_many(model, [run])[0].predict_proba(X))
    plain, _ = together[1]._train_forest(unit_rows(X_source), labels[1], 3)
    assert np.allclose(plain.leaves, together[1].forest_.leaves, atol=1e-3)


@pytest.mark.parametrize("setting", [{"tree_width": 101}, {"depth": 30}])
def test_refuses_bad_settings(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        TNT(**setting).fit(X, Y)


@pytest.mark.slow
@pytest.mark.parametrize("task", authors.TASKS, ids="-".join)
def test_accuracy_agrees_with_the_authors(task, reference):
    runs = authors.runs(*task)
    ours = authors.accuracies(fit_many(TNT(), runs), runs, task[1]).mean()
    assert ours == pytest.approx(authors.authors_accuracies("tnt", *task).mean(), abs=4)
