"""Formulas that the tour and the pages both show, with live numbers in the colours of the picture."""

from collections.abc import Sequence

from markupsafe import Markup

from covariance_explorer.live.markup import fraction, maths, matrix, toned
from mvlib.digits import number
from mvlib.plot import geometry
from mvlib.plot.text import fixed, html
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.whitening import Method
from mvlib.typing import Floats

_LAST_TURN = {
    "zca": ("Rotate back", "U", "U undoes the first rotation."),
    "cholesky": ("Rotate again", "Q", "Q is the rotation that makes W triangular."),
}


def column(values: Sequence[object], tone: str = "") -> Markup:
    return matrix("", [[value] for value in values], tone=tone)


def quadratic_form(form: Floats, d: Floats, tone: str) -> Markup:
    """dᵀ·form·d in numbers, as a row, a matrix and a column."""
    row = matrix("", [d.tolist()], tone="probe")
    total = html('<b class="{}">= {}</b>', tone, fixed(float(d @ form @ d)))
    return html(
        '<span class="product">{}{}{}{}</span>', row, matrix("", form, tone=tone), column(d.tolist(), "probe"), total
    )


def z_score(value: float, mean: float, spread: float) -> Markup:
    top = html("{} − {}", toned("probe", fixed(value, 1)), toned("full", fixed(mean, 1)))
    result = html('<b class="probe">{}</b>', fixed((value - mean) / spread))
    return html("{} = {}", fraction(top, toned("diagonal", fixed(spread, 1))), result)


def whitening_step(model: Gaussian, method: Method, step: int) -> tuple[str, list[Markup], str]:
    """The name, the formula and the key to its symbols, for one step of a whitening; or at step 0 for the whole."""
    unit, axes, spreads, last = geometry.whitening_factors(model, method)
    if step == 0:
        lines = [maths("z = W (x − x̄)"), matrix("W", model.whitening(method).matrix, tone="full")]
        return "Whitening", lines, "x is a point, x̄ the mean, and z the whitened point. W is built in steps."
    if step == 1:
        mean = maths("x̄ = {}", column(list(map(float, model.mean)), "full"))
        if method.endswith("cor"):
            lines = [maths("x ↦ V^−½ (x − x̄)"), html("{} {}", mean, matrix(maths("V^−½"), unit, tone="full"))]
            return "Centre and standardise", lines, "x̄ is the mean, and V holds the variances."
        return "Centre", [maths("x ↦ x − x̄"), mean], "x is a point, and x̄ the mean."
    if step == 2:
        lines = [maths("x ↦ U^T x"), matrix(maths("U^T"), axes, tone="full")]
        return "Rotate", lines, "Its rows point along the ellipse's two axes."
    if step == 3:
        variances = " and ".join(number(spread**-2) for spread in spreads.diagonal())
        lines = [maths("x ↦ Λ^−½ x"), matrix(maths("Λ^−½"), spreads, tone="full")]
        return "Scale", lines, f"Λ holds the variances along the axes, {variances}. Λ^−½ divides by their roots."
    name, symbol, key = _LAST_TURN[method.removesuffix("-cor")]
    return name, [maths(f"x ↦ {symbol} x"), matrix(maths(symbol), last, tone="full")], key
