"""Fitting, scoring and storing runs, and the tables that are made of them."""

import logging
import resource
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import shda
from shda import InputError
from shda.analysis import tables, universal_tables, verdicts
from shda.jobs.gpu import claim_slot
from shda.planning.plan import Plan
from shda.registry import METHODS
from shda.store import hdf5
from tests.fake_cuda import fake_cuda
from tests.workflows import (
    DATASETS,
    UNIVERSAL,
    comparison,
    fill_cache,
    manifest,
    predictions,
    run_step,
    runs_table,
    tiny,
)

SHORT = {key: {"settings": {"steps": 30}} for key in ("nnt", "stn", "ssan", "ktf")}


def test_one_trial_per_job_has_the_same_splits_and_weights(here, monkeypatch):
    # After one update, the predictions still show the initial weights.
    config = tiny(["stn", "tnt"], trials=3, estimators={"stn": {"settings": {"steps": 1}}})
    assert len(fill_cache(config).run_files()) == 2
    (here / "single").mkdir()
    monkeypatch.chdir(here / "single")
    assert len(fill_cache(config | {"trials_per_job": 1}).run_files()) == 6
    assert predictions(here / "single") == predictions(here)


def test_tnts_class_orders_share_a_job_and_score_as_they_do_alone(here, monkeypatch):
    studies = {"permutation": {"tasks": [["source", "target"]], "orders": 3}}
    config = tiny(
        ["tnt"], studies=studies, estimators={"tnt": {"settings": {"n_rounds": 5, "depth": 4}}}
    )
    shared = runs_table(config | {"trials_per_job": 2})
    files = {Path(file).name for file in shda.load_results().file}
    assert files == {"trial_0_1.h5", "order_2.0_3.0.h5", "order_2.1_3.1.h5"}
    assert sorted(shda.load_results().order) == [1, 1, 2, 2, 3, 3]
    monkeypatch.setitem(METHODS, "tnt", replace(METHODS["tnt"], shares_orders=False))
    assert runs_table(config).accuracy.tolist() == shared.accuracy.tolist()


def test_twenty_trials_keep_the_first_ten(here):
    [first] = fill_cache(tiny(["svmt"], trials=10)).run_files()
    written = Path(first).stat().st_mtime_ns
    assert len(fill_cache(tiny(["svmt"], trials=20)).run_files()) == 2
    assert Path(first).stat().st_mtime_ns == written
    assert sorted(shda.load_results().trial) == list(range(20))


def test_a_forced_job_rewrites_every_run_that_its_file_names(here):
    [path] = fill_cache(tiny(["svmt"], trials=3)).run_files()
    run_step(Plan(tiny(["svmt"], trials=1)).step_of(path))
    assert sorted(shda.load_results().trial) == [0, 1, 2]


def test_only_ssan_has_an_oracle_and_it_is_the_best_epoch(here):
    fill_cache(tiny(["ssan", "stn"], trials=1, estimators=SHORT))
    results = shda.load_results(here).set_index("method")
    history = hdf5.read_arrays(results.file["ssan"], "runs", "0/history")
    assert history["step"].tolist() == list(range(1, 31))
    assert history["accuracy"][-1] == results.accuracy["ssan"]
    assert results.oracle_accuracy["ssan"] == history["accuracy"].max() > history["accuracy"][0]
    assert np.isnan(results.oracle_accuracy["stn"])
    assert results.settings["stn"]["beta"] == 0.001
    assert set(results.device) == {"cpu"}


def test_datasets_that_differ_only_in_their_labels_are_targets_of_their_own(here):
    datasets = DATASETS | {f"n{n}": {"from": "target", "labelled": n} for n in (1, 5)}
    runs = runs_table(tiny(datasets=datasets, studies=comparison("source>n1", "source>n5")))
    assert runs.groupby("target").labelled.first().to_dict() == {"n1": 1, "n5": 5}
    means = runs.groupby("method").accuracy.mean()
    assert verdicts.comparisons(runs).difference.item() == pytest.approx(means.cdls - means.svmt)


def test_a_run_that_fails_is_stored_with_its_message_beside_the_others(here):
    runs = runs_table(tiny(["tests.jobs.spies:Unstable"], trials=3))
    assert runs.error.tolist() == ["", "FloatingPointError: no", ""]
    assert runs.accuracy.notna().tolist() == [True, False, True]
    assert shda.load_results().error.count() == 1


def test_a_lack_of_memory_is_not_stored(here):
    entry = {"class": "tests.jobs.spies:Unstable", "settings": {"error": "MemoryError"}}
    with pytest.raises(MemoryError):
        fill_cache(tiny(["own"], estimators={"own": entry}))
    assert shda.load_results().empty


def test_a_method_that_learns_minus_one_fails(here):
    runs = runs_table(tiny(["sklearn.neighbors:KNeighborsClassifier"]))
    assert runs.error.str.contains("learnt -1 as a class").all()
    assert not predictions(here)


