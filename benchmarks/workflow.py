"""The demo's wall time, and the share of it that is fitting. Also the time to plan the paper.

python -m benchmarks.workflow [CORES]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from shda import load_results
from shda.core.files import workflow_root


def snakemake(folder: str, *arguments: str) -> float:
    """Return the wall seconds."""
    command = [sys.executable, "-m", "snakemake", "-s", str(workflow_root() / "Snakefile")]
    start = time.perf_counter()
    subprocess.run([*command, *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main(cores: str = "2") -> None:
    with tempfile.TemporaryDirectory() as folder:
        snakemake(folder, "--dry-run", "--configfile", str(workflow_root() / "config/paper.yaml"))
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(f"Planning the paper: {used.ru_utime + used.ru_stime:.1f} CPU s")
        wall = snakemake(folder, "--cores", cores)
        fitting = load_results(Path(folder, "results")).seconds.sum()
        share = fitting / (wall * int(cores))
        print(f"The demo on {cores} cores: {wall:.0f} s, {share:.0%} of it fitting")
        print(f"Redrawing a figure: {snakemake(folder, '-c1', '--force', 'fig16'):.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
