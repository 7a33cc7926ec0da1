"""Semi-supervised heterogeneous domain adaptation.

Names load on first use, so that importing the package imports neither torch nor scikit-learn.
"""

from shda.core.lazy import lazy_exports
from shda.registry import METHODS

MODULES = {method.class_name: method.module for method in METHODS.values()} | {
    "InputError": "shda.errors",
    "Labeller": "shda.labelling.labeller",
    "NeuralEstimator": "shda.methods.neural",
    "Run": "shda.core.problem",
    "fit_many": "shda.core.fitting",
    "load_results": "shda.store.runs",
}
__getattr__, __dir__, __all__ = lazy_exports(__name__, MODULES)
