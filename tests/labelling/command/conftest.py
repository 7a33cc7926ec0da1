import pytest

from tests.labelling.command.running import Constant


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # These tests are about files, and forests would take most of their time.
    for name in ("TREES", "FOLD_TREES"):
        monkeypatch.setattr(f"shda.labelling.labeller.members.{name}", 4)
    Constant.calls.clear()
