"""The most correlation that any recoding of two columns can reach."""

import mvlib as mv
from covariance_explorer.lessons.dependence import binned
from covariance_explorer.live.markup import maths
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.plot.text import fixed

FINDINGS = {
    "none": "The best recoding reaches {}, no more than shuffled data do: no dependence shows in these bins.",
    "nonlinear": "A recoding reaches {} where a line reaches {}: there is dependence that the ellipse misses.",
    "linear": "A recoding reaches {} and a line {}: the ellipse shows all the dependence that these bins do.",
}


def scene(view: View) -> mv.Recoding:
    one = binned.chosen(view)
    found, (x, y) = one.recoding, one.cloud.names
    view.chart(plot.binned(one.cloud, one.model, found))
    view.chart(plot.strengths(found))
    view.chart(plot.best_scores(found, 0, x))
    view.chart(plot.best_scores(found, 1, y))
    view.lead(FINDINGS[found.dependence], fixed(found.best), fixed(abs(found.r)))
    view.formula(
        "The maximal correlation",
        maths("√λ_1 = max cor(f(X), g(Y)) = <b>{}</b>", fixed(found.best)),
        key="f and g are any recodings of the two columns, and r is their plain correlation. "
        "Here each gives a score to every bin. Bins blur a little, so it can fall just short of |r|.",
    )
    view.invite("choose the parabola. Then add bins, and watch the shuffled baseline rise.")
    return found


TAB = Tab("recode", "Any recoding", scene)
