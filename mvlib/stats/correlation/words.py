"""The sentences about correlations. Those that serve as headlines have no last full stop."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from mvlib.notes import listing
from mvlib.typing import Floats

MOST_MEMBERS = 3  # that name a block
MOST_IN_HEADLINE = 7  # columns, for it to name every block
MOST_IN_COMPONENT = 4
MOST_ROWS = 4  # that a sentence lists


def coefficient(r: float) -> str:
    """A correlation to two places, or more if it would otherwise pass for a perfect one.

    >>> coefficient(-0.456), coefficient(0.9978), coefficient(-0.001)
    ('−0.46', '0.998', '0.00')
    """
    if math.isnan(r):
        return "–"
    places = 3 if 0.995 <= abs(r) < 0.9995 else 2
    return f"{r:z.{places}f}".replace("-", "−")


def members(block: Sequence[Hashable]) -> str:
    """A block's name: its members, or the first few of many."""
    return listing(block, most=MOST_MEMBERS + 2 if len(block) <= MOST_MEMBERS + 2 else MOST_MEMBERS)


def together(
    blocks: Sequence[Sequence[Hashable]], columns: int, a: Hashable, b: Hashable, r: float, *, sure: bool
) -> str:
    """`a` and `b` are the strongest pair. `sure` says whether any pair correlates beyond chance."""
    if columns == 2 and sure:
        return f"{a} and {b} correlate at {coefficient(r)}"
    if not (blocks or sure):
        return f"No columns move together beyond chance. The closest, {a} and {b}, correlate at {coefficient(r)}"
    if not blocks:
        return f"No columns form a block. The closest, {a} and {b}, correlate at {coefficient(r)}"
    largest = max(blocks, key=len)
    if len(largest) == columns:
        return f"All {columns} columns move together, and most closely {a} and {b}, at {coefficient(r)}"
    if len(blocks) == 1:
        return f"One block of columns moves together: {members(largest)}"
    if sum(map(len, blocks)) <= MOST_IN_HEADLINE:
        return f"The columns move together in {len(blocks)} blocks: {'; '.join(map(listing, blocks))}"
    return f"The columns move together in {len(blocks)} blocks. The largest is {members(largest)}"


def resting(count: int) -> str:
    if count == 1:
        return "One correlation rests on a few rows."
    return f"{count:,} correlations rest on a few rows."


def changing(count: int, column: Hashable) -> str:
    if column is None:
        return (
            "One correlation changes within groups." if count == 1 else f"{count:,} correlations change within groups."
        )
    if count == 1:
        return f"One correlation changes within the groups of {column}."
    return f"{count:,} correlations change within the groups of {column}."


def without_rows(a: Hashable, b: Hashable, r: float, r_without: float, rows: Any) -> str:
    values = {"a": a, "b": b, "r": coefficient(r), "other": coefficient(r_without)}
    if math.isnan(r_without) and len(rows) == 1:
        sentence = "{a} and {b} correlate at {r}, but one of them is constant without row {rows}."
    elif math.isnan(r_without):
        sentence = "{a} and {b} correlate at {r}, but one of them is constant without rows {rows}."
    elif len(rows) == 1:
        sentence = "{a} and {b} correlate at {r}, but {other} without row {rows}."
    elif len(rows) <= MOST_ROWS:
        sentence = "{a} and {b} correlate at {r}, but {other} without rows {rows}."
    else:
        sentence = "{a} and {b} correlate at {r}, but {other} without {count:,} far rows."
    return sentence.format(**values, rows=listing(rows), count=len(rows))


def without_briefly(r_without: float, rows: Any) -> str:
    """The same, where the pair and its correlation are already on show."""
    if math.isnan(r_without):
        return "Without the far rows, one of the columns is constant."
    if len(rows) == 1:
        return f"Without row {listing(rows)}, r is {coefficient(r_without)}."
    if len(rows) <= MOST_ROWS:
        return f"Without rows {listing(rows)}, r is {coefficient(r_without)}."
    return f"Without {len(rows):,} far rows, r is {coefficient(r_without)}."


