"""Running the workflow on tiny configs: through Snakemake, or its cache's jobs in this process."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from shda.analysis import tables
from shda.data.download import download
from shda.jobs import prepare, train
from shda.planning.outputs import Outputs
from shda.planning.plan import Plan
from shda.store import hdf5

ROOT = Path(__file__).parents[1]
DATASETS = {
    "target": {"digits": "pixels", "rows": [0, 8]},
    "source": {"digits": "profiles", "rows": [8, 14]},
}
UNIVERSAL = {
    "datasets": DATASETS | {"faded": {"digits": "faded", "rows": [8, 20]}},
    "class_splits": {"digits": {"common": 4, "source_private": 3, "target_private": 3}},
    "studies": {"uda_analysis": {"task": ["faded", "target"], "split": "digits"}},
}
SLOW = """
import os, time, pathlib, threadpoolctl

class Slow:
    def fit(self, X, y):
        threads = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
        pathlib.Path("partial").write_text(f"{os.getpid()} {max(threads)} {min(threads)}")
        os.rename("partial", "started")
        time.sleep(600)
"""


def tiny(methods=("svmt", "cdls"), **changes):
    return {
        "name": "tiny",
        "trials": 2,
        "device": "cpu",
        "noise_rows": 5,
        "methods": list(methods),
        "datasets": DATASETS,
        "estimators": {"stn": {"settings": {"steps": 20}}},
        "studies": {"comparison": {"tasks": [["source", "target"]]}},
    } | changes


def comparison(*tasks):
    return {"comparison": {"tasks": [task.split(">") for task in tasks]}}


def blocks(page, language):
    """The fenced examples of a page under docs/."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


def checkout(folder):
    """A copy of the project, whose code a test may edit."""
    for name in ("shda", "workflow", "config", "profiles"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


def command(folder, config, *arguments):
    (folder / "own.yaml").write_text(yaml.safe_dump(config, allow_unicode=True), encoding="utf-8")
    snakefile = folder / "Snakefile" if (folder / "Snakefile").exists() else ROOT / "Snakefile"
    start = [sys.executable, "-m", "snakemake", f"--snakefile={snakefile}", "--cores=2"]
    return [*start, *arguments, "--configfile=own.yaml"]


def snakemake(folder, config, *arguments, succeeds=True):
    """Return all that Snakemake printed."""
    result = subprocess.run(
        command(folder, config, *arguments), cwd=folder, capture_output=True, text=True
    )
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    return result.stdout + result.stderr


def pending(folder, config, *arguments):
    """The files that a run would write."""
    lines = re.findall(r"^\s+output: (.*)$", snakemake(folder, config, *arguments, "-n"), re.M)
    return {path for line in lines for path in line.split(", ")}


def trained(paths):
    """The methods whose runs are among ``paths``."""
    return {Path(path).parent.name.split("-")[0] for path in paths if "/cache/runs/" in path}


def run_step(step):
    if "block" in step.arguments:
        return train.train(step.path, **step.arguments, jobs_per_gpu=4)
    function = {"download_file": download, "splits": prepare.splits}.get(step.rule, prepare.domain)
    return function(step.path, **step.arguments)


def fill_cache(config):
    """Run a config's cache jobs in this process and in the working folder."""
    plan = Plan(config)
    for path in plan.with_inputs(plan.run_files()):
        if not Path(path).exists():
            run_step(plan.step_of(path))
    return plan


def manifest(plan, study=None):
    return json.loads(Outputs(plan).manifest(study or next(iter(plan.results))))


def runs_table(config):
    """The table of runs of a config's first study."""
    return tables.runs(manifest(fill_cache(config)))


def predictions(folder):
    """Every stored run's predictions, by its series and name."""
    return {
        (path.parent.name, name): hdf5.read_arrays(path, "runs", name)["predictions"].tolist()
        for path in Path(folder).glob("results/cache/runs/*/*/*/[!.]*.h5")
        for name, run in hdf5.read_metadata(path, "runs")["runs"].items()
        if "error" not in run
    }
