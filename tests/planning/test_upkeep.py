"""`shda status`, `shda prune`, and data that is not at hand."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

import shda
from shda import InputError
from shda.cli import app
from shda.planning.outputs import Outputs
from shda.planning.plan import Plan
from tests.problems import blobs
from tests.workflows import DATASETS, comparison, fill_cache, tiny


def command(config, *arguments):
    Path("own.yaml").write_text(yaml.safe_dump(config))
    result = CliRunner().invoke(app, [arguments[0], "own.yaml", *arguments[1:]])
    assert result.exit_code == 0, result.output
    return result.output


def test_status_and_prune(here):
    kept = fill_cache(tiny(["svmt"])).run_files()
    [dropped] = fill_cache(tiny(["cdls"])).run_files()
    more = tiny(["svmt", "ddacl"])
    status = command(more, "status", "--config", "trials=5")
    assert re.search(r"SVMt +2 +3 .*DDACL +0 +5 .*Total +2 +8 ", status, re.S)

    assert command(more, "prune").splitlines()[:-1] == [dropped]
    assert Path(dropped).exists()
    command(more, "prune", "--delete")
    assert not Path(dropped).parent.exists()
    assert shda.load_results().file.tolist() == kept * 2


@pytest.fixture
def partly_there(here, monkeypatch):
    monkeypatch.delenv("SHDA_DATA", raising=False)
    np.savez("here.npz", X=blobs()[0], y=blobs()[1])
    datasets = DATASETS | {name: {"path": f"{name}.npz"} for name in ("here", "gone", "lost")}
    tasks = comparison("noise>here", "noise>gone", "lost>here", "amazon_surf>here")
    return tiny(datasets=datasets, studies=tasks | {"noise_count": {"targets": ["gone"]}})


def test_status_lists_each_data_file(partly_there):
    lines = {" ".join(line.split()) for line in command(partly_there, "status").splitlines()}
    assert {
        "here.npz at hand 0.01 MB",
        "gone.npz to supply",
        "lost.npz to supply",
        "amazon_SURF_L10.mat to download 0.10 MB",
    } <= lines


def test_all_files_to_supply_are_named_at_once(partly_there):
    plan = Plan(partly_there)
    plan.check_supplied(plan.step_of(plan.data["here"].path))
    with pytest.raises(InputError, match="needs gone.npz, lost.npz"):
        plan.check_supplied(plan.step_of(plan.data["gone"].path))


def test_skip_missing_runs_the_rest_and_says_what_is_left_out(partly_there):
    outputs = Outputs(fill_cache(partly_there | {"skip_missing": True}))
    assert set(shda.load_results().target) == {"here"}
    assert set(outputs.figures) == {"comparison"}
    assert "gone, lost, Amazon SURF" in outputs.figures["comparison"].note
    assert "noise_count: 5 tasks need gone.npz." in outputs.manifest("config")
