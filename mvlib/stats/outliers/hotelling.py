"""Hotelling's test for one row: T² = (x − mean)ᵀS⁻¹(x − mean), against its exact limit for Gaussian data."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np

from mvlib import notes
from mvlib.errors import DataError
from mvlib.stats._core import Rows, group_codes, missing_codes, names_any, points
from mvlib.stats.covariance.empirical import fit_rows
from mvlib.stats.covariance.mcd.estimator import check_support, fit_mcd
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.limits import Null, null_distribution
from mvlib.stats.outliers.result import Judge, Outliers, checked_level
from mvlib.stats.outliers.scores import Scores
from mvlib.stats.outliers.textbook import ClassicalScores, RobustScores
from mvlib.typing import Data, Mask


def outliers(
    data: Data,
    *,
    alpha: float | None = None,
    robust: bool = False,
    reference: Gaussian | Judge | None = None,
    support: float = 0.75,
    groups: Data = None,
    leave_out: Iterable[Hashable] = (),
    fdr: bool | None = None,
) -> Outliers:
    """Flag the rows whose T² a Gaussian row would exceed with probability below `alpha`.

    This is the exact textbook test. Real tables are seldom Gaussian; for those, use `screen`.

    Parameters:
        data: A table of numbers. A row with a missing cell gets no verdict.
        alpha, fdr: The false-alarm probability of each row or, with `fdr`, the false discovery rate. By default it is
            1% a row, or the level of a `Baseline`.
        robust, support: Whether to fit by `fit_mcd`, and its support.
        reference: An earlier fit, a known `Gaussian` or a `Baseline`, against which the rows are judged as new.
        groups: One label a row. Each row is judged within its group.
        leave_out: The labels of rows that take no part in the fit, and are judged as new.
    Returns:
        An `Outliers` result.
    References:
        Hotelling (1947), Multivariate quality control. For the robust fit, Cerioli (2010).

    >>> outliers(mv.example("stackloss"), robust=True, support=0.5).sentence()
    '5 of 21 rows flagged at α = 1%; about 0.21 expected by chance'
    """
    check_support(support)
    if isinstance(reference, Judge | Gaussian) and (robust or groups is not None or names_any(leave_out)):
        raise DataError("A `reference` is already fitted; drop it, or drop robust, groups and leave_out.")
    if isinstance(reference, Judge):
        return reference.judge(data, alpha=alpha, fdr=fdr)
    if reference is not None and not isinstance(reference, Gaussian):
        raise DataError("`reference` must be a Gaussian, such as fit(old_rows). For the model of a screen, use screen.")
    level = checked_level(alpha, fdr)
    if reference is not None:
        rows = points(data, reference.columns, reference.p)[0].detached(data)
        return Outliers(ClassicalScores.against(reference, rows), *level)
    rows = Rows.of(data).detached(data)
    left_out = rows.row_mask(leave_out)
    if groups is None:
        scores = _fitted(rows, left_out, robust, support)
    else:
        scores = _within_groups(rows, groups, left_out, robust, support)
    codes = missing_codes(data)
    return Outliers(replace(scores, codes=codes) if codes else scores, *level)


def _fitted(rows: Rows, left_out: Mask, robust: bool, support: float) -> ClassicalScores:
    """A row in the fit follows Beta, and any other F."""
    chosen = rows.take(~left_out) if left_out.any() else rows
    mcd = fit_mcd(chosen, support=support) if robust else None
    model = mcd or fit_rows(chosen)[0]
    model.require_rows()
    nulls = [null_distribution(model.rank, model.n, new=False)]
    null_index = left_out.astype(np.intp)
    if left_out.any():
        nulls.append(null_distribution(model.rank, model.n, new=True))
    if mcd is None:
        scores = ClassicalScores.of_model(model, rows, tuple(nulls), null_index, left_out)
        _require_distinct_rows(scores, model.rank)
        return scores
    dropped = ~np.asarray(mcd.kept) & chosen.complete()
    if dropped.any():
        null_index[np.flatnonzero(~left_out)[dropped]] = len(nulls)
        nulls.append(mcd.dropped_null)
    return RobustScores.of_model(model, rows, tuple(nulls), null_index, left_out)


def _require_distinct_rows(scores: Scores, rank: int) -> None:
    """Among p + 1 distinct rows, T² depends only on how often each is repeated."""
    first = scores.t2[: 4 * rank + 8][scores.fitted[: 4 * rank + 8]]
    if len(set(first.round(6).tolist())) > rank + 1:  # spares sorting the table
        return
    if (count := len(np.unique(scores.rows.take(scores.fitted).array(), axis=0))) <= rank + 1:
        raise DataError(notes.too_few_distinct_rows(count, rank + 2))


def _within_groups(rows: Rows, groups: Data, left_out: Mask, robust: bool, support: float) -> ClassicalScores:
    codes, labels = group_codes(groups, rows)
    t2, (fit_index, null_index) = np.full(len(codes), np.nan), np.zeros((2, len(codes)), np.intp)
    fitted = np.zeros(len(codes), bool)
    models: dict[Hashable, Gaussian] = {}
    nulls: tuple[Null, ...] = ()
    found = [notes.without_group(rows.labels[codes < 0])] if (codes < 0).any() else []
    for code, label in enumerate(labels):
        at = np.flatnonzero(codes == code)
        try:
            part = _fitted(replace(rows.take(at), index=rows.labels[at]), left_out[at], robust, support)
        except DataError as error:
            found.append(notes.group_not_fitted(label, error, rows.labels[at]))
            continue
        t2[at], fit_index[at], null_index[at] = part.t2, len(models), len(nulls) + part.null_index
        fitted[at], models[label], nulls = part.fitted, part.models[None], nulls + part.nulls
        found += part.notes
    if not models:
        raise DataError(" ".join(found[:2]))
    kind = RobustScores if robust else ClassicalScores
    return kind(
        rows=rows,
        t2=t2,
        models=models,
        fit_index=fit_index,
        nulls=nulls,
        null_index=null_index,
        fitted=fitted,
        left_out=left_out,
        notes=tuple(found),
        group_column=getattr(groups, "name", None),
    )
