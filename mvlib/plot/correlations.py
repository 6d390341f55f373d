"""The map of a table's correlations."""

from collections.abc import Iterable

import numpy as np

from mvlib.errors import DataError
from mvlib.notes import listing
from mvlib.plot import marks, style
from mvlib.plot.chart import Chart
from mvlib.plot.text import short
from mvlib.plot.triangle import MOST_NAMED, MOST_WRITTEN, outline_blocks, triangle
from mvlib.stats.correlation.pairs import PairMatrix
from mvlib.stats.correlation.partial import PartialCorrelations
from mvlib.stats.correlation.plain import Correlations
from mvlib.typing import Floats, Ints, Mask

MOST_MARKED = 2000  # cells of each kind
CORNER = 0.33  # how far from the middle of a cell its mark is, if the number is there
TITLE_NAME_LETTERS = 18
FADE_TITLES = {0.0: "Correlations", 1.0: "Partial correlations"}
COLOURS = "Teal is positive and purple negative."


def correlation_map(result: PairMatrix, *, block: int | None = None, fade: float = 1) -> Chart:
    """Every pair, with the columns that move together side by side and their blocks outlined.

    Parameters:
        result: From `correlations`, by any method.
        block: The position of one of its `blocks`, to show that alone.
        fade: For partial correlations: from 0, the plain ones, to 1.
    Returns:
        A `Chart` that marks the correlations which could mislead, or else the direct links. It names up to 80 columns.

    >>> chart = correlation_map(mv.correlations(mv.example("health")))
    """
    columns = shown_columns(result, block)
    square = np.ix_(columns, columns)
    names = [result.names[j] for j in columns]
    if isinstance(result, PartialCorrelations):
        title = FADE_TITLES.get(fade, "From correlations to partial correlations")
        chart = triangle(result.faded(fade)[square], names, title, COLOURS)
        _mark_links(chart, np.tril(result.direct[square]), fade)
    else:
        assert isinstance(result, Correlations)
        chart = triangle(result.r[square], names, "Rank correlations" if result.ranks else "Correlations", COLOURS)
        _mark_doubts(chart, result, columns)
    if block is None and result.blocks:
        titles = [listing([short(name, TITLE_NAME_LETTERS) for name in members], most=1) for members in result.leaders]
        outline_blocks(chart, result.arrangement.blocks, titles)
        chart.note += " Blocks are outlined."
    return chart


def shown_columns(result: PairMatrix, block: int | None) -> Ints:
    """The positions of the map's columns."""
    order, blocks = result.arrangement
    if block is None:
        return order
    if not 0 <= block < len(blocks):
        raise DataError(f"There is no block {block}; choose a position in .blocks, which has {len(blocks)}.")
    return order[blocks[block]]


def _mark_doubts(chart: Chart, result: Correlations, columns: Ints) -> None:
    kinds = (
        (result.fragile, style.FLAGGED, "x-thin", " × rests on a few rows."),
        (result.changed, style.APART, "triangle-up", " ▲ changes within groups."),
    )
    for pairs, colour, symbol, meaning in kinds:
        x, y = _cells(pairs, columns)
        if len(x):
            shift = CORNER if len(columns) <= MOST_WRITTEN else 0
            size = 9 if len(columns) <= MOST_WRITTEN else 6 if len(columns) <= MOST_NAMED else 3
            chart.add(marks.dots(x + shift, y - shift, colour, size, symbol))
            chart.note += meaning


def _cells(pairs: Iterable[tuple[int, int]], columns: Ints) -> tuple[Floats, Floats]:
    """Where on the map the first of these pairs are."""
    place = {j: k for k, j in enumerate(columns.tolist())}
    found = [sorted((place[i], place[j])) for i, j in pairs if i in place and j in place]
    x, y = np.array(found[:MOST_MARKED], dtype=float).reshape(-1, 2).T
    return x, y


def _mark_links(chart: Chart, direct: Mask, fade: float) -> None:
    y, x = np.nonzero(direct)
    if len(x) == 0 or len(direct) > MOST_NAMED:
        return
    shift = CORNER if len(direct) <= MOST_WRITTEN else 0
    size = 8 if len(direct) <= MOST_WRITTEN else 4
    chart.add(marks.dots(x + shift, y - shift, style.tint(style.FULL, round(fade, 1)), size))
    chart.note += " A dot is a direct link."
