"""A symmetric matrix as a triangle of cells. Each name stands on the diagonal, beside its row and above its column."""

from collections.abc import Sequence

import numpy as np

from mvlib.digits import number
from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, Spec, base_layout, named_axis
from mvlib.plot.heat import colour_cells
from mvlib.plot.text import fixed, short, width
from mvlib.typing import Data, Floats

MOST_NAMED = 80  # columns
MOST_WRITTEN = 16  # columns, for the cells to have their numbers
NAME_LETTERS = 26
TITLE_LETTERS = 30
NAME_SIZE = 13
LETTER_PIXELS = 6.4
ROW_PIXELS = 12  # that a name needs
INSET = 0.003  # of the map's side, between a block's band and the next
MOST_TITLES = 30  # of blocks, that fit down a map without names
BREAK = (np.nan, np.nan)
FIGURE_PIXELS = 440  # the least height in a notebook or a report


def triangle(
    values: Floats,
    names: Sequence[object],
    title: str,
    note: str,
    *,
    limit: float | None = 1,
    diagonal: bool = False,
) -> Chart:
    """The cell of row y and column x is at (x, y). Without a `limit`, the largest value ends the colour scale."""
    p = len(names)
    shown = np.tri(p, k=0 if diagonal else -1, dtype=bool)
    z = np.where(shown, values, np.nan)
    gap = int(p <= MOST_NAMED)
    hover = {"hovertemplate": "%{y}, %{x}: %{z:.3~g}<extra></extra>", "hoverongaps": False}
    cells = colour_cells(z, limit) | {"z": z, "xgap": gap, "ygap": gap} | hover

    x_axis = named_axis(names, showticklabels=False)
    y_axis = named_axis(names, downward=True, showticklabels=False)
    start = 0.5 if diagonal else -0.5  # of a name, from its place on the diagonal
    x_axis["range"][1] = p - 1 + start + 0.01
    texts = [short(name, NAME_LETTERS) for name in names]
    margin = {"l": 2, "r": _room_for(texts), "t": 2, "b": 2}
    chart = Chart(title, note, [cells], base_layout(xaxis=x_axis, yaxis=y_axis, margin=margin), hold=False)
    chart.height = max(FIGURE_PIXELS, least_height(p))
    if p <= MOST_NAMED:
        places = np.arange(p)
        chart.add(_text(places + start, places, [f"\N{NO-BREAK SPACE}{text}" for text in texts], "middle right"))
    if p <= MOST_WRITTEN:
        y, x = np.nonzero(shown)
        show = number if limit is None else fixed
        chart.add(_text(x, y, [show(value) for value in z[y, x].tolist()], "middle center"))
    return chart


def outline_blocks(chart: Chart, blocks: Sequence[range], titles: Sequence[str]) -> None:
    """A line round each block's cells, and a band behind its names. A map without names has the `titles` there."""
    p = len(chart.layout["xaxis"]["tickvals"])
    right = chart.layout["xaxis"]["range"][1]
    outlines, bands = [], []
    for block in blocks:
        first, last = block.start - 0.5, block.stop - 0.5
        stairs = [(first, first + 1)]
        for k in block[:-1]:
            stairs += [(k + 0.5, k + 0.5), (k + 0.5, k + 1.5)]
        outlines += [(first, last), *stairs, (first, last), BREAK]
        top, bottom = first + INSET * p, last - INSET * p
        bands += [(first, top), *stairs[:-1], (last - 1, bottom), (right, bottom), (right, top), (first, top), BREAK]
    chart.traces.insert(1, marks.curve(np.array(bands), style.DATA, 0, fill=0.14))
    chart.add(marks.curve(np.array(outlines), style.OUTLINE, 1.5))
    if p > MOST_NAMED:
        _add_titles(chart, blocks, titles, p)


def _add_titles(chart: Chart, blocks: Sequence[range], titles: Sequence[str], p: int) -> None:
    """The largest blocks get theirs first, and then the others that still have room."""
    line = p / MOST_TITLES
    placed: dict[float, str] = {}
    for block, title in sorted(zip(blocks, titles, strict=True), key=lambda item: -len(item[0])):
        middle = (block.start + block.stop - 1) / 2
        if all(abs(middle - other) >= line for other in placed):
            placed[middle] = title
    middles = np.array(list(placed))
    right = chart.layout["xaxis"]["range"][1]
    chart.add(_text(np.minimum(middles + line, right), middles, list(placed.values()), "middle right", fit=False))


def least_height(columns: int) -> int:
    """In pixels, for the names to be read."""
    return ROW_PIXELS * columns if columns <= MOST_NAMED else 0


def _room_for(texts: Sequence[str]) -> int:
    """The margin that the names near the bottom need. Those higher up have the empty half of the square."""
    if len(texts) > MOST_NAMED:
        return round(LETTER_PIXELS * TITLE_LETTERS)
    lower = texts[len(texts) // 2 :]
    return round(LETTER_PIXELS * (max(map(width, lower)) + 2))


def _text(x: Data, y: Data, texts: Sequence[str], position: str, *, fit: bool = True) -> Spec:
    """In the colour of the page's text. A live view makes text that must `fit` its cell smaller, and moves none."""
    trace = marks.labels(x, y, texts, position=position)
    return trace | {"textfont": {"size": NAME_SIZE}, "cliponaxis": False, "meta": "cell" if fit else "fixed"}
