"""Rows that have the table's pattern but are not observations: totals, other statistics, and rows far off its scale."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from mvlib.data.read.cells import TEXT
from mvlib.data.read.pattern import Pattern
from mvlib.data.roles import TOTAL
from mvlib.typing import Ints

_MEAN = r"mean|average|avg|overall|mittelwert|durchschnitt|moyenne|media|平均値?"
_LABEL = (
    rf"(?i)^(?:{TOTAL}|{_MEAN}|all|median|minimum|maximum|st(?:d|andard)?\.? ?dev\w*|variance)(?:$|[\s:.,])"
    rf"|\s(?:{TOTAL}|{_MEAN}):?$|^(?:中央値|標準偏差|s\.?d|std|var|sem?|min|max|n|count)[.:]?$"
)
SUMMARY, FAR, OTHER = "as a summary of other rows", "as far off the scale of the other rows", "as unlike the other rows"
_STATISTICS = ["sum", "mean", "median", "std", "var", "min", "max"]
_END_ROWS, _MOST_NAMED = 20, 200


class _Place(NamedTuple):
    apart: bool = False
    """It lies beyond a blank line."""
    last: bool = True
    """Only summaries lie between it and the end."""
    after: bool = False
    """It follows a summary, and its label could be that of another."""
    alone: bool = False
    """It is `apart`, and not the start of a further series of rows."""


def summaries(pattern: Pattern, rows: Ints) -> dict[int, str]:
    """What each such row is. Max may be a person and Total a company, so the numbers must bear a label out."""
    if len(rows) < 3 or not len(pattern.measured):
        return {}
    named = _named(pattern, rows)
    found = _subtotals(pattern, rows, named) if named else {}
    rows = np.delete(rows, np.searchsorted(rows, list(found))) if found else rows
    # Going down the last rows, each is compared with those above it. Whatever follows a summary is one more.
    ends = range(len(rows) - min(_END_ROWS, len(rows) // 2), len(rows))
    blanks = np.count_nonzero(pattern.filled[rows[0] : rows[ends[0] - 1]] == 0)
    body, reason = rows, None
    for k in ends:
        at, after = rows[k], reason is not None
        apart = bool(10 * blanks < ends[0]) and not pattern.filled[rows[ends[0] - 1] : at].all()
        if after or apart or at in named or pattern.words[at] or k >= len(rows) - 3:
            body, rest = body if after else rows[:k], [pattern.label(other) for other in rows[k:]]
            # Summaries each have a name of their own, while further rows of data are numbered or share a name.
            names_differ = len(set(rest)) == len(rest) and not re.search(r"\d$", rest[-1])
            last = all(other in named for other in rows[k + 1 :])
            place = _Place(apart, last or after, after and names_differ, apart and (names_differ or not rest[0]))
            reason = _reason(pattern, at, body, named.get(at, ""), place)
            found |= {at: reason} if reason else {}
    body = rows[1:] if len(rows) > 10_000 else np.setdiff1d(rows[1:], list(found))
    if len(body) > 1 and pattern.is_far(rows[0], body, 0):
        reason = _reason(pattern, rows[0], body, named.get(rows[0], ""), _Place())
        found |= {rows[0]: reason} if reason else {}
    return found


def _named(pattern: Pattern, rows: Ints) -> dict[int, str]:
    """The rows that are labelled as a statistic, and those labels."""
    rows = np.r_[rows[:_END_ROWS], rows[-_END_ROWS:]] if len(rows) > 50_000 else rows
    named: dict[int, str] = {}
    for column in dict.fromkeys([*range(min(3, pattern.grid.width)), *np.flatnonzero(pattern.kinds == TEXT)[-1:]]):
        if len(at := rows[pattern.grid.kinds[column, rows] == TEXT]):
            labels = pattern.grid.column(column, at).str.strip()
            hits = labels[labels.str.contains(_LABEL)]
            named |= (
                dict(zip(at[hits.index], hits, strict=True)) if len(hits) <= min(_MOST_NAMED, len(rows) / 2) else {}
            )
    return dict(sorted(named.items()))


def _subtotals(pattern: Pattern, rows: Ints, named: dict[int, str]) -> dict[int, str]:
    """The named rows that sum up the rows above or below them. A label that recurs goes or stays as a whole."""
    places = np.searchsorted(rows, list(named))
    groups, plain = np.split(rows, places), np.delete(rows, places)
    verdicts = defaultdict(list)
    for k, (at, label) in enumerate(named.items()):
        parts = [groups[k][k > 0 :], groups[k + 1][1:], plain]
        verdicts[label].append(
            any(_agrees(pattern, at, part, ["sum", "mean"], label) for part in parts if len(part) > 1)
        )
    return {at: SUMMARY for at, label in named.items() if 2 * sum(verdicts[label]) > len(verdicts[label])}


def _reason(pattern: Pattern, at: int, body: Ints, name: str, place: _Place) -> str | None:
    """Why a row at one end stays out, if it does. A label of a numbered series or of a group always keeps it in."""
    label, key, apart = pattern.label(at), pattern.key, place.apart
    if pattern.label_is_usual(at, body):
        return None
    unlike, large = pattern.label_differs(at, body), pattern.is_far(at, body, 0)
    statistics = _STATISTICS if (name or unlike or apart) and len(body) > 2 else ["sum"] if large else []
    if (place.after and label) or (
        statistics and (name or len(body) > 3) and _agrees(pattern, at, body, statistics, name)
    ):
        return SUMMARY
    if place.last and re.fullmatch(rf"{TOTAL}:?", name):
        # A total may add up only some columns, or take in rows that are not shown, or be a weighted mean.
        values, others = pattern.numbers(at), pd.DataFrame(pattern.numbers(body).T)
        off_centre = np.abs(values - others.mean()) > others.std(ddof=0)
        if large or not off_centre.any() or np.isclose(others.sum(), values, rtol=0.02)[values != 0].any():
            return SUMMARY
    if (unlike and (place.alone or (label and pattern.kinds[key] != TEXT))) or (apart and name):
        return OTHER
    return FAR if (apart or (place.last and len(body) > 7 and (label or unlike))) and pattern.is_far(at, body) else None


def _agrees(pattern: Pattern, at: int, body: Ints, statistics: list[str], name: str) -> bool:
    """Whether most of a row's numbers are one of these statistics of `body`, rounded, and not just by chance."""
    values, others = pattern.numbers(at), pd.DataFrame(pattern.numbers(body).T)
    digits = np.argmax([values.round(k) == values for k in range(12)] + [values == values], axis=0)
    slack = 0.5 / 10.0**digits + 1e-9 * np.abs(values)
    for statistic in statistics:
        if statistic == "sum":  # its parts are rounded too
            agree, known = np.abs(others.sum() - values) <= slack * np.sqrt(len(body)), np.abs(values) > 0
            telling = np.abs(values) > np.maximum(10, others.abs().max())
        else:  # a small whole number is the rounded mean of many a column
            agree, known = np.abs(others.agg(statistic) - values) <= slack, (slack < others.std() / 3) & (values != 0)
            telling = slack < 0.02 * others.std()
        if 2 * (agree & known).sum() > known.sum() and (name or (agree & telling).sum() > (len(body) <= 10)):
            return True
    return False
