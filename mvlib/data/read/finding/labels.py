"""Whether a line is labelled like the rows of a table."""

import re

import numpy as np

from mvlib.data.read.cells import TEXT
from mvlib.data.read.finding.pattern import Pattern
from mvlib.typing import Ints

COMPARED = 50  # rows from each end of the table
LABEL_COLUMNS = 5  # the most that are compared
NEARLY_ALL = 0.9

_DIGITS = re.compile(r"\d+")


def label(pattern: Pattern, at: int) -> str:
    if pattern.key is None:
        return ""
    return pattern.grid.row(at)[pattern.key]


def is_usual(pattern: Pattern, at: int, rows: Ints) -> bool:
    """Whether each of a line's labels is that of a group, or one of a numbered series such as P-29, P-30."""
    if not label(pattern, at):
        return False
    cells = pattern.grid.row(at)
    columns = {pattern.key or 0, *np.flatnonzero(pattern.kinds == TEXT)[:LABEL_COLUMNS].tolist()}
    return all(_shape(cells[column]) in map(_shape, _labels(pattern, column, rows)) for column in columns)


def differs(pattern: Pattern, at: int, rows: Ints) -> bool:
    """Whether a line has no label where the rows have one, or no digit in it where all of theirs have one."""
    own = label(pattern, at)
    if pattern.key is None or _DIGITS.search(own):
        return False
    others = _labels(pattern, pattern.key, rows)
    if own:
        return sum(1 for other in others if _DIGITS.search(other)) >= NEARLY_ALL * len(others)
    return sum(1 for other in others if other) >= NEARLY_ALL * len(others)


def _labels(pattern: Pattern, column: int, rows: Ints) -> list[str]:
    ends = np.union1d(rows[:COMPARED], rows[-COMPARED:])
    return [cell.strip() for cell in pattern.grid.column(column, ends).to_numpy(na_value="")]


def _shape(text: str) -> str:
    return _DIGITS.sub("0", text)
