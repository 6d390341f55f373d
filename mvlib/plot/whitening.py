"""Whitened data, and the steps of a whitening."""

from collections.abc import Sequence

import numpy as np

from mvlib.digits import number, percent
from mvlib.errors import DataError
from mvlib.plot import geometry, marks, style
from mvlib.plot.chart import Chart, axis, base_layout, named_axis, plane, span
from mvlib.plot.cloud import Cloud, alike
from mvlib.plot.heat import heat_trace
from mvlib.plot.text import fixed, shows
from mvlib.stats.ellipse import unit_circle
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.whitening import Method, Whitening
from mvlib.typing import Data

METHOD_NAMES: dict[Method, str] = {
    "zca": "ZCA",
    "zca-cor": "ZCA-cor",
    "pca": "PCA",
    "pca-cor": "PCA-cor",
    "cholesky": "Cholesky",
}
STEPS = ("as given", "centre", "rotate", "scale", "rotate back")
WHEEL = ("#d6699a", "#c4823f", "#a39a26", "#62a846", "#1fa894", "#2f9fd0", "#7a80e8", "#b868cf")
MOST_COMPARED = 10


def whitened(
    data: Data, whitening: Whitening, *, components: Sequence[int] = (0, 1), levels: Sequence[float] = (0.5, 0.95)
) -> Chart:
    """Two of the whitened coordinates.

    Parameters:
        data, whitening: The rows, and a whitening of them.
        components, levels: Which two coordinates, and the coverages of the circles.
    Returns:
        A `Chart` in which the ellipses have become circles.

    >>> data = mv.Recipe().to_frame()
    >>> chart = whitened(data, mv.fit(data).whitening())
    """
    cloud = Cloud.of(data, whitening.columns)
    z = np.asarray(whitening.whiten(cloud.values))
    if z.shape[1] < 2:
        raise DataError("This chart needs two independent columns; choose more.")
    x, y = (z[:, k] for k in components)
    reach = max(3.3, 1.05 * float(np.fmax.reduce(np.maximum(np.abs(x), np.abs(y)))))
    by_column = not whitening.method.startswith("pca")
    names = [f"z for {cloud.names[whitening.factor.basis[k]]}" if by_column else f"z, PC{k + 1}" for k in components]
    title, note = f"Whitened by {METHOD_NAMES[whitening.method]}", cloud.note("The ellipses are now circles.")
    chart = plane(title, note, *(axis(name, (-reach, reach)) for name in names), equal=True).add(*cloud.scatter(x, y))
    for level in levels:
        radius, last = np.sqrt(-2 * np.log1p(-level)), level == levels[-1]
        text = f"{percent(level)} of the data" if last else percent(level)
        chart.add(
            marks.curve(radius * unit_circle(65), width=2 if last else 1, fill=0.05),
            marks.label(0, radius, text, style.FULL),
        )
    return chart


def whitening_steps(data: Data, model: Gaussian, method: Method = "zca", t: float = 4, *, track: Data = None) -> Chart:
    """Two columns part of the way through a whitening.

    Parameters:
        data, model: The rows, and a two-column model of them.
        method, t: The whitening, and its progress: centred at 1, rotated at 2, scaled at 3, and complete at 4.
        track: A point to follow.
    Returns:
        A `Chart` whose colours and grid move with the points.

    >>> data = mv.Recipe().to_frame()
    >>> chart = whitening_steps(data, mv.fit(data), "zca", 2)
    """
    cloud, stage = Cloud.of(data, model.columns), geometry.whitening_stage(model, method, t)
    values, mean, std = cloud.values, np.asarray(model.mean), model.factor.std
    x, y = stage.apply(values).T
    spread = np.sqrt(stage.cov.diagonal())
    # One scale for both axes, so that a rotation looks like one. Unlike units ease into it while the cloud centres.
    common = np.sqrt(np.linalg.eigvalsh(stage.cov)[-1])
    blend = 1 if alike(model) else min(t, 1)
    half = 3.1 * spread ** (1 - blend) * common**blend
    middle = stage.centre - np.clip(stage.centre / 2, -half / 8, half / 8)
    names = cloud.names if t <= 1 else ("z₁", "z₂") if t >= 3 else (" ", " ")
    axes = (axis(names[j], (middle[j] - half[j], middle[j] + half[j]), showgrid=False) for j in (0, 1))
    step = "centre and standardise" if method.endswith("cor") and 0 < t <= 1 else STEPS[int(np.ceil(t))]
    step = "scale" if method.startswith("pca") and t > 3 else step  # PCA has no last turn
    chart = plane(
        f"{METHOD_NAMES[method]}: {step}",
        cloud.note("Colours and grid travel with the points.", pair=False),
        *axes,
        equal=True,
        hold=False,
    )
    chart.layout["yaxis"]["scaleratio"] = float(half[0] / half[1])

    ticks, ends = np.linspace(-3, 3, 7), np.full(7, 3.0)
    starts, stops = (stage.apply(mean + std * np.array([[*ticks, *side], [*side, *ticks]]).T) for side in (-ends, ends))
    chart.add(
        marks.paths([starts[:, 0], stops[:, 0]], [starts[:, 1], stops[:, 1]], style.tint(style.DATA, 0.4)),
        marks.dots([0], [0], style.DATA, 14, "cross-thin"),
    )
    offsets = (values - mean) @ model.factor.whitener.T
    hues = np.floor(np.arctan2(offsets[:, 1], offsets[:, 0]) / (2 * np.pi) * len(WHEEL)) % len(WHEEL)
    chart.add(*(cloud.points(x, y, hues == k, colour) for k, colour in enumerate(WHEEL)), *cloud.highlights(x, y))
    outline = stage.apply(model.ellipse().points(65))
    top = outline[outline[:, 1].argmax()]
    chart.add(marks.curve(outline), marks.label(top[0], top[1], "95% of the data", style.FULL))
    if track is not None:
        arm = np.array([stage.centre, stage.apply(np.asarray(track))])
        chart.add(
            marks.curve(arm, style.SELECTED), marks.dots(arm[1:, 0], arm[1:, 1], style.SELECTED, 13, "circle-open")
        )
    return chart


