"""Checks of normality: Mardia's test, the same test of a verdict's bulk, and the Q–Q envelope."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from mvlib.stats._core import Result, Rows
from mvlib.stats.covariance.empirical import fit_rows
from mvlib.stats.outliers.limits import Beta, Null
from mvlib.typing import Data, Floats, Mask

if TYPE_CHECKING:
    from mvlib.stats.outliers.scores import Scores

MOST_PRODUCTS = 2e10  # skewness costs n·p·min(n, p²) products; beyond this, evenly spaced rows are used


@dataclass(frozen=True, repr=False)
class Mardia(Result):
    """Mardia's (1970) measures, with divisor n. Gaussian data have skewness near 0 and kurtosis near p(p + 2)."""

    n: int
    p: int
    skewness: float
    kurtosis: float

    @property
    def skewness_p(self) -> float:
        """From χ², with Mardia's (1974) correction for small samples."""
        n, p = self.n, self.p
        statistic = self.skewness * (p + 1) * (n + 1) * (n + 3) / (6 * ((n + 1) * (p + 1) - 6))
        return float(special.chdtrc(p * (p + 1) * (p + 2) / 6, statistic))

    @property
    def expected_skewness(self) -> float:
        return self.p * (self.p + 1) * (self.p + 2) / self.n

    @property
    def expected_kurtosis(self) -> float:
        return self.p * (self.p + 2) * (self.n - 1) / (self.n + 1)

    @property
    def kurtosis_p(self) -> float:
        """Two-sided, from the exact mean and variance."""
        n, p = self.n, self.p
        variance = 8 * p * (p + 2) * (n - 3) * (n - p - 1) * (n - p + 1) / ((n + 1) ** 2 * (n + 3) * (n + 5))
        return float(2 * special.ndtr(-abs(self.kurtosis - self.expected_kurtosis) / np.sqrt(max(variance, 1e-12))))

    @property
    def faults(self) -> list[str]:
        """Departures that are both significant at 1% and large enough to matter; a huge n detects harmless ones."""
        found = ["skewed"] if self.skewness_p < 0.01 and self.skewness > 0.02 * self.p else []
        if self.kurtosis_p < 0.01 and abs(self.kurtosis - self.expected_kurtosis) > 0.1 * self.p:
            found.append("heavy-tailed" if self.kurtosis > self.expected_kurtosis else "light-tailed")
        return found

    def _summary(self) -> tuple[str, pd.DataFrame]:
        table = {
            "seen": [self.skewness, self.kurtosis],
            "expected": [self.expected_skewness, self.expected_kurtosis],
            "p-value": [self.skewness_p, self.kurtosis_p],
        }
        finding = " and ".join(self.faults) or "consistent with a Gaussian"
        return f"Mardia's test: the {self.n:,} rows are {finding}.", pd.DataFrame(table, ["skewness", "kurtosis"])


def mardia(data: Data) -> Mardia:
    """Multivariate skewness, the mean of (dᵢᵀΣ⁻¹dⱼ)³ over all pairs of rows, and kurtosis, the mean of D⁴.

    Parameters:
        data: A table of numbers. Rows with a missing cell are left out.
    Returns:
        A `Mardia` result, with both measures and their p-values.
    References:
        Mardia (1970), Measures of multivariate skewness and kurtosis with applications.

    >>> round(mardia(mv.example("iris")).kurtosis, 2)
    23.74
    """
    rows = Rows.of(data)
    n, p = rows.shape
    affordable = int(max(MOST_PRODUCTS / p**3, np.sqrt(MOST_PRODUCTS / p)))
    rows = rows if n <= affordable else rows.take(np.linspace(0, n - 1, affordable).astype(np.intp))
    model, complete = fit_rows(rows, ddof=0)
    model.require_rows()
    rows = rows if complete is None else rows.take(complete)
    n, p = rows.shape[0], model.rank
    blocks = (model.factor.whitener @ block for _, block in rows.offsets(np.asarray(model.mean)))
    if n < p * p:
        z = np.hstack(list(blocks))
        products = (z[:, start : start + 256].T @ z for start in range(0, n, 256))
        cubes = sum(float(np.vdot(block * block, block)) for block in products)
    else:
        third = np.zeros((p, p, p))
        for z in blocks:
            for j in range(p):
                third[j, j:] += z[j:] * z[j] @ z.T
        cubes = 2 * float((third**2).sum()) - float((third.diagonal(axis1=0, axis2=1) ** 2).sum())
    return Mardia(n, p, cubes / n**2, float(np.mean(np.asarray(model.squared_distance(rows)) ** 2)))


@dataclass(frozen=True, eq=False)
class Bulk:
    """The rows that remain once gross outliers are set aside, and how Gaussian they are."""

    t2: Floats
    """Under their own fit. If there are groups, each row is first whitened within its group."""
    null: Null
    set_aside: int
    mardia: Mardia
    only_when_trimmed: bool
    """Whether the bulk looks Gaussian, but the rows before trimming do not."""
    helped_by_log: list[Hashable]


def check_bulk(scores: Scores) -> Bulk:
    """Mardia's test of the rows under their limit at α = 0.05/n. Trimming more would fake light tails."""
    usable = ~np.isnan(scores.t2) & ~scores.left_out
    bulk = usable & (scores.t2 <= scores.limits(0.05 / scores.judged))
    if bulk.sum() < max(model.rank for model in scores.models.values()) + 4:
        bulk = usable
    values = scores.rows.array()
    if len(scores.models) > 1:
        values = np.zeros(values.shape)
        for _, mine in scores.by_fit():
            model = fit_rows(scores.rows.take(mine & usable))[0]
            whitened = model.whitening("zca-cor").whiten(scores.rows.take(mine))
            values[np.ix_(np.flatnonzero(mine), model.factor.basis)] = whitened
    trimmed, set_aside = values[bulk], int(usable.sum() - bulk.sum())
    test = mardia(trimmed)
    only_when_trimmed = bool(set_aside and not test.faults and mardia(values[usable]).faults)
    model = fit_rows(Rows(trimmed))[0]
    t2, null = model.squared_distance(Rows(trimmed)), Beta(model.rank, len(trimmed))
    return Bulk(t2, null, set_aside, test, only_when_trimmed, helped_by_log(scores.rows, bulk))


def qq_envelope(ranks: Floats, n: int, null: Null) -> tuple[Floats, Floats, Floats]:
    """The median T², and its 95% range, of the row with each rank (from 1) among n rows that follow `null`."""
    low, middle, high = (null.limit(special.betaincinv(n + 1 - ranks, ranks, q)) for q in (0.975, 0.5, 0.025))
    return middle, low, high


def helped_by_log(rows: Rows, bulk: Mask) -> list[Hashable]:
    """The positive columns whose `bulk` is clearly skewed to the right, and much less so as logarithms."""
    threshold = max(0.5, 2 * np.sqrt(6 / bulk.sum()))
    return [
        name
        for name, column in zip(rows.names, rows.array().T, strict=True)
        if np.nanmin(column) > 0
        and (skew := _skew(column[bulk])) > threshold
        and abs(_skew(np.log(column[bulk]))) < 0.6 * skew
    ]


def _skew(column: Floats) -> float:
    z = (column - column.mean()) / (column.std() or 1)
    return float((z * z) @ z / len(z))
