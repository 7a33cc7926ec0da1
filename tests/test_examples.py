"""The fragments in the reference pages, run on small data under the names that they use."""

import numpy as np
import pandas as pd
import yaml
from scipy.io import savemat

from shda.planning.plan import Plan
from tests.labelling.labeller.problems import first, mixed
from tests.problems import blobs
from tests.workflows import blocks


def run(page, **names):
    [example] = blocks(page, "python")
    exec(example, names)
    return names


def test_methods():
    (X, truth), (Xs, ys) = blobs([8, 8], width=6), blobs([8, 8], width=4)
    y = np.where(np.arange(len(X)) % 3 == 0, truth, -1)
    names = run("methods.md", X=X, y=y, Xs=Xs, ys=ys, X_new=X[:2])
    for model in [names["model"], *names["models"]]:
        np.testing.assert_array_equal(model.transduction_, truth)


def test_labeller(here):
    table, y = mixed(60)
    names = run("labeller.md", table=table[:50], labels=first(y[:50], 15), later_rows=table[50:])
    np.testing.assert_array_equal(names["model"].transduction_, y[:50])


def test_readers(here):
    table = {"a": [0.5, 0.1, 0.7], "kind": ["x", "y", "x"], "domain": ["Art", "Art", "Real"]}
    zipped = {"method": "zip", "archive_name": "features.csv"}
    pd.DataFrame(table).to_csv("features.zip", index=False, compression=zipped)
    savemat("features.mat", {"fts": np.eye(2)})
    names = run("labelling.md")
    assert (names["domain"].classes, list(names["arrays"])) == (["x", "y"], ["fts"])


def test_config_fragments(here):
    estimators, splits = map(yaml.safe_load, blocks("../config/README.md", "yaml"))
    tasks = {"comparison": {"tasks": [["noise", "reuters_sp"]]}}
    config = {"name": "x", "methods": list(estimators["estimators"]), "studies": tasks}
    plan = Plan(config | estimators | splits)
    settings = [result.series.settings for result in plan.results["comparison"]]
    assert (settings[0], settings[1]["cooldown"]) == ({"beta": 0.2, "mu": 0.1}, 0)
