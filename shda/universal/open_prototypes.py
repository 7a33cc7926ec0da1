"""OpenPrototypes: class prototypes, a neighbour graph, and a threshold that can stand down."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.kernel_approximation import RBFSampler
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_range_finder

from shda.core.arrays import unit_rows
from shda.errors import InputError
from shda.universal.base import Decision, UniversalEstimator

GRAPH_ROWS = 20_000
ROWS_PER_BLOCK = 4096
NARROW_WIDTH = 16
SMOOTHING_STEPS = 10
SHIFT_WEIGHT = 10
MANY_CLASSES = 8
OWN_WEIGHT = 1e-3


@dataclass(eq=False, repr=False, kw_only=True)
class OpenPrototypes(UniversalEstimator):
    """Compares each target row, averaged with its neighbours, with the source's class means.

    1. Rows are scaled to length 1, centred between the domains, and reduced by PCA.
    2. Directions that do not tell classes apart are shrunk: those in which a source class
       varies, those in which neighbouring target rows differ, and the shift between the domains.
    3. Target rows are smoothed over their neighbour graph. A row's known-ness score is its
       cosine with the nearest class mean, and ``rejection_threshold`` cuts the scores.
    4. Steps 2 and 3 are repeated, with the shift estimated from the accepted rows alone.

    It trains no network and has no random outcome. Of a target above 20,000 rows, a fixed sample
    forms the graph, and the others are predicted as new rows are.

    Parameters
    ----------
    neighbours : int
    smoothing : float
        The neighbours' share in each round of smoothing, below 1.
    components : int
        Dimensions kept by PCA, or twice the number of classes if that is more.

    Attributes
    ----------
    threshold_ : float
        A row is unknown if its score is below this.
    chance_ : float
        The mean score of rows that point in arbitrary directions.
    """

    neighbours: int = 10
    smoothing: float = 0.9
    components: int = 128

    def _fit(self, X: np.ndarray, X_source: np.ndarray, y_source: np.ndarray) -> Decision:
        if self.smoothing >= 1:
            raise InputError(f"smoothing must be below 1, not {self.smoothing!r}.")
        rng = np.random.default_rng(0)
        sample = X if len(X) <= GRAPH_ROWS else X[rng.choice(len(X), GRAPH_ROWS, replace=False)]
        self._sphere = Sphere(sample, X_source, y_source)
        target, source = self._sphere(sample), self._sphere(X_source)
        centre = (target.mean(axis=0) + source.mean(axis=0)) / 2
        both = unit_rows(np.vstack([target, source]) - centre)
        basis = _principal_axes(both, max(self.components, 2 * len(self.classes_)))
        target, source = np.split(both @ basis, [len(target)])

        means = _class_means(source, y_source)
        local = target - _row_shares(self._graph(unit_rows(target))) @ target
        noise = _second_moment(source - means[y_source]) + _second_moment(local)
        noise += max(noise.diagonal().mean(), 1e-6) * np.eye(len(noise))

        codes = (target @ unit_rows(means).T).argmax(axis=1)
        # Among few classes, an unknown one could pass for the shift, so the first round has none.
        effective_classes = len(codes) ** 2 / np.square(np.bincount(codes)).sum()
        accepted = np.full(len(codes), effective_classes >= MANY_CLASSES)
        gap = np.square(target.mean(axis=0) - source.mean(axis=0)).sum()
        far_apart = gap > np.square(means - source.mean(axis=0)).sum(axis=1).mean()
        for _ in range(2):
            shift = (target - means[codes])[accepted].sum(axis=0) / max(accepted.sum(), 1)
            whitener = _whitener(noise + SHIFT_WEIGHT * np.outer(shift, shift))
            codes, _scores, accepted = self._fit_prototypes(target, source, y_source, whitener, rng)
            # A shift that is longer than the classes' own spread can hide every known row.
            accepted |= far_apart and accepted.mean() < 0.05
        self._centre, self._projection = centre, basis @ whitener
        return self._decide(X)

    def _fit_prototypes(
        self,
        target: np.ndarray,
        source: np.ndarray,
        y_source: np.ndarray,
        whitener: np.ndarray,
        rng: np.random.Generator,
    ) -> Decision:
        self._prototypes = unit_rows(_class_means(unit_rows(source @ whitener), y_source))
        self._rows = self._smoothed = unit_rows(target @ whitener)
        graph = self._graph(self._rows)
        shares = _row_shares(graph + graph.T)
        for _ in range(SMOOTHING_STEPS):
            self._smoothed = self._blend(self._rows, shares)
        signs = rng.choice(np.array([-1, 1], dtype=np.float32), self._smoothed.shape)
        # With very few classes or dimensions, changing signs leaves some rows on a prototype.
        self.chance_ = min(float(self._cosines(signs * self._smoothed).max(axis=1).mean()), 0.5)
        cosines = self._cosines(self._smoothed)
        self.threshold_ = rejection_threshold(cosines.max(axis=1), self.chance_)
        return self._decision(cosines)

    def _decide(self, X: np.ndarray) -> Decision:
        index = NearestNeighbors(algorithm="brute").fit(self._rows)
        blocks = []
        for block in np.split(X, range(ROWS_PER_BLOCK, len(X), ROWS_PER_BLOCK)):
            rows = unit_rows((self._sphere(block) - self._centre) @ self._projection)
            count = min(self.neighbours, len(self._rows))
            weights = _affinity(index.kneighbors_graph(rows, count, mode="distance"))
            shares = weights / (OWN_WEIGHT + weights.sum(axis=1))[:, None]
            blocks.append(self._decision(self._cosines(self._blend(rows, shares))))
        return Decision(*map(np.concatenate, zip(*blocks, strict=True)))

    def _graph(self, rows: np.ndarray) -> sparse.csr_array:
        """Each row's affinity to its nearest others. One that is near none keeps to itself."""
        own = OWN_WEIGHT * sparse.eye_array(len(rows), dtype=np.float32, format="csr")
        if len(rows) == 1:
            return own
        index = NearestNeighbors(n_neighbors=min(self.neighbours, len(rows) - 1), algorithm="brute")
        return own + _affinity(index.fit(rows).kneighbors_graph(mode="distance"))

    def _blend(self, rows: np.ndarray, shares: sparse.sparray) -> np.ndarray:
        return (1 - self.smoothing) * rows + self.smoothing * (shares @ self._smoothed)

    def _cosines(self, rows: np.ndarray) -> np.ndarray:
        return unit_rows(rows) @ self._prototypes.T

    def _decision(self, cosines: np.ndarray) -> Decision:
        scores = cosines.max(axis=1)
        return Decision(cosines.argmax(axis=1), scores, scores >= self.threshold_)


