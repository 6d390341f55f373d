"""The multivariate normal distribution: Mahalanobis distance, density, marginals and conditionals."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from mvlib.errors import DataError
from mvlib.notes import Note, listing, too_few_rows
from mvlib.stats._core import Result, Rows, collinearity, floats, frozen, matrix, points, vector
from mvlib.stats._core.factor import Factor, from_cov, normalised
from mvlib.stats._core.validation import checked_covariance, checked_factor
from mvlib.stats.ellipse import Ellipse, Kind, squared_radius
from mvlib.stats.whitening import Method, Whitening
from mvlib.typing import Data, Floats, Ints, Labelled, Names


class Gaussian(Result):
    """A normal distribution N(mean, cov). Made from pandas objects it gives pandas objects, and otherwise arrays.

    Parameters:
        mean: One number a column, or one for all.
        cov: A symmetric positive semidefinite matrix.

    >>> Gaussian([0, 0], [[4, 1], [1, 1]]).corr.round(6).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """

    factor: Factor
    columns: Names | None = None
    labelled: bool = False
    n: int | None = None
    """The number of rows fitted; None if the parameters were given."""
    is_sample: bool = True
    """Whether a fitted Σ is the sample covariance of its `n` rows, as the limits of T² assume."""
    _mean: Floats
    _notes: tuple[Note, ...] = ()

    def __init__(self, mean: Data, cov: Data) -> None:
        columns = tuple(mean.index) if isinstance(mean, pd.Series) else None
        if isinstance(cov, pd.DataFrame):
            if columns is not None and set(columns) != set(cov.columns):
                raise DataError("`mean` and `cov` name different columns; give both the same names.")
            columns = columns or tuple(cov.columns)
            order = cov.columns.get_indexer(list(columns))
            cov = cov.loc[list(columns), list(columns)] if set(cov.index) == set(columns) else cov.iloc[order, order]
        factor = checked_factor(cov)
        centre = _per_column(mean, factor.matrix.shape[1], "mean")
        vars(self).update(_mean=frozen(centre), factor=factor, columns=columns, labelled=bool(columns))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Gaussian cannot be changed; make a new one.")

    @classmethod
    def from_corr(cls, corr: Data, *, std: Data = 1, mean: Data = 0) -> Gaussian:
        """A model from its correlations.

        Parameters:
            corr: A correlation matrix, or the one correlation of two columns.
            std, mean: One number a column, or one for all.
        Returns:
            The `Gaussian` with Σᵢⱼ = corrᵢⱼ·stdᵢ·stdⱼ.

        >>> Gaussian.from_corr(0.5, std=[2, 1]).cov.round(6).tolist()
        [[4.0, 1.0], [1.0, 1.0]]
        """
        values = floats(corr, "corr")
        values = checked_covariance([[1, values], [values, 1]] if values.ndim == 0 else values, correlation=True)
        named = [tuple(v.axes[-1]) for v in (corr, std, mean) if isinstance(v, pd.Series | pd.DataFrame)]
        columns = named[0] if named else None
        if any(set(other) != set(named[0]) for other in named):
            raise DataError("`corr`, `std` and `mean` name different columns; give them the same names.")
        std, mean = (v[list(named[0])] if isinstance(v, pd.Series) else v for v in (std, mean))
        scale = _per_column(std, len(values), "std")
        if scale.min() < 0:
            raise DataError("`std` has a negative entry; standard deviations are zero or more.")
        factor = from_cov(values * np.outer(scale, scale))
        return Gaussian.from_factor(
            _per_column(mean, len(values), "mean"), factor, columns=columns, labelled=bool(columns)
        )

    @classmethod
    def from_factor(cls, mean: Floats, factor: Factor, like: Rows | Gaussian | None = None, **fields: Any) -> Self:
        """For estimators, without checks. The names come from `like`, and `fields` sets any other attribute."""
        model = cls.__new__(cls)
        labels = {} if like is None else {"columns": like.columns, "labelled": like.labelled}
        vars(model).update(labels | fields, _mean=frozen(mean), factor=factor)
        return model

    @property
    def p(self) -> int:
        return len(self._mean)

    @property
    def rank(self) -> int:
        """The number of columns that are neither constant nor fixed by the others."""
        return len(self.factor.basis)

    @property
    def names(self) -> Names:
        """The column names, or their positions."""
        return self.columns or tuple(range(self.p))

    @property
    def mean(self) -> Labelled:
        return vector(self._mean, self._labels, "mean")

    @property
    def std(self) -> Labelled:
        return vector(self.factor.std, self._labels, "std")

    @property
    def cov(self) -> Labelled:
        return self._square(self._cov)

    @property
    def corr(self) -> Labelled:
        """Correlations. A constant column has 0 with every other."""
        return self._square(normalised(self._cov))

    @property
    def precision(self) -> Labelled:
        """Σ⁻¹. A singular Σ has none, and the error names the columns at fault."""
        return self._square(self._precision)

    @property
    def partial_corr(self) -> Labelled:
        """The correlation of each pair once all other columns are held fixed."""
        return self._square(2 * np.eye(self.p) - normalised(self._precision))

    @property
    def notes(self) -> tuple[Note, ...]:
        """Rows left out of the fit, and columns that are constant or depend on others."""
        if self._too_few_rows:
            return (*self._notes, self._rows_needed)
        names = self._names_in_notes
        return (*self._notes, *collinearity.exact(self.factor, names), *collinearity.almost(self.factor, names))

    def squared_distance(self, x: Data) -> Labelled:
        """The squared Mahalanobis distance, D² = (x − mean)ᵀΣ⁻¹(x − mean).

        Parameters:
            x: A table, or one point. Named columns are matched by name.
        Returns:
            One value a row, which is NaN if the row has a missing cell; or one float.
        References:
            Mahalanobis (1936), On the generalised distance in statistics.

        >>> Gaussian.from_corr(0.8).squared_distance([[1, 1], [1, -1]]).round(2).tolist()
        [1.11, 10.0]
        """
        return self._of_distance(x, "D²", lambda rows, d2: d2)

    def distance(self, x: Data) -> Labelled:
        """The Mahalanobis distance D. It takes and returns what `squared_distance` does.

        >>> Gaussian(0, [[4, 0], [0, 1]]).distance([6, 4])
        5.0
        """
        return self._of_distance(x, "D", lambda rows, d2: np.sqrt(d2))

    def logpdf(self, x: Data) -> Labelled:
        """The log density, −(D² + p·log 2π + log det Σ)/2. It takes and returns what `squared_distance` does.

        A singular model has a density on its own plane, and −∞ off that plane.

        >>> round(Gaussian(0, [[1]]).logpdf(0), 4)
        -0.9189
        """
        triangle = self.factor.triangle if self.rank == self.p else np.linalg.qr(self.factor.matrix.T).R
        constant = self.rank * np.log(2 * np.pi) / 2 + np.log(np.abs(triangle.diagonal())).sum()

        def log_density(rows: Rows, d2: Floats) -> Floats:
            if self.rank < self.p:
                d2[self.factor.broken_relations(rows, self._mean) & ~np.isnan(d2)] = np.inf
            return -0.5 * d2 - constant

        return self._of_distance(x, "logpdf", log_density)

    def sample(self, n: int, *, seed: int) -> Labelled:
        """Random rows, drawn through the Cholesky factor, which unlike eigenvectors is the same on any machine.

        Parameters:
            n, seed: The number of rows, and the seed of NumPy's generator.
        Returns:
            An n × p table.

        >>> Gaussian.from_corr(0.8).sample(5, seed=1).shape
        (5, 2)
        """
        if n < 0:
            raise DataError(f"Cannot draw {n} rows; give zero or more.")
        values = np.random.default_rng(seed).standard_normal((n, self.rank)) @ self.factor.matrix
        values += self._mean
        return pd.DataFrame(values, columns=list(self.names), copy=False) if self.labelled else values

    def diagonal(self) -> Gaussian:
        """The `Gaussian` with the same means and variances, and every covariance set to zero.

        >>> Gaussian.from_corr(0.8).diagonal().squared_distance([1, -1])
        2.0
        """
        basis = np.flatnonzero(self.factor.std)
        factor = Factor(np.diag(self.factor.std)[basis], basis)
        return Gaussian.from_factor(self._mean, factor, self, n=self.n, is_sample=False)

    def marginal(self, columns: Iterable[Hashable]) -> Gaussian:
        """The distribution of some of the columns.

        Parameters:
            columns: Their names or positions.
        Returns:
            A `Gaussian` of those columns, in the order given.

        >>> Gaussian([1, 2], [[4, 1], [1, 1]]).marginal([1]).mean.tolist()
        [2.0]
        """
        at = self.positions(columns)
        fields = {"columns": self._named(at), "n": self.n, "is_sample": self.is_sample}
        return Gaussian.from_factor(self._mean[at], self.factor.select(at), self, **fields)

    def conditional(self, given: Mapping[Any, float]) -> Gaussian:
        """The distribution of the columns a, once the columns b are known.

        Parameters:
            given: The known values, by column name or position.
        Returns:
            A `Gaussian` with mean μ_a + Σ_ab·Σ_bb⁻¹·(x_b − μ_b) and covariance Σ_aa − Σ_ab·Σ_bb⁻¹·Σ_ba.

        >>> rest = Gaussian.from_corr(0.8).conditional({0: 1.0})
        >>> rest.mean.round(2), rest.std.round(2)
        (array([0.8]), array([0.6]))
        """
        given = dict(given)
        known, values = self.positions(given), floats(list(given.values()), "given")
        free = np.delete(np.arange(self.p), known)
        if len(free) == 0 or not np.isfinite(values).all():
            raise DataError("Give a finite value for some of the columns, and leave at least one column free.")
        joint = self.factor.select(np.concatenate([known, free]))
        k = len(known)
        r = int(np.sum(joint.basis < k))
        shift = joint.whitener[:r, :k] @ (values - self._mean[known]) @ joint.matrix[:r, k:]
        rest = Factor(joint.matrix[r:, k:], joint.basis[r:] - k)
        return Gaussian.from_factor(self._mean[free] + shift, rest, self, columns=self._named(free))

    def ellipse(self, level: float = 0.95, *, kind: Kind = "data") -> Ellipse:
        """A contour of a two-column model. `ellipse.squared_radius` has the formulas.

        Parameters:
            level: Its coverage.
            kind: What it covers: the "data", the true "mean", or a new row ("prediction").
        Returns:
            An `Ellipse`.

        >>> Gaussian(0, [[4, 0], [0, 1]]).ellipse(0.95).radii.round(2).tolist()
        [4.9, 2.45]
        """
        if self.p != 2:
            raise DataError(f"An ellipse needs two columns, not {self.p}; choose them with .marginal([a, b]).")
        return Ellipse(self._mean, self.factor, squared_radius(level, kind, self.n), level, kind, self.columns)

    def whitening(self, method: Method = "zca", *, eps: float = 0) -> Whitening:
        """The map z = W(x − mean) under which the covariance is the identity.

        Parameters:
            method: "zca", "zca-cor", "pca", "pca-cor" or "cholesky". The `whitening` module has each one's W.
            eps: A floor added to every eigenvalue λ, so that cov(z) has eigenvalues λ/(λ + eps). Above 0, every
                column stays, and there may be fewer rows than columns.
        Returns:
            A `Whitening`.
        References:
            Kessy, Lewin & Strimmer (2018), Optimal whitening and decorrelation.

        >>> Gaussian(0, [[4, 0], [0, 1]]).whitening("zca").whiten([2, 3]).tolist()
        [1.0, 3.0]
        """
        if not eps:
            self.require_rows()
        return Whitening.of(self._mean, self.factor, method, self.columns, self.labelled, eps=eps)

    def positions(self, columns: Iterable[Hashable]) -> Ints:
        """The positions of columns. An integer that is not a name counts as a position."""
        wanted = [columns] if isinstance(columns, str) else list(columns)
        places: dict[Hashable, int] = {j: j for j in range(self.p)} | {name: j for j, name in enumerate(self.names)}
        if unknown := [name for name in wanted if name not in places]:
            raise DataError(f"The model has no column {listing(unknown)}; choose from {listing(self.names)}.")
        at = [places[name] for name in wanted]
        if not at or len(set(at)) < len(at):
            raise DataError("Name at least one column, and each only once.")
        return np.array(at, dtype=np.intp)

    def require_rows(self) -> None:
        """Refuse a fit that is singular for lack of rows, or that has no spread at all."""
        if self._too_few_rows:
            raise DataError(self._rows_needed)
        if self.rank == 0:
            raise DataError("Every column has one value only, so there is no spread to measure; choose other columns.")

    def _of_distance(self, x: Data, name: str, function: Callable[[Rows, Floats], Floats]) -> Labelled:
        rows, single = points(x, self.columns, self.p)
        self.require_rows()
        result = function(rows, self.factor.squared_norms(rows, self._mean))
        return float(result[0]) if single else rows.series(result, name)

    @property
    def _labels(self) -> Names | None:
        return self.columns if self.labelled else None

    @cached_property
    def _cov(self) -> Floats:
        return self.factor.matrix.T @ self.factor.matrix

    @cached_property
    def _precision(self) -> Floats:
        self.require_rows()
        if self.rank < self.p:
            causes = " ".join(collinearity.exact(self.factor, self._names_in_notes))
            raise DataError(f"Σ has no inverse. {causes} Leave those columns out, or use fit_shrunk.")
        return self.factor.whitener.T @ self.factor.whitener

    @property
    def _too_few_rows(self) -> bool:
        return (
            self.n is not None and self.rank < self.p and self.n <= int(np.count_nonzero(self.factor.std)) != self.rank
        )

    @property
    def _rows_needed(self) -> Note:
        return too_few_rows(int(np.count_nonzero(self.factor.std)), self.n or 0)

    @property
    def _names_in_notes(self) -> Names:
        return self.columns or tuple(f"column {j}" for j in range(self.p))

    def _named(self, at: Ints) -> Names | None:
        return None if self.columns is None else tuple(self.columns[j] for j in at)

    def _square(self, values: Floats) -> Labelled:
        return matrix(values, self._labels, self._labels)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        rank = f", rank {self.rank}" if self.rank < self.p else ""
        fitted = "" if self.n is None else f", fitted to {self.n:,} rows"
        table = pd.DataFrame(np.column_stack([self._mean, self._cov]), list(self.names), ["mean", *self.names])
        return " ".join(
            [f"{type(self).__name__}: {self.p} columns{rank}{fitted}. Mean and covariance.", *self.notes]
        ), table


def _per_column(values: Data, p: int, name: str) -> Floats:
    result = floats(values, name)
    if result.shape not in ((), (p,)) or not np.isfinite(result).all():
        raise DataError(f"`{name}` must be one finite number, or {p} of them to match the matrix.")
    return result + np.zeros(p)
