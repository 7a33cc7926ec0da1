import importlib
import os
import sys
import textwrap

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


@pytest.fixture
def own_module(here, monkeypatch):
    """Write a user's module into the working folder."""
    from shda.planning import keys, source

    def forget():
        for module in (keys, source):
            for function in vars(module).values():
                if function is not keys._code:
                    getattr(function, "cache_clear", lambda: None)()

    def write(name, text):
        path = here / f"{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        monkeypatch.delitem(sys.modules, name, raising=False)
        importlib.invalidate_caches()
        forget()

    monkeypatch.syspath_prepend(here)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    write.forget = forget
    yield write
    forget()
