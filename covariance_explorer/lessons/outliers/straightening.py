"""What the screen did to each column, and how well its limit fits."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from markupsafe import Markup

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.outliers import verdicts
from covariance_explorer.lessons.outliers.verdicts import Verdicts
from covariance_explorer.live.markup import Words, button, table
from covariance_explorer.live.settings import Text
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import View
from mvlib import plot
from mvlib.notes import counted
from mvlib.plot.text import fixed, html, number, short
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.limits import ChiSquared
from mvlib.stats.outliers.scores import Scores

COLUMN = Text("col", "Column to compare", "", scope="data", among=s.variables)
PER_PAGE = 10


def show(view: View, found: Verdicts) -> None:
    data, scores, as_is = found.data, found.chosen.scores, view[verdicts.AS_IS]
    treatments = _treatments(data, scores, as_is)
    bent = [name for name in data.names if treatments[name] == "straightened"]
    skews = np.abs([fit.straightening.skew for _, _, fit in scores.fits]).max(axis=0)
    name = view.pick(COLUMN, data.names, data.names[skews.argmax()])
    view.revision = name
    view.layout(across=3, tall=0.52)
    for chart in _charts(data, scores, name):
        view.chart(chart)
    view.lead("{}", describe.how_screened(scores))
    view.say("{}.", found.chosen.sentence(), tone="near")
    null: Any = found.chosen.null
    view.say(
        "The limit, {}, comes from a scaled F({}, {}) fitted to this table's own scores. The smaller the second "
        "number, the heavier the tails. Gaussian data would have a limit of about {}.",
        fixed(found.chosen.limit),
        fixed(null.p, 1),
        number(null.nu),
        fixed(ChiSquared(null.p).limit(found.chosen.row_alpha)),
    )
    if bent or as_is:
        every = tuple(column for column in data.names if column in bent or column in as_is)
        view.show(
            button("Straighten no column", {verdicts.AS_IS: every})
            if bent
            else button("Straighten where needed", {verdicts.AS_IS: ()})
        )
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
def _treatments(data: Dataset, scores: Scores, as_is: tuple[str, ...]) -> dict[Hashable, str]:
    found: dict[Hashable, str] = dict.fromkeys(data.names, "used as it is")
    found |= dict.fromkeys(as_is, "used as it is, by your choice")
    for model in scores.models.values():
        found |= dict.fromkeys(model.sparse_columns, "mostly one value, or only two: checked for gross values")
        found |= {name: "not used: it has fewer than three numbers" for note in model.notes for name in note.columns}
    return found | {name: "straightened" for model in scores.models.values() for name in model.straightened}


@memo
def _charts(data: Dataset, scores: Scores, name: str) -> list[plot.Chart]:
    """One column before and after, in the largest cloud that straightened it; and the Q–Q plot of the scores."""
    j, sizes = data.names.index(name), scores.fit_sizes
    k = max(range(len(sizes)), key=lambda k: (bool(scores.fits[k][2].straightening.skew[j]), sizes[k]))
    at = np.flatnonzero(scores.fit_index == k)
    shape, values = scores.fits[k][2].straightening, data.values[at[:: 1 + len(at) // 20_000]]
    before = plot.histogram(values[:, j], f"Before: {name}")
    before.note = "In its own units."
    if len(sizes) > 1:
        before.note += f" Each group has its own fit; this one has {counted(int(sizes[k]), 'row')}."
    after = plot.histogram(values[:, j] if shape.sparse[j] else shape.forward(values)[:, j], "After")
    after.note = (
        "Straightened by a shifted logarithm, and standardised." if shape.skew[j] else "Its shape is unchanged."
    )
    return [before, after, replace(plot.qq(mv.Outliers(scores, 0.01)), title="Q–Q plot of the scores")]
