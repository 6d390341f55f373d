"""Five whitenings side by side."""

import pandas as pd

import mvlib as mv
from covariance_explorer.lessons.whitening import chosen
from covariance_explorer.live.markup import maths, table
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number
from mvlib.plot.text import fixed, html
from mvlib.plot.whitening import METHOD_NAMES
from mvlib.stats.whitening import METHODS

BEST_AT = {
    "zca": "staying close to x",
    "zca-cor": "the same, free of units",
    "pca": "packing x into the first z",
    "pca-cor": "the same, free of units",
}


def scene(view: View) -> None:
    view.toggle(chosen.SHRINK)
    data, model = view.data, chosen.model(view)
    shrunk, (*found, backwards) = model is not data.model, _whitenings(data, model)
    view.layout(across=1, tall=0.8)
    view.chart(plot.whitening_methods(found, [chosen.whitened_covariance(data, one) for one in found]), dense=True)
    view.lead(
        "All five give cov(z) {}. They differ by a rotation, and so in what each z means.",
        "close to I" if shrunk else "= I",
    )
    if shrunk:
        view.say(
            "Σ is shrunk{}, so cov(z) is not exactly I.",
            "" if view[chosen.SHRINK] else " because there are too few rows to invert it",
            tone="warn",
        )
    view.formula(
        "Whitening",
        maths("z = W (x − x̄), &ensp;W Σ W^T = I"),
        key="x is a row, x̄ the mean, Σ the covariance matrix and I the identity. PCA uses the principal components; "
        "ZCA, or zero-phase components, rotates them back; “cor” standardises first.",
    )
    view.side.append(
        table(
            ["Method", "is best at"],
            [*((METHOD_NAMES[m], BEST_AT[m]) for m in METHODS[:4]), ("Cholesky", "what is new in each column")],
        )
    )
    view.invite("compare the bottom row: ZCA-cor keeps each z close to its own column, while PCA mixes them.")

    criteria = pd.concat([whitening.criteria() for whitening in (*found, backwards)], axis=1)
    rows = [
        [
            name,
            *(html('<b class="full">{}</b>', _score(v)) if v >= line.max() * (1 - 1e-9) else _score(v) for v in line),
        ]
        for name, line in criteria.iterrows()
    ]
    own = [whitening.cross_corr[:, whitening.factor.basis].diagonal() for whitening in (*found, backwards)]
    own[-1] = own[-1][::-1]
    for i, j in enumerate(model.factor.basis[:4]):
        rows.append([f"cor(z{i + 1}, {data.names[j]})", *(_score(column[i]) for column in own)])
    view.below.append(table(["Criterion (the best is bold)", *METHOD_NAMES.values(), "Cholesky of Σ⁻¹"], rows))


@memo
def _whitenings(data: Dataset, model: mv.Gaussian) -> list[mv.Whitening]:
    """The five, and Kessy, Lewin & Strimmer's Cholesky of Σ⁻¹, which is ours with the columns in reverse."""
    return [*map(model.whitening, METHODS), model.marginal(model.names[::-1]).whitening("cholesky")]


def _score(value: float) -> str:
    return fixed(value, 4) if abs(value) < 100 else number(value, 5)


TAB = Tab("methods", "Five methods", scene, downloads=chosen.DOWNLOADS)
