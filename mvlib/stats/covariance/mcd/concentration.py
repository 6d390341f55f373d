"""The concentration step, for many subsets at once.

A row is a column a = [1, y]. With M the mean of aaᵀ over a subset, det M is the determinant of the subset's
covariance and aᵀM⁻¹a = 1 + D², so no step needs a mean. Covariances here have divisor h.
"""

import numpy as np
from scipy.linalg import lapack

from mvlib.typing import Floats, Mask

RIDGE = 1e-13  # keeps a singular subset invertible; it then draws in the other rows on its plane
NARROW = 24  # the most columns for which precomputing the pairwise products is quicker


class AugmentedRows:
    """Augmented rows. Subsets are the rows of a boolean matrix."""

    def __init__(self, augmented: Floats) -> None:
        self.augmented = augmented
        self.p, self.n = len(augmented) - 1, augmented.shape[1]
        self.narrow = self.p <= NARROW
        if self.narrow:
            self._pairs = i, j = np.triu_indices(self.p + 1)
            self._products = augmented[i] * augmented[j]
            self._twice = np.where(i == j, 1.0, 2.0)[:, None]
            self._square = np.empty((self.p + 1, self.p + 1), dtype=np.intp)
            self._square[i, j] = self._square[j, i] = np.arange(len(i))

    def measure(self, subsets: Mask, h: int) -> tuple[Floats, Floats]:
        """The log determinant of each subset of `h` rows, and every row's D² from it."""
        if self.narrow and len(subsets) > 2:
            log_dets, inverses = _sweep((self._products @ subsets.T.astype(float) / h)[self._square])
            weights = inverses[self._pairs] * self._twice
            weights[0] -= 1
            return log_dets, weights.T @ self._products
        log_dets, d2 = np.empty(len(subsets)), np.empty(subsets.shape)
        for k, subset in enumerate(subsets):
            log_dets[k], root = inverse_root(self.moments(subset))
            d2[k] = squared_norms(root @ self.augmented)
        return log_dets, d2

    def moments(self, subset: Mask) -> Floats:
        chosen = self.augmented.compress(subset, axis=1)
        return chosen @ chosen.T / chosen.shape[1]


def smallest(values: Floats, h: int) -> Mask:
    """Exactly `h` of the smallest entries along the last axis. Of tied ones, the first."""
    edge = np.partition(values, h - 1)[..., h - 1 : h]
    chosen = values <= edge
    if np.count_nonzero(chosen) * values.shape[-1] > h * values.size:
        tied = values == edge
        room = h - np.count_nonzero(chosen & ~tied, axis=-1, keepdims=True)
        chosen &= ~tied | (tied.cumsum(axis=-1) <= room)
    return chosen


def inverse_root(moments: Floats) -> tuple[float, Floats]:
    """log det M, and the matrix W with ‖Wa‖² = D²."""
    ridge = RIDGE
    while True:
        lower, failed = lapack.dpotrf(moments + np.diag(ridge * (1 + moments.diagonal())), lower=True)
        if not failed:
            return 2 * float(np.log(lower.diagonal()).sum()), lapack.dtrtri(lower, lower=True)[0][1:]
        ridge *= 100


def squared_norms(columns: Floats) -> Floats:
    return np.einsum("ij,ij->j", columns, columns)


def _sweep(stack: Floats) -> tuple[Floats, Floats]:
    """Log determinants and inverses of matrices stacked on the last axis, by Gauss–Jordan elimination in place."""
    at = np.arange(len(stack))
    stack[at, at] += RIDGE * (1 + stack[at, at])
    pivots = np.empty(stack.shape[1:])
    for j in range(len(stack)):
        pivot = np.maximum(stack[j, j], RIDGE, out=pivots[j])
        column = stack[j] / pivot
        stack -= stack[j, :, None] * column
        column[j] = -1 / pivot
        stack[j] = stack[:, j] = column
    return np.asarray(np.log(pivots).sum(axis=0)), -stack
