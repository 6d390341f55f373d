"""Distances with and without the off-diagonal terms."""

import numpy as np

from mvlib.plot import geometry, marks, style
from mvlib.plot.chart import Chart, Spec, axis, plane
from mvlib.plot.cloud import Cloud, alike
from mvlib.stats.gaussian import Gaussian
from mvlib.typing import Data, Floats, Mask


def contours(data: Data, model: Gaussian, limit: float, *, equal: bool | None = None) -> Chart:
    """Contours of the full and of the diagonal-only distance.

    Parameters:
        data, model: The rows, and a two-column model of them.
        limit: The squared distance of the outer contours.
        equal: Whether both axes have one scale. By default they do if the spreads are alike.
    Returns:
        A `Chart` that marks the rows outside one outer contour only.

    >>> data = mv.Recipe().to_frame()
    >>> chart = contours(data, mv.fit(data), 9.2)
    """
    cloud, diagonal = Cloud.of(data, model.columns), model.diagonal()
    x, y = cloud.columns
    values = cloud.values
    full, naive = (np.asarray(fit.squared_distance(values)) > limit for fit in (model, diagonal))
    chart = cloud.plane(
        model, "Diagonal only against full Σ⁻¹", "Curves of equal distance. ◇ and ☐ are outside only one.", equal=equal
    )
    chart.add(*cloud.marked().scatter(), *_disagreements(x, y, full, naive))
    for fit, name, colour, dash in (
        (diagonal, "diagonal", style.DIAGONAL, "dash"),
        (model, "full", style.FULL, "solid"),
    ):
        ellipse = fit.ellipse(0.5)
        chart.add(
            *marks.contour(ellipse, "", colour, dash=dash, width=1),
            *marks.contour(ellipse.at(limit), f"{name}: D² = {limit:.1f}", colour, dash=dash, below=fit is diagonal),
        )
    return chart


def probe(chart: Chart, x: float, y: float) -> Chart:
    """Add a point of interest to a chart, widening its axes if needed.

    Parameters:
        chart, x, y: The chart to change, and the point.
    Returns:
        The same `Chart`.

    >>> data = mv.Recipe().to_frame()
    >>> chart = probe(contours(data, mv.fit(data), 9.2), 1, -1)
    """
    for name, value in (("xaxis", x), ("yaxis", y)):
        low, high = chart.layout[name]["range"]
        room = 0.05 * (high - low)
        chart.layout[name]["range"] = [
            float(value - room if value < low else low),
            float(value + room if value > high else high),
        ]
    return chart.add(marks.dots([x], [y], style.PROBE, 12, "diamond", name="probe"))


