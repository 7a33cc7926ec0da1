import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shda.analysis.correlation import spearman
from shda.analysis.observations import observations
from shda.analysis.verdicts import comparisons, equivalence, summary
from shda.errors import InputError
from tests import simulated

CONTROL = ("Real source", "Noise", "Class indicators")


def shift(size):
    return lambda panel, level, method: size * (level > 0)


def repeated(count, **design):
    """Independent repetitions of one design. Each is a study, and so a family of tests."""
    return pd.concat(simulated.runs(f"study {seed}", seed=seed, **design) for seed in range(count))


def rate(table, *verdicts):
    """The share of studies in which any row has one of ``verdicts``."""
    found = table["verdict"].isin(verdicts).groupby(table["study"]).any()
    print(f"{' or '.join(verdicts)}: {found.sum()} of {len(found)}")
    return found.mean()


def five_per_cent(count):
    """The most that a true rate of 5% gives in 99% of simulations of this size."""
    return 0.05 + 2.33 * np.sqrt(0.05 * 0.95 / count)


def verdict(**design):
    (row,) = equivalence(simulated.runs(**design)).itertuples()
    return row


def test_no_effect_is_mostly_equivalent_and_rarely_different():
    table = equivalence(repeated(600))
    assert rate(table, "equivalent") >= 0.75
    assert rate(table, "different") <= 0.05
    assert ((table["low"] < 0) & (table["high"] > 0)).mean() >= 1 - five_per_cent(600)
    assert ((table["smallest_margin"] < 1) == (table["verdict"] == "equivalent")).all()


def test_an_effect_at_the_margin_is_rarely_equivalent_for_any_method():
    table = equivalence(repeated(200, effect=shift(1), methods=("stn", "tnt", "cdls")))
    assert rate(table, "equivalent") <= five_per_cent(200)


def test_an_effect_of_twice_the_margin_is_different():
    assert rate(equivalence(repeated(100, effect=shift(-2))), "different") >= 0.95


def test_levels_that_share_a_reference_and_splits_do_not_inflate_the_errors():
    design = {"levels": "12345", "panels": "ab", "targets": "tt", "trials": 5, "deviation": 4}
    table = equivalence(repeated(150, **design))
    assert rate(table, "different") <= five_per_cent(150)
    assert set(table["splits"]) == {5} and set(table["pairs"]) == {40}


def test_comparisons_of_equal_methods_rarely_find_a_winner():
    table = comparisons(repeated(150, methods=("nnt", "stn", "tnt", "cdls")))
    assert rate(table, "better", "worse") <= five_per_cent(150)


@pytest.mark.parametrize(
    "design",
    [
        {"levels": "123", "effect": lambda panel, level, method: (0, 3, -3)[level]},
        {"panels": "ab", "effect": lambda panel, level, method: level * (3, -3)[panel]},
        {"levels": "0123456789", "effect": lambda panel, level, method: 4 * (level == 5)},
    ],
)
def test_effects_that_cancel_or_are_diluted_are_different(design):
    row = verdict(**design)
    assert abs(row.difference) < 1 < row.smallest_margin
    assert row.verdict == "different" and abs(row.largest_difference) > 2


def test_opposite_effects_too_noisy_to_single_out_are_still_not_equivalent():
    def effect(panel, level, method):
        return level * (-1) ** panel * 1.5

    table = equivalence(repeated(20, panels="abcdefgh", effect=effect, deviation=2))
    assert (table["p_equivalent"] < 0.05).mean() > 0.9
    assert rate(table, "equivalent") <= 0.05


def test_a_real_effect_inside_the_margin_is_equivalent_and_noted():
    row = verdict(effect=shift(0.5), deviation=0.2)
    assert row.verdict == "equivalent" and row.p_different < 0.001 and "Not zero" in row.note


def test_the_worked_example_of_the_docs():
    runs = simulated.runs(deviation=0)
    runs.loc[runs["level"] == "2", "accuracy"] += [0.4, -0.8, 0, 0.8, -0.4, 1.2, 0, -0.4, 0.4, 0.8]
    rows = [equivalence(runs), equivalence(runs, 0.5), equivalence(runs.query("trial < 3"))]
    table = pd.concat(rows)
    assert table["verdict"].tolist() == ["equivalent", "inconclusive", "inconclusive"]
    assert table["smallest_margin"].round(2).tolist() == [0.57, 0.57, 1.16]


def test_ties_are_not_certainty():
    assert verdict(deviation=0).verdict == "equivalent"
    assert verdict(deviation=0, effect=shift(3)).verdict == "different"
    assert verdict(deviation=0, trials=2, effect=shift(0.75)).verdict == "inconclusive"


def test_one_trial_is_inconclusive_however_many_levels_and_targets():
    row = verdict(trials=1, levels="12345", panels="abc", effect=shift(9))
    assert row.verdict == "inconclusive" and np.isnan([row.low, row.smallest_margin]).all()


def test_each_panels_first_level_is_its_reference():
    first = simulated.runs(levels="za", effect=shift(2), deviation=0)
    second = simulated.runs(levels="az", panels="b", effect=shift(4), deviation=0, targets="u")
    assert equivalence(pd.concat([first, second]))["difference"].item() == pytest.approx(3)


