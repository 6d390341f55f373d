"""More than two columns, and more than one group."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from mvlib.errors import DataError
from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, Spec, axis, base_layout, plane, span
from mvlib.plot.cloud import Cloud
from mvlib.plot.text import plain, short, shows
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.limits import t2_limit
from mvlib.typing import Data

MOST_IN_MATRIX = 6
MOST_GROUPS = 12


def scatter_matrix(data: Data, model: Gaussian) -> Chart:
    """Every pair of columns, up to the sixth.

    Parameters:
        data, model: The rows, and a model of them.
    Returns:
        A `Chart` with a 95% ellipse in each panel.

    >>> data = mv.Recipe(p=3).to_frame()
    >>> chart = scatter_matrix(data, mv.fit(data))
    """
    cloud = Cloud.of(data, model.columns)
    p, mean, std = min(model.p, MOST_IN_MATRIX), np.asarray(model.mean), model.factor.std
    if p < 2:
        raise DataError("A scatter matrix needs two columns; choose more.")
    shown = np.ones(len(cloud.at), dtype=bool)
    if (budget := 8000 // (p * (p - 1) // 2)) < len(shown):  # the browser slows down beyond 8,000 points in all
        far = np.nan_to_num(np.abs((cloud.values - mean) / np.where(std > 0, std, 1))[:, :p]).max(axis=1)
        shown = (np.arange(len(far)) % (len(far) // budget + 1) == 0) | (far >= np.sort(far)[-50])
    thin = cloud.pick(range(p)).only(shown)
    note = "Each ellipse holds 95% of Gaussian data." + shows(p, cloud.width, "variables")
    chart = Chart("Every pair", thin.note(note, pair=False), [], base_layout(), hold=False)
    pairs = [(row, column) for row in range(1, p) for column in range(row)]
    for k, (row, column) in enumerate(pairs):
        suffix = k + 1 if k else ""
        for letter, other, j, place, edge in (
            ("x", "y", column, column, row == p - 1),
            ("y", "x", row, p - 1 - row, column == 0),
        ):
            chart.layout[f"{letter}axis{suffix}"] = axis(
                short(cloud.names[j], 84 // p) if edge else "",
                cloud.reach(j, mean[j], 2.6 * std[j]),
                domain=[(place + 0.03) / (p - 1), (place + 0.97) / (p - 1)],
                anchor=f"{other}{suffix}",
                showticklabels=edge,
                automargin=True,
                nticks=4,
            )
        ellipse = model.marginal([model.names[column], model.names[row]]).ellipse()
        chart.add(
            *marks.on(suffix, *thin.scatter(thin.columns[column], thin.columns[row]), *marks.contour(ellipse, ""))
        )
    return chart


def ellipsoid(data: Data, model: Gaussian, *, level: float = 0.95) -> Chart:
    """Three columns with their ellipsoid.

    Parameters:
        data, model: The rows, and a three-column model of them.
        level: The coverage of the ellipsoid.
    Returns:
        A `Chart` that can be rotated.

    >>> data = mv.Recipe(p=3).to_frame()
    >>> chart = ellipsoid(data, mv.fit(data))
    """
    cloud = Cloud.of(data, model.columns)
    turn, tilt = np.meshgrid(np.linspace(0, 2 * np.pi, 41), np.linspace(0, np.pi, 21))
    sphere = np.stack([np.cos(turn) * np.sin(tilt), np.sin(turn) * np.sin(tilt), np.cos(tilt)], axis=-1)
    root = np.sqrt(t2_limit(3, alpha=1 - level)) * model.factor.matrix
    shell = np.asarray(model.mean) + sphere[..., : len(root)] @ root
    wires = np.vstack(
        [np.vstack([wire, np.full(3, np.nan)]) for wire in [*shell[2:-1:2], *shell.transpose(1, 0, 2)[:-1:2]]]
    )
    x, y, z = cloud.columns
    rows = cloud.points(x, y)
    traces: list[Spec] = [
        rows
        | {
            "z": z,
            "marker": {"size": 3, "color": style.DATA},
            "hovertemplate": rows["hovertemplate"].replace("%{y}", "%{y}, %{z}"),
        },
        marks.curve(wires, style.FULL, 1.5) | {"z": wires[:, 2], "line": {"color": style.FULL, "width": 1.5}},
    ]
    if (chosen := cloud.selected) is not None:
        traces.append(marks.dots(x[chosen], y[chosen], style.SELECTED, 6, z=z[chosen]))
    scene: Spec = {
        f"{letter}axis": {
            "title": {"text": plain(name)},
            "gridcolor": style.DATA,
            "showbackground": False,
            "zeroline": False,
        }
        for letter, name in zip("xyz", cloud.names, strict=True)
    }
    scene |= {"aspectmode": "cube", "camera": {"eye": {"x": 1.2, "y": -1.5, "z": 0.6}, "center": {"z": -0.12}}}
    note = f"The shell holds {100 * level:.3g}% of Gaussian data. Drag to rotate." + shows(3, cloud.width, "variables")
    return Chart(
        "The ellipsoid",
        cloud.note(note, pair=False),
        [trace | {"type": "scatter3d"} for trace in traces],
        base_layout(scene=scene),
        False,
    )


def group_ellipses(data: Data, groups: Data, fits: Mapping[Hashable, Gaussian], pooled: Gaussian) -> Chart:
    """Each group's own 95% ellipse, and the pooled one.

    Parameters:
        data, groups: Two columns, and one label a row.
        fits, pooled: The result of `fit_groups`.
    Returns:
        A `Chart` of up to 12 groups.

    >>> data, groups = mv.Recipe().to_frame(), ["a", "b"] * 250
    >>> chart = group_ellipses(data, groups, *mv.fit_groups(data, groups))
    """
    cloud = Cloud.of(data, pooled.columns)
    x, y = cloud.columns[:2]
    member_of = pd.Series(groups).iloc[cloud.at]
    shown = dict(list(fits.items())[:MOST_GROUPS])
    outlines = np.vstack([fit.ellipse().points(17) for fit in [*shown.values(), pooled]])
    note = "Each ellipse holds 95% of its group." + shows(len(shown), len(fits), "groups")
    axes = (axis(cloud.names[j], span(cloud.columns[j], outlines[:, j], pad=0.08)) for j in (0, 1))
    chart = plane("Within each group", cloud.note(note), *axes, hold=False)
    chart.add(cloud.points(x, y, ~member_of.isin(list(shown)).to_numpy()))
    for k, (name, fit) in enumerate(shown.items()):
        colour, symbol = style.of_group(k)
        chart.add(
            cloud.points(x, y, (member_of == name).to_numpy(dtype=bool), colour, symbol),
            *marks.contour(fit.ellipse(), str(name), colour),
        )
    return chart.add(*marks.contour(pooled.ellipse(), "pooled", below=True, width=2.5), *cloud.highlights(x, y))
