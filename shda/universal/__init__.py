"""Universal domain adaptation: an unlabelled target, and classes that either domain may lack.

Names load on first use, so that ``OpenPrototypes`` works without importing torch.
"""

from shda.core.lazy import lazy_exports
from shda.registry import UNIVERSAL_METHODS

_MODULES = {method.class_name: method.module for method in UNIVERSAL_METHODS.values()}
__getattr__, __dir__, __all__ = lazy_exports(__name__, _MODULES)
