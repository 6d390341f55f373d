"""Finding the tables in a grid. A table is a long run of rows with the same pattern of cell kinds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mvlib.data.read import names
from mvlib.data.read.cells import DATE, MISSING
from mvlib.data.read.grid import Grid, sample
from mvlib.data.read.pattern import Pattern, count
from mvlib.data.read.summaries import summaries
from mvlib.typing import Ints

MOST_TABLES = 30
_MOST_GAPS = 300


@dataclass(frozen=True, eq=False)
class Found:
    """A table's place in its grid, with rows counted from 0."""

    pattern: Pattern
    rows: Ints
    heading: list[int]
    """The lines above it that may hold names."""
    start: int
    stop: int
    """The lines from `start` up to `stop` belong to no other table."""
    summaries: dict[int, str]

    @property
    def size(self) -> float:
        """Its count of numbers. A single column counts for less, and text for almost nothing."""
        numbers = len(self.rows) * min(self.pattern.typical, len(self.pattern.numeric))
        return (numbers / 4 if len(self.pattern.numeric) < 2 else numbers) + min(len(self.rows) / 10, 5)

    def between(self, first: int | None, last: int | None) -> "Found":
        """The table with the first and last rows that the user gave."""
        top, bottom = self.rows[[0, -1]] if len(self.rows) else (self.stop, self.stop)
        lines = np.arange(
            top if first is None else first, min(bottom if last is None else last, len(self.pattern.filled) - 1) + 1
        )
        kept = (lines < top) | (lines > bottom) | np.isin(lines, self.rows) | (lines == first) | (lines == last)
        rows = lines[kept & (self.pattern.filled[lines] > 0)]
        heading = self.heading if first is None or first >= top else names.heading_above(self.pattern, first, 0)
        return replace(
            self,
            rows=rows,
            heading=heading,
            start=self.start if first is None else first,
            stop=self.stop if last is None else last + 1,
        )


def find_tables(grid: Grid, start: int = 0, named: bool | None = None) -> list[Found]:
    """The tables from row `start` on, in order. `named` says that the names are above it, or that there are none."""
    values = count(grid.kinds, DATE)
    tables: list[Found] = []
    regions = [(start, len(values))]
    while regions and len(tables) < MOST_TABLES:
        low, high = regions.pop(0)
        if (not tables or values[low:high].sum() > 3) and (pattern := _pattern(grid, values, low, high)):
            # Statistics of empty or infinite columns simply agree with nothing.
            with np.errstate(all="ignore"):
                found = _values(pattern, low, high, named)
            tables.append(found)
            regions += [region for region in [(low, found.start), (found.stop, high)] if region != (low, high)]
    return sorted(tables, key=lambda found: found.start)


def _pattern(grid: Grid, values: Ints, low: int, high: int) -> Pattern | None:
    """That of the unbroken run of lines that holds the most numbers and dates."""
    weights = values[low:high]
    rows = _heaviest(weights, low)
    if len(rows) and np.median(values[sample(rows)]) > 1:
        return Pattern(grid, sample(rows))
    # A lone number may be a stray among text, so go by all the lines of several cells, if there are many more.
    filled = count(grid.kinds[:, low:high], MISSING)
    wide = _heaviest(filled * (filled >= min(2, filled.max(initial=0))), low)
    rows = wide if len(wide) > 2 * len(rows) and (not len(rows) or rows[0] in wide) else rows
    return Pattern(grid, sample(rows)) if len(rows) else None


def _heaviest(weights: Ints, offset: int) -> Ints:
    """The run of positive weights with the largest sum."""
    runs = np.flatnonzero(np.diff(weights > 0, prepend=False, append=False)).reshape(-1, 2)
    if not len(runs):
        return np.zeros(0, np.intp)
    start, stop = runs[np.add.reduceat(weights, runs[:, 0], dtype=np.int32).argmax() if len(runs) > 1 else 0]
    # Where blank lines part every row from the next, a run is too short to learn from.
    return np.flatnonzero(weights) + offset if stop - start < 2 else np.arange(start + offset, stop + offset)


def _words(pattern: Pattern, low: int, high: int, named: bool | None) -> Found:
    """A table of text: its first full line holds the names, unless each of its words recurs below."""
    grid, width = pattern.grid, pattern.width
    first = low + int(np.argmax(pattern.filled[low:high] >= width - (width > 2)))
    rows = first + np.flatnonzero(pattern.filled[first:high])
    below = {pair for at in rows[1:200] for pair in enumerate(grid.row(at))}
    if named is not None or set(enumerate(grid.row(first))) <= below:
        return Found(pattern, rows, [], low, high, {})
    return Found(pattern, rows[1:], [first], low, high, {})


