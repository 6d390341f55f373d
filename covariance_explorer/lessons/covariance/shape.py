"""The ellipse of two columns, to reshape by its tips or by editing points."""

import math
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.common import Pair
from covariance_explorer.live.markup import button, maths, matrix, table
from covariance_explorer.live.settings import XY, Choice, Names, parse_point
from covariance_explorer.live.view import handle
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number, percent
from mvlib.plot import style
from mvlib.plot.cloud import Cloud, alike
from mvlib.plot.text import fixed, html
from mvlib.stats import Rows
from mvlib.stats.ellipse import Kind, squared_radius
from mvlib.typing import Floats, Ints

REGION = Choice(
    "region", "Ellipse", "data", {"data": "Data", "mean": "Mean", "prediction": "Prediction", "all": "All three"}
)
SIMULATED_SAMPLES, SIMULATED_ROWS = 2000, 60
RESET = button("Reset", "reset")
SHAPE = s.STD_X, s.STD_Y, s.RHO
BEFORE = Names("was", "σ₁, σ₂ and ρ before a tip was dragged", (), scope="data")


class Edited(NamedTuple):
    """A copy of the two columns with the user's edits."""

    values: Floats
    numbers: Ints
    model: mv.Gaussian
    d2: Floats


def scene(view: View) -> mv.Gaussian:
    common.generator(view, s.RHO)
    two = common.pair(view)
    region, level = view.choice(REGION), view.slider(s.LEVEL, more=True)
    edited = bool(view[s.EDITS])
    try:
        values, numbers, model, d2 = copy = _edited(two.data, two.rows, two.model, view[s.EDITS])
    except mv.DataError:
        view.show(RESET)
        raise
    ringed = _ringed(view, copy)
    cloud = two.cloud
    if edited:
        cloud = Cloud.drawn(values, cloud.names, d2, numbers, also=np.array([ringed])).marked(selected=view[s.SELECTED])
    kinds: list[Kind] = ["data", "prediction", "mean"] if region == "all" else [region]
    chart = plot.ellipses(cloud, model, levels=[level], kinds=kinds, equal=two.equal)
    if edited:
        plot.outline(chart, two.model.ellipse(level), "before your edits")
    ellipse = model.ellipse(level)
    handles = [handle("move", values[ringed], f"Row {numbers[ringed]}", style.SELECTED)]
    if tips := _has_tips(two) and "data" in kinds:
        names = ("Tip of the long axis", "Tip of the short axis")
        handles += [handle(f"tip{k}", ellipse.center + arm, names[k], style.FULL) for k, arm in enumerate(ellipse.axes)]
    view.layout(across=1)
    view.chart(chart, *handles)

    r, (long, short) = float(model.corr[0, 1]), ellipse.eigenvalues
    view.lead(
        "The correlation is {}. The variance is {} along the long axis and {} across it.",
        fixed(r),
        number(long),
        number(short),
    )
    direction = f"long axis at {fixed(ellipse.angle)}°" if alike(model) else ""
    view.formula(
        "The covariance matrix and its ellipse",
        html("{} <span>{}</span>", matrix("Σ", model.cov, tone="full"), "a circle" if ellipse.is_round else direction),
        maths("(x − x̄)^T Σ^−1 (x − x̄) = {}", number(model.ellipse(level, kind=kinds[0]).radius_sq)),
        key="The ellipse is every point x at one Mahalanobis distance from the mean x̄. Its axes are the eigenvectors "
        "of Σ.",
    )
    view.invite(
        "drag {}the ringed point far out, and watch one row swing the ellipse.",
        "a blue tip to reshape Σ. Or drag " if tips else "",
    )
    view.show(
        button("Add a point", "add"), button("Delete it", "delete"), RESET if edited or view[BEFORE] else Markup()
    )
    if edited:
        view.say("Edits are on a scratch copy. Without them, r = {}.", fixed(two.model.corr[0, 1]), tone="small")
    _coverage(view, model, d2, kinds, level)
    return model


def _has_tips(two: Pair) -> bool:
    return bool(two.equal) and two.cloud.names == ["x1", "x2"]


@memo
def _edited(data: Dataset, rows: Rows, model: mv.Gaussian, edits: Mapping[int, XY | None]) -> Edited:
    kept, placed = np.isfinite(rows.source).all(axis=1), {row: point for row, point in edits.items() if point}
    kept[data.positions(edits)] = False
    values = rows.source if kept.all() and not placed else np.vstack([rows.source[kept], *placed.values()])
    numbers = np.concatenate([np.flatnonzero(kept) + 1, np.fromiter(placed, np.intp)])
    if edits and (len(numbers) < 4 or (model := mv.fit(values)).rank < 2):
        raise mv.DataError("Too few points are left for an ellipse. Press Reset.")
    return Edited(values, numbers, model, model.squared_distance(values))


