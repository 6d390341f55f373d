"""A table's column names, from the lines just above it."""

from collections import Counter
from typing import NamedTuple

from mvlib.data.read import cells
from mvlib.data.read.finding.heading import holds_units, is_unit
from mvlib.data.read.finding.pattern import Pattern

# What a line is worth as the main line of names: for each cell, and for each different unit, number and word.
CELL_WORTH = 5
UNIT_WORTH = 6
NUMBER_WORTH = 9
WORD_WORTH = 15
AS_GOOD = 0.9  # of the best line's worth


class Names(NamedTuple):
    names: list[str]
    lines: list[int]
    """The lines that gave them, with the main one first."""
    is_close: bool = False
    """Whether a line that was not used is about as good."""


def find_names(pattern: Pattern, heading: list[int], columns: list[int], width: int) -> Names:
    """The names of `columns`: the best line of the `heading`, joined with others where it has gaps or repeats."""
    lines = {at: [" ".join(cell.split()) for cell in pattern.grid.row(at)] for at in heading}
    worth = {at: _worth(line, columns, width) for at, line in lines.items()}
    best = max(_in_order_of_preference(pattern, heading), key=worth.__getitem__)

    main = lines[best]
    if any(_divides_columns(pattern, at) for at in heading if at > best):
        main = _carried(main, columns)
    names = [main[column] for column in columns]
    used = [best]
    for at in sorted(set(heading) - {best}, key=lambda at: (abs(at - best), at)):
        joined = _joined(names, lines[at], columns, is_above=at < best)
        if _clarity(joined) > _clarity(names) and not any(lines[at][width:]):
            names = joined
            used.append(at)

    under = heading[-1] + 1
    if _names_the_dates(pattern, under, columns[0]):
        names[0] = pattern.grid.row(under)[columns[0]]
        used.append(under)
    is_close = any(worth[at] > AS_GOOD * worth[best] for at in heading if at not in used)
    return Names(names, used, is_close)


def _worth(line: list[str], columns: list[int], width: int) -> float:
    words = [line[column] for column in columns if line[column]]
    worth = CELL_WORTH * len(words) + sum(map(_word_worth, set(words)))
    # A line that reaches well beyond the table is more likely to be about the file.
    return worth / 2 if any(line[width + 1 :]) else worth


def _word_worth(word: str) -> int:
    if is_unit(word):
        return UNIT_WORTH
    if cells.is_number(word):
        return NUMBER_WORTH
    return WORD_WORTH


def _in_order_of_preference(pattern: Pattern, heading: list[int]) -> list[int]:
    """Of two lines that are as good, the upper is a title or codes, so the lower wins.

    But over a single column the lower is a stray, and under a line of numbers it is the same in another unit.
    """
    if len(pattern.valued) == 1 or pattern.full[heading].all():
        return heading
    return heading[::-1]


def _divides_columns(pattern: Pattern, at: int) -> bool:
    """Whether a line repeats a few words across the columns, as "left, right, left, right" does under two names."""
    columns = len(pattern.valued)
    return len(pattern.over_values(at)) < columns <= pattern.filled[at] and not holds_units(pattern, at)


def _carried(line: list[str], columns: list[int]) -> list[str]:
    """A heading merged across cells is written in the first of them only. It ends at an empty column."""
    carried = list(line)
    for column in columns[1:]:
        if not carried[column]:
            carried[column] = carried[column - 1]
    return carried


def _joined(names: list[str], line: list[str], columns: list[int], *, is_above: bool) -> list[str]:
    """The names, with another line's words added to those that are empty or repeated."""
    uses = Counter(names)
    spanning = _carried(line, columns) if is_above else line
    joined = []
    for column, name in zip(columns, names, strict=True):
        extra = spanning[column]
        if not name:
            joined.append(line[column])
        elif uses[name] == 1 or extra in ("", name):
            joined.append(name)
        elif is_above:
            joined.append(f"{extra} {name}")
        else:
            joined.append(f"{name} {extra}")
    return joined


def _clarity(names: list[str]) -> int:
    """The number of different names, less that of the gaps."""
    return len(set(names) - {""}) - names.count("")


def _names_the_dates(pattern: Pattern, at: int, column: int) -> bool:
    """Under several lines of names, pandas gives that of a first column of dates a line of its own."""
    is_lone_word = pattern.filled[at] == 1 and pattern.grid.kinds[column, at] == cells.TEXT
    return bool(pattern.kinds[column] == cells.DATE and is_lone_word)
