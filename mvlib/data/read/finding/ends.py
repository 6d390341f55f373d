"""Which lines are a table's rows: where they begin and end, and which lines among them are something else."""

import re

import numpy as np

from mvlib.data.read.cells import BLANK, UNIT, is_number
from mvlib.data.read.finding import heading, labels
from mvlib.data.read.finding.pattern import Pattern
from mvlib.typing import Ints, Mask

LONGEST_HEADING = 20  # lines
MOST_SETTINGS = 300  # lines with numbers above a table, such as "Samples,30"
MOST_DOUBTFUL = 50  # lines at each end whose text is looked at
MOST_WORDED = 100_000  # lines among the rows whose text is looked at
COMMENT = "# "


def first_and_last(pattern: Pattern, full: Ints, low: int, high: int, names_given: bool) -> tuple[int, int]:
    """The first and last row of the table that has these `full` lines, between `low` and `high`."""
    skipped = 0 if names_given else _count_above_the_rows(pattern, full, low)
    if skipped:
        low = full[skipped - 1] + 1
    rows = full[skipped:]
    first = _first(pattern, rows, np.arange(low, rows[0]), under_names=names_given or skipped > 0)
    return first, _last(pattern, rows, np.arange(rows[-1] + 1, high))


def _count_above_the_rows(pattern: Pattern, full: Ints, low: int) -> int:
    """How many full lines at the top are settings, or names that are numbers."""
    for skipped in range(min(MOST_SETTINGS, len(full))):
        if not heading.is_not_a_row(pattern, full[skipped], full[skipped + 1 :], low):
            return skipped
    return 0


def _first(pattern: Pattern, rows: Ints, above: Ints, *, under_names: bool) -> int:
    """Sparse lines are rows if they lie under the names or, where there are none, if they touch the full rows."""
    sparse = _could_be_rows(pattern, above, rows)
    # Under another line of words, one that is labelled like the rows is a row with words for its values.
    for k in np.flatnonzero(pattern.heading[above])[1:][-MOST_DOUBTFUL:]:
        sparse[k] |= labels.is_usual(pattern, above[k], rows)
    barriers = above[~sparse & pattern.heading[above]]
    if not len(barriers) and not under_names:
        barriers = above[~sparse]
    top = barriers.max(initial=-1)
    return int(above[sparse & (above > top)].min(initial=rows[0]))


def _last(pattern: Pattern, rows: Ints, below: Ints) -> int:
    """Lines are rows as long as they touch the full rows, and are sparse, whole, or labelled like them."""
    last = rows[-1]
    for at, is_sparse in zip(below, _could_be_rows(pattern, below, rows), strict=True):
        if not (is_sparse or labels.is_usual(pattern, at, rows) or _has_every_cell(pattern, at, rows)):
            break
        last = at
    return last


def _has_every_cell(pattern: Pattern, at: int, rows: Ints) -> bool:
    """Whether a line is as wide as the rows and has a value, even if words stand for the others."""
    return pattern.filled[at] >= pattern.width and pattern.fits[at] > 0 and not labels.differs(pattern, at, rows)


def _could_be_rows(pattern: Pattern, lines: Ints, rows: Ints) -> Mask:
    """Which of these lines, beyond an end of the full `rows`, are rows with few values."""
    found = pattern.sparse[lines]
    has_both = (pattern.fits[lines] > 0) & (pattern.words[lines] > 0)
    for k in np.flatnonzero(has_both)[:MOST_DOUBTFUL]:
        found[k] = _has_one_word_for_values(pattern, lines[k])
    for k in np.flatnonzero(found)[:MOST_DOUBTFUL]:
        at = lines[k]
        has_another_label = bool(labels.label(pattern, at)) and labels.differs(pattern, at, rows)
        found[k] = not (has_another_label or _is_only_words(pattern, at))
    return found


def _is_only_words(pattern: Pattern, at: int) -> bool:
    """Whether a line has no value and lacks the table's first cell too, as a second line of names does."""
    return pattern.fits[at] == 0 and pattern.grid.kinds[pattern.first, at] == BLANK


def _has_one_word_for_values(pattern: Pattern, at: int) -> bool:
    """Such as ERR or BDL in several columns. A unit is not such a word."""
    words = {cell for cell in pattern.over_values(at) if not is_number(cell)}
    return pattern.words[at] > 1 and len(words) == 1 and not re.fullmatch(UNIT, words.pop())


def rows_between(pattern: Pattern, first: int, last: int) -> Ints:
    """All these lines are rows but blank ones, comments, the titles of sections and repeats of the heading."""
    lines = slice(first, last + 1)
    is_row = pattern.filled[lines] > 0
    is_lone = ~pattern.several & (pattern.fits == 0) & (pattern.filled > 0)
    has_sections = is_lone[:first][-1:].any()  # the first row has a title above it
    repeats = lines_before(pattern, first)
    doubtful = first + np.flatnonzero(is_lone[lines] | (pattern.words[lines] > 0))
    for at in doubtful[:MOST_WORDED].tolist():
        cells = pattern.grid.row(at)
        is_title = is_lone[at] and (has_sections or _stands_alone(pattern, at))
        if is_title or tuple(cells) in repeats or cells[0].startswith(COMMENT):
            is_row[at - first] = False
    return first + np.flatnonzero(is_row)


def _stands_alone(pattern: Pattern, at: int) -> bool:
    """Whether a lone cell has no separators after it, or a blank line before it. If not, it labels an empty row."""
    return pattern.grid.lengths[at] == 1 or pattern.filled[at - 1] == 0


def lines_before(pattern: Pattern, at: int) -> set[tuple[str, ...]]:
    """The cells of each line that could be part of the heading above line `at`."""
    return {tuple(pattern.grid.row(line)) for line in range(max(at - LONGEST_HEADING, 0), at)}
