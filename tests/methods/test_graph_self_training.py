import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.utils import shuffle

from benchmarks import labelling
from shda import GraphSelfTraining, InputError, Run, fit_many
from shda.core.problem import Shared
from shda.data.splits import draw_split
from shda.methods import graph_self_training
from shda.methods.graph_self_training.views import Ranges, Scaling, View
from tests.problems import blobs, hide


def accuracy(X, y, partial=None):
    partial = hide(y) if partial is None else partial
    return (GraphSelfTraining().fit(X, partial).transduction_ == y)[partial == -1].mean()


@pytest.fixture(scope="module")
def digits():
    X, y = datasets.load_digits(return_X_y=True)
    return X[:700], y[:700]


@pytest.mark.parametrize(
    ("data", "least"),
    [
        (datasets.load_iris(return_X_y=True), 0.85),
        (datasets.load_wine(return_X_y=True), 0.9),
        (datasets.make_moons(600, noise=0.06, random_state=0), 0.98),
        (datasets.make_circles(600, noise=0.04, factor=0.5, random_state=0), 0.98),
        (datasets.make_blobs(300, centers=[[1], [10], [20]], random_state=0), 0.99),
        (datasets.make_blobs(300, centers=[[5, 5], [15, 15], [25, 25]], random_state=0), 0.99),
        (datasets.make_blobs([900, 80, 20], 10, cluster_std=4, random_state=1), 0.97),
    ],
    ids=["iris", "wine", "moons", "circles", "one column", "one direction", "uneven classes"],
)
def test_labels_ordinary_tables(data, least):
    X, y = data
    splits = [np.where(draw_split(y, 3, trial).labelled, y, -1) for trial in range(5)]
    assert np.mean([accuracy(X, y, partial) for partial in splits]) >= least


@pytest.mark.parametrize(
    "change",
    [
        lambda X, rng: X * 10 ** rng.uniform(-3, 6, X.shape[1]),
        lambda X, rng: X * np.geomspace(1e6, 1e-3, X.shape[1]),
        lambda X, rng: X + rng.normal(0, 1e4, X.shape[1]),
        lambda X, rng: -X,
        lambda X, rng: X * 1e-200,
        lambda X, rng: np.c_[X, rng.normal(0, 1e6, len(X)), np.full(len(X), 1e9)],
        lambda X, rng: np.r_[X[:-2], np.zeros((1, 64)), rng.normal(0, 1e9, (1, 64))],
        lambda X, rng: PCA(60).fit_transform(X),
    ],
    ids=["scales", "falling", "offsets", "negated", "tiny", "junk columns", "wild rows", "PCA"],
)
def test_accuracy_survives_a_change_of_units(digits, change):
    X, y = digits
    assert accuracy(change(X, np.random.default_rng(0)), y) >= max(accuracy(X, y) - 0.04, 0.85)


def test_no_class_starves_among_a_hundred():
    X, y = datasets.make_blobs(1200, 40, centers=100, cluster_std=8, random_state=0)
    partial = hide(y)
    labels = GraphSelfTraining().fit(X, partial).transduction_[partial == -1]
    assert len(set(labels)) == 100
    assert (labels == y[partial == -1]).mean() > 0.75


def test_a_large_class_of_many_clumps_is_not_cut_down_to_size():
    rng = np.random.default_rng(0)
    clump_class = np.repeat([0, 1, 2], [40, 8, 8])
    centres = 0.8 * rng.normal(size=(3, 60))[clump_class] + rng.normal(size=(56, 60))
    X, y = np.repeat(centres, 12, axis=0), np.repeat(clump_class, 12)
    X += rng.normal(0, 0.5, X.shape)
    splits = [np.where(draw_split(y, 3, trial).labelled, y, -1) for trial in range(5)]
    assert np.mean([accuracy(X, y, partial) for partial in splits]) > 0.85


def test_heavy_tails_on_both_sides_are_not_taken_for_counts():
    rng = np.random.default_rng(0)
    assert not Ranges(rng.standard_t(2, size=(500, 40))).skewed
    assert Ranges(rng.poisson(0.3, size=(500, 40)).astype(float)).skewed


def test_discriminant_is_the_whitened_distance_to_each_mean():
    X, y = blobs((50, 10, 5), width=40)
    model = GraphSelfTraining()
    graph = model._graph(X, Scaling(X, Ranges(X), View(False, True), model.tuning), Shared())
    weights = np.random.default_rng(0).dirichlet([5, 1, 0.2], len(X))
    Z = graph.features.astype(float)
    means = [np.average(Z, axis=0, weights=column) for column in weights.T]
    scatter = Z.T @ Z + model.tuning.shrinkage * (Z**2).sum() * np.eye(Z.shape[1])
    expected = -(cdist(Z, means, "mahalanobis", VI=np.linalg.inv(scatter)) ** 2) / 2
    scores = graph.discriminant(weights)
    np.testing.assert_allclose(scores - scores[:, :1], expected - expected[:, :1], atol=1e-6)


def test_labels_overrule_the_default_view():
    """Angles around the centre cannot see a class that lies at the centre."""
    y = np.tile([0, 1, 2], 100)
    X = np.random.default_rng(0).normal(size=(300, 50)) + y[:, None]
    model = GraphSelfTraining().fit(X, hide(y, 20))
    assert not model.view_.angles
    assert (model.transduction_ == y).mean() > 0.97


