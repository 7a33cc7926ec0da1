"""Principal components of a domain, dense or sparse."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator

from shda.data.domain import Domain
from shda.errors import InputError

EXACT_UP_TO = 3000
OVERSAMPLING = 0.25
POWER_ITERATIONS = 7


def reduce(domain: Domain, width: int) -> Domain:
    """Centre the features and keep their first ``width`` principal components.

    Sparse features never become dense. The result is exact if there are at most 3,000 rows or
    features. Beyond that it comes from seeded subspace iteration, since ARPACK, scikit-learn's
    solver for sparse input, is too slow for a thousand components.
    """
    if width > min(domain.X.shape):
        raise InputError(f"PCA to width {width} needs more than a {domain.X.shape} matrix.")
    X = _centred(domain.X)
    if min(X.shape) > EXACT_UP_TO:
        X = X @ _leading_subspace(X, width + max(20, int(OVERSAMPLING * width)))
    if X.shape[1] <= X.shape[0]:
        scores = X @ linalg.eigh(_gram(X))[1][:, ::-1][:, :width]
    else:
        values, vectors = linalg.eigh(_gram(X.T))
        scores = (vectors * np.sqrt(values.clip(min=0)))[:, ::-1][:, :width]
    scores = scores.astype(np.float32)
    # LAPACK's signs are arbitrary, so make each component's largest score positive.
    scores *= np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(width)])
    return Domain(scores, domain.y, domain.classes, domain.notes)


def _leading_subspace(X: LinearOperator | np.ndarray, size: int) -> np.ndarray:
    shape = (X.shape[1], min(size, *X.shape))
    basis = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    for _ in range(POWER_ITERATIONS):
        basis = linalg.lu(X.T @ (X @ basis), permute_l=True, overwrite_a=True)[0]
    return linalg.qr(basis, mode="economic", overwrite_a=True)[0]


def _gram(X: LinearOperator | np.ndarray) -> np.ndarray:
    """XᵀX, in blocks of columns so that an implicit X is never formed."""
    if isinstance(X, np.ndarray):
        return X.T @ X
    identity = np.eye(X.shape[1])
    return np.hstack([X.T @ (X @ identity[:, i : i + 256]) for i in range(0, X.shape[1], 256)])


def _centred(X: np.ndarray | sparse.sparray) -> np.ndarray | LinearOperator:
    if isinstance(X, np.ndarray):
        return X - X.mean(axis=0, dtype=np.float64)
    rows = sparse.csr_array(X, dtype=np.float32)
    columns = rows.T.tocsr()
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)

    def forward(V: np.ndarray) -> np.ndarray:
        return _by_tiles(rows, V) - mean @ V

    def backward(U: np.ndarray) -> np.ndarray:
        return _by_tiles(columns, U) - np.outer(mean, U.sum(axis=0))

    return LinearOperator(X.shape, forward, matmat=forward, rmatmat=backward, dtype=np.float32)


def _by_tiles(left: sparse.csr_array, right: np.ndarray) -> np.ndarray:
    """A sparse product in narrow tiles, which stay in the processor's cache."""
    return np.hstack([left @ right[:, i : i + 64] for i in range(0, right.shape[1], 64)])
