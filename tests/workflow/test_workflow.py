"""The workflow under Snakemake: what it redoes, and what it survives."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
import yaml

from shda.planning.plan import Plan
from shda.planning.upkeep import unused_files
from tests.problems import blobs
from tests.workflows import (
    DATASETS,
    ROOT,
    SLOW,
    checkout,
    command,
    fill_cache,
    pending,
    predictions,
    runs_table,
    snakemake,
    tiny,
    trained,
)

OWN = "mes données"
CONFIG = tiny(
    ["svmt", "cdls", "stn", "nnt"],
    name="étude un",
    datasets=DATASETS | {OWN: {"path": "mes données.npz"}},
    studies={"comparison": {"tasks": [["source", "target"], ["noise", OWN]]}},
)
RESULTS = "results/étude un"
FIGURE = {f"{RESULTS}/figures/comparison.{suffix}" for suffix in ("png", "pdf", "txt")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = checkout(tmp_path_factory.mktemp("dossier à espaces"))
    X, y = blobs()
    np.savez(folder / "mes données.npz", X=X, y=y)
    snakemake(folder, CONFIG)
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    """A copy without Snakemake's metadata, in which no file is newer than what was made of it."""
    folder = shutil.copytree(finished, tmp_path / "copie à part")
    shutil.rmtree(folder / ".snakemake")
    forget_times(folder)
    return folder


def forget_times(folder):
    for path in (folder / "results").rglob("*"):
        os.utime(path, (0, 1e9))


def append(path, text="EDITED = True"):
    path.write_text(f"{path.read_text()}\n{text}\n")


def test_a_run_writes_tables_figures_and_reports(finished):
    runs = pd.read_csv(finished / RESULTS / "tables/runs.csv")
    assert len(runs) == 2 * 4 * 2
    assert runs.query("target == @OWN and method == 'svmt'").accuracy.min() > 90
    assert (finished / RESULTS / "figures/comparison.pdf").read_bytes().startswith(b"%PDF")
    assert OWN in (finished / RESULTS / "report.html").read_text()
    assert "Done." in next(finished.glob("results/cache/logs/runs/*/*/stn-*/*.log")).read_text()
    snakemake(finished, CONFIG, "--report=snakemake.html")
    assert "comparison.png" in (finished / "snakemake.html").read_text()


def test_nothing_is_retrained_after_comments_a_copy_or_deleted_domains(copy):
    for path in [*copy.glob("shda/**/*.py"), *copy.glob("config/*.yaml"), copy / "Snakefile"]:
        append(path, "# A comment.")
    for path in copy.glob("results/cache/splits/*"):
        path.touch()
    assert pending(copy, CONFIG) == set()
    shutil.rmtree(copy / "results/cache/domains")
    assert trained(pending(copy, CONFIG | {"also": ["ddacl"]})) == {"ddacl"}


def test_editing_a_plot_only_redraws(copy):
    append(copy / "shda/plots/accuracy.py")
    assert pending(copy, CONFIG) == FIGURE | {f"{RESULTS}/report.html"}


def test_editing_a_metric_or_a_method_redoes_what_uses_it(copy):
    append(copy / "shda/analysis/scores.py")
    files = pending(copy, CONFIG, f"{RESULTS}/figures/comparison.png")
    assert files == FIGURE | {f"{RESULTS}/tables/runs_comparison.csv"}
    append(copy / "shda/methods/cdls/nu_svm.py")
    assert trained(pending(copy, CONFIG)) == {"cdls"}


def test_force_reaches_a_named_figure_and_finished_runs(copy):
    assert pending(copy, CONFIG, "comparison", "--force") == FIGURE
    forced = pending(copy, CONFIG, "--forcerun=noise")
    assert {path.split("/")[4] for path in forced if "/cache/runs/" in path} == {"gaussian_3x5x300"}
    shutil.rmtree(copy / "results/cache/domains")
    assert sum("/domains/" in path for path in pending(copy, CONFIG, "--forceall")) == 6


def test_a_data_file_reruns_what_depends_on_it_whatever_its_time(copy):
    path = copy / "mes données.npz"
    old = path.stat()
    X, y = blobs(seed=1)
    np.savez(path, X=X, y=y)
    os.utime(path, (old.st_atime, old.st_mtime))
    runs = [path for path in pending(copy, CONFIG) if "/cache/runs/" in path]
    assert len(runs) == 4
    assert all("/runs/mes_donnees/" in path for path in runs)


def test_more_trials_keep_the_first_and_a_dry_run_writes_nothing(copy):
    def state():
        return {path: path.stat().st_mtime_ns for path in (copy / "results").rglob("*")}

    before = state()
    files = pending(copy, CONFIG | {"trials": 4, "name": "other"})
    assert {Path(path).name for path in files if "/cache/" in path} == {"trial_2_3.h5"}
    assert state() == before


