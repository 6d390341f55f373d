"""Five whitenings (Kessy, Lewin & Strimmer 2018), each computed as a rotation of the Cholesky one.

With Σ = UEUᵀ = LLᵀ, the correlation matrix R = GΘGᵀ and V = diag Σ, W is UE^−½Uᵀ for ZCA, R^−½V^−½ for ZCA-cor,
E^−½Uᵀ for PCA, Θ^−½GᵀV^−½ for PCA-cor, and L⁻¹ for Cholesky. A floor ε is added to the diagonal of Σ, or for the
two correlation methods to that of R.
"""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Literal, get_args

import numpy as np
import pandas as pd

from mvlib.errors import DataError
from mvlib.notes import listing
from mvlib.stats._core import Result, Rows, matrix, points, vector
from mvlib.stats._core.factor import Factor, svd
from mvlib.typing import Data, Floats, Ints, Labelled, Names

Method = Literal["zca", "zca-cor", "pca", "pca-cor", "cholesky"]
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True, eq=False, repr=False)
class Whitening(Result):
    """z = `matrix` @ (x − mean). Without a floor, a column that is constant or fixed by others has no z."""

    method: Method
    origin: Floats
    factor: Factor
    rotation: Floats
    columns: Names | None
    labelled: bool
    unfloored: Factor | None = None
    """The factor of Σ itself, if `factor` has a floor added."""

    @classmethod
    def of(
        cls,
        mean: Floats,
        factor: Factor,
        method: Method,
        columns: Names | None = None,
        labelled: bool = False,
        *,
        eps: float = 0,
        keep_shape: bool = False,
    ) -> Whitening:
        """With `keep_shape`, ZCA of a singular Σ is its pseudo-inverse root, with one z for every column."""
        if method not in METHODS:
            raise DataError(f"There is no whitening called {method!r}; choose from {listing(METHODS)}.")
        if not (isinstance(eps, Real) and 0 <= eps < np.inf):
            raise DataError(f"`eps` is {eps!r}; give 0, or a small positive variance such as 0.01.")
        unit = np.where(factor.std > 0, factor.std, 1) if method.endswith("cor") else np.ones(len(mean))
        unfloored, factor = (factor, factor.floored(eps * unit**2)) if eps else (None, factor)
        if not len(factor.basis):
            raise DataError("Every column has one value only; choose other columns, or give `eps` above 0.")
        if method == "cholesky":
            rotation = np.eye(len(factor.basis))
        elif keep_shape and method.startswith("zca") and len(factor.basis) < len(mean):
            left, _, rows = np.linalg.svd(factor.matrix / unit, full_matrices=False)
            rotation = (rows * (factor.std > 0)).T @ left.T
        else:
            left, _, right = svd(factor.triangle / unit[factor.basis])
            rotation = right @ left.T if method.startswith("zca") else left.T
        return cls(method, mean, factor, rotation, columns, labelled, unfloored)

    @property
    def components(self) -> Names:
        """The names of z: its columns' own names, or PC1, PC2, … for the two PCA methods."""
        if self.method.startswith("pca"):
            return tuple(f"PC{k + 1}" for k in range(len(self.rotation)))
        return tuple(int(j) if self.columns is None else self.columns[j] for j in self._kept)

    @property
    def mean(self) -> Labelled:
        return vector(self.origin, self._labels, "mean")

    @property
    def matrix(self) -> Labelled:
        """W, one row for each z."""
        return matrix(self._forward, self.components, self._labels)

    @property
    def cross_cov(self) -> Labelled:
        """cov(z, x), one row for each z."""
        return matrix(self._cross, self.components, self._labels)

    @property
    def cross_corr(self) -> Labelled:
        """cor(z, x), one row for each z."""
        return matrix(self._correlations, self.components, self._labels)

    def criteria(self) -> pd.Series:
        """The four measures by which ZCA, ZCA-cor, PCA and PCA-cor, in that order, are each the best."""
        both = self._cross, self._correlations
        values = [m[:, self._kept].trace() for m in both] + [(m**2).sum(axis=1).max() for m in both]
        names = ["tr cov(z, x)", "tr cor(z, x)", "max Σⱼ cov(zᵢ, xⱼ)²", "max Σⱼ cor(zᵢ, xⱼ)²"]
        return pd.Series(values, index=names, name=self.method)

    def whiten(self, x: Data) -> Labelled:
        """z = W(x − mean).

        Parameters:
            x: A table, or one point. Named columns are matched by name.
        Returns:
            One row of z for each row of `x`, which is NaN if that row has a missing cell.

        >>> mv.Gaussian(1, [[4]]).whitening().whiten([3, 5]).tolist()
        [[1.0], [2.0]]
        """
        rows, single = points(x, self.columns, len(self.origin))
        with np.errstate(invalid="ignore"):
            z = self._at_once(rows) if rows.needs_no_centring(self.origin, self.factor.std) else self._by_blocks(rows)
        if single:
            return vector(z[0], self._labels and self.components, "z")
        return rows.frame(z, self.components if rows.labelled else ())

    def _at_once(self, rows: Rows) -> Floats:
        z = rows.source @ self._forward.T
        z -= self._forward @ self.origin
        z[~np.isfinite(z[:, 0])] = np.nan  # a missing cell spoils every z, even through a weight of 0
        return z

    def _by_blocks(self, rows: Rows) -> Floats:
        z = np.empty((len(self.rotation), rows.shape[0]))
        for place, block in rows.offsets(self.origin):
            part = np.matmul(self._forward, block, out=z[:, place])
            if len(part) < len(block) or not np.isfinite(part.sum()):
                part[:, ~np.isfinite(block).all(axis=0)] = np.nan
        return z.T

    def colorize(self, z: Data) -> Labelled:
        """The inverse of `whiten`: it takes rows of z, and returns them in the original columns and units.

        >>> mv.Gaussian(1, [[4]]).whitening().colorize([1, 2]).tolist()
        [[3.0], [5.0]]
        """
        rows, single = points(z, self.columns and self.components, len(self.rotation))
        x = rows.array() @ self._backward
        x += self.origin
        return vector(x[0], self._labels, "x") if single else rows.frame(x, self.columns or range(x.shape[1]))

    @property
    def _labels(self) -> Names | None:
        return self.columns if self.labelled else None

    @cached_property
    def _forward(self) -> Floats:
        return self.rotation @ self.factor.whitener

    @cached_property
    def _backward(self) -> Floats:
        return self.rotation @ self.factor.matrix

    @property
    def _kept(self) -> Ints:
        return self.factor.basis if len(self.rotation) == len(self.factor.basis) else np.arange(len(self.origin))

    @cached_property
    def _cross(self) -> Floats:
        plain = self.unfloored
        return self._backward if plain is None else self._forward @ plain.matrix.T @ plain.matrix

    @property
    def _correlations(self) -> Floats:
        plain = self.unfloored
        own = np.ones(1) if plain is None else np.linalg.norm(self._forward @ plain.matrix.T, axis=1)
        spreads = np.outer(own, (plain or self.factor).std)
        return self._cross / np.where(spreads > 0, spreads, 1)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return f"Whitening ({self.method}): z = W(x − mean), with W =", pd.DataFrame(self.matrix)
