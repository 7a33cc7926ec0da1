"""Semi-supervised heterogeneous domain adaptation.

Names load on first use, so that importing the package imports neither torch nor scikit-learn.
"""

from importlib import import_module
from typing import Any

from shda.registry import METHODS

_MODULES = {method.class_name: method.module for method in METHODS.values()} | {
    "InputError": "shda.errors",
    "Run": "shda.core.problem",
    "fit_many": "shda.core.fitting",
    "load_results": "shda.studies.results",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'shda' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
