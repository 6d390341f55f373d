"""Each column on a scale where it is roughly standard normal.

With u = (x − median)/scale, a skewed column becomes z = log(1 + σu)/σ. That is exact for a shifted log-normal, and
ignores units and offsets. Beyond z = ±knot the curve continues as a straight line, so that it does not hide a far
value (Raymaekers & Rousseeuw 2021). All three parameters come from quantiles, so a few outliers cannot steer them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from mvlib.stats.gross import FARTHEST, SAME_VALUE
from mvlib.typing import Floats, Mask

FEWEST_VALUES = 3
MOSTLY = 0.75  # a column with one value in this share of its rows is sparse
ROWS_A_BOUND = 50  # an extreme that more than one row in this many shares, and at least three do, is a natural bound

LEVELS = np.array([0.025, 0.05, 0.1, 0.15, 0.25])  # each is paired with its mirror image about the median
UNHEARD = 2.5  # however short the column, this many values at each end have no say in its shape,
MOST_UNHEARD = 0.3  # up to this share
ORIGINS = np.geomspace(1e-6, 30, 120)  # how far beyond the outermost quantile the logarithm may start

# A column is straightened if its asymmetry is more than slight, and beyond the reach of chance.
SLIGHT = 0.2
ASYMMETRY_BY_CHANCE = 3.5  # over √n
ASYMMETRY_IF_SHORT = 20  # over n

# A longer table shows more of its tails, so the curve is trusted further out.
BEYOND_KNOT = 0.38  # over √n: the share of each tail that lies beyond its knot
MOST_BEYOND_KNOT = 0.1
BEND = 1.3  # for each unit by which |σ| passes 1
MOST_EXPONENT = 50


class Shape(NamedTuple):
    """One column's entry in each array of `Straightening`."""

    median: float
    scale: float
    skew: float
    step: float
    sparse: bool


@dataclass(frozen=True, eq=False)
class Straightening:
    """Arrays hold one value a column."""

    median: Floats
    """For a sparse column, its commonest value."""
    scale: Floats
    """NaN for an empty column. For a sparse one, the usual distance of its other values, or 0 if it has none."""
    skew: Floats
    """σ: negative for a tail to the left, and 0 for a column that is not straightened."""
    step: Floats
    """The usual gap between neighbouring values, as a share of `scale`."""
    sparse: Mask
    """Yes/no columns, and those that mostly hold one value."""
    floor: Floats
    ceiling: Floats
    """Natural bounds, or NaN: an extreme that many rows share, or 0 under a column without negative values."""
    knot: float

    @property
    def empty(self) -> Mask:
        return np.isnan(self.scale)

    def standardise(self, x: Floats) -> Floats:
        """u. In a sparse column it is 0 for the commonest value, and ±1 for the others."""
        with np.errstate(over="ignore"):
            u = (x - self.median) / np.where(self.sparse, 1, self.scale)
        u[:, self.sparse] = np.sign(u[:, self.sparse])
        return np.clip(u, -FARTHEST, FARTHEST, out=u)

    def forward(self, x: Floats) -> Floats:
        """z."""
        z = self.standardise(x)
        skewed = np.flatnonzero(self.skew)
        skew = self.skew[skewed]
        reach = np.abs(skew) * self.knot
        stretched = 1 + z[:, skewed] * skew
        inner = np.clip(stretched, np.exp(-reach), np.exp(reach))
        beyond = (stretched / inner - 1) / skew
        bend = _tail_bend(skew)
        bent = np.flatnonzero(bend)
        beyond[:, bent] = np.arcsinh(bend[bent] * beyond[:, bent]) / bend[bent]
        z[:, skewed] = np.log(inner) / skew + beyond
        return z

    def unstraighten(self, z: Floats) -> Floats:
        """Standardised values u, from straightened ones z."""
        inner = np.clip(z, -self.knot, self.knot)
        skew = np.where(self.skew, self.skew, 1)
        bend = _tail_bend(self.skew)
        unbent = np.sinh(np.clip(bend * (z - inner), -MOST_EXPONENT, MOST_EXPONENT)) / np.where(bend, bend, 1)
        beyond = np.where(bend, unbent, z - inner)
        return np.where(self.skew, np.expm1(skew * inner) / skew + beyond * np.exp(skew * inner), z)

    def inverse(self, z: Floats) -> Floats:
        """Values in the columns' own units, and within their natural bounds."""
        x = self.median + self.scale * self.unstraighten(z)
        return np.where(np.isnan(x), np.nan, np.fmin(np.fmax(x, self.floor), self.ceiling))


