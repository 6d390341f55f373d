"""Which rows are unusual."""

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.outliers import headline, not_measured, over_time, row_list, verdicts
from covariance_explorer.lessons.outliers.verdicts import Verdicts, judge
from covariance_explorer.live.markup import button
from covariance_explorer.live.settings import parse_point
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.plot import marks
from mvlib.stats import Rows
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.baseline import KINDS
from mvlib.stats.outliers.result import is_flagged


def scene(view: View) -> Verdicts:
    verdicts.controls(view)
    leave_one_out = KINDS[view[verdicts.METHOD]].assumes_gaussian and view.toggle(verdicts.LEAVE_ONE_OUT, more=True)
    common.generator(view, more=(s.RHO, s.N))
    found = judge(view)
    cloud = found.cloud(view)
    view.revision = f"{found.chosen.scores.method} {leave_one_out} {len(found.left_out)} {found.group}"
    refitted = bool(found.left_out) and found.assumes_gaussian and not found.against
    view.layout(across=3 if refitted else 2, tall=0.54 if found.assumes_gaussian else 0.62)
    view.chart(plot.t2_chart(found.chosen, cloud=cloud, dates=found.data.dates, leave_one_out=leave_one_out))
    if found.compared:
        view.chart(plot.distance_distance(*found.results.values(), cloud=cloud))
    else:
        view.chart(verdicts.cell_map(found.data, found.chosen.scores, ()), click="cell")
    if refitted:
        with view.attempt("Before and after"):
            _before_and_after(view, found)

    headline.show(view, found)
    chance = "" if found.assumes_gaussian else describe.by_chance(found.new.scores, found.new.alpha, found.new.fdr)
    view.say("{} Flagged means worth a look, not wrong.", chance, tone="small")
    headline.formula(view, found)
    headline.by_group(view, found)
    common.selection(view)
    if count := len(_to_leave_out(view, found)):
        view.show(
            button(f"Leave out the {count:,} {'selected' if view[s.SELECTED] else 'flagged'} and refit", "leave out")
        )
    view.invite("click a row, then open “Why”.")
    if over_time.has_runs(found):
        periods = over_time.find(found)
        view.below.append(over_time.listed(found.data, periods))
        not_measured.offer(view, found, [found.data.names[j] for j in periods.columns], below=True)
    row_list.show(view, found, leave_one_out)
    return found


def _to_leave_out(view: View, found: Verdicts) -> list[int]:
    """The selected rows or else the flagged ones, less those already left out.

    Flagged rows are not offered if the model does not fit; nor by a screen, whose fit they hardly affect.
    """
    if found.against and found.own is None:
        return []
    if not view[s.SELECTED] and (
        not found.assumes_gaussian
        or found.against
        or found.in_excess
        or (view.session.real_data and describe.failed_checks(found.chosen.scores, found.chosen.alpha))
    ):
        return []
    at = found.data.positions(view[s.SELECTED]) if view[s.SELECTED] else np.flatnonzero(is_flagged(found.chosen))
    at = at if found.own is None else at[(at >= found.own.start) & (at < found.own.stop)]
    return np.setdiff1d(at + 1, found.left_out, assume_unique=True).tolist()


def _leave_out(session: Session, _: str) -> None:
    rows = _to_leave_out(View(session), judge(View(session)))
    session.update({verdicts.LEFT_OUT: tuple(sorted({*session[verdicts.LEFT_OUT], *rows})), s.SELECTED: ()})


def _before_and_after(view: View, found: Verdicts) -> None:
    columns = view.columns
    two, view.columns = common.pair(view, more=True), columns
    after = _without(found.data, two.rows, found.left_out)
    cloud = two.project(found.cloud(view)).marked(is_flagged(found.chosen))
    chart = cloud.plane(two.model, "Before and after", "95% of the data, by each classical fit.", equal=two.equal)
    chart.add(*cloud.scatter(), *marks.contour(after.ellipse(), "after"))
    view.chart(plot.outline(chart, two.model.ellipse(), "before"))


@memo
def _without(data: Dataset, rows: Rows, left_out: tuple[int, ...]) -> mv.Gaussian:
    return mv.fit(np.delete(rows.source, data.positions(left_out), axis=0))


def _pick_row(session: Session, cell: str) -> None:
    session[s.SELECTED] = (int(judge(View(session)).chosen.scores.worst[int(parse_point(cell)[1])]) + 1,)


TAB = Tab("which", "Which rows", scene, {"leave out": _leave_out, "cell": _pick_row, "period": over_time.select_period})
