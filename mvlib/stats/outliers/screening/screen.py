"""A verdict for every row of any numeric table."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mvlib import notes
from mvlib.errors import DataError
from mvlib.stats._core import Rows, group_codes, missing_codes, names_any, points
from mvlib.stats.outliers.result import Judge, Outliers, checked_level
from mvlib.stats.outliers.screening.fitting import fit_screen
from mvlib.stats.outliers.screening.model import ScreenModel
from mvlib.stats.outliers.screening.scores import Placed, ScreenScores
from mvlib.typing import Data, Mask
from mvlib.width import check_variables

FEWEST_IN_GROUP = 10


def screen(
    data: Data,
    *,
    alpha: float | None = None,
    fdr: bool | None = None,
    groups: Data = None,
    reference: ScreenModel | Judge | None = None,
    leave_out: Iterable[Hashable] = (),
    as_is: Iterable[Hashable] = (),
) -> Outliers:
    """Flag the rows that stand out, in a table that need not be Gaussian or complete.

    Gross values are found first, flagged at any level, and kept out of the fit. The score is a Mahalanobis distance
    over each row's observed cells, from a robust fit of straightened columns. Its limit is fitted to this table's own
    tail. A distant cluster is set `apart`, and judged by its own fit.

    Parameters:
        data: Up to 500 columns of numbers. They may be skewed, tied, incomplete, collinear, or outnumber the rows.
        alpha, fdr: The false-alarm probability of each row or, with `fdr`, the false discovery rate. By default it is
            1% a row, or the level of a `Baseline`.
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
    '0 of 150 rows stand out. 50 rows form a separate group, with lower petal_length and petal_width'
    """
    if reference is not None and (groups is not None or names_any(leave_out) or names_any(as_is)):
        raise DataError("A `reference` is already fitted; drop it, or drop groups, leave_out and as_is.")
    if isinstance(reference, Judge):
        return reference.judge(data, alpha=alpha, fdr=fdr)
    level = checked_level(alpha, fdr)
    if reference is not None:
        return Outliers(_against(reference, data), *level)

    rows = Rows.of(data).detached(data)
    check_variables(rows.shape[1])
    left_out = rows.row_mask(leave_out)
    fits = _fit_groups(rows, groups, ~left_out, rows.column_mask(as_is))
    scores = ScreenScores.of_fits(rows, fits, left_out)
    found = list(scores.notes)
    if groups is not None and None in fits:
        found.append(notes.judged_against_whole(rows.labels[fits[None].positions], FEWEST_IN_GROUP))
    group_column = getattr(groups, "name", None)
    return Outliers(replace(scores, notes=tuple(found), group_column=group_column, codes=missing_codes(data)), *level)


def _against(reference: ScreenModel, data: Data) -> ScreenScores:
    if not isinstance(reference, ScreenModel):
        raise DataError("`reference` must be the .model of a screen. For a Gaussian, use outliers.")
    rows = points(data, reference.columns, reference.p)[0].detached(data)
    scores = ScreenScores.of_new_rows({None: reference.for_new_rows}, rows, {None: np.arange(rows.shape[0])})
    return replace(scores, against_baseline=True)


def _fit_groups(rows: Rows, groups: Data, usable: Mask, as_is: Mask) -> dict[Hashable, Placed]:
    """The key None holds all rows that have no group of their own."""
    fits = {}
    others = np.ones(rows.shape[0], bool)
    codes, labels = (np.zeros(0), []) if groups is None else group_codes(groups, rows)
    for code, label in enumerate(labels):
        at = np.flatnonzero(codes == code)
        if usable[at].sum() >= FEWEST_IN_GROUP:
            with suppress(DataError):  # too few distinct rows
                model, fitted_in = fit_screen(rows.take(at), usable[at], as_is)
                fits[label] = Placed(model, at, fitted_in)
                others[at] = False
    if others.any() or not fits:
        model, fitted_in = fit_screen(rows, usable, as_is)
        fits[None] = Placed(model, np.flatnonzero(others), fitted_in[others])
    return fits
