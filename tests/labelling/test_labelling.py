import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from shda.labelling import fitting, validation
from shda.labelling.suggestions import suggest
from shda.methods.svmt import SVMt
from tests.problems import blobs


@given(st.lists(st.integers(1, 12), min_size=2, max_size=5), st.integers(0, 99))
def test_folds_hold_each_row_out_once_and_keep_every_class(counts, seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(-1, len(counts)), [4, *counts]))
    folds = validation.draw_folds(y, rng)
    expected = [row for row, c in enumerate(y) if c >= 0 and counts[c] > 1]
    assert sorted(row for fold in folds for row in fold) == expected
    for fold in folds:
        left = np.bincount(np.delete(y, fold) + 1, minlength=len(counts) + 1)[1:]
        assert left.min() >= 1
        assert len(set(zip(counts, left, strict=True))) == len(set(counts))


def test_many_labels_need_fewer_folds_and_a_sample_for_the_baseline(monkeypatch):
    monkeypatch.setattr(validation, "BASELINE_ROWS", 50)
    X, y = blobs((1500, 1500, 1), spread=0.2)
    rng = np.random.default_rng(0)
    folds = validation.draw_folds(y, rng)
    assert [len(fold) for fold in folds] == [600]
    result = validation.validate(X, y, folds, [y], rng, compare=True)
    assert result.baseline_sampled and result.baseline_correct.all()


def test_interval_and_test_against_known_values():
    assert validation.interval(np.arange(10) < 8) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    result = validation.Validation(np.ones(20, dtype=bool), np.arange(20) >= 6, 5)
    assert result.p_value() == pytest.approx(2 / 2**6)


def test_random_labels_score_at_chance():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((300, 400)), np.tile([0, 1, -1], 100)
    low, high = validation.interval(fitting.fit(SVMt(), X, y, (None, None), 0).validation.correct)
    assert low < 0.5 < high


def test_suggestions_are_uncertain_unlabelled_and_unalike():
    X, y = blobs((40, 40, 40, 120), spread=0.05)
    confidence = np.array([0.4, 0.5, 0.6, 0.999])[y]
    rows = np.arange(10, len(y))
    picks = suggest(X, rows, confidence, 3)
    assert y[picks].tolist() == [0, 1, 2] and set(picks) <= set(rows)
    assert suggest(X, rows, confidence, 0) == []


def test_duplicates_are_suggested_once():
    X = np.tile(np.eye(2), (5, 1))
    picks = suggest(X, np.arange(10), np.full(10, np.nan), 10)
    assert sorted(row % 2 for row in picks) == [0, 1]


def test_equal_confidence_does_not_favour_the_top_of_a_sorted_file():
    X = np.repeat(np.eye(3), 50, axis=0)
    assert sorted(row // 50 for row in suggest(X, np.arange(150), np.ones(150), 3)) == [0, 1, 2]


def test_sparse_features_lose_unused_columns_and_are_reduced_if_large(monkeypatch):
    X = sparse.csr_array(([1.0, 2.0], [7, 2**30], [0, 1, 2]), shape=(2, 2**30 + 1))
    dense, reduced = fitting.dense_features(X)
    assert (dense.tolist(), reduced) == ([[1, 0], [0, 2]], False)
    monkeypatch.setattr(fitting, "MAX_DENSIFIED_CELLS", 100)
    dense, reduced = fitting.dense_features(sparse.csr_array(np.tile(np.eye(3), (1, 100))))
    assert reduced
    np.testing.assert_allclose(dense @ dense.T, np.eye(3), atol=1e-5)
