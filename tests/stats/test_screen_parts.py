"""The steps of a screen, each against an independent answer."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mvlib.stats import Rows, summaries
from mvlib.stats._core import missing
from mvlib.stats.covariance.student import fit_student
from mvlib.stats.outliers.screening.straighten import fit_straightening
from mvlib.stats.outliers.screening.tail import FittedTail, fit_tail

COV = np.array([[1, 0.7, 0.3], [0.7, 1, -0.2], [0.3, -0.2, 1]])


def test_em_recovers_a_multivariate_t_with_blanks():
    x = stats.multivariate_t([0.3, 0, -0.2], COV, df=4).rvs(20_000, random_state=0)
    x[:, 1:][np.random.default_rng(0).random((20_000, 2)) < 0.25] = np.nan
    fit = fit_student(x, np.zeros(3))[0]
    assert_allclose(fit.location, [0.3, 0, -0.2], atol=0.03)
    assert_allclose(np.linalg.inv(fit.precision), COV, atol=0.04)


def test_the_distance_over_observed_cells_is_that_of_the_marginal():
    d = np.array([[1, np.nan, 2], [np.nan, np.nan, -1], [1, 2, 3]])
    d2 = missing.fill_and_measure(np.nan_to_num(d), list(missing.batches(np.isnan(d))), np.linalg.inv(COV))
    for row, got in zip(d, d2, strict=True):
        seen = ~np.isnan(row)
        assert got == pytest.approx(row[seen] @ np.linalg.solve(COV[np.ix_(seen, seen)], row[seen]))


def test_a_sweep_gives_the_marginal_precision_and_the_conditional_variance():
    matrices = np.linalg.inv(COV)[None].copy()
    missing.sweep(matrices, np.array([0]), np.array([2]))
    assert_allclose(matrices[0, :2, :2], np.linalg.inv(COV[:2, :2]))
    assert -matrices[0, 2, 2] == pytest.approx(1 - COV[2, :2] @ np.linalg.solve(COV[:2, :2], COV[2, :2]))


def test_a_fitted_row_is_measured_almost_as_if_it_were_refitted_without_it():
    x = stats.multivariate_normal(cov=COV).rvs(40, random_state=0)
    got = fit_student(x, np.zeros(3))[0].distances(x, np.ones(40, bool))[0]
    refits = [
        fit_student(np.delete(x, i, axis=0), np.zeros(3))[0].distances(x[[i]], np.zeros(1, bool))[0][0]
        for i in range(40)
    ]
    assert_allclose(got, refits, rtol=0.12)


@pytest.mark.parametrize("sign", [1, -1])
def test_straightening_undoes_a_shifted_log_normal_and_can_be_reversed(sign):
    z = stats.norm.ppf((np.arange(4001) + 0.5) / 4001)
    x = (100 + sign * 3 * np.exp(0.9 * z))[:, None]
    shape = fit_straightening(x, np.zeros(1, bool))
    assert_allclose(shape.forward(x)[np.abs(z) < 2.3, 0], sign * z[np.abs(z) < 2.3], atol=0.01)
    assert_allclose(shape.inverse(shape.forward(10 * x)), 10 * x)


@pytest.mark.parametrize("nu", [3, 6, 12])
def test_the_tail_of_an_f_distribution_is_recovered(nu):
    d2 = 7 * stats.f(5, nu).ppf((np.arange(5000) + 0.5) / 5000)
    tail, scale = fit_tail(d2, np.full(5000, 5), 5, 5)
    assert (tail.nu, scale) == pytest.approx((nu, 7 / 5), rel=0.02)


def test_a_score_keeps_its_p_value_on_another_scale():
    target, f = FittedTail(8, 5), np.array([0.1, 1, 4, 12])
    assert_allclose(target.p_value(target.from_f(f, 3, 40)), stats.f.sf(f, 3, 40), rtol=0.01)
    assert FittedTail(4, 1e7).limit(0.01) == pytest.approx(stats.chi2.isf(0.01, 4), rel=1e-5)


def test_the_most_related_pair_is_neither_a_copy_nor_a_yes_no_column():
    a, b, c = np.random.default_rng(0).standard_normal((3, 300))
    assert summaries.most_related_pair(Rows(np.column_stack([a, 2 * a, a > 0, b, b + 0.5 * c]))) == (3, 4)


def test_the_variance_explained_is_the_effect_size_of_kruskal_wallis():
    groups, x = np.arange(300) % 3, np.random.default_rng(0).standard_normal(300) + np.arange(300) % 3
    h = stats.kruskal(*(x[groups == k] for k in range(3))).statistic
    assert summaries.variance_explained(Rows.of(x), pd.Series(groups)) == pytest.approx((h - 2) / 297)
