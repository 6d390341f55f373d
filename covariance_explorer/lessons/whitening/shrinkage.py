"""Whitening with a shrunk covariance."""

from covariance_explorer.lessons.whitening import chosen
from covariance_explorer.live.markup import button, maths
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import percent
from mvlib.plot.text import fixed
from mvlib.stats.whitening import Method
from mvlib.typing import Floats


def scene(view: View) -> None:
    data, method = view.data, view.choice(s.METHOD)
    used, model = chosen.model(view) is not data.model, chosen.shrunk(data)
    cov = _covariance(data, method)
    names, note = [f"z{k + 1}" for k in range(len(cov))], "Exact whitening would give the identity."
    view.layout(across=2, tall=0.92)
    view.chart(plot.spectrum(data.model, model))
    view.chart(plot.heat_map(cov, "cov(z) after shrinkage", note, rows=names, columns=names, limit=1))
    view.lead("Ledoit–Wolf pulls every correlation {} of the way to zero.", percent(model.shrinkage))
    view.formula(
        "Ledoit–Wolf shrinkage",
        maths('R′ = (1 − <b class="full">{0}</b>) R + <b class="full">{0}</b> I', fixed(model.shrinkage)),
        key="R is the correlation matrix, and I the identity. R′ has an inverse even when columns nearly repeat or "
        "outnumber the rows. z is a whitened row.",
    )
    view.say(
        "The price: cov(z) is not exactly I. Its diagonal runs from {} to {}.",
        fixed(cov.diagonal().min()),
        fixed(cov.diagonal().max()),
        tone="warn",
    )
    view.say("“Five methods” and the downloads use the {} Σ.", "shrunk" if used else "plain", tone="small")
    view.show(button("Use the shrunk Σ there", {chosen.SHRINK: not view[chosen.SHRINK]}, pressed=view[chosen.SHRINK]))
    view.invite("the fewer the rows, the harder the pull.")
    view.show(
        *(button(f"Generate {n} × 20", {s.SOURCE: "gen", s.STRUCTURE: "ar1", s.P: 20, s.N: n}) for n in (15, 60, 1000))
    )


@memo
def _covariance(data: Dataset, method: Method) -> Floats:
    return chosen.whitened_covariance(data, chosen.shrunk(data).whitening(method))


TAB = Tab("shrinkage", "Shrinkage", scene, downloads=chosen.DOWNLOADS)
