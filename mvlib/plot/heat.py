"""Matrices as heat maps."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvlib.digits import number
from mvlib.plot import style
from mvlib.plot.chart import Chart, Spec, base_layout, named_axis
from mvlib.plot.text import fixed, plain, width
from mvlib.stats._core import unwrap
from mvlib.typing import Data, Floats

MOST_SHOWN = 40


def heat_map(
    values: Data,
    title: str = "",
    note: str = "",
    *,
    rows: Sequence[object] | None = None,
    columns: Sequence[object] | None = None,
    limit: float | None = None,
    signed: bool = True,
    most_rows: int = MOST_SHOWN,
    letters: int = 26,
) -> Chart:
    """A matrix in colour.

    Parameters:
        values, title, note: The matrix, and the caption.
        rows, columns: Their names, if not those of `values`.
        limit, signed: The end of the colour scale, and whether it is centred on zero.
        most_rows, letters: How many rows to show, and how many letters of each name.
    Returns:
        A `Chart` with the numbers written in, if there is room.

    >>> chart = heat_map(mv.fit(mv.example("iris")).corr, limit=1)
    """
    table = pd.DataFrame(unwrap(values))
    rows, columns = list(table.index if rows is None else rows), list(table.columns if columns is None else columns)
    if len(rows) > most_rows or len(columns) > MOST_SHOWN:
        part = f"{min(len(rows), most_rows)} × {min(len(columns), MOST_SHOWN)}"
        note += f" Shows the first {part} of {len(rows):,} × {len(columns)}."
    rows, columns = rows[:most_rows], columns[:MOST_SHOWN]
    z = table.to_numpy(dtype=float)[: len(rows), : len(columns)]
    trace = heat_trace(z, rows, columns, limit=limit, signed=signed, written=len(columns) <= 7 and len(rows) <= 12)
    small: Spec = {"most": letters, "automargin": True, "tickfont": {"size": 12 if max(z.shape) <= 12 else 9}}
    slant = 0 if sum(width(str(name)) + 2 for name in columns) <= 28 else -35 if len(columns) <= 12 else -90
    x, y = named_axis(columns, tickangle=slant, **small), named_axis(rows, downward=True, **small)
    if len(rows) > MOST_SHOWN:
        y["showticklabels"] = False
    bar = {"thickness": 8, "outlinewidth": 0, "xpad": 4, "exponentformat": "e", "tickfont": {"size": 12}}
    return Chart(
        title,
        note.strip(),
        [trace | {"showscale": "text" not in trace, "colorbar": bar}],
        base_layout(xaxis=x, yaxis=y),
        False,
    )


def heat_trace(
    z: Floats,
    rows: Sequence[object],
    columns: Sequence[object],
    *,
    limit: float | None,
    signed: bool = True,
    written: bool,
) -> Spec:
    show = number if limit is None else fixed
    texts = [[show(value) for value in row] for row in z.tolist()]
    row_names, column_names = [plain(name, 30) for name in rows], [plain(name, 30) for name in columns]
    trace = colour_cells(z, limit, signed=signed) | {
        "z": [[float(f"{value:.3g}") if np.isfinite(value) else None for value in row] for row in z.tolist()],
        "xgap": 1,
        "ygap": int(len(rows) <= MOST_SHOWN),
        "hoverinfo": "text",
        "hovertext": [
            [f"{row}, {column}: {text}" for column, text in zip(column_names, line, strict=True)]
            for row, line in zip(row_names, texts, strict=True)
        ],
    }
    return trace | {"text": texts, "texttemplate": "%{text}", "textfont": {"color": "#222"}} if written else trace


def colour_cells(z: Floats, limit: float | None, *, signed: bool = True) -> Spec:
    """A heat map's trace without its cells: the colour scale, which ends at `limit` or else at the largest value."""
    top = limit or float(np.abs(z).max(where=np.isfinite(z), initial=0)) or 1
    scale = style.SIGNED_SCALE if signed else style.AMOUNT_SCALE
    return {"type": "heatmap", "zmin": -top if signed else 0, "zmax": top, "colorscale": scale, "showscale": False}
