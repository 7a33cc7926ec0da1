"""What the report says about how the data was treated."""

from pathlib import Path

import numpy as np
import pandas as pd

from shda.jobs.report import report
from shda.planning.outputs import Outputs
from tests.problems import blobs
from tests.workflows import DATASETS, comparison, fill_cache, tiny


def test_it_lists_columns_set_aside_and_classes_paired_by_position(here):
    X, y = blobs()
    table = pd.DataFrame(X).add_prefix("x").assign(label=np.array(["ash", "elm", "oak"])[y])
    table.assign(sample_id=np.arange(60) * 3).to_csv("trees.csv", index=False)
    datasets = DATASETS | {"all": {"path": "trees.csv"}, "trees": {"from": "all", "pca": 5}}
    plan = fill_cache(tiny(["cdls"], datasets=datasets, studies=comparison("source>trees")))
    Path("config.json").write_text(Outputs(plan).manifest("config"))
    report(["report.html"], ["config.json"])
    page = Path("report.html").read_text()
    assert "0 → ash, 1 → elm, 2 → oak" in page
    assert "sample_id" in page
