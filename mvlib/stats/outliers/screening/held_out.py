"""A fit for later rows, when the rows of a baseline follow one another in time.

Neighbours then resemble each other, so the baseline's own distances understate those of later rows. It also holds
fewer independent rows than it has, so its skew and the spread of its slow movements are less certain.
"""

from dataclasses import replace

import numpy as np

from mvlib.stats.covariance.student import row_weights
from mvlib.stats.outliers.screening.cluster import Cluster, fit_cluster
from mvlib.stats.outliers.screening.tail import fit_tail
from mvlib.stats.time_order import persistence
from mvlib.typing import Floats, Mask

BLOCKS = 5
FEWEST = 30
SLOW = 80  # the variance in a direction with autocorrelation ρ is widened by SLOW·ρ/((1 − ρ)·n) times itself


def for_later_rows(cluster: Cluster, x: Floats, as_is: Mask) -> Cluster:
    """`x` holds the cluster's rows in time order. If they are independent, its own fit serves."""
    n = len(x)
    if n < FEWEST or (rho := persistence(x).clip(0, 0.999)).max() < max(0.15, 3.5 / np.sqrt(n)):
        return cluster
    skew, independent = np.abs(cluster.straightening.skew), n * (1 - rho**3) / (1 + rho**3)
    if (by_chance := (skew > 0) & (skew < 3.5 / np.sqrt(independent))).any():
        cluster = fit_cluster(x, as_is | by_chance)
    d2, observed, offsets = cluster.student.distances(cluster.z(x), np.zeros(n, bool))
    offsets, observed, weights = offsets[observed > 0], observed[observed > 0], row_weights(d2, observed)[observed > 0]
    ridge = np.linalg.inv(cluster.student.precision) - (offsets.T * weights) @ offsets / weights.sum()
    ridge = np.diag(np.maximum(ridge.diagonal(), 1e-4))

    held_out = np.empty(len(offsets))
    for block in np.array_split(np.arange(len(offsets)), BLOCKS):
        mean, whitener = _fit(np.delete(offsets, block, axis=0), np.delete(weights, block), ridge)
        held_out[block] = np.square((offsets[block] - mean) @ whitener.T).sum(axis=1)
    tail, scale = fit_tail(held_out + cluster.rounding_d2 * observed, observed, len(cluster.active), cluster.tail.p)
    whitener = _fit(offsets, weights, ridge)[1]
    return replace(cluster, student=replace(cluster.student, precision=whitener.T @ whitener), scale=scale, tail=tail)


def _fit(offsets: Floats, weights: Floats, ridge: Floats) -> tuple[Floats, Floats]:
    """The weighted mean, and the whitening matrix of the scatter with its slow directions widened."""
    shares = weights / weights.sum()
    scaled = (offsets - (mean := shares @ offsets)) * np.sqrt(shares)[:, None]
    whitener = np.linalg.inv(np.linalg.cholesky(scaled.T @ scaled + ridge))
    lagged = whitener @ (scaled[1:].T @ scaled[:-1]) @ whitener.T
    rho, directions = np.linalg.eigh((lagged + lagged.T) / 2)
    rho = rho.clip(0, 0.999)
    return mean, directions.T @ whitener / np.sqrt(1 + SLOW * rho / (1 - rho) / len(offsets))[:, None]
