"""Every key of a config takes effect, or is refused."""

import copy
from functools import reduce

import numpy as np
import pytest
from pydantic import BaseModel

from shda import InputError
from shda.planning import config as types
from shda.planning.outputs import Outputs
from shda.planning.plan import Plan
from shda.planning.stamps import Stamps
from shda.studies import STUDIES
from tests.workflows import DATASETS, UNIVERSAL, tiny

FILE = {"urls": ["http://127.0.0.1:9/a"], "checksum": "sha256:" + 64 * "0"}
OWN = {"file": "a.csv", "shape": [200, 9, 10], "rows": [0, 9]}
TASKS, TARGETS = {"tasks": [["source", "target"]]}, {"targets": ["target"]}
TASK = {"task": ["faded", "target"], "split": "digits"}
BENCHMARKS = {"benchmarks": {name: {"tasks": [TASK["task"]], "split": "digits"} for name in "AB"}}
OPTIONS = {
    "cross_dataset": {"sources": {"target": ["source"]}},
    "homogeneous": {"domains": ["target"]},
    "sweep": TASKS | {"method": "stn", "settings": {"beta": [0, 1]}},
    "ktf": TARGETS | {"deltas": {"count": 3}},
    "uda_tasks": BENCHMARKS,
    "uda_w0": BENCHMARKS,
    "uda_analysis": TASK,
}
BASE = tiny(
    ["stn"],
    **UNIVERSAL,
    device="auto",
    universal_methods=["suan"],
    files={"a.csv": FILE},
)
BASE["datasets"] = BASE["datasets"] | {
    "own": OWN,
    "pictures": {"file": "a.csv", "images": {}, "shape": [99, 9, 10]},
}
BASE["studies"] = {
    "comparison": {"tasks": [["source", "own"], ["noise", "pictures"]]},
    "uda_tasks": BENCHMARKS,
}
RELEASED = copy.deepcopy(BASE) | {"release": "there"}
RELEASED["datasets"]["source"]["release"] = "Source.mat"

# Another valid value for each key, by its name.
OTHER = {
    **dict.fromkeys(["trials", "threads", "jobs_per_gpu", "noise_rows", "margin", "orders"], 3),
    **dict.fromkeys(["pca", "cell", "size", "width", "font_size", "record_every", "labelled"], 4),
    **dict.fromkeys(
        ["name", "label", "sheet", "features", "labels", "release", "folder"], "other.mat"
    ),
    **dict.fromkeys(
        ["skip_missing", "shuffle", "merge_similar", "unit_rows", "oracle", "optional"], True
    ),
    **dict.fromkeys(["uses_source", "gpu", "stands_in"], False),
    **dict.fromkeys(["alpha", "nonzero", "shown_delta"], 0.1),
    **dict.fromkeys(["id_columns", "unlabelled", "classes"], ["a"]),
    **dict.fromkeys(["methods", "also"], ["cdls"]),
    **dict.fromkeys(["path", "ready", "file"], "b.npz"),
    **dict.fromkeys(["rows", "widths", "shown_steps"], [2, 7]),
    **dict.fromkeys(["alphas", "deltas"], [0.3]),
    **dict.fromkeys(["targets", "domains"], ["source"]),
    "trials_per_job": 1,
    "universal_methods": ["dann"],
    "skip_benchmarks": ["A"],
    "device": "cuda",
    "precision": "float32",
    "class_pairs": {"source": {"own": {"1": "2", "2": "1"}}},
    "class": "jmea",
    "predictions": "theirs",
    "settings": {"beta": 0.5},
    "settings_by_target": {"own": {"beta": 0.5}},
    "reads": ["b.npz"],
    "urls": ["http://127.0.0.1:9/b"],
    "checksum": "sha256:" + 64 * "1",
    "elsewhere": "Ask.",
    "where": {"a": "b"},
    "format": "tsv",
    "delimiter": ";",
    "decimal": ",",
    "encoding": "cp1252",
    "from": "source",
    "digits": "faded",
    "images": {},
    "backbone": "resnet18",
    "items": "digits",
    "shape": [500, 9, 10],
    "formats": ["svg"],
    "tasks": [["noise", "target"]],
    "task": ["target", "faded"],
    "split": "office31",
    "sizes": [[3, 3, 3]],
    "sources": {"target": ["noise"]},
    "distributions": ["uniform"],
    "method": "ktf",
    **dict.fromkeys(["fig08", "fig12"], {"task": ["target", "faded"], "split": "digits"}),
    "benchmarks": {"C": {"domains": TASK["task"], "split": "digits"}},
    "common": 5,
    "source_private": 2,
    "target_private": 2,
}
SPECIAL = {
    "noise_width.rows": 7,
    "ktf.deltas": {"count": 2},
    "sweep.settings": {"tau": [0]},
    "label_budget.labelled": [2],
}
CONTAINERS = {"studies", "estimators", "datasets", "files", "class_splits", "figures"}
PLACES = {
    "": types.Config,
    "estimators.stn": types.EstimatorEntry,
    "datasets.own": types.DatasetEntry,
    "datasets.pictures.images": types.Images,
    "class_splits.digits": types.ClassSplit,
    "figures": types.FigureSettings,
}


