"""Four linked views of one cloud."""

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.common import Pair
from covariance_explorer.lessons.correlations import findings
from covariance_explorer.lessons.outliers import headline, verdicts
from covariance_explorer.lessons.outliers.verdicts import judge
from covariance_explorer.live.markup import button, maths, matrix, table
from covariance_explorer.live.settings import XY
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.plot.cloud import Cloud
from mvlib.plot.control_chart import cloud_of
from mvlib.plot.text import beside, fixed, html
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.result import is_flagged
from mvlib.stats.whitening import Method
from mvlib.typing import Floats


def scene(view: View) -> None:
    common.generator(view, s.RHO, s.STD_X, s.STD_Y)
    shared = view.session.real_data or view.session[verdicts.METHOD] == "screened"
    data, alpha, verdict, cloud = view.data, view[s.ALPHA], None, None
    try:
        verdict, cloud = _shared_verdict(view) if shared else _classical_verdict(view)
    except mv.DataError as error:
        view.lead("{}", error)
    if view.session.real_data:
        findings.lead_there(view)
    common.selection(view)

    columns, two = view.columns, common.pair(view)
    method = view.choice(s.METHOD, more=True)
    view.columns = None if columns is None else two.at
    cloud = two.drawn if verdict is None else cloud_of(verdict, cloud)
    point, grip = common.probe(view, two.model)
    full = two.model.squared_distance(point)
    view.chart(plot.probe(plot.ellipses(two.project(cloud), two.model, equal=two.equal), *point), grip)
    with view.attempt("Diagonal only against full Σ⁻¹"):
        limit = mv.t2_limit(2, n=two.model.n, alpha=alpha)
        view.chart(plot.probe(plot.contours(two.cloud, two.model, limit, equal=two.equal), *point))
    # The probe has a T² only under the classical fit of all the rows, and only if both axes are columns.
    in_all = not shared and len(two.at) == 2
    with view.attempt("Whitened"):
        if in_all:
            whitening, basis = _whitening(data, method), data.model.factor.basis.tolist()
            shown = [basis.index(j) for j in two.at] if set(two.at) <= set(basis) and "pca" not in method else [0, 1]
            chart, z = (
                plot.whitened(cloud, whitening, components=shown),
                whitening.whiten(_completed(two, point))[shown],
            )
        else:
            whitening = two.model.whitening(method)
            chart, z = plot.whitened(two.project(cloud), whitening), whitening.whiten(point)
        view.chart(plot.probe(chart, *z))
    with view.attempt("T² by row"):
        view.chart(
            plot.t2_chart(
                verdict or data.classical,
                cloud=cloud,
                dates=data.dates if shared else None,
                probe=full if in_all else None,
            )
        )

    view.invite('drag the <span class="probe">◆ probe</span> across the cloud, then along it. Which way is “far”?')
    if verdict is not None and shared:
        _worst_rows(view, verdict)
    _probe_distance(view, two.model, point)
    if verdict is not None and not shared:
        _worst_rows(view, verdict)
    if in_all and len(data.names) > 2:
        view.say(
            "Σ is that of the two axes. In the other variables the probe takes the values those two predict.",
            tone="small",
        )
    if data.recipe is None and not shared:
        view.say("A cluster of odd rows can hide from this test. The Outliers page adds a robust one.", tone="small")


def _probe_distance(view: View, model: mv.Gaussian, point: XY) -> None:
    """With all that is needed to check it by hand."""
    x, mean = (
        ", ".join(beside(a, spread / 10) for a, spread in zip(at, model.std, strict=True)) for at in (point, model.mean)
    )
    full, diagonal = (fixed(one.squared_distance(point)) for one in (model, model.diagonal()))
    view.formula(
        "Mahalanobis distance D of the probe",
        maths('D^2 = (x − x̄)^T Σ^−1 (x − x̄) = <b class="full">{}</b>', full),
        maths('<span class="probe">x = ({})</span> <span>x̄ = ({})</span>', x, mean),
        html("{} {}", matrix("Σ", model.cov, tone="full"), maths("<span>r = {}</span>", fixed(model.corr[0, 1]))),
        key="x is the probe, x̄ the mean, Σ the covariance matrix and r the correlation. A row's D² is its Hotelling "
        "T², and α is the share of ordinary rows that its limit flags.",
    )
    view.say('By the diagonal of Σ alone, D² is <b class="diagonal">{}</b>.', diagonal)


def _shared_verdict(view: View) -> tuple[mv.Outliers, Cloud]:
    """The verdict of the Outliers page."""
    verdicts.controls(view, methods=view.session.real_data, own_table=True)
    found = judge(view, own_table=True)
    headline.show(view, found)
    if not view.session.real_data:
        view.show(button("Back to classical T²", {verdicts.METHOD: verdicts.METHOD.default}, style="link"), near=True)
    return found.chosen, found.cloud(view)


def _classical_verdict(view: View) -> tuple[mv.Outliers, Cloud]:
    """For the generator and the textbook examples."""
    alpha = view.slider(s.ALPHA)
    verdict = view.data.classical.at(alpha)
    view.lead("{}.", verdict.sentence())
    if excess := describe.excess(verdict.scores, alpha):
        headline.poor_fit(view, excess)
    return verdict, view.data.cloud(view[s.SELECTED])


@memo
def _whitening(data: Dataset, method: Method) -> mv.Whitening:
    return data.model.whitening(method)


def _worst_rows(view: View, verdict: mv.Outliers) -> None:
    at = verdict.scores.worst[:5]
    scores = map(common.t2_cell, verdict.t2[at], is_flagged(verdict)[at], strict=True)
    header = ["Worst rows", verdict.scores.noun]
    view.side.append(
        table(header, zip(common.row_buttons(view, at), scores, strict=True), marked=common.marked(view, at))
    )


def _completed(two: Pair, point: XY) -> Floats:
    """The probe in every column. At their expected values the others add nothing, so its T² is its D² in the two."""
    model = two.data.model
    full = np.empty(model.p)
    if model.p > 2:
        full[np.delete(np.arange(model.p), two.at)] = model.conditional(dict(zip(two.at, point, strict=True))).mean
    full[list(two.at)] = point
    return full


TAB = Tab("overview", "Overview", scene, {findings.EVENT: findings.open_page})
