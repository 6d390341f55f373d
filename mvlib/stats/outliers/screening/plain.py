"""Plain T², as a second opinion on the columns as they are.

Straightening bends a straight relation, such as that of a total to its parts, and a heavy tail forgives much. So a
row that plain T² puts far beyond every other row is flagged too, and takes no part in the screen's fit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mvlib.stats._core import missing
from mvlib.stats._core.factor import from_cov
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.gross import FEW, MOST_SHARE
from mvlib.stats.outliers.cells import Cells, predicted_cells
from mvlib.stats.outliers.contributions import completed
from mvlib.stats.outliers.limits import F
from mvlib.typing import Floats, Ints, Mask

FAR_RATIO = 2.5  # a far row's T² is this many times that of the next row
GAUSSIAN_LEVEL = 1e-4  # and a Gaussian row would have it with less than this probability
ROWS_A_FAR_ROW = 30  # one row in this many may be far, or a few in a short table,
MOST_FAR = 10  # up to this many
RARE_SHARE = 0.2  # a column is rare if at most this share of the rows vary in it, and twice `MOST_FAR`
SPARE_ROWS = 10  # the complete rows needed beyond the number of columns
RIDGE = 1e-6  # keeps an exact relation finite, and forgives a break of about 1% of a column's spread
ROUNDING = 0.005  # a column follows from earlier ones if they leave no more than this share of its spread
LEAST_PART = 0.01  # and a column is one of those if it gives this share


@dataclass(frozen=True, eq=False)
class PlainFit:
    """The mean and precision of the complete rows, without the far ones."""

    columns: Ints
    centre: Floats
    scale: Floats
    precision: Floats
    """Of the columns divided by their `scale`."""
    limit: float
    limit_with_blanks: float
    """Rows with blanks take no part in the fit, and may be of another kind, so they have a limit of their own."""

    def excess(self, x: Floats) -> Floats:
        """For a far row, its T² as a multiple of its limit; 0 for any other."""
        offsets = (x[:, self.columns] - self.centre) / self.scale
        blank = np.isnan(offsets)
        offsets[blank] = 0
        limits = np.where(blank.any(axis=1), self.limit_with_blanks, self.limit)
        # A blank at its column's mean can only raise T², so few rows need the exact figure.
        t2 = np.einsum("ij,ij->i", offsets @ self.precision, offsets)
        high = np.flatnonzero(t2 > limits)
        t2[high] = missing.fill_and_measure(offsets[high], list(missing.batches(blank[high])), self.precision)
        return np.where(t2 > limits, t2 / limits, 0)

    @cached_property
    def gaussian(self) -> Gaussian:
        """The Gaussian of the `offsets`."""
        cov = np.linalg.inv(self.precision).astype(float)
        return Gaussian.from_factor(np.zeros(len(self.columns)), from_cov(cov))

    def offsets(self, x: Floats) -> Floats:
        """Its columns, centred and scaled, with missing cells at their conditional means."""
        return completed(self.gaussian, (x[:, self.columns] - self.centre) / self.scale)

    def sums(self, x: Floats) -> Mask:
        """Which columns follow from earlier ones, as a total does, and have no number where one of those is blank."""
        root = np.linalg.cholesky(np.linalg.inv(self.precision))
        rest = root.diagonal()  # what the earlier columns leave of each one's spread
        blank = np.isnan(x[:, self.columns])
        sums = np.zeros(x.shape[1], bool)
        for j in np.flatnonzero(rest < ROUNDING * np.linalg.norm(root, axis=1)):
            weights = np.linalg.solve(root[:j, :j].T, root[j, :j])
            parts = np.flatnonzero(np.abs(weights) > LEAST_PART)
            sums[self.columns[j]] = not blank[~blank[:, j]][:, parts].any()
        return sums

    def cells(self, x: Floats) -> Cells:
        """Those of its `columns` alone."""
        return predicted_cells(x[:, self.columns], self.centre, self.scale, self.precision)


def fit_plain(x: Floats, curves: Mask) -> PlainFit | None:
    """None if there are too few complete rows.

    Yes/no columns stay out, since a rare "yes" has a huge T². So do `curves` of other columns, whose ends have too.
    """
    columns = np.flatnonzero(_has_three_values(x) & ~curves)
    values = x[:, columns]
    is_complete = ~np.isnan(values).any(axis=1)
    complete = values[is_complete]
    n, p = complete.shape
    if p == 0 or n < p + SPARE_ROWS:
        return None

    most = min(max(FEW, n // ROWS_A_FAR_ROW), MOST_FAR, int(MOST_SHARE * n), (n - p) // 2)
    scale = np.fmax(complete.std(axis=0), np.nanstd(values, axis=0))
    ridge = RIDGE + _rare_variance(complete, values, min(2 * MOST_FAR, RARE_SHARE * n)) / scale**2
    worst, t2 = _peel((complete - complete.mean(axis=0)) / scale, ridge, most)
    count, limit = _gap(t2)
    limit = max(limit, F(p, n - count - 1).limit(GAUSSIAN_LEVEL))

    kept = np.delete(complete, worst[:count], axis=0)
    centre = kept.mean(axis=0)
    precision = _precision((kept - centre) / scale, ridge)
    limit_with_blanks = max(limit, _limit_with_blanks((values[~is_complete] - centre) / scale, precision))
    return PlainFit(columns, centre, scale, precision, limit, limit_with_blanks)


def _has_three_values(x: Floats) -> Mask:
    return ((x > np.fmin.reduce(x)) & (x < np.fmax.reduce(x))).any(axis=0)


def _rare_variance(complete: Floats, values: Floats, most: float) -> Floats:
    """For a column in which at `most` so many rows vary, the usual square of their distance; 0 for any other.

    It is added to the column's variance, so that a rare purchase is not far, and one that dwarfs the others is.
    """
    usual = np.sort(complete.T)[:, len(complete) // 2]
    variance = np.zeros(len(usual))
    for j in np.flatnonzero(np.count_nonzero(complete != usual, axis=0) <= most):
        distances = np.abs(values[:, j] - usual[j])
        variance[j] = np.quantile(distances[distances > 0], 0.5, method="lower") ** 2
    return variance


def _precision(offsets: Floats, ridge: Floats) -> Floats:
    precision = np.linalg.inv(offsets.T @ offsets / (len(offsets) - 1) + np.diag(ridge))
    return (precision + precision.T) / 2


def _peel(z: Floats, ridge: Floats, most: int) -> tuple[Ints, Floats]:
    """Take out the farthest row, `most` + 1 times. Gives those rows, and each one's T² under the fit of those left.

    Taking them out one at a time stops two far rows from hiding each other.
    """
    n = len(z)
    design = np.column_stack([np.ones(n), z])
    inverse = np.linalg.inv(design.T @ design + np.diag([0, *(n * ridge)]))
    leverage = np.einsum("ij,ij->i", design @ inverse, design)
    worst, t2 = [], []
    for left in range(n - 1, n - most - 2, -1):
        row = int(leverage.argmax())
        rest = max(1 - leverage[row], RIDGE / n)
        worst.append(row)
        t2.append((left - 1) * (leverage[row] / rest - 1 / left))
        # Sherman–Morrison gives the fit without that row.
        pull = inverse @ design[row]
        inverse += np.outer(pull, pull) / rest
        leverage += (design @ pull) ** 2 / rest
        leverage[row] = -np.inf
    return np.array(worst), np.array(t2)


def _gap(t2: Floats) -> tuple[int, float]:
    """From the T² of the farthest rows: how many lie before the last clear gap, and a limit within that gap."""
    next_highest = np.maximum.accumulate(t2[::-1])[::-1]
    before_gap = np.flatnonzero(t2[:-1] > FAR_RATIO * next_highest[1:])
    if len(before_gap) == 0:
        return 0, FAR_RATIO * next_highest[0]
    count = int(before_gap[-1]) + 1
    # A wide gap has its limit in the middle, since sound rows may have been taken out on the way to it.
    middle = np.sqrt(t2[count - 1] * next_highest[count])
    return count, max(FAR_RATIO * next_highest[count], middle)


def _limit_with_blanks(offsets: Floats, precision: Floats) -> float:
    """0 if there are so few rows with blanks that all of them may be far."""
    if len(offsets) <= MOST_FAR:
        return 0
    blank = np.isnan(offsets)
    t2 = missing.fill_and_measure(np.where(blank, 0, offsets), list(missing.batches(blank)), precision)
    return _gap(np.sort(t2)[::-1][: MOST_FAR + 1])[1]
