import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import mvlib as mv
from mvlib.data.examples import EXAMPLES
from mvlib.data.generate import parse_matrix


@pytest.mark.parametrize(
    ("structure", "first_row"),
    [("equal", [1, 0.6, 0.6, 0.6]), ("ar1", [1, 0.6, 0.36, 0.216]), ("block", [1, 0.6, 0, 0])],
)
@pytest.mark.parametrize("heavy", [False, True])
def test_samples_have_the_correlation_asked_for(structure, first_row, heavy):
    values = mv.Recipe(n=100_000, p=4, rho=0.6, structure=structure, heavy_tails=heavy).draw()[0]
    assert_allclose(np.corrcoef(values.T)[0], first_row, atol=0.02)
    assert_allclose(values.std(axis=0), [1.5, 1, 1, 1], rtol=0.02)
    assert (stats.kurtosis(values[:, 0]) > 2) == heavy


def test_more_rows_or_columns_keep_the_same_points():
    assert_allclose(mv.Recipe(n=5000, p=6).draw()[0][:50, :2], mv.Recipe(n=50).draw()[0])


@pytest.mark.parametrize("p", [2, 3, 11, 20])
def test_an_impossible_negative_correlation_stops_at_a_valid_one(p):
    assert mv.Recipe(p=p, rho=-0.99).model().rank == p


@pytest.mark.parametrize("kind", ["scattered", "cluster", "against"])
@pytest.mark.parametrize("p", [2, 6])
def test_planted_rows_are_outliers(kind, p):
    recipe = mv.Recipe(p=p, rho=0.8, outlier_share=0.1, outlier_kind=kind)
    values, planted = recipe.draw()
    assert planted.sum() == 50
    assert mv.outliers(values[planted], reference=recipe.model()).flags.all()
    if kind == "against":
        assert (np.abs(values[planted]) < 2.6 * recipe.model().std).all()


@pytest.mark.parametrize("text", ["2 1\n1 3", "[[2, 1], [1, 3]]", "2,1;1,3", " 2\t1\r\n1\t3\n"])
def test_a_matrix_can_be_typed_in_the_usual_ways(text):
    assert parse_matrix(text).tolist() == [[2, 1], [1, 3]]


def test_examples_have_their_published_sizes_and_a_licence():
    sizes = {name: mv.example(name).data[mv.example(name).variables].shape for name in EXAMPLES}
    assert sizes == {
        "nhanes": (400, 3),
        "blood": (500, 7),
        "health": (1000, 23),
        "penguins": (344, 4),
        "iris": (150, 4),
        "stackloss": (21, 4),
        "longley": (16, 7),
        "anes": (7, 7),
        "drift": (200, 4),
    }
    assert all(example.credit and example.licence and example.teaches for example in EXAMPLES.values())
