"""The model behind a screen: the main cluster of rows, any separate groups, and plain T² beside them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from mvlib import notes, progress
from mvlib.notes import Note
from mvlib.stats._core import Result, Rows, finite
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.cells import Cells
from mvlib.stats.outliers.relations import blame_broken_relations, required_values
from mvlib.stats.outliers.screening.cluster import Cluster
from mvlib.stats.outliers.screening.curves import Curve
from mvlib.stats.outliers.screening.far import blame_by_curve, blame_by_plain, far_excess
from mvlib.stats.outliers.screening.plain import PlainFit
from mvlib.stats.outliers.screening.tail import FittedTail
from mvlib.typing import Floats, Ints, Mask, Names

GROSS_P_VALUE = 1e-12  # at most. It is below a false discovery rate of 0.01% among five million rows
FAR_P_VALUE = 1e-3  # of a row that is only just far
ORDINARY = 0.01  # the level at which a row counts as ordinary in a cluster
TELLING_SHIFT = 3  # spreads. A column sets a group apart from this shift, or from half the largest one
BLOCK_CELLS = 100_000
NOT_FITTED = -1


class Measured(NamedTuple):
    """One value a row."""

    t2: Floats
    cluster: Ints
    gross: Mask
    """Whether it has a gross cell."""
    far: Mask
    """Whether its score is that of a far row."""

    @classmethod
    def blank(cls, n: int) -> Measured:
        return cls(np.full(n, np.nan), np.zeros(n, np.int8), np.zeros(n, bool), np.zeros(n, bool))

    def take(self, at: Ints) -> Measured:
        return Measured(self.t2[at], self.cluster[at], self.gross[at], self.far[at])

    def put(self, place: Ints | slice, other: Measured) -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine[place] = theirs


@dataclass(frozen=True, eq=False, repr=False)
class ScreenModel(Result):
    """What `screen` fitted. Give it as the `reference` for new rows, or to `save_baseline`."""

    columns: Names | None
    n: int
    clusters: tuple[Cluster, ...]
    """The main cluster first, then any separate groups."""
    curves: tuple[Curve, ...] = ()
    plain: PlainFit | None = None
    exact: Gaussian | None = None
    """Its constant columns and exact relations, which a new row must obey."""
    held_out: bool = False
    """Whether its limit comes from held-out blocks of rows in time order."""
    _later: Callable[[], ScreenModel] | None = None

    @cached_property
    def for_new_rows(self) -> ScreenModel:
        """The model by which later rows are judged, and which is saved. It holds no rows."""
        return self._later() if self._later else self

    @property
    def main(self) -> Cluster:
        return self.clusters[0]

    @property
    def p(self) -> int:
        return len(self.main.straightening.median)

    @property
    def names(self) -> Names:
        return self.columns or tuple(range(self.p))

    @property
    def straightened(self) -> list[Hashable]:
        """The columns that were transformed, in any cluster."""
        return self._where(np.any([cluster.straightening.skew for cluster in self.clusters], axis=0))

    @property
    def sparse_columns(self) -> list[Hashable]:
        """The columns that stay out of the covariance because they mostly hold one value, or only two."""
        return self._where(self._inactive & self.main.straightening.sparse)

    @property
    def derived_columns(self) -> list[Hashable]:
        """The columns that stay out of the covariance because they follow exactly from others."""
        return self._where(self._inactive & ~self.main.straightening.sparse & ~self.main.straightening.empty)

    @property
    def notes(self) -> tuple[Note, ...]:
        empty = self._where(self.main.straightening.empty)
        return (notes.almost_empty(empty),) if empty else ()

    def sets_apart(self, cluster: int) -> dict[Hashable, float]:
        """The columns that set a separate group apart, with the shift of its median in the main cluster's spreads."""
        main, other = self.main.straightening, self.clusters[cluster].straightening
        spread = np.where(main.scale > 0, main.scale, other.scale)  # the main cluster may be constant in a column
        spread = np.where(spread > 0, spread, np.inf)
        shifts = np.where(other.empty | main.empty, 0, (other.median - main.median) / spread)
        least = min(np.abs(shifts).max() / 2, TELLING_SHIFT)
        order = np.argsort(-np.abs(shifts), kind="stable")
        return {self.names[j]: float(shifts[j]) for j in order if abs(shifts[j]) >= least}

    def score(self, rows: Rows, fitted_in: Ints, null: FittedTail) -> Measured:
        """Each row's score on the scale of `null`. `fitted_in` is the cluster that it helped to fit, if any."""
        n = rows.shape[0]
        size = max(BLOCK_CELLS // self.p, 1)
        measured = Measured.blank(n)
        for start in range(0, n, size):
            progress.report(f"Measuring the rows: {start / n:.0%}")
            part = slice(start, start + size)
            measured.put(part, self._score_block(finite(rows.take(part).array()), fitted_in[part], null))
        return measured

    def gross_cells(self, x: Floats, cluster: int) -> Mask:
        """A cell that follows from a gross one is not itself to blame."""
        gross = self.clusters[cluster].fences.outside(x)
        for curve in self.curves:
            gross[:, curve.column] &= ~gross[:, curve.source]
        return gross

    def cells(self, x: Floats, cluster: int, fitted: Mask, far: Mask, null: FittedTail) -> Cells:
        """The cells of rows that one cluster judged."""
        fit = self.clusters[cluster]
        sound = fit.fences.sound(x)
        cells = fit.cells(sound, fitted)
        if self.plain and far.any():
            blame_by_plain(cells, sound, np.flatnonzero(far), self.plain, fit.straightening)
        for curve in self.curves:
            blame_by_curve(cells, sound, curve)
        z = fit.fences.z(x)
        gross = self.gross_cells(x, cluster)
        cells.residual[np.isnan(sound) & ~np.isnan(x)] = 0
        cells.residual[gross] = np.copysign(np.sqrt(_gross_scores(z[gross], null)), z[gross])
        if self.exact:
            blame_broken_relations(cells, self.exact, _for_relations(self.exact, x, sound), np.ones(len(x), bool))
        return cells

    def _score_block(self, x: Floats, fitted_in: Ints, null: FittedTail) -> Measured:
        each = [self._score_in(k, x, fitted_in == k, null) for k in range(len(self.clusters))]
        if len(each) == 1:
            return each[0]
        nearest = self._nearest(x, np.array([measured.t2 for measured in each]), null)
        chosen = Measured.blank(len(x))
        for k, measured in enumerate(each):
            mine = np.flatnonzero(nearest == k)
            chosen.put(mine, measured.take(mine))
        return chosen

    def _score_in(self, cluster: int, x: Floats, fitted: Mask, null: FittedTail) -> Measured:
        """The rows' scores, if one cluster were to judge them all."""
        fit = self.clusters[cluster]
        outside = fit.fences.outside(x)
        gross = np.asarray(outside.any(axis=1))
        sound = np.where(outside, np.nan, x) if gross.any() else x

        # The sound cells give a score, which a far row's replaces if that is higher.
        by_fit = fit.t2(sound, fitted, null)
        as_far = null.limit(FAR_P_VALUE) * far_excess(sound, self.plain, self.curves)
        t2 = np.maximum(by_fit, as_far)

        # Each gross cell adds to it.
        added = _gross_scores(fit.fences.z(x[gross]), null)
        t2[gross] += np.where(self.gross_cells(x[gross], cluster), added, 0).sum(axis=1)

        has_no_number = np.isnan(x[:, ~fit.straightening.empty]).all(axis=1)
        t2[has_no_number & ~gross] = np.nan
        if self.exact:
            required = required_values(self.exact, _for_relations(self.exact, x, sound))
            t2[~np.isnan(required).all(axis=1)] = np.inf
        return Measured(t2, np.full(len(x), cluster), gross, as_far > by_fit)

    def _nearest(self, x: Floats, t2: Floats, null: FittedTail) -> Ints:
        """For each row, the densest cluster in which it is ordinary, since a wide one can reach over its neighbour.

        A row that is ordinary in none goes to the nearest. Its lowest score would be in that with the heaviest tail.
        """
        varied = np.unique(np.concatenate([cluster.active for cluster in self.clusters]))
        eligible = np.array([cluster.admits(x, varied) for cluster in self.clusters]) & ~np.isnan(t2)
        scales = np.array([cluster.straightening.scale for cluster in self.clusters])
        volumes = np.log(scales[:, (scales > 0).all(axis=0)]).sum(axis=1)
        densities = np.log([cluster.n for cluster in self.clusters]) - volumes
        ordinary = eligible & (t2 < null.limit(ORDINARY))
        chosen = np.where(ordinary, densities[:, None], -np.inf).argmax(axis=0)

        odd = np.flatnonzero(~ordinary.any(axis=0))
        distances = np.array([cluster.distance(x[odd]) for cluster in self.clusters])
        chosen[odd] = np.where(eligible[:, odd], distances, np.inf).argmin(axis=0)
        return chosen

    @property
    def _inactive(self) -> Mask:
        return ~np.isin(np.arange(self.p), self.main.active)

    def _where(self, mask: Mask) -> list[Hashable]:
        return [self.names[j] for j in np.flatnonzero(mask)]

    def _summary(self) -> tuple[str, pd.DataFrame]:
        transform = self.main.straightening
        treatment = np.select(
            [transform.empty, transform.sparse, self._inactive, transform.skew != 0],
            ["empty", "sparse", "derived", "straightened"],
            "as it is",
        )
        table = {"median": transform.median, "scale": transform.scale, "skew": transform.skew, "treatment": treatment}
        head = f"Screen of {self.n:,} rows, with {notes.counted(len(self.clusters) - 1, 'separate group')}."
        return head, pd.DataFrame(table, list(self.names))


def _for_relations(exact: Gaussian, x: Floats, sound: Floats) -> Floats:
    """A gross part is itself to blame for breaking a relation, and not the column that follows from it."""
    return np.where(np.isin(np.arange(exact.p), exact.factor.basis), sound, x)


def _gross_scores(z: Floats, null: FittedTail) -> Floats:
    """What gross cells add to a row's score: enough to flag it at any level, and more the further out they lie."""
    return null.limit(GROSS_P_VALUE) + z**2