def keys(model: type[BaseModel]):
    return [field.alias or name for name, field in model.model_fields.items()]


def effects(config):
    """All that the rules read: the steps, the manifests, and what stamps a table or a figure."""
    plan = Plan(config)
    outputs = Outputs(plan)
    steps = [plan.step_of(path) for path in plan.with_inputs(plan.run_files())]
    manifests = [outputs.manifest(study).partition('"entries"')[2] for study in plan.results]
    requests = plan.config.threads, plan.config.jobs_per_gpu
    return steps, manifests, outputs.folder, Stamps(outputs).settings, plan.data_files(), requests


def check(base, place, key, value):
    config = copy.deepcopy(base)
    reduce(lambda part, name: part.setdefault(name, {}), place, config)[key] = value
    try:
        assert effects(config) != effects(base), f"{'.'.join(place)}.{key} has no effect"
    except InputError as error:
        assert "Input should be" not in str(error) or key == "trials", error


@pytest.fixture
def ready(here, monkeypatch):
    monkeypatch.setenv("SHDA_DATA", str(here))
    np.savez("b.npz", X=np.eye(20), y=np.arange(20) % 10)


@pytest.mark.parametrize("place", PLACES)
def test_each_key(ready, place):
    for key in set(keys(PLACES[place])) - CONTAINERS:
        base = RELEASED if place and key == "release" else BASE
        check(base, place.split(".") if place else [], key, OTHER[key])


def test_each_key_of_a_file(ready):
    for key in keys(types.FileEntry):
        check(BASE, ["files", "a.csv"], key, OTHER[key])


@pytest.mark.parametrize("name", STUDIES)
def test_each_key_of_a_study(here, name):
    known = keys(STUDIES[name].options)
    usual = (
        TASKS
        if "tasks" in known
        else TARGETS
        if "targets" in known
        else TASK | {"sizes": [[4, 3, 3]]}
    )
    base = BASE | {"studies": {name: OPTIONS.get(name, usual)}}
    for key in known:
        value = SPECIAL.get(f"{name}.{key}", OTHER[key])
        check(
            base, ["studies", name], key, ["dann"] if key == "methods" and "uda" in name else value
        )


def test_keys_apply_after_a_ready_file(ready):
    def dataset(**more):
        datasets = DATASETS | {
            "own": {"file": "a.csv", "shape": [20, 20, 10], "ready": "b.npz"} | more
        }
        return Plan(BASE | {"datasets": BASE["datasets"] | datasets}).data["own"]

    assert (dataset().rows, dataset().width) == (20, 20)
    assert (dataset(rows=[0, 1]).rows, dataset(pca=4).width) == (10, 4)


def test_settings_by_target_reach_a_halved_domain(here):
    estimators = {"hocn": {"settings_by_target": {"target": {"beta": 0.5}}}}
    plan = Plan(tiny(estimators=estimators, studies={"homogeneous": OPTIONS["homogeneous"]}))
    results = [result for result in plan.results["homogeneous"] if result.choice.name == "hocn"]
    assert {result.series.settings["beta"] for result in results} == {0.5}


def test_device_and_precision_reach_every_network(own_module):
    own_module("net", "import shda\n\nclass Net(shda.NeuralEstimator):\n    width: int = 4")
    estimators = {"net": {"class": "net:Net"}, "stn": {"gpu": False}}
    plan = Plan(tiny(["net", "stn"], estimators=estimators, device="cuda", precision="float32"))
    net, stn = (plan.step_of(path) for path in plan.run_files())
    assert (net.rule, net.arguments["block"].device) == ("train_neural", "cuda")
    assert (stn.rule, stn.arguments["block"].device) == ("train", "cpu")
    assert [s.arguments["block"].settings for s in (net, stn)] == [{"precision": "float32"}] * 2
    with pytest.raises(InputError, match="setting of Net 'widht'. Did you mean 'width'"):
        Plan(tiny(["net"], estimators={"net": {"class": "net:Net", "settings": {"widht": 2}}}))
