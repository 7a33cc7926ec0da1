"""Running the workflow on tiny configs: through Snakemake, or job by job in this process."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from shda import job, store
from shda.studies.outputs import Outputs
from shda.studies.plan import Plan

ROOT = Path(__file__).parents[1]
DATASETS = {
    "target": {"digits": "pixels", "rows": [0, 8]},
    "source": {"digits": "profiles", "shape": [1797, 16, 10], "rows": [8, 14]},
}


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


def pending(folder, config, *targets):
    """The files that a run would write."""
    lines = re.findall(r"^\s+output: (.*)$", snakemake(folder, config, *targets, "-n"), re.M)
    return {path for line in lines for path in line.split(", ")}


def trained(paths):
    """The methods whose runs are among ``paths``."""
    return {Path(path).parent.name.split("-")[0] for path in paths if "/cache/runs/" in path}


def fill_cache(config):
    """Run a config's cache jobs in this process and in the working folder."""
    plan = Plan(config)

    def build(path):
        if not Path(path).exists():
            for needed in plan.job(path).inputs:
                build(needed)
            job.run(plan.job(path).to_json(), path)

    for path in plan.run_files():
        build(path)
    return plan


def publish(config):
    """Run all of a config's jobs in this process."""
    outputs = Outputs(fill_cache(config))
    for name, path in outputs.tables.items():
        job.run(outputs.jobs[name].to_json(), path, path.replace(".csv", ".tex"))
    for name, path in outputs.figures.items():
        job.run(outputs.jobs[name].to_json(), path, path.replace(".png", ".pdf"))
    job.run(outputs.jobs["report"].to_json(), f"{outputs.folder}/report.html")
    return outputs


def predictions(folder):
    """Every stored run's predictions, by its series and name."""
    return {
        (path.parent.name, name): store.read_arrays(path, "runs", name)["predictions"].tolist()
        for path in Path(folder).glob("results/cache/runs/*/*/*/[td]*.h5")
        for name in store.read_metadata(path, "runs")["runs"]
    }
