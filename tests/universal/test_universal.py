"""The contract of all seven estimators."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import classification_report

from shda import Run, fit_many, universal
from shda.analysis.open_set import auroc
from shda.errors import InputError
from tests.problems import blobs

# Classes 0 to 2 are common, 3 is the source's alone, and 4 the target's.
ROWS, CLASSES = blobs([40] * 5, width=24, spread=0.2)
IN_SOURCE = np.arange(len(ROWS)) % 2 == 0
XS, YS = ROWS[IN_SOURCE & (CLASSES != 4)], CLASSES[IN_SOURCE & (CLASSES != 4)]
X, Y = ROWS[~IN_SOURCE & (CLASSES != 3)] + 0.05, CLASSES[~IN_SOURCE & (CLASSES != 3)]


@pytest.fixture(params=universal.__all__)
def model(request):
    model = getattr(universal, request.param)()
    quick = {"steps": 40, "discriminator_width": 16, "random_state": 0, "device": "cpu"}
    quick |= {"learning_rate": 0.01, "double_softmax": False}
    return model.set_params(**{k: v for k, v in quick.items() if k in model.get_params()})


def test_common_classes_are_learnt_and_score_above_the_unknown_one(model):
    model.fit(X, X_source=XS, y_source=YS)
    assert (model.predict_known(X) == Y)[Y < 3].mean() > 0.95
    assert auroc(Y < 3, model.score_samples(X)) > 0.9
    np.testing.assert_array_equal(model.predict(X), model.transduction_)
    assert ((model.transduction_ == -1) | (model.transduction_ == model.predict_known(X))).all()
    np.testing.assert_allclose(model.score_samples(X[:1]), model.score_samples(X)[:1], atol=1e-4)


def test_fits_repeat_clone_and_pickle_without_side_effects(model):
    state, rows = torch.get_rng_state(), X.copy()
    scores = model.fit(X, X_source=XS, y_source=YS).score_samples(X)
    [again] = fit_many(clone(model), [Run(X, None, XS, YS)])
    for other in (again, pickle.loads(pickle.dumps(model)), model.fit(X, Y, XS, YS)):
        np.testing.assert_array_equal(other.score_samples(X), scores)
    assert torch.equal(state, torch.get_rng_state())
    np.testing.assert_array_equal(X, rows)


@pytest.mark.parametrize(
    ("names", "unknown"), [(np.array(list("abcd")), "-1"), (np.uint8([1, 5, 9, 200]), -1)]
)
def test_class_names_and_feature_units_do_not_matter(model, names, unknown):
    codes = model.fit(X, X_source=XS, y_source=YS).transduction_
    labels = model.fit(X * 2.0**70, X_source=XS * 2.0**70, y_source=names[YS]).transduction_
    assert labels.tolist() == [unknown if code == -1 else names[code] for code in codes]


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.Categorical])
def test_text_predictions_can_be_sorted_scored_and_stored(kind, tmp_path):
    names = np.array(["ant", "bee", "cat", "unknown", "-1"])
    model = universal.OpenPrototypes().fit(X, X_source=XS, y_source=kind(names[YS].tolist()))
    labels = model.predict(X)
    assert np.unique(labels).tolist() == ["-1", "ant", "bee", "cat"]
    assert classification_report(names[Y], labels, output_dict=True)["-1"]["recall"] == 1
    pd.DataFrame({"label": labels}).to_parquet(tmp_path / "labels.parquet")
    assert pd.read_parquet(tmp_path / "labels.parquet").label.tolist() == labels.tolist()


def test_the_smallest_problem(model):
    model.fit([[0.0, 1.0]], X_source=[[0.0, 1.0], [1.0, 0.0]], y_source=["up", "right"])
    assert model.predict_known([[0.0, 1.0]]).tolist() == ["up"]


def test_bad_input_is_named(model):
    with pytest.raises(NotFittedError):
        model.predict(X)
    for arguments, message in [
        ((X, None), "needs a labelled source"),
        ((X[:, :5], None, XS, YS), "5 features and X_source has 24"),
        ((X * np.nan, None, XS, YS), "NaN"),
        ((X, None, XS, YS - 1), "contains -1"),
        ((X, None, XS, YS * 0), "two classes"),
        ((X, None, XS, YS[1:]), "one label for each"),
        ((pd.DataFrame(X).iloc[:, ::-1], None, pd.DataFrame(XS), YS), "columns"),
    ]:
        with pytest.raises(InputError, match=message):
            model.fit(*arguments)
    with pytest.raises(InputError, match="is expecting 24"):
        model.fit(X, X_source=XS, y_source=YS).predict(X[:, :5])


def test_open_prototypes_does_not_import_torch():
    code = "import sys; from shda.universal import OpenPrototypes; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
