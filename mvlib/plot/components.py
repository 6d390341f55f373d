"""Principal components: how many there are, and what they show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvlib.errors import DataError
from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, axis, plane, span
from mvlib.plot.cloud import Cloud
from mvlib.plot.text import short, shows
from mvlib.stats._core import Rows, group_codes
from mvlib.stats.correlation.pca import PrincipalComponents
from mvlib.stats.outliers.result import Outliers, is_flagged
from mvlib.typing import Data, Floats

FEWEST_IN_SCREE = 12
MOST_ARROWS = 10
SHORTEST_ARROW = 0.25  # a column's correlation with the plane
ARROW_REACH = 5  # standard deviations of the first score, for a correlation of 1
ROOM_FOR_NAMES = 1.7  # times the reach of the lines across the chart
NAME_LETTERS = 24
GROUP_LETTERS = 72  # for the names of all groups


def scree(result: PrincipalComponents) -> Chart:
    """Each component's variance, against that of shuffled columns.

    Parameters:
        result: From `pca`.
    Returns:
        A `Chart` in which the components that stand above noise are filled.

    >>> chart = scree(mv.pca(mv.example("health")))
    """
    total, count = len(result.eigenvalues), result.count
    shown = min(total, max(FEWEST_IN_SCREE, 2 * count))
    k = np.arange(1, shown + 1)
    variance, noise = result.eigenvalues[:shown], np.asarray(result.noise)[:shown]
    x = axis("component", (0.4, shown + 0.6), dtick=1 + shown // (FEWEST_IN_SCREE + 1), showgrid=False)
    y = axis("variance", (0, 1.1 * max(variance[0], noise[0])))
    note = "Noise is what shuffled columns give." + shows(shown, total, "components")
    hover = {"hoverinfo": "all", "hovertemplate": "PC%{x}: %{y:.3g}<extra></extra>"}
    return plane("Scree plot", note, x, y, hold=False).add(
        marks.line(k, noise, style.DATA, 1.5, "dash"),
        marks.line(k, variance, style.FULL, 1),
        marks.dots(k[:count], variance[:count], style.FULL, 9, **hover),
        marks.dots(k[count:], variance[count:], style.DATA, 6, "circle-open", **hover),
        marks.label(shown, noise[-1], "noise", position="top left"),
    )


def biplot(
    result: PrincipalComponents,
    *,
    components: Sequence[int] = (0, 1),
    groups: Data = None,
    verdict: Outliers | None = None,
    cloud: Cloud | None = None,
) -> Chart:
    """The rows on two components, with a line for each of the columns that those show best.

    Parameters:
        result, components: From `pca`, and the positions of two of its components.
        groups: One label a row. The six largest groups are coloured.
        verdict: From `screen` or `outliers`, on the same rows. Its flagged rows are crossed.
        cloud: The rows to draw, if they are already chosen.
    Returns:
        A `Chart`.

    >>> iris = mv.example("iris")
    >>> chart = biplot(mv.pca(iris), groups=iris.data["species"], verdict=mv.screen(iris))
    """
    at = list(components)
    if len(at) != 2 or not 0 <= min(at) <= max(at) < len(result.eigenvalues):
        raise DataError(f"`components` must be two positions from 0 to {len(result.eigenvalues) - 1}.")
    rows = result.joint.rows
    cloud = cloud or Cloud.of(rows)
    if verdict is not None:
        if not verdict.scores.rows.labels.equals(rows.labels):
            raise DataError("The `verdict` is on other rows than the components; make both from the same table.")
        cloud = cloud.marked(is_flagged(verdict))
    x, y = result.project(Rows(cloud.values), max(at) + 1)[:, at].T

    loadings = np.asarray(result.loadings)[:, at]
    chosen = _best_shown(loadings)
    tips = loadings[chosen] * ARROW_REACH * np.sqrt(result.eigenvalues[at].max())
    share = np.asarray(result.share)
    titles = [f"PC{k + 1}: {share[k]:.0%} of the variance" for k in at]
    note = "Each line points to where its column is high." + shows(len(chosen), len(loadings), "columns")
    if cloud.flagged is not None and cloud.flagged.any():
        note += " × is a flagged row."
    axes = axis(titles[0], span(x, ROOM_FOR_NAMES * tips[:, 0])), axis(titles[1], span(y, 1.2 * tips[:, 1]))
    chart = plane("Biplot", cloud.note(note, pair=False), *axes, equal=True, hold=False)
    if groups is None:
        chart.add(cloud.points(x, y))
    else:
        _add_groups(chart, cloud, x, y, _labels(groups, rows).iloc[cloud.at])
    chart.add(*cloud.highlights(x, y), marks.paths([0, tips[:, 0]], [0, tips[:, 1]], style.FULL, 1.2))
    names = np.array([short(result.names[j], NAME_LETTERS) for j in chosen], dtype=object)
    for side, position in ((tips[:, 0] >= 0, "middle right"), (tips[:, 0] < 0, "middle left")):
        chart.add(marks.labels(tips[side, 0], tips[side, 1], names[side].tolist(), style.FULL, position))
    return chart


def _best_shown(loadings: Floats) -> list[int]:
    """The columns that correlate most with each of the two components, taken in turn."""
    long = np.linalg.norm(loadings, axis=1) >= SHORTEST_ARROW
    in_turn = np.argsort(-np.abs(loadings), axis=0, kind="stable").ravel()
    return [j for j in dict.fromkeys(in_turn.tolist()) if long[j]][:MOST_ARROWS]


def _labels(groups: Data, rows: Rows) -> pd.Series:
    """In the order of the rows."""
    codes, labels = group_codes(groups, rows)
    return pd.Series(pd.Categorical.from_codes(codes, labels), name=getattr(groups, "name", None))


def _add_groups(chart: Chart, cloud: Cloud, x: Floats, y: Floats, member_of: pd.Series) -> None:
    sizes = member_of.value_counts()
    shown = list(sizes[sizes > 0].index[: len(style.GROUP_COLOURS)])
    chart.add(*cloud.points_by_group(x, y, member_of, shown))
    marks.add_key(chart, marks.group_key(member_of.name, shown, GROUP_LETTERS), room=0.06)
    if len(shown) < np.count_nonzero(sizes):
        chart.note += " Smaller groups are grey."
