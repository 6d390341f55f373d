"""The rows behind one cell of the map of correlations."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from mvlib.errors import DataError
from mvlib.notes import numbered
from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, Spec, axis, plane, span, widen
from mvlib.plot.cloud import EXTREME, SAMPLE, Cloud
from mvlib.plot.text import short
from mvlib.stats._core import Rows
from mvlib.stats.correlation.partial import PartialCorrelations
from mvlib.stats.correlation.plain import Correlations
from mvlib.stats.correlation.words import coefficient
from mvlib.stats.gaussian import Gaussian
from mvlib.typing import Floats, Ints

TIED = 1 / 3  # if this share of the drawn rows lies hidden under others, each point shows its count
TIED_IN_GROUPS = 0.8  # bubbles cannot have their groups' colours, so those charts wait for more
BUBBLE_PIXELS = (3, 30)
CROWD_PIXELS = 170  # the room across a chart that the bubbles of all a column's values may take
GROUP_LETTERS = 48  # for the names of all groups
KEY_ROOM = 0.16
REACH = 4  # standard deviations; farther rows are drawn this far out, so that the axes hold still


def correlation_pair(result: Correlations, a: Hashable, b: Hashable, *, cloud: Cloud | None = None) -> Chart:
    """The rows behind one correlation, with their 95% ellipse.

    Parameters:
        result, a, b: Pearson's or Spearman's `correlations`, and the two columns to put across and up.
        cloud: The rows to draw, if they are already chosen.
    Returns:
        A `Chart`. If the correlation rests on a few rows or changes within groups, it has that ellipse too.
        If many rows are tied, each point's area shows how many it holds.

    >>> chart = correlation_pair(mv.correlations(mv.example("health")), "tired", "poor_sleep")
    """
    if not isinstance(result, Correlations):
        raise DataError("A partial correlation has no rows of its own to draw; give the result's .plain.")
    rows = result.ranks or result.rows
    rows.column_mask([a, b])  # refuses a name that is not there
    i, j = result.names.index(a), result.names.index(b)
    two = (cloud or Cloud.of(rows)).pick([i, j])
    chart = _plane(two, "rank of {}" if result.ranks else "{}")
    if not _add_bubbles(chart, two, rows, i, j, TIED):
        chart.add(two.points(two.columns[0], two.columns[1]))
    _add_ellipse(chart, result.model(i, j))

    pair = min(i, j), max(i, j)
    key = {f"— all rows: {coefficient(result.r[pair])}": style.FULL}
    if pair in result.fragile:
        r_without, at = result.fragile[pair]
        _add_far_rows(chart, rows, i, j, at)
        _add_ellipse(chart, result.model_without(i, j), style.ROBUST, "dot")
        marks.add_key(chart, key | {f"⋯ without ×: {coefficient(r_without)}": style.ROBUST}, room=KEY_ROOM)
    elif pair in result.changed:
        _add_ellipse(chart, result.model_within(i, j), style.APART, "dot")
        within = coefficient(result.changed[pair])
        marks.add_key(chart, key | {f"⋯ within groups: {within}": style.APART}, room=KEY_ROOM)
    return chart.add(*two.highlights(*two.columns))


def by_group(
    result: Correlations, i: int, j: int, cloud: Cloud, groups: pd.Series, fits: Mapping[Hashable, Gaussian]
) -> Chart:
    """Two columns, with the ellipse of all rows and those of the groups in `fits`."""
    two = cloud.pick([i, j])
    x, y = two.columns
    chart = _plane(two, "{}")
    if not _add_bubbles(chart, two, result.rows, i, j, TIED_IN_GROUPS):
        chart.add(*two.points_by_group(x, y, groups.iloc[cloud.at], list(fits)))
    for fit, colour in zip(fits.values(), style.GROUP_COLOURS, strict=False):
        _add_ellipse(chart, fit, colour)
    _add_ellipse(chart, result.model(i, j), style.FULL, "dot")
    if fragile := result.fragile.get((min(i, j), max(i, j))):
        _add_far_rows(chart, result.rows, i, j, fragile.positions)
    key = marks.group_key(groups.name, list(fits), GROUP_LETTERS)
    marks.add_key(chart, key | {"⋯ all rows": style.FULL}, room=KEY_ROOM / 2)
    return chart.add(*two.highlights(x, y))


def held_fixed(result: PartialCorrelations, i: int, j: int, cloud: Cloud, z: Floats, fade: float) -> Chart:
    """Two columns, less the share `fade` of what the others predict. `z` holds the cloud's rows, standardised."""
    weights, r = result.held_fixed(i, j, fade)
    two = cloud.pick([i, j])
    x, y = (np.nan_to_num(z) @ weights).T
    x = np.where(np.isnan(two.columns[0] + two.columns[1]), np.nan, x)
    note = "In standard deviations." if fade == 0 else "What the other columns cannot predict."
    axes = (axis(name, (-1.1 * REACH, 1.1 * REACH)) for name in two.names)
    chart = plane(_title(two), f"{note} Far rows stop at ±{REACH}.{_sampled(two)}", *axes, equal=True, hold=False)
    chart.add(*two.scatter(x.clip(-REACH, REACH), y.clip(-REACH, REACH)))
    _add_ellipse(chart, Gaussian.from_corr(r))
    return chart


