"""Where the tables of a grid lie. A table is a long run of lines with the same pattern of cell kinds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mvlib.data.read.cells import DATE, MISSING
from mvlib.data.read.finding import ends, heading, labels
from mvlib.data.read.finding.pattern import Pattern, count
from mvlib.data.read.finding.summaries import summaries, without
from mvlib.data.read.grid import Grid, sample
from mvlib.typing import Ints

MOST_TABLES = 30
FEWEST_VALUES = 4  # in the lines above or below a table, for them to be searched for another
MOST_GAPS = 300  # among the rows, at which another table is looked for
PLAIN_HEADING = 3  # different words, which make a heading even with no gap before it
TEXT_ROWS = 200  # in which the words of a first line are looked for
ONE_COLUMN_WEIGHT = 0.25  # of a number in the size of a table that has only one column of them
TEXT_WEIGHT = 0.1  # of a row in a table's size...
MOST_TEXT_SIZE = 5  # ...up to this, so that a long text never outweighs a table of numbers


@dataclass(frozen=True, eq=False)
class Found:
    """A table's place in its grid."""

    pattern: Pattern
    rows: Ints
    heading: list[int]
    """The lines above it that may hold names."""
    start: int
    stop: int
    """The lines from `start` up to `stop` belong to no other table."""
    reach: int
    """A line with values that lies between `start` and this, and is left out, might have been a row."""
    summaries: list[int]
    """The lines among or beside the rows that sum them up."""

    @property
    def size(self) -> float:
        """Its count of numbers. A single column counts for less, and text for almost nothing."""
        columns = len(self.pattern.numeric)
        numbers: float = len(self.rows) * min(self.pattern.typical, columns)
        if columns == 1:
            numbers *= ONE_COLUMN_WEIGHT
        return numbers + min(TEXT_WEIGHT * len(self.rows), MOST_TEXT_SIZE)

    def from_line(self, first: int) -> Found:
        """The table with the first row that the user gave. Every line between that and the rows becomes a row."""
        top = self.rows[0] if len(self.rows) else self.stop
        rows = np.r_[self._filled(first, max(top, first + 1)), self.rows[self.rows > first]]
        above = heading.lines_above(self.pattern, first, 0) if first < top else self.heading
        return replace(self, rows=np.unique(rows), heading=above, start=first)

    def up_to_line(self, last: int) -> Found:
        """The table with the last row that the user gave. Every line between the rows and that becomes a row."""
        bottom = self.rows[-1] if len(self.rows) else self.stop - 1
        rows = np.r_[self.rows[self.rows < last], self._filled(min(bottom + 1, last), last + 1)]
        return replace(self, rows=rows[rows > max(self.heading, default=-1)], stop=last + 1, reach=last + 1)

    def _filled(self, start: int, stop: int) -> Ints:
        return start + np.flatnonzero(self.pattern.filled[start:stop])


def find_tables(grid: Grid, start: int = 0, *, names_given: bool = False) -> list[Found]:
    """The tables from line `start` on, in order. With `names_given`, no names are looked for at `start`."""
    values = count(grid.kinds, DATE)
    tables: list[Found] = []
    regions = [(start, len(values))]
    while regions and len(tables) < MOST_TABLES:
        low, high = regions.pop(0)
        rows = _typical_rows(grid, values, low, high)
        if not len(rows):
            continue
        found = _largest_table(Pattern(grid, sample(rows)), low, high, names_given)
        tables.append(found)
        for above_or_below in (low, found.start), (found.stop, high):
            if values[slice(*above_or_below)].sum() >= FEWEST_VALUES:
                regions.append(above_or_below)
    return sorted(tables, key=lambda found: found.start)


def _typical_rows(grid: Grid, values: Ints, low: int, high: int) -> Ints:
    """The unbroken run of lines that holds the most numbers and dates, or else the most cells."""
    with_values = low + _heaviest_run(values[low:high])
    if len(with_values) and np.median(values[sample(with_values)]) > 1:
        return with_values
    filled = count(grid.kinds[:, low:high], MISSING)
    with_cells = low + _heaviest_run(filled)
    if not len(with_values):
        return with_cells
    # A few lone numbers inside a much longer run of text are strays.
    if with_values[0] in with_cells and len(with_cells) > 2 * len(with_values):
        return with_cells
    return with_values