def test_tables_follow_a_config_back_to_older_runs_and_prune_keeps_those(copy, monkeypatch):
    snakemake(copy, CONFIG, "runs_comparison", "--config", "methods=[svmt]")
    forget_times(copy)
    assert f"{RESULTS}/tables/runs.csv" in pending(
        copy, CONFIG, "runs", "--config", "methods=[svmt]"
    )
    snakemake(copy, CONFIG, "runs")
    assert set(pd.read_csv(copy / RESULTS / "tables/runs.csv").method) == set(CONFIG["methods"])
    monkeypatch.chdir(copy)
    assert unused_files([Plan(tiny(["ddacl"]))]) == []


def test_a_failed_run_is_published_and_sets_the_exit_status(here):
    (here / "spies.py").write_text((ROOT / "tests/jobs/spies.py").read_text())
    printed = snakemake(here, tiny(["svmt", "spies:Unstable"], trials=3), succeeds=False)
    assert "1 of spies:Unstable's runs. FloatingPointError: no" in printed
    assert "FloatingPointError: no" in (here / "results/tiny/report.html").read_text()
    assert pd.read_csv(here / "results/tiny/tables/runs.csv").accuracy.count() == 5
    assert pending(here, tiny(["svmt", "spies:Unstable"], trials=3)) == {"results/tiny/report.html"}


def test_the_rule_graph_draws_the_paper(here):
    paper = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
    paper["studies"] = {name: paper["studies"][name] for name in ("injection", "ktf")}
    graph = snakemake(here, paper, "--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph)}
    path = "download_file domain pca subset inject_noise train_neural traces spearman figure"
    assert {*pairwise(path.split()), ("noise", "train_neural")} <= edges


@pytest.mark.parametrize("threads", [1, 2], ids=["Ctrl-C", "kill -9 of Snakemake alone"])
def test_a_job_has_its_threads_and_ends_with_snakemake(here, threads):
    (here / "slow.py").write_text(SLOW)
    arguments = command(here, tiny(["slow:Slow"], threads=threads), "runs")
    process = subprocess.Popen(arguments, stderr=subprocess.DEVNULL, start_new_session=True)
    while process.poll() is None and not (here / "started").exists():
        time.sleep(0.05)
    pid, most, least = map(int, (here / "started").read_text().split())
    job = psutil.Process(pid)
    assert most == least == threads
    os.killpg(process.pid, signal.SIGINT) if threads == 1 else process.kill()
    assert process.wait(60) != 0
    assert not psutil.wait_procs([job], timeout=60)[1]
    assert not predictions(here)


def test_a_damaged_file_is_named_and_recomputed_alone(copy):
    folder = copy
    deleted = next(folder.glob("results/cache/runs/target/*/svmt-*/*.h5"))
    deleted.rename(folder / "kept.h5")
    assert str(deleted.relative_to(folder)) in pending(folder, CONFIG, "runs")
    (folder / "kept.h5").rename(deleted)
    path = next(folder.glob("results/cache/runs/target/*/cdls-*/*.h5"))
    path.write_bytes(path.read_bytes()[:2000])
    name = str(path.relative_to(folder))
    assert f"{name} is damaged" in snakemake(folder, CONFIG, "runs", succeeds=False)
    assert not (folder / RESULTS / "tables/runs_comparison.csv").exists()
    path.unlink()
    assert [path for path in pending(folder, CONFIG) if "/cache/" in path] == [name]


def test_a_bad_config_stops_before_any_job(here):
    printed = snakemake(here, tiny(trails=3), succeeds=False)
    assert "Unknown key 'trails'. Did you mean 'trials'?" in printed
    assert "Traceback" not in printed
    assert not (here / "results").exists()


def test_kill_9_at_random_moments_loses_only_unfinished_jobs(here):
    config = tiny(["svmt", "cdls", "stn"], trials=4, trials_per_job=1)
    fill_cache(config)
    folder = here / "killed"
    folder.mkdir()
    rng, finished_at = random.Random(0), {}
    for files_wanted in (2, 8):
        process = subprocess.Popen(
            command(folder, config, "runs"),
            cwd=folder,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        while process.poll() is None and len(list(folder.rglob("[!.]*.h5"))) < files_wanted:
            time.sleep(0.02)
        time.sleep(rng.uniform(0, 0.1))
        assert process.poll() is None
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        finished_at = {p: p.stat().st_mtime_ns for p in folder.rglob("[!.]*.h5")} | finished_at
        snakemake(folder, config, "--unlock")
    snakemake(folder, config, "runs")
    assert {path: path.stat().st_mtime_ns for path in finished_at} == finished_at

    table = pd.read_csv(folder / "results/tiny/tables/runs.csv")
    np.testing.assert_allclose(table.accuracy, runs_table(config).accuracy)
    assert predictions(folder) == predictions(here)


def test_the_wheel_carries_the_workflow(here):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", here]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    shutil.unpack_archive(next(here.glob("*.whl")), here / "site", "zip")
    assert (here / "site/shda/analysis/report.html.jinja").exists()
    run = [sys.executable, "-c", "from shda.cli import app; app()", "run"]
    result = subprocess.run(
        [*run, "fig05", "--configfile", "config/paper.yaml"],
        env=os.environ | {"PYTHONPATH": str(here / "site")},
        capture_output=True,
        text=True,
    )
    assert f"{here}/site/shda/bundle/Snakefile" in result.stderr
    assert (here / "results/paper/figures/fig05.png").exists(), result.stderr
