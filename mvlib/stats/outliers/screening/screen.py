"""A verdict for every row of any numeric table."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mvlib import notes
from mvlib.errors import DataError
from mvlib.stats._core import Rows, group_codes, points
from mvlib.stats._core.validation import check_probability
from mvlib.stats.outliers.result import Judge, Outliers
from mvlib.stats.outliers.scores import Scores
from mvlib.stats.outliers.screening.model import ScreenModel, fit_screen
from mvlib.typing import Data, Ints, Mask

FEWEST_IN_GROUP = 10
Fits = dict[Hashable, tuple[ScreenModel, Ints, Ints]]
"""For each group: its model, its rows, and the cluster that each helped to fit."""


def screen(
    data: Data,
    *,
    alpha: float = 0.01,
    fdr: bool = False,
    groups: Data = None,
    reference: ScreenModel | Judge | None = None,
    leave_out: Iterable[Hashable] = (),
    as_is: Iterable[Hashable] = (),
) -> Outliers:
    """Flag the rows that stand out, in a table that need not be Gaussian or complete.

    The score is a Mahalanobis distance over each row's observed cells, from a robust fit of straightened columns.
    Its limit is fitted to this table's own tail. A distant cluster is set `apart`, and judged by its own fit.

    Parameters:
        data: A table of numbers. It may be skewed, tied, incomplete, collinear, or wider than it is long.
        alpha: The false-alarm probability of each row or, with `fdr`, the false discovery rate.
        groups: One label a row. A row without a group of 10 or more is judged against the whole table.
        reference: The `.model` of an earlier screen, or a `Baseline`, against which the rows are judged as new. If
            its rows followed one another in time, the limit comes from held-out blocks of them.
        leave_out: The labels of rows that take no part in the fit.
        as_is: The names of columns that must not be straightened.
    Returns:
        An `Outliers` result. Only a row without a usable number has no verdict.
    References:
        Little (1988), Robust estimation of the mean and covariance matrix from data with missing values.
        Raymaekers & Rousseeuw (2021), Transforming variables to central normality.

    >>> screen(mv.example("iris")).sentence()
    '50 rows form a separate group, with lower petal_length and petal_width. 0 of 150 rows stand out'
    """
    check_probability(alpha, "alpha")
    if isinstance(reference, Judge) and groups is None:
        return reference.judge(data, alpha=alpha, fdr=fdr)
    if reference is not None and not isinstance(reference, ScreenModel):
        raise DataError("`reference` must be the .model of a screen. For a Gaussian, use outliers.")
    rows = (Rows.of(data) if reference is None else points(data, reference.columns, reference.p)[0]).detached(data)
    left_out, plain = rows.row_mask(leave_out), rows.column_mask(as_is)
    everyone = np.arange(rows.shape[0])
    if reference is None:
        fits = _fit_groups(rows, groups, ~left_out, plain)
    elif groups is None and not left_out.any() and not plain.any():
        fits = {None: (reference.for_new_rows, everyone, np.full(len(everyone), -1))}
    else:
        raise DataError("A `reference` is already fitted; drop it, or drop groups, leave_out and as_is.")

    found = []
    if groups is not None and None in fits:
        found.append(notes.judged_against_whole(rows.labels[fits[None][1]], FEWEST_IN_GROUP))
    scores = measured(rows, fits, left_out)
    return Outliers(
        replace(
            scores,
            notes=(*scores.notes, *found),
            group_column=getattr(groups, "name", None),
            against_baseline=reference is not None,
        ),
        alpha,
        fdr,
    )


def measured(rows: Rows, fits: Fits, left_out: Mask) -> Scores:
    """Every row is put on the scale of the largest cluster, so that one limit serves them all."""
    null = max((model.clusters[0] for model, _, _ in fits.values()), key=lambda main: (main.n, main.tail.nu)).tail
    n, offset, blank = rows.shape[0], 0, []
    t2, fit_index, fitted = np.full(n, np.nan), np.zeros(n, np.intp), np.zeros(n, bool)
    for model, at, fitted_in in fits.values():
        t2[at], nearest = model.score(rows if len(at) == n else rows.take(at), fitted_in, null)
        fit_index[at], fitted[at] = offset + nearest, fitted_in == nearest
        offset += len(model.clusters)
        blank.append(at[np.isnan(t2[at])])
    models = {label: model for label, (model, _, _) in fits.items()}
    found = (notes.no_numbers(rows.labels[np.sort(at)]),) if len(at := np.concatenate(blank)) else ()
    one_null = np.broadcast_to(np.intp(0), n)
    return Scores("screened", rows, t2, models, fit_index, (null,), one_null, fitted, left_out, found)


def _fit_groups(rows: Rows, groups: Data, usable: Mask, as_is: Mask) -> Fits:
    """The key None holds all rows that have no group of their own."""
    fits, others = {}, np.ones(rows.shape[0], bool)
    codes, labels = (np.zeros(0), []) if groups is None else group_codes(groups, rows)
    for code, label in enumerate(labels):
        if usable[at := np.flatnonzero(codes == code)].sum() >= FEWEST_IN_GROUP:
            with suppress(DataError):  # too few distinct rows
                model, fitted_in = fit_screen(rows.take(at), usable[at], as_is)
                fits[label], others[at] = (model, at, fitted_in), False
    if others.any() or not fits:
        model, fitted_in = fit_screen(rows, usable, as_is)
        fits[None] = model, np.flatnonzero(others), fitted_in[others]
    return fits
