"""The cluster profiles must give the local run's results."""

import os
import re
import shutil
import signal
import subprocess
import time

import pytest

from tests.workflows import ROOT, SLOW, command, fill_cache, predictions, snakemake, tiny

GENERIC = ROOT / "profiles/generic/profile.yaml"
CONFIG = tiny(["svmt", "stn"], device="auto")
QUICK = ["--seconds-between-status-checks=2", "--retries=0", "--latency-wait=5"]


@pytest.fixture
def cluster(here):
    """A folder for the cluster's run. The working folder holds the local run."""
    fill_cache(CONFIG)
    (here / "grappe à deux").mkdir()
    return here / "grappe à deux"


def submitted():
    """Whether each of Slurm's jobs trains a network, and how many GPUs it asked for."""
    listing = subprocess.check_output(["scontrol", "--oneliner", "show", "jobs"], text=True)
    return {
        int(re.search(r"JobId=(\d+)", line)[1]): (
            "train_neural" in line,
            int(gpus[1]) if (gpus := re.search(r"TresPerJob=gres.gpu.(\d+)", line)) else 0,
        )
        for line in listing.splitlines()
        if line.startswith("JobId=")
    }


def test_generic_profile_without_a_scheduler(here, cluster):
    shutil.copytree(here / "results/cache", cluster / "results/cache", ignore=lambda *_: ["runs"])
    snakemake(cluster, CONFIG, "runs", f"--profile={ROOT}/profiles/generic", *QUICK)
    assert len(predictions(here)) == 4
    assert predictions(cluster) == predictions(here)


@pytest.mark.slurm
@pytest.mark.parametrize(
    ("profile", "option"),
    [
        ("slurm", "--slurm-init-seconds-before-status-checks=2"),
        ("generic", "--cluster-generic-submit-cmd={documented}"),
    ],
)
def test_real_slurm(here, cluster, profile, option):
    documented = re.search(r"sbatch .*", GENERIC.read_text())[0]
    earlier = submitted()
    option = option.replace("{documented}", documented)
    snakemake(cluster, CONFIG, "runs", f"--profile={ROOT}/profiles/{profile}", option, *QUICK)
    assert predictions(cluster) == predictions(here)
    requests = [request for number, request in submitted().items() if number not in earlier]
    # Four domains and SVMt, and then STN.
    assert sorted(requests) == [(False, 0)] * 5 + [(True, 1)]


@pytest.mark.slurm
def test_ctrl_c_cancels_the_generic_profiles_jobs(here):
    def running():
        return subprocess.check_output(["squeue", "--noheader", "--states=R,PD"], text=True)

    (here / "slow.py").write_text(SLOW)
    fill_cache(tiny(["svmt"]))
    documented = re.findall(r"# (cluster-generic-\S+): (.*)", GENERIC.read_text())
    options = [f"--profile={GENERIC.parent}", *(f"--{key}={value}" for key, value in documented)]
    arguments = command(here, tiny(["slow:Slow"]), "runs", *options, *QUICK)
    process = subprocess.Popen(arguments, start_new_session=True)
    while process.poll() is None and not (here / "started").exists():
        time.sleep(0.2)
    assert running()
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) != 0
    assert not running()