def _values(pattern: Pattern, low: int, high: int, named: bool | None) -> Found:
    """The longest stretch of full rows that no heading interrupts, with its two ends settled."""
    full = np.flatnonzero(pattern.full[:high])
    if not len(full := full[np.searchsorted(full, low) :]):
        return _words(pattern, low, high, named)
    cuts = [0, *_cuts(pattern, full, 0 if named else low), len(full)]
    a, b = max(pairwise(cuts), key=lambda pair: pair[1] - pair[0])
    start, stop, full = full[a - 1] + 1 if a else low, full[b] if b < len(full) else high, full[a:b]

    # Lines at the top that are not of the body: details such as "Samples,30", and names that are numbers.
    k, named = 0, None if a else named
    while named is not False and k < _MOST_GAPS and names.is_names(pattern, full[k], full[k + 1 :], start, named):
        k += 1
    # Sparse rows belong if they touch the full ones, or lie under the heading.
    above, below = np.arange(full[k - 1] + 1 if k else start, full[k]), np.arange(full[-1] + 1, stop)
    sparse = pattern.could_be_rows(above)
    headings = above[pattern.heading[above] & ~sparse]
    top = headings.max() if len(headings) else -1 if k or named else above[~sparse].max(initial=-1)
    first, last = (
        above[sparse & (above > top)].min(initial=full[k]),
        below[~pattern.could_be_rows(below)].min(initial=stop) - 1,
    )

    rows = _rows(pattern, first, last + 1)
    found = summaries(pattern, rows)
    rows = np.delete(rows, np.searchsorted(rows, list(found))) if found else rows
    heading = names.heading_above(pattern, first, start) if named is None else []
    return Found(pattern, rows, heading, min([first, *heading]), last + 1, found)


def _cuts(pattern: Pattern, full: Ints, low: int) -> Iterator[int]:
    """The positions in `full` at which another table starts: after a heading, unless it only repeats an earlier one."""
    if full[-1] - full[0] < len(full):
        return
    seen = {tuple(pattern.grid.row(at)) for at in range(max(low, full[0] - 20), full[0] + 1)}
    worded = np.flatnonzero((pattern.filled > 0) & ~pattern.full & ~pattern.sparse)
    worded = worded[(worded > full[0]) & (worded < full[-1])]
    for k in np.unique(np.searchsorted(full, worded))[:_MOST_GAPS].tolist():
        between = worded[slice(*np.searchsorted(worded, full[k - 1 : k + 1]))][-20:]
        lines = {tuple(pattern.grid.row(at)) for at in between}
        # Amid the rows, a line of words is a row of stray text unless it plainly names the columns.
        gap = pattern.filled[full[k - 1] + 1 : full[k]]
        set_off = (gap <= 1).any() or (len(gap) > 1 and len(pattern.valued) > 1)
        fewest = min(2, len(pattern.valued)) if set_off else max(3, len(pattern.valued) - 1)
        headings = [at for at in between if pattern.heading[at] and len(pattern.over_values(at)) >= fewest]
        headed = any(not pattern.label_is_usual(at, full[:k]) for at in headings)
        if not lines <= seen and (headed or names.is_names(pattern, full[k], full[k + 1 :][:50], full[k], False)):
            seen = lines
            yield k


def _rows(pattern: Pattern, first: int, stop: int) -> Ints:
    """Between the first row and the last, all lines are rows but blank ones, notes and repeats of the heading."""
    grid, kept = pattern.grid, pattern.filled[first:stop] > 0
    heading = {tuple(grid.row(at)) for at in range(max(first - 20, 0), first)}
    # A label that stands alone heads a section if the first row has one above it, or if it follows a blank line.
    lone = (pattern.filled == 1) & (pattern.fits == 0) & (pattern.width > 1)
    sections = bool(first and lone[first - 1])
    for at in first + np.flatnonzero(lone[first:stop] | (pattern.words[first:stop] > 0))[:100_000]:
        row = grid.row(at)
        is_note = lone[at] and (sections or grid.lengths[at] == 1 or not pattern.filled[at - 1])
        kept[at - first] = not (is_note or tuple(row) in heading or row[0].startswith("# "))
    return np.arange(first, stop) if kept.all() else first + np.flatnonzero(kept)
