"""The model behind a screen: the main cluster of rows, and any separate groups."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from mvlib import notes, progress
from mvlib.lazy import lazy
from mvlib.notes import Note
from mvlib.stats._core import Result, Rows, finite
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.relations import exact_relations
from mvlib.stats.outliers.screening.cluster import Cluster, fit_cluster
from mvlib.stats.outliers.screening.held_out import for_later_rows
from mvlib.stats.outliers.screening.sample import fit_sample
from mvlib.stats.outliers.screening.separate import separate_group
from mvlib.stats.outliers.screening.tail import FittedTail
from mvlib.typing import Floats, Ints, Mask, Names

MOST_SEPARATE = 3
BLOCK_CELLS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class ScreenModel(Result):
    """What `screen` fitted. Give it as the `reference` for new rows, or to `save_baseline`."""

    columns: Names | None
    n: int
    clusters: tuple[Cluster, ...]
    """The main cluster first, then any separate groups."""
    exact: Gaussian | None = None
    """Its constant columns and exact relations, which a new row must obey."""
    held_out: bool = False
    """Whether its limit comes from held-out blocks of rows in time order."""
    _later: Callable[[], "ScreenModel"] | None = None

    @lazy
    def for_new_rows(self) -> "ScreenModel":
        """The model by which later rows are judged, and which is saved."""
        return self._later() if self._later else self

    @property
    def p(self) -> int:
        return len(self.clusters[0].straightening.median)

    @property
    def names(self) -> Names:
        return self.columns or tuple(range(self.p))

    @property
    def straightened(self) -> list[Hashable]:
        """The columns that were transformed, in any cluster."""
        return self._where(np.any([cluster.straightening.skew for cluster in self.clusters], axis=0))

    @property
    def sparse_columns(self) -> list[Hashable]:
        """The columns that mostly hold one value or only two, and are checked for gross values alone."""
        main = self.clusters[0]
        return self._where(main.straightening.sparse & ~np.isin(np.arange(self.p), main.active))

    @property
    def notes(self) -> tuple[Note, ...]:
        empty = self._where(np.isnan(self.clusters[0].straightening.scale))
        return (notes.almost_empty(empty),) if empty else ()

    def sets_apart(self, cluster: int) -> dict[Hashable, float]:
        """The columns that set a separate group apart, with the shift of its median in the main cluster's spreads."""
        main, other = self.clusters[0].straightening, self.clusters[cluster].straightening
        spread = np.where(main.scale > 0, main.scale, np.abs(other.median - main.median) / 10)  # for a constant column
        shifts = np.nan_to_num(np.divide(other.median - main.median, spread, out=np.zeros(self.p), where=spread > 0))
        order = np.argsort(-np.abs(shifts), kind="stable")
        return {self.names[j]: float(shifts[j]) for j in order if abs(shifts[j]) >= min(abs(shifts[order[0]]) / 2, 3)}

    def score(self, rows: Rows, fitted_in: Ints, null: FittedTail) -> tuple[Floats, Ints]:
        """Each row's T² on the scale of `null`, and the cluster that gave it.

        That is the densest cluster in which the row is ordinary, since a wide one can reach over its neighbour.
        If the row is ordinary in none, it is the one that gives the lowest T².
        """
        scales = np.array([one.straightening.scale for one in self.clusters])
        densities = np.log([one.n for one in self.clusters]) - np.log(scales[:, (scales > 0).all(axis=0)]).sum(axis=1)
        preference, ordinary = (densities.min() - densities - 1)[:, None], null.limit(0.01)  # lower than any T²
        n, size = rows.shape[0], max(BLOCK_CELLS // self.p, 1)
        t2, nearest = np.empty(n), np.empty(n, np.intp)
        for start in range(0, n, size):
            progress.report(f"Measuring the rows: {start / n:.0%}")
            part = slice(start, start + size)
            x = finite(rows.take(part).array())
            each = np.array([one.t2(x, fitted_in[part] == k, null) for k, one in enumerate(self.clusters)])
            nearest[part] = np.where(each < ordinary, preference, np.nan_to_num(each, nan=np.inf)).argmin(axis=0)
            t2[part] = each[nearest[part], np.arange(len(x))]
        if self.exact:
            t2[self.exact.factor.broken_relations(rows, np.asarray(self.exact.mean))] = np.inf
        return t2, nearest

    def _where(self, mask: Mask) -> list[Hashable]:
        return [self.names[j] for j in np.flatnonzero(mask)]

    def _summary(self) -> tuple[str, pd.DataFrame]:
        transform = self.clusters[0].straightening
        treatment = np.select(
            [np.isnan(transform.scale), transform.sparse, transform.skew != 0],
            ["empty", "sparse", "straightened"],
            "as it is",
        )
        table = {"median": transform.median, "scale": transform.scale, "skew": transform.skew, "treatment": treatment}
        head = f"Screen of {self.n:,} rows, with {notes.counted(len(self.clusters) - 1, 'separate group')}."
        return head, pd.DataFrame(table, list(self.names))


def fit_screen(rows: Rows, usable: Mask, as_is: Mask) -> tuple[ScreenModel, Ints]:
    """The model, and for each row the cluster that it helped to fit, or −1."""
    progress.report("Choosing the rows to fit")
    x, positions, place = fit_sample(rows, usable)
    clusters, member = [fit_cluster(x, as_is)], np.zeros(len(x), np.intp)
    while len(clusters) <= MOST_SEPARATE:
        progress.report("Looking for a separate group")
        main, at = clusters[0], np.flatnonzero(member == 0)
        apart = separate_group(main.standardised(x[at]), main.straightening.step, main.active)
        if apart is None or apart.sum() < len(x) / 20 or (~np.isnan(x[at[apart]])).sum(axis=0).max() < 3:
            break
        member[at[apart]] = len(clusters)
        clusters = [fit_cluster(x[at[~apart]], as_is), *clusters[1:], fit_cluster(x[at[apart]], as_is)]
    model = ScreenModel(rows.columns, int(usable.sum()), tuple(clusters))

    later = partial(_for_new_rows, model, rows, usable, as_is, x, member, positions)
    return replace(model, _later=later), np.where(place < 0, -1, member[place])


def _for_new_rows(
    model: ScreenModel, rows: Rows, usable: Mask, as_is: Mask, x: Floats, member: Ints, positions: Ints
) -> ScreenModel:
    """`x` is the sample that was fitted, with each row's cluster and its position in the table."""
    order = np.argsort(positions)
    x, member = x[order], member[order]
    clusters = tuple(for_later_rows(one, x[member == k], as_is) for k, one in enumerate(model.clusters))
    exact = exact_relations(Rows(x)) and exact_relations(Rows(rows.take(usable).source))
    return replace(model, clusters=clusters, exact=exact, held_out=clusters[0] is not model.clusters[0])
