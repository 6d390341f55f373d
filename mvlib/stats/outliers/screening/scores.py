"""The scores of a screen."""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from mvlib import notes
from mvlib.stats._core import Rows, finite, frozen
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.causes import shown_name
from mvlib.stats.outliers.cells import Cells
from mvlib.stats.outliers.scores import Scores
from mvlib.stats.outliers.screening import words
from mvlib.stats.outliers.screening.cluster import Cluster
from mvlib.stats.outliers.screening.gross_causes import GrossCause, gross_causes
from mvlib.stats.outliers.screening.model import NOT_FITTED, Measured, ScreenModel
from mvlib.stats.outliers.screening.tail import TINY, FittedTail
from mvlib.typing import Floats, Ints, Mask

FAR_FROM_ALL = 1e-4  # a row with a smaller p-value in its nearest cluster belongs to no separate group
MOST_GROUPS_NAMED = 3
ANY_BY_CHANCE = 0.05  # the probability that any ordinary row of the table is counted among those with a shared cause
MOST_EXPLAINED = 40  # rows whose cells are worked out, to find a column that most of them share


class Placed(NamedTuple):
    """A model, the rows that it judges, and the cluster that each of them helped to fit."""

    model: ScreenModel
    positions: Ints
    fitted_in: Ints


class Finding(NamedTuple):
    sentence: str
    columns: list[Hashable]
    """Those that it names."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ScreenScores(Scores):
    method = "screened"
    title = "Score"
    noun = "score"
    definition = "The score is this, from a robust fit of the straightened columns."
    assumes_gaussian = False
    far_too_many = 5  # most real tables do hold a few odd rows
    per_row = (*Scores.per_row, "cluster", "has_gross", "far")

    nulls: tuple[FittedTail]
    cluster: Ints
    """Which cluster of its model judged each row."""
    has_gross: Mask
    far: Mask
    """The rows that have the score of a far row."""

    @classmethod
    def of_fits(cls, rows: Rows, fits: Mapping[Hashable, Placed], left_out: Mask) -> Self:
        """Every row is put on the scale of the largest cluster, so that one limit serves them all."""
        n = rows.shape[0]
        null = max((fit.model.main for fit in fits.values()), key=lambda main: (main.n, main.tail.nu)).tail
        measured = Measured.blank(n)
        fit_index = np.zeros(n, np.intp)
        fitted, placed = np.zeros((2, n), bool)
        for k, (model, at, fitted_in) in enumerate(fits.values()):
            part = model.score(rows if len(at) == n else rows.take(at), fitted_in, null)
            measured.put(at, part)
            fit_index[at] = k
            fitted[at] = fitted_in == part.cluster
            placed[at] = True
        return cls(
            rows=rows,
            t2=measured.t2,
            models={group: fit.model for group, fit in fits.items()},
            fit_index=fit_index,
            nulls=(null,),
            null_index=np.broadcast_to(np.intp(0), n),
            fitted=fitted,
            left_out=left_out,
            notes=notes.no_numbers(rows.labels[placed & np.isnan(measured.t2)]),
            cluster=measured.cluster,
            has_gross=measured.gross,
            far=measured.far,
        )

    @classmethod
    def of_new_rows(cls, models: Mapping[Hashable, ScreenModel], rows: Rows, places: Mapping[Hashable, Ints]) -> Self:
        fits = {group: Placed(models[group], at, np.full(len(at), NOT_FITTED)) for group, at in places.items()}
        return cls.of_fits(rows, fits, np.zeros(rows.shape[0], bool))

    def with_own(self, at: Ints, own: Self) -> Self:
        return self._overlaid(at, replace(own, t2=self.tail.from_other(own.t2, own.tail)))

    @property
    def tail(self) -> FittedTail:
        return self.nulls[0]

    @cached_property
    def gross(self) -> Mask:
        return frozen(self.has_gross)

    @cached_property
    def apart(self) -> Mask:
        return frozen((self.cluster > 0) & (self.t2 < self.tail.limit(FAR_FROM_ALL)))

    def peers(self, row: int, among: Ints) -> Mask:
        return super().peers(row, among) & (self.cluster[among] == self.cluster[row])

    def by_cluster(self) -> Iterator[tuple[ScreenModel, int, Mask]]:
        """Each model and the number of each of its clusters, with the rows that it judged."""
        for model, judged in self.by_fit():
            for cluster in range(len(model.clusters)):
                mine = judged & (self.cluster == cluster)
                if mine.any():
                    yield model, cluster, mine

    def cells(self) -> Cells:
        return self._cells

    @cached_property
    def _cells(self) -> Cells:
        cells = Cells.blank(self.rows.shape)
        for model, cluster, mine in self.by_cluster():
            x = finite(self.rows.take(mine).array())
            cells.put(mine, model.cells(x, cluster, self.fitted[mine], self.far[mine], self.tail))
        return frozen(cells)

    def contributions(self) -> Floats:
        """A row shares its score among its cells in proportion to their squared residuals."""
        residual = self.cells().residual
        shares = np.where(np.isnan(residual), 0, residual**2) + TINY
        finite_rows = ~np.isinf(self.t2)
        shares[finite_rows] /= shares[finite_rows].sum(axis=1, keepdims=True)
        shares[finite_rows] *= self.t2[finite_rows, None]
        return shares

    def gross_ranges(self) -> tuple[Floats, Floats]:
        lowest, highest = super().gross_ranges()
        for model, cluster, mine in self.by_cluster():
            x = finite(self.rows.take(mine).array())
            gross = model.gross_cells(x, cluster)
            fences = model.clusters[cluster].fences
            lowest[mine] = np.where(gross, fences.lowest, np.nan)
            highest[mine] = np.where(gross, fences.highest, np.nan)
        return lowest, highest

    @cached_property
    def gross_causes(self) -> list[GrossCause]:
        """The gross cells, gathered by their column and side. The cause of most rows comes first."""
        gross = self.take(np.flatnonzero(self.gross))
        medians = np.array([model.main.fences.median for model in self.models.values()])
        return gross_causes(gross, medians[gross.fit_index])

    def band(self, column: int, reach: float) -> tuple[float, float]:
        ends = [cluster.band(column, reach) for model in self.models.values() for cluster in model.clusters]
        return float(np.min(ends)), float(np.max(ends))

    def space_of(self, row: int, values: Floats) -> tuple[Gaussian, Floats]:
        model = self.models[self.group_of(row)]
        if self.far[row] and model.plain:
            return model.plain.gaussian, model.plain.offsets(finite(values))
        cluster: Cluster = model.clusters[self.cluster[row]]
        return cluster.gaussian, cluster.offsets(values)

    def headline(self, flagged: int, alpha: float, fdr: bool) -> str:
        verb = "stands" if flagged == 1 else "stand"
        sentences = [f"{flagged:,} of {self.judged:,} rows {verb} out."]
        if self._shared_cause:
            sentences.append(self._shared_cause.sentence)
        sentences += [group.sentence for group in self._separate_groups[:MOST_GROUPS_NAMED]]
        return " ".join(sentences).removesuffix(".")

    def findings(self) -> list[str]:
        further = [cause for cause in self.gross_causes if cause is not self._shared_cause]
        return [*(blame.sentence for blame in self._shared_blame), *words.further_causes(further)]

    def columns_named(self) -> list[Hashable]:
        first = [self._shared_cause.column] if self._shared_cause else []
        findings = [*self._separate_groups[:MOST_GROUPS_NAMED], *self._shared_blame]
        others = [column for finding in findings for column in finding.columns]
        return list(dict.fromkeys([*first, *others, *(cause.column for cause in self.gross_causes)]))

    @property
    def _shared_cause(self) -> GrossCause | None:
        """The commonest gross cause, if it suggests a unit, or if it explains most of what is beyond chance."""
        fewest = max(2, len(self._beyond_chance))
        return next((cause for cause in self.gross_causes if cause.rows >= fewest or cause.is_unit), None)

    @cached_property
    def _beyond_chance(self) -> Ints:
        """The positions of the rows that are far or too odd for chance, and have no gross value."""
        too_odd = self.t2 > self.tail.limit(ANY_BY_CHANCE / max(self.judged, 1))
        return np.flatnonzero((self.far | too_odd) & ~self.gross)

    @cached_property
    def _shared_blame(self) -> list[Finding]:
        """A finding, if most of those rows have the same column to blame."""
        at = self._beyond_chance
        if len(at) < 2:
            return []
        some = at[:: math.ceil(len(at) / MOST_EXPLAINED)]
        blamed = np.bincount(self.take(some).contributions().argmax(axis=1))
        column = int(blamed.argmax())
        if 2 * blamed[column] <= len(some):
            return []
        rows = int(blamed[column]) if len(some) == len(at) else None
        sentence = words.shared_blame(rows, shown_name(self, column))
        return [Finding(sentence, [self.rows.names[column]])]

    @cached_property
    def _separate_groups(self) -> list[Finding]:
        """A finding on each, the largest first."""
        groups = []
        for k, (group, model) in enumerate(self.models.items()):
            for cluster in range(1, len(model.clusters)):
                size = int(np.count_nonzero(self.apart & (self.fit_index == k) & (self.cluster == cluster)))
                if size:
                    sentence = words.separate_group(size, group, model, cluster)
                    groups.append((size, Finding(sentence, list(model.sets_apart(cluster)))))
        return [finding for _, finding in sorted(groups, key=lambda group: -group[0])]

    def summary(self, flagged: int, alpha: float, fdr: bool) -> list[str]:
        return [
            describe.with_stop(self.headline(flagged, alpha, fdr)),
            *self.findings(),
            describe.by_chance(self, alpha, fdr),
            self.how(),
            *describe.failed_checks(self, alpha),
        ]

    def how(self) -> str:
        return words.how(self, self.tail)

    def method_sentences(self) -> list[str]:
        sentences = words.methods(self, self.tail, far=int(self.far.sum()))
        if self._separate_groups:
            sentences += [*(group.sentence for group in self._separate_groups), "Each separate group had its own fit."]
        return sentences
