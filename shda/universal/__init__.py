"""Universal domain adaptation: an unlabelled target, and classes that either domain may lack.

Names load on first use, so that ``OpenPrototypes`` works without importing torch.
"""

from importlib import import_module
from typing import Any

from shda.registry import UNIVERSAL_METHODS

_MODULES = {method.class_name: method.module for method in UNIVERSAL_METHODS.values()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'shda.universal' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
