"""What the screen did to each column, and how well its limit fits."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from markupsafe import Markup

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.outliers import headline, verdicts
from covariance_explorer.lessons.outliers.verdicts import Verdicts
from covariance_explorer.live.markup import Words, button, table
from covariance_explorer.live.settings import Text
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import View
from mvlib import plot
from mvlib.digits import number
from mvlib.notes import counted
from mvlib.plot.text import fixed, html, short
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.limits import ChiSquared
from mvlib.stats.outliers.screening.scores import ScreenScores

COLUMN = Text("col", "Column to compare", "", scope="data", among=s.variables)
PER_PAGE = 10
MOST_DRAWN = 20_000


def show(view: View, found: Verdicts) -> None:
    data, scores = found.data, found.chosen.scores
    assert isinstance(scores, ScreenScores)
    can_refit = not found.against or found.fitted is not None  # a saved baseline stays as it is
    as_is = view[verdicts.AS_IS] if can_refit else ()
    treatments = _treatments(data, scores, as_is)
    bent = [name for name in data.names if treatments[name] == "straightened" and can_refit]
    skews = [cluster.straightening.skew for model in scores.models.values() for cluster in model.clusters]
    name = view.pick(COLUMN, data.names, data.names[np.abs(skews).max(axis=0).argmax()])
    view.revision = name
    view.layout(across=3, tall=0.52)
    for chart in _charts(data, scores, name):
        view.chart(chart)
    view.lead("{}", scores.how())
    sentence = headline.against_baseline(found) if found.against else describe.with_stop(found.chosen.sentence())
    view.say("{}", sentence, tone="near")
    null = scores.tail
    view.say(
        "The limit, {}, comes from a scaled F({}, {}) fitted to the scores of {}. The smaller the second "
        "number, the heavier the tails. Gaussian data would have a limit of about {}.",
        fixed(found.chosen.limit),
        fixed(null.p, 1),
        number(null.nu),
        "the baseline" if found.against else "this table",
        fixed(ChiSquared(null.p).limit(found.chosen.row_alpha)),
    )
    if bent or as_is:
        every = tuple(column for column in data.names if column in bent or column in as_is)
        view.show(
            button("Straighten no column", {verdicts.AS_IS: every})
            if bent
            else button("Straighten where needed", {verdicts.AS_IS: ()})
        )
    if bent:
        view.invite("leave a skewed column as it is, and see how the list of rows changes.")

    def switch(column: str) -> Markup | str:
        if column in as_is:
            return button(
                "Allow straightening",
                {verdicts.AS_IS: tuple(c for c in as_is if c != column), COLUMN: column},
                style="link",
            )
        return (
            button("Leave as it is", {verdicts.AS_IS: (*as_is, column), COLUMN: column}, style="link")
            if column in bent
            else ""
        )

    page, pages = common.paging(view, len(data.names), PER_PAGE)
    lines = [
        (button(short(column, 40), {COLUMN: column}, style="link"), treatments[column], switch(column))
        for column in data.names[PER_PAGE * page : PER_PAGE * (page + 1)]
    ]
    marked = [k for k in range(len(lines)) if data.names[PER_PAGE * page + k] == name]
    view.below.append(table(["Column", Words("What was done"), ""], lines, marked=marked))
    view.below.append(html('<div class="row small">{}</div>', Markup().join(common.pager(page, pages, "link"))))


@memo
def _treatments(data: Dataset, scores: ScreenScores, as_is: tuple[str, ...]) -> dict[Hashable, str]:
    found: dict[Hashable, str] = dict.fromkeys(data.names, "used as it is")
    found |= dict.fromkeys(as_is, "used as it is, by your choice")
    for model in scores.models.values():
        found |= dict.fromkeys(model.sparse_columns, "mostly one value, or only two: checked for gross values")
        found |= dict.fromkeys(model.derived_columns, "follows from other columns: checked against them")
        found |= {name: "not used: it has fewer than three numbers" for note in model.notes for name in note.columns}
    return found | {name: "straightened" for model in scores.models.values() for name in model.straightened}


@memo
def _charts(data: Dataset, scores: ScreenScores, name: str) -> list[plot.Chart]:
    """One column before and after, in the largest cloud that straightened it; and the Q–Q plot of the scores."""
    j = data.names.index(name)
    clouds = [(model.clusters[k], np.flatnonzero(mine)) for model, k, mine in scores.by_cluster()]
    cluster, at = max(clouds, key=lambda cloud: (bool(cloud[0].straightening.skew[j]), len(cloud[1])))
    shape = cluster.straightening
    values = data.values[at[:: 1 + len(at) // MOST_DRAWN]]
    sound = cluster.fences.sound(values)
    gross = np.count_nonzero(cluster.fences.outside(values)[:, j])
    values = sound if np.isfinite(sound[:, j]).any() else values
    before = plot.histogram(values[:, j], f"Before: {name}")
    before.note = "In its own units, without its gross values." if gross and values is sound else "In its own units."
    if len(clouds) > 1:
        before.note += f" Each group has its own fit; this one has {counted(len(at), 'row')}."
    after = plot.histogram(values[:, j] if shape.sparse[j] else shape.forward(values)[:, j], "After")
    after.note = (
        "Straightened by a shifted logarithm, and standardised." if shape.skew[j] else "Its shape is unchanged."
    )
    return [before, after, _qq(scores)]


def _qq(scores: ScreenScores) -> plot.Chart:
    """Gross rows follow no tail, and would squash the others."""
    shown = np.flatnonzero(~scores.gross)
    if len(shown) == len(scores.t2) or np.isnan(scores.t2[shown]).all():
        return replace(plot.qq(mv.Outliers(scores, 0.01)), title="Q–Q plot of the scores")
    return replace(plot.qq(mv.Outliers(scores.take(shown), 0.01)), title="Q–Q plot, without the gross rows")
