"""Covariance among many columns, and within groups."""

from contextlib import suppress

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.common import Pair
from covariance_explorer.lessons.correlations import findings, pointing, results
from covariance_explorer.live.markup import button, fraction, maths, table
from covariance_explorer.live.settings import Choice, Text
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number
from mvlib.notes import listing
from mvlib.plot.many import MOST_IN_MATRIX
from mvlib.plot.text import fixed, shows
from mvlib.plot.triangle import triangle

SHOW = Choice(
    "show", "Show", "pairs", {"pairs": "Scatter matrix", "heat": "Heat maps", "3d": "3-D ellipsoid", "groups": "Groups"}
)
Z = Text("z", "Third axis", "", scope="data", among=s.variables)
MOST_IN_MAPS = 20  # columns


def scene(view: View) -> mv.Gaussian:
    """Returns the model of the two columns on the axes: pooled within groups, if those are on show."""
    view.revision = show = view.choice(SHOW, buttons=True)
    if len(view.data.names) < 3 and show != "groups":
        view.say("These views come into their own with three or more variables.")
        view.show(
            button("Generate five", {s.SOURCE: "gen", s.STRUCTURE: "ar1", s.P: 5}, style="main"),
            button("Open the penguins", {s.SOURCE: "penguins"}),
        )
    two = common.pair(view, components=False)
    model = {"pairs": _pairs, "heat": _heat_maps, "3d": _ellipsoid, "groups": _groups}[show](view, two) or two.model
    view.formula(
        "Pearson's correlation",
        maths("r = {} = <b>{}</b>", fraction(maths("Σ_12"), maths("√(Σ_11 Σ_22)")), fixed(model.corr[0, 1])),
        key=f"Σ is the {'pooled ' if show == 'groups' else ''}covariance matrix of {listing(two.cloud.names)}.",
    )
    return model


def _pick_pair(session: Session, cell: str) -> None:
    view = View(session)
    shown = _neighbours(view, common.pair(view, components=False))
    session[s.X], session[s.Y] = (session.data.names[shown[place]] for place in pointing.cell_of(cell))


def _neighbours(view: View, two: Pair) -> list[int]:
    """The columns of the heat maps, in the order of the Correlations page: the two on the axes, and those near them."""
    order = _correlations(view.data).arrangement.order
    places = np.flatnonzero(np.isin(order, two.at))
    distance = np.abs(np.arange(len(order))[:, None] - places).min(axis=1)
    return order[np.sort(np.argsort(distance, kind="stable")[:MOST_IN_MAPS])].tolist()


def _correlations(data: Dataset) -> mv.Correlations:
    return results.correlations(data, data.rows, False)


def _partial(data: Dataset) -> mv.PartialCorrelations:
    return results.partial_correlations(data, data.rows)


def _window(two: Pair, most: int) -> tuple[int, ...]:
    """Up to `most` columns, the two on the axes among them."""
    others = [j for j in range(len(two.data.names)) if j not in two.at]
    return tuple(sorted([*two.at, *others[: most - 2]]))


def _pairs(view: View, two: Pair) -> None:
    data, shown = two.data, _window(two, MOST_IN_MATRIX)
    view.columns = shown
    view.layout(across=1)
    view.chart(plot.scatter_matrix(data.cloud(view[s.SELECTED]).pick(shown), data.model_of(shown)), dense=True)
    corr = (data.model_of(shown) if data.gappy.any() else data.model).corr
    names = [data.names[j] for j in shown] if data.gappy.any() else data.names
    i, j = divmod(int((np.abs(corr) - 2 * np.tri(len(corr))).argmax()), len(corr))
    view.lead("The strongest correlation is {}, between {} and {}.", fixed(corr[i, j]), names[i], names[j])
    view.invite("click a point, or pick the box tool and select some. They are ringed in every panel.")
    common.selection(view)


