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

FEWEST_ROWS = 30
BY_CHANCE = 3.5  # over the root of the number of independent rows
LEAST_PERSISTENCE = 0.15  # a lag-one autocorrelation below this, or within the reach of chance, is ignored
MOST_PERSISTENCE = 0.999
BLOCKS = 5
SLOW = 80  # the variance in a direction with autocorrelation ρ is widened by SLOW·ρ/((1 − ρ)·n) times itself
LEAST_RIDGE = 1e-4


def for_later_rows(cluster: Cluster, x: Floats, as_is: Mask, derived: Mask) -> Cluster:
    """`x` holds the cluster's rows in time order. If they are independent, its own fit serves."""
    n = len(x)
    if n < FEWEST_ROWS:
        return cluster
    x = cluster.fences.sound(x)
    rho = persistence(x).clip(0, MOST_PERSISTENCE)
    if rho.max() < max(LEAST_PERSISTENCE, BY_CHANCE / np.sqrt(n)):
        return cluster

    skew = np.abs(cluster.straightening.skew)
    independent_rows = n * (1 - rho**3) / (1 + rho**3)
    skewed_by_chance = (skew > 0) & (skew < BY_CHANCE / np.sqrt(independent_rows))
    if skewed_by_chance.any():
        cluster = fit_cluster(x, cluster.fences, as_is | skewed_by_chance, derived)
    return _with_held_out_tail(cluster, x)


def _with_held_out_tail(cluster: Cluster, x: Floats) -> Cluster:
    z = cluster.z(x)
    z = z[~np.isnan(z).all(axis=1)]
    d2, observed, offsets = cluster.student.distances(z, np.zeros(len(z), bool))
    weights = row_weights(d2, observed)
    added = np.linalg.inv(cluster.student.precision) - (offsets.T * weights) @ offsets / weights.sum()
    ridge = np.diag(np.maximum(added.diagonal(), LEAST_RIDGE))

    held_out = np.empty(len(offsets))
    for block in np.array_split(np.arange(len(offsets)), BLOCKS):
        mean, whitener = _fit(np.delete(offsets, block, axis=0), np.delete(weights, block), ridge)
        held_out[block] = np.square((offsets[block] - mean) @ whitener.T).sum(axis=1)
    tail, scale = fit_tail(held_out + cluster.rounding_d2 * observed, observed, len(cluster.active), cluster.tail.p)
    whitener = _fit(offsets, weights, ridge)[1]
    student = replace(cluster.student, precision=whitener.T @ whitener)
    return replace(cluster, student=student, scale=scale, tail=tail)


def _fit(offsets: Floats, weights: Floats, ridge: Floats) -> tuple[Floats, Floats]:
    """The weighted mean, and the whitening matrix of the scatter with its slow directions widened."""
    shares = weights / weights.sum()
    mean = shares @ offsets
    scaled = (offsets - mean) * np.sqrt(shares)[:, None]
    whitener = np.linalg.inv(np.linalg.cholesky(scaled.T @ scaled + ridge))
    lagged = whitener @ (scaled[1:].T @ scaled[:-1]) @ whitener.T
    rho, directions = np.linalg.eigh((lagged + lagged.T) / 2)
    rho = rho.clip(0, MOST_PERSISTENCE)
    widening = 1 + SLOW * rho / (1 - rho) / len(offsets)
    return mean, directions.T @ whitener / np.sqrt(widening)[:, None]