def test_a_sweep_and_a_label_budget(here):
    tasks = {"tasks": [["source", "target"]]}
    sweep = tasks | {"method": "svmt", "settings": {"C": [1e-3, 1, 100]}}
    config = tiny(["svmt"], studies={"sweep": sweep, "label_budget": tasks | {"labelled": [1, 3]}})
    plan = fill_cache(config)
    assert len(plan.run_files()) == 4, "C = 1 with three labels is the same run in both."
    swept, budget = (tables.runs(manifest(plan, study)) for study in ("sweep", "label_budget"))
    assert swept.level.unique().tolist() == ["0.001", "1", "100"]
    assert (
        swept.query("level == '1'").accuracy.tolist()
        == budget.query("labelled == 3").accuracy.tolist()
    )
    assert budget.groupby("labelled").accuracy.mean().is_monotonic_increasing


def test_ktf_tables(here):
    study = {"targets": ["target"], "rows": [4, 9], "deltas": {"count": 4}, "shown_steps": [1, 30]}
    runs = manifest(fill_cache(tiny(estimators=SHORT, studies={"ktf": study})))
    traces = tables.traces(runs)
    assert traces.groupby("delta").step.apply(list).tolist() == [[10, 20, 30]] * 4
    final = tables.runs(runs).query("method == 'ktf'").accuracy
    np.testing.assert_allclose(traces.query("step == 30").accuracy, final)
    same_class = tables.alignment(runs).query("source_class == target_class")
    assert same_class.groupby("step").cosine.mean().is_monotonic_increasing
    assert set(tables.embeddings(runs).step) == {1, 30}


def test_universal_tables(here):
    task = UNIVERSAL["studies"]["uda_analysis"]
    sweep = task | {"sizes": [[0, 5, 5], [4, 3, 3], [10, 0, 0]]}
    config = tiny(
        **UNIVERSAL | {"studies": {"uda_analysis": task, "uda_overlap": sweep}},
        estimators={key: {"settings": {"steps": 60}} for key in ("source_only", "suan")},
        universal_methods=["source_only", "suan"],
    )
    plan = fill_cache(config)
    runs = tables.runs(manifest(plan, "uda_overlap"))
    assert runs.groupby("level").h_score.count().to_dict() == {"0": 0, "10": 0, "4": 4}
    assert runs.accuracy.notna().all()
    assert runs.shortened.all()
    at_half = universal_tables.thresholds(manifest(plan, "uda_analysis")).query("level == '0.50'")
    np.testing.assert_allclose(at_half.h_score, runs.query("level == '4'").h_score)
    bound = universal_tables.bound(manifest(plan, "uda_overlap"))
    assert bound.divergence.isna().tolist() == [True, False, False]
    assert bound.divergence[1] > 1.5, "Faded digits are easily told from clear ones."


def test_universal_methods_are_paired_by_seed(here):
    from shda.jobs.universal_protocol import Protocol

    plan = fill_cache(tiny(**UNIVERSAL, universal_methods=["open_prototypes"]))
    plan = Plan(tiny(**UNIVERSAL, universal_methods=["dann", "suan"]))
    blocks = [plan.step_of(path).arguments["block"] for path in plan.run_files()]
    assert [[run.random_state for run in Protocol(b).runs.values()] for b in blocks] == [[0, 1]] * 2


def test_a_full_disk_leaves_nothing(here):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            fill_cache(tiny())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert not [path for path in here.rglob("*") if path.is_file()]


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_an_absent_gpu_is_an_error(here):
    with pytest.raises(InputError, match="CUDA"):
        fill_cache(tiny(["stn"], device="cuda"))
    assert shda.load_results().empty


def test_a_job_takes_its_share_of_a_gpu(here):
    with fake_cuda(count=2) as gpu:
        fill_cache(tiny(["stn"], device="auto", estimators={"stn": {"settings": {"steps": 5}}}))
    assert (gpu.fraction, gpu.replays > 0) == (1 / 4, True)
    assert set(shda.load_results().device) == {"cuda"}


@pytest.mark.parametrize("fault", [{"old_driver": True}, {"capability": (7, 0)}])
def test_a_gpu_that_cannot_run_leaves_the_job_to_the_cpu(here, caplog, fault):
    with fake_cuda(**fault), caplog.at_level(logging.WARNING, "shda"):
        fill_cache(tiny(["stn"], device="auto"))
    assert set(shda.load_results().device) == {"cpu"}
    assert len(caplog.records) == 1
    assert "CPU" in caplog.text


def test_jobs_spread_over_gpus_before_they_share_one(tmp_path):
    def claim():
        return claim_slot(["a", "b"], 2, tmp_path)

    with claim() as first, claim() as second, claim() as third:
        with claim() as fourth:
            assert [first, second, third, fourth] == [0, 1, 0, 1]
        with claim() as after_release:
            assert after_release == 1