def within_groups(a: Hashable, b: Hashable, r: float, r_within: float) -> str:
    return f"{a} and {b} correlate at {coefficient(r)}, but {coefficient(r_within)} within groups."


def rows_used(least: int, most: int, total: int) -> str:
    if least == most:
        return f"Each pair uses the {most:,} of {total:,} rows that have both values."
    return f"Each pair uses every row that has both values: {least:,} to {most:,} of {total:,} rows."


def linked(correlated: int, direct: int) -> str:
    """`direct` of the `correlated` pairs are direct links."""
    if correlated == 0:
        return "No pair that can be tested correlates beyond chance"
    if correlated == 1 and direct == 1:
        return "The one correlated pair is linked directly"
    if correlated == 1:
        return "The one correlated pair shows no direct link"
    if direct == correlated:
        return f"All {correlated:,} correlated pairs are linked directly"
    if direct == 0:
        return f"None of {correlated:,} correlated pairs shows a direct link"
    if direct == 1:
        return f"Of {correlated:,} correlated pairs, one is linked directly"
    return f"Of {correlated:,} correlated pairs, {direct:,} are linked directly"


def strongest_link(a: Hashable, b: Hashable, r: float) -> str:
    return f"The strongest link joins {a} and {b}, at {coefficient(r)}"


def revealed(count: int) -> str:
    if count == 1:
        return "One pair that does not correlate is linked once the other columns are held fixed."
    return f"{count:,} pairs that do not correlate are linked once the other columns are held fixed."


def untested(rows: int, columns: int, *, blanks: bool) -> str:
    if blanks:
        return (
            f"With {columns:,} columns, {rows:,} rows and some blanks, direct links are estimated, and cannot be tested"
        )
    return f"With {columns:,} columns and only {rows:,} rows, direct links are estimated, and cannot be tested"


def shrunk(share: float) -> str:
    return f"With so few rows a column, the correlations were first pulled {share:.0%} of the way to zero."


def set_aside(column: Hashable, sources: Sequence[Hashable]) -> str:
    return f"{column} follows exactly from {listing(sources)}, so it is set aside."


def compared(column: Hashable, differ: int, reverse: int, change: int, pairs: int) -> str:
    """How the groups of `column` compare."""
    if reverse == 1:
        return f"One correlation changes sign when the groups of {column} are pooled"
    if reverse:
        return f"{reverse:,} correlations change sign when the groups of {column} are pooled"
    if differ == 1:
        return f"One of {pairs:,} correlations differs between the groups of {column}"
    if differ:
        return f"{differ:,} of {pairs:,} correlations differ between the groups of {column}"
    if change == 1:
        return f"No correlation differs between the groups of {column}, but pooling them distorts one pair"
    if change:
        return f"No correlation differs between the groups of {column}, but pooling them distorts {change:,} pairs"
    return f"No correlation plainly differs between the groups of {column}"


def not_compared(column: Hashable, fewest: int) -> str:
    return f"The groups of {column} are too small to compare: two of them need {fewest} rows each"


def also_differ(count: int) -> str:
    if count == 1:
        return "One correlation differs from group to group."
    return f"{count:,} correlations differ from group to group."


def overall_and_within(a: Hashable, b: Hashable, r: float, r_within: float) -> str:
    return f"{a} and {b} correlate at {coefficient(r)} over all rows, and {coefficient(r_within)} within groups."


def component(title: str, names: Sequence[Hashable], loadings: Floats) -> str:
    """A component, named by the columns that follow it most."""
    strongest = np.argsort(-np.abs(loadings).round(9), kind="stable")[:MOST_IN_COMPONENT]
    strongest = strongest[np.abs(loadings[strongest]) >= abs(loadings[strongest[0]]) / 2]
    high = [names[j] for j in strongest if loadings[j] > 0]
    low = [names[j] for j in strongest if loadings[j] < 0]
    if low:
        return f"{title} rises with {listing(high)}, and falls with {listing(low)}."
    return f"{title} rises with {listing(high)}."
