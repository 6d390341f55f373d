"""Four pairs without covariance, of which only one is independent."""

import mvlib as mv
from covariance_explorer.lessons.dependence import binned
from covariance_explorer.live.markup import maths
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.plot.text import fixed


def scene(view: View) -> mv.Recoding:
    """Returns the recoding of the ring."""
    noise = view.slider(binned.NOISE)
    found = {shape: binned.made_up(view, shape, noise, 8) for shape in binned.SHAPES}
    for shape, (cloud, model, recoding) in found.items():
        note = f"r = {fixed(recoding.r)}; dependence √λ₁ = {fixed(recoding.best)}"
        view.chart(plot.pair(cloud, model, binned.SHAPES[shape], note, equal=True))
    view.side_by_side = True
    view.lead("Four clouds, one ellipse: each has zero covariance. Only the first pair is independent.")
    view.formula(
        "The maximal correlation",
        maths("√λ_1 = max cor(f(X), g(Y))"),
        key="f and g are any recodings of the two columns, and r is their plain correlation. "
        f"Shuffled data stay under {fixed(found['normal'].recoding.baseline)}.",
    )
    view.say(
        "In the coin toss, X and Y are each normal. "
        "Zero covariance means independence only if they are <i>jointly</i> normal."
    )
    view.invite("add noise. The ellipses stay as they are, while the dependence fades.")
    return found["ring"].recoding


TAB = Tab("zero", "Zero covariance", scene)