class Sphere:
    """Maps rows to length 1, so that a cosine measures how alike two of them are.

    Features that are never negative, such as counts and ReLU outputs, are square-rooted first.
    With few features an angle says too little, so those go through a Gaussian kernel's map.
    """

    def __init__(self, X: np.ndarray, X_source: np.ndarray, y_source: np.ndarray) -> None:
        width = X.shape[1]
        self.root = min(X.min(), X_source.min()) >= 0
        self.kernel = None
        if width <= NARROW_WIDTH:
            source = X_source.astype(np.float64)
            within = (source - _class_means(source, y_source)[y_source]).std(axis=0)
            spread = np.hypot(within, 0.1 * np.vstack([X, source]).std(axis=0))
            self.spread = np.where(spread > 0, spread, 1)
            self.kernel = RBFSampler(gamma=1 / (8 * width), n_components=512, random_state=0).fit(X)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if self.kernel is not None:
            return unit_rows(self.kernel.transform(X / self.spread))
        return unit_rows(np.copysign(np.sqrt(np.abs(X)), X) if self.root else X)


def rejection_threshold(scores: np.ndarray, chance: float) -> float:
    """Cut the scores between their two groups, as far as there is evidence of unknown classes.

    Otsu's cut splits any scores, even if all rows are known. So the threshold moves from the
    chance level to that cut only as the share of rows near chance grows from 5% to 20%.
    """
    low, high = otsu_means(scores)
    # If even the upper group is nearer to chance than to a perfect match, it is not known.
    known = max(high, (1 + chance) / 2)
    near_chance = float(np.mean(scores < chance + (known - chance) / 4))
    # Where known rows match almost perfectly, even a single unknown row stands out.
    cautious = float(np.clip(1 - 4 * (1 - known), chance, (chance + known) / 2))
    return float(np.interp(near_chance, [0.05, 0.2], [cautious, max(cautious, (low + known) / 2)]))


def otsu_means(scores: np.ndarray) -> tuple[float, float]:
    """The means of the lower and the upper group, under the cut that best separates them."""
    ordered = np.sort(scores).astype(np.float64)
    if len(ordered) == 1:
        return float(ordered[0]), float(ordered[0])
    below, sums = np.arange(1, len(ordered)), ordered.cumsum()
    low, high = sums[:-1] / below, (sums[-1] - sums[:-1]) / below[::-1]
    best = np.argmax(below * below[::-1] * (high - low) ** 2)
    return float(low[best]), float(high[best])


def _principal_axes(X: np.ndarray, count: int) -> np.ndarray:
    if X.shape[1] <= count:
        return np.eye(X.shape[1], dtype=np.float32)
    return randomized_range_finder(X.T, size=count, n_iter=1, random_state=0)


def _class_means(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    shares = (1 / np.bincount(y)[y]).astype(X.dtype)
    return sparse.csr_array((shares, (y, np.arange(len(y))))) @ X


def _second_moment(X: np.ndarray) -> np.ndarray:
    return (X.T @ X).astype(np.float64) / len(X)


def _whitener(covariance: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(covariance)
    return (axes / np.sqrt(variances)).astype(np.float32)


def _affinity(distances: sparse.csr_matrix) -> sparse.csr_array:
    """Cubed cosines, so that a class smaller than the neighbourhood is not smoothed away."""
    graph = sparse.csr_array(distances, dtype=np.float32)
    graph.data = np.maximum(1 - graph.data**2 / 2, 0) ** 3
    return graph


def _row_shares(graph: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(graph / graph.sum(axis=1)[:, None])
