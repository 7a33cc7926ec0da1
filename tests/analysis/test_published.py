import os
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest
import yaml

from shda.analysis.correlation import spearman
from shda.analysis.published import published
from shda.core.files import workflow_root
from tests import simulated

TASK = "Amazon SURF → Spanish Reuters"


def on_reuters(study="cross_dataset", levels=("amazon_surf",), **design):
    runs = simulated.runs(study, levels, ("jmea", "ssan"), targets=["reuters_sp"], **design)
    return runs.assign(labelled=5)


def compared(*tables, **more):
    return published(*tables, **more).dropna(subset="ours").set_index("quantity")


def test_without_results_every_number_is_listed_alone():
    table = published(None)
    assert table["ours"].isna().all() and table["published"].notna().all()
    assert len(table) == 20 + 4 + 65 + 9
    assert not table.duplicated(["origin", "quantity", "task"]).any()


def test_last_epoch_meets_last_epoch_and_oracle_meets_oracle():
    runs = on_reuters()
    table = compared(runs).query("task == @TASK")
    means = runs.groupby("method")["accuracy"].mean()
    assert table["published"].tolist() == [67.76, 60.02, 69.28]
    assert table["ours"].tolist() == pytest.approx(
        [means["jmea"], means["ssan"], means["ssan"] + 3]
    )
    assert table["note"].str.contains("our own").all()
    assert not compared(runs, release=True)["note"].str.contains("our own").any()
    assert "Ours averages 3 trials" in compared(on_reuters(trials=3))["note"].iloc[0]


def test_only_the_same_task_is_compared():
    orders = on_reuters("permutation", "12", effect=lambda panel, level, method: -50 * level)
    backwards = orders.assign(source="amazon_surf").sort_values(
        "trial", ascending=False, kind="stable"
    )
    assert compared(backwards).loc["JMEA, accuracy", "ours"] > 60
    noise = compared(on_reuters("noise_width", ["gaussian_6x500x100", "gaussian_6x10x200"]))
    assert noise.loc["SSAN, accuracy", "published"] == 63.01
    for runs, why in [
        (on_reuters().assign(labelled=1), "labels per class"),
        (on_reuters().assign(question="curve"), "Not run"),
        (simulated.fail(on_reuters(), "trial >= 0"), "failed"),
    ]:
        rows = published(runs).query("task == @TASK")
        assert rows["ours"].isna().all() and why in rows["note"].iloc[0]


def test_norms_and_the_coefficients_across_steps():
    norms = pd.DataFrame({"classes": [6, 7], "delta": 0.4, "mean_norm": 25, "covariance_norm": 211})
    traces = simulated.traces(["Caltech DeCAF6", "Webcam DeCAF6"], 4)
    table = compared(None, norms, spearman(traces))
    assert table["published"].tolist() == [24.44, 210.32, -0.88793, -0.87712]
    assert table["ours"].tolist() == pytest.approx([25, 211, -1, -1], abs=0.01)
    assert compared(None, None, spearman(traces.query("step <= 100"))).empty


def test_the_datasets_are_the_catalogues():
    facts = yaml.safe_load(files("shda.analysis").joinpath("published.yaml").read_text("utf-8"))
    catalogue = yaml.safe_load((workflow_root() / "config/datasets.yaml").read_text("utf-8"))
    for name, (label, *labelled) in facts["datasets"].items():
        entry = catalogue["datasets"][name]
        assert label == entry["label"] and labelled in ([], [entry.get("labelled", 3)])


def test_every_number_of_the_authors_logs_is_there_under_its_task(reference):
    logs = pd.read_csv(Path(os.environ["SHDA_REFERENCE"], "published.csv"))
    table = published(None).query("quantity.str.contains('accuracy')")
    assert sorted(table["published"]) == sorted(logs["accuracy"])
    for log in logs.itertuples():
        rows = table[table["published"] == log.accuracy]
        rows = rows[rows["quantity"].str.contains("oracle") == ("best" in log.method)]
        rows = rows[rows["origin"].str.contains("earlier") == ("lr0.05" in log.method)]
        source = log.source.removeprefix("noise6_").replace("dim", "500 × ")
        source = source.replace("perclass", "noise, ").partition("_first")[0].replace("_", " ")
        assert rows["task"].str.lower().str.replace("-", "").str.contains(source).any(), log