def _heat_maps(view: View, two: Pair) -> None:
    data, shown = two.data, _neighbours(view, two)
    names = [data.names[j] for j in shown]
    column, row = sorted(map(shown.index, two.at))
    complete = " From the complete rows." if data.gappy.any() else ""
    view.columns = None
    view.layout(across=2, tall=1.5, least=280)
    for title, note, matrix, has_units in (
        ("Covariance", f"In the columns' own units.{complete}", lambda: data.model.cov, True),
        ("Correlation", "Free of units.", lambda: _correlations(data).r, False),
        ("Precision Σ⁻¹", f"Zero: unrelated, given the rest.{complete}", lambda: data.model.precision, True),
        ("Partial correlation", "With all other columns held fixed.", lambda: _partial(data).r, False),
    ):
        with view.attempt(title):
            note += shows(len(shown), len(data.names), "variables")
            values = matrix()[np.ix_(shown, shown)]
            chart = triangle(values, names, title, note, limit=None if has_units else 1, diagonal=True)
            view.map(chart, (column, row), follows=False)
    view.chart(plot.ellipses(two.cloud, two.model, equal=two.equal), wide=2)
    covariance, correlation = number(two.model.cov[0, 1]), fixed(two.model.corr[0, 1])
    view.lead("{} and {} have covariance {} and correlation {}.", *two.cloud.names, covariance, correlation)
    with suppress(mv.DataError):
        partial = _partial(data).r[two.at]
        if len(data.names) > 2 and not np.isnan(partial):
            view.say("With the other columns held fixed, their correlation is <b>{}</b>.", fixed(partial))
    view.invite("click a cell to pick that pair. Its scatter plot is below the heat maps.")
    view.show(button("See the whole table under Correlations", findings.EVENT, style="link"))


def _ellipsoid(view: View, two: Pair) -> None:
    data = two.data
    if not (others := [name for name in data.names if name not in two.cloud.names]):
        raise mv.DataError("An ellipsoid needs three variables, and two are selected. Choose a third, or other data.")
    view.columns = at = (*two.at, data.names.index(view.pick(Z, others)))
    model = data.model_of(at)
    view.layout(across=1)
    view.chart(plot.ellipsoid(data.cloud(view[s.SELECTED]).pick(at), model))
    shares = np.linalg.eigvalsh(model.corr)[::-1].clip(0) / 3
    view.lead(
        "In standard units, its three axes carry {} of the variance.", listing(f"{share:.0%}" for share in shares)
    )
    view.invite("rotate it until you see it edge on. Σ⁻¹ gives that thin direction the most weight.")


def _groups(view: View, two: Pair) -> mv.Gaussian:
    data = two.data
    if data.group is None:
        view.show(button("Open the penguins", {s.SOURCE: "penguins"}, style="main"))
        raise mv.DataError("No group column is chosen. Choose one on the Data page, or open an example that has one.")
    groups = data.table.analysed[data.group]
    fits, pooled = common.group_fits(data, two.rows)
    view.layout(across=1)
    view.chart(
        plot.outline(plot.group_ellipses(two.cloud, groups, fits, pooled), two.model.ellipse(), "ignoring the groups")
    )
    overall, within = float(two.model.corr[0, 1]), float(pooled.corr[0, 1])
    view.lead(
        "The correlation is {} over all rows, and {} when pooled within {}.", fixed(overall), fixed(within), data.group
    )
    view.side.append(
        table([data.group, "rows", "r"], [(name, f"{fit.n:,}", fixed(fit.corr[0, 1])) for name, fit in fits.items()])
    )
    if rest := (two.model.n or 0) - sum(fit.n or 0 for fit in fits.values()):
        view.say("{} rows, in grey, have no group or one of fewer than three rows.", f"{rest:,}", tone="warn")
    view.say(
        "The pooled ellipse averages the groups' covariances, and leaves out the gaps between their means.",
        tone="small",
    )
    return pooled


TAB = Tab("many", "Many variables", scene, {"pin": _pick_pair, findings.EVENT: findings.open_page})
