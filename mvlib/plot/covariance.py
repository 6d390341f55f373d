"""Two columns and their covariance."""

from collections.abc import Sequence

import numpy as np

from mvlib.digits import percent
from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, axis, plane, span
from mvlib.plot.cloud import Cloud, alike
from mvlib.stats.ellipse import Ellipse, Kind
from mvlib.stats.gaussian import Gaussian
from mvlib.typing import Data, Floats

DASHES = {"data": "solid", "mean": "solid", "prediction": "dot"}


def ellipses(
    data: Data,
    model: Gaussian,
    *,
    levels: Sequence[float] = (0.5, 0.95),
    kinds: Sequence[Kind] = ("data",),
    equal: bool | None = None,
) -> Chart:
    """Two columns with their ellipses.

    Parameters:
        data, model: The rows, and a two-column model of them.
        levels, kinds: The coverages and kinds of ellipse, as in `Gaussian.ellipse`.
        equal: Whether both axes have one scale. By default they do if the spreads are alike.
    Returns:
        A `Chart` that also shows the principal axes of the last level.

    >>> data = mv.Recipe().to_frame()
    >>> chart = ellipses(data, mv.fit(data))
    """
    cloud, outer = Cloud.of(data, model.columns), model.ellipse(levels[-1])
    equal = alike(model) if equal is None else equal
    lines = "Straight lines: the principal axes." if equal else "Lines: the principal axes, skewed by unequal scales."
    note = "A circle: no direction is the main one." if outer.is_round else lines
    chart = cloud.plane(model, "The data and their covariance", note, equal=equal).add(*cloud.scatter())
    for kind in kinds:
        for level in levels:
            last = level == levels[-1]
            ellipse = model.ellipse(level, kind=kind)
            text = ellipse.label if last else percent(level)
            fill = 0.3 if kind == "mean" else 0.05
            chart.add(
                *marks.contour(
                    ellipse, text, dash=DASHES[kind], width=2 if last else 1, fill=fill, below=kind == "prediction"
                )
            )
    if not outer.is_round:
        start, end = (outer.center - outer.axes).T, (outer.center + outer.axes).T
        chart.add(marks.paths([start[0], end[0]], [start[1], end[1]], style.FULL))
    return chart


def rectangles(
    data: Data, model: Gaussian, *, count: int = 30, centred: bool = True, equal: bool | None = None
) -> Chart:
    """Each row's term in the covariance, as a rectangle with a signed area.

    Parameters:
        data, model: The rows, and a two-column model of them.
        count: How many evenly spaced rows get a rectangle.
        centred: Whether rectangles start at the mean, or at the origin.
        equal: Whether both axes have one scale. By default they do if the spreads are alike.
    Returns:
        A `Chart` in which teal areas add and purple ones subtract.

    >>> data = mv.Recipe().to_frame()
    >>> chart = rectangles(data, mv.fit(data))
    """
    cloud = Cloud.of(data, model.columns)
    x, y = cloud.columns
    cx, cy = np.asarray(model.mean) if centred else (0, 0)
    shown = np.zeros(len(x), dtype=bool)
    shown[np.linspace(0, len(x) - 1, min(count, len(x))).astype(int)] = True
    note = f"{shown.sum()} rows' rectangles. Teal adds to the covariance; dashed purple takes away."
    chart = cloud.plane(model, "Each row's signed rectangle", note, equal=equal)
    for name, corner in (("xaxis", cx), ("yaxis", cy)):
        chart.layout[name]["range"] = list(span(chart.layout[name]["range"], corner, pad=0.02))
    positive = (x - cx) * (y - cy) >= 0
    layers = [(shown, 0.13, 1)] + ([] if cloud.selected is None else [(cloud.selected, 0.35, 2.5)])
    for rows, fill, width in layers:
        for mask, colour, dash in ((positive, style.POSITIVE, "solid"), (~positive, style.NEGATIVE, "dash")):
            at = np.flatnonzero(rows & mask & np.isfinite(x + y))[:200]
            chart.add(marks.boxes(cx, x[at], cy, y[at], colour, fill, width, dash))
    centre = marks.label(cx, cy, "mean" if centred else "origin", style.FULL, "bottom right")
    return chart.add(*cloud.scatter(), marks.dots([cx], [cy], style.FULL, 9), centre)


