"""From configs to tasks and jobs."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shda import InputError
from shda.registry import METHODS
from shda.studies.config import read_yaml
from shda.studies.outputs import Outputs
from shda.studies.plan import Plan, run_names
from shda.studies.tasks import STUDIES
from tests.workflows import DATASETS, ROOT, tiny

PAPER_FIGURES = {f"fig{n:02}" for n in (2, 5, 6, 8, 10, 12, 13, 14, 15, 16, 17, 18, 19)}


def shipped(name):
    return Plan(read_yaml(ROOT / f"config/{name}.yaml"))


def test_the_paper_has_its_task_counts_and_computes_no_run_twice(here):
    plan = shipped("paper")
    assert {study: len(tasks) for study, tasks in plan.tasks.items() if study != "control"} == {
        "text_vs_noise": 2,
        "permutation": 62,
        "cross_dataset": 18,
        "injection": 12,
        "noise_scale": 10,
        "noise_count": 10,
        "noise_width": 10,
        "noise_distribution": 6,
        "ktf": 200,
        "homogeneous": 34,
    }
    runs = Counter()
    for path in plan.run_files():
        arguments = plan.job(path).arguments
        block = arguments["block"]
        for run in block["runs"].values():
            task = (run["splits"], run["trial"], run.get("source"), arguments.get("order"))
            runs[block["method"], *task] += 1
    assert set(runs.values()) == {1}
    per_method = Counter(method for method, *_ in runs)
    assert per_method["svmt"] == 5 * 10
    assert per_method["ktf"] == 200
    # Tasks that two studies share: 1 text, 5 cross-dataset, 2 at α = 0, 2 at 500 × 300.
    assert per_method["stn"] == (130 - 10 + 3) * 10


def test_the_paper_sets_mu_and_rho_by_target(here):
    results = [result for study in shipped("paper").results.values() for result in study]
    given_ = {
        (result.task.target.name, key, value)
        for result in results
        for key, value in result.series.settings.items()
        if key in ("mu", "rho")
    }
    assert given_ == {("reuters_sp", "mu", 0.1), ("imagenet_decaf6", "rho", 0.001)}


@pytest.mark.parametrize("name", ["config", "small", "paper"])
def test_each_config_has_every_study_and_figure(here, name):
    outputs = Outputs(shipped(name))
    assert set(STUDIES) - {"comparison"} <= set(outputs.plan.tasks)
    assert PAPER_FIGURES | {"control"} <= set(outputs.figures)
    assert "table3" in outputs.tables


def test_the_universal_config_has_its_tasks_and_figures(here):
    outputs = Outputs(shipped("universal"))
    panels = Counter(task.panel for task in outputs.plan.tasks["uda_tasks"])
    assert panels == {"Office-31": 6, "Office-Home": 12}
    assert {f"uda_fig{n:02}" for n in range(7, 13)} <= set(outputs.figures)
    assert "Amazon → DSLR stands in" in outputs.captions["uda_fig08"]


def test_the_demo_is_offline_small_and_trains_in_full(here):
    plan = shipped("config")
    assert not any("/downloads/" in path for path in plan.jobs)
    tasks = [task for study in plan.tasks.values() for task in study]
    assert max(max(task.source.rows, task.target.rows) for task in tasks) <= 300
    assert not any("steps" in series.settings for series in plan.series.values())
    assert len(plan.results["text_vs_noise"]) == 2 * 10


def test_a_figure_needs_only_its_own_runs(here):
    outputs = Outputs(shipped("paper"))
    files = [Path(path) for path in outputs.jobs["traces"].inputs]
    assert {file.name for file in files if file.parent.name.startswith("nnt")} == {"trial_0.h5"}
    assert {file.parent.name[:3] for file in files} == {"nnt", "ktf"}
    assert len(outputs.jobs["embeddings"].inputs) == 2


@given(trials=st.integers(1, 150), size=st.integers(1, 150))
def test_blocks_hold_each_trial_once(trials, size):
    plan = Plan(tiny(["cdls"], trials=trials, trials_per_job=size, name="never run"))
    blocks = [run_names(Path(path).name) for path in plan.run_files()]
    assert sorted(int(name) for block in blocks for name in block) == list(range(trials))
    assert max(map(len, blocks)) <= size
    assert max(len(Path(path).name) for path in plan.run_files()) < 240


def test_only_networks_ask_for_a_gpu_and_requests_grow_with_the_task(here):
    plan = shipped("paper")
    jobs = {path: plan.job(path) for path in plan.run_files()}
    with_gpu = {job.arguments["block"]["method"] for job in jobs.values() if job.gpu}
    assert with_gpu == {k for k, method in METHODS.items() if method.neural} | {
        "hocn_without_source"
    }
    small, large = (
        next(job for path, job in jobs.items() if f"gaussian_10x{rows}x300/shfa" in path)
        for rows in (300, 700)
    )
    assert large.seconds > 2 * small.seconds
    assert large.megabytes > small.megabytes


def test_equal_numbers_name_the_same_run(here):
    def files(beta):
        return Plan(tiny(["stn"], estimators={"stn": {"settings": {"beta": beta}}})).run_files()

    assert files("1e-4") == files(0.0001) != files(1) == files(1.0)


def tasks(source, target):
    return {"comparison": {"tasks": [[source, target]]}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"trails": 3}, "Unknown key 'trails'. Did you mean 'trials'"),
        ({"trials": 0}, "at trials: 0 is less than the minimum"),
        ({"name": "../up"}, "at name"),
        ({"name": "cache"}, "at name"),
        ({"methods": ["snt"]}, "Unknown method 'snt'"),
        ({"methods": ["no.such:Thing"]}, "Cannot find the module no.such"),
        ({"estimators": {"stm": {"settings": {}}}}, "Unknown method 'stm'"),
        ({"estimators": {"stn": {"settings": {"bta": 1}}}}, "setting of STN 'bta'. Did you mean"),
        ({"estimators": {"stn": {"settings": {"beta": "big"}}}}, "beta must be a number"),
        ({"estimators": {"stn": {"settings_by_target": {"targt": {}}}}}, "dataset 'targt'"),
        ({"studies": {"permutations": {}}}, "Did you mean 'permutation'"),
        ({"studies": {"control": {"task": []}}}, "at studies.control: Unknown key 'task'"),
        ({"studies": tasks("sorce", "target")}, "Unknown dataset 'sorce'"),
        ({"studies": tasks("target", "target")}, "cannot be its own source"),
        ({"studies": tasks("nuswide_text", "target")}, "has 8 classes, fewer than the 10"),
        ({"datasets": DATASETS | {"target": {"path": "gone.csv"}}}, "needs gone.csv"),
        ({"datasets": DATASETS | {"target": {"from": "target"}}}, "made from itself"),
        ({"datasets": DATASETS | {"target": {}}}, "exactly one of"),
    ],
)
def test_a_bad_config_is_explained(here, changes, message):
    with pytest.raises(InputError, match=message):
        Plan(tiny(**changes))


def test_planning_and_shallow_methods_do_not_import_torch(here):
    shallow = [method.class_name for method in METHODS.values() if not method.neural]
    script = f"""
import sys, pathlib, shda
from shda.studies import config, outputs, plan
outputs.Outputs(plan.Plan(config.read_yaml(pathlib.Path({str(ROOT / "config/paper.yaml")!r}))))
assert "sklearn" not in sys.modules
import shda.studies.execute
[getattr(shda, name) for name in {shallow}]
assert "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
