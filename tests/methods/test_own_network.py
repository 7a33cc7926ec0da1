"""A user's network, written from docs/networks.md, and the mistakes that the base must name."""

import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
import torch
from sklearn.base import clone

from shda import InputError, Run, fit_many
from shda.training.layers import Layer
from shda.training.losses import cross_entropy
from tests.fake_cuda import fake_cuda
from tests.problems import blobs, hide

PAGE = (Path(__file__).parents[2] / "docs" / "networks.md").read_text(encoding="utf-8")
NETWORK, USE = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[:2]
module = ModuleType("my_network")
exec(NETWORK, vars(module))
MeanAlign = module.MeanAlign
X, TRUTH = blobs()
RUNS = [Run(X, hide(TRUTH, n), *blobs([4, 9, 6], seed=n), random_state=n) for n in (1, 2)]


def variant(**methods):
    return type("Variant", (MeanAlign,), methods)(steps=5, precision="float32", device="cpu")


def with_term(term):
    def losses(self, network, batch, source, target):
        usual = MeanAlign.losses(self, network, batch, source, target)
        return usual | {"mine": term(batch, source, target)}

    return variant(losses=losses)


def probabilities(estimator, runs):
    return np.array([model.predict_proba(X) for model in fit_many(estimator, runs)])


def test_the_page_runs(monkeypatch):
    monkeypatch.setitem(sys.modules, "my_network", module)
    printed = []
    exec(USE, {"print": lambda *values: printed.extend(values)})
    accuracy, alignment = printed
    assert len(NETWORK.splitlines()) < 40
    assert accuracy > 0.75 and len(alignment) == 10


def test_it_gets_the_device_the_precision_and_the_checks_of_settings():
    with fake_cuda() as gpu:
        model = clone(MeanAlign(steps=5, width=8)).fit(X, TRUTH)
    assert (model.device_, model.precision_, gpu.replays) == ("cuda", "bfloat16", 2)
    assert model.layers_["classifier"].shape == (9, 3)
    bad = {"width": 2.5, "beta": -1, "steps": True, "precision": "half", "random_state": "1"}
    for name, value in (bad | {"embed_at": 5}).items():
        with pytest.raises(InputError, match=f"{name} must be"):
            MeanAlign(**{name: value}).fit(X, TRUTH)


def test_settings_follow_their_annotations_and_defaults():
    class Signed(MeanAlign):
        margin: "float" = -1.0
        flag: bool = False
        steps: int = 1

    assert Signed(margin=-3).fit(X, TRUTH).get_params()["steps"] == 1
    for name, value in [("margin", "x"), ("flag", "no")]:
        with pytest.raises(InputError, match=f"{name} must be"):
            Signed(**{name: value}).fit(X, TRUTH)
    with pytest.raises(InputError, match="write `steps: int = "):
        type("Untyped", (MeanAlign,), {"steps": 7})


def test_sources_of_unequal_length_are_not_padded_behind_its_back():
    model = with_term(lambda batch, source, target: (5, source.scores.square().mean(dim=(1, 2))))
    runs = [*RUNS, Run(X, hide(TRUTH), *blobs([30, 9, 6]), random_state=0)]
    alone = np.concatenate([probabilities(model, [run]) for run in runs])
    np.testing.assert_allclose(probabilities(model, runs), alone, atol=1e-5)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (lambda b, s, t: (1, t.scores.mean()), r"'mine' must have one value for each run.*\(\)"),
        (lambda b, s, t: (1, t.scores.mean(dim=1)), "one value for each run"),
        (lambda b, s, t: t.scores.mean(dim=(1, 2)), r"'mine' must be \(weight, value\)"),
        (lambda b, s, t: (t.scores.mean(dim=(1, 2)), 1), r"must be \(weight, value\)"),
    ],
)
@pytest.mark.parametrize("n_runs", [1, 2])
def test_a_term_of_the_wrong_shape_is_an_error(term, message, n_runs):
    with pytest.raises(InputError, match=message):
        fit_many(with_term(term), RUNS[:n_runs])


def test_a_mean_over_runs_hidden_in_a_term_is_an_error():
    def term(batch, source, target):
        hidden = batch.progress * target.embeddings.mean()
        return 1, cross_entropy(target.scores, batch.labelled) + hidden

    with pytest.raises(InputError, match="'mine' depends on other runs"):
        fit_many(with_term(term), RUNS)


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"layers": lambda m, p: {"encoder": Layer(12, 3)}}, "'target'"),
        ({"layers": lambda m, p: {"target": Layer(5, 3)}}, "5 features, but the target has 12"),
        ({"layers": lambda m, p: [Layer(12, 3)]}, "must return a dict"),
        ({"forward": lambda m, n, d: n.first(d)}, "two tensors"),
        (
            {"forward": lambda m, n, d: (z := n.first(d), n.linear("classifier", z))},
            "classes, rows",
        ),
        ({"forward": lambda m, n, d: n.linear(d, n.rows(d))}, "network.first"),
        ({"forward": lambda m, n, d: n.scores("classifier", n.rows(d))}, r"takes \(runs, rows, 64"),
        ({"losses": lambda m, n, b, s, t: t.scores.sum()}, "must return a dict"),
        ({"losses": lambda m, n, b, s, t: {"a": (1, b.source.sum(dim=(1, 2)))}}, "No term"),
    ],
)
def test_other_mistakes_are_named(methods, message):
    with pytest.raises(InputError, match=message):
        fit_many(variant(**methods), RUNS)


def test_dropout_repeats_under_a_seed_and_is_off_in_predict():
    def forward(self, network, domain):
        z = torch.nn.functional.dropout(network.first(domain), 0.5, network.training)
        return z, network.scores("classifier", z)

    before = torch.get_rng_state()
    first, second = (probabilities(variant(forward=forward), RUNS) for _ in range(2))
    assert np.array_equal(first, second) and torch.equal(before, torch.get_rng_state())


def test_a_target_only_network_needs_no_source_layer():
    model = variant(
        uses_source=False,
        layers=lambda m, p: {"target": Layer(12, 64), "classifier": Layer(64, 3)},
        losses=lambda m, n, b, s, t: {"risk": (1, cross_entropy(t.scores, b.labelled))},
    )
    assert (model.fit(X, hide(TRUTH)).transduction_ == TRUTH).mean() > 0.9
