"""The scores of Hotelling's T², from the sample covariance or from the robust one."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from mvlib import notes
from mvlib.errors import DataError
from mvlib.notes import Note, listing
from mvlib.stats._core import Rows
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.normality import Bulk, check_bulk
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.cells import Cells, gaussian_cells
from mvlib.stats.outliers.contributions import completed, contributions
from mvlib.stats.outliers.limits import Beta, ChiSquared, Null, null_distribution
from mvlib.stats.outliers.relations import blame_broken_relations, required_values
from mvlib.stats.outliers.scores import Method, Scores
from mvlib.typing import Floats, Ints, Mask

LEAST_D2 = 1e-9
LEAST_P_VALUE = 1e-12  # beyond it, two distributions are matched in proportion
SMALLEST_SHOWN = 1e-15


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassicalScores(Scores):
    method: ClassVar[Method] = "classical"
    title = "Classical T²"
    noun = "T²"
    definition = ""
    assumes_gaussian = True
    far_too_many = 3

    @classmethod
    def of_model(cls, model: Gaussian, rows: Rows, nulls: tuple[Null, ...], null_index: Ints, left_out: Mask) -> Self:
        """A row outside the fit that breaks one of its constants or exact relations is infinitely far."""
        mean = np.asarray(model.mean)
        t2 = model.factor.squared_norms(rows, mean)
        fitted = np.array([isinstance(null, Beta) for null in nulls])[null_index] & ~np.isnan(t2)
        if model.rank < model.p and not fitted.all():
            t2[model.factor.broken_relations(rows, mean) & ~fitted & ~np.isnan(t2)] = np.inf
        return cls(
            rows=rows,
            t2=t2,
            models={None: model},
            fit_index=np.zeros(len(t2), np.intp),
            nulls=nulls,
            null_index=null_index,
            fitted=fitted,
            left_out=left_out,
        )

    @classmethod
    def against(cls, model: Gaussian, rows: Rows) -> Self:
        """Complete rows, as new."""
        if model.n is not None and not model.is_sample:
            raise DataError(
                "The limits of T² do not hold for a shrunk or diagonal covariance. Give the result of fit or fit_mcd "
                "as the reference."
            )
        model.require_rows()
        null = null_distribution(model.rank, model.n, new=True)
        nobody = np.zeros(rows.shape[0], dtype=bool)
        return cls.of_model(model, rows, (null,), nobody.astype(np.intp), nobody)

    @classmethod
    def of_new_rows(cls, models: Mapping[Hashable, Gaussian], rows: Rows, places: Mapping[Hashable, Ints]) -> Self:
        n = rows.shape[0]
        t2 = np.full(n, np.nan)
        fit_index = np.zeros(n, np.intp)
        nulls = []
        for k, (group, at) in enumerate(places.items()):
            part = cls.against(models[group], rows if len(at) == n else rows.take(at))
            t2[at] = _with_blanks(models[group], part)
            fit_index[at] = k
            nulls.append(part.nulls[0])
        placed = np.concatenate(list(places.values()))
        nobody = np.zeros(n, bool)
        return cls(
            rows=rows,
            t2=t2,
            models=dict(models),
            fit_index=fit_index,
            nulls=tuple(nulls),
            null_index=fit_index,
            fitted=nobody,
            left_out=nobody,
            notes=notes.no_numbers(rows.labels[np.sort(placed[np.isnan(t2[placed])])]),
        )

    def with_own(self, at: Ints, own: Self) -> Self:
        both = replace(self, nulls=(*own.nulls, *self.nulls), null_index=self.null_index + len(own.nulls))
        return both._overlaid(at, own)

    @cached_property
    def bulk(self) -> Bulk:
        """How Gaussian the rows are."""
        return check_bulk(self)

    def cells(self) -> Cells:
        cells = Cells.blank(self.rows.shape)
        for model, mine in self.by_fit():
            rows = self.rows.take(mine)
            found = gaussian_cells(model, rows)
            blame_broken_relations(found, model, rows.array(), np.isinf(self.t2[mine]))
            cells.put(mine, found)
        return cells

    def contributions(self) -> Floats:
        if len(self.models) == 1 and np.isfinite(self.t2).all():
            return contributions(next(iter(self.models.values())), self.rows)
        result = np.full(self.rows.shape, np.nan)
        for model, mine in self.by_fit():
            result[mine] = contributions(model, self.rows.take(mine))
            broken = mine & np.isinf(self.t2)
            required = required_values(model, self.rows.take(broken).array())
            result[broken] = np.where(np.isnan(required), result[broken], np.inf)
        return result

    def band(self, column: int, reach: float) -> tuple[float, float]:
        means = np.array([np.asarray(model.mean)[column] for model in self.models.values()])
        stds = np.array([model.factor.std[column] for model in self.models.values()])
        return float((means - reach * stds).min()), float((means + reach * stds).max())

    def space_of(self, row: int, values: Floats) -> tuple[Gaussian, Floats]:
        model = self.models[self.group_of(row)]
        return model, completed(model, values)

    def headline(self, flagged: int, alpha: float, fdr: bool) -> str:
        count = f"{flagged:,} of {self.judged:,} rows flagged at {describe.level(alpha, fdr)}"
        return count if fdr else f"{count}; about {describe.expected(self, alpha)} expected by chance"

    def summary(self, flagged: int, alpha: float, fdr: bool) -> list[str]:
        sentences = [f"{self.title}: {self.headline(flagged, alpha, fdr)}."]
        if failed := describe.failed_checks(self, alpha):
            sentences += [*failed, "These limits assume a Gaussian; mv.screen does not."]
        return sentences

    def how(self) -> str:
        if self.against_baseline:
            return f"This is {self.method} T², with the F limit for new rows."
        return f"This is {self.method} T², with the limit for Gaussian rows."

    def doubts(self) -> list[str]:
        if not self.judged:
            return []
        try:
            test = self.bulk.mardia
        except DataError:  # too few rows to test
            return []
        p = min(test.skewness_p, test.kurtosis_p)
        if not test.faults or p >= describe.CHECK_LEVEL:
            return []
        shown = f"< {SMALLEST_SHOWN:g}" if p < SMALLEST_SHOWN else f"= {p:.1g}"
        return [f"The data are not Gaussian: they are {listing(test.faults)} (Mardia's test, p {shown})."]

    def note_without_verdict(self) -> tuple[Note, ...]:
        if self.against_baseline or self.judged == len(self.t2):
            return ()
        return self.rows.note_left_out(self.complete)

    def method_sentences(self) -> list[str]:
        if self.judged_with_blanks:
            blanks = "The test applied no transformation, and judged a row with blanks by its other cells."
        else:
            blanks = "The test applied no transformation, and did not use rows with a missing cell."
        return [*self._estimate_and_limit(), blanks]

    def _estimate_and_limit(self) -> list[str]:
        if isinstance(self.nulls[0], ChiSquared):
            return [
                "The score was the squared Mahalanobis distance (Hotelling's T²) from a given mean and covariance, "
                "with the χ² limit for Gaussian data."
            ]
        names = listing(dict.fromkeys(null.name for null in self.nulls))
        return [
            "The score was the squared Mahalanobis distance (Hotelling's T²) from the fitted mean and covariance.",
            f"The limit came from the exact {names} distribution for Gaussian data (Tracy, Young & Mason 1992).",
        ]


@dataclass(frozen=True, eq=False, kw_only=True)
class RobustScores(ClassicalScores):
    method = "robust"
    title = "Robust T²"
    noun = "robust T²"
    definition = "Both come from the tightest part of the table (the minimum covariance determinant)."

    def _estimate_and_limit(self) -> list[str]:
        sentences = [
            "The score was the squared Mahalanobis distance (Hotelling's T²) from the reweighted minimum covariance "
            "determinant (MCD) estimate (Rousseeuw & Van Driessen 1999).",
            "Rows kept in the fit were held to the Beta limit for Gaussian data, and others to F (Cerioli 2010).",
        ]
        # A saved baseline does not record its support.
        if support := getattr(self.models[self.group_of(0)], "support", None):
            sentences.insert(1, f"The estimate was made at support {support:g}.")
        return sentences


def _with_blanks(model: Gaussian, scores: Scores) -> Floats:
    """A row with blanks gets the T² that is as rare, in all columns, as its own is in those that it has."""
    t2 = scores.t2.copy()
    at = np.flatnonzero(np.isnan(t2))
    if len(at) == 0:
        return t2
    x = scores.rows.take(at).array()
    mean = np.asarray(model.mean)
    observed = np.isfinite(x[:, model.factor.basis]).sum(axis=1)
    d2 = model.factor.squared_norms(Rows(completed(model, x)), mean)
    for count in np.unique(observed[observed > 0]):
        mine = observed == count
        own_null = null_distribution(count, model.n, new=True)
        bounded = np.clip(d2[mine], LEAST_D2, own_null.limit(LEAST_P_VALUE))
        p_values = np.minimum(own_null.p_value(bounded), 1 - LEAST_P_VALUE)
        t2[at[mine]] = scores.nulls[0].limit(p_values) * d2[mine] / bounded
    if model.rank < model.p:
        t2[at[model.factor.broken_relations(Rows(x), mean)]] = np.inf
    return t2
