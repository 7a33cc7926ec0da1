"""The two-layer projectors that STN, SSAN and JMEA give each domain."""

from torch import Tensor

from shda.core.problem import Problem
from shda.training.layers import Layer, leaky, unit
from shda.training.network import Network

MAX_ROWS = 100_000
MAX_WIDTH = 20_000
"""A projector's first layer grows with the square of its domain's width."""


def projector_layers(problem: Problem, width: int) -> dict[str, Layer]:
    """Separate layers for each domain, also when their widths are equal."""
    layers = {}
    for domain, X in [("source", problem.X_source), ("target", problem.X)]:
        hidden = (X.shape[1] + width) // 2
        layers[domain] = Layer(X.shape[1], hidden, rows=X)
        layers[f"{domain}_2"] = Layer(hidden, width)
    return layers


def project(network: Network, domain: str) -> Tensor:
    """Map a domain's rows to unit vectors in the common space."""
    return unit(leaky(network.hidden(f"{domain}_2", leaky(network.first(domain)))))