def _title(two: Cloud) -> str:
    return " and ".join(short(name, 30) for name in two.names)


def _sampled(two: Cloud) -> str:
    return f" Draws {len(two.at):,} of {two.total:,} rows." if len(two.at) < two.total else ""


def _plane(two: Cloud, axis_title: str) -> Chart:
    axes = [axis(axis_title.format(two.names[k]), span(two.columns[k], pad=0.08)) for k in (0, 1)]
    return plane(_title(two), f"An ellipse holds 95% of Gaussian data.{_sampled(two)}", *axes, hold=False)


def _add_far_rows(chart: Chart, rows: Rows, i: int, j: int, at: Ints) -> None:
    x, y, labels = rows.column(i)[at], rows.column(j)[at], rows.labels[at]
    chart.add(marks.dots(x, y, style.FLAGGED, 8, "x-thin"))
    widen(chart, x, y)
    if len(labels) == 1:
        chart.add(marks.label(x[0], y[0], numbered("row", labels), style.FLAGGED))


def _add_ellipse(chart: Chart, model: Gaussian | None, colour: str = style.FULL, dash: str = "solid") -> None:
    """Columns that lie on a line have none."""
    if model is not None and model.rank == 2:
        outline = model.ellipse().points(89)
        chart.add(marks.curve(outline, colour, 2, dash))
        widen(chart, *outline.T)


def _add_bubbles(chart: Chart, two: Cloud, rows: Rows, i: int, j: int, tied: float) -> bool:
    """Count every row at each point, if the share `tied` of the drawn ones is hidden. Says whether it was."""
    points, counts = _tally(*two.columns)
    if len(points) == 0 or len(points) > (1 - tied) * counts.sum():
        return False
    if len(two.at) < two.total:
        points, counts = _tally(rows.column(i), rows.column(j))
    if len(points) > SAMPLE + EXTREME:
        return False
    chart.add(*_bubbles(points.real, points.imag, counts))
    widen(chart, points.real, points.imag, pad=0.1)
    chart.note = f"Area shows how many rows a point holds: up to {counts.max():,}."
    return True


def _tally(x: Floats, y: Floats) -> tuple[np.ndarray, np.ndarray]:
    """The distinct points, as complex numbers, and the count of rows at each."""
    known = np.isfinite(x) & np.isfinite(y)
    place, points = pd.factorize(x[known] + 1j * y[known])
    return points, np.bincount(place)


def _bubbles(x: Floats, y: Floats, counts: np.ndarray) -> list[Spec]:
    """A trace for each whole diameter, since a live view paints one size a trace."""
    least, most = BUBBLE_PIXELS
    levels = min(len(np.unique(x)), len(np.unique(y)))
    largest = np.clip(CROWD_PIXELS / levels, 3 * least, most)
    sizes = np.maximum(np.round(largest * np.sqrt(counts / counts.max())), least)
    hover = {"hoverinfo": "all", "hovertemplate": "%{x}, %{y}<br>rows: %{text}<extra></extra>"}
    traces = []
    for size in np.unique(sizes).tolist():
        at = sizes == size
        traces.append(marks.dots(x[at], y[at], style.tint(style.DATA, 0.6), size, text=counts[at].tolist(), **hover))
    return traces
