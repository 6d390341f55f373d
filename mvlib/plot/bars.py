"""Bar charts."""

from collections.abc import Sequence

import numpy as np

from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, axis, named_axis, plane, span
from mvlib.stats._core import floats, unwrap
from mvlib.typing import Data


def histogram(values: Data, name: str = "") -> Chart:
    """The distribution of one column.

    Parameters:
        values, name: The column, and the title.
    Returns:
        A `Chart` of up to 40 bars.

    >>> chart = histogram([1, 2, 2, 3], "x")
    """
    column = floats(unwrap(values), "values")
    column = column[np.isfinite(column)]
    ends = span(column, pad=1e-6)
    bins = int(np.clip(np.sqrt(len(column)), 8, 40))
    counts = np.bincount(
        ((column - ends[0]) * (bins / (ends[1] - ends[0]))).astype(np.intp).clip(max=bins - 1), minlength=bins
    )
    edges = np.linspace(*ends, bins + 1)
    chart = plane(
        name,
        "",
        axis("", span(ends, pad=0.03), nticks=4, showgrid=False),
        axis("", (0, 1.05 * max(int(counts.max()), 1)), nticks=3),
        hold=False,
    )
    gap = 0.05 * (edges[1] - edges[0])
    return chart.add(marks.boxes(edges[:-1] + gap, edges[1:] - gap, 0, counts, style.DATA))


def bars(
    values: Sequence[float],
    names: Sequence[object],
    texts: Sequence[str],
    colours: Sequence[str],
    *,
    title: str,
    note: str,
    measure: str,
    top: float | None = None,
) -> Chart:
    """Horizontal bars, each with its value written at its end."""
    rows = named_axis(names, downward=True)
    chart = plane(title, note, axis(measure, (0, top or 1.25 * max(values) or 1)), rows, hold=False)
    lengths, at = np.asarray(values, dtype=float), np.arange(len(values))
    for colour in dict.fromkeys(colours):
        mine = at[np.array(colours) == colour]
        chart.add(marks.boxes(0, lengths[mine], mine - 0.3, mine + 0.3, colour, 0.75))
    return chart.add(marks.labels(lengths, at, [f" {text}" for text in texts], position="middle right"))
