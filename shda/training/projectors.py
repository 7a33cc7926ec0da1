"""The projectors into the common space: two layers in STN, SSAN and JMEA, and one in others."""

from torch.nn.functional import leaky_relu_

from shda.core.problem import Problem
from shda.training.layers import SLOPE, Layer, leaky, unit
from shda.training.network import Network, Output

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


def project_and_classify(network: Network, domain: str) -> Output:
    """Map a domain's rows to unit vectors in the common space, and score them by ``classifier``."""
    # The next product would round the hidden layer anyway, so it stays in that precision.
    hidden = leaky_relu_(network.first(domain, network.dtype), SLOPE)
    embeddings = unit(leaky_relu_(network.linear(f"{domain}_2", hidden), SLOPE))
    return Output(embeddings, leaky(network.scores("classifier", embeddings)))


def project_once_and_classify(network: Network, domain: str) -> Output:
    """The same through the first layer alone, with linear scores."""
    embeddings = unit(leaky(network.first(domain)))
    return Output(embeddings, network.scores("classifier", embeddings))