def _heaviest_run(weights: Ints) -> Ints:
    """The positions of the run of positive weights that has the largest sum."""
    runs = np.flatnonzero(np.diff(weights > 0, prepend=False, append=False)).reshape(-1, 2)
    if not len(runs):
        return np.zeros(0, np.intp)
    sums = np.add.reduceat(weights, runs[:, 0], dtype=np.int32)
    start, stop = runs[sums.argmax()]
    return np.arange(start, stop)


def _largest_table(pattern: Pattern, low: int, high: int, names_given: bool) -> Found:
    """The longest stretch of full rows that no heading interrupts, with its two ends settled."""
    full = low + np.flatnonzero(pattern.full[low:high])
    if not len(full):
        return _table_of_text(pattern, low, high, names_given)
    cuts = [0, *_cuts(pattern, full), len(full)]
    begin, end = max(pairwise(cuts), key=lambda pair: pair[1] - pair[0])
    if begin > 0:
        low = int(full[begin - 1]) + 1
        low += int(np.argmin(pattern.sparse[low : full[begin]]))  # sparse lines end the earlier table
        names_given = False  # they were those of an earlier table

    first, last = ends.first_and_last(pattern, full[begin:end], low, high, names_given)
    rows = ends.rows_between(pattern, first, last)
    summed_up = summaries(pattern, rows)
    rows = without(rows, summed_up)
    above = heading.lines_above(pattern, first, low)
    return Found(pattern, rows, above, min([first, *above]), last + 1, high, summed_up)


def _table_of_text(pattern: Pattern, low: int, high: int, names_given: bool) -> Found:
    """Its first line of several cells holds the names, unless each of its words recurs in the same column."""
    grid = pattern.grid
    # The corner of the names may be empty.
    enough = max(pattern.width - 1, min(pattern.width, 2))
    first = low + int(np.argmax(pattern.filled[low:high] >= enough))
    rows = first + np.flatnonzero(pattern.filled[first:high])
    below = {cell for at in rows[1:TEXT_ROWS].tolist() for cell in enumerate(grid.row(at))}
    if names_given or below.issuperset(enumerate(grid.row(first))):
        return Found(pattern, rows, [], low, high, high, [])
    return Found(pattern, rows[1:], [first], low, high, high, [])


def _cuts(pattern: Pattern, full: Ints) -> Iterator[int]:
    """The positions in `full` at which another table starts: after a heading, unless it repeats the last one."""
    known = ends.lines_before(pattern, full[0])
    for gap in _gaps_with_words(pattern, full):
        between = np.arange(full[gap - 1] + 1, full[gap])
        worded = between[_is_worded(pattern, between)][-ends.LONGEST_HEADING :]
        lines = {tuple(pattern.grid.row(at)) for at in worded}
        if lines <= known:
            continue
        has_heading = any(_is_new_heading(pattern, at, between, full[:gap]) for at in worded)
        if has_heading or heading.is_not_a_row(pattern, full[gap], full[gap + 1 :], full[gap]):
            known = lines
            yield gap


def _gaps_with_words(pattern: Pattern, full: Ints) -> list[int]:
    """The positions in `full` before which there is a line that cannot be a row."""
    others = full[0] + np.flatnonzero(~pattern.full[full[0] : full[-1]])
    worded = others[_is_worded(pattern, others)]
    return np.unique(np.searchsorted(full, worded))[:MOST_GAPS].tolist()


def _is_worded(pattern: Pattern, lines: Ints) -> np.ndarray:
    return (pattern.filled[lines] > 0) & ~pattern.sparse[lines]


def _is_new_heading(pattern: Pattern, at: int, between: Ints, rows: Ints) -> bool:
    """Among the rows, a line of words is a row of stray text unless it plainly names the columns."""
    columns = len(pattern.valued)
    is_set_off = not pattern.several[between].all()  # by a blank line or a title
    fewest = min(2, columns) if is_set_off else max(PLAIN_HEADING, columns - 1)
    names_the_columns = pattern.heading[at] and len(pattern.over_values(at)) >= fewest
    return bool(names_the_columns and not labels.is_usual(pattern, at, rows))
