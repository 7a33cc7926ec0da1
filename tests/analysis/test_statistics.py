import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from shda.analysis import correlation
from shda.analysis.statistics import Estimate, holm, holm_margins, intervals, paired_estimate
from tests import simulated

VALUES = np.array([0.4, -1.2, 0.9, 1.5, 0.1, 0.7])


def test_one_target_gives_students_tests():
    estimate, student = paired_estimate(VALUES), stats.ttest_1samp(VALUES, 0)
    assert estimate.p_beyond() == pytest.approx(student.pvalue)
    assert estimate.interval() == pytest.approx(tuple(student.confidence_interval()))
    below = stats.ttest_1samp(VALUES, 1, alternative="less")
    assert estimate.p_within(1) == pytest.approx(below.pvalue)


def test_two_targets_give_welchs_test():
    other = np.array([5.0, 9.0, 6.5])
    estimate = paired_estimate([*VALUES, *other], ["a"] * 6 + ["b"] * 3)
    assert estimate.mean == pytest.approx((VALUES.mean() + other.mean()) / 2)
    welch = stats.ttest_ind(VALUES, -other, equal_var=False)
    assert estimate.p_beyond() == pytest.approx(welch.pvalue)


def test_intervals_are_t_intervals_in_order_of_appearance():
    table = intervals(pd.DataFrame({"key": ["z"] * 6 + ["a"], "y": [*VALUES, 3]}), ["key"], "y")
    expected = stats.ttest_1samp(VALUES, 0).confidence_interval()
    assert table.loc[0, ["low", "high"]].tolist() == pytest.approx(list(expected))
    assert table.loc[1, "mean"] == 3 and np.isnan(table.loc[1, "low"])


def test_holm_on_a_known_case():
    adjusted = holm([0.01, np.nan, 0.04, 0.03, 0.005])
    np.testing.assert_allclose(adjusted, [0.03, np.nan, 0.06, 0.06, 0.02])


@given(st.lists(st.tuples(st.floats(-3, 3), st.floats(0.05, 2), st.integers(1, 30)), min_size=1))
def test_the_smallest_margin_is_where_the_corrected_test_turns(parameters):
    estimates = [Estimate(*values) for values in parameters]
    for i, margin in enumerate(holm_margins(estimates, 0.05)):
        assert holm([e.p_within(margin * 1.001) for e in estimates])[i] < 0.05
        assert holm([e.p_within(margin * 0.999) for e in estimates])[i] > 0.05


def test_time_alone_gives_the_papers_coefficient_but_none_across_domains():
    traces = simulated.traces(["a"])
    table = correlation.spearman(traces).set_index(["view", "loss"])
    steps, domains = table.loc["across steps", "L_s"], table.loc["across domains", "L_s"]
    assert steps["rho"] == pytest.approx(-1) and np.isnan(steps["low"]) and steps["points"] == 60
    late = traces[traces["step"] > 400].groupby("delta")[["L_s", "accuracy"]].mean()
    assert domains["rho"] == pytest.approx(stats.spearmanr(late["L_s"], late["accuracy"])[0])
    assert domains["low"] < 0 < domains["high"]


@pytest.mark.parametrize("r", [0, -0.8])
def test_the_correlations_interval_covers(r):
    samples = np.random.default_rng(0).multivariate_normal([0, 0], [[1, r], [r, 1]], (2000, 30))
    ranks = stats.rankdata(samples, axis=1)
    truth = 6 / np.pi * np.arcsin(r / 2)
    bounds = [correlation.rho_interval(np.corrcoef(pair.T)[0, 1], 30) for pair in ranks]
    assert 0.935 < np.mean([low < truth < high for low, high in bounds]) < 0.975


def test_degenerate_correlations_claim_nothing():
    low, high = correlation.rho_interval(-1, 4)
    assert low == -1 and high > 0
    flat = simulated.traces(["a"], 5).assign(accuracy=70.0)
    assert correlation.spearman(flat)[["rho", "low", "high"]].isna().all(axis=None)
    assert correlation.spearman(flat.head(0)).empty
