"""Loss terms, each giving one value per run.

Scores and memberships are (runs, classes, rows): with the rows last, a softmax over a few
classes vectorises. A membership holds each row's weight in each class, and 0 for padding.
Embeddings are (runs, rows, width).
"""

import torch
from torch import Tensor

PAPER_CLASSES = 10


def class_factor(n_classes: int) -> float:
    """Keeps a sum over classes from outweighing the mean cross-entropies.

    The papers set their weights for at most ten classes. With more, such a sum collapses the
    embedding.
    """
    return min(1, PAPER_CLASSES / n_classes)


def count(membership: Tensor) -> Tensor:
    return membership.sum(dim=(1, 2))


def cross_entropy(scores: Tensor, membership: Tensor) -> Tensor:
    """The mean cross-entropy of the rows that have a class."""
    return -(scores.log_softmax(dim=1) * membership).sum(dim=(1, 2)) / count(membership)


def hard_labels(scores: Tensor) -> Tensor:
    """The one-hot membership of each row's best class. It has no gradient."""
    return torch.zeros_like(scores).scatter_(1, scores.detach().max(dim=1, keepdim=True).indices, 1)


def averaging(membership: Tensor) -> Tensor:
    """Scale each class's weights to sum to 1, so that a product gives the class means."""
    return membership / membership.sum(dim=2, keepdim=True)


def with_marginal(membership: Tensor, rows: Tensor | None = None) -> Tensor:
    """Put a class 0 in front that holds ``rows``: by default, each row that has a class."""
    if rows is None:
        rows = membership.sum(dim=1, keepdim=True)
    return torch.cat([rows, membership], dim=1)


def squared_distance(left: Tensor, right: Tensor) -> Tensor:
    """Squared distances between two sets of means, summed over the classes."""
    return (left - right).square().sum(dim=(1, 2))
