"""The correlations of a table, by any method."""

from typing import Literal, overload

import numpy as np

from mvlib.errors import DataError
from mvlib.stats._core import Rows
from mvlib.stats.correlation.groups import Grouping
from mvlib.stats.correlation.joint import fit_joint
from mvlib.stats.correlation.pairwise import moments
from mvlib.stats.correlation.partial import PartialCorrelations
from mvlib.stats.correlation.plain import Correlations
from mvlib.stats.correlation.ranks import rank_moments, ranked
from mvlib.typing import Data
from mvlib.width import check_variables

METHODS = ("pearson", "spearman", "partial")


@overload
def correlations(
    data: Data, *, method: Literal["pearson", "spearman"] = "pearson", groups: Data = None
) -> Correlations: ...


@overload
def correlations(data: Data, *, method: Literal["partial"]) -> PartialCorrelations: ...


def correlations(data: Data, *, method: str = "pearson", groups: Data = None) -> Correlations | PartialCorrelations:
    """The correlation of every pair of columns, the blocks that they form, and the pairs that could mislead.

    Parameters:
        data: 2 to 500 columns of numbers. A pair uses every row that has both values.
        method: "pearson"; "spearman", of the ranks; or "partial", with all the other columns held fixed.
        groups: One label a row, to compare the correlations within groups. Rows without one form a group of their own.
            Not for partial correlations.
    Returns:
        `Correlations`, or `PartialCorrelations`.
    References:
        Fisher (1921), On the "probable error" of a coefficient of correlation deduced from a small sample.
        Williams & Rast (2020), Back to the basics: rethinking partial correlation network methodology.

    >>> correlations(mv.example("iris")).blocks
    [['sepal_length', 'petal_length', 'petal_width']]
    """
    if method not in METHODS:
        raise DataError(f"There is no method {method!r}; choose from pearson, spearman and partial.")
    if method == "partial" and groups is not None:
        raise DataError("Partial correlations take no `groups`; give the rows of one group at a time.")
    rows = Rows.of(data).detached(data)
    check_variables(rows.shape[1])
    if rows.shape[1] < 2:
        raise DataError("A correlation needs two numeric columns; choose more.")

    ranks = ranked(rows) if method == "spearman" else None
    found = rank_moments(ranks) if ranks else moments(rows)
    defined = ~np.isnan(found.r)
    if defined.sum() == defined.trace():
        raise DataError("No two columns vary over three rows that they share. Choose other columns, or add rows.")
    grouping = None if groups is None else Grouping.of(rows, found, groups, ranks=ranks is not None)
    plain = Correlations(rows, ranks, found, grouping)
    return PartialCorrelations(rows, plain, fit_joint(rows)) if method == "partial" else plain
