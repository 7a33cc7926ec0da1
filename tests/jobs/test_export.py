"""A method in another language: `shda export`, and a folder of its predictions."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

import shda
from shda.jobs.export import export
from tests.workflows import fill_cache, runs_table, tiny

STUDIES = {"permutation": {"tasks": [["source", "target"]], "orders": 2}}
CONFIG = tiny(
    ["ddacl", "theirs"], studies=STUDIES, estimators={"theirs": {"predictions": "theirs"}}
)


def their_program(tasks, results):
    """Knows only the exported files."""
    for task in pd.read_csv(tasks / "tasks.csv").itertuples():
        source, target = loadmat(tasks / task.source_file), loadmat(tasks / task.target_file)
        (results / task.task).mkdir(parents=True)
        for trial in range(task.trials):
            part = {name: cells[0, trial] for name, cells in target.items() if name[0] != "_"}
            X = np.vstack([part["training_features"], part["testing_features"]])
            y = np.r_[part["training_labels"].ravel(), np.full(len(part["testing_rows"]), -1)]
            order = np.vstack([part["training_rows"], part["testing_rows"]]).ravel().argsort()
            model = shda.DDACL(random_state=trial)
            model.fit(X[order], y[order], source["source_features"], source["source_labels"])
            np.savetxt(
                results / task.task / f"trial_{trial}.txt", model.transduction_[y[order] == -1]
            )


@pytest.fixture
def predicted(here):
    assert export(fill_cache(CONFIG | {"methods": ["ddacl"]}), here / "tasks") == 2
    their_program(here / "tasks", here / "theirs")


def test_they_score_exactly_as_inside_the_workflow(predicted):
    accuracies = runs_table(CONFIG).groupby("method").accuracy.apply(list)
    assert accuracies.theirs == accuracies.ddacl
    [target] = Path("tasks/targets").iterdir()
    assert [name for name in loadmat(target) if "labels" in name] == ["training_labels"]


def test_each_fault_is_named_and_a_change_is_scored_again(predicted):
    assert not runs_table(CONFIG).error.any()
    missing, short, unknown, _ = sorted(Path("theirs").glob("*/*.txt"))
    missing.unlink()
    short.write_text("1,2,3")
    unknown.write_text("0\n" * 50)
    errors = "\n".join(runs_table(CONFIG).error)
    assert f"Trial 0 is missing: there is no file {missing}" in errors
    assert f"{short} has 3 predictions, but the trial has 50" in errors
    assert f"{unknown} has the unknown class '0'. The classes are 1 to 10" in errors
