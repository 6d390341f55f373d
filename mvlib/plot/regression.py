"""Fits, and the spread of their coefficients."""

from collections.abc import Hashable

import numpy as np

from mvlib.digits import percent
from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, axis, plane, span
from mvlib.plot.cloud import Cloud
from mvlib.stats.regression import Regression
from mvlib.stats.simulation import TRUTH, Refits
from mvlib.typing import Data


def refit_data(refits: Refits) -> Chart:
    """The latest sample of a repeated regression.

    Parameters:
        refits: The result of `refit`.
    Returns:
        A `Chart` of the fitted lines or, with two predictors, of the predictors' ellipse.

    >>> chart = refit_data(mv.refit(n=10, sigma=1))
    """
    if refits.x.shape[1] == 2:
        x, y = refits.x.T
        cx, cy = refits.predictors.mean
        axes = axis("x₁", (cx - 3.6, cx + 3.6)), axis("x₂", (cy - 3.6, cy + 3.6))
        chart = plane(
            "The two predictors", "Their ellipse, turned a quarter turn, is the one on the right.", *axes, equal=True
        )
        return chart.add(marks.dots(x, y, size=7), *marks.contour(refits.predictors.ellipse(), fill=0.05))
    ends = np.array([-20.0, 20.0])
    intercepts, slopes = refits.estimates[-40:].T
    note = "Blue: the latest fit. Faint: earlier fits. Dotted: the truth."
    return plane(
        "Data and fitted line",
        note,
        axis("x", span([-3, 7], refits.x, pad=0.02)),
        axis("y", span([-4, 8], refits.y, pad=0.02)),
    ).add(
        marks.line([0, 0], [-100, 100], style.DATA, 1),
        marks.paths(list(ends), [intercepts + slopes * end for end in ends], style.tint(style.FULL, 0.18)),
        marks.line(ends, TRUTH[0] + TRUTH[1] * ends, style.DATA, 2, "dot"),
        marks.dots(refits.x[:, 0], refits.y, size=7),
        marks.line(ends, intercepts[-1] + slopes[-1] * ends, width=3),
    )


def refit_estimates(refits: Refits, *, level: float = 0.95) -> Chart:
    """Every refit as one point in the space of coefficients.

    Parameters:
        refits, level: The result of `refit`, and the coverage of the ellipse.
    Returns:
        A `Chart` with the ellipse that theory predicts.

    >>> chart = refit_estimates(mv.refit(n=10, sigma=1))
    """
    theory, two = refits.theory, refits.x.shape[1] == 2
    x, y = refits.estimates.T
    reach = np.clip(1.2 if two else (1.8, 0.8), 3.8 * theory.std, 9 * theory.std)
    axes = (
        axis(name, (theory.mean[j] - reach[j], theory.mean[j] + reach[j]))
        for j, name in enumerate(("slope of x₁", "slope of x₂") if two else ("intercept", "slope"))
    )
    note = f"Each dot is one fit: {len(x):,} so far. + is the truth, ◆ the latest."
    return plane("Coefficient space", note, *axes, equal=two).add(
        marks.dots(x, y, style.tint(style.DATA, 0.6), 4.5),
        *marks.contour(theory.ellipse(level), f"theory: {percent(level)} of the fits", fill=0.05),
        marks.dots(theory.mean[:1], theory.mean[1:], style.FULL, 14, "cross-thin"),
        marks.dots(x[-1:], y[-1:], style.PROBE, 11, "diamond"),
    )


def joint_region(fit: Regression, a: Hashable, b: Hashable, *, level: float = 0.95) -> Chart:
    """The joint confidence region of two coefficients.

    Parameters:
        fit, a, b: The result of `ols`, and the two coefficients.
        level: The confidence level.
    Returns:
        A `Chart` of the ellipse, and the box of the separate intervals.

    >>> chart = joint_region(mv.ols([0, 1, 2, 3], [1, 3, 5, 8]), 0, 1)
    """
    ellipse = fit.ellipse(a, b, level)
    names = list(ellipse.columns or ())
    (x0, x1), (y0, y1) = fit.to_frame(level).loc[names, ["low", "high"]].to_numpy()
    frame = fit.ellipse(a, b, max(level, 0.99)).points(33)
    axes = (axis(names[j], span(frame[:, j], pad=0.08), zeroline=True, zerolinecolor=style.DATA) for j in (0, 1))
    return plane("Two coefficients together", "The box of separate intervals ignores their correlation.", *axes).add(
        marks.boxes(x0, x1, y0, y1, style.DIAGONAL, 0, 2, "dash"),
        marks.label((x0 + x1) / 2, y0, "separate intervals", style.DIAGONAL, "bottom center"),
        *marks.contour(ellipse, fill=0.1),
        marks.dots(ellipse.center[:1], ellipse.center[1:], style.FULL, 8),
    )


def leverage(fit: Regression, *, cloud: Cloud | None = None) -> Chart:
    """Each row's residual against its leverage.

    Parameters:
        fit: The result of `ols`.
        cloud: The rows to draw, if they were sampled already.
    Returns:
        A `Chart` with one point a row.

    >>> chart = leverage(mv.ols([0, 1, 2, 3], [1, 3, 5, 8]))
    """
    weights: Data = np.asarray(fit.leverage)
    cloud = cloud or Cloud.of(fit.rows, scores=weights)
    x, y = weights[cloud.at], np.asarray(fit.residuals)[cloud.at]
    note = cloud.note("Leverage = 1/n + T²/(n − 1), with T² among the predictors.", pair=False)
    y_axis = axis("residual", span(y, pad=0.08), zeroline=True, zerolinecolor=style.DATA)
    return plane("Which rows pull the fit", note, axis("leverage", span([0], x)), y_axis, hold=False).add(
        *cloud.scatter(x, y)
    )
