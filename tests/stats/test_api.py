"""What holds for every public name."""

import dataclasses
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import mvlib as mv

FUNCTIONS = [f for module in (mv, mv.plot) for name in module.__all__ if inspect.isfunction(f := getattr(module, name))]
RESULTS = {
    "fit": mv.fit,
    "fit_shrunk": mv.fit_shrunk,
    "fit_mcd": mv.fit_mcd,
    "outliers": mv.outliers,
    "screen": mv.screen,
    "screen model": lambda data: mv.screen(data).model,
    "correlations": mv.correlations,
    "spearman": lambda data: mv.correlations(data, method="spearman", groups=np.arange(150) // 50),
    "partial": lambda data: mv.correlations(data, method="partial"),
    "pca": mv.pca,
    "mardia": mv.mardia,
    "ols": lambda data: mv.ols(data, np.arange(150.0)),
    "cca": lambda data: mv.cca(data, np.arange(150.0)),
    "discriminant": lambda data: mv.discriminant(data, np.arange(150) // 50),
    "correspondence": mv.correspondence,
    "cross_coefficients": mv.cross_coefficients,
    "whitening": lambda data: mv.fit(data).whitening(),
    "recode": lambda data: mv.recode(np.arange(150.0), np.arange(150.0) % 7),
    "refit": lambda data: mv.refit(n=10, sigma=1),
    "simulate": lambda data: mv.simulate(20, 3, 50),
}


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_a_docstring_gives_every_parameter_the_result_and_an_example(function):
    text = inspect.getdoc(function)
    assert all(part in text for part in ("Parameters:", "Returns:", ">>> "))
    assert [name for name in inspect.signature(function).parameters if name not in text] == []


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_a_table_stands_for_its_variables_and_a_result_prints_briefly(make, iris):
    result = make(mv.example("iris"))
    assert repr(result) == repr(make(iris)) == repr(pickle.loads(pickle.dumps(result)))
    assert len(repr(result)) < 3000
    assert type(result) is getattr(mv, type(result).__name__)


def test_a_table_is_taken_by_models_figures_and_exports(iris):
    table, model = mv.example("iris"), mv.fit(iris)
    assert_allclose(model.distance(table), model.distance(iris))
    assert_allclose(model.whitening().whiten(table), model.whitening().whiten(iris))
    assert_allclose(mv.outliers(table, reference=model.marginal([1, 0])).t2, mv.outliers(iris.iloc[:, :2]).t2)
    assert mv.log_columns(table, ["petal_width"]).equals(mv.log_columns(iris, ["petal_width"]))
    assert mv.to_csv(table) == mv.to_csv(table.data)
    assert repr(mv.plot.ellipses(table, model.marginal([0, 1]))) == repr(mv.plot.ellipses(iris, model.marginal([0, 1])))


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_arrays_in_give_arrays_out_that_cannot_change_the_result(make, iris):
    result = make(iris.to_numpy())
    before = repr(result)
    for name in (name for name in dir(result) if not name.startswith("_")):
        value = getattr(result, name)
        assert not isinstance(value, pd.Series | pd.DataFrame), name
        if isinstance(value, np.ndarray) and value.flags.writeable:
            kept = value.copy()
            value[...] = 0
            assert_allclose(getattr(result, name), kept, err_msg=name)
    assert repr(result) == before
    with pytest.raises((AttributeError, dataclasses.FrozenInstanceError)):
        result.n = 1


@pytest.mark.parametrize("n", [50, 60_000])
@pytest.mark.parametrize("container", [np.array, pd.DataFrame])
def test_editing_the_data_afterwards_changes_no_result(container, n):
    data = container(np.random.default_rng(0).standard_normal((n, 3)))
    result, canonical = mv.outliers(data), mv.cca(data, np.arange(n))
    scores = np.array(canonical.x_scores)
    getattr(data, "iloc", data)[4, 1] = 99
    assert_allclose(np.sum(result.contributions(), axis=1), result.t2)
    assert_allclose(canonical.x_scores, scores)


@pytest.mark.parametrize(
    "make", [mv.fit_shrunk, lambda old: mv.fit(old).diagonal(), lambda old: mv.fit_shrunk(old).marginal(range(20))]
)
def test_a_shrunk_or_diagonal_fit_is_refused_as_a_reference_even_once_saved(make):
    old, new = np.random.default_rng(0).standard_normal((2, 30, 20))
    for model in (make(old), mv.load_baseline(mv.save_baseline(make(old)))):
        with pytest.raises(mv.DataError, match="shrunk or diagonal"):
            mv.outliers(new, reference=model)


def test_another_level_keeps_the_false_discovery_rate():
    x = np.random.default_rng(0).standard_normal((2000, 3))
    result = mv.outliers(x, fdr=True)
    assert result.at(0.05).sentence() == mv.outliers(x, alpha=0.05, fdr=True).sentence()
    assert result.at(0.05, fdr=False).sentence() == mv.outliers(x, alpha=0.05).sentence()


def test_a_verdict_carries_its_null_distribution(iris):
    null = mv.outliers(iris).null
    assert null.p_value(10) == pytest.approx(stats.beta.sf(10 * 150 / 149**2, 2, 72.5))
    assert null.p_value(null.limit(0.003)) == pytest.approx(0.003)
    assert mv.outliers(iris, reference=mv.Gaussian(0, np.eye(4))).null.name == "χ²"


def test_masked_cells_are_missing(cloud):
    cloud[3, 1] = -999
    assert_allclose(mv.fit(np.ma.masked_equal(cloud, -999)).cov, np.cov(np.delete(cloud, 3, axis=0).T))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: mv.Recipe(outlier_kind="clustered"), "choose from scattered, cluster and against"),
        (lambda: mv.Recipe(structure="AR1"), "choose from equal, ar1"),
        (lambda: mv.outliers(np.eye(9)[:, :2], support=7), "from 0.5 to 1"),
        (lambda: mv.refit(n=2, sigma=1), "at least 3 rows"),
        (lambda: mv.refit(n=9, sigma=0), "sigma above 0"),
        (lambda: mv.simulate(9, 2, 0), "1 or more"),
    ],
)
def test_a_bad_option_is_refused(make, message):
    with pytest.raises(mv.DataError, match=message):
        make()


def test_a_note_carries_its_rows(sample):
    note = mv.fit(sample("b_missing_cells.csv")).notes[0]
    assert (note.kind, list(note.rows)) == ("incomplete rows", [2, 5, 9, 12, 21, 26])