def three_steps(
    data: Data,
    model: Gaussian,
    point: Data,
    *,
    fade: float = 1,
    unit: float = 1,
    mistake: bool = False,
    plain: bool = True,
    equal: bool | None = None,
) -> Chart:
    """Plain, diagonal and Mahalanobis distance, side by side.

    Parameters:
        data, model: The rows, and a two-column model of them.
        point: The point that every contour goes through.
        fade: The share of the off-diagonal terms of Σ⁻¹ to use.
        unit: A factor on the first column, as a change of unit would apply.
        mistake, plain: Whether to draw the contour of Σ inverted entry by entry, and that of the plain distance.
        equal: Whether both axes have one scale. By default they do if the spreads are alike.
    Returns:
        A `Chart` with one contour for each distance.

    >>> data = mv.Recipe().to_frame()
    >>> chart = three_steps(data, mv.fit(data), [1, -1])
    """
    cloud = Cloud.of(data, model.columns)
    mean, std, scale = np.asarray(model.mean), model.factor.std, np.array([unit, 1])
    offset = np.asarray(point) - mean
    name = cloud.names[0] if unit == 1 else f"{cloud.names[0]}, rescaled"
    (x0, x1), y_span = (cloud.reach(j, mean[j], 3.4 * std[j]) for j in (0, 1))
    note = cloud.note("Each curve joins the points as far from the mean as the probe is.")
    same = alike(model) if equal is None else equal
    chart = plane(
        "Three ways to measure “far”",
        note,
        axis(name, (x0 * unit, x1 * unit)),
        axis(cloud.names[1], y_span),
        equal=same,
        hold=False,
    )
    if same:
        chart.layout["yaxis"]["scaleratio"] = unit  # the cloud stays put while its unit changes
    chart.add(*cloud.scatter(cloud.columns[0] * unit))
    forms = [
        (np.diag(scale**2), "plain", style.DATA, "dot"),
        (geometry.faded_precision(model, 0), "by the variances", style.DIAGONAL, "dash"),
        (
            geometry.faded_precision(model, fade),
            "Mahalanobis" if fade == 1 else f"{fade:.0%} of the way to Σ⁻¹",
            style.FULL,
            "solid",
        ),
    ]
    if mistake:
        forms.append((geometry.entrywise_inverse(model), "entry by entry", style.NEGATIVE, "dashdot"))
    forms = forms if fade else [*forms[:2], *forms[3:]]
    for k, (form, text, colour, dash) in list(enumerate(forms))[not plain :]:
        offsets = geometry.conic(form, float(offset @ form @ offset), 6 * std)
        chart.add(marks.curve((mean + offsets) * scale, colour, 2.5, dash))
        if len(seen := offsets[(np.abs(offsets) < 3 * std).all(axis=1)]):
            toward, position = _CORNERS[k]
            x, y = (mean + seen[(seen / std @ toward).argmax()]) * scale
            chart.add(marks.label(x, y, text, colour, position))
    ends = np.array([mean, mean + offset]) * scale
    return chart.add(
        marks.curve(ends, style.PROBE, 1.5), marks.dots(ends[1:, 0], ends[1:, 1], style.PROBE, 12, "diamond")
    )


_CORNERS = (((0, 1), "top center"), ((0.5, -1), "bottom right"), ((-0.3, -1), "bottom center"), ((1, -0.2), "top left"))


def verdicts(data: Data, full: Data, diagonal: Data, limits: tuple[float, float]) -> Chart:
    """Each row's squared distance by the full Σ⁻¹, against that by the diagonal.

    Parameters:
        data, full, diagonal: The rows, and their two squared distances.
        limits: The limits on those two.
    Returns:
        A `Chart` that marks which limit each row exceeds.

    >>> data = mv.Recipe().to_frame()
    >>> chart = verdicts(data, mv.outliers(data).t2, mv.fit(data).diagonal().squared_distance(data), (9.2, 9.2))
    """
    cloud = Cloud.of(data, scores=np.maximum(np.asarray(full), np.asarray(diagonal)))
    x, y = np.asarray(diagonal)[cloud.at], np.asarray(full)[cloud.at]
    right, top = (1.08 * max(np.fmax.reduce(d2), 1.5 * limit) for d2, limit in ((x, limits[1]), (y, limits[0])))
    note = cloud.note("Flagged by: ◇ full only, ☐ diagonal only, × both.", pair=False)
    chart = plane(
        "A verdict for each row", note, axis("D² by the diagonal", (0, right)), axis("D² by the full Σ⁻¹", (0, top))
    )
    by_full, by_diagonal = y > limits[0], x > limits[1]
    return chart.add(
        *cloud.marked().scatter(x, y),
        *_disagreements(x, y, by_full, by_diagonal),
        marks.dots(x[by_full & by_diagonal], y[by_full & by_diagonal], style.FLAGGED, 9, "x-thin"),
        marks.line([0, 100 * right], [limits[0]] * 2),
        marks.line([limits[1]] * 2, [0, 100 * top], style.DIAGONAL, dash="dash"),
        marks.label(0, limits[0], " full limit", style.FULL, "top right"),
        marks.label(limits[1], 0, " diagonal limit", style.DIAGONAL, "top right"),
    )


def _disagreements(x: Floats, y: Floats, full: Mask, diagonal: Mask) -> list[Spec]:
    return [
        marks.dots(x[full & ~diagonal], y[full & ~diagonal], style.FULL, 10, "diamond-open"),
        marks.dots(x[diagonal & ~full], y[diagonal & ~full], style.DIAGONAL, 9, "square-open"),
    ]
