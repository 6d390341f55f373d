"""The part of a verdict that does not depend on α: each row's T², model and null distribution."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from mvlib.lazy import lazy
from mvlib.notes import Note
from mvlib.stats._core import Rows, frozen, largest
from mvlib.stats.normality import Bulk, check_bulk
from mvlib.stats.outliers.contributions import Cells, contributions, given_the_rest
from mvlib.stats.outliers.limits import BenjaminiHochberg, Null
from mvlib.stats.outliers.relations import required_values
from mvlib.typing import Floats, Ints, Mask

Method = Literal["classical", "robust", "screened"]


@dataclass(frozen=True, eq=False)
class Scores:
    method: Method
    rows: Rows
    t2: Floats
    """NaN where a row has no verdict, and infinite where it breaks an exact relation of its fit."""
    models: dict[Hashable, Any]
    """The fit of each group; without groups, one fit under the key None."""
    fit_index: Ints
    """Which of `fits` judged each row."""
    nulls: tuple[Null, ...]
    null_index: Ints
    fitted: Mask
    """The rows that took part in the fit that judged them."""
    left_out: Mask
    """The rows that the caller kept out of the fit."""
    notes: tuple[Note, ...]
    group_column: Hashable = None
    against_baseline: bool = False

    def __post_init__(self) -> None:
        frozen(self.t2)

    @lazy
    def judged(self) -> int:
        """The number of rows that have a verdict."""
        return int(np.count_nonzero(~np.isnan(self.t2)))

    @lazy
    def complete(self) -> Mask:
        return self.rows.complete()

    @lazy
    def apart(self) -> Mask:
        """The rows of separate groups."""
        separate = np.array([cluster > 0 for _, cluster, _ in self.fits])
        return frozen(separate[self.fit_index] & ~np.isnan(self.t2))

    @lazy
    def worst(self) -> Ints:
        """The positions of the 30 rows of highest T², highest first."""
        at = largest(self.t2, 30)
        return frozen(at[~np.isnan(self.t2[at])])

    @lazy
    def fit_sizes(self) -> Ints:
        """The number of rows that each of `fits` judged."""
        return np.bincount(self.fit_index[~np.isnan(self.t2)], minlength=len(self.fits))

    @lazy
    def bulk(self) -> Bulk:
        """How Gaussian the rows are, for a textbook verdict."""
        return check_bulk(self)

    @lazy
    def p_values(self) -> Floats:
        result = np.empty(len(self.t2))
        for null, mine in self._by_null():
            result[mine] = null.p_value(self.t2[mine])
        return frozen(result)

    @lazy
    def false_discoveries(self) -> BenjaminiHochberg:
        return BenjaminiHochberg(self.p_values)

    def limits(self, alpha: float) -> Floats:
        """Each row's limit, or just one if all rows share it."""
        limits = np.array([null.limit(alpha) for null in self.nulls])
        return limits if len(limits) == 1 else limits[self.null_index]

    @lazy
    def fits(self) -> list[tuple[Hashable, int, Any]]:
        """What measured the rows: each group's Gaussian, or each cluster of its screen, with that cluster's number."""
        if self.method != "screened":
            return [(group, 0, model) for group, model in self.models.items()]
        return [(group, k, cluster) for group, model in self.models.items() for k, cluster in enumerate(model.clusters)]

    def by_fit(self) -> Iterator[tuple[Any, Mask]]:
        """Each fit, with the rows that it judged."""
        for k, (_, _, fit) in enumerate(self.fits):
            if (mine := (self.fit_index == k) & ~np.isnan(self.t2)).any():
                yield fit, mine

    def cells(self) -> Cells:
        result = np.full((4, *self.rows.shape), np.nan)
        for fit, mine in self.by_fit():
            rows = self.rows.take(mine)
            result[:, mine] = (
                fit.cells(rows, self.fitted[mine]) if self.method == "screened" else given_the_rest(fit, rows)
            )
        if np.isinf(self.t2).any():
            broken = ~np.isnan(required := self._required())
            result[:3, broken], result[3, broken] = required[broken], np.inf * (self.rows.array() - required)[broken]
        return Cells(*result)

    def _required(self) -> Floats:
        """The values that would obey the exact relations, for the cells that break them."""
        result = np.full(self.rows.shape, np.nan)
        for k, (group, _, fit) in enumerate(self.fits):
            mine = (self.fit_index == k) & np.isinf(self.t2)
            exact = self.models[group].exact if self.method == "screened" else fit
            result[mine] = required_values(exact, self.rows.take(mine))
        return result

    def contributions(self) -> Floats:
        """A screened row shares its T² among its cells in proportion to their squared residuals."""
        if self.method == "screened":
            squares = np.nan_to_num(self.cells().residual, posinf=np.inf, neginf=np.inf) ** 2 + 1e-300
            ordinary = ~np.isinf(self.t2)
            squares[ordinary] /= squares[ordinary].sum(axis=1, keepdims=True)
            squares[ordinary] *= self.t2[ordinary, None]
            return squares
        if len(self.fits) == 1 and np.isfinite(self.t2).all():
            return contributions(self.fits[0][2], self.rows)
        result = np.full(self.rows.shape, np.nan)
        for fit, mine in self.by_fit():
            result[mine] = contributions(fit, self.rows.take(mine))
        return np.where(np.isnan(self._required()), result, np.inf) if np.isinf(self.t2).any() else result

    def take(self, at: Ints) -> "Scores":
        per_row: dict[str, Any] = {name: value[at] for name, value in vars(self).items() if name in _PER_ROW}
        return replace(self, rows=replace(self.rows.take(at), index=self.rows.labels[at]), **per_row)

    def leave_one_out(self) -> "Scores":
        """The same p-values, with each fitted row's T² taken under the fit of all the others."""
        t2, nulls = np.empty(len(self.t2)), []
        for null, mine in self._by_null():
            t2[mine], without = null.leave_one_out(self.t2[mine])
            nulls.append(without)
        return replace(self, t2=t2, nulls=tuple(nulls))

    def _by_null(self) -> Iterator[tuple[Null, Mask | slice]]:
        for k, null in enumerate(self.nulls):
            yield null, slice(None) if len(self.nulls) == 1 else self.null_index == k


_PER_ROW = ("t2", "fit_index", "null_index", "fitted", "left_out")
