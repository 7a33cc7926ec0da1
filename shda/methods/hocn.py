"""HoCN: one projector for two domains that have the same features."""

import numpy as np

from shda.core.problem import Problem, Run, Shared
from shda.errors import InputError
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer
from shda.training.losses import cross_entropy
from shda.training.network import Batch, Network, Output, Terms
from shda.training.projectors import project_once_and_classify


class HoCN(NeuralEstimator):
    """The homogeneous classification network, in which the source's class order matters.

    Minimises L_l + β·L_s + τ·½‖weights‖², the mean cross-entropies of the labelled target rows
    and of the source: Eq. (10) of Yao et al., arXiv 2502.13573. Without a source, or with
    β = 0, it learns from the labelled target rows alone.

    See ``NeuralEstimator`` for the seed, device, precision and records.

    Parameters
    ----------
    width : int
        Width of the projection.
    beta : float
        Weight of the source's risk.
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates.
    """

    width: int = 256
    beta: float = 0.01
    tau: float = 0.005
    learning_rate: float = 0.001
    steps: int = 200

    shares_features = True
    labelled_only = True
    masks_padding = True

    def _source(
        self, run: Run, classes: np.ndarray, width: int, shared: Shared
    ) -> tuple[np.ndarray, ...]:
        source = super()._source(run, classes, width, shared) if self.beta else ()
        if source and source[0].shape[1] != width:
            raise InputError(
                f"HoCN shares one projector, so the source needs the target's {width} features, "
                f"not {source[0].shape[1]}. STN takes different widths."
            )
        return source

    def _default_source(self, n_classes: int, target_width: int) -> tuple[np.ndarray, ...]:
        return ()

    def layers(self, problem: Problem) -> dict[str, Layer]:
        return {
            "shared": Layer(problem.X.shape[1], self.width),
            "classifier": Layer(self.width, problem.n_classes),
        }

    def forward(self, network: Network, domain: str) -> Output:
        return project_once_and_classify(network, domain)

    def losses(self, network: Network, batch: Batch, source: Output, target: Output) -> Terms:
        terms: Terms = {"L_l": (1, cross_entropy(target.scores, batch.labelled))}
        if batch.source.numel():
            terms["L_s"] = (self.beta, cross_entropy(source.scores, batch.source))
        return terms
