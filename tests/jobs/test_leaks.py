"""No method sees a held-out label, or can infer one from order, an identifier or its source."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import shda
from shda import InputError
from shda.jobs import protocol, universal_protocol
from shda.registry import METHODS, UNIVERSAL_METHODS
from shda.store import hdf5
from tests.problems import blobs
from tests.workflows import (
    DATASETS,
    UNIVERSAL,
    comparison,
    fill_cache,
    predictions,
    run_step,
    runs_table,
    tiny,
)

SPIES = "tests.jobs.spies"
SORTED = np.repeat(np.arange(10), 30)


def short(method, known):
    steps = 500 if method == "ssan" else 60 if known is UNIVERSAL_METHODS else 30
    return {method: {"settings": {"steps": steps}}} if known[method].neural else {}


def refit_with_scrambled_labels(here, plan, held_out):
    """Return the accuracy before and after. No prediction may change."""
    step = plan.step_of(*plan.run_files())
    before, accuracy = predictions(here), shda.load_results().accuracy.item()
    domain = hdf5.read_domain(step.arguments["block"].target)
    rows, y = held_out(domain, step.arguments["block"]), domain.y.copy()
    y[rows] = np.random.default_rng(0).permutation(y[rows])
    hdf5.write_domain(step.arguments["block"].target, replace(domain, y=y), {})
    run_step(step)
    assert before
    assert predictions(here) == before
    return accuracy, shda.load_results().accuracy.item()


@pytest.mark.parametrize("method", METHODS)
def test_held_out_labels_change_the_score_but_no_prediction(here, method):
    datasets = DATASETS | {"source": {"digits": "pixels", "rows": [8, 14]}}
    plan = fill_cache(
        tiny([method], trials=1, estimators=short(method, METHODS), datasets=datasets)
    )
    before, after = refit_with_scrambled_labels(
        here, plan, lambda _, block: ~hdf5.read_split(block.runs["0"].splits, 0).labelled
    )
    assert after < before - 10


@pytest.mark.parametrize("method", UNIVERSAL_METHODS)
def test_nor_do_the_labels_of_a_universal_target(here, method):
    estimators = short(method, UNIVERSAL_METHODS)
    plan = fill_cache(
        tiny(**UNIVERSAL, trials=1, universal_methods=[method], estimators=estimators)
    )
    # The source-private classes 4 to 6 are not in the task's target.
    refit_with_scrambled_labels(here, plan, lambda domain, _: (domain.y < 4) | (domain.y > 6))


def noise_file(name, seed):
    np.savez(name, X=np.random.default_rng(seed).standard_normal((300, 8)), y=SORTED)
    return {"path": name}


def test_row_order_tells_nothing(here):
    config = tiny([f"{SPIES}:Position"], trials=5, datasets={"own": noise_file("own.npz", 0)})
    assert runs_table(config | {"studies": comparison("noise>own")}).accuracy.mean() < 15


def test_nor_does_it_in_a_universal_task(here):
    datasets = {"faded": noise_file("a.npz", 0), "target": noise_file("b.npz", 1)}
    config = tiny(
        **UNIVERSAL | {"datasets": datasets}, universal_methods=[f"{SPIES}:SortedByClass"]
    )
    assert runs_table(config).accuracy.max() < 30


def test_class_numbers_do_not_say_which_are_common(here):
    plan = fill_cache(tiny(**UNIVERSAL, trials=1, universal_methods=[f"{SPIES}:Nearest"]))
    given = universal_protocol.Protocol(plan.step_of(*plan.run_files()).arguments["block"])
    assert set(given.runs["0"].y_source[given.source_is_common]) != {0, 1, 2, 3}
    assert shda.load_results().common_accuracy.item() > 70


def test_stored_rows_are_in_the_files_order(here):
    plan = fill_cache(tiny([f"{SPIES}:Nearest"], trials=1))
    [path] = plan.run_files()
    block = plan.step_of(path).arguments["block"]
    domain, stored = hdf5.read_domain(block.target), hdf5.read_arrays(path, "runs", "0")
    assert not np.array_equal(protocol.Protocol(block).runs["0"].X, domain.X)
    assert (stored["truth"] == domain.y).all()
    distances = np.linalg.norm(domain.X[:, None] - domain.X[stored["labelled"]], axis=2)
    assert (stored["predictions"] == domain.y[stored["labelled"]][distances.argmin(axis=1)]).all()


@pytest.mark.parametrize("column", ["", "ID", "Unnamed: 0"])
def test_an_identifier_tells_nothing(here, column):
    table = pd.DataFrame(np.random.default_rng(0).standard_normal((300, 4))).add_prefix("x")
    table.insert(0, column, np.delete(np.arange(301), 17))
    table.assign(label=SORTED).to_csv("own.csv", index=False)
    config = tiny([f"{SPIES}:Nearest"], datasets={"own": {"path": "own.csv"}})
    assert runs_table(config | {"studies": comparison("noise>own")}).accuracy.mean() < 20


@pytest.mark.parametrize("universal", [False, True])
def test_a_copy_of_the_target_in_another_file_is_refused(here, universal):
    X, y = blobs([20] * 10)
    np.savez("a.npz", X=X[::2].astype(np.float32), y=y[::2])
    np.savez("b.npz", X=X, y=y)
    datasets = {"faded": {"path": "a.npz"}, "target": {"path": "b.npz"}}
    config = tiny(
        ["cdls"], **UNIVERSAL | {"datasets": datasets}, universal_methods=["open_prototypes"]
    )
    config |= {} if universal else {"studies": comparison("faded>target")}
    with pytest.raises(InputError, match="of the target's rows are in its source too"):
        fill_cache(config)
    vouched = {name: entry | {"items": name} for name, entry in datasets.items()}
    assert fill_cache(config | {"datasets": vouched})
