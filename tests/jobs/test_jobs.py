"""Executing, scoring and storing runs."""

import json
import re
import resource
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from typer.testing import CliRunner

import shda
from shda import InputError, job, store
from shda.analysis.export import read_table
from shda.cli import app
from shda.data.domain import Domain
from shda.registry import METHODS
from shda.studies.execute import paired_source
from shda.studies.execute_universal import resolve_split
from shda.studies.gpu import claim_slot
from shda.studies.plan import Plan
from tests.workflows import DATASETS, ROOT, fill_cache, predictions, publish, tiny

SHORT = {key: {"settings": {"steps": 30}} for key, method in METHODS.items() if method.neural}
SHORT["ssan"] = {"settings": {"steps": 500}}


@pytest.mark.parametrize("method", METHODS)
def test_held_out_labels_change_the_score_but_no_prediction(here, method):
    datasets = DATASETS | {"source": {"digits": "pixels", "rows": [8, 14]}}
    plan = fill_cache(tiny([method], trials=1, estimators=SHORT, datasets=datasets))
    [path] = plan.run_files()
    before, accuracy = predictions(here), shda.load_results().accuracy.item()

    block = plan.job(path).arguments["block"]
    domain = store.read_domain(block["target"])
    held_out = ~store.read_split(block["runs"]["0"]["splits"], 0).labelled
    y = domain.y.copy()
    y[held_out] = np.random.default_rng(0).permutation(y[held_out])
    store.write_domain(block["target"], replace(domain, y=y), {})
    job.run(plan.job(path).to_json(), path)

    assert predictions(here) == before
    assert shda.load_results().accuracy.item() < accuracy - 10


def test_one_trial_per_job_has_the_same_splits_and_weights(here, monkeypatch):
    # After one update, the predictions still show the initial weights.
    config = tiny(["stn", "tnt"], trials=3, estimators={"stn": {"settings": {"steps": 1}}})
    assert len(fill_cache(config).run_files()) == 2
    (here / "single").mkdir()
    monkeypatch.chdir(here / "single")
    assert len(fill_cache(config | {"trials_per_job": 1}).run_files()) == 6
    assert predictions(here / "single") == predictions(here)


def test_twenty_trials_keep_the_first_ten(here):
    [first] = fill_cache(tiny(["svmt"], trials=10)).run_files()
    written = Path(first).stat().st_mtime_ns
    assert len(fill_cache(tiny(["svmt"], trials=20)).run_files()) == 2
    assert Path(first).stat().st_mtime_ns == written
    assert sorted(shda.load_results().trial) == list(range(20))


def test_a_forced_job_rewrites_every_run_that_its_file_names(here):
    [path] = fill_cache(tiny(["svmt"], trials=3)).run_files()
    job.run(Plan(tiny(["svmt"], trials=1)).job(path).to_json(), path)
    assert sorted(shda.load_results().trial) == [0, 1, 2]


def test_only_ssan_has_an_oracle_and_it_is_never_below_the_last_epoch(here):
    fill_cache(tiny(["ssan", "stn"], estimators=SHORT | {"ssan": SHORT["stn"]}))
    results = shda.load_results(here).set_index("method")
    assert (results.loc["ssan"].oracle_accuracy >= results.loc["ssan"].accuracy).all()
    assert results.loc["stn"].oracle_accuracy.isna().all()
    assert results.loc["stn"].settings.iloc[0]["beta"] == 0.001
    assert set(results.device) == {"cpu"}


def test_sources_pair_by_name_or_else_by_position():
    target = Domain(np.zeros((2, 1)), np.arange(2), ["cat", "eel"])
    source = Domain(np.arange(3.0)[:, None], np.arange(3), ["cat", "dog", "eel"])
    X, y = paired_source(source, target, order=1)
    assert (X.ravel().tolist(), y.tolist()) == ([0, 2], [0, 1])
    X, y = paired_source(replace(source, classes=["1", "2", "3"]), target, order=2)
    assert (X.ravel().tolist(), y.tolist()) == ([0, 1], [1, 0])


def test_class_splits_by_name_number_and_rest():
    split = {"common": 2, "source_private": ["a"], "target_private": None}
    assert resolve_split(split, list("abcd"), list("abcef")) == (["b", "c"], ["a"], ["e", "f"])
    with pytest.raises(InputError, match=r"classes \['z'\] are not in the source"):
        resolve_split(split | {"source_private": ["z"]}, list("abcd"), list("abcef"))
    with pytest.raises(InputError, match="twice"):
        resolve_split(split | {"common": ["a"]}, list("abcd"), list("abcef"))


