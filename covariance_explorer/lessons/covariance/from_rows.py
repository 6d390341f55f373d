"""The covariance as a sum over rows."""

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.live.markup import fraction, maths, matrix, toned
from covariance_explorer.live.settings import Text, Toggle, Whole
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import NONE, Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number
from mvlib.notes import counted
from mvlib.plot import marks, style
from mvlib.plot.text import beside, fixed, html
from mvlib.stats import Rows


def _weight_columns(session: Session) -> list[str]:
    return [NONE, *_not_negative(session.data)]


CENTRED = Toggle("centre", "Subtract the mean", True)
UNBIASED = Toggle("ddof", "Divide by n − 1", True)
BOXES = Whole("boxes", "Rectangles drawn", 25, 0, 200)
WEIGHT = Text("w", "Weight column", "", scope="data", among=_weight_columns)


def scene(view: View) -> mv.Gaussian:
    common.generator(view, s.RHO, more=(s.N, s.MEAN_X, s.MEAN_Y))
    centred, unbiased = view.toggle(CENTRED), view.toggle(UNBIASED)
    two, count = common.pair(view, more=True), view.slider(BOXES, more=True)
    data, n, column = two.data, two.model.n, view.pick(WEIGHT, _weight_columns(view.session), more=True)
    weights = None if column == NONE else data.table.analysed[column]
    model, plain = _weighted(data, two.rows, column, unbiased)
    mean, ratio = model.mean, model.cov[0, 0] / plain.cov[0, 0]
    shown = model if centred else mv.Gaussian(mean, model.cov + ratio * np.outer(mean, mean))
    r = float(shown.corr[0, 1])

    at = common.focus(view, two)
    cloud = two.cloud.marked(selected=view[s.SELECTED] or (at + 1).tolist())
    chart = plot.rectangles(cloud, model, count=int(count), centred=centred, equal=two.equal)
    chart.add(*marks.contour(model.ellipse(), None if weights is None else "weighted: 95% of the data"))
    if not centred:
        plot.outline(chart, shown.ellipse(), "what the uncentred average claims", style.FLAGGED)
    elif weights is not None:
        plot.outline(chart, two.model.ellipse(), "unweighted")
    view.revision += f" {centred}"
    view.layout(across=1)
    view.chart(chart)

    if centred:
        view.lead("The covariance is the average signed area: {}, so r = {}.", number(model.cov[0, 1]), fixed(r))
    else:
        view.lead(
            '<span class="flagged">Uncentred, the average is Σ + μμᵀ:</span> r seems to be {}, not {}.',
            fixed(r),
            fixed(model.corr[0, 1]),
        )
    term = toned("positive", maths("(x_i − x̄)(x_i − x̄)^T" if centred else "x_i x_i^T"))
    if weights is None:
        total = html("{} ∑ {}", fraction(1, f"{n:,} − 1" if unbiased else f"{n:,}"), term)
    else:
        total = maths("{} ∑ v_i {}", fraction(1, maths("1 − ∑ v_i^2")) if unbiased else "", term)
    view.formula(
        "The sample covariance matrix" if centred else "The uncentred average",
        total,
        matrix("Σ" if centred else "average", shown.cov, tone="full" if centred else "flagged"),
        key="xᵢ is row i, x̄ or μ is the mean, and r is the correlation.",
    )
    if weights is not None:
        view.say(
            "Weights vᵢ are {}, scaled to add up to 1. The weighted mean is ({}, {}).",
            column,
            *map(beside, mean, model.std, strict=True),
            tone="small",
        )
        if lacking := int((weights.isna() & two.rows.complete()).sum()):
            view.say("{} left out here for lack of a weight.", counted(lacking, "more row"), tone="warn")
    d = two.values[at[0]] - (mean if centred else 0)
    view.say("One of the terms, from {}:", data.name_rows(at)[0])
    view.show(matrix("", np.outer(d, d), tone="positive" if d[0] * d[1] >= 0 else "negative"))
    view.invite("click a point to see its term. Then stop subtracting the mean.")
    return shown


@memo
def _weighted(data: Dataset, rows: Rows, column: str, unbiased: bool) -> tuple[mv.Gaussian, mv.Gaussian]:
    """The fit as the controls ask for it, and the one with divisor n."""
    weights = None if column == NONE else data.table.analysed[column].to_numpy(dtype=float)
    return mv.fit(rows, weights=weights, ddof=unbiased), mv.fit(rows, weights=weights, ddof=0)


@memo
def _not_negative(data: Dataset) -> list[str]:
    names = [] if data.recipe else data.table.numeric
    return [name for name in names if data.table.analysed[name].min() >= 0 < data.table.analysed[name].max()]


TAB = Tab("rows", "Built from rows", scene)
