import numpy as np
import pytest
from numpy.testing import assert_allclose

import mvlib as mv
from covariance_explorer.lessons.covariance.shape import stretched
from covariance_explorer.lessons.dependence import cca, cross_coefficients
from covariance_explorer.lessons.dependence.binned import uncorrelated
from covariance_explorer.shell.typed_matrix import format_matrix, nearby_covariance
from mvlib.data.generate import parse_matrix


def test_a_stretched_model_puts_the_sample_ellipse_on_the_tip():
    truth, z = mv.Gaussian.from_corr(0.5), np.random.default_rng(0).standard_normal((40, 2))
    z -= z.mean(axis=0)
    wanted = stretched(truth, mv.fit(z @ truth.factor.matrix), 0, np.array([4, -3]), 0.95)
    assert_allclose(mv.fit(z @ wanted.factor.matrix).ellipse().axes[0], [4, -3])


@pytest.mark.parametrize("shape", ["normal", "coin", "parabola", "ring"])
def test_only_the_normal_pair_is_independent(shape):
    x = uncorrelated(shape, n=20_000)
    found = mv.recode(*x.T)
    assert_allclose(np.cov(x.T), np.eye(2), atol=0.04)
    assert found.best < 0.05 if shape == "normal" else found.best > 0.8


@pytest.mark.parametrize("text", ["1 3\n3 1", "2 1\n0 2", "1 .9 .9\n.9 1 -.9\n.9 -.9 1"])
def test_the_nearby_matrix_is_valid_and_keeps_the_variances(text):
    typed = parse_matrix(text)
    nearby = mv.Gaussian(0, parse_matrix(format_matrix(nearby_covariance(typed))))
    assert nearby.rank == len(typed)
    assert_allclose(nearby.std**2, typed.diagonal())


def test_whitening_both_sides_leaves_the_canonical_correlations_as_singular_values(cloud):
    result = mv.cca(*np.array_split(cloud, 2, axis=1))
    assert_allclose(np.linalg.svd(cca._stages(result)[1], compute_uv=False), result.correlations)


def test_a_column_with_too_many_categories_is_named(opened):
    visit = opened(tab=cross_coefficients.TAB)
    visit.session.open(
        "towns.csv",
        ("town,side\n" + "".join(f"t{k},{'ab'[k % 2]}\n" for k in range(300))).encode(),
        {"text_only": True},
    )
    assert "town has 300 categories" in visit.render().panels[0]["problem"]
