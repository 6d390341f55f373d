"""A text's separator and decimal mark, from a sample of its lines."""

import re
from collections import Counter
from typing import NamedTuple

from mvlib.data.read import cells
from mvlib.data.read.splitting import split_line

# Of two that do equally well, the earlier is the less likely to be there by chance.
_SEPARATORS = "\t;|,"
# Excel's own way to state the separator, on the first line.
_DECLARED = re.compile(r'"?sep=([!#-~\t])"?\s*')
_COMMA_NUMBER_OR_GAP = re.compile(rf"{cells.plain_number(',')}|\W*|NA")
# 0,435 and -0,5 and 3,05: nobody writes two whole numbers like that.
_SURELY_A_DECIMAL_COMMA = re.compile(r"^-?0,\d{3}|^-0,|,0\d")
_TWO_NUMBERS = re.compile(r"(?:^|\s)[-+]?[\d.,]*\d\s+[-+.]?\d")
_IS_NUMBER_WITH = {mark: re.compile(cells.number(mark)).fullmatch for mark in ".,"}

# This much of a sample is enough to judge by.
_MOST_LINES = 100
_MOST_CHARACTERS = 400
_MOST_CELLS = 30
# A long line is cut short at any cell, so all counts from this one up are taken for the same.
_MANY_CELLS = 20

# Labels hold spaces too, so spaces must put clearly more digits into numbers than any other separator does.
_LEAD_OF_SPACES = 1.2
_NEARLY_ALL_DIGITS = 0.8


class _Score(NamedTuple):
    """How well a separator does. The better of two compares as the larger."""

    digits: int = 0
    """The digits that end up in numbers, on the lines that share the best count of cells."""
    lines: int = 0
    """How many those lines are."""
    all_digits: int = 0
    """The digits that end up in numbers, on any line."""


def find_separator(lines: list[str]) -> str:
    """The separator that puts the most digits into numbers, on lines with the same count of cells.

    >>> find_separator(["1,5;2,5", "3,5;4"]), find_separator(["1,5 2,5", "3,5 4,5"])
    (';', ' ')
    """
    declared = _DECLARED.fullmatch(lines[0])
    if declared:
        return declared[1]
    lines = _telling_lines(lines)
    if _is_one_column(lines):
        return ";"
    text = "".join(lines)
    scores = {separator: _score(lines, separator) for separator in _SEPARATORS if separator in text}
    best = max(scores, key=scores.__getitem__, default=",")
    if _spaces_do_better(lines, best, scores.get(best, _Score())):
        return " "
    return best


def _telling_lines(lines: list[str]) -> list[str]:
    """The starts of some lines that are neither blank nor comments."""
    telling = [line[:_MOST_CHARACTERS] for line in lines if line.strip() and not line.startswith("# ")]
    step = len(telling) // _MOST_LINES + 1
    return telling[::step]


def _is_one_column(lines: list[str]) -> bool:
    """Whether lines such as 0,435 are each one number, under a single name or none."""
    if len(lines) < 2:
        return False
    name, *body = lines
    if not all(_COMMA_NUMBER_OR_GAP.fullmatch(line.strip()) for line in body):
        return False
    if "," not in name:
        return True
    may_be_one_name = ", " in name or cells.is_number(name)
    return may_be_one_name and any(map(_SURELY_A_DECIMAL_COMMA.search, lines))


def _spaces_do_better(lines: list[str], separator: str, rival: _Score) -> bool:
    if _splits_cleanly(lines, separator, rival):
        return False
    spaces = _score(lines, " ")
    if not rival.lines and spaces.lines == len(lines):
        return True
    if spaces.all_digits <= _LEAD_OF_SPACES * rival.all_digits:
        return False
    rival_is_rare = 2 * rival.lines < spaces.lines
    digits_below_names = sum(map(_count_digits, lines[1:]))
    return rival_is_rare or spaces.all_digits > _NEARLY_ALL_DIGITS * digits_below_names


def _splits_cleanly(lines: list[str], separator: str, score: _Score) -> bool:
    """Whether every line has the same cells, and no cell two numbers. "5 - Agree" and "1 May 2024" are then cells."""
    if score.lines < len(lines):
        return False
    return not any(_TWO_NUMBERS.search(cell) for line in lines for cell in split_line(line, separator))


def _score(lines: list[str], separator: str) -> _Score:
    digits: Counter[int] = Counter()
    counts: Counter[int] = Counter()
    for line in lines:
        row = line.split() if separator == " " else split_line(line, separator)
        if len(row) < 2:
            continue
        width = min(len(row), _MANY_CELLS)
        digits[width] += sum(_count_digits(cell) for cell in row if _is_one_number(cell, separator))
        counts[width] += 1
    return max((_Score(digits[width], counts[width], digits.total()) for width in counts), default=_Score())


def _is_one_number(cell: str, separator: str) -> bool:
    # Spaces between thousands go with decimal commas, so between commas "5 120" is two numbers.
    if separator == "," and _TWO_NUMBERS.search(cell):
        return False
    return cells.is_number(cell)


def _count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def find_decimal_mark(rows: list[list[str]], separator: str) -> str | None:
    """The decimal mark, if the sample leaves no doubt."""
    sampled = [cell.strip() for row in rows[-_MOST_LINES:] for cell in row[:_MOST_CELLS]]
    with_point = set(filter(_IS_NUMBER_WITH["."], sampled))
    with_comma = set(filter(_IS_NUMBER_WITH[","], sampled))
    if separator in ", " and not any("," in cell for cell in with_comma):
        return "."
    if with_point > with_comma:
        return "."
    if with_comma > with_point:
        return ","
    return None