def test_the_control_study_has_three_contrasts_and_skips_target_only_methods():
    def effect(panel, level, method):
        return (0, 0, -5)[level]

    runs = simulated.runs("control", CONTROL, ("nnt", "stn"), effect=effect, deviation=0)
    table = equivalence(runs)
    assert table["contrast"].tolist() == [
        "noise vs real",
        "indicators vs real",
        "noise vs indicators",
    ]
    assert table["difference"].tolist() == pytest.approx([0, -5, 5])


@given(st.integers(0, 1000), st.floats(-3, 3))
def test_mirroring_the_scores_and_reversing_the_trials_changes_no_verdict(seed, size):
    runs = simulated.runs(levels="123", effect=shift(size), seed=seed)
    mirrored = runs.assign(accuracy=100 - runs["accuracy"])
    mirrored = mirrored.sort_values(["level", "trial"], ascending=[True, False])
    first, second = equivalence(runs).iloc[0], equivalence(mirrored).iloc[0]
    assert first["verdict"] == second["verdict"]
    assert first["smallest_margin"] == pytest.approx(second["smallest_margin"])


def test_who_is_compared_with_whom_and_how_often():
    methods = ("graph_self_training", "nnt", "stn", "tnt", "mine:Mine")
    runs = simulated.runs(levels="123", methods=methods, panels="ab", targets="tt")
    table = comparisons(pd.concat([runs, runs.assign(study="injection")]))
    pairs = (table["label"] + "-" + table["against_label"]).groupby(table["study"]).agg(sorted)
    assert pairs["target_only"] == ["GraphSelfTraining-NNt"]
    assert pairs["injection"] == [
        *("GraphSelfTraining-STN", "GraphSelfTraining-TNT", "Mine-GraphSelfTraining"),
        *("Mine-NNt", "Mine-STN", "Mine-TNT", "STN-NNt", "TNT-NNt"),
    ]
    assert set(table["splits"]) == {10}


def test_comparisons_use_only_the_splits_that_both_methods_ran():
    def effect(panel, level, method):
        return 2 * (method == "stn")

    runs = simulated.runs(methods=("nnt", "stn"), effect=effect, deviation=0)
    (row,) = comparisons(runs[(runs["method"] == "nnt") | (runs["trial"] < 4)]).itertuples()
    assert (row.verdict, row.splits, row.difference) == ("better", 4, pytest.approx(2))


def test_the_summary_keeps_the_order_and_the_oracle_apart():
    runs = simulated.runs(levels=("9", "10"), methods=("stn", "ssan"))
    table = summary(runs)
    assert (table["level"] + table["label"]).tolist() == ["9STN", "9SSAN", "10STN", "10SSAN"]
    assert table.loc[0, "accuracy"] == pytest.approx(runs["accuracy"].head(10).mean())
    np.testing.assert_allclose(table["oracle_accuracy"] - table["accuracy"], [np.nan, 3] * 2)


@pytest.mark.parametrize("runs", [simulated.runs().head(0), simulated.runs(methods=["nnt"])])
def test_nothing_to_test_gives_empty_tables(runs):
    tests, rivals = equivalence(runs), comparisons(runs)
    assert tests.empty and rivals.empty and "verdict" in tests and "verdict" in rivals
    assert len(summary(runs)) == len(runs) // 10
    assert set(observations(tests, rivals)["verdict"]) == {"not tested"}


def test_bad_input_is_named():
    runs = simulated.runs()
    with pytest.raises(InputError, match="margin"):
        equivalence(runs, margin=0)
    with pytest.raises(InputError, match="alpha"):
        equivalence(runs, alpha=5)
    with pytest.raises(InputError, match="STN is listed twice"):
        equivalence(pd.concat([runs, runs]))
    with pytest.raises(InputError, match="STN has no accuracy"):
        comparisons(runs.assign(accuracy=np.nan))


@pytest.mark.parametrize(
    ("affected", "trials", "expected"),
    [
        ((), 20, "holds"),
        (("mine:Mine",), 20, "holds"),
        (("stn",), 20, "mixed"),
        (("stn", "tnt"), 20, "fails"),
        ((), 1, "inconclusive"),
    ],
)
def test_observation_1_follows_the_papers_methods(affected, trials, expected):
    def effect(panel, level, method):
        return 4 * level * (method in affected)

    runs = simulated.runs(methods=("stn", "tnt", "mine:Mine"), effect=effect, trials=trials)
    assert observations(equivalence(runs))["verdict"].tolist() == [expected, *["not tested"] * 2]


@pytest.mark.parametrize(("study", "levels"), [("control", CONTROL), ("text_vs_noise", "tn")])
@pytest.mark.parametrize(
    ("noise", "control", "expected"),
    [(5, 1, ("holds", "holds")), (5, 9, ("mixed", "holds")), (-5, 1, ("fails", "fails"))],
)
def test_observation_2_is_about_noise_and_the_controls(study, levels, noise, control, expected):
    def effect(panel, level, method):
        return {"nnt": 0, "self_training": control, "stn": noise if level == 1 else 5}[method]

    runs = simulated.runs(study, levels, ("nnt", "self_training", "stn"), trials=20, effect=effect)
    row = observations(equivalence(runs), comparisons(runs)).iloc[1]
    assert (row["verdict"], row["paper_checks"]) == expected


@pytest.mark.parametrize(("link", "expected"), [(0, "mixed"), (10, "holds")])
def test_observation_3_needs_more_than_time(link, expected):
    row = observations(spearman=spearman(simulated.traces(["a"], link=link))).iloc[2]
    assert (row["verdict"], row["paper_checks"]) == (expected, "holds")
