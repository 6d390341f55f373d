"""The density that a covariance implies, with a slice through it."""

import numpy as np

from covariance_explorer.lessons import common
from covariance_explorer.live.markup import fraction, maths, toned
from covariance_explorer.live.settings import Point
from covariance_explorer.live.view import handle
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number
from mvlib.plot import style
from mvlib.plot.text import beside

SLICE = Point("slice", "Slice", None, scope="data", reset_by=s.AXES)


def scene(view: View) -> None:
    common.generator(view, s.RHO)
    two = common.pair(view)
    model, (x, y) = two.model, two.cloud.names
    mean, std = model.mean, model.std
    at = (view[SLICE] or mean + std)[0]
    given = model.conditional({0: at})
    centre, spread = float(given.mean[0]), float(given.std[0])
    view.layout(across=5, tall=0.84)
    view.chart(
        plot.density(two.cloud, model, at=at), handle(SLICE, (at, centre), "Slice", style.PROBE, only_x=True), wide=3
    )
    view.chart(plot.conditional(model, at), wide=2)
    view.lead("Where {} is {}, {} is {} ± {}.", x, beside(at, std[0]), y, beside(centre, spread), number(spread, 2))
    view.say("Without knowing {}, it is {} ± {}.", x, beside(mean[1], std[1]), number(std[1], 2))
    view.invite("drag the slice. Its centre slides along a straight line. Does its width change?")

    offset, volume = toned("probe", maths("(x − μ)")), float(np.prod(model.ellipse().eigenvalues))
    one = fraction(1, maths('√(2π <span class="positive">σ^2</span>)'))
    many = fraction(1, maths('√((2π)^p <span class="positive">det Σ</span>)'))
    view.formula(
        "The normal density",
        maths('{} exp(−½ {}^2 / <span class="full">σ^2</span>)', one, offset),
        maths('{0} exp(−½ {1}^T <span class="full">Σ^−1</span> {1})', many, offset),
        key=f"The first is for one variable, and the second for p. μ is the mean. "
        f"The covariance matrix Σ replaces the variance σ², here {number(std[0] ** 2)}. Its "
        f"determinant, here {number(volume)}, makes the total 1.",
    )


TAB = Tab("density", "Density", scene)
