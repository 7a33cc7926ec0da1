"""The tutorial and the guides, followed as written."""

import re
import subprocess
import sys

import pandas as pd
import yaml
from typer.testing import CliRunner

from shda.cli import app
from tests.workflows import ROOT, blocks, fill_cache, snakemake, tiny


def test_the_tutorial(here):
    _, figure, comparison = blocks("tutorial.md", "sh")
    status, run = comparison.splitlines()
    [config] = blocks("tutorial.md", "yaml")

    def follow(line):
        command = [sys.executable, "-m", *line.split(), f"--snakefile={ROOT / 'Snakefile'}"]
        subprocess.run(command, check=True)
        return set(here.glob("results/cache/runs/**/*.h5"))

    follow(figure)
    assert (here / "results/demo/figures/fig06.png").exists()

    (here / "first.yaml").write_text(config)
    assert "CDLS" in CliRunner().invoke(app, status.split()[1:]).output
    before = follow(run)
    assert "CDLS" in (here / "results/first/tables/leaderboard.tex").read_text()

    (here / "first.yaml").write_text(config.replace("cdls", "cdls, ddacl"))
    added = follow(run) - before
    assert added
    assert all("ddacl" in str(path.relative_to(here)) for path in added)
    assert "DDACL" in (here / "results/first/report.html").read_text()


def test_a_dataset_and_a_method_add_only_their_own_runs(here, own_module):
    make_data, method = blocks("extending.md", "python")
    config, addition, elsewhere = map(yaml.safe_load, blocks("extending.md", "yaml"))
    exec(make_data, {})
    first = set(fill_cache(config).run_files())
    own_module("my_methods", method)
    [new] = set(fill_cache(config | addition).run_files()) - first
    assert "/nearestmean-" in new

    (here / "wine.yaml").write_text(yaml.safe_dump(config))
    assert CliRunner().invoke(app, blocks("extending.md", "sh")[0].split()[1:]).exit_code == 0
    [task] = pd.read_csv("tasks/tasks.csv").task
    (here / "theirs" / task).mkdir(parents=True)
    for trial in range(config["trials"]):
        (here / "theirs" / task / f"trial_{trial}.txt").write_text("2\n" * (178 - 9))
    both = {key: addition[key] + elsewhere[key] for key in ["also"]}
    both["estimators"] = addition["estimators"] | elsewhere["estimators"]
    snakemake(here, config | both)

    comparisons = pd.read_csv("results/wine/tables/comparisons.csv")
    own = comparisons.query("method == 'nearest_mean' or against == 'nearest_mean'")
    assert {*own.method, *own.against} == {*config["methods"], *both["also"]}
    report = (here / "results/wine/report.html").read_text()
    assert "Nearest mean" in report
    assert "Their method" in report
    assert "Observation" not in report


def test_a_network_gets_a_leaderboard_a_sweep_an_ablation_and_a_label_budget(here):
    network, config = blocks("networks.md", "python")[0], blocks("networks.md", "yaml")[0]
    assert len(network.splitlines()) < 40
    (here / "my_network.py").write_text(network)
    snakemake(here, yaml.safe_load(config) | {"trials": 2})
    board = pd.read_csv("results/bench/tables/leaderboard.csv").set_index("label")
    assert set(board.index) == {"SVMt", "CDLS", "GraphSelfTraining", "MeanAlign"}
    assert board.filter(like=": mean").loc["MeanAlign"].item() > 70
    swept = pd.read_csv("results/bench/tables/runs_sweep.csv").groupby("level").accuracy.mean()
    assert swept[0] != swept[0.1]
    for name in ("sweep", "label_budget", "training"):
        assert (here / f"results/bench/figures/{name}.pdf").exists()


def test_the_workflow_as_a_module_publishes_a_failed_run_and_exits_with_it(here):
    module = re.search(r"```\n(module.*?)```", (ROOT / "docs/cluster.md").read_text(), re.S)[1]
    (here / "Snakefile").write_text(module.replace("path/to/shda", str(ROOT)))
    (here / "spies.py").write_text((ROOT / "tests/jobs/spies.py").read_text())
    config = tiny(["svmt", "spies:Unstable"], trials=3)
    # Without the profile each job starts Snakemake again, so leave only a few to do.
    fill_cache(tiny(["svmt"], trials=3))
    printed = snakemake(here, config, "shda_runs_comparison", succeeds=False)
    assert "1 of spies:Unstable's runs" in printed
    assert pd.read_csv(here / "results/tiny/tables/runs_comparison.csv").accuracy.count() == 5