def whitening_methods(whitenings: Sequence[Whitening], covariances: Sequence[Data]) -> Chart:
    """Several whitenings side by side.

    Parameters:
        whitenings, covariances: The whitenings, and each one's cov(z).
    Returns:
        A `Chart` of W, cov(z) and cor(z, x) for each.

    >>> chart = whitening_methods([mv.Gaussian.from_corr(0.8).whitening()], [np.eye(2)])
    """
    first = whitenings[0]
    columns = list(first.columns or range(len(first.origin)))
    note = "Rows are z₁, z₂, …; columns follow the variables. Teal is positive, purple negative."
    note += shows(MOST_COMPARED, len(columns), "variables")
    chart = Chart(
        "The methods side by side", note, [], base_layout(margin={"l": 44, "r": 4, "t": 30, "b": 4}), hold=False
    )
    for k, (whitening, cov) in enumerate(zip(whitenings, covariances, strict=True)):
        for row, (name, values) in enumerate(
            {"W": whitening.matrix, "cov(z)": cov, "cor(z, x)": whitening.cross_corr}.items()
        ):
            z = np.asarray(values)[:MOST_COMPARED, :MOST_COMPARED]
            zs = [f"z{i + 1}" for i in range(len(z))]
            across = zs if row == 1 else columns[:MOST_COMPARED]
            suffix = 3 * k + row + 1 if k or row else ""
            trace = heat_trace(z, zs, across, limit=1 if row else None, written=len(z) <= 4)
            top = np.abs(z).max()
            if "text" in trace:
                trace["text"] = [
                    [number(value, 2) if row == 0 and not 0.01 < top < 100 else fixed(value) for value in line]
                    for line in z.tolist()
                ]
            chart.add(*marks.on(suffix, trace))
            width = 1 / len(whitenings)
            chart.layout[f"xaxis{suffix}"] = named_axis(
                across,
                title="" if row else METHOD_NAMES[whitening.method],
                side="top",
                showticklabels=False,
                domain=[(k + 0.05) * width, (k + 0.95) * width],
                anchor=f"y{suffix}",
            )
            chart.layout[f"yaxis{suffix}"] = named_axis(
                zs,
                downward=True,
                title="" if k else name,
                showticklabels=k == 0 and len(z) <= 6,
                domain=[(2.08 - row) / 3, (2.96 - row) / 3],
                anchor=f"x{suffix}",
            )
    return chart


def spectrum(plain: Gaussian, shrunk: Gaussian) -> Chart:
    """The eigenvalues of the correlation matrix.

    Parameters:
        plain, shrunk: The results of `fit` and of `fit_shrunk`.
    Returns:
        A `Chart` of them before and after shrinkage.

    >>> data = mv.Recipe(p=3).to_frame()
    >>> chart = spectrum(mv.fit(data), mv.fit_shrunk(data))
    """
    before, after = (np.maximum(np.linalg.eigvalsh(np.asarray(model.corr))[::-1], 0) for model in (plain, shrunk))
    rank = np.arange(1, len(before) + 1)
    note = "Whitening divides by their square roots, so those near zero blow noise up."
    x = axis("direction", span(rank), **({"dtick": 1} if len(rank) <= 10 else {}))
    return plane(
        "Eigenvalues of the correlation matrix", note, x, axis("eigenvalue", span([0], before, pad=0.1)), hold=False
    ).add(
        marks.line(rank, before, style.DATA, 1.5, "dot"),
        marks.dots(rank, before, style.DATA, 7, "circle-open"),
        marks.line(rank, after),
        marks.dots(rank, after, style.FULL, 6),
        marks.label(1, before[0], " sample", style.DATA, "top right"),
        marks.label(len(rank), after[-1], "shrunk ", style.FULL, "top left"),
    )
