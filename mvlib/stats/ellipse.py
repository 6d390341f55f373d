"""Contours of a two-column Gaussian."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal, get_args

import numpy as np
import pandas as pd

from mvlib.errors import DataError
from mvlib.stats._core import Result, frozen
from mvlib.stats._core.factor import Factor
from mvlib.stats._core.validation import check_probability
from mvlib.stats.outliers.limits import t2_limit
from mvlib.typing import Floats, Names

Kind = Literal["data", "mean", "prediction"]
PHRASES = {
    "data": "of the data",
    "mean": "region for the mean",
    "prediction": "region for a new row",
    "coefficients": "joint region",
}


def squared_radius(level: float, kind: Kind, n: int | None) -> float:
    """χ²₂ for the data, 2(n − 1)/(n(n − 2))·F(2, n − 2) for the mean, and n + 1 times that for a new row."""
    check_probability(level, "level")
    if kind not in get_args(Kind):
        raise DataError(f"There is no {kind!r} ellipse; choose 'data', 'mean' or 'prediction'.")
    if kind == "data" or (n is None and kind == "prediction"):
        return -2 * math.log1p(-level)
    if n is None or n < 3:
        raise DataError(f"The {kind} ellipse needs a model fitted to at least 3 rows; use fit, or kind='data'.")
    return t2_limit(2, n=n, alpha=1 - level, new=True) / (n + 1 if kind == "mean" else 1)


@cache
def unit_circle(k: int) -> Floats:
    turn = np.linspace(0, 2 * np.pi, k)
    return frozen(np.column_stack([np.cos(turn), np.sin(turn)]))


@dataclass(frozen=True, eq=False, repr=False)
class Ellipse(Result):
    """The points at squared Mahalanobis distance `radius_sq` from `center`."""

    center: Floats
    factor: Factor
    radius_sq: float
    level: float
    kind: Kind | Literal["coefficients"]
    columns: Names | None = None

    @property
    def label(self) -> str:
        return f"{100 * self.level:.4g}% {PHRASES[self.kind]}"

    @property
    def radii(self) -> Floats:
        """The half-axes, long one first."""
        return frozen(np.sqrt(self.radius_sq * self.eigenvalues))

    @cached_property
    def eigenvalues(self) -> Floats:
        """The variances along the two axes."""
        xx, xy, yy = self._moments
        long = (xx + yy) / 2 + math.hypot((xx - yy) / 2, xy)
        # From the determinant: a subtraction would lose the short axis when the units differ widely.
        short = float(self.factor.triangle.diagonal().prod()) ** 2 / long if len(self.factor.basis) == 2 else 0
        return frozen(np.array([long, min(short, long)]))

    @property
    def is_round(self) -> bool:
        """Whether it is a circle, which has no main direction."""
        return bool(self.eigenvalues[1] >= self.eigenvalues[0] * (1 - 1e-9))

    @property
    def angle(self) -> float:
        """The long axis, in degrees from the first column's axis: above −90, up to 90. A circle has 0."""
        xx, xy, yy = self._moments
        return 0.0 if self.is_round else math.degrees(math.atan2(2 * xy + 0.0, xx - yy) / 2)

    @property
    def axes(self) -> Floats:
        """The two half-axes as vectors from the centre, one a row."""
        (xx, xy, yy), long = self._moments, self.eigenvalues[0]
        # Not from `angle`, whose rounding would swamp a column in tiny units.
        if self.is_round:
            x, y = 1.0, 0.0
        else:
            x, y = (long - yy, xy) if xx >= yy else (abs(xy), math.copysign(long - xx, xy + 0.0))
        cos, sin = x / math.hypot(x, y), y / math.hypot(x, y)
        return np.array([[cos, sin], [-sin, cos]]) * self.radii[:, None]

    def points(self, k: int = 129) -> Floats:
        """`k` points on the closed curve, as a k × 2 array."""
        root = self.factor.matrix
        return self.center + unit_circle(k)[:, : len(root)] @ (math.sqrt(self.radius_sq) * root)

    def at(self, radius_sq: float) -> Ellipse:
        """The data ellipse of the same shape at another squared distance."""
        return replace(self, radius_sq=radius_sq, level=-math.expm1(-radius_sq / 2), kind="data")

    @cached_property
    def _moments(self) -> tuple[float, float, float]:
        (xx, xy), (_, yy) = (self.factor.matrix.T @ self.factor.matrix).tolist()
        return xx, xy, yy

    def _summary(self) -> tuple[str, pd.DataFrame]:
        (x, y), (long, short) = self.center, self.radii
        shape = f"radius {long:.5g}" if self.is_round else f"radii {long:.5g} and {short:.5g}, at {self.angle:.2f}°"
        return f"Ellipse, {self.label}: centre ({x:.5g}, {y:.5g}), {shape}", pd.DataFrame()
