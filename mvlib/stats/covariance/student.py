"""Student's multivariate t, fitted by EM with missing cells (Little 1988).

A row with k observed cells has weight (ν + k)/(ν + D²), so a far row has little influence. Unlike the MCD, this fit
never fails on ties or on more columns than rows.
"""

from dataclasses import dataclass

import numpy as np

from mvlib import progress
from mvlib.stats._core import missing
from mvlib.typing import Floats, Ints, Mask

DEGREES_OF_FREEDOM = 4
LEAST_RIDGE = 0.001  # no relation among standardised columns is trusted to less than 3% of their spread
TOLERANCE = 0.002  # the mean relative change of the weights at which EM stops
MOST_STEPS = 40


@dataclass(frozen=True, eq=False)
class Student:
    location: Floats
    precision: Floats
    total_weight: float

    def distances(self, z: Floats, fitted: Mask) -> tuple[Floats, Ints, Floats]:
        """Each row's D² over its observed cells, their number, and its offsets with missing cells filled in.

        A `fitted` row is measured against the fit without it, so that it compares with a new row.
        """
        gaps = np.isnan(z)
        offsets, observed = np.where(gaps, 0, z - self.location), z.shape[1] - gaps.sum(axis=1)
        d2 = missing.fill_and_measure(offsets, list(missing.batches(gaps)), self.precision)
        share, leverage = self._influence(d2[fitted], observed[fitted])
        d2[fitted] /= (1 - share) * (1 - leverage)
        return d2, observed, offsets

    def without_each(self, z: Floats, fitted: Mask) -> tuple[Floats, Floats]:
        """For each row, the location and precision of the fit without it (Sherman–Morrison)."""
        d2, observed, offsets = self.distances(z, np.zeros(len(z), bool))
        share, leverage = (np.where(fitted, part, 0)[:, None] for part in self._influence(d2, observed))
        pull, rest = offsets @ self.precision, 1 - share
        precisions = self.precision + (share / rest / (1 - leverage) * pull)[:, :, None] * pull[:, None, :]
        return self.location - share / rest * offsets, precisions * rest[:, :, None]

    def _influence(self, d2: Floats, observed: Ints) -> tuple[Floats, Floats]:
        share = np.minimum(row_weights(d2, observed) / self.total_weight, 0.9)
        return share, np.minimum(share * d2 / (1 - share), 1 - 1e-6)


def fit_student(z: Floats, rounding: Floats) -> tuple[Student, Floats]:
    """The fit of standardised rows, and what it added to the diagonal: the `rounding` variances and a ridge."""
    (n, p), gaps = z.shape, np.isnan(z)
    batches, observed = list(missing.batches(gaps)), p - gaps.sum(axis=1)
    location, precision, weights = np.zeros(p), np.eye(p), np.zeros(n)
    for step in range(MOST_STEPS):
        progress.report(f"Fitting the covariance: step {step + 1}")
        offsets, spread, before = np.where(gaps, 0, z - location), np.zeros((p, p)), weights
        weights = row_weights(missing.fill_and_measure(offsets, batches, precision, spread), observed)
        shares = weights / weights.sum()
        if step == 0:
            added = rounding + (_ridge(offsets, shares) if n < 10 * p else LEAST_RIDGE)
        elif np.abs(weights / before - 1).mean() < TOLERANCE:
            break
        offsets -= (shift := shares @ offsets)
        location = location + shift
        precision = np.linalg.inv((offsets.T * shares) @ offsets + spread / n + np.diag(added))
    return Student(location, (precision + precision.T) / 2, float(weights.sum())), added


def row_weights(d2: Floats, observed: Ints) -> Floats:
    return (DEGREES_OF_FREEDOM + observed) / (DEGREES_OF_FREEDOM + d2)


def _ridge(offsets: Floats, shares: Floats) -> float:
    """With few rows to a column: the ridge under which each row is likeliest, given the other rows."""
    u, singular, _ = np.linalg.svd(offsets * np.sqrt(shares)[:, None], full_matrices=False)
    p, variances, ridges = offsets.shape[1], singular[:, None] ** 2, np.geomspace(LEAST_RIDGE, 1, 13)
    leverage = np.minimum(u**2 @ (variances / (variances + ridges)), 1 - 1e-12)
    d2 = leverage / (1 - leverage) / shares[:, None]
    log_det = np.log1p(variances / ridges).sum(axis=0) + p * np.log(ridges) + np.log1p(-leverage).mean(axis=0)
    return float(ridges[np.argmin(log_det + p * np.log(d2 + 1e-3 * np.median(d2, axis=0) + 1e-12).mean(axis=0))])
