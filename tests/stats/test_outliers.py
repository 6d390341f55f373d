import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import mvlib as mv
from mvlib.stats.normality import check_bulk, qq_envelope
from mvlib.stats.outliers.diagonal import diagonal_false_alarms
from mvlib.stats.outliers.limits import Beta


def flagged(result):
    return list(result.flags.index[result.flags.fillna(False)])


@pytest.mark.parametrize(("n", "p", "alpha"), [(20, 5, 0.05), (1000, 2, 1e-4), (7, 5, 0.01)])
def test_limits_match_scipy(n, p, alpha):
    assert mv.t2_limit(p, alpha=alpha) == pytest.approx(stats.chi2.isf(alpha, p))
    assert mv.t2_limit(p, n=n, alpha=alpha) == pytest.approx(
        (n - 1) ** 2 / n * stats.beta.isf(alpha, p / 2, (n - p - 1) / 2)
    )
    new = p * (n + 1) * (n - 1) / (n * (n - p)) * stats.f.isf(alpha, p, n - p)
    assert mv.t2_limit(p, n=n, alpha=alpha, new=True) == pytest.approx(new)


def test_the_limit_is_the_square_of_jmps():
    assert mv.t2_limit(12, n=50, alpha=0.05) ** 0.5 == pytest.approx(4.36283881449635, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "t2"),
    [
        *(
            (f"{name}.csv", 15.757)
            for name in ("clean", "b_constant_column", "b_collinear_columns", "b_scales", "b_offset", "b_id_column")
        ),
        ("b_missing_cells.csv", 12.973),
        ("b_stray_text.csv", 15.196),
        ("b_inf.csv", 15.548),
    ],
)
def test_row_17_keeps_its_number_and_is_the_only_one_flagged(sample, name, t2):
    result = mv.outliers(sample(name))
    assert flagged(result) == [17]
    assert result.t2[17] == pytest.approx(t2, abs=1e-3)


def test_a_row_with_a_missing_cell_gets_no_verdict(sample):
    result = mv.outliers(sample("b_missing_cells.csv"))
    assert list(result.flags.index[result.flags.isna()]) == [2, 5, 9, 12, 21, 26]
    assert result.to_frame().loc[2].isna().all()
    assert result.contributions().loc[2].isna().all()


def test_too_few_rows_are_refused(sample):
    with pytest.raises(mv.DataError, match="15 columns need at least 17 rows"):
        mv.outliers(sample("b_more_columns_than_rows.csv"))


def test_new_rows_are_judged_by_the_f_limit(sample):
    result = mv.outliers(sample("b_new_rows.csv").iloc[:, ::-1], reference=mv.fit(sample("clean.csv")))
    assert flagged(result) == [4]
    assert_allclose([result.limit, result.t2[4]], [19.086, 37.142], atol=1e-3)
    assert_allclose(result.p_values, stats.f.sf(result.t2 * 30 * 26 / (4 * 31 * 29), 4, 26))


def test_known_parameters_use_chi_squared():
    result = mv.outliers([[3, 0], [0, 4]], reference=mv.Gaussian(0, np.eye(2)))
    assert_allclose(result.p_values, stats.chi2.sf([9, 16], 2))


def test_masking_fools_only_the_classical_fit(sample):
    data, cluster = sample("b_masked_outliers.csv"), set(range(41, 51))
    assert not cluster & set(flagged(mv.outliers(data)))
    assert cluster <= set(flagged(mv.outliers(data, robust=True)))


@pytest.mark.parametrize("robust", [False, True])
def test_flags_limits_and_p_values_agree(cloud, robust):
    result = mv.outliers(
        np.vstack([cloud] * 3) + np.random.default_rng(0).standard_t(3, (3 * len(cloud), cloud.shape[1])),
        alpha=0.1,
        robust=robust,
    )
    assert result.flags.tolist() == (result.t2 > result.limits).tolist() == (result.p_values < 0.1).tolist()


def test_leave_one_out_equals_refitting(cloud):
    refitted = [mv.fit(np.delete(cloud, i, axis=0)).squared_distance(cloud[i]) for i in range(5)]
    assert_allclose(mv.outliers(cloud).leave_one_out[:5], refitted)


def test_rows_left_out_are_judged_as_new(sample):
    data = sample("clean.csv")
    result, new = mv.outliers(data, leave_out=[17]), mv.outliers(data.loc[[17]], reference=mv.fit(data.drop(17)))
    assert_allclose([result.t2[17], result.limits[17]], [new.t2[17], new.limit])
    assert_allclose(result.t2.drop(17), mv.outliers(data.drop(17)).t2)


def test_groups_are_judged_apart_and_small_ones_are_named(iris):
    groups = mv.example("iris").data["species"].mask(lambda s: s.index <= 3, "tiny").mask(lambda s: s.index == 4)
    result = mv.outliers(iris, groups=groups)
    pd.testing.assert_frame_equal(result.to_frame().loc[51:100], mv.outliers(iris.loc[51:100]).to_frame())
    assert result.flags.loc[1:4].isna().all()
    assert "No verdict for group tiny" in repr(result)
    assert "without a group: 4" in repr(result)


