"""Dependence that an ellipse can and cannot show."""

from collections.abc import Sequence

import numpy as np

from mvlib.digits import percent
from mvlib.plot import marks, style
from mvlib.plot.bars import bars
from mvlib.plot.chart import Chart, axis, plane, span
from mvlib.plot.cloud import Cloud
from mvlib.plot.text import fixed, plain, short
from mvlib.stats.correspondence import Correspondence
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.recoding import Recoding
from mvlib.typing import Data


def pair(data: Data, model: Gaussian, title: str = "", note: str = "", *, equal: bool | None = None) -> Chart:
    """Two columns with their 95% ellipse.

    Parameters:
        data, model: The rows, and a two-column model of them.
        title, note: The chart's caption.
        equal: Whether both axes have one scale. By default they do if the spreads are alike.
    Returns:
        A `Chart` with no other marks.

    >>> data = mv.Recipe().to_frame()
    >>> chart = pair(data, mv.fit(data))
    """
    cloud = Cloud.of(data, model.columns)
    return cloud.plane(model, title, note, equal=equal).add(
        *cloud.scatter(), *marks.contour(model.ellipse(), fill=0.05)
    )


def binned(data: Data, model: Gaussian, recoding: Recoding) -> Chart:
    """Two columns in bins.

    Parameters:
        data, model: The rows, and a two-column model of them.
        recoding: The result of `recode`.
    Returns:
        A `Chart` of the rows and the edges of the bins.

    >>> data = mv.Recipe().to_frame()
    >>> chart = binned(data, mv.fit(data), mv.recode(data.x1, data.x2))
    """
    chart = pair(data, model, "The two columns, in bins", "Each bin holds about as many rows.", equal=False)
    x, y = recoding.edges
    colour = style.tint(style.POSITIVE, 0.5)
    return chart.add(marks.paths([x, x], [y[0], y[-1]], colour), marks.paths([x[0], x[-1]], [y, y], colour))


def best_scores(recoding: Recoding, side: int, name: str = "") -> Chart:
    """The best recoding of one column.

    Parameters:
        recoding: The result of `recode`.
        side, name: The column (0 or 1), and its name.
    Returns:
        A `Chart` of each bin's score.

    >>> chart = best_scores(mv.recode(*mv.Recipe().to_frame().to_numpy().T), 0)
    """
    edges, scores = recoding.edges[side], recoding.scores[side]
    x, y = axis(name, span(edges)), axis("score", span(scores, [-2.2, 2.2]))
    chart = plane(f"Best scores for {name}", "If both rise steadily, r already sees it.", x, y)
    steps = marks.line(np.repeat(edges, 2)[1:-1], np.repeat(scores, 2), style.POSITIVE, 2.5)
    return chart.add(steps, marks.dots((edges[1:] + edges[:-1]) / 2, scores, style.POSITIVE, 6))


def strengths(recoding: Recoding) -> Chart:
    """Linear dependence beside any dependence.

    Parameters:
        recoding: The result of `recode`.
    Returns:
        A `Chart` of |r|, the best correlation, and its permutation baseline.

    >>> chart = strengths(mv.recode(*mv.Recipe().to_frame().to_numpy().T))
    """
    values = [abs(recoding.r), recoding.best, recoding.baseline]
    return bars(
        values,
        ["linear, |r|", "any recoding, √λ₁", "shuffled"],
        [fixed(value) for value in values],
        [style.FULL, style.POSITIVE, style.DATA],
        title="How much correlation is there?",
        note="Shuffled: the √λ₁ that 95% of 200 permutations stay under.",
        measure="correlation",
        top=1.2,
    )


def kernel(recoding: Recoding, start: int, name: str = "x") -> Chart:
    """Where a round trip x → y → x′ ends.

    Parameters:
        recoding: The result of `recode`.
        start, name: The bin of x where it starts, from 0, and the name of x.
    Returns:
        A `Chart` of the binned estimate and the Gaussian kernel.

    >>> chart = kernel(mv.recode(*mv.Recipe().to_frame().to_numpy().T), 6)
    """
    edges, estimate, grid, density = recoding.kernel(start)
    note = "Bars: the data. Curve: N(ρ²ũ, 1 − ρ⁴), averaged over the starting bin."
    x, y = (
        axis(f"{name}, in normal scores", (-3.2, 3.2)),
        axis("density", (0, 1.2 * max(0.6, density.max(), estimate.max()))),
    )
    return plane("The round trip s(u | ũ)", note, x, y).add(
        marks.boxes(edges[:-1], edges[1:], 0, estimate, style.DATA, 0.3, 1),
        marks.line(edges[start : start + 2], [0, 0], style.PROBE, 10),
        marks.label(edges[start : start + 2].mean(), 0.03, "start", style.PROBE),
        marks.line(grid, density, width=2.5),
        marks.label(grid[density.argmax()], density.max(), "Gaussian", style.FULL),
    )


def eigenvalues(recoding: Recoding) -> Chart:
    """The eigenvalues of the cross coefficients.

    Parameters:
        recoding: The result of `recode`.
    Returns:
        A `Chart` of the binned λₖ beside ρ^2k, their value for Gaussian data.

    >>> chart = eigenvalues(mv.recode(*mv.Recipe().to_frame().to_numpy().T))
    """
    found = recoding.analysis.correlations[:6] ** 2
    k = np.arange(1, len(found) + 1)
    theory = recoding.r ** (2 * k)
    note = "Bars: the data. Line: ρ to the power 2k."
    return plane("Eigenvalues of S", note, axis("k", (0.4, 6.6), dtick=1), axis("λₖ", (0, 1.08))).add(
        marks.boxes(k - 0.3, k + 0.3, 0, found, style.DATA, 0.4),
        marks.line(k, theory),
        marks.dots(k, theory, style.FULL, 8),
        marks.label(1, theory[0], " Gaussian", style.FULL, "top right"),
    )


def correspondence_map(analysis: Correspondence, sides: Sequence[str] = ("rows", "columns")) -> Chart:
    """Both sets of categories on the first two axes.

    Parameters:
        analysis, sides: The result of `correspondence`, and the names of its two variables.
    Returns:
        A `Chart` in which each axis is scaled by its correlation.

    >>> chart = correspondence_map(mv.correspondence([[9, 3, 1], [2, 8, 3], [1, 4, 7]]))
    """
    inertia = np.pad(analysis.correlations**2, (0, 1))
    shares = inertia / (inertia.sum() or 1)
    places = [np.pad(scores * analysis.correlations, ((0, 0), (0, 1)))[:, :2] for scores in analysis.scores]
    axes = (
        axis(
            f"axis {k + 1}: {percent(shares[k])} of χ²",
            span(*(place[:, k] for place in places), pad=0.2),
            zeroline=True,
            zerolinecolor=style.DATA,
        )
        for k in (0, 1)
    )
    note = f"● {sides[0]}, ▲ {sides[1]}. Categories in the same direction go together."
    chart = plane("The correspondence map", note, *axes, equal=True, hold=False)
    looks = (style.POSITIVE, "circle", "top center"), (style.NEGATIVE, "triangle-up", "bottom center")
    for place, names, (colour, symbol, position) in zip(
        places, (analysis.table.row_names, analysis.table.column_names), looks, strict=True
    ):
        x, y = place.T
        texts = [short(name, 28) for name in names or range(len(x))]
        dots = marks.dots(x, y, colour, 9, symbol, hovertext=[plain(name) for name in names or texts], hoverinfo="text")
        chart.add(dots, marks.labels(x, y, texts, colour, position))
    return chart
