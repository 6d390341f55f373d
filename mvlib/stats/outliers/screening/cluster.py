"""The fit of one cluster of rows: its fences, its straightened columns, their t distribution and its tail."""

from dataclasses import dataclass

import numpy as np

from mvlib.errors import DataError
from mvlib.stats._core import finite
from mvlib.stats._core.factor import from_cov
from mvlib.stats.covariance.student import Student, fit_student
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.gross import SAME_VALUE, Fences
from mvlib.stats.outliers.cells import RANGE, Cells, from_sound_cells, in_batches
from mvlib.stats.outliers.screening.straighten import Straightening, fit_straightening
from mvlib.stats.outliers.screening.tail import FittedTail, common_scale, fit_tail
from mvlib.typing import Floats, Ints, Mask

ROUNDING_VARIANCE = 1 / 12  # that of an error spread evenly over one step
LEAST_D2 = 1e-9
GROSS_DISTANCE = 1e6


@dataclass(frozen=True, eq=False)
class Cluster:
    n: int
    fences: Fences
    """Those of the whole table. In a baseline of version 2, each cluster has its own."""
    straightening: Straightening
    active: Ints
    """The columns in the covariance."""
    student: Student
    rounding_d2: float
    """The D² per cell that rounding error would cause. It is added to every row's, so that none is zero."""
    scale: float
    tail: FittedTail

    def t2(self, x: Floats, fitted: Mask, null: FittedTail) -> Floats:
        """Each row's score on the scale of `null`; 0 if it has no cell in the covariance."""
        d2, observed, _ = self.student.distances(self.z(x), fitted)
        per_cell = (d2 / np.maximum(observed, 1) + self.rounding_d2) / self.scale
        return common_scale(per_cell, observed, len(self.active), self.tail, null)

    def distance(self, x: Floats) -> Floats:
        """Each row's D² per sound cell, which compares between clusters whatever their tails. Gross cells add to it."""
        d2, observed, _ = self.student.distances(self.z(self.fences.sound(x)), np.zeros(len(x), bool))
        gross = np.where(self.fences.outside(x), GROSS_DISTANCE, 0).sum(axis=1)
        return d2 / np.maximum(observed, 1) / self.scale + gross

    def admits(self, x: Floats, columns: Ints) -> Mask:
        """Which rows have the cluster's one value, in those of these columns where it is constant. D² cannot tell."""
        transform = self.straightening
        constant = columns[transform.scale[columns] == 0]
        value = transform.median[constant]
        differs = np.abs(self.fences.sound(x)[:, constant] - value) > SAME_VALUE * np.abs(value)
        return np.count_nonzero(differs, axis=1) == 0

    @property
    def gaussian(self) -> Gaussian:
        """The Gaussian that the `offsets` of ordinary rows roughly follow."""
        cov = self.scale * np.linalg.inv(self.student.precision)
        return Gaussian.from_factor(np.zeros(len(self.active)), from_cov(cov))

    def z(self, x: Floats) -> Floats:
        """The active columns, straightened."""
        z = self.straightening.forward(x)
        return z if len(self.active) == z.shape[1] else z[:, self.active]

    def offsets(self, x: Floats) -> Floats:
        """The active columns, straightened and centred, with missing cells at their conditional means."""
        return self.student.distances(self.z(finite(x)), np.zeros(len(x), bool))[2]

    def completed(self, x: Floats) -> Floats:
        """The active columns in their own units, with missing cells at their conditional means."""
        z = np.zeros(x.shape)
        z[:, self.active] = self.offsets(x) + self.student.location
        return np.where(np.isnan(x), self.straightening.inverse(z), x)[:, self.active]

    def cells(self, x: Floats, fitted: Mask) -> Cells:
        """Each cell given the sound cells of its row. A column outside the covariance just has its usual range."""
        transform = self.straightening
        z = transform.forward(x)
        mean, sd = np.full((2, *x.shape), np.nan)
        for part in in_batches(len(x), len(self.active)):
            active = z[part][:, self.active]
            location, precisions = self.student.without_each(active, fitted[part])
            offsets, sd[part, self.active] = from_sound_cells(active - location, precisions / self.scale)
            mean[part, self.active] = location + offsets
        # A prediction outside a column's natural bounds would blame a cell that cannot be any closer to it.
        least, most = transform.forward(np.array([transform.floor, transform.ceiling]))
        mean = np.where(np.isnan(mean), np.nan, np.fmin(np.fmax(mean, least), most))

        residual = np.where(np.isnan(mean) & ~np.isnan(z), 0, (z - mean) / sd)
        unpredicted = np.isnan(mean) | transform.sparse
        return Cells(
            expected=np.where(unpredicted, self.fences.median, transform.inverse(mean)),
            low=np.where(unpredicted, self.fences.lowest, transform.inverse(mean - RANGE * sd)),
            high=np.where(unpredicted, self.fences.highest, transform.inverse(mean + RANGE * sd)),
            residual=residual,
        )

    def band(self, column: int, reach: float) -> Floats:
        """The values of a column that lie `reach` standard deviations to each side, once it is straightened."""
        z = np.outer([-reach, reach], ~self.straightening.sparse)
        return self.straightening.inverse(z)[:, column]


def fit_cluster(x: Floats, fences: Fences, as_is: Mask, derived: Mask) -> Cluster:
    """Columns marked `as_is` are not straightened, and `derived` ones stay out of the covariance."""
    x = fences.sound(x)
    transform = fit_straightening(x, as_is | derived)
    if transform.empty.all():
        raise DataError("No column has three numbers, so there is nothing to judge. Add rows, or choose other columns.")
    # Sparse columns would only add ties to the covariance, so they enter it only if there are no others.
    varied = ~transform.empty & ~transform.sparse & ~derived
    active = np.flatnonzero(varied if varied.any() else ~transform.empty)
    z = transform.forward(x)[:, active]
    z = z[~np.isnan(z).all(axis=1)]
    rounding = ROUNDING_VARIANCE * transform.step[active] ** 2
    student, added = fit_student(z, rounding)

    weights = student.precision.diagonal()
    rounding_d2 = float(weights @ rounding) / len(active) + LEAST_D2
    # A direction in which the rows hardly vary adds nothing to D², so it is no degree of freedom either.
    degrees = max(len(active) - float(weights @ (added - rounding)), 1)
    d2, observed, _ = student.distances(z, np.ones(len(z), bool))
    tail, scale = fit_tail(d2 + rounding_d2 * observed, observed, len(active), degrees)
    return Cluster(len(x), fences, transform, active, student, rounding_d2, scale, tail)
