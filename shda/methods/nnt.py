"""NNt: a small network on the labelled target rows."""

from dataclasses import dataclass

from torch import Tensor

from shda.core.problem import Problem
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer, leaky
from shda.training.losses import cross_entropy
from shda.training.network import Batch, Network, Pass


@dataclass(eq=False, repr=False, kw_only=True)
class NNt(NeuralEstimator):
    """One leaky hidden layer and a softmax, fitted to the labelled target rows alone.

    Minimises their mean cross-entropy + τ·½‖weights‖²: Eq. (1) of Yao et al., arXiv 2502.13573.

    Parameters
    ----------
    width : int
        Hidden units.
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates.

    See ``NeuralEstimator`` for the seed, device, precision and records.
    """

    width: int = 256
    tau: float = 0.001
    learning_rate: float = 0.01
    steps: int = 100

    uses_source = False
    uses_unlabelled = False
    max_rows = 2_000_000

    def _layers(self, problem: Problem) -> dict[str, Layer]:
        return {
            "target": Layer(problem.X.shape[1], self.width, rows=problem.X),
            "classifier": Layer(self.width, problem.n_classes),
        }

    def _target_scores(self, network: Network) -> Tensor:
        return network.scores("classifier", leaky(network.first("target")))

    def _forward(self, network: Network, batch: Batch, step: Tensor) -> Pass:
        hidden = leaky(network.first("target"))
        scores = network.scores("classifier", hidden)
        return Pass({"L_l": cross_entropy(scores, batch.labelled)}, scores, hidden)

    def _loss_weights(self) -> dict[str, float]:
        return {"L_l": 1}
