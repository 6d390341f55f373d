"""The model behind a screen: the main cluster of rows, any separate groups, and plain T² beside them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mvlib import notes, progress
from mvlib.lazy import lazy
from mvlib.notes import Note
from mvlib.stats._core import Result, Rows, finite
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.cells import Cells
from mvlib.stats.outliers.relations import blame_broken_relations, required_values
from mvlib.stats.outliers.screening.cluster import Cluster
from mvlib.stats.outliers.screening.derived import NO_SOURCE
from mvlib.stats.outliers.screening.plain import PlainFit
from mvlib.stats.outliers.screening.straighten import Straightening
from mvlib.stats.outliers.screening.tail import FittedTail
from mvlib.typing import Floats, Ints, Mask, Names

GROSS_P_VALUE = 1e-12  # at most. It is below a false discovery rate of 0.01% among five million rows
FAR_P_VALUE = 1e-3  # of a row that is only just far by plain T²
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
    """Whether its score comes from plain T²."""

    @classmethod
    def blank(cls, n: int) -> "Measured":
        return cls(np.full(n, np.nan), np.zeros(n, np.int8), np.zeros(n, bool), np.zeros(n, bool))

    def take(self, at: Ints) -> "Measured":
        return Measured(self.t2[at], self.cluster[at], self.gross[at], self.far[at])

    def put(self, place: Ints | slice, other: "Measured") -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine[place] = theirs


@dataclass(frozen=True, eq=False, repr=False)
class ScreenModel(Result):
    """What `screen` fitted. Give it as the `reference` for new rows, or to `save_baseline`."""

    columns: Names | None
    n: int
    clusters: tuple[Cluster, ...]
    """The main cluster first, then any separate groups."""
    sources: Ints
    """For each column, the one of which it is a rising or falling function; or −1."""
    plain: PlainFit | None = None
    exact: Gaussian | None = None
    """Its constant columns and exact relations, which a new row must obey."""
    held_out: bool = False
    """Whether its limit comes from held-out blocks of rows in time order."""
    _later: Callable[[], "ScreenModel"] | None = None

    @lazy
    def for_new_rows(self) -> "ScreenModel":
        """The model by which later rows are judged, and which is saved. It holds no rows."""
        return self._later() if self._later else self

    @property
    def main(self) -> Cluster:
        return self.clusters[0]

    @property
    def p(self) -> int:
        return len(self.sources)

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
        spread = np.where(main.scale > 0, main.scale, np.inf)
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
        derived = np.flatnonzero(self.sources != NO_SOURCE)
        gross[:, derived] &= ~gross[:, self.sources[derived]]
        return gross

    def cells(self, x: Floats, cluster: int, fitted: Mask, far: Mask, null: FittedTail) -> Cells:
        """The cells of rows that one cluster judged."""
        fit = self.clusters[cluster]
        sound = fit.fences.sound(x)
        cells = fit.cells(sound, fitted)
        if self.plain and far.any():
            _blame_by_plain(cells, self.plain, sound, np.flatnonzero(far), fit.straightening)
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
            return each[0][1]
        distances = np.array([distance for distance, _ in each])
        nearest = self._nearest(distances, np.array([measured.t2 for _, measured in each]), null)
        chosen = Measured.blank(len(x))
        for k, (_, measured) in enumerate(each):
            mine = np.flatnonzero(nearest == k)
            chosen.put(mine, measured.take(mine))
        return chosen

    def _score_in(self, cluster: int, x: Floats, fitted: Mask, null: FittedTail) -> tuple[Floats, Measured]:
        """The rows' distances from one cluster, and their scores in it."""
        fit = self.clusters[cluster]
        outside = fit.fences.outside(x)
        gross = np.asarray(outside.any(axis=1))
        sound = np.where(outside, np.nan, x) if gross.any() else x
        distance, t2 = fit.measure(sound, fitted, null)

        by_plain = null.limit(FAR_P_VALUE) * self.plain.excess(sound) if self.plain else np.zeros(len(x))
        far = by_plain > t2
        t2 = np.maximum(t2, by_plain)

        z = fit.fences.z(x[gross])
        added = np.where(self.gross_cells(x[gross], cluster), _gross_scores(z, null), 0).sum(axis=1)
        t2[gross] += added
        distance[gross] += np.where(outside[gross], z**2, 0).sum(axis=1) / len(fit.active)

        t2[np.isnan(x[:, ~fit.straightening.empty]).all(axis=1) & ~gross] = np.nan
        if self.exact:
            required = required_values(self.exact, _for_relations(self.exact, x, sound))
            t2[~np.isnan(required).all(axis=1)] = np.inf
        return distance, Measured(t2, np.full(len(x), cluster), gross, far)

    def _nearest(self, distances: Floats, t2: Floats, null: FittedTail) -> Ints:
        """For each row, the densest cluster in which it is ordinary, since a wide one can reach over its neighbour.

        A row that is ordinary in none goes to the nearest. Its lowest score would be in that with the heaviest tail.
        """
        scales = np.array([cluster.straightening.scale for cluster in self.clusters])
        volumes = np.log(scales[:, (scales > 0).all(axis=0)]).sum(axis=1)
        densities = np.log([cluster.n for cluster in self.clusters]) - volumes
        ordinary = t2 < null.limit(ORDINARY)
        densest = np.where(ordinary, densities[:, None], -np.inf).argmax(axis=0)
        nearest = np.where(np.isnan(t2), np.inf, distances).argmin(axis=0)
        return np.where(ordinary.any(axis=0), densest, nearest)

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


def _blame_by_plain(cells: Cells, plain: PlainFit, x: Floats, far: Ints, shape: Straightening) -> None:
    """Replace the cells of those `far` rows in which plain T² finds a cell that is more to blame."""
    found = plain.cells(x[far])
    clearer = np.nanmax(np.abs(found.residual), axis=1) > np.nanmax(np.abs(cells.residual[far]), axis=1)
    floor, ceiling = shape.floor[plain.columns], shape.ceiling[plain.columns]
    expected, low, high = (np.fmin(np.fmax(values[clearer], floor), ceiling) for values in found[:3])
    cells.put(np.ix_(far[clearer], plain.columns), Cells(expected, low, high, found.residual[clearer]))


def _gross_scores(z: Floats, null: FittedTail) -> Floats:
    """What gross cells add to a row's score: enough to flag it at any level, and more the further out they lie."""
    return null.limit(GROSS_P_VALUE) + z**2
