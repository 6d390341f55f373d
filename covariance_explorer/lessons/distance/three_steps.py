"""Why Σ⁻¹ sits in the middle of the distance."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from covariance_explorer.lessons import common, formulas
from covariance_explorer.live.markup import maths, toned
from covariance_explorer.live.settings import Number, Toggle, geometric_stops, parse_point
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number, percent
from mvlib.plot import geometry
from mvlib.plot.text import fixed, html
from mvlib.typing import Floats

FADE = Number("fade", "Off-diagonal terms", 1.0, 0, 1, 0.01, show=percent)
UNIT = Number("unit", "Rescale first column", 1.0, 0.1, 10, stops=geometric_stops(0.1, 10), show="× {:g}".format)
MISTAKE = Toggle("mistake", "Common mistake: invert Σ entry by entry", False)


class Distances(NamedTuple):
    """The probe's squared distance from the mean."""

    plain: float
    diagonal: float
    full: float


def scene(view: View) -> Distances:
    common.generator(view, s.RHO)
    fade, unit = view.slider(FADE), view.slider(UNIT)
    two = common.pair(view, more=True)
    mistake = view.toggle(MISTAKE, more=True)
    point, grip = common.probe(view, two.model)
    chart = plot.three_steps(two.cloud, two.model, point, fade=fade, unit=unit, mistake=mistake, equal=two.equal)
    view.layout(across=1, tall=0.8)
    view.chart(chart, grip | {"key": "scaled probe", "x": point[0] * unit})

    scale = np.array([unit, 1])
    d = (point - two.model.mean) * scale
    diagonal, blend = (geometry.faded_precision(two.model, share) / np.outer(scale, scale) for share in (0, fade))
    steps = Distances(float(d @ d), float(d @ diagonal @ d), float(d @ blend @ d))
    view.lead(
        'The probe\'s squared distance is <b class="diagonal">{}</b> column by column, '
        'and <b class="full">{}</b> with {}.',
        fixed(steps.diagonal),
        fixed(steps.full),
        "the full Σ⁻¹" if fade == 1 else f"{fade:.0%} of the off-diagonal terms",
    )
    view.formula(
        "Squared Mahalanobis distance" if fade == 1 else f"{fade:.0%} of the way to it",
        maths('D^2 = <span class="probe">d</span>^T <span class="full">Σ^−1</span> <span class="probe">d</span>'),
        formulas.quadratic_form(blend, d, "full"),
        key="d is the probe minus the mean, and Σ⁻¹ is the inverse of the covariance matrix.",
    )
    lines = [
        html("1. Plain (Euclidean): {} + {} = <b>{}</b>", number(d[0] ** 2), number(d[1] ** 2), number(steps.plain)),
        toned("diagonal", html("2. By the variances: {}", _terms(diagonal, d))),
        toned("full", html("3. {}: {}", "Mahalanobis" if fade == 1 else f"{fade:.0%} of the way", _terms(blend, d))),
    ]
    if mistake:
        wrong = geometry.entrywise_inverse(two.model) / np.outer(scale, scale)
        lines.append(toned("negative", html("Entry by entry: {}", _terms(wrong, d))))
        view.say(
            "Inverting each entry is not inverting Σ: the contours open into hyperbolas, "
            "and the “squared distance” can be negative.",
            tone="negative",
        )
    view.below.append(Markup().join(html("<p>{}</p>", line) for line in lines))
    view.invite("drag the probe, and fade the off-diagonal terms out and in. Then rescale the first column.")
    return steps


def _move_probe(session: Session, text: str) -> None:
    """The chart is in the rescaled unit, and the probe is stored in the original one."""
    x, y = parse_point(text)
    session[s.PROBE] = (float(f"{x / session[UNIT]:.13g}"), y)


def _terms(form: Floats, d: Floats) -> Markup:
    """A quadratic form written out: each weight times its offsets, then the products, then their sum."""
    a, b = (f"({number(value)})" for value in d)
    terms = [(form[0, 0], f"{a}²", d[0] ** 2), (form[1, 1], f"{b}²", d[1] ** 2)]
    if form[0, 1]:
        terms.append((form[0, 1], f"2{a}{b}", 2 * d[0] * d[1]))
    written = " + ".join(f"{number(weight)}·{text}" for weight, text, _ in terms)
    products = " + ".join(fixed(weight * value) for weight, _, value in terms)
    return html("{} = <b>{}</b>", f"{written} = {products}".replace("+ −", "− "), fixed(float(d @ form @ d)))


TAB = Tab("steps", "Three steps", scene, {"scaled probe": _move_probe})