def _ringed(view: View, copy: Edited) -> int:
    """The position in `copy` of the point that has the handle: the first selected one, or else the most extreme."""
    for row in (*view[s.SELECTED][:10], *(view.data.worst[:1] + 1)):
        if len(at := np.flatnonzero(copy.numbers == row)):
            return int(at[0])
    return int(copy.d2.argmax())


def _coverage(view: View, model: mv.Gaussian, d2: Floats, kinds: list[Kind], level: float) -> None:
    n, rows, notes = len(d2), [], []
    for kind in kinds:
        if kind == "data":
            seen, how = d2 <= squared_radius(level, kind, n), "the share of rows inside"
        elif kind == "prediction":  # a row is inside the region of the others exactly when it is under the Beta limit
            seen, how = (
                d2 <= mv.t2_limit(2, n=n, alpha=1 - level),
                "the share of rows inside the one drawn without them",
            )
        else:
            m = min(n, SIMULATED_ROWS)
            seen = mv.simulate(m, 2, SIMULATED_SAMPLES).true_mean <= squared_radius(level, kind, m)
            how = f"how often it held the true mean in {SIMULATED_SAMPLES:,} simulated samples of {m}"
        long, short = model.ellipse(level, kind=kind).radii
        rows.append((kind.title(), percent(level), percent(float(seen.mean()))))
        notes.append(f"The {kind} ellipse has half-axes {number(long, 5)} and {number(short, 4)}; observed is {how}.")
    view.side.append(table(["Ellipse", "Nominal", "Observed"], rows))
    view.say("{}", " ".join(notes), tone="small")


def _on_show(session: Session) -> tuple[Pair, Edited, int]:
    """The two columns, their edited copy, and the number of the ringed row."""
    view = View(session)
    two = common.pair(view)
    copy = _edited(two.data, two.rows, two.model, view[s.EDITS])
    return two, copy, int(copy.numbers[_ringed(view, copy)])


def _move(session: Session, text: str) -> None:
    row = _on_show(session)[2]
    session.update({s.EDITS: {**session[s.EDITS], row: parse_point(text)}, s.SELECTED: session[s.SELECTED] or (row,)})


def _add(session: Session, _: str) -> None:
    model, row = _on_show(session)[0].model, s.row_numbers(session).stop
    x, y = (model.mean + model.std * (-2.5, 2.5)).tolist()
    session.update({s.EDITS: {**session[s.EDITS], row: (x, y)}, s.SELECTED: (row,)})


def _delete(session: Session, _: str) -> None:
    session.update({s.EDITS: {**session[s.EDITS], _on_show(session)[2]: None}, s.SELECTED: ()})


def _reset(session: Session, _: str) -> None:
    before = session[BEFORE]
    session.update({s.EDITS: {}, s.SELECTED: (), BEFORE: ()})
    for setting, text in zip(SHAPE, before, strict=False):
        session.set_text(setting, text)


def _drag_tip(axis: int, session: Session, text: str) -> None:
    """A dragged tip sets the generator's ρ and σ."""
    truth, sample = session.recipe().model().marginal([0, 1]), _on_show(session)[1].model
    wanted = stretched(truth, sample, axis, np.array(parse_point(text)), session[s.LEVEL])
    session[BEFORE] = session[BEFORE] or tuple(setting.text(session[setting]) for setting in SHAPE)
    for setting, value in zip(SHAPE, (*wanted.std, wanted.corr[0, 1]), strict=True):
        session[setting] = setting.clamp(value)


def stretched(truth: mv.Gaussian, sample: mv.Gaussian, axis: int, tip: Floats, level: float) -> mv.Gaussian:
    """The model whose sample, from the same draws, has the tip of its ellipse's long (0) or short (1) axis at `tip`."""
    ellipse = sample.ellipse(level)
    arm = np.asarray(tip) - ellipse.center
    other, reach = ellipse.radii[1 - axis], math.hypot(*arm)
    length = max(reach, 1.02 * other) if axis == 0 else min(max(reach, 0.05 * other), other / 1.02)
    along = arm / reach if reach else np.array([1.0, 0.0])
    arms = np.array([along * length, [-along[1] * other, along[0] * other]])
    wanted = mv.Gaussian(0, arms.T @ arms / ellipse.radius_sq)
    root = truth.factor.matrix @ sample.factor.whitener.T @ wanted.factor.matrix
    return mv.Gaussian(truth.mean, root.T @ root)


_TIPS = {f"tip{axis}": partial(_drag_tip, axis) for axis in (0, 1)}
TAB = Tab("shape", "Shape", scene, {"move": _move, "add": _add, "delete": _delete, "reset": _reset, **_TIPS})
