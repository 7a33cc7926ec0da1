"""HoCN: one projector for two domains that have the same features."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from shda.core.problem import Problem, Run, Shared
from shda.errors import InputError
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer, leaky, unit
from shda.training.losses import cross_entropy
from shda.training.network import Batch, Network, Pass


@dataclass(eq=False, repr=False, kw_only=True)
class HoCN(NeuralEstimator):
    """The homogeneous classification network, in which the source's class order matters.

    Minimises L_l + β·L_s + τ·½‖weights‖², the mean cross-entropies of the labelled target rows
    and of the source: Eq. (10) of Yao et al., arXiv 2502.13573. Without a source, or with
    β = 0, it learns from the labelled target rows alone.

    Parameters
    ----------
    width : int
        Width of the projection.
    beta : float
        Weight of the source's risk.
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates.

    See ``NeuralEstimator`` for the seed, device, precision and records.
    """

    width: int = 256
    beta: float = 0.01
    tau: float = 0.005
    learning_rate: float = 0.001
    steps: int = 200

    uses_unlabelled = False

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

    def _layers(self, problem: Problem) -> dict[str, Layer]:
        rows = np.vstack([problem.X, problem.X_source]) if len(problem.X_source) else problem.X
        return {
            "target": Layer(rows.shape[1], self.width, rows=rows),
            "classifier": Layer(self.width, problem.n_classes),
        }

    def _target_scores(self, network: Network) -> Tensor:
        return network.scores("classifier", unit(leaky(network.first("target"))))

    def _forward(self, network: Network, batch: Batch, step: Tensor) -> Pass:
        embeddings = unit(leaky(network.first("target")))
        scores = network.scores("classifier", embeddings)
        n = batch.labelled.shape[2]
        losses = {"L_l": cross_entropy(scores[..., :n], batch.labelled)}
        if batch.source.numel():
            losses["L_s"] = cross_entropy(scores[..., n:], batch.source)
        return Pass(losses, scores[..., :n], embeddings[:, :n], embeddings[:, n:])

    def _loss_weights(self) -> dict[str, float]:
        return {"L_l": 1, "L_s": self.beta}
