import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import mvlib as mv
from mvlib import plot
from mvlib.stats import largest


def charts(data, groups):
    """Every figure, as a notebook would make it."""
    model, result, robust = mv.fit(data), mv.outliers(data, alpha=0.05), mv.outliers(data, robust=True)
    a, b, c, d = data.columns
    two, row = model.marginal([a, b]), data.index[5]
    fit, refits, recoding = mv.ols(data[[a, b, c]], data[d]), mv.refit(n=10, sigma=1), mv.recode(data[a], data[b])
    whitenings = [model.whitening("zca"), model.whitening("pca")]
    return {
        "best_scores": (recoding, 0),
        "binned": (data, two, recoding),
        "biplot": (mv.pca(data),),
        "cell_map": (robust,),
        "conditional": (two, 5.0),
        "contours": (data, two, 6.0),
        "contributions": (result, row),
        "correlation_map": (mv.correlations(data, groups=groups),),
        "correlation_pair": (mv.correlations(data, groups=groups), a, b),
        "correspondence_map": (mv.correspondence(pd.crosstab(groups, data[a].round())),),
        "density": (data, two),
        "distance_distance": (result, robust),
        "eigenvalues": (recoding,),
        "ellipses": (data, two),
        "ellipsoid": (data, model.marginal([a, b, c])),
        "false_alarms": (mv.simulate(20, 3, 100), 0.05),
        "group_ellipses": (data, groups, *mv.fit_groups(data[[a, b]], groups)),
        "heat_map": (model.corr,),
        "histogram": (data[a],),
        "joint_region": (fit, a, b),
        "kernel": (recoding, 1),
        "leverage": (fit,),
        "outline": (plot.pair(data, two), two.diagonal().ellipse(), "diagonal"),
        "pair": (data, two),
        "probe": (plot.pair(data, two), 5, 3),
        "qq": (result,),
        "rectangles": (data, two),
        "refit_data": (refits,),
        "refit_estimates": (refits,),
        "scatter_matrix": (data, model),
        "scree": (mv.pca(data),),
        "spectrum": (model, mv.fit_shrunk(data)),
        "standout": (robust, row),
        "strengths": (recoding,),
        "t2_chart": (robust,),
        "three_steps": (data, two, [5, 2]),
        "verdicts": (data, result.t2, model.diagonal().squared_distance(data), (10, 10)),
        "whitened": (data, whitenings[0]),
        "whitening_methods": (whitenings, [w.whiten(data).cov() for w in whitenings]),
        "whitening_steps": (data, two),
    }


@pytest.mark.parametrize("name", ["iris", "penguins"])
def test_every_figure_is_valid_plotly_from_labelled_results(name):
    table = mv.example(name)
    arguments = charts(table.data[table.variables], table.data["species"])
    assert set(arguments) == set(plot.__all__) - {"Chart", "report"}
    for function, given in arguments.items():
        assert getattr(plot, function)(*given).figure().data, function


def test_names_cannot_become_tags_templates_or_formulas(sample):
    data = sample("b_odd_names.csv")
    text = plot.scatter_matrix(data, mv.fit(data)).figure().to_json()
    assert "&#60;b&#62;length" in text
    assert "$" not in text


def test_a_large_table_draws_a_sample_with_its_most_extreme_row_and_says_so():
    x = np.random.default_rng(0).standard_normal((200_000, 2))
    x[123_456] = 9
    chart = plot.ellipses(x, mv.fit(x))
    assert len(chart.traces[0]["x"]) < 2300
    assert 9 in chart.traces[0]["x"]
    assert "of 200,000 rows" in chart.note


def test_largest_agrees_with_a_full_sort():
    scores = np.random.default_rng(0).standard_normal(50_000)
    for gaps in (0, 5000):
        scores[:gaps] = np.nan
        assert largest(scores, 40).tolist() == np.argsort(-scores)[:40].tolist()


def test_the_library_imports_neither_streamlit_nor_plotly():
    code = "import mvlib, sys; sys.exit(bool({'streamlit', 'plotly'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_biplot_matches_groups_to_rows_by_label(iris):
    species = mv.example("iris").data["species"]
    result = mv.pca(iris.sample(frac=1, random_state=0))
    means = sorted(trace["x"].mean() for trace in plot.biplot(result, groups=species).traces[1:4])
    assert means == pytest.approx(sorted(result.scores["PC1"].groupby(species).mean()))
    with pytest.raises(mv.DataError, match="other rows"):
        plot.biplot(result, verdict=mv.screen(iris))
