"""From configs to tasks and jobs."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shda import InputError
from shda.planning.config import Config, read_yaml
from shda.planning.outputs import TRAINING, Outputs
from shda.planning.plan import Plan
from shda.planning.series import run_names
from shda.registry import METHODS
from shda.studies import STUDIES
from tests.workflows import DATASETS, ROOT, UNIVERSAL, comparison, tiny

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
        block = plan.step_of(path).arguments["block"]
        for run in block.runs.values():
            runs[block.method, run.splits, run.trial, run.source, run.order] += 1
    assert set(runs.values()) == {1}
    per_method = Counter(method for method, *_ in runs)
    assert per_method["svmt"] == 5 * 10
    assert per_method["ktf"] == 200 + 9 * 10
    # Tasks that two studies share: 1 text, 5 cross-dataset, 2 at α = 0, 2 at 500 × 300.
    assert per_method["stn"] == (130 - 10 + 3) * 10


def test_published_numbers_say_when_a_name_means_something_else(here):
    assert Outputs(shipped("paper")).departures() == ""
    changed = tiny(datasets=DATASETS | {"reuters_sp": {"from": "reuters_sp_all"}})
    assert Outputs(Plan(changed)).departures() == (
        "This config redefines reuters_sp. This config changes the settings of stn."
    )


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
def test_each_config_has_every_figure_of_the_paper(here, name):
    outputs = Outputs(shipped(name))
    assert PAPER_FIGURES | {"control"} <= set(outputs.figures)
    assert "table3" in outputs.tables


def test_the_universal_config_has_its_tasks_and_figures(here):
    outputs = Outputs(shipped("universal"))
    panels = Counter(task.panel for task in outputs.plan.tasks["uda_tasks"])
    assert panels == {"Office-31": 6, "Office-Home": 12}
    assert {f"uda_fig{n:02}" for n in range(7, 13)} <= set(outputs.figures)
    assert "Amazon → DSLR stands in" in outputs.figures["uda_fig08"].caption


def test_the_demo_is_offline_small_and_trains_in_full(here):
    plan = shipped("config")
    assert not plan.data_files()
    tasks = [task for study in plan.tasks.values() for task in study]
    assert max(max(task.source.rows, task.target.rows) for task in tasks) <= 300
    assert not any("steps" in s.settings for s in plan.series.values() if s.kind.labels_target)
    assert len(plan.results["text_vs_noise"]) == 2 * 10


def test_a_figure_needs_only_its_own_runs(here):
    outputs = Outputs(shipped("paper"))
    files = [Path(path) for path in outputs.plan.run_files(["ktf"])]
    assert {file.name for file in files if file.parent.name.startswith("nnt")} == {"trial_0.h5"}
    assert {file.parent.name[:3] for file in files} == {"nnt", "ktf"}
    assert len(outputs.embedded_runs("ktf")) == 2


@given(trials=st.integers(1, 150), size=st.integers(1, 150))
def test_blocks_hold_each_trial_once(trials, size):
    plan = Plan(tiny(["cdls"], trials=trials, trials_per_job=size, name="never run"))
    blocks = [run_names(Path(path).name) for path in plan.run_files()]
    assert sorted(int(name) for block in blocks for name in block) == list(range(trials))
    assert max(map(len, blocks)) <= size
    assert max(len(Path(path).name) for path in plan.run_files()) < 240


def test_only_networks_ask_for_a_gpu_and_requests_grow_with_the_task(here):
    plan = shipped("paper")
    jobs = {path: plan.step_of(path) for path in plan.run_files()}
    with_gpu = {j.arguments["block"].method for j in jobs.values() if j.rule == "train_neural"}
    networks = {"nnt", "stn", "ssan", "jmea", "ktf", "naf", "hocn", "hocn_without_source"}
    assert with_gpu == networks
    small, large = (
        next(job for path, job in jobs.items() if f"gaussian_10x{rows}x300/shfa" in path)
        for rows in (300, 700)
    )
    assert large.seconds > 2 * small.seconds
    assert large.megabytes > small.megabytes


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"trails": 3}, "Unknown key 'trails'. Did you mean 'trials'"),
        ({"trials": 0}, "at trials: .* greater than or equal to 1"),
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
        ({"studies": comparison("sorce>target")}, "Unknown dataset 'sorce'"),
        ({"studies": comparison("target>target")}, "holds items of its target"),
        ({"studies": comparison("nuswide_text>target")}, "has 8 classes, fewer than the 10"),
        ({"skip_benchmarks": ["Office"]}, "Unknown benchmark 'Office'"),
        ({"release": "there"}, "none of the config's datasets is in the release"),
        ({"estimators": {"svmt": {"gpu": True}}}, "is no network"),
        ({"estimators": {"stn": {"settings": {"random_state": 1}}}}, "The workflow sets"),
        ({"estimators": {"stn": {"settings_by_target": {"source": {}}}}}, "which is no target"),
        ({"class_pairs": {"target": {"source": {}}}}, "which is no task"),
        ({"datasets": DATASETS | {"x": {"from": "target", "labels": "y"}}}, "only for reading"),
        ({"datasets": DATASETS | {"x": {"from": "target", "shuffle": True}}}, "choosing `rows`"),
        ({"datasets": DATASETS | {"x": {"from": "target", "labelled": 2.5}}}, "whole number"),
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
from shda.planning import config, outputs, plan, stamps
outputs.Outputs(plan.Plan(config.read_yaml(pathlib.Path({str(ROOT / "config/paper.yaml")!r}))))
assert not {{"sklearn", "pandas"}} & set(sys.modules)
import shda.jobs.train, shda.jobs.protocol
[getattr(shda, name) for name in {shallow}]
assert "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def overlapping(task, **datasets):
    return tiny(datasets=DATASETS | datasets, studies=comparison(task))


@pytest.mark.parametrize(
    "config",
    [
        overlapping("own>target", own={"from": "target", "pca": 5}),
        overlapping("own>target", own={"digits": "spectrum", "rows": [7, 12]}),
        overlapping("own>target", own={"digits": "spectrum"}),
        overlapping("own>target", own={"digits": "spectrum", "rows": [8, 12], "shuffle": True}),
        overlapping("webcam_surf>webcam_decaf6"),
        overlapping("amazon200_decaf6l2>amazon_surf"),
        overlapping("office31_dslr>dslr_surf"),
        overlapping("reuters1200_en>reuters1200_sp_target"),
        overlapping("reuters_sp_all>reuters_sp"),
        tiny(
            **UNIVERSAL | {"studies": {"uda_analysis": {"task": ["target"] * 2, "split": "digits"}}}
        ),
        tiny(studies={"injection": {"tasks": [["target", "target"]], "alphas": [0.5]}}),
    ],
)
def test_a_source_that_holds_the_targets_items_is_refused(here, config):
    with pytest.raises(InputError, match="holds items of its target"):
        Plan(config)


def test_disjoint_rows_of_the_same_items_may_be_paired(here):
    first, rest = (
        {"from": "webcam_surf", "rows": [0, 9]},
        {"from": "webcam_decaf6", "rows": [9, None]},
    )
    assert Plan(overlapping("first>rest", first=first, rest=rest)).run_files()
    assert Plan(overlapping("officehome_art>officehome_real")).run_files()


def test_a_target_may_have_two_sources_and_labels_may_be_a_position(here):
    (here / "own.csv").write_text(
        "a,b,c\n" + "".join(f"{i % 7}.5,{i % 3}.5,{i % 10}\n" for i in range(60))
    )
    tasks = {"tasks": [["source", "target"], ["own", "target"]]}
    datasets = DATASETS | {"own": {"path": "own.csv", "labels": -1}}
    plan = Plan(tiny(datasets=datasets, studies={"control": tasks, "text_vs_noise": tasks}))
    for study in plan.tasks.values():
        assert {task.panel for task in study} == {"source → target", "own → target"}


def test_every_function_that_a_study_or_a_rule_names_exists():
    names = [figure.function for study in STUDIES.values() for figure in study.figures]
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    names += re.findall(r'"(shda[\w.]+:\w+)"', rules) + [TRAINING.function]
    assert all(callable(resolve_name(name)) for name in names)
    for study in STUDIES.values():
        assert all(f"rule {table.name}:" in rules for table in study.tables)


def test_the_documented_schema_is_current():
    path = ROOT / "workflow/schemas/config.schema.yaml"
    assert read_yaml(path) == Config.model_json_schema(), "Run `make schema`."


@pytest.mark.parametrize("name", ["config", "paper", "universal"])
def test_a_job_that_plans_again_finds_every_file_by_its_name(here, name):
    config = read_yaml(ROOT / f"config/{name}.yaml") | {"trials": 12}
    first, again = Plan(config), Plan(config)
    inputs = set(first.with_inputs(first.run_files())) - set(first.run_files())
    assert {again.step_of(path).path for path in inputs} == inputs
