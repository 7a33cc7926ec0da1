import pickle
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from sklearn.svm import SVC

from shda import InputError, Labeller
from shda.labelling.labeller import storage
from tests.labelling.labeller.problems import first, groups, mixed
from tests.labelling.labeller.test_labeller import Nearest


@pytest.mark.parametrize("method", [None, SVC()])
def test_a_loaded_model_gives_the_same_answers(tmp_path, method):
    table, y = mixed(80)
    model = Labeller(method).fit(table[:50], first(y[:50], 15))
    model.save(tmp_path / "model", extra={"column": "animal"})
    loaded = Labeller.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.label(table[50:]), model.label(table[50:]))
    assert (loaded.columns_, loaded.extra_) == (model.columns_, {"column": "animal"})
    assert loaded.validation_.accuracy == model.validation_.accuracy


def test_loading_imports_no_torch_and_leaves_its_adapter_usable(tmp_path):
    X, y = groups([10, 10])
    Labeller().fit(X, first(y, 8)).save(tmp_path / "model")
    script = (
        "import sys, shda; shda.Labeller.load(sys.argv[1]); assert 'torch' not in sys.modules;"
        "import sklearn.externals.array_api_compat.torch"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "model"], check=True)


def test_a_users_class_is_not_saved_and_the_old_file_stays(tmp_path):
    X, y = groups([10, 10])
    (path := tmp_path / "model").write_text("old")
    with pytest.raises(InputError, match="Nearest"):
        Labeller(Nearest()).fit(X, first(y, 8)).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


class Touch:
    def __init__(self, path):
        self.path = str(path)

    def __setstate__(self, state):
        Path(state["path"]).touch()


def test_loading_runs_no_code(tmp_path):
    from skops import io

    (tmp_path / "pickle").write_bytes(pickle.dumps(Touch(tmp_path / "ran")))
    io.dump({"method": Touch(tmp_path / "ran")}, tmp_path / "foreign")
    with ZipFile(tmp_path / "foreign", "a") as archive:
        archive.writestr(storage.MARK, "1")
    for name, message in [("pickle", "not a model"), ("foreign", "Touch"), ("none", "not a model")]:
        with pytest.raises(InputError, match=message):
            Labeller.load(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["storage.ZipFile", "storage.save", "storage.nothing"])
def test_only_our_own_classes_are_trusted(name):
    assert not storage.is_trusted(f"shda.labelling.labeller.{name}")


@pytest.mark.parametrize(("version", "message"), [("2", "has format 2"), ("1", "Cannot load")])
def test_a_newer_or_damaged_file_is_named_as_such(tmp_path, version, message):
    with ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr(storage.MARK, version)
    with pytest.raises(InputError, match=message):
        Labeller.load(tmp_path / "model")
