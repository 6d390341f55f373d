"""The results that the tabs of the Correlations page share. They follow the rows that are left out of the fit."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
import pandas as pd

import mvlib as mv
from covariance_explorer.lessons.outliers import verdicts
from covariance_explorer.live.markup import Changes, button
from covariance_explorer.live.settings import Choice
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import View
from mvlib import plot
from mvlib.notes import Note, listing
from mvlib.plot.cloud import EXTREME, SAMPLE, Cloud
from mvlib.plot.text import short
from mvlib.stats import Rows, summaries
from mvlib.stats.correlation import words
from mvlib.stats.correlation.groups import BLANK
from mvlib.stats.correlation.joint import Joint, fit_joint
from mvlib.stats.correlation.pca import components_of
from mvlib.typing import Floats, Ints

MEASURE = Choice("of", "Correlation of", "values", {"values": "Values (Pearson)", "ranks": "Ranks (Spearman)"})
LONGEST_SENTENCE = 240  # letters
MOST_SELECTED = 1000


def rows(view: View) -> Rows:
    """The rows to analyse, labelled by their numbers."""
    if view.data.rows.shape[1] < 2:
        raise mv.DataError("A correlation needs two numeric columns. Choose more on the Data page.")
    return _without(view.data, view[verdicts.LEFT_OUT])


@memo
def _without(data: Dataset, left_out: tuple[int, ...]) -> Rows:
    at = data.positions(left_out)
    return data.rows.take(np.delete(np.arange(data.n), at)) if len(at) else data.rows


def begin(view: View) -> None:
    """What every tab starts with: the ways back from leaving rows or columns out."""
    view.columns = ()
    verdicts.rows_left_out(view)
    if view[s.VARIABLES] and not view.session.private:  # above a file's pages, a line offers this
        view.show(button("Use all the columns", {s.VARIABLES: ()}, style="link"))
    if view.data.recipe and len(view.data.names) == 2:
        view.say("This page is for tables of many columns.", tone="near")
        view.show(button("Open a health survey", {s.SOURCE: "health"}, style="main"), near=True)


@memo
def group_labels(data: Dataset, rows: Rows) -> pd.Series | None:
    """None unless the rows have two groups or more."""
    if data.likely_group is None:
        return None
    labels = data.table.analysed[data.likely_group].iloc[rows.labels - 1]
    if labels.hasnans:
        labels = labels.astype(object).fillna(BLANK)
    return labels if labels.nunique() > 1 else None


def plain(view: View, *, ranks: bool = False) -> mv.Correlations:
    return correlations(view.data, rows(view), ranks)


def _correlations(data: Dataset, rows: Rows, ranks: bool) -> mv.Correlations:
    method: Literal["pearson", "spearman"] = "spearman" if ranks else "pearson"
    return _worked_out(mv.correlations(rows, method=method, groups=group_labels(data, rows)))


def _worked_out[R: mv.Correlations | mv.PartialCorrelations | mv.PrincipalComponents](result: R) -> R:
    """A result works out its findings when first asked. That is most of the job, so it belongs in the job's turn."""
    result.sentence()
    return result


correlations = memo(_correlations, keep=2)


@memo
def _joint(data: Dataset, rows: Rows) -> Joint:
    return fit_joint(rows)


def partial(view: View) -> mv.PartialCorrelations:
    return partial_correlations(view.data, rows(view))


@memo
def partial_correlations(data: Dataset, rows: Rows) -> mv.PartialCorrelations:
    return _worked_out(mv.PartialCorrelations(rows, correlations(data, rows, False), _joint(data, rows)))


@memo
def correlation_map(data: Dataset, result: mv.Correlations, block: int | None) -> plot.Chart:
    """Its marks need the correlations within groups, which no headline does, and so they are worked out here."""
    return plot.correlation_map(result, block=block)


def components(view: View) -> mv.PrincipalComponents:
    return _components(view.data, _joint(view.data, rows(view)))


@memo
def _components(data: Dataset, joint: Joint) -> mv.PrincipalComponents:
    return _worked_out(components_of(joint))


def cloud(view: View, of: Rows, scores: Floats | None = None) -> Cloud:
    """The rows to draw: a sample, the selected ones, and those of highest `scores` or else the most extreme."""
    return _cloud(view.data, of, view[s.SELECTED], scores)


@memo
def _cloud(data: Dataset, rows: Rows, selected: tuple[int, ...], scores: Floats | None) -> Cloud:
    numbers = rows.labels.to_numpy()

    def name_rows(at: Ints) -> list[str]:
        return data.name_rows(numbers[at] - 1)

    if scores is not None:
        scores = scores[numbers - 1]
    elif len(numbers) > SAMPLE + EXTREME:
        scores = _extremeness(data, rows)
    also = np.flatnonzero(np.isin(numbers, selected))[:MOST_SELECTED]
    drawn = Cloud.drawn(rows.array(), data.names, scores, numbers, name_rows if data.label else None, also)
    return drawn.marked(selected=selected)


@memo
def _extremeness(data: Dataset, rows: Rows) -> Floats:
    return summaries.extremeness(rows)


def lead(view: View, sentence: str) -> None:
    view.lead("{}.", short(sentence, LONGEST_SENTENCE))


def show_notes(view: View, notes: Iterable[Note]) -> None:
    """Those that name a column which takes no part are in view, and the others are folded."""
    for note in notes:
        view.say("{}", short(note, LONGEST_SENTENCE), tone="warn small" if note.columns else "small")


def offer_leaving_out(view: View, result: mv.Correlations, pair: tuple[int, int]) -> str:
    """A button that leaves out the rows on which a pair rests, and keeps that pair on show."""
    numbers = np.sort(result.rows.labels[result.fragile[pair].positions]).tolist()
    if len(numbers) == 1:
        label = f"Leave out row {numbers[0]}"
    elif len(numbers) <= words.MOST_ROWS:
        label = f"Leave out rows {listing(numbers)}"
    else:
        label = f"Leave out these {len(numbers):,} rows"
    left_out = tuple(sorted({*view[verdicts.LEFT_OUT], *numbers}))
    changes: Changes = {verdicts.LEFT_OUT: left_out, s.X: result.names[pair[0]], s.Y: result.names[pair[1]]}
    return button(label, changes, style="link")


def qualify(view: View, pair: tuple[int, int] | None = None) -> None:
    """What could mislead in an answer that is built on all the correlations. A fragile `pair` is the one named."""
    result = plain(view)
    if view.session[MEASURE] == "ranks":
        view.say("This tab uses the values, not their ranks.", tone="near")
    if result.fragile:
        if pair is None or pair not in result.fragile:
            pair = next(iter(result.fragile))
        template = "A few rows may sway this answer. {} {}"
        doubt = short(result.doubt(*pair), LONGEST_SENTENCE)
        view.say(template, doubt, offer_leaving_out(view, result, pair), tone="warn near")
