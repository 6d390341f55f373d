"""The round trip between two Gaussian columns."""

from covariance_explorer.lessons.dependence import binned
from covariance_explorer.live.markup import maths
from covariance_explorer.live.settings import Whole
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.plot.text import fixed

START = Whole("bin", "Starting bin", 7, 1, 16)


def scene(view: View) -> None:
    one = binned.chosen(view, more=True)
    found, (x, y) = one.recoding, one.cloud.names
    start = int(view.slider(START, high=len(found.counts))) - 1
    view.layout(across=2, tall=0.85)
    view.chart(plot.kernel(found, start, x))
    view.chart(plot.eigenvalues(found))
    view.lead(
        "If the data are Gaussian, λₖ = ρ²ᵏ. Here λ₁ is {} and ρ² is {}.", fixed(found.best**2), fixed(found.r**2)
    )
    view.say(
        "Start from a value ũ of {}. Draw a {} to go with it, then a new value u to go with that. "
        "The kernel s(u | ũ) is where this round trip ends.",
        x,
        y,
    )
    view.formula(
        "The Gaussian round-trip kernel",
        maths(
            's(u | ũ) = N(ρ^2 ũ, 1 − ρ^4) = <span class="full">N({} ũ, {})</span>',
            fixed(found.r**2),
            fixed(1 - found.r**4),
        ),
        key="N is a normal distribution with that mean and variance, ρ the correlation, and λₖ its eigenvalues.",
    )
    view.say(
        "So for Gaussian data no recoding beats |ρ|. Bins blur a little, which lowers λ₁; noise raises the later λₖ.",
        tone="small",
    )
    view.invite("move the starting bin: the trip always ends nearer the middle.")


TAB = Tab("kernel", "Gaussian kernel", scene)
