"""Canonical correlation, and the routine it shares with correspondence analysis: whiten both sides, then rotate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from mvlib.errors import DataError
from mvlib.notes import Note
from mvlib.stats._core import Result, Rows, collinearity, group_codes, matrix, side_by_side
from mvlib.stats._core.factor import Factor, signs_of_largest
from mvlib.stats.covariance.empirical import fit_rows
from mvlib.stats.gaussian import Gaussian
from mvlib.typing import Data, Floats, Labelled


def canonical_axes(left: Floats, cross: Floats, right: Floats) -> tuple[Floats, Floats, Floats]:
    """Correlations and both sides' weights, from their whitening matrices and their cross-covariance."""
    u, correlations, vt = lapack.dgesdd(left @ cross @ right.T, full_matrices=False)[:3]
    signs = signs_of_largest(u)
    return np.minimum(correlations, 1), left.T @ u * signs, right.T @ vt.T * signs


def axis_names(count: int) -> list[str]:
    return [f"axis {k + 1}" for k in range(count)]


@dataclass(frozen=True, eq=False, repr=False)
class Canonical(Result):
    """Pairs of combinations, one from each side, as correlated as possible. Scores have variance 1."""

    correlations: Floats
    sides: tuple[Rows, Rows]
    models: tuple[Gaussian, Gaussian]
    weights: tuple[Floats, Floats]
    cross: Floats
    notes: tuple[Note, ...]

    @property
    def x_weights(self) -> Labelled:
        return self._weights(0)

    @property
    def y_weights(self) -> Labelled:
        return self._weights(1)

    @property
    def x_scores(self) -> Labelled:
        return self._scores(0)

    @property
    def y_scores(self) -> Labelled:
        return self._scores(1)

    def _weights(self, side: int) -> Labelled:
        names = self.sides[side].columns if self.sides[side].labelled else None
        return matrix(self.weights[side], names, axis_names(len(self.correlations)))

    def _scores(self, side: int) -> Labelled:
        rows, weights = self.sides[side], self.weights[side]
        scores = np.empty((weights.shape[1], rows.shape[0]))
        with np.errstate(invalid="ignore"):
            for place, block in rows.offsets(np.asarray(self.models[side].mean)):
                np.matmul(weights.T, block, out=scores[:, place])
        scores[np.isinf(scores)] = np.nan
        return rows.frame(scores.T, axis_names(len(scores)))

    def _summary(self) -> tuple[str, pd.DataFrame]:
        table = pd.DataFrame({"correlation": self.correlations}, index=axis_names(len(self.correlations)))
        return " ".join(["Canonical correlations.", *self.notes]), table


def cca(x: Data, y: Data) -> Canonical:
    """Canonical correlation: the singular values of Σxx^−½ Σxy Σyy^−½.

    Parameters:
        x, y: Two sets of columns, for the same rows. Rows with a missing cell are left out.
    Returns:
        A `Canonical` result, with the correlations and each side's weights and scores.
    References:
        Hotelling (1936), Relations between two sets of variates.

    >>> iris = mv.example("iris").data
    >>> cca(iris.iloc[:, :2], iris.iloc[:, 2:4]).correlations.round(3).tolist()
    [0.941, 0.124]
    """
    left, right, both = side_by_side(x, y)
    joint, complete = fit_rows(both)
    k, mean, n = left.shape[1], np.asarray(joint.mean), joint.n or 0
    root, r = joint.factor.matrix, int(joint.factor.basis.searchsorted(k))
    a = Gaussian.from_factor(mean[:k], Factor(root[:r, :k], joint.factor.basis[:r]), left)
    b = Gaussian.from_factor(mean[k:], joint.factor.select(np.arange(k, joint.p)), right)
    if min(a.rank, b.rank) == 0:
        raise DataError("Every column on one side has one value only; give each side a column that varies.")
    if n < a.rank + b.rank + 2:
        raise DataError(
            f"{joint.p} columns need at least {joint.p + 2} complete rows, or the sides match perfectly by chance; "
            f"there are {n}. Choose fewer columns."
        )
    cross = root[:, :k].T @ root[:, k:]
    correlations, wx, wy = canonical_axes(a.factor.whitener, cross, b.factor.whitener)
    notes = list(both.note_left_out(complete))
    notes += [
        note for model in (a, b) if model.rank < model.p for note in collinearity.exact(model.factor, model.names)
    ]
    return Canonical(correlations, (left, right), (a, b), (wx, wy), cross, tuple(notes))


def discriminant(x: Data, groups: Data) -> Canonical:
    """Fisher's discriminant axes, as `cca` against the indicators of the groups.

    Parameters:
        x: A table of numbers.
        groups: One label a row, with 2 to 100 different values.
    Returns:
        A `Canonical` result, whose `x_scores` best separate the groups.
    References:
        Fisher (1936), The use of multiple measurements in taxonomic problems.

    >>> iris = mv.example("iris")
    >>> discriminant(iris, iris.data["species"]).correlations.round(3).tolist()
    [0.985, 0.471]
    """
    rows = Rows.of(x)
    codes, labels = group_codes(groups, rows)
    if not 2 <= len(labels) <= 100:
        raise DataError(f"The number of groups is {len(labels):,}; choose a column with 2 to 100 different values.")
    members = np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(1, len(labels)))
    return cca(rows, Rows(members, tuple(labels[1:]), rows.index, rows.labelled))
