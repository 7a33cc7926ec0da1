"""The mistakes in a network's definition that would otherwise give a wrong result in silence."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import torch
from torch import Tensor

from shda.core.problem import Problem
from shda.errors import InputError
from shda.training.layers import Layer
from shda.training.network import Output, Terms

PER_RUN = (
    "The first axis of every tensor holds independent runs, so reduce the other axes only: write "
    ".mean(dim=(1, 2)), not .mean()."
)


def check_layers(layers: Any, problem: Problem) -> dict[str, Layer]:
    if not (isinstance(layers, dict) and all(isinstance(one, Layer) for one in layers.values())):
        raise InputError("layers must return a dict from names to Layer(inputs, outputs).")
    if ("target" in layers) == ("shared" in layers) or {"source", "shared"} <= set(layers):
        raise InputError(
            "layers must name the layers that read the rows: 'target', perhaps with 'source', or "
            "else 'shared'."
        )
    for domain, X in [("target", problem.X), ("source", problem.X_source)]:
        name = domain if domain in layers else "shared"
        if name in layers and layers[name].inputs != X.shape[1] and (len(X) or name == domain):
            raise InputError(
                f"The layer {name!r} takes {layers[name].inputs} features, but the {domain} has "
                f"{X.shape[1]}."
            )
    return layers


def check_output(output: Any, shape: tuple[int, ...]) -> Output:
    """``shape`` is that of the scores."""
    if not (isinstance(output, tuple) and [*map(torch.is_tensor, output)] == [True, True]):
        raise InputError("forward must return two tensors: the embeddings and the scores.")
    embeddings, scores = output
    if scores.shape != shape or embeddings.dim() != 3 or embeddings.shape[1] != shape[2]:
        raise InputError(
            f"forward must return embeddings (runs, rows, width) and scores (runs, classes, rows) "
            f"= {shape}, not {tuple(embeddings.shape)} and {tuple(scores.shape)}. "
            "network.scores gives that form."
        )
    return Output(embeddings, scores)


def check_terms(terms: Any, runs: int) -> Terms:
    if not (isinstance(terms, dict) and terms):
        raise InputError("losses must return a dict from names to (weight, value).")
    for name, term in terms.items():
        weight, value = term if isinstance(term, tuple) and len(term) == 2 else (None, None)
        is_number = isinstance(weight, Real) or isinstance(weight, Tensor) and weight.dim() == 0
        if not (is_number and isinstance(value, Tensor)):
            raise InputError(f"The term {name!r} must be (weight, value): a number and a tensor.")
        if value.shape != (runs,):
            raise InputError(
                f"The term {name!r} must have one value for each run, shape ({runs},), not "
                f"{tuple(value.shape)}. {PER_RUN}"
            )
    return terms


def check_independence(terms: Terms, leaves: Sequence[Tensor]) -> None:
    """A term of the right shape may still hold a mean over the runs. Its gradient shows that."""

    def mixes(values: list[Tensor]) -> bool:
        first = torch.stack(values)[:, 0].sum()
        gradients = torch.autograd.grad(first, leaves, retain_graph=True, materialize_grads=True)
        return any((gradient[1:].abs() > 0).any() for gradient in gradients)

    values = {name: value for name, (_, value) in terms.items() if value.requires_grad}
    if values and mixes(list(values.values())):
        name = next(name for name, value in values.items() if mixes([value]))
        raise InputError(f"One run's value of the term {name!r} depends on other runs. {PER_RUN}")
