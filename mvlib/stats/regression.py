"""Least squares, and the covariance of its coefficients."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from mvlib.errors import DataError
from mvlib.notes import Note, counted, listing
from mvlib.stats._core import Result, Rows, collinearity, matrix, side_by_side, vector
from mvlib.stats._core.factor import Factor
from mvlib.stats._core.validation import check_probability
from mvlib.stats.covariance.empirical import fit_rows
from mvlib.stats.ellipse import Ellipse
from mvlib.stats.gaussian import Gaussian
from mvlib.typing import Data, Floats, Labelled, Names


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Result):
    """A least-squares fit, intercept first. A predictor that repeats earlier ones has NaN and is named in `notes`."""

    terms: Names
    labelled: bool
    estimate: Floats
    root: Floats
    """R with RᵀR = (XᵀX)⁻¹."""
    sigma: float
    """The estimated standard deviation of the noise."""
    df: int
    r_squared: float
    predictors: Gaussian
    """The fit of the predictors alone. Their T² gives the leverage."""
    rows: Rows
    notes: tuple[Note, ...]

    @property
    def n(self) -> int:
        """The number of rows fitted."""
        return self.df + len(self.root)

    @property
    def coef(self) -> Labelled:
        return vector(self.estimate + self._gaps, self._names, "coef")

    @property
    def cov(self) -> Labelled:
        """s²(XᵀX)⁻¹."""
        return matrix(
            self.sigma**2 * self.root.T @ self.root + self._gaps + self._gaps[:, None], self._names, self._names
        )

    @property
    def corr(self) -> Labelled:
        unit = self.root / (np.linalg.norm(self.root, axis=0) + self._gaps)
        return matrix(unit.T @ unit, self._names, self._names)

    @property
    def se(self) -> Labelled:
        return vector(self.sigma * np.sqrt(np.vecdot(self.root.T, self.root.T)) + self._gaps, self._names, "se")

    @property
    def leverage(self) -> Labelled:
        """1/n + T²/(n − 1), where T² is that of the row's predictors."""
        return self.rows.series(1 / self.n + self._t2 / (self.n - 1), "leverage")

    @property
    def residuals(self) -> Labelled:
        offsets = self.rows.array()
        with np.errstate(invalid="ignore"):
            values = offsets[:, -1] - offsets[:, :-1] @ self.estimate[1:] - self.estimate[0]
        return self.rows.series(np.where(np.isfinite(values), values, np.nan), "residual")

    def to_frame(self, level: float = 0.95) -> pd.DataFrame:
        """A DataFrame of each coefficient with its standard error, its own interval at `level`, and its p-value."""
        check_probability(level, "level")
        coef, se = np.asarray(self.coef), np.asarray(self.se)
        margin = special.stdtrit(self.df, (1 + level) / 2) * se
        with np.errstate(divide="ignore", invalid="ignore"):
            p = 2 * special.stdtr(self.df, -np.abs(coef / se))
        table = {"coef": coef, "se": se, "low": coef - margin, "high": coef + margin, "p-value": p}
        return pd.DataFrame(table, index=list(self.terms))

    def ellipse(self, a: Hashable, b: Hashable, level: float = 0.95) -> Ellipse:
        """The joint confidence region of two coefficients, with squared radius 2F(2, n − k).

        Parameters:
            a, b: The coefficients, by name or position.
            level: The confidence level.
        Returns:
            An `Ellipse`.

        >>> ols([0, 1, 2, 3], [1, 3, 5, 8]).ellipse(0, 1).center.round(2).tolist()
        [0.8, 2.3]
        """
        check_probability(level, "level")
        everything = Factor(self.sigma * self.root, np.flatnonzero(self._gaps == 0))
        model = Gaussian.from_factor(self.estimate, everything, columns=self.terms)
        at = model.positions([a, b])
        if lacking := [self.terms[j] for j in at if np.isnan(self._gaps[j])]:
            raise DataError(f"{listing(lacking)} repeats other predictors and has no coefficient; choose another.")
        names = (self.terms[at[0]], self.terms[at[1]])
        return Ellipse(
            self.estimate[at], everything.select(at), joint_radius(level, self.df), level, "coefficients", names
        )

    @cached_property
    def _t2(self) -> Floats:
        both = self.rows.array()
        return np.where(np.isfinite(both[:, -1]), self.predictors.squared_distance(both[:, :-1]), np.nan)

    @cached_property
    def _gaps(self) -> Floats:
        """NaN for the terms that have no coefficient, 0 for the others."""
        return np.where(self.root.any(axis=0), 0, np.nan)

    @property
    def _names(self) -> Names | None:
        return self.terms if self.labelled else None

    def _summary(self) -> tuple[str, pd.DataFrame]:
        head = f"Least squares: R² = {self.r_squared:.4f}, s = {self.sigma:.5g}, {self.df:,} degrees of freedom."
        return " ".join([head, *self.notes]), self.to_frame()


def joint_radius(level: float, df: int) -> float:
    """The squared radius 2F(2, df) of a region for two coefficients, when σ is estimated."""
    return float(df * np.expm1(-2 / df * np.log1p(-level)))


def ols(x: Data, y: Data) -> Regression:
    """Ordinary least squares with an intercept: β = (XᵀX)⁻¹Xᵀy, with covariance s²(XᵀX)⁻¹.

    Parameters:
        x: The predictors. One that repeats earlier ones gets NaN and a note.
        y: The response, for the same rows. Rows with a missing cell are left out.
    Returns:
        A `Regression`.
    References:
        Seber & Lee (2003), Linear Regression Analysis.

    >>> ols([0, 1, 2, 3], [1, 3, 5, 8]).coef.round(2)
    array([0.8, 2.3])
    """
    left, right, both = side_by_side(x, y)
    if right.shape[1] != 1:
        raise DataError(f"y has {right.shape[1]} columns; give one response.")
    joint, complete = fit_rows(both, least_share=0.01)  # use QR wherever XᵀX would lose over two digits
    n, p, mean = joint.n or 0, left.shape[1], np.asarray(joint.mean)
    varying = int(np.count_nonzero(joint.factor.std[:p]))
    r = int(joint.factor.basis.searchsorted(p))
    if n < r + 2:
        raise DataError(
            f"A fit of {counted(varying, 'predictor')} needs at least {varying + 2} complete rows; there are {n}. "
            "Choose fewer predictors."
        )
    if r == 0:
        raise DataError("Every predictor has one value only; choose one that varies.")
    factor = Factor(joint.factor.matrix[:r, :p], joint.factor.basis[:r])
    explained, rest = joint.factor.matrix[:r, p], joint.factor.matrix[r:, p]
    slopes = explained @ factor.whitener
    root = np.zeros((r + 1, p + 1))
    root[0, 0], root[1:, 0], root[1:, 1:] = math.sqrt((n - 1) / n), -factor.whitener @ mean[:p], factor.whitener
    names = left.columns or tuple(f"x{j + 1}" for j in range(p))
    notes = [*both.note_left_out(complete), *collinearity.exact(factor, names)]
    total = joint.factor.std[p] ** 2
    return Regression(
        terms=("(intercept)" if "intercept" in names else "intercept", *names),
        labelled=left.labelled,
        estimate=np.concatenate([[mean[p] - slopes @ mean[:p]], slopes]),
        root=root / math.sqrt(n - 1),
        sigma=math.sqrt(rest @ rest * (n - 1) / (n - r - 1)),
        df=n - r - 1,
        r_squared=float(explained @ explained / total) if total else 0.0,
        predictors=Gaussian.from_factor(mean[:p], factor, left),
        rows=both,
        notes=tuple(notes),
    )