def test_ktf_tables_and_figures(here):
    study = {"targets": ["target"], "rows": [4, 9], "deltas": {"count": 4}, "shown_steps": [1, 30]}
    outputs = publish(tiny(estimators=SHORT, studies={"ktf": study}))
    traces = read_table(outputs.tables["traces"])
    assert traces.groupby("delta").step.apply(list).tolist() == [[10, 20, 30]] * 4
    final = read_table(outputs.tables["runs"]).query("method == 'ktf'").accuracy
    np.testing.assert_allclose(traces.query("step == 30").accuracy, final)
    same_class = read_table(outputs.tables["alignment"]).query("source_class == target_class")
    assert same_class.groupby("step").cosine.mean().is_monotonic_increasing
    assert set(outputs.figures) == {"fig16", "fig17", "fig18"}


def test_universal_tables_report_undefined_metrics(here):
    task = {"task": ["faded", "target"], "split": "digits"}
    config = tiny(
        datasets=DATASETS | {"faded": {"digits": "faded", "rows": [8, 20]}},
        class_splits={"digits": {"common": 4, "source_private": 3, "target_private": 3}},
        estimators={key: {"settings": {"steps": 60}} for key in ("source_only", "suan")},
        universal_methods=["source_only", "suan"],
        studies={
            "uda_tasks": {"benchmarks": {"closed": {"tasks": [task["task"]], "split": "all"}}},
            "uda_analysis": task,
            "uda_common": task | {"sizes": [[0, 5, 5], [4, 3, 3], [10, 0, 0]]},
        },
    )
    config["class_splits"]["all"] = {"common": 10}
    outputs = publish(config)
    sweep = read_table(outputs.tables["runs_uda_common"])
    assert sweep.groupby("level").h_score.count().to_dict() == {"0": 0, "10": 0, "4": 4}
    assert sweep.accuracy.notna().all()
    assert "undefined" in Path(outputs.folder, "report.html").read_text()
    at_half = read_table(outputs.tables["uda_thresholds"]).query("level == '0.50'")
    np.testing.assert_allclose(at_half.h_score, sweep.query("level == '4'").h_score)


def test_the_documented_dataset_and_method_add_only_their_own_runs(here, monkeypatch):
    page = (ROOT / "docs/extending.md").read_text()
    make_data, method = re.findall(r"```python\n(.*?)```", page, re.S)
    config, addition = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", page, re.S))
    exec(make_data, {})
    first = set(fill_cache(config).run_files())
    (here / "my_methods.py").write_text(method)
    monkeypatch.syspath_prepend(here)
    outputs = publish(config | addition)
    [new] = set(outputs.plan.run_files()) - first
    assert "/nearestmean-" in new
    comparisons = read_table(outputs.tables["comparisons"]).query("method == 'nearest_mean'")
    assert set(comparisons.against) == set(config["methods"])
    assert "Nearest mean" in Path(outputs.folder, "report.html").read_text()


def test_a_method_that_learns_minus_one_is_refused(here, monkeypatch):
    (here / "plain.py").write_text("from sklearn.neighbors import KNeighborsClassifier as Plain")
    monkeypatch.syspath_prepend(here)
    with pytest.raises(InputError, match="learnt -1 as a class"):
        fill_cache(tiny(["plain:Plain"]))
    assert not predictions(here)


def test_a_job_refuses_code_that_changed_since_planning(here):
    plan = Plan(tiny(["svmt"]))
    description = json.loads(plan.job(plan.run_files()[0]).to_json())
    description["code"]["shda.methods.svmt:SVMt"] = "older"
    with pytest.raises(InputError, match="Start the workflow again"):
        job.run(json.dumps(description), "out.h5")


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
    with pytest.raises(InputError, match="sees no CUDA device"):
        fill_cache(tiny(["stn"], device="cuda"))
    with pytest.raises(InputError, match="sees 0 CUDA devices"):
        shda.NNt(device="cuda").fit(np.eye(2), [0, 1])


def test_jobs_spread_over_gpus_before_they_share_one(tmp_path):
    def claim():
        return claim_slot(["a", "b"], 2, tmp_path)

    with claim() as first, claim() as second, claim() as third:
        with claim() as fourth:
            assert [first, second, third, fourth] == [0, 1, 0, 1]
        with claim() as after_release:
            assert after_release == 1


def test_status_and_prune(here):
    def shda_command(*arguments):
        result = CliRunner().invoke(app, arguments)
        assert result.exit_code == 0, result.output
        return result.output

    kept = fill_cache(tiny(["svmt"])).run_files()
    [dropped] = fill_cache(tiny(["cdls"])).run_files()
    (here / "more.yaml").write_text(yaml.safe_dump(tiny(["svmt", "ddacl"], trials=5)))
    assert re.search(
        r"SVMt +2 +3 .*DDACL +0 +5 .*Total +2 +8 ", shda_command("status", "more.yaml"), re.S
    )

    assert shda_command("prune", "more.yaml").splitlines()[:-1] == [dropped]
    assert Path(dropped).exists()
    shda_command("prune", "more.yaml", "--delete")
    assert not Path(dropped).parent.exists()
    pd.testing.assert_series_equal(shda.load_results().file, pd.Series(kept * 2, name="file"))
