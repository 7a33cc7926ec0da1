"""Which runs are set against which, and what becomes of failed, shortened and repeated ones."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from shda.analysis import universal
from shda.analysis.correlation import spearman
from shda.analysis.observations import observations
from shda.analysis.verdicts import comparisons, equivalence, summary
from tests import simulated


def gain_of(method, size):
    return lambda panel, level, key: size * (key == method)


def test_the_question_decides_and_not_the_name():
    runs = simulated.runs("mine", "abc", ("nnt", "stn"), effect=gain_of("stn", 3), deviation=0)
    kinds = runs["level"].map({"a": "indicators", "b": "noise", "c": "real"})
    stated = runs.assign(question="noise for real", source_kind=kinds)
    tests, rivals = equivalence(stated), comparisons(stated)
    assert tests["largest_at"].tolist() == ["A → B: b", "A → B: a", "A → B: b"]
    assert rivals["level"].tolist() == ["Class indicators", "Noise", "Real source"]
    assert observations(tests, rivals)["verdict"].tolist() == ["not tested", "holds", "not tested"]
    renamed = equivalence(runs.assign(study="permutation", question="ranking"))
    assert set(observations(renamed)["verdict"]) == {"not tested"}


def test_curves_and_universal_runs_change_no_test():
    runs = simulated.runs(methods=("svmt", "nnt", "stn")).assign(question="categories", labelled=3)
    curve = simulated.runs("sweep", methods=("svmt", "nnt", "stn"), trials=12, seed=1)
    more = pd.concat([curve.assign(question="curve", labelled=3), runs, simulated.universal()])
    for test in (equivalence, comparisons):
        pd.testing.assert_frame_equal(test(more), test(runs), check_dtype=False)
    assert set(summary(more)["study"]) == {"sweep", "permutation"}


def test_one_dataset_with_other_label_counts_is_another_target():
    def effect(panel, level, method):
        return (panel + 1) ** 2 * (method == "nnt")

    design = {"methods": ("svmt", "nnt"), "panels": "abc", "effect": effect, "deviation": 0}
    runs = simulated.runs(**design)
    runs = runs.assign(target="t", labelled=runs["panel"].map({"a": 1, "b": 3, "c": 5}))
    (row,) = comparisons(runs).itertuples()
    assert (row.splits, row.difference) == (30, pytest.approx((1 + 4 + 9) / 3))


def test_noise_that_two_panels_share_is_paired_once():
    one = simulated.runs("control", ("Real source", "Noise", "Class indicators"))
    is_real = one["level"] == "Real source"
    two = one.assign(panel="C → B", source=one["source"].mask(is_real, "C"))
    two["accuracy"] += 2 * is_real
    alone, both = (equivalence(runs).set_index("contrast") for runs in (one, pd.concat([one, two])))
    assert both["pairs"].tolist() == [20, 20, 10] and set(both["splits"]) == {10}
    assert (both["difference"] - alone["difference"]).tolist() == pytest.approx([-1, -1, 0])


def test_two_methods_of_one_name_stay_apart():
    runs = simulated.runs(methods=("stn", "mine:STN"), effect=gain_of("stn", 2), deviation=0)
    (row,) = comparisons(runs).itertuples()
    assert (row.label, row.against_label) == ("STN [mine:STN]", "STN [stn]")
    assert row.difference == pytest.approx(-2)


def test_a_failed_run_takes_its_partner_out_of_the_comparison():
    def effect(panel, level, method):
        return 20 * level + (method == "mine:Mine")

    runs = simulated.runs(methods=("stn", "mine:Mine"), effect=effect, deviation=0)
    (row,) = comparisons(simulated.fail(runs, "method == 'stn' and level == '2'")).itertuples()
    assert (row.difference, row.splits, row.failed) == (pytest.approx(1), 10, 10)


def test_failed_runs_enter_no_mean_and_no_test():
    runs = simulated.runs(methods=("nnt", "stn", "tnt"), deviation=0.3)
    which = "method == 'tnt' or (method == 'stn' and trial == 0)"
    failed, without = simulated.fail(runs, which), runs.query(f"not ({which})")
    for test, p in [(equivalence, "p_equivalent"), (comparisons, "p")]:
        table = test(failed).set_index("method")
        assert table.loc["stn", p] == pytest.approx(test(without)[p].item())
        assert table.loc["tnt", "verdict"] == "failed" and table.loc["stn", "splits"] == 9
    assert "1 of 10 pairs" in equivalence(failed).loc[0, "note"]
    assert "holds (1 for, 0 against" in observations(equivalence(failed)).loc[0, "evidence"]
    means = summary(failed).head(3)
    assert means[["trials", "failed"]].to_numpy().tolist() == [[10, 0], [9, 1], [0, 10]]
    assert means.loc[1, "accuracy"] == pytest.approx(summary(without).loc[1, "accuracy"])


def test_universal_pairs_count_once_in_holms_family():
    methods = ("source_only", "dann", "suan", "suan_w0_0")
    runs = simulated.universal(["A → D"], methods, trials=6, effect=gain_of("suan", 4))
    table = universal.comparisons(runs, 0.05).query("metric == 'h_score'")
    pairs = {frozenset(pair) for pair in zip(table["method"], table["against"], strict=True)}
    assert len(pairs) == len(table) == 5
    scores = runs.pivot(index="trial", columns="label", values="h_score")
    best = table.loc[table["p"].idxmin()]
    plain = stats.ttest_rel(scores[best["method"]], scores[best["against"]]).pvalue
    assert best["p"] == pytest.approx(5 * plain)


def test_a_shortened_network_gets_no_verdict_and_costs_the_others_nothing():
    methods = ("source_only", "suan", "open_prototypes")
    runs = simulated.universal(methods=methods, effect=gain_of("source_only", -5))
    table = universal.comparisons(runs.assign(shortened=runs["method"] == "suan"), 0.05)
    with_suan = (table["method"] == "SUAN") | (table["against"] == "SUAN")
    assert set(table.loc[with_suan, "verdict"]) == {"shortened"}
    assert table.loc[with_suan, "p"].isna().all()
    without = universal.comparisons(runs.query("method != 'suan'"), 0.05)
    assert table.loc[~with_suan, "p"].tolist() == pytest.approx(without["p"].tolist())


def test_tasks_weigh_equally_in_an_average_which_needs_them_all():
    def effect(panel, level, method):
        return 10 * level

    runs = simulated.universal(methods=("dann", "suan"), effect=effect)
    runs = simulated.fail(runs, "level == 'A → D' and (method == 'dann' or trial == 0)")
    table = universal.means(runs).set_index(["method", "task"])
    suan, dann = table.loc["suan", "accuracy"], table.loc["dann", "Average"]
    assert suan["Average"] == pytest.approx((suan["A → D"] + suan["D → A"]) / 2)
    assert np.isnan(dann["accuracy"]) and dann["failed"] == 3


def test_one_unsteady_step_does_not_decide_the_correlation_across_domains():
    traces = simulated.traces(["a"], 30, link=10)
    jolt = np.random.default_rng(0).uniform(0.2, 1.8, len(traces))
    traces["L_st"] *= np.where(traces["step"] == 600, jolt, 1)
    table = spearman(traces).set_index(["view", "loss"]).loc["across domains"]
    assert table.loc["L_st", "rho"] == pytest.approx(table.loc["L_s", "rho"], abs=0.02)
    assert spearman(pd.DataFrame()).empty