def density(data: Data, model: Gaussian, *, at: float | None = None) -> Chart:
    """Contours of the joint density.

    Parameters:
        data, model: The rows, and a two-column model of them.
        at: The value of the first column at which to draw a slice.
    Returns:
        A `Chart` with both marginal densities at its edges.

    >>> data = mv.Recipe().to_frame()
    >>> chart = density(data, mv.fit(data), at=1)
    """
    cloud = Cloud.of(data, model.columns)
    note = "Grey bars: the data. Blue: the normal with their mean and covariance."
    chart = cloud.plane(model, "The density and its marginals", note, equal=False).add(*cloud.scatter())
    for sigmas in (3, 2, 1):
        ellipse = model.ellipse().at(sigmas**2)
        chart.add(*marks.contour(ellipse, f"{sigmas}σ: {percent(ellipse.level)}", width=1.2, fill=0.08, below=True))
    layout = chart.layout
    layout["xaxis"]["domain"] = layout["yaxis"]["domain"] = [0, 0.84]
    layout["xaxis2"] = layout["yaxis2"] = axis("", (0, 1.3), domain=[0.86, 1], visible=False, fixedrange=True)
    mean, std = np.asarray(model.mean), model.factor.std
    for j, (side, way) in enumerate((({"yaxis": "y2"}, 1), ({"xaxis": "x2"}, -1))):
        edges = mean[j] + std[j] * np.linspace(-4, 4, 25)
        heights = (
            np.histogram(cloud.columns[j], edges)[0] / (np.isfinite(cloud.columns[j]).sum() / 3) * np.sqrt(2 * np.pi)
        )
        grid, bell = _bell(mean[j], std[j])
        steps = np.column_stack([np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1)])[:, ::way]
        outline = np.column_stack([grid, bell / bell.max()])[:, ::way]
        chart.add(marks.curve(steps, style.DATA, 0, fill=0.35) | side, marks.curve(outline) | side)
    if at is not None:
        given = model.conditional({model.names[0]: at})
        grid, bell = _bell(float(np.asarray(given.mean)[0]), given.factor.std[0])
        chart.add(
            marks.line([at, at], layout["yaxis"]["range"], style.PROBE, 1.5, "dot"),
            marks.line(at + 0.8 * std[0] * bell / bell.max(), grid, style.PROBE, fill=0.25),
        )
    return chart


def conditional(model: Gaussian, at: float) -> Chart:
    """The second column's density, before and after the first is known.

    Parameters:
        model, at: A two-column model, and the value of its first column.
    Returns:
        A `Chart` of the marginal and the conditional density.

    >>> chart = conditional(mv.Gaussian.from_corr(0.8), 1)
    """
    y = model.names[1]
    given, mean, std = model.conditional({model.names[0]: at}), np.asarray(model.mean), model.factor.std
    before, after = _bell(mean[1], std[1]), _bell(float(np.asarray(given.mean)[0]), given.factor.std[0])
    top = 1.2 * max(after[1].max(), 2 * before[1].max())
    chart = plane(
        "Along the slice",
        "Knowing one column moves the other's mean and narrows its spread.",
        axis(y, span(before[0], pad=0)),
        axis("density", (0, top)),
    )
    return chart.add(
        marks.line(*before),
        marks.line(*after, style.PROBE, fill=0.25),
        marks.label(mean[1] - 1.3 * std[1], 0.5 * before[1].max(), "marginal", style.FULL, "top left"),
        marks.label(after[0].mean(), after[1].max(), "on the slice", style.PROBE),
    )


def outline(chart: Chart, ellipse: Ellipse, text: str, colour: str = style.DATA) -> Chart:
    """Add a dotted ellipse to a chart, for comparison.

    Parameters:
        chart, ellipse: The chart to change, and the ellipse.
        text, colour: Its label and colour.
    Returns:
        The same `Chart`.

    >>> data = mv.Recipe().to_frame()
    >>> chart = outline(ellipses(data, mv.fit(data)), mv.fit(data).diagonal().ellipse(), "diagonal")
    """
    return chart.add(*marks.contour(ellipse, text, colour, dash="dot", below=True))


def _bell(mean: float, std: float) -> tuple[Floats, Floats]:
    z = np.linspace(-4, 4, 65)
    return mean + std * z, np.exp(-(z**2) / 2) / (std * np.sqrt(2 * np.pi))
