"""The steps of a screen's fit, in order. Each keeps what it finds out of the later ones."""

from dataclasses import dataclass, replace

import numpy as np

from mvlib import progress
from mvlib.stats._core import Rows, finite
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.gross import MOST_SHARE, fit_fences
from mvlib.stats.outliers.relations import exact_relations
from mvlib.stats.outliers.screening.cluster import fit_cluster
from mvlib.stats.outliers.screening.curves import find_curves
from mvlib.stats.outliers.screening.far import far_excess
from mvlib.stats.outliers.screening.held_out import for_later_rows
from mvlib.stats.outliers.screening.model import NOT_FITTED, ScreenModel
from mvlib.stats.outliers.screening.plain import fit_plain
from mvlib.stats.outliers.screening.sample import fit_sample
from mvlib.stats.outliers.screening.separate import distant_cluster, measurements
from mvlib.typing import Floats, Ints, Mask

FEWEST_SEPARATE = 8  # rows, and more than `MOST_SHARE` of the table
MOST_SEPARATE = 3
LEAST_AGREEMENT = 0.95  # the share of each cluster that the fits must put in that cluster


def fit_screen(rows: Rows, usable: Mask, as_is: Mask) -> tuple[ScreenModel, Ints]:
    """The model, and for each row the cluster that it helped to fit, or `NOT_FITTED`."""
    progress.report("Looking for gross values")
    fences = fit_fences(rows, None if usable.all() else usable)
    sample = fit_sample(rows, usable, fences)
    x = fences.sound(sample.x)

    curves = find_curves(x)
    derived = np.isin(np.arange(rows.shape[1]), [curve.column for curve in curves])
    plain = fit_plain(x, derived)
    is_far = far_excess(x, plain, curves) > 0
    member = np.where(is_far, NOT_FITTED, 0)
    if plain:  # straightening would bend the relation of a total to its parts, so only plain T² checks that
        derived |= plain.sums(sample.x)

    whole = fit_cluster(x[~is_far], fences, as_is, derived)
    model = ScreenModel(rows.columns, int(usable.sum()), (whole,), curves, plain)
    model, member = _with_separate_groups(model, x, member, as_is, derived)

    in_table_order = np.argsort(sample.positions)
    later = _ForNewRows(model, rows, usable, x[in_table_order], member[in_table_order], as_is, derived)
    return replace(model, _later=later), np.where(sample.places < 0, NOT_FITTED, member[sample.places])


def _with_separate_groups(
    model: ScreenModel, x: Floats, member: Ints, as_is: Mask, derived: Mask
) -> tuple[ScreenModel, Ints]:
    """Split distant clusters off the main one. One that is too small to be a group is only kept out of the fit."""
    progress.report("Looking for a separate group")
    whole = model.main
    values = whole.completed(x)[:, measurements(x[:, whole.active])]
    kept_out = False  # only once, or a sparse tail would be peeled away piece by piece
    for _ in range(MOST_SEPARATE):
        main = np.flatnonzero(member == 0)
        distant = distant_cluster(values[main])
        if distant is None:
            break
        is_group = distant.sum() >= FEWEST_SEPARATE and distant.sum() > MOST_SHARE * len(x)
        if not is_group and kept_out:
            break
        kept_out |= not is_group
        split = member.copy()
        split[main[distant]] = len(model.clusters) if is_group else NOT_FITTED
        count = split.max() + 1
        clusters = tuple(fit_cluster(x[split == k], whole.fences, as_is, derived) for k in range(count))
        trial = replace(model, clusters=clusters)
        if is_group and not _tells_apart(trial, x, split):
            break
        model, member = trial, split
    return model, member


def _tells_apart(model: ScreenModel, x: Floats, member: Ints) -> bool:
    """Whether the clusters' own fits give each of them its rows back."""
    agrees = model.score(Rows(x), member, model.main.tail).cluster == member
    return all(agrees[member == k].mean() >= LEAST_AGREEMENT for k in range(len(model.clusters)))


@dataclass(frozen=True, eq=False)
class _ForNewRows:
    """The steps that only a baseline needs, put off until it is asked for."""

    model: ScreenModel
    rows: Rows
    usable: Mask
    x: Floats
    """The sample that was fitted, in the table's order."""
    member: Ints
    as_is: Mask
    derived: Mask

    def __call__(self) -> ScreenModel:
        clusters = tuple(
            for_later_rows(cluster, self.x[self.member == k], self.as_is, self.derived)
            for k, cluster in enumerate(self.model.clusters)
        )
        held_out = clusters[0] is not self.model.main
        return replace(self.model, clusters=clusters, exact=self._exact_relations(), held_out=held_out)

    def _exact_relations(self) -> Gaussian | None:
        """Those of all the sound rows. The sample shows quickly whether there can be any."""
        if exact_relations(Rows(self.x[self.member != NOT_FITTED])) is None:
            return None
        measured = self.model.score(self.rows, np.full(len(self.usable), NOT_FITTED), self.model.main.tail)
        sound = self.usable & ~measured.gross & ~measured.far
        return exact_relations(Rows(finite(self.rows.take(sound).array())))
