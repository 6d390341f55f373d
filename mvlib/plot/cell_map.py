"""Which cells make the worst rows stand out."""

from collections.abc import Callable, Sequence

import numpy as np

from mvlib.digits import as_written, predicted_range
from mvlib.errors import DataError
from mvlib.plot.chart import Chart
from mvlib.plot.heat import heat_map
from mvlib.plot.text import plain, shows
from mvlib.stats import largest
from mvlib.stats.outliers.result import Outliers
from mvlib.typing import Ints

MOST_ROWS, MOST_COLUMNS = 10, 12
MARKED = 3  # the residual from which a cell gets an arrow


def cell_map(
    result: Outliers, *, positions: Ints | None = None, name_rows: Callable[[Ints], Sequence[object]] | None = None
) -> Chart:
    """Each cell of the worst rows: too high, too low or missing, given the rest of its row.

    Parameters:
        result: A verdict on rows.
        positions: The rows to show, if not the ten worst.
        name_rows: A function from row positions to names.
    Returns:
        A `Chart` of the residuals, in the twelve columns where they are largest.
    References:
        Rousseeuw & Van den Bossche (2018), Detecting deviating data cells.

    >>> chart = cell_map(mv.screen(mv.example("blood")))
    """
    at = result.scores.worst[:MOST_ROWS] if positions is None else positions
    if len(at) == 0:
        raise DataError("No row has a verdict, so there are no cells to show; give rows with numbers.")
    scores = result.scores.take(at)
    cells, values, names = scores.cells(), scores.rows.array(), scores.rows.names
    shown = np.sort(largest(np.nan_to_num(np.abs(cells.residual)).max(axis=0), MOST_COLUMNS))
    rows = list(name_rows(at)) if name_rows else [f"row {label}" for label in scores.rows.labels]
    note = "Given the rest of the row: ▲ too high, ▼ too low, ? missing. Pale cells are a little high or low."
    note += shows(len(shown), len(names), "variables")
    residual = cells.residual[:, shown]
    # Ordinary cells have residuals under 2, so those stay pale.
    colours = np.nan_to_num(np.sign(residual) * np.clip((np.abs(residual) - 1.5) / 4.5, 0, 1))
    chart = heat_map(colours, "Cell map", note, rows=rows, columns=[names[j] for j in shown], limit=1, letters=24)

    def hover(i: int, j: int) -> str:
        value = as_written(values[i, j]) if np.isfinite(values[i, j]) else "missing"
        predicted = predicted_range(cells.low[i, j], cells.high[i, j])
        return f"{plain(rows[i])}<br>{plain(names[j])} is {value}<br>predicted: {predicted}"

    signs = np.select([~np.isfinite(values[:, shown]), residual > MARKED, residual < -MARKED], ["?", "▲", "▼"], "")
    chart.traces[0] |= {"text": signs.tolist(), "texttemplate": "%{text}", "showscale": False}
    chart.traces[0] |= {"textfont": {"size": 12}, "hovertext": [[hover(i, j) for j in shown] for i in range(len(at))]}
    return chart
