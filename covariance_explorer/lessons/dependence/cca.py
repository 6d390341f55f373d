"""Canonical correlation: whiten both sides, then rotate."""

from dataclasses import replace

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.live.markup import maths, table
from covariance_explorer.live.settings import Names, Toggle
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number
from mvlib.notes import listing
from mvlib.plot.text import fixed
from mvlib.typing import Floats

LEFT = Names("left", "First set", (), scope="data", among=s.variables)
RIGHT = Names("right", "Second set", (), scope="data", among=s.variables)
DISCRIMINANT = Toggle("lda", "Use the groups as the second set", False, scope="data")
MOST_LISTED = 12


def scene(view: View) -> None:
    data = view.data
    if len(data.names) < 2:
        raise mv.DataError("Canonical correlation needs a numeric column for each side. Choose more on the Data page.")
    by_group = bool(data.group and view.toggle(DISCRIMINANT))
    most = max(1, (data.n - 2) // 4)
    left = view.pick_many(LEFT, data.names, data.names[: 2 * most if by_group else min(len(data.names) // 2, most)])
    others = [name for name in data.names if name not in left]
    if not (by_group or others):
        raise mv.DataError("Every column is in the first set. Take some out, to make the second.")
    right = [] if by_group else view.pick_many(RIGHT, others, others[:most])
    result, scores = _canonical(data, left, right)
    view.columns = tuple(map(data.names.index, left + right))

    view.revision = f"{left} {right}"
    view.layout(across=3, tall=1.0)
    sides = [[model.names[j] for j in model.factor.basis] for model in result.models]
    axes = [f"pair {k + 1}" for k in range(len(result.correlations))]
    stages = (
        ("1. As given", "Correlations between the sets.", sides),
        ("2. Whiten both sides", "None are left within a set.", sides),
        ("3. Rotate", "Each axis correlates with one other.", [axes, axes]),
    )
    for values, (title, note, (rows, columns)) in zip(_stages(result), stages, strict=True):
        view.chart(plot.heat_map(values, title, note, rows=rows, columns=columns, limit=1, letters=15))
    names = (
        ["first discriminant", "second discriminant" if len(axes) > 1 else left[0]]
        if by_group
        else ["first set's score", "second set's score"]
    )
    cloud = data.cloud(view[s.SELECTED])
    cloud = replace(cloud, names=names, columns=list(scores[cloud.at].T), width=2)
    if by_group and data.group:
        groups = data.table.analysed[data.group]
        fits, pooled = common.group_fits(data, scores)
        view.chart(replace(plot.group_ellipses(cloud, groups, fits, pooled), title="The discriminant view"), wide=3)
    else:
        view.chart(
            plot.pair(cloud, mv.Gaussian.from_corr(result.correlations[0]), "The first canonical pair", equal=True),
            wide=3,
        )
    view.lead(
        "The best blend of the first set correlates {} with {}.",
        fixed(result.correlations[0]),
        f"the groups in {data.group}" if by_group else "the best blend of the second",
    )
    view.formula(
        "The first canonical correlation",
        maths("max cor(a^T x, b^T y) = <b>{}</b>", fixed(result.correlations[0])),
        key="x and y are the two sets of columns, and a and b the weights that blend them.",
    )
    if len(axes) > 1:
        view.say("The later pairs reach {}.", listing(map(fixed, result.correlations[1:]), most=4))
    weights = list(zip(left, result.x_weights[:, 0], strict=True))
    if right:
        weights += zip(right, result.y_weights[:, 0], strict=True)
    shown = sorted(
        weights, key=lambda item: -abs(item[1]) * np.nanstd(data.values[cloud.at, data.names.index(item[0])])
    )
    heading = "Column" if len(shown) <= MOST_LISTED else f"The {MOST_LISTED} that weigh most"
    view.side.append(table([heading, "weight in pair 1"], [(name, number(w)) for name, w in shown[:MOST_LISTED]]))
    view.invite(
        "{}",
        "move a column from one set to the other."
        if len(data.names) > 2
        else "open the iris example: with one column a side, this is just |r|.",
    )


@memo
def _canonical(data: Dataset, left: list[str], right: list[str]) -> tuple[mv.Canonical, Floats]:
    """The analysis, and two scores a row to draw."""
    x = data.rows.select([data.names.index(name) for name in left])
    if right:
        result = mv.cca(x, data.rows.select([data.names.index(name) for name in right]))
        return result, np.column_stack([result.x_scores[:, 0], result.y_scores[:, 0]])
    result = mv.discriminant(x, data.table.analysed[data.group])
    return result, np.column_stack([result.x_scores, x.array()[:, 0]])[:, :2]


def _stages(result: mv.Canonical) -> tuple[Floats, Floats, Floats]:
    """The correlations between the sides: as given, once each side is whitened (ZCA-cor), and once rotated."""
    x, y = result.models
    wx, wy = (np.asarray(model.whitening("zca-cor").matrix) for model in result.models)
    given = result.cross[np.ix_(x.factor.basis, y.factor.basis)]
    given = given / np.outer(x.factor.std[x.factor.basis], y.factor.std[y.factor.basis])
    return given, wx @ result.cross @ wy.T, np.diag(result.correlations)


TAB = Tab("cca", "Canonical correlation", scene)
