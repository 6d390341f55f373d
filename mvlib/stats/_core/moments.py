"""The mean, the scatter matrix and the factor of a table, without copying it."""

import math

import numpy as np
from scipy.linalg import lapack

from mvlib.errors import DataError
from mvlib.stats._core.factor import Factor, cholesky, from_root
from mvlib.stats._core.rows import WIDE, Rows
from mvlib.typing import Floats, Mask

EPSILON = float(np.finfo(float).eps)
FEW_CELLS = 20_000


def mean_and_scatter(rows: Rows, weights: Floats | None) -> tuple[Floats, Floats] | None:
    """The mean and the sum of outer products about it, in one pass. None if some cell is not finite."""
    n, p = rows.shape
    used = None if weights is None else np.flatnonzero(weights)
    if (count := n if used is None else len(used)) < 2:
        found = "No complete row was" if count == 0 else "Only 1 complete row was"
        raise DataError(f"{found} found; a covariance needs more. Add rows, or leave out columns with many gaps.")
    if weights is None and n * p <= FEW_CELLS:
        return _in_two_passes(rows.array())
    some = np.arange(0, count, 1 + count // 64)
    some = some if used is None else used[some]
    sample, shares = rows.take(some).array(), np.ones(len(some)) if weights is None else weights[some]
    first = sample[shares.argmax()]
    total = n if weights is None else weights.sum()
    with np.errstate(invalid="ignore", over="ignore"):
        origin = first + shares @ (sample - first) / shares.sum()  # exact for a constant column
        whole = weights is None and p >= WIDE and rows.needs_no_centring(origin, sample.std(axis=0))
        origin = np.zeros(p) if whole else origin
        for attempt in range(3):
            if not np.isfinite(origin).all():
                return None
            sums, scatter = np.zeros(p), np.zeros((p, p))
            for place, block in [(slice(n), rows.source.T)] if whole and not attempt else rows.offsets(origin):
                weighted = block if weights is None else block * weights[place]
                sums += weighted @ np.ones(block.shape[1])
                scatter += weighted @ block.T
            shift = sums / total
            origin = origin + shift
            scatter -= shift * sums[:, None]
            if (total * shift**2 <= 16 * scatter.diagonal()).all():  # otherwise a poor origin lost digits, so repeat
                break
    return (origin, (scatter + scatter.T) / 2) if np.isfinite(scatter).all() else None


def _in_two_passes(values: Floats) -> tuple[Floats, Floats] | None:
    """For a small table, on which the calls cost more than the arithmetic."""
    with np.errstate(invalid="ignore", over="ignore"):
        offsets = np.subtract(values.T, values[0, :, None], order="C")  # exact for a constant column
        shift = offsets.sum(axis=1) / len(values)
        offsets -= shift[:, None]
        scatter = offsets @ offsets.T
        return (values[0] + shift, scatter) if math.isfinite(scatter.trace()) else None


def factorise(
    rows: Rows, weights: Floats | None, mean: Floats, cov: Floats, divisor: float, least_share: float
) -> Factor:
    """By Cholesky's method, or by QR if the other columns leave less than `least_share` of some column's variance."""
    varies = np.sqrt(np.maximum(cov.diagonal(), 0)) > 2 * EPSILON * np.abs(mean)
    return _by_cholesky(cov, varies, least_share) or _by_qr(rows, weights, mean, cov, varies, divisor)


def _by_cholesky(cov: Floats, varies: Mask, least_share: float) -> Factor | None:
    """Cholesky of the columns that vary, if they are well conditioned."""
    if varies.all():
        return cholesky(cov, least_share)
    basis = np.flatnonzero(varies)
    if len(basis) == 0 or not (factor := cholesky(cov[np.ix_(basis, basis)], least_share)):
        return None
    matrix = np.zeros((len(basis), len(cov)))
    matrix[:, basis] = factor.matrix
    return Factor(matrix, basis)


def _by_qr(rows: Rows, weights: Floats | None, mean: Floats, cov: Floats, varies: Mask, divisor: float) -> Factor:
    """For nearly dependent columns. QR of the rows keeps the digits that squaring them loses."""
    std = np.sqrt(np.where(varies, cov.diagonal(), 0))
    scale = np.divide(1, std, out=np.zeros(len(std)), where=varies)
    root = np.zeros((0, len(std)))
    for place, block in rows.offsets(mean):
        block *= 1 if weights is None else np.sqrt(weights[place])
        stacked = np.hstack([root.T, block * (scale / np.sqrt(divisor))[:, None]]).T
        packed = lapack.dgeqrt(min(8, *stacked.shape), stacked, overwrite_a=True)[0]
        root = np.triu(packed[: len(std)])
    return from_root(root, std, 1e-11 + 32 * EPSILON * np.abs(mean) * scale)
