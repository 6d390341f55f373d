"""Limits, ellipses and points lie where NumPy and SciPy put them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import mvlib as mv
from mvlib import plot
from mvlib.plot import style


@pytest.fixture
def x():
    return mv.Recipe(n=60, rho=-0.6, outlier_share=0.05).draw()[0]


def traces(chart, mode, colour=None):
    found = [trace for trace in chart.traces if trace["mode"] == mode]
    found = [t for t in found if colour in (None, t.get("line", t.get("marker", {})).get("color"))]
    return [np.column_stack([trace["x"], trace["y"]]) for trace in found]


def d2(points, x, cov=None):
    d = points - x.mean(axis=0)
    return np.einsum("ij,jk,ik->i", d, np.linalg.inv(np.cov(x.T) if cov is None else cov), d)


def test_ellipses_lie_at_their_quantiles_and_the_axes_are_eigenvectors(x):
    inner, outer, axes = traces(plot.ellipses(x, mv.fit(x)), "lines")
    assert_allclose(d2(inner, x), stats.chi2.ppf(0.5, 2))
    assert_allclose(d2(outer, x), stats.chi2.ppf(0.95, 2))
    long = axes[1] - axes[0]
    assert_allclose(np.cov(x.T) @ long, np.linalg.eigvalsh(np.cov(x.T))[1] * long)
    mean, prediction, _ = traces(plot.ellipses(x, mv.fit(x), levels=[0.9], kinds=["mean", "prediction"]), "lines")
    assert_allclose(d2(mean, x), 2 * 59 / (60 * 58) * stats.f.ppf(0.9, 2, 58))
    assert_allclose(d2(prediction, x), 61 * d2(mean, x))


def test_contours_lie_at_the_limit_and_mark_the_rows_between_them(x):
    chart, diagonal = plot.contours(x, mv.fit(x), 4), np.diag(x.var(axis=0, ddof=1))
    assert_allclose(d2(traces(chart, "lines", style.FULL)[1], x), 4)
    assert_allclose(d2(traces(chart, "lines", style.DIAGONAL)[1], x, diagonal), 4)
    assert_allclose(traces(chart, "markers", style.FULL)[0], x[(d2(x, x) > 4) & (d2(x, x, diagonal) <= 4)])


def test_each_of_the_three_contours_goes_through_the_point(x):
    point = np.array([[2.0, 1.0]])
    curves = traces(plot.three_steps(x, mv.fit(x), point[0]), "lines")
    for curve, cov in zip(curves[:3], (np.eye(2), np.diag(x.var(axis=0, ddof=1)), np.cov(x.T)), strict=True):
        assert_allclose(d2(curve, x, cov), d2(point, x, cov)[0])


def test_whitened_points_are_white_and_the_circle_holds_95_percent(x):
    chart = plot.whitened(x, mv.fit(x).whitening())
    assert_allclose(np.cov(traces(chart, "markers")[0].T), np.eye(2), atol=1e-12)
    assert_allclose((traces(chart, "lines")[-1] ** 2).sum(axis=1), stats.chi2.ppf(0.95, 2))


def test_the_t2_chart_has_the_beta_limit_and_crosses_the_rows_above_it(x):
    chart, limit = plot.t2_chart(mv.outliers(x, alpha=0.05)), 59**2 / 60 * stats.beta.isf(0.05, 1, 28.5)
    assert_allclose(traces(chart, "markers")[0][:, 1], d2(x, x))
    assert_allclose(traces(chart, "lines")[0][:, 1], limit)
    assert traces(chart, "markers", style.FLAGGED)[0][:, 0].tolist() == np.flatnonzero(d2(x, x) > limit).tolist()


def test_new_and_left_out_rows_are_charted_against_the_f_limit(x):
    limit = 2 * 60 * 58 / (59 * 57) * stats.f.isf(0.01, 2, 57)
    for chart in (
        plot.t2_chart(mv.outliers(x, reference=mv.fit(x[1:]))),
        plot.t2_chart(mv.outliers(x), leave_one_out=True),
    ):
        assert_allclose(traces(chart, "lines")[0][:, 1], limit)
        assert traces(chart, "markers")[0][0, 1] == pytest.approx(d2(x[:1], x[1:])[0])


def test_the_distance_plot_has_each_limit_on_its_own_axis(x):
    classical, robust = mv.outliers(x), mv.outliers(x, robust=True)
    chart = plot.distance_distance(classical, robust)
    assert_allclose(traces(chart, "markers")[0] ** 2, np.column_stack([d2(x, x), robust.t2]))
    assert_allclose(traces(chart, "lines", style.FULL)[0][:, 0] ** 2, classical.limit)
    assert_allclose(traces(chart, "lines", style.ROBUST)[0][:, 1] ** 2, robust.limit)


def test_the_box_of_a_joint_region_is_the_two_t_intervals(x):
    line = stats.linregress(*x.T)
    box = traces(plot.joint_region(mv.ols(*x.T), 0, 1), "lines", style.DIAGONAL)[0]
    margins = stats.t.isf(0.025, 58) * np.array([line.intercept_stderr, line.stderr])
    assert_allclose(
        [np.nanmin(box, axis=0), np.nanmax(box, axis=0)],
        np.array([line.intercept, line.slope]) + np.outer([-1, 1], margins),
    )


def test_each_group_has_its_own_ellipse(x):
    groups = np.arange(60) % 2
    curves = traces(plot.group_ellipses(x, groups, *mv.fit_groups(x, groups)), "lines")
    for k in (0, 1):
        assert_allclose(d2(curves[k], x[groups == k]), stats.chi2.ppf(0.95, 2))


def test_a_gross_value_goes_at_the_top_of_a_log_axis_and_does_not_squash_the_others(x):
    x[3, 0], x[4, 1] = 500, np.nan
    result = mv.screen(x)
    chart = plot.t2_chart(result)
    (line,), axis = traces(chart, "lines"), chart.layout["yaxis"]
    assert_allclose(10 ** line[:, 1], result.limit)
    (gross,) = 10 ** traces(chart, "markers", style.FLAGGED)[0][:, 1]
    assert np.sort(result.t2)[-2] * 5 < gross < 10 ** axis["range"][1] < result.t2[3] / 1000
    assert "off the scale" in chart.note
    assert_allclose(10 ** np.array(axis["tickvals"]), [float(text.replace(",", "")) for text in axis["ticktext"]])


def test_the_cell_map_marks_high_low_and_missing_cells():
    x = mv.Recipe(n=200, p=4).draw()[0]
    x[7, 0], x[7, 2], x[9, 3] = 40, np.nan, -15
    assert plot.cell_map(mv.screen(x)).traces[0]["text"][:2] == [["▲", "", "?", ""], ["", "", "", "▼"]]