@pytest.mark.parametrize("shift", [0, 4])
def test_false_discovery_rate_matches_scipy(shift):
    x = np.random.default_rng(0).standard_normal((2000, 3))
    x[:40] += shift * np.random.default_rng(1).standard_normal((40, 3))
    result = mv.outliers(x, alpha=0.05, fdr=True)
    assert result.flags.tolist() == (stats.false_discovery_control(result.p_values) <= 0.05).tolist()


def test_contributions_add_up_and_ignore_units(sample):
    result = mv.outliers(sample("clean.csv"))
    assert_allclose(result.contributions().sum(axis=1), result.t2)
    assert_allclose(mv.outliers(sample("b_scales.csv")).contributions(), result.contributions(), atol=1e-9)
    assert mv.outliers(sample("b_collinear_columns.csv")).contributions().shape == (30, 6)


def test_the_expected_value_is_the_regression_on_the_other_columns(sample):
    data = sample("clean.csv")
    others = np.column_stack([np.ones(30), data.drop(columns="mass_g")])
    coef, rss, *_ = np.linalg.lstsq(others, data["mass_g"])
    told = mv.outliers(data).explain(17).loc["mass_g"]
    assert_allclose([told["expected"], told["sd"]], [others[16] @ coef, np.sqrt(rss[0] / 29)])


def test_mardia_matches_the_published_values_for_iris(iris):
    assert_allclose([mv.mardia(iris).skewness, mv.mardia(iris).kurtosis], [2.6972203511, 23.7396578615])


@pytest.mark.parametrize("shape", [(30, 8), (300, 4)])
def test_mardia_skewness_matches_its_definition(shape):
    x = np.random.default_rng(0).exponential(size=shape)
    d = x - x.mean(axis=0)
    assert mv.mardia(x).skewness == pytest.approx(((d @ np.linalg.inv(np.cov(x.T, ddof=0)) @ d.T) ** 3).mean())


def test_mardia_tells_gaussian_from_skewed_and_heavy():
    rng = np.random.default_rng(0)
    assert np.mean([bool(mv.mardia(rng.standard_normal((100, 3))).faults) for _ in range(200)]) < 0.06
    assert "heavy-tailed" in mv.mardia(rng.standard_t(4, (1000, 3))).faults
    frame = pd.DataFrame({"income": rng.lognormal(size=300), "height": rng.normal(170, 8, 300)})
    assert "skewed" in mv.mardia(frame).faults
    assert check_bulk(mv.outliers(frame).scores).helped_by_log == ["income"]


def test_the_envelope_holds_about_95_percent_of_gaussian_maxima():
    rng = np.random.default_rng(0)
    _, low, high = qq_envelope(np.array([60.0]), 60, Beta(3, 60))
    largest = np.array([mv.outliers(rng.standard_normal((60, 3))).t2.max() for _ in range(400)])
    assert 0.92 < np.mean((low < largest) & (largest < high)) < 0.995


def test_simulated_false_alarms_match_the_exact_rates():
    rates = mv.simulate(20, 5, 4000).rates(0.05)
    assert_allclose([*rates["χ²"], rates["Beta"][0], rates["F"][1]], [0.012, 0.204, 0.05, 0.05], atol=0.006)


@pytest.mark.parametrize("p", [1, 2, 10, 500])
@pytest.mark.parametrize("alpha", [1e-4, 0.01, 0.2])
def test_the_diagonal_rule_has_its_exact_rate_at_both_extremes(p, alpha):
    assert diagonal_false_alarms(np.eye(p), alpha) == pytest.approx(alpha, rel=1e-4)
    assert diagonal_false_alarms(np.ones((p, p)), alpha) == pytest.approx(
        stats.chi2.sf(stats.chi2.isf(alpha, p) / p, 1), rel=1e-3
    )


def test_the_diagonal_rule_matches_direct_integration():
    limit = stats.chi2.isf(0.01, 10)
    exact = stats.chi2(9).expect(lambda rest: stats.chi2.sf((limit - 0.2 * rest) / 8.2, 1))
    assert diagonal_false_alarms(np.full((10, 10), 0.8) + 0.2 * np.eye(10)) == pytest.approx(exact, rel=1e-5)


def test_a_row_that_breaks_an_exact_relation_is_flagged_for_it(sample):
    data = sample("b_offset.csv").assign(gap=lambda f: f["mass_g"] - f["length_mm"])
    assert mv.outliers(data, reference=mv.fit(data)).flags.notna().all()
    data.loc[5, "gap"] += 50
    for result in (mv.outliers(data, leave_out=5), mv.outliers(data, reference=mv.fit(data.drop(5)))):
        assert list(result.t2.index[np.isinf(result.t2)]) == [5]
        assert result.flags[5]
        assert result.causes().loc[5, ["column", "low"]].tolist() == ["gap", pytest.approx(data.loc[5, "gap"] - 50)]
