"""The workflow under Snakemake: what it redoes, and what it survives."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.problems import blobs
from tests.workflows import (
    DATASETS,
    ROOT,
    checkout,
    command,
    fill_cache,
    pending,
    predictions,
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


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = checkout(tmp_path_factory.mktemp("dossier à espaces"))
    X, y = blobs()
    np.savez(folder / "mes données.npz", X=X, y=y)
    snakemake(folder, CONFIG)
    return folder


@pytest.fixture(params=["with metadata", "without metadata"])
def copy(finished, tmp_path, request):
    folder = shutil.copytree(finished, tmp_path / "copie à part")
    if request.param == "without metadata":
        shutil.rmtree(folder / ".snakemake")
    return folder


def edit(path):
    path.write_text(path.read_text() + "\nEDITED = True\n")


def test_a_run_writes_tables_figures_and_reports(finished):
    runs = pd.read_csv(finished / RESULTS / "tables/runs.csv")
    assert len(runs) == 2 * 4 * 2
    assert runs.query("target == @OWN and method == 'svmt'").accuracy.min() > 90
    assert (finished / RESULTS / "figures/comparison.pdf").read_bytes().startswith(b"%PDF")
    assert OWN in (finished / RESULTS / "report.html").read_text()
    snakemake(finished, CONFIG, "--report=snakemake.html")
    assert "comparison.png" in (finished / "snakemake.html").read_text()


def test_a_second_run_does_nothing_and_a_deleted_figure_is_only_redrawn(copy):
    assert pending(copy, CONFIG) == set()
    figure = f"{RESULTS}/figures/comparison.png"
    (copy / figure).unlink()
    assert pending(copy, CONFIG, "comparison") == {figure, figure.replace(".png", ".pdf")}


@pytest.mark.parametrize(
    ("file", "methods"),
    [
        ("plots/accuracy.py", set()),
        ("methods/cdls/__init__.py", {"cdls"}),
        ("training/loop.py", {"stn", "nnt"}),
    ],
)
def test_editing_code_redoes_only_what_uses_it(copy, file, methods):
    edit(copy / "shda" / file)
    files = pending(copy, CONFIG)
    assert trained(files) == methods
    assert f"{RESULTS}/figures/comparison.png" in files
    assert (f"{RESULTS}/tables/runs.csv" in files) == bool(methods)


def test_a_setting_reruns_its_method_alone(copy):
    changed = CONFIG | {"estimators": {"stn": {"settings": {"steps": 21}}}}
    assert trained(pending(copy, changed)) == {"stn"}


def test_a_data_file_reruns_what_depends_on_it_whatever_its_time(copy):
    path = copy / "mes données.npz"
    old = path.stat()
    X, y = blobs(seed=1)
    np.savez(path, X=X, y=y)
    os.utime(path, (old.st_atime, old.st_mtime))
    runs = [path for path in pending(copy, CONFIG) if "/cache/runs/" in path]
    assert len(runs) == 4
    assert all("/runs/mes_donnees/" in path for path in runs)


def test_more_trials_keep_the_first_and_other_configs_share_them(copy):
    files = pending(copy, CONFIG | {"trials": 4})
    assert {Path(path).name for path in files if "/cache/" in path} == {"trial_2_3.h5"}
    assert not trained(pending(copy, CONFIG | {"name": "other", "trials": 1}))


def test_a_table_follows_a_config_back_to_older_runs(copy):
    def methods_after(config):
        snakemake(copy, config, "runs")
        shutil.rmtree(copy / ".snakemake")
        return set(pd.read_csv(copy / RESULTS / "tables/runs.csv").method)

    assert methods_after(CONFIG | {"methods": ["svmt"]}) == {"svmt"}
    assert methods_after(CONFIG) == set(CONFIG["methods"])


def test_a_damaged_file_is_named_and_recomputed_alone(finished, tmp_path):
    folder = shutil.copytree(finished, tmp_path / "copy")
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
    config = tiny(["svmt", "cdls", "stn"], trials_per_job=1)
    fill_cache(config)
    folder = here / "killed"
    folder.mkdir()
    rng, finished_at = random.Random(0), {}
    for files_wanted in (1, 4, 6):
        process = subprocess.Popen(
            command(folder, config, "runs"),
            cwd=folder,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        while process.poll() is None and len(list(folder.rglob("[!.]*.h5"))) < files_wanted:
            time.sleep(0.02)
        time.sleep(rng.uniform(0, 0.7))
        assert process.poll() is None
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        finished_at = {p: p.stat().st_mtime_ns for p in folder.rglob("[!.]*.h5")} | finished_at
        snakemake(folder, config, "--unlock")
    snakemake(folder, config, "runs")
    assert {path: path.stat().st_mtime_ns for path in finished_at} == finished_at

    snakemake(here, config, "runs", "--cores=1")
    tables = [pd.read_csv(f / "results/tiny/tables/runs.csv") for f in (here, folder)]
    pd.testing.assert_frame_equal(*(table.drop(columns="seconds") for table in tables))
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
