"""The kind of cell that each column of a table holds, and how well each line of a grid fits that."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mvlib.data.read.cells import BLANK, DATE, MISSING, NUMBER, PLAIN, TEXT
from mvlib.data.read.grid import Grid
from mvlib.typing import Floats, Ints, Mask

LONG_GRID = 10_000  # lines, beyond which large temporary arrays are slow
SMALL_COUNT = 60  # two counts of up to this many columns can be added in one byte
NEARLY_EMPTY = 0.2  # of the fullest column
STRAY_WORDS = 2  # that a column of numbers may hold...
STRAY_SHARE = 0.02  # ...beside this share of its cells
MOST_COMPARED = 100  # columns, which are enough to tell a summary from a row
FEWEST_IN_SERIES = 4  # values, to see that a column only rises
FEW_CELLS = 2  # between spaces: a remark, and not the start of a row...
WIDE_TABLE = 5  # ...if the table has at least this many columns


def count(kinds: np.ndarray, least: int, most: int = PLAIN, columns: Ints | None = None) -> Ints:
    """How many of each line's cells, in these columns, are of a kind from `least` to `most`."""
    if columns is None:
        columns = np.arange(len(kinds))
    # The kinds are unsigned, so those below `least` wrap round to large numbers.
    if kinds.shape[1] < LONG_GRID:
        return (kinds[columns] - least <= most - least).sum(axis=0, dtype=np.int16)
    total: Any = np.zeros(kinds.shape[1], np.int8 if len(kinds) < SMALL_COUNT else np.int16)
    for column in columns:
        total += (kinds[column] - least <= most - least).view(np.int8)
    return total


@dataclass(frozen=True, eq=False)
class Pattern:
    """Learnt from some `rows` of the table. The counts and masks are for every line of the grid."""

    grid: Grid
    rows: Ints

    @cached_property
    def kinds(self) -> Ints:
        """For each column, the commonest of TEXT, DATE and NUMBER; or BLANK, if it has none of them."""
        cells = np.minimum(self.grid.kinds[:, self.rows], NUMBER)
        kinds = np.array([TEXT, DATE, NUMBER])
        votes = np.array([(cells == kind).sum(axis=1) for kind in kinds])
        return np.where(votes.any(axis=0), kinds[votes.argmax(axis=0)], BLANK)

    @cached_property
    def width(self) -> int:
        return int(np.count_nonzero(self.kinds))

    @cached_property
    def numeric(self) -> Ints:
        return np.flatnonzero(self.kinds == NUMBER)

    @cached_property
    def valued(self) -> Ints:
        """The columns of numbers or dates in which a heading would show: not nearly empty, and free of words."""
        cells = self.grid.kinds[:, self.rows]
        values = np.where(self.kinds >= DATE, (cells >= DATE).sum(axis=1), 0)
        words = (cells == TEXT).sum(axis=1)
        is_used = values > NEARLY_EMPTY * values.max()
        is_pure = is_used & (words <= STRAY_WORDS + STRAY_SHARE * values)
        return np.flatnonzero(is_pure if is_pure.any() else is_used)

    @cached_property
    def first(self) -> int:
        return int(np.argmax(self.kinds != BLANK))

    @cached_property
    def key(self) -> int | None:
        """The column that labels the rows: the first, unless it is a measurement; or else the first of text."""
        if self.kinds[self.first] != NUMBER or self._numbers_the_rows(self.first):
            return self.first
        return next(iter(np.flatnonzero(self.kinds == TEXT).tolist()), None)

    def _numbers_the_rows(self, column: int) -> bool:
        """Whether a column only rises, as years and serial numbers do. The first value may be its name."""
        values = self.grid.values[column, self.rows[1:]]
        values = values[~np.isnan(values)]
        return len(values) >= FEWEST_IN_SERIES and bool((np.diff(values) >= 0).all())

    @cached_property
    def measured(self) -> Ints:
        """The columns of numbers by which lines are compared."""
        return self.numeric[self.numeric != self.key][:MOST_COMPARED]

    @cached_property
    def filled(self) -> Ints:
        return count(self.grid.kinds, MISSING)

    @cached_property
    def fits(self) -> Ints:
        """The numbers in columns of numbers, and the dates in columns of dates."""
        numbers = count(self.grid.kinds, NUMBER, PLAIN, self.numeric)
        dates = count(self.grid.kinds, DATE, DATE, np.flatnonzero(self.kinds == DATE))
        return numbers + dates

    @cached_property
    def words(self) -> Ints:
        """The words in the `valued` columns. A date in a column of numbers counts as one."""
        has_dates = self.kinds[self.valued] == DATE
        among_numbers = count(self.grid.kinds, TEXT, DATE, self.valued[~has_dates])
        among_dates = count(self.grid.kinds, TEXT, TEXT, self.valued[has_dates])
        return among_numbers + among_dates

    @cached_property
    def typical(self) -> int:
        """How many numbers and dates a row has."""
        return int(np.median(self.fits[self.rows]))

    @cached_property
    def full(self) -> Mask:
        """The lines that plainly are rows: they have half the usual values or more."""
        return 2 * self.fits >= max(self.typical, 1)

    @cached_property
    def several(self) -> Mask:
        """The lines that have more than a lone cell, if the table has more than one column."""
        return self.filled >= min(2, self.width)

    @cached_property
    def heading(self) -> Mask:
        """The lines that have words over the values."""
        return (self.words > self.fits) & self.several

    @cached_property
    def sparse(self) -> Mask:
        """The lines that could be rows with many missing cells."""
        sparse = (self.words == 0) & ((self.fits > 0) | self.several)
        if self.grid.separator == " " and self.width >= WIDE_TABLE:
            return sparse & (self.grid.lengths > FEW_CELLS)
        return sparse

    def over_values(self, at: int) -> set[str]:
        """The different cells that a line has in the `valued` columns."""
        cells = self.grid.row(at)
        return {cells[column] for column in self.valued} - {""}

    def numbers(self, rows: Ints) -> Floats:
        """The values of the `measured` columns in these rows, by column and then by row."""
        return self.grid.values[np.ix_(self.measured, rows)]

    def numbers_of(self, at: int) -> Floats:
        return self.grid.values[self.measured, at]
