"""The two-layer projectors that STN, SSAN and JMEA give each domain."""

from torch import Tensor
from torch.nn.functional import leaky_relu_

from shda.core.problem import Problem
from shda.training.layers import SLOPE, Layer, unit
from shda.training.network import Network

MAX_ROWS = 100_000
MAX_WIDTH = 20_000
"""A projector's first layer grows with the square of its domain's width."""


def projector_layers(problem: Problem, width: int) -> dict[str, Layer]:
    """Separate layers for each domain, also when their widths are equal."""
    layers = {}
    for domain, X in [("source", problem.X_source), ("target", problem.X)]:
        hidden = (X.shape[1] + width) // 2
        layers[domain] = Layer(X.shape[1], hidden)
        layers[f"{domain}_2"] = Layer(hidden, width)
    return layers


def project(network: Network, domain: str) -> Tensor:
    """Map a domain's rows to unit vectors in the common space."""
    # The next product would round the hidden layer anyway, so it stays in that precision.
    hidden = leaky_relu_(network.first(domain, network.dtype), SLOPE)
    return unit(leaky_relu_(network.linear(f"{domain}_2", hidden), SLOPE))
