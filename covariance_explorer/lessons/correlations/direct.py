"""Which links are direct: the map fades from correlations to partial correlations."""

import math

import numpy as np
from markupsafe import Markup

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.correlations import pointing, results, together
from covariance_explorer.live.markup import Words, button, fraction, maths, table
from covariance_explorer.live.settings import Number
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Download, Tab, View
from mvlib import plot
from mvlib.digits import percent
from mvlib.notes import listing
from mvlib.plot.cloud import Cloud
from mvlib.plot.correlations import shown_columns
from mvlib.plot.one_pair import held_fixed
from mvlib.plot.text import html, short, shows
from mvlib.stats import Rows
from mvlib.stats.correlation import words
from mvlib.stats.correlation.words import coefficient
from mvlib.typing import Floats, Ints

FADE = Number("fixed", "Hold the other columns fixed", 1, 0, 1, 0.01, show=percent)
PLAY_SECONDS = 3
PER_PAGE = 10
MOST_EXPLAINED = 80  # columns
TOO_LARGE_TO_DISMISS = 0.25
MOST_ALMOST_EXACT = 0.999  # an R² above this is shown to more places


def scene(view: View) -> float:
    """Returns the correlation of the pair in focus, as the map shows it."""
    fade = view.slider(FADE, play=PLAY_SECONDS)
    common.generator(view)
    results.begin(view)
    result = results.partial(view)
    block = pointing.chosen_block(view, result)
    focus = pointing.focus(view, result, shown_columns(result, block), _first_pair(view.data, result))
    i, j = focus.across, focus.up
    view.map(plot.correlation_map(result, block=block, fade=fade), focus.cell)
    cloud = results.cloud(view, result.rows)
    if math.isnan(result.r[i, j]):
        view.aside(plot.correlation_pair(result.plain, result.names[i], result.names[j], cloud=cloud))
    else:
        view.aside(held_fixed(result, i, j, cloud, _standardised(view.data, result, cloud), fade))

    results.lead(view, result.sentence())
    results.qualify(view)
    view.say("{}", _readout(result, i, j, fade), tone="pair")
    if result.revealed:
        view.say("{}", words.revealed(result.revealed))
    view.invite("press Play, and watch the indirect links vanish. Then point at a cell.")
    results.show_notes(view, result.notes)
    if result.tested:
        view.say("A direct link is a partial correlation that survives a false discovery rate of 5%.", tone="small")
    view.say("A direct link need not be a cause: a column that is not in the table may explain it.", tone="small")
    if not view.session.private:
        view.formula(
            "Partial correlation",
            maths("ρ_ij = {}", fraction(maths("−Λ_ij"), maths("√(Λ_ii Λ_jj)"))),
            key="Λ is Σ^−1, the matrix of the Mahalanobis distance. A zero in it means no direct link.",
        )
    common.selection(view)
    links = _listed(view.data, result)
    view.below += _links(view.data, result, *common.paging(view, len(links[0]), PER_PAGE))
    view.below += _explained(view.data, result)
    return float(result.faded(fade)[i, j])


@memo
def _first_pair(data: Dataset, result: mv.PartialCorrelations) -> tuple[int, int]:
    """The strongest correlation that is no direct link, or else the strongest partial correlation."""
    indirect = result.plain.correlated & ~result.direct & result.testable
    first, second = result.plain.ranking if indirect.any() else result.ranking
    k = indirect[first, second].argmax()
    return int(first[k]), int(second[k])


@memo
def _standardised(data: Dataset, result: mv.PartialCorrelations, cloud: Cloud) -> Floats:
    return result.standardised(Rows(cloud.values))


def _readout(result: mv.PartialCorrelations, i: int, j: int, fade: float) -> Markup:
    plain, partial = coefficient(result.plain.r[i, j]), coefficient(result.r[i, j])
    if fade == 0 or math.isnan(result.plain.r[i, j]):
        return together.readout(result.plain, i, j)
    if math.isnan(result.r[i, j]):
        return html("<b>r = {}</b>. There is no partial correlation, as one of the two is set aside.", plain)
    if not result.testable[i, j]:
        template = "<b>r = {}</b>, and about <b>{}</b> with the others held fixed."
    elif result.direct[i, j]:
        template = "<b>r = {}</b>, and <b>{}</b> with the others held fixed: a direct link."
    elif abs(result.r[i, j]) >= TOO_LARGE_TO_DISMISS:
        template = "<b>r = {}</b>, and <b>{}</b> with the others held fixed: too few rows to tell."
    else:
        template = "<b>r = {}</b>, and <b>{}</b> with the others held fixed: no sign of a direct link."
    return html(template, plain, partial)


@memo
def _listed(data: Dataset, result: mv.PartialCorrelations) -> tuple[Ints, Ints]:
    """The direct links or, if there are no tests, every pair."""
    first, second = result.ranking
    listed = result.direct[first, second] if result.tested else ~np.isnan(result.r[first, second])
    return first[listed], second[listed]


@memo
def _links(data: Dataset, result: mv.PartialCorrelations, page: int, pages: int) -> list[Markup]:
    first, second = (column[page * PER_PAGE : (page + 1) * PER_PAGE].tolist() for column in _listed(data, result))
    lines = [
        [
            pointing.pair_button(data.names[i], data.names[j]),
            coefficient(result.r[i, j]),
            together.interval(result, i, j),
            coefficient(result.plain.r[i, j]),
        ]
        for i, j in zip(first, second, strict=True)
    ]
    title = "Direct links, strongest first" if result.tested else "Strongest links, not tested"
    header = [title, "partial r", "95% interval", "plain r"]
    return [table(header, lines), common.page_turner(page, pages)] if lines else []


@memo
def _explained(data: Dataset, result: mv.PartialCorrelations) -> list[Markup]:
    explained, lines = result.explained(), []
    for name, r_squared, predictors in explained.head(MOST_EXPLAINED).itertuples():
        leave_out = button("Leave out", "drop", name, style="link") if len(data.names) > 2 else ""
        share = f"{r_squared:.2%}" if MOST_ALMOST_EXACT < r_squared < 1 else f"{r_squared:.1%}"
        sources = listing((short(one, pointing.NAME_LETTERS) for one in predictors), most=5)
        lines.append([short(name, 40), share, leave_out, sources or "none"])
    header = ["Columns, most predictable first", "R² on the rest", "", Words("Main predictors")]
    return [table(header, lines), html('<p class="small">{}</p>', shows(len(lines), len(explained), "columns"))]


def _leave_out(session: Session, name: str) -> None:
    """Raises ValueError for a column that is no longer there."""
    data = session.data
    column = data.variables[data.names.index(name)]
    if len(data.variables) > 2:
        session[s.VARIABLES] = tuple(other for other in data.variables if other != column)


def _links_file(view: View) -> bytes:
    result = results.partial(view)
    pairs = result.pairs().drop(columns=["r_without", "rows"])
    if result.tested:
        pairs["direct link"] = np.where(result.direct[result.ranking], "yes", "no")
    return mv.to_csv(pairs.rename(columns={"r": "partial r"}), like=view.data.table)


TAB = Tab(
    "direct",
    "Direct links",
    scene,
    {**pointing.handlers(results.partial), "drop": _leave_out},
    (Download("Partial correlations (CSV)", "partial-correlations.csv", _links_file, results.partial),),
)
