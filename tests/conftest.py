import os

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def real_data():
    if "SHDA_DATA" not in os.environ:
        pytest.skip("SHDA_DATA does not name the folder of benchmark data")


@pytest.fixture
def reference(real_data):
    if "SHDA_REFERENCE" not in os.environ:
        pytest.skip("SHDA_REFERENCE does not name the folder of the authors' results")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
