"""How much correlation any recoding of two numeric columns can reach."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
import pandas as pd
import scipy
from scipy import special

from mvlib.errors import DataError
from mvlib.stats._core import Result, frozen, side_by_side
from mvlib.stats.correspondence import Correspondence, correspondence
from mvlib.stats.covariance.empirical import fit_rows
from mvlib.typing import Data, Floats, Ints

SHUFFLES = 200


@dataclass(frozen=True, eq=False, repr=False)
class Recoding(Result):
    """Two binned columns, and the scores of their bins that correlate most."""

    r: float
    """Pearson's correlation."""
    edges: tuple[Floats, Floats]
    counts: Ints
    analysis: Correspondence

    @property
    def best(self) -> float:
        """√λ₁, the correlation of the best scores."""
        return float(self.analysis.correlations[0])

    @property
    def scores(self) -> tuple[Floats, Floats]:
        """The best score for each bin of each column, signed so that the first ends higher than it starts."""
        f, g = (side[:, 0] for side in self.analysis.scores)
        return (f, g) if f[-1] >= f[0] else (-f, -g)

    @cached_property
    def baseline(self) -> float:
        """The `best` that 95% of shuffled copies stay under. Binning alone produces this much."""
        margins = (tuple(self.counts.sum(axis=axis).tolist()) for axis in (1, 0))
        return float(np.quantile(_shuffled(*margins), 0.95))

    @property
    def dependence(self) -> Literal["none", "linear", "nonlinear"]:
        """The permutation test's finding. Nonlinear means that `best` exceeds |r| by 0.05, and by more than chance."""
        if self.best <= self.baseline:
            return "none"
        beyond_r = self.best**2 > self.r**2 + self.baseline**2 and self.best > abs(self.r) + 0.05
        return "nonlinear" if beyond_r else "linear"

    def kernel(self, start: int) -> tuple[Floats, Floats, Floats, Floats]:
        """Where a round trip from bin `start` of x ends, as densities over x in normal scores.

        Gives the bin edges with the estimate, then a grid with s(u|ũ) = N(r²ũ, 1 − r⁴), which Gaussian data follow.
        """
        shares = np.concatenate([[0], np.cumsum(self.counts.sum(axis=1)) / self.counts.sum()])
        edges = special.ndtri(np.clip(shares, 0.001, 0.999))
        starts = special.ndtri(shares[start] + (shares[start + 1] - shares[start]) * np.linspace(0.01, 0.99, 50))
        grid, variance = np.linspace(-3.2, 3.2, 129), max(1 - self.r**4, 1e-4)
        density = np.exp(-((grid[:, None] - self.r**2 * starts) ** 2) / (2 * variance)).mean(axis=1)
        binned = self.analysis.table.s_rows[:, start] / np.maximum(np.diff(edges), 1e-3)
        return edges, binned, grid, density / np.sqrt(2 * np.pi * variance)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        table = pd.DataFrame({"correlation": [self.r, self.best, self.baseline]}, ["r", "best", "baseline"])
        return f"Recoding in {len(self.counts)} × {self.counts.shape[1]} bins. Dependence: {self.dependence}.", table


def recode(x: Data, y: Data, *, bins: int = 8) -> Recoding:
    """The maximal correlation √λ₁ of two columns: the most that any scoring of their bins can reach.

    Parameters:
        x, y: One column each, for the same rows.
        bins: The number of bins, each with about as many rows.
    Returns:
        A `Recoding`, with Pearson's `.r`, the `.best` correlation and its permutation `.baseline`.
    References:
        Rényi (1959), On measures of dependence.

    >>> x = np.linspace(-1, 1, 400)
    >>> recode(x, x**2).dependence
    'nonlinear'
    """
    _, _, both = side_by_side(x, y)
    if both.shape[1] != 2 or bins < 2:
        raise DataError("Give one column on each side, and at least 2 bins.")
    model, complete = fit_rows(both)
    values = (both if complete is None else both.take(complete)).array()
    if not model.factor.std.all():
        raise DataError("One of the columns has one value only; choose two that vary.")
    (x_edges, i), (y_edges, j) = (_cut(column, bins) for column in values.T)
    shape = len(x_edges) - 1, len(y_edges) - 1
    counts = np.bincount(i * shape[1] + j, minlength=shape[0] * shape[1]).reshape(shape)
    return Recoding(float(np.asarray(model.corr)[0, 1]), (x_edges, y_edges), counts, correspondence(counts))


def _cut(column: Floats, bins: int) -> tuple[Floats, Ints]:
    """Edges and each value's bin. Tied values share a bin, so there may be fewer bins than asked for, none empty."""
    ordered = np.sort(column)
    cuts = np.unique(ordered[len(ordered) * np.arange(1, bins) // bins])
    if cuts[0] == ordered[0]:
        cuts = np.unique([ordered[ordered > cuts[0]][0], *cuts[1:]])
    return np.concatenate([ordered[:1], cuts, ordered[-1:]]), np.searchsorted(cuts, column, side="right")


@lru_cache(maxsize=64)
def _shuffled(row_totals: tuple[int, ...], column_totals: tuple[int, ...]) -> Floats:
    """√λ₁ of shuffled data. A shuffle gives a random table with the same margins, so n costs no time."""
    tables = scipy.stats.random_table.rvs(row_totals, column_totals, size=SHUFFLES, random_state=0)
    scaled = tables / np.sqrt(np.outer(row_totals, column_totals))
    return frozen(np.linalg.svd(scaled, compute_uv=False)[:, 1])  # the first singular value is the trivial 1
