"""OpenPrototypes: universal adaptation by neighbours and class means, without a network."""

from typing import ClassVar

import numpy as np

from shda.core.arrays import row_blocks, sample_rows, unit_rows
from shda.core.problem import Shared
from shda.errors import InputError
from shda.universal.base import Decision, UniversalEstimator
from shda.universal.open_prototypes.constants import Constants
from shda.universal.open_prototypes.graph import Graph
from shda.universal.open_prototypes.overlap import OverlapRule, alignment
from shda.universal.open_prototypes.prototypes import PrototypeRule
from shda.universal.open_prototypes.space import Sphere, principal_axes

GRAPH_ROWS = 20_000
LEAST_NEIGHBOURS = 5
ROWS_PER_BLOCK = 4096


class OpenPrototypes(UniversalEstimator):
    """Judges a row by the source rows around it or, if the domains lie apart, by the class means.

    Rows are scaled to length 1, centred between the domains, and reduced by PCA. A graph joins
    each to its nearest, weighted by the cosine to the *overlap_power* or the *prototype_power*.
    Names in italics are fields of :class:`~shda.universal.open_prototypes.constants.Constants`.

    **Overlap.** Both domains form one graph if neighbours from different domains differ by less
    than *segregation* in their share of source neighbours, as they are or without an offset.

    1. "Is a source row" is smoothed over the graph, as far as *reach*. A row's score is that
       density, divided by its distance d to the nearest source row.
    2. The nearest source rows vote on its class, with weight d ** −*vote_power*.
    3. Held-out source rows show how known rows score. If a cut rejects a share r of the target
       and f of those, the threshold maximises r − f − *false_alarm_cost* · f². It never passes
       *ceiling* times their median.

    **Prototypes.** Otherwise:

    1. Rows are whitened by N + mean(diag N) · I + *shift_weight* · s sᵀ. N is the source's scatter
       within its K classes, plus min(K · *total_weight*, 1) times both domains' second moments.
       The shift s is the difference of the domains' means. If the target seems to have fewer than
       *many_classes*, s leads from the class means to the half of its rows that match them best.
    2. Let c be a source row's cosine with the rest of its class, or *least_cosine* if that is more.
       A class's prototype points along its rows' sum, with weights c ** −*rare_power*. Its length
       is the class's mean c, relative to the others', to the power −*loose_power*.
    3. Target rows are smoothed over their graph. A row's class is the prototype with which it has
       the largest product, and its score is that product, smoothed again.
    4. Known rows score k: the scores' 95th percentile, or a source row's mean cosine with its
       class if that is more. In a wrong class they score the mean second-largest product. As the
       share of scores below *doubt* · k grows to *evidence*, the threshold moves from *cautious*
       to *bold*, as shares of the way from that level up to k. It never passes the *source_loss*
       quantile of the source rows' cosines, so weak features reject little.

    It has no random outcome. Of a domain above 20,000 rows, a fixed sample forms the graph, and
    beyond 8,192 rows the search for neighbours is approximate.

    Parameters
    ----------
    neighbours : int or None
        By default *overlap_neighbours*, or for prototypes *neighbour_share* · √rows and at least 5.
    smoothing : float
        The neighbours' share in each round of smoothing rows and scores, below 1.
    components : int
        Dimensions kept by PCA, or twice the number of classes if that is more.

    Attributes
    ----------
    rule_ : {"overlap", "prototypes"}
    threshold_ : float
        A row is unknown if its score is below this.
    """

    neighbours: int | None = None
    smoothing: float = 0.9
    components: int = 128

    constants: ClassVar[Constants] = Constants()

    def _fit(
        self, X: np.ndarray, X_source: np.ndarray, y_source: np.ndarray, shared: Shared
    ) -> Decision:
        if self.smoothing >= 1:
            raise InputError(f"smoothing must be below 1, not {self.smoothing!r}.")
        constants, sample = self.constants, sample_rows(X, GRAPH_ROWS)
        self._sphere = Sphere(sample, X_source, y_source, constants.narrow_width)
        target, source = self._sphere(sample), self._sphere(X_source)
        self._centre = (target.mean(axis=0) + source.mean(axis=0)) / 2
        both = unit_rows(np.vstack([target, source]) - self._centre)
        self._axes = principal_axes(both, max(self.components, 2 * len(self.classes_)))
        target, source = np.split(unit_rows(both @ self._axes), [len(target)])

        self._rule: OverlapRule | PrototypeRule
        align = alignment(target, source, constants.segregation)
        self._align = align or unit_rows
        if align:
            firsts = np.unique(y_source, return_index=True)[1]
            kept = np.union1d(sample_rows(np.arange(len(source)), GRAPH_ROWS), firsts)
            rows = align(np.vstack([target, source[kept]]))
            count = self.neighbours or constants.overlap_neighbours
            graph = Graph(rows, count, constants.overlap_power)
            self.rule_, self._rule = "overlap", OverlapRule(graph, y_source[kept], constants)
        else:
            by_size = round(constants.neighbour_share * len(target) ** 0.5)
            count = self.neighbours or max(by_size, LEAST_NEIGHBOURS)
            rule = PrototypeRule(target, source, y_source, count, self.smoothing, constants)
            self.rule_, self._rule = "prototypes", rule
        self.threshold_ = self._rule.threshold
        return self._decision(*self._rule.fitted) if len(target) == len(X) else self._decide(X)

    def _decide(self, X: np.ndarray) -> Decision:
        blocks = [
            self._rule.judge(self._align((self._sphere(block) - self._centre) @ self._axes))
            for block in row_blocks(X, ROWS_PER_BLOCK)
        ]
        return self._decision(*map(np.concatenate, zip(*blocks, strict=True)))

    def _decision(self, codes: np.ndarray, scores: np.ndarray) -> Decision:
        return Decision(codes, scores, scores >= self.threshold_)
