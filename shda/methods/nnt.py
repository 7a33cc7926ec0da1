"""NNt: a small network on the labelled target rows."""

from shda.core.problem import Problem
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer, leaky
from shda.training.losses import cross_entropy
from shda.training.network import Batch, Network, Output, Terms


class NNt(NeuralEstimator):
    """One leaky hidden layer and a softmax, fitted to the labelled target rows alone.

    Minimises their mean cross-entropy + τ·½‖weights‖²: Eq. (1) of Yao et al., arXiv 2502.13573.

    See ``NeuralEstimator`` for the seed, device, precision and records.

    Parameters
    ----------
    width : int
        Hidden units.
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates.
    """

    width: int = 256
    tau: float = 0.001
    learning_rate: float = 0.01
    steps: int = 100

    uses_source = False
    labelled_only = True
    max_rows = 2_000_000

    def layers(self, problem: Problem) -> dict[str, Layer]:
        return {
            "target": Layer(problem.X.shape[1], self.width),
            "classifier": Layer(self.width, problem.n_classes),
        }

    def forward(self, network: Network, domain: str) -> Output:
        hidden = leaky(network.first(domain))
        return Output(hidden, network.scores("classifier", hidden))

    def losses(self, network: Network, batch: Batch, source: Output, target: Output) -> Terms:
        return {"L_l": (1, cross_entropy(target.scores, batch.labelled))}
