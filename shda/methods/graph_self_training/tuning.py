"""The numbers of GraphSelfTraining that were chosen by experiment."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """One value for all data. ``python -m benchmarks.labelling ablation`` tests them."""

    common_columns: float = 0.3
    """In skewed data, columns with more than this share of the mean power are turned down."""
    coarse_width: int = 32
    """Half of the edges are found in this many leading components."""
    edge_decay: float = 3
    """A node's longest edge has the weight exp(-edge_decay)."""
    kernel_gamma: float = 0.25
    """Narrow tables get the features of a Gaussian kernel with this, over the total variance."""
    damping: float = 0.04
    """The share of a label's mass that is lost on the way to a typical node."""
    ridge: float = 0.5
    """The penalty of the regression on the labelled nodes."""
    shrinkage: float = 0.005
    """The share of the total variance that the discriminant adds to every direction."""
    graph_weight: float = 0.05
    """Divided by the share of cut edges, the weight of the graph beside the discriminant."""
    least_cut: float = 0.01
    """Added to the share of cut edges, which bounds the graph's weight."""
    ridge_weight: float = 0.15
    """The weight of the regression beside the discriminant."""
    sharpness: float = 2.5
    """Turns standardised scores into logits."""
    size_noise: float = 0.1
    """The variance of the logarithms of class sizes that is mere error, at one label per class."""
    size_stretch: float = 1.5
    """The power to which clearly different class sizes are raised."""
    pull: float = 0.7
    """How far class sizes move towards their estimate, from 0 to 1."""
