"""The cluster profiles must give the local run's results."""

import re
import subprocess

import pytest

from tests.workflows import ROOT, fill_cache, predictions, snakemake, tiny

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
    documented = re.search(r"sbatch .*", (ROOT / "profiles/generic/profile.yaml").read_text())[0]
    earlier = submitted()
    option = option.replace("{documented}", documented)
    snakemake(cluster, CONFIG, "runs", f"--profile={ROOT}/profiles/{profile}", option, *QUICK)
    assert predictions(cluster) == predictions(here)
    requests = [request for number, request in submitted().items() if number not in earlier]
    # Four domains and SVMt, and then STN.
    assert sorted(requests) == [(False, 0)] * 5 + [(True, 1)]
