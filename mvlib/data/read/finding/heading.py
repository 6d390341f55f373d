"""Which lines above a table may hold its names, even if those are numbers."""

import re
from typing import Any

import numpy as np

from mvlib.data.read import cells
from mvlib.data.read.finding import labels
from mvlib.data.read.finding.pattern import Pattern
from mvlib.data.read.grid import sample
from mvlib.data.roles import is_whole
from mvlib.data.sequences import never_turns
from mvlib.typing import Floats, Ints, Mask

MOST_LINES = 8  # of names
WIDEST_GAP = 5  # lines above the first row, beyond which a blank line or a title ends the search for names
NEAR = 4  # lines above a line of numbers, within which a line of words makes it a row
NAMED_SHARE = 0.8  # the share of the columns that such a line of words names
COMPARED = 50  # rows, with which a line of numbers is compared
SKIPPED = 10  # one part in this many of the lines below it is passed over, since those may be names too
YEARS = (1800, 2100)
NEAR_YEARS = (1550, 2350)  # measurements that mostly lie in this range are not told from years
FEWEST_YEARS = 3  # under a line of names, to be more than a row
EVEN_SERIES = 4  # numbers in order, which are enough evidence of names if their steps are even...
LONG_SERIES = 7  # ...or if there are this many
RARE = 0.3  # of the rows
SMALL_TABLE = 30  # rows: a table of counts has fewer

_BRACKETED = r"[(\[{（].*[)\]}）]"
_RATIO = r"\S{1,4}/\S{1,4}"
_UNIT = re.compile(rf"{_BRACKETED}|{cells.UNIT}|{_RATIO}|(?i:deg\w* ?[CF]?|percent)|-+")


def is_unit(word: str) -> bool:
    return bool(_UNIT.fullmatch(word))


def holds_units(pattern: Pattern, at: int) -> bool:
    words = pattern.over_values(at)
    return 2 * sum(map(is_unit, words)) > len(words)


def lines_above(pattern: Pattern, first: int, start: int) -> list[int]:
    """The lines with cells over the values, from the nearest above row `first` up to a blank line or a title."""
    # A title is in the first column, and would pass for a name there.
    columns = pattern.valued[pattern.valued > 0] if len(pattern.valued) > 1 else pattern.valued
    lines: list[int] = []
    for at in reversed(range(max(start, first - MOST_LINES - WIDEST_GAP), first)):
        is_over_values = (pattern.grid.kinds[columns, at] > cells.MISSING).any()
        if is_over_values or (not lines and pattern.filled[at] > 1):
            lines.insert(0, at)
        elif any(_names_most_columns(pattern, line) for line in lines) or first - at > WIDEST_GAP:
            break
    return lines[-MOST_LINES:]


def _names_most_columns(pattern: Pattern, at: int) -> bool:
    return 2 * len(pattern.over_values(at)) > len(pattern.valued) and not holds_units(pattern, at)


def is_not_a_row(pattern: Pattern, at: int, below: Ints, start: int) -> bool:
    """Whether a line with numbers belongs above the rows `below` it, as a setting or a line of years does.

    Lines above `start` belong to something else.
    """
    if not len(below):
        return False
    rows = sample(below[len(below) // SKIPPED :], COMPARED)
    label = labels.label(pattern, at)
    if label.endswith(":") and labels.differs(pattern, at, rows):
        return True  # a setting
    if _is_under_names(pattern, at, start):
        return _numbers_the_named_columns(pattern, at, rows)
    is_shorter = (pattern.grid.lengths[rows] > pattern.grid.lengths[at]).all()
    if pattern.words[at] or is_shorter:
        return not labels.is_usual(pattern, at, rows)
    return _numbers_are_names(pattern, at, rows)


def _is_under_names(pattern: Pattern, at: int, start: int) -> bool:
    words = pattern.words[max(start, at - NEAR) : at]
    return bool((words >= NAMED_SHARE * len(pattern.valued)).any())


def _numbers_the_named_columns(pattern: Pattern, at: int, rows: Ints) -> bool:
    """Under a line of names, a line of numbers is a row unless it gives years or counts the columns."""
    values, body = _numbers(pattern, at, rows)
    if len(values) >= FEWEST_YEARS and _are_years(values, body):
        return never_turns(values) or not labels.label(pattern, at)
    if len(values) >= EVEN_SERIES and _count_up(values, body):
        return labels.differs(pattern, at, rows) or _are_whole_over_decimals(values, body)
    return False


def _numbers_are_names(pattern: Pattern, at: int, rows: Ints) -> bool:
    """With no names above it, a line of numbers gives them on one strong sign or two weak ones."""
    values, body = _numbers(pattern, at, rows)
    if len(values) < 2:
        return False
    label_differs = labels.differs(pattern, at, rows)
    in_order = len(values) > 2 and _in_order(values) and _in_order(body).mean() < 0.5
    steps = np.diff(values)
    has_labels = pattern.key is not None and pattern.kinds[pattern.key] == cells.TEXT
    strong_signs = [
        _are_years(values, body),
        in_order and len(values) >= LONG_SERIES,
        in_order and len(values) >= EVEN_SERIES and np.allclose(steps, steps[0]),
        label_differs and not labels.label(pattern, at),  # an empty corner
        _count_up(values, body) and has_labels and len(rows) < SMALL_TABLE,  # as over a table of counts
    ]
    weak_signs = [in_order, label_differs, _are_whole_over_decimals(values, body)]
    return any(strong_signs) or sum(map(bool, weak_signs)) > 1


def _numbers(pattern: Pattern, at: int, rows: Ints) -> tuple[Floats, Floats]:
    """A line's numbers, and those of the rows in the same columns, by column."""
    values = pattern.numbers_of(at)
    columns = np.isfinite(values)
    body = pattern.numbers(rows)[columns]
    return values[columns], np.where(np.isfinite(body), body, np.nan)


def _are_years(values: Floats, body: Floats) -> bool:
    return bool(is_whole(values) and _within(values, YEARS).all() and _within(body, NEAR_YEARS).mean() < 0.5)


def _within(values: Floats, bounds: tuple[int, int]) -> Mask:
    return (values >= bounds[0]) & (values <= bounds[1])


def _in_order(values: Floats) -> Any:
    """Whether the values rise all the way from column to column, or fall."""
    steps = np.diff(values, axis=0)
    return (steps > 0).all(axis=0) | (steps < 0).all(axis=0)


def _count_up(values: Floats, body: Floats) -> bool:
    """Whether the values are 0, 1, 2, … or 1, 2, 3, …, and few rows start so."""
    counts = values[0] in (0, 1) and (np.diff(values) == 1).all()
    return bool(counts and (body[0] == values[0]).mean() < RARE)


def _are_whole_over_decimals(values: Floats, body: Floats) -> bool:
    return is_whole(values) and bool((body == np.rint(body)).mean() < 0.5)