def _tail_bend(skew: Floats) -> Floats:
    """A column that spans orders of magnitude stays a little curved beyond the knots, or its tails would stand out."""
    return BEND * np.maximum(np.abs(skew) - 1, 0)


def fit_straightening(x: Floats, as_is: Mask) -> Straightening:
    """Columns marked `as_is` are standardised, but not straightened."""
    columns = [column[~np.isnan(column)] for column in np.sort(x.T)]
    median, scale, skew, step, sparse = np.array([*map(_shape, columns, as_is, strict=True)]).T
    floor, ceiling = np.array([*map(_bounds, columns)]).T
    knot = -special.ndtri(min(BEYOND_KNOT / np.sqrt(len(x)), MOST_BEYOND_KNOT))
    return Straightening(median, scale, skew, step, sparse > 0, floor, ceiling, knot)


def _bounds(x: Floats) -> tuple[float, float]:
    """From sorted values."""
    floor = ceiling = np.nan
    if len(x) < FEWEST_VALUES:
        return floor, ceiling
    shared = max(len(x) // ROWS_A_BOUND, 2)
    if x[shared] == x[0]:
        floor = x[0]
    elif x[0] >= 0:
        floor = 0
    if x[-1 - shared] == x[-1]:
        ceiling = x[-1]
    return floor, ceiling


def _shape(x: Floats, as_is: bool) -> Shape:
    """From sorted values."""
    n = len(x)
    if n < FEWEST_VALUES:
        return Shape(median=0, scale=np.nan, skew=0, step=0, sparse=False)
    gaps = np.diff(x)
    ends = np.flatnonzero(gaps > SAME_VALUE * np.abs(x[1:]))
    runs = np.diff(np.concatenate([[-1], ends, [n - 1]]))
    if len(runs) <= 2 or runs.max() >= MOSTLY * n:
        start = runs[: runs.argmax()].sum()
        others = np.abs(np.delete(x, slice(start, start + runs.max())) - x[start])
        return Shape(median=x[start], scale=np.median(others) if len(others) else 0, skew=0, step=1, sparse=True)

    step = np.median(gaps[ends])
    levels = np.maximum(LEVELS, min(UNHEARD / n, MOST_UNHEARD))
    normal = -special.ndtri(levels)
    quantiles = np.interp(np.concatenate([[0.5], levels, 1 - levels]) * n - 0.5, np.arange(n), x)
    median = quantiles[0]
    lower, upper = quantiles[1:].reshape(2, -1)
    below = median - lower + step / 2
    above = upper - median + step / 2
    asymmetry = np.log(above / below) @ normal / (normal @ normal)
    if as_is or abs(asymmetry) < max(SLIGHT, ASYMMETRY_BY_CHANCE / np.sqrt(n), ASYMMETRY_IF_SHORT / n):
        scale = float(np.mean((below + above) / (2 * normal)))
        skew = 0.0
    elif asymmetry > 0:
        scale, skew = _log_scale(below, above, normal)
    else:
        scale, skew = _log_scale(above, below, normal)
        skew = -skew
    return Shape(median, scale, skew, step / scale, sparse=False)


def _log_scale(short: Floats, long: Floats, normal: Floats) -> tuple[float, float]:
    """Scale and |σ|, from the quantiles' distances to the median on the short side and on the long one.

    The logarithm's origin lies beyond the outermost quantile, where the pairs become symmetric on average.
    """
    origins = short[0] * (1 + ORIGINS)
    lower = np.log1p(-short / origins[:, None])
    upper = np.log1p(long / origins[:, None])
    asymmetries = np.maximum.accumulate((lower + upper) @ normal * origins / short[0])
    origin = short[0] * (1 + np.exp(np.interp(0, asymmetries, np.log(ORIGINS))))
    skew = float(np.mean((np.log1p(long / origin) - np.log1p(-short / origin)) / (2 * normal)))
    return skew * origin, skew
