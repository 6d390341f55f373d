"""A table's column names, from the lines just above it."""

import re
from collections import Counter
from itertools import accumulate
from typing import Any

import numpy as np

from mvlib.data.read import cells
from mvlib.data.read.grid import sample
from mvlib.data.read.pattern import Pattern
from mvlib.typing import Floats, Ints

_UNIT = re.compile(rf"[(\[{{（].*[)\]}}）]|{cells.UNIT}|\S{{1,4}}/\S{{1,4}}|(?i:deg\w* ?[CF]?|percent)|-+")
_MOST_LINES = 8


def is_names(pattern: Pattern, at: int, below: Ints, start: int, named: bool | None) -> bool:
    """Whether a line with numbers belongs above the table and not in it, as a line of years or wavelengths does."""
    if not len(below):
        return False
    above = [line for line in range(max(start, at - 4), at) if pattern.heading[line]]
    named = named or any(len(pattern.over_values(line)) >= 0.8 * len(pattern.valued) for line in above)
    lengths = pattern.grid.lengths
    if not named and (pattern.words[at] or (lengths[below[len(below) // 10 :][:50]] > lengths[at]).all()):
        return True
    if pattern.key in pattern.numeric and pattern.words[at] and pattern.label_differs(at, below) and pattern.label(at):
        return True
    values, body = pattern.numbers(at), pattern.numbers(sample(below[len(below) // 10 :], 50))
    body, values = body[np.isfinite(values)], values[np.isfinite(values)]
    if len(values) < 2:
        return False
    steps, whole = np.diff(values), (values == np.rint(values)).all()
    years = whole and ((values >= 1800) & (values <= 2100)).all() and np.mean(np.abs(body - 1950) < 400) < 0.5
    ordered = len(values) > 2 and _ordered(values[:, None])[0] and np.mean(_ordered(body)) < 0.5
    counts = values[0] in (0, 1) and (steps == 1).all() and np.mean(body[0] == values[0]) < 0.3
    far = pattern.is_far(at, below[len(below) // 10 :])
    over_decimals = whole and np.mean(body == np.rint(body)) < 0.5 and len(set(values)) == len(values)
    unlike = pattern.label_differs(at, below)
    if named:
        return bool((years and len(values) > 2) or (counts and len(values) > 3 and (unlike or over_decimals or far)))
    labelled = pattern.key is not None and pattern.kinds[pattern.key] == cells.TEXT
    signs = [
        2 * years,
        ordered + (ordered and (len(values) > 6 or (len(values) > 3 and len(set(steps.round(9))) == 1))),
        unlike + (unlike and not pattern.label(at)),
        far + (far and labelled),
        over_decimals,
        2 * (counts and labelled and len(below) < 30 and not above),  # as in a table of counts
    ]
    return sum(map(int, signs)) >= 2


def _ordered(values: Floats) -> Any:
    """Which columns of `values` rise all the way, or fall."""
    steps = np.diff(values, axis=0)
    return (steps > 0).all(axis=0) | ((steps < 0).all(axis=0) & (len(steps) > 2))


def heading_above(pattern: Pattern, first: int, start: int) -> list[int]:
    """The lines with cells over the values, from the nearest above row `first` up to a blank line or a title."""
    columns = pattern.valued[1:] if len(pattern.valued) > 1 and pattern.valued[0] == 0 else pattern.valued
    lines: list[int] = []
    for at in range(first - 1, max(start, first - 3 * _MOST_LINES) - 1, -1):
        if (pattern.grid.kinds[columns, at] > cells.MISSING).any() or (
            not lines and pattern.words[at] >= len(pattern.valued)
        ):
            lines.insert(0, at)
        elif (not lines and first - at > 5) or any(
            2 * len(pattern.over_values(line)) > len(pattern.valued) and not _is_units(pattern, line) for line in lines
        ):
            break
    return lines[-_MOST_LINES:]


def _is_units(pattern: Pattern, at: int) -> bool:
    words = pattern.over_values(at)
    return 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) > len(words)


def _carry(left: str, cell: str) -> str:
    return cell or left


def find_names(
    pattern: Pattern, heading: list[int], columns: Ints, width: int, given: bool = False
) -> tuple[list[int], list[str], bool]:
    """The lines that name `columns`, with the main one first; the names; and whether another line was about as good.

    A line that reaches beyond the table's `width` is more likely to be about the file.
    """
    rows = {at: [" ".join(cell.split()) for cell in pattern.grid.row(at)] for at in heading}

    def merit(at: int) -> float:
        words = {rows[at][column] for column in columns} - {""}
        worth = sum(6 if _UNIT.fullmatch(word) else 9 if cells.is_number(word) else 15 for word in words)
        worth += 5 * sum(bool(rows[at][column]) for column in columns)
        return worth / 2 if any(rows[at][width + 1 :]) else worth

    # Of two lines of words that are as good, the upper is a title or codes; but over one column the lower is a stray.
    best = max(heading if len(pattern.valued) == 1 or pattern.full[heading].all() else reversed(heading), key=merit)
    spans = any(
        len(pattern.over_values(at)) < len(pattern.valued) <= pattern.filled[at] and not _is_units(pattern, at)
        for at in heading
        if at > best
    )
    line = list(accumulate(rows[best], _carry)) if spans else rows[best]
    used, names = [best], [line[column] for column in columns]
    for at in sorted(heading, key=lambda at: (abs(at - best), at))[1:]:
        # A heading merged across cells is written in the first of them only.
        carried = list(accumulate(rows[at], _carry)) if at < best else rows[at]
        uses, joined = Counter(names), []
        for column, name in zip(columns, names, strict=True):
            extra = rows[at][column] if not name else carried[column] if uses[name] > 1 else ""
            joined.append(" ".join(dict.fromkeys(filter(None, (extra, name) if at < best else (name, extra)))))
        if len(set(joined) - {""}) + names.count("") > len(set(names) - {""}) + joined.count("") and not any(
            rows[at][width:]
        ):
            used, names = [*used, at], joined
    # Under several lines of names, pandas gives that of the first column a line of its own.
    under = min(heading[-1] + 1, len(pattern.filled) - 1)
    if pattern.kinds[columns[0]] == cells.DATE and pattern.filled[under] == pattern.words[under] == 1:
        used, names[0] = [*used, under], pattern.grid.row(under)[columns[0]] or names[0]
    if 2 * len(list(filter(None, names))) < pattern.typical and not given:
        return [], [], False
    return used, names, any(merit(at) > 0.9 * merit(best) for at in heading if at not in used)
