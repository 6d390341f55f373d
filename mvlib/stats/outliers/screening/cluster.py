"""The fit of one cluster of rows: its straightened columns, their t distribution, and the tail of its distances."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mvlib.errors import DataError
from mvlib.stats._core import Rows, finite, missing
from mvlib.stats._core.factor import from_cov
from mvlib.stats.covariance.student import Student, fit_student
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.contributions import Cells
from mvlib.stats.outliers.screening.straighten import Straightening, fit_straightening
from mvlib.stats.outliers.screening.tail import FittedTail, common_scale, fit_tail
from mvlib.typing import Floats, Ints, Mask

SUSPECT = 3  # a cell with a larger residual is not used to predict the others
MOST_SUSPECTS = 4


@dataclass(frozen=True, eq=False)
class Cluster:
    n: int
    straightening: Straightening
    active: Ints
    """The columns in the covariance."""
    student: Student
    rounding_d2: float
    """The D² per cell that rounding error would cause. It is added to every row's, so that none is zero."""
    scale: float
    tail: FittedTail

    def t2(self, x: Floats, fitted: Mask, null: FittedTail) -> Floats:
        """Each row's score on the scale of `null`; NaN if it has no number in any column of the fit."""
        d2, observed, _ = self.student.distances(self.z(x), fitted)
        per_cell = d2 / np.maximum(observed, 1) + self.rounding_d2
        t2 = common_scale(per_cell / self.scale, observed, len(self.active), self.tail, null)
        t2 += _gross_t2(self.straightening.gross(x), null).sum(axis=1)
        t2[(observed == 0) & np.isnan(x[:, self.straightening.sparse]).all(axis=1)] = np.nan
        return t2

    @property
    def gaussian(self) -> Gaussian:
        """The Gaussian that the `offsets` of ordinary rows roughly follow."""
        return Gaussian.from_factor(
            np.zeros(len(self.active)), from_cov(self.scale * np.linalg.inv(self.student.precision))
        )

    def offsets(self, x: Floats) -> Floats:
        """The active columns, straightened and centred, with missing cells at their conditional means."""
        return self.student.distances(self.z(finite(x)), np.zeros(len(x), bool))[2]

    def standardised(self, x: Floats) -> Floats:
        """Every column in its original shape. A blank takes its conditional mean, or a sparse column's usual value."""
        transform, z = self.straightening, np.zeros(x.shape)
        z[:, self.active] = self.offsets(x) + self.student.location
        u = np.nan_to_num((x - transform.median) / np.where(transform.scale > 0, transform.scale, np.inf))
        return np.where(np.isnan(x) & ~transform.sparse, transform.unstraighten(z), u).clip(-1e12, 1e12)

    def cells(self, rows: Rows, fitted: Mask) -> Cells:
        """Each cell given the sound cells of its row, in the original units."""
        x, transform = finite(rows.array()), self.straightening
        mean, sd = np.full((2, *x.shape), np.nan)
        size = max(missing.BATCH_CELLS // len(self.active) ** 2, 1)
        for start in range(0, len(x), size):
            part = slice(start, start + size)
            mean[part, self.active], sd[part, self.active] = self._predict(self.z(x[part]), fitted[part])
        # A prediction outside a column's natural bounds would blame a cell that cannot be any closer to it.
        bounds = np.array([transform.floor, transform.ceiling])
        least, most = transform.forward(bounds)
        mean = np.where(np.isnan(mean), np.nan, np.fmin(np.fmax(mean, least), most))
        residual = (transform.forward(x) - mean) / sd
        expected, low, high = (
            np.fmin(np.fmax(transform.inverse(mean + k * sd), bounds[0]), bounds[1]) for k in (0, -2, 2)
        )
        for values in (expected, low, high):
            values[:, transform.sparse], values[:, np.isnan(transform.scale)] = (
                transform.median[transform.sparse],
                np.nan,
            )
        reach = transform.scale * np.exp(2 * transform.log_spread)
        low = np.where(transform.sparse, np.fmax(transform.median - reach, bounds[0]), low)
        high = np.where(transform.sparse, np.fmin(transform.median + reach, bounds[1]), high)
        gross = np.sign(x - transform.median)[:, transform.sparse] * np.sqrt(_gross_t2(transform.gross(x), self.tail))
        residual[:, transform.sparse] = np.where(gross == 0, np.nan_to_num(residual[:, transform.sparse]), gross)
        return Cells(expected, low, high, residual)

    def _predict(self, z: Floats, fitted: Mask) -> tuple[Floats, Floats]:
        """Each cell's conditional mean and standard deviation. The worst cells are not used to predict the others."""
        location, matrices = self.student.without_each(z, fitted)
        matrices /= self.scale
        unused = np.isnan(z)
        for j in np.flatnonzero(unused.any(axis=0)):
            missing.sweep(matrices, rows := np.flatnonzero(unused[:, j]), np.full(len(rows), j))
        for remaining in range(min(MOST_SUSPECTS, z.shape[1] // 2), -1, -1):
            pull = np.einsum("rij,rj->ri", matrices, np.where(unused, 0, z - location))
            diagonal = np.abs(matrices.diagonal(axis1=1, axis2=2))
            sizes = np.where(unused, 0, np.abs(pull) / np.sqrt(diagonal))
            if not (remaining and len(rows := np.flatnonzero(sizes.max(axis=1) > SUSPECT))):
                break
            worst = sizes[rows].argmax(axis=1)
            missing.sweep(matrices, rows, worst)
            unused[rows, worst] = True
        return np.where(unused, location - pull, z - pull / diagonal), diagonal ** np.where(unused, 0.5, -0.5)

    def z(self, x: Floats) -> Floats:
        """The active columns, straightened."""
        z = self.straightening.forward(x)
        return z if len(self.active) == z.shape[1] else z[:, self.active]


def fit_cluster(x: Floats, as_is: Mask) -> Cluster:
    transform = fit_straightening(x, as_is)
    present = ~np.isnan(transform.scale)
    if not present.any():
        raise DataError("No column has three numbers, so there is nothing to judge. Add rows, or choose other columns.")
    # Sparse columns would only add ties to the covariance, so they enter it only if there are no others.
    active = np.flatnonzero(present & ~transform.sparse if (present & ~transform.sparse).any() else present)
    z = transform.forward(x)[:, active]
    z, rounding = z[~np.isnan(z).all(axis=1)], np.where(transform.sparse, 1, transform.step)[active] ** 2 / 12
    student, added = fit_student(z, rounding)
    d2, observed, _ = student.distances(z, np.ones(len(z), bool))
    weights = student.precision.diagonal()
    rounding_d2 = float(weights @ rounding) / len(active) + 1e-9
    # A direction in which the rows hardly vary adds nothing to D², so it is no degree of freedom either.
    degrees = max(len(active) - float(weights @ (added - rounding)), 1)
    tail, scale = fit_tail(d2 + rounding_d2 * observed, observed, len(active), degrees)
    return Cluster(len(x), transform, active, student, rounding_d2, scale, tail)


def _gross_t2(z: Floats, null: FittedTail) -> Floats:
    """For each z-score above 0, the T² with the same p-value. Beyond z = 4 it grows as z² does."""
    t2, found = np.zeros(z.shape), z[z > 0]
    t2[z > 0] = null.limit(special.ndtr(-np.minimum(found, 4))) * np.maximum(found / 4, 1) ** 2
    return t2
