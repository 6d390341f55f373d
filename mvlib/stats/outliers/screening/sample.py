"""The rows that a screen is fitted to. Their choice ignores units, and the order of rows and columns."""

from typing import NamedTuple

import numpy as np

from mvlib import notes
from mvlib.errors import DataError
from mvlib.stats._core import Rows, finite
from mvlib.stats.gross import Fences
from mvlib.typing import Floats, Ints, Mask

MOST_ROWS = 5000
ROWS_A_COLUMN = 20  # a very wide table gives this many, if that is more
OTHERS_A_REPEAT = 5  # a row that is repeated very often would shrink the fit onto itself, so it gets this many others
FEWEST_REPEATS = 3
LARGEST = 1e150  # its square is still a float

FEWEST_DISTINCT = 5  # rows, or p + 2 if that is fewer
FEWEST_DISTINCT_IF_REPEATED = 8
FEWEST_YES_NO = 20  # rows of a table of yes and no, which has few distinct ones by nature
PLAINLY_ENOUGH = 50  # with this many different sizes of row, the distinct rows need no counting
MOST_COUNTED = 100_000

# A row's size is lopsided and curved, so that the rows of a grid differ in it too. Any odd numbers would serve.
LOPSIDED = 0.3
CURVED = 1.7
OFF_CENTRE = 0.01  # of a column's range, so that no two columns give the same size at their medians


class Sample(NamedTuple):
    x: Floats
    positions: Ints
    """Where its rows are in the table."""
    places: Ints
    """For every row of the table, its place in the sample, or that of an identical row; or −1."""


def fit_sample(rows: Rows, usable: Mask, fences: Fences) -> Sample:
    """Usable rows, evenly spaced in their size."""
    if (np.fmax(-fences.lowest, fences.highest) >= LARGEST).any():
        raise DataError(notes.TOO_LARGE)
    sizes = _sizes(rows, fences)
    chosen = np.flatnonzero(usable & ~np.isnan(sizes))
    chosen = chosen[np.argsort(sizes[chosen])]
    starts = np.flatnonzero(np.diff(sizes[chosen], prepend=-1))
    if len(starts) < PLAINLY_ENOUGH:
        _require_distinct_rows(finite(rows.take(chosen[:: 1 + len(chosen) // MOST_COUNTED]).array()))
    chosen = _without_many_repeats(chosen, starts)
    most = max(MOST_ROWS, ROWS_A_COLUMN * rows.shape[1])
    if len(chosen) > most:
        chosen = chosen[(2 * np.arange(most) + 1) * len(chosen) // (2 * most)]

    places = np.searchsorted(sizes[chosen], sizes).clip(max=len(chosen) - 1)
    places[(sizes[chosen][places] != sizes) | ~usable] = -1
    places[chosen] = np.arange(len(chosen))
    return Sample(finite(rows.take(chosen).array()), chosen, places)


def _without_many_repeats(chosen: Ints, starts: Ints) -> Ints:
    """`starts` has the first place of each run of identical rows."""
    if len(starts) <= 2:
        return chosen
    repeats = np.diff(starts, append=len(chosen))
    most = max((len(chosen) - repeats.max()) // OTHERS_A_REPEAT, FEWEST_REPEATS)
    place_in_run = np.arange(len(chosen)) - np.repeat(starts, repeats)
    return chosen[place_in_run < most]


def _require_distinct_rows(x: Floats) -> None:
    """A few rows, each repeated, would pass as a table without outliers."""
    distinct = len(np.unique(np.nan_to_num(x), axis=0))
    fewest = FEWEST_DISTINCT if distinct == len(x) else FEWEST_DISTINCT_IF_REPEATED
    needed = min(x.shape[1] + 2, fewest)
    is_yes_no = len(x) >= FEWEST_YES_NO and max(len(np.unique(column[~np.isnan(column)])) for column in x.T) == 2
    if distinct < needed and not is_yes_no:
        raise DataError(notes.too_few_distinct_rows(distinct, needed))


def _sizes(rows: Rows, fences: Fences) -> Floats:
    """A measure of each row's size, or NaN if it has no number. Few rows tie on it unless they are identical."""
    sizes = np.empty(rows.shape[0])
    weights = 1 / fences.spread[:, None]
    centre = np.nan_to_num(fences.median + OFF_CENTRE * (fences.highest - fences.lowest))
    with np.errstate(over="ignore", invalid="ignore"):
        for place, block in rows.offsets(centre):
            known = np.isfinite(block)
            z = np.ascontiguousarray(np.where(known, block, 0)) * weights
            cells = np.abs(z) + LOPSIDED * z + known / (CURVED + z * z)
            sizes[place] = np.where(known.any(axis=0), np.fmin(cells.sum(axis=0), LARGEST), np.nan)
    return sizes
