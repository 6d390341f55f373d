"""Rows that have the table's pattern but sum up other rows. If in doubt a row stays in, and the verdict shows it."""

import re
from collections import defaultdict

import numpy as np

from mvlib.data.read.cells import TEXT
from mvlib.data.read.finding import labels
from mvlib.data.read.finding.arithmetic import chance_of_agreement, could_be_total
from mvlib.data.read.finding.pattern import Pattern
from mvlib.data.roles import TOTAL
from mvlib.typing import Ints

FOOT_ROWS = 20  # at the end of a table, among which summaries are looked for
UNMARKED_ROWS = 2  # at each end, which are checked even if nothing marks them
LONG_TABLE = 50_000  # rows, beyond which only marked rows at the two ends are checked, to save time
MOST_NAMED = 200  # labels such as Total in one column; more are a category
FIRST_COLUMNS = 3  # in which such a label is looked for

# The most that agreement may owe to chance: for a row that its label or place marks out, and for any other.
MARKED_CHANCE = 0.05
UNMARKED_CHANCE = 1e-4

_MEAN = r"mean|average|avg|overall|mittelwert|durchschnitt|moyenne|media|平均値?"
_AT_THE_START = rf"^(?:{TOTAL}|{_MEAN}|all|median|minimum|maximum|st(?:d|andard)?\.? ?dev\w*|variance)(?:$|[\s:.,])"
_AT_THE_END = rf"\s(?:{TOTAL}|{_MEAN}):?$"
_ALONE = r"^(?:中央値|標準偏差|s\.?d|std|var|sem?|min|max|n|count)[.:]?$"
_STATISTIC = f"(?i){_AT_THE_START}|{_AT_THE_END}|{_ALONE}"
_SUM_OR_MEAN = re.compile(rf"(?i){TOTAL}|{_MEAN}|^all")
_JUST_TOTAL = re.compile(rf"{TOTAL}:?")


def summaries(pattern: Pattern, rows: Ints) -> list[int]:
    """The summaries among `rows`, in order. Max may be a person and Total a company, so the numbers decide."""
    named = _named_as_statistics(pattern, rows)
    # A statistic of numbers that are constant, or too large to square, simply agrees with nothing.
    with np.errstate(all="ignore"):
        found = _subtotals(pattern, rows, {at: name for at, name in named.items() if _SUM_OR_MEAN.search(name)})
        found += _at_the_foot(pattern, without(rows, found), named)
        found += _at_the_top(pattern, without(rows, found), named)
    return sorted(found)


def without(rows: Ints, others: list[int]) -> Ints:
    return np.delete(rows, np.searchsorted(rows, others)) if others else rows


def _named_as_statistics(pattern: Pattern, rows: Ints) -> dict[int, str]:
    """The rows that have a label such as Total or Mean, in order, with those labels."""
    if len(rows) > LONG_TABLE:
        rows = np.r_[rows[:FOOT_ROWS], rows[-FOOT_ROWS:]]
    last_of_text = np.flatnonzero(pattern.kinds == TEXT)[-1:].tolist()
    named: dict[int, str] = {}
    for column in {*range(min(FIRST_COLUMNS, pattern.grid.width)), *last_of_text}:
        worded = rows[pattern.grid.kinds[column, rows] == TEXT]
        if not len(worded):
            continue
        words = pattern.grid.column(column, worded).str.strip()
        hits = words[words.str.contains(_STATISTIC)]
        if len(hits) <= min(MOST_NAMED, len(rows) / 2):
            named.update(zip(worded[hits.index].tolist(), hits, strict=True))
    return dict(sorted(named.items()))


def _subtotals(pattern: Pattern, rows: Ints, named: dict[int, str]) -> list[int]:
    """The named rows that sum up the rows just above them, just below them, or all the others.

    A label that recurs goes or stays as a whole, since a section of one row, or with a gap, may not add up.
    """
    if not named:
        return []
    places = np.searchsorted(rows, list(named))
    unnamed = np.delete(rows, places)
    sections = np.split(unnamed, places - np.arange(len(places)))
    outcomes = defaultdict(list)
    for k, (at, name) in enumerate(named.items()):
        parts = [sections[k], sections[k + 1], unnamed]
        chances = (_chance(pattern, at, part, any_statistic=False) for part in parts)
        outcomes[name].append(any(chance < MARKED_CHANCE for chance in chances))
    return [at for at, name in named.items() if np.mean(outcomes[name]) >= 0.5]


def _at_the_foot(pattern: Pattern, rows: Ints, named: dict[int, str]) -> list[int]:
    """Going down the last rows, each is compared with the rows above it."""
    start = len(rows) - min(FOOT_ROWS, len(rows) // 2)
    first_apart = _first_beyond_a_blank_line(pattern, rows, start)
    found: list[int] = []
    for k in range(start, len(rows)):
        at = int(rows[k])
        # Lines between this row and the one before it may be subtotals.
        follows_a_summary = rows[k - 1] in found or any(rows[k - 1] < line < at for line in named)
        is_set_off = follows_a_summary or k >= first_apart
        is_near_the_end = k >= len(rows) - UNMARKED_ROWS
        if not (is_set_off or at in named or is_near_the_end):
            continue
        body = without(rows[:k], found)
        is_a_further_one = follows_a_summary and _is_labelled_as_no_row(pattern, rows[k:], body, named)
        if is_a_further_one or _is_summary(pattern, at, body, named.get(at, ""), is_set_off=is_set_off):
            found.append(at)
    return found


def _at_the_top(pattern: Pattern, rows: Ints, named: dict[int, str]) -> list[int]:
    """Each of the first rows is compared with the rows below it."""
    top = enumerate(rows[:UNMARKED_ROWS].tolist())
    return [at for k, at in top if _is_summary(pattern, at, rows[k + 1 :], named.get(at, ""), is_set_off=False)]


def _first_beyond_a_blank_line(pattern: Pattern, rows: Ints, start: int) -> int:
    """Its position in `rows`, from `start` on. Blank lines mean nothing if the rows above have them too."""
    if pattern.filled[rows[0] : rows[start - 1]].all():
        for k in range(start, len(rows)):
            if not pattern.filled[rows[k - 1] : rows[k]].all():
                return k
    return len(rows)


def _is_labelled_as_no_row(pattern: Pattern, rest: Ints, body: Ints, named: dict[int, str]) -> bool:
    """Whether each line from here on has a label of its own, of another shape than those of the rows."""
    names = [labels.label(pattern, at) for at in rest]
    repeats = any(name and names.count(name) > 1 for name in names)
    return not repeats and all(at in named or labels.differs(pattern, at, body) for at in rest)


def _is_summary(pattern: Pattern, at: int, body: Ints, name: str, *, is_set_off: bool) -> bool:
    """`name` is the row's label, if that is the name of a statistic."""
    if _JUST_TOTAL.fullmatch(name) and could_be_total(pattern.numbers_of(at), pattern.numbers(body)):
        return True
    if name or is_set_off:
        agrees = _chance(pattern, at, body, any_statistic=True) < MARKED_CHANCE
    elif labels.differs(pattern, at, body):
        agrees = _chance(pattern, at, body, any_statistic=False) < MARKED_CHANCE
    else:
        agrees = len(body) <= LONG_TABLE and _chance(pattern, at, body, any_statistic=False) < UNMARKED_CHANCE
    return agrees and not labels.is_usual(pattern, at, body)


def _chance(pattern: Pattern, at: int, body: Ints, *, any_statistic: bool) -> float:
    return chance_of_agreement(pattern.numbers_of(at), pattern.numbers(body), any_statistic=any_statistic)