def test_embeddings_are_compared_by_angle_as_given():
    X, y = blobs(width=64)
    assert GraphSelfTraining().fit(X, hide(y)).view_ == View(equalise=False, angles=True)


def test_copies_share_a_label_and_do_not_crowd_the_graph():
    X, y = blobs()
    partial = np.r_[hide(y), np.full(29 * len(y), -1)]
    labels = GraphSelfTraining().fit(np.tile(X, (30, 1)), partial).transduction_
    np.testing.assert_array_equal(labels, np.tile(y, 30))


def test_a_copy_of_a_labelled_row_takes_its_label_against_the_neighbours():
    X, y = blobs()
    partial = hide(y, 10)
    partial[0] = (y[0] + 1) % 3
    model = GraphSelfTraining().fit(np.r_[X, X[:1]], np.r_[partial, -1])
    assert model.transduction_[-1] == partial[0]


def test_a_class_does_not_gain_from_having_more_labels():
    X, y = blobs((100, 100, 100), spread=0.8)
    assert accuracy(X, y, np.where(y == 0, hide(y, 60), hide(y, 2))) > 0.95


@pytest.mark.parametrize("per_class", [1, 19])
def test_one_label_per_class_or_nearly_all(per_class):
    X, y = blobs()
    assert accuracy(X, y, hide(y, per_class)) == 1


def test_predicts_each_new_row_on_its_own(digits):
    X, y = shuffle(*digits, random_state=0)  # The file is in order of writers.
    partial = hide(y[:500])
    model = GraphSelfTraining().fit(X[:500], partial)
    np.testing.assert_array_equal(model.predict(X[:500]), model.transduction_)
    assert model.score(X[500:], y[500:]) > 0.85
    singly = np.vstack([model.predict_proba(row[None]) for row in X[500:520]])
    np.testing.assert_allclose(singly, model.predict_proba(X[500:])[:20], atol=1e-4)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize("spread", [0.5, 1.5, 3])
def test_confidence_follows_accuracy(spread):
    X, y = blobs((200, 200, 200), spread=spread)
    model = GraphSelfTraining().fit(X, hide(y, 20))
    confidence = model.predict_proba(X).max(axis=1).mean()
    assert confidence == pytest.approx((model.transduction_ == y).mean(), abs=0.1)


def test_meaningless_labels_give_low_confidence():
    X, y = blobs((200, 200, 200))
    model = GraphSelfTraining().fit(X, hide(np.random.default_rng(1).permutation(y), 20))
    assert model.predict_proba(X).max(axis=1).mean() < 0.5


def test_refits_share_the_graph_and_match_single_fits():
    X, y = blobs(spread=1.2)
    runs = [Run(X, hide(y, per_class)) for per_class in (2, 3)]
    models = fit_many(GraphSelfTraining(), runs)
    assert models[0].locator_ is models[1].locator_
    for model, run in zip(models, runs, strict=True):
        alone = GraphSelfTraining().fit(X, run.y)
        np.testing.assert_array_equal(model.predict_proba(X), alone.predict_proba(X))


def test_approximate_neighbours_cost_little():
    run, y = labelling.synthetic(9000, 32)
    model, exact = (GraphSelfTraining(exact_neighbors=e).fit(run.X, run.y) for e in (False, True))
    assert len(model.locator_.index.cells) > len(exact.locator_.index.cells) == 1
    assert labelling.accuracy(model, run, y) > labelling.accuracy(exact, run, y) - 0.5
    rows = np.flatnonzero(run.y == -1)[:500]
    np.testing.assert_array_equal(model.predict(run.X[rows]), model.transduction_[rows])


@given(
    arrays(
        np.float64,
        st.tuples(st.integers(2, 25), st.sampled_from([1, 2, 5, 40])),
        elements=st.sampled_from([0, 1, -1, 0.5, 1e-9, 1e9]),
    )
)
@pytest.mark.filterwarnings("error")
def test_probabilities_are_finite_on_degenerate_tables(X):
    X[0, 0] = 7
    X[1:, 0] += np.arange(1, len(X)) % 2
    model = GraphSelfTraining().fit(X, np.r_[0, 1, 0, 1, np.full(len(X), -1)][: len(X)])
    probabilities = model.predict_proba(np.r_[X, -1e30 * X])
    assert np.isfinite(probabilities).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_refuses_constant_features():
    with pytest.raises(InputError, match="Every feature is constant"):
        GraphSelfTraining().fit(np.ones((6, 3)), [0, 1, -1, -1, -1, -1])


def test_refuses_too_many_scores(monkeypatch):
    monkeypatch.setattr(graph_self_training, "MAX_SCORES", 100)
    X, y = blobs()
    with pytest.raises(InputError, match="60 × 3"):
        GraphSelfTraining().fit(X, hide(y))


def test_digits_reach_94_percent():
    assert labelling.accuracy_table(["digits"], ["graph_self_training"], 30).iloc[0, 0] >= 94


@pytest.mark.slow
def test_accuracy_on_the_development_targets(real_data):
    methods = ["graph_self_training", "svmt"]
    assert labelling.accuracy_table(labelling.DEVELOPMENT, methods[:1], 10).iloc[-1, 0] >= 79
    ours, svm = labelling.accuracy_table(labelling.DEVELOPMENT, methods, 10, thinned=True).iloc[-1]
    assert ours >= svm + 4
