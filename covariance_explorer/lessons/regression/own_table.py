"""A regression on the data on show."""

import numpy as np
import pandas as pd

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.live.markup import maths, table
from covariance_explorer.live.settings import Names, Text
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number, p_value, percent
from mvlib.plot.text import fixed
from mvlib.stats import largest
from mvlib.typing import Floats


def _terms(session: Session) -> list[str]:
    return ["intercept", *session.data.names]


RESPONSE = Text("resp", "Response", "", scope="data", among=s.variables)
PREDICTORS = Names("pred", "Predictors", (), scope="data", among=s.variables)
TERM_A = Text("a", "Coefficient across", "", scope="data", among=_terms)
TERM_B = Text("b", "Coefficient up", "", scope="data", among=_terms)
MOST_LISTED = 60


def scene(view: View) -> None:
    data, response = view.data, _response(view)
    result, leverage = _regression(view, response)
    level = view.slider(s.LEVEL, more=True)
    summary = result.to_frame(level)
    terms = list(summary.dropna(subset="coef").index)
    a = view.pick(TERM_A, terms, terms[min(1, len(terms) - 2)], more=True)
    rest = [term for term in terms if term != a]
    b = view.pick(TERM_B, rest, rest[min(1, len(rest) - 1)], more=True)

    corr = pd.DataFrame(result.corr, summary.index, summary.index).loc[terms, terms]
    view.revision = f"{response} {terms} {a} {b}"
    view.layout(across=2, tall=1.0)
    view.chart(plot.joint_region(result, a, b, level=level))
    view.chart(
        plot.heat_map(corr, "Correlation of the coefficients", "Click a cell to draw that pair.", limit=1), click="cell"
    )
    view.chart(plot.leverage(result, cloud=data.cloud(view[s.SELECTED], leverage)), wide=2)
    view.lead("The estimates for {} and {} have correlation {}.", a, b, fixed(corr.loc[a, b]))
    view.say(
        "The fit of {} rows explains {} of the variance of {}; the noise is about ± {}.",
        f"{result.n:,}",
        percent(result.r_squared),
        response,
        number(result.sigma),
    )
    view.formula(
        "The covariance of least-squares estimates",
        maths("σ^2 (X^T X)^−1, &ensp;σ ≈ {}", number(result.sigma)),
        key="σ is the spread of the noise, and X holds the predictors and a column of ones.",
    )
    cells = [(term, f"{number(row.coef, 4)} ± {number(row.se)}") for term, row in summary.head(8).iterrows()]
    view.side.append(table(["Term", "coefficient ± se"], cells))
    at = np.concatenate([data.positions(view[s.SELECTED]), largest(leverage, 1)])
    at = at[~np.isnan(leverage[at])][:1]
    n, h = result.n, leverage[at[0]]
    view.say(
        "{} has leverage {} = 1/{} + T²/{}, with T² = {}.",
        common.row_buttons(view, at)[0],
        number(h),
        f"{n:,}",
        f"{n - 1:,}",
        fixed((h - 1 / n) * (n - 1)),
    )
    view.invite("drop a predictor, and see how far the others' intervals shrink. They are below the charts.")
    rows = [
        (term, number(r.coef, 5), number(r.se), f"{number(r.low, 4)} to {number(r.high, 4)}", p_value(r["p-value"]))
        for term, r in summary.head(MOST_LISTED).iterrows()
    ]
    first = f"Term (the first {MOST_LISTED})" if len(summary) > MOST_LISTED else "Term"
    view.below.append(table([first, "coefficient", "standard error", f"{percent(level)} interval", "p-value"], rows))


def _response(view: View) -> str:
    names = view.data.names
    if len(names) < 2:
        raise mv.DataError("A regression needs two numeric columns. Choose more on the Data page.")
    return view.pick(RESPONSE, names, names[-1])


def _regression(view: View, response: str) -> tuple[mv.Regression, Floats]:
    """Offer the choice of predictors, and give the fit with each row's leverage."""
    others = [name for name in view.data.names if name != response]
    predictors = view.pick_many(PREDICTORS, others, others[: max(1, view.data.n // 2)])
    view.columns = tuple(map(view.data.names.index, [*predictors, response]))
    return _fitted(view.data, view.columns)


@memo
def _fitted(data: Dataset, columns: tuple[int, ...]) -> tuple[mv.Regression, Floats]:
    result = mv.ols(data.rows.select(columns[:-1]), data.rows.select(columns[-1:]))
    return result, result.leverage


def _pick_terms(session: Session, cell: str) -> None:
    view = View(session)
    terms = _regression(view, _response(view))[0].to_frame().dropna(subset="coef").index
    session[TERM_A], session[TERM_B] = common.clicked_pair(cell, terms)


TAB = Tab("table", "On your table", scene, {"cell": _pick_terms})
