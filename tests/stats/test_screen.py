import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.datasets import load_breast_cancer

import mvlib as mv


def normal(rng, n, p):
    return (rng.standard_normal((n, p)) + rng.standard_normal((n, 1))) / np.sqrt(2)


def messy(n, seed=0):
    """Skewed both ways, rounded, Likert, yes/no, mostly zero and collinear, with blanks."""
    rng = np.random.default_rng(seed)
    z = normal(rng, n, 8)
    columns = [
        np.exp(z[:, 0]),
        -np.exp(0.6 * z[:, 1]),
        (10 * z[:, 2]).round(),
        z[:, 3].round().clip(-2, 2),
        z[:, 4] > 0,
    ]
    x = np.column_stack([*columns, np.where(z[:, 5] > 1, np.exp(z[:, 6]), 0), z[:, 7], 2 * z[:, 7]])
    return np.where(rng.random(x.shape) < 0.05, np.nan, x)


CLEAN = {
    "gaussian": normal,
    "log-normal": lambda rng, n, p: np.exp(0.8 * normal(rng, n, p)),
    "t4": lambda rng, n, p: normal(rng, n, p) / np.sqrt(rng.chisquare(4, (n, 1)) / 4),
    "blanks": lambda rng, n, p: np.where(rng.random((n, p)) < 0.1, np.nan, normal(rng, n, p)),
}


@pytest.mark.parametrize("draw", CLEAN.values(), ids=CLEAN)
@pytest.mark.parametrize(("n", "p"), [(100, 5), (500, 10), (20_000, 4)])
def test_clean_rows_are_flagged_at_about_alpha_and_form_no_group(draw, n, p):
    rng = np.random.default_rng(n)
    results = [mv.screen(draw(rng, n, p)) for _ in range(20_000 // n)]
    assert 0.5 < np.mean([result.flags.mean() for result in results]) / 0.01 < 1.7
    assert np.mean([result.apart.any() for result in results]) <= 0.04


@pytest.mark.parametrize("draw", CLEAN.values(), ids=CLEAN)
def test_new_rows_are_flagged_at_about_alpha(draw):
    rng = np.random.default_rng(0)
    rates = [
        mv.screen(draw(rng, 1000, 5), reference=mv.screen(draw(rng, 500, 5)).model).flags.mean() for _ in range(20)
    ]
    assert 0.5 < np.mean(rates) / 0.01 < 1.7


def test_on_gaussian_data_the_score_and_limit_are_the_textbook_ones():
    x = normal(np.random.default_rng(0), 4000, 4)
    result = mv.screen(x)
    assert_allclose(result.t2, mv.outliers(x).t2, rtol=0.12, atol=0.1)
    assert result.limit == pytest.approx(stats.chi2.isf(0.01, 4), rel=0.12)


@pytest.mark.parametrize(
    "x",
    [messy(60), messy(700), messy(12_000), messy(12_000).round(0), normal(np.random.default_rng(0), 20, 60)],
    ids=np.shape,
)
def test_the_result_ignores_units_offsets_and_the_order_of_rows_and_columns(x):
    rng, (n, p) = np.random.default_rng(1), x.shape
    rows, columns = rng.permutation(n), rng.permutation(p)
    moved = (x + rng.normal(0, 50, p)) * np.geomspace(1e-8, 1e8, p)
    result, other = mv.screen(x), mv.screen(moved[rows][:, columns])
    assert_allclose(other.t2, result.t2[rows], rtol=1e-6)
    assert other.flags.tolist() == result.flags[rows].tolist()
    assert_array_equal(other.apart, result.apart[rows])
    assert_array_equal(mv.screen(x).t2, result.t2)


@pytest.mark.parametrize("share", [0.2, 0.35])
@pytest.mark.parametrize(("n", "shift"), [(40, [8, 8, 8]), (200, [9, 0, 0]), (8000, [7, -7, 0])])
def test_a_distant_cluster_is_set_apart_with_its_columns(share, n, shift):
    frame = pd.DataFrame(np.random.default_rng(n).standard_normal((n, 3)), columns=["a", "b", "c"])
    frame.iloc[: int(share * n)] += shift
    result = mv.screen(frame)
    assert result.apart.tolist() == (frame.index < int(share * n)).tolist()
    assert set(result.model.sets_apart(1)) == set(frame.columns[np.flatnonzero(shift)])
    assert f"{int(share * n):,} rows form a separate group" in repr(result)
    assert result.flags.mean() < 0.06


@pytest.mark.parametrize("share", [0.05, 0.1, 0.2, 0.3])
def test_scattered_outliers_are_flagged_and_not_taken_for_a_heavy_tail(share):
    x, planted = mv.Recipe(n=300, outlier_share=share).draw()
    result = mv.screen(x)
    assert result.flags[planted].all()
    assert not result.apart.any()


def test_a_decimal_slip_is_flagged_with_a_prediction_in_its_own_units():
    data = mv.example("nhanes").data.iloc[:, :3]
    true = data.loc[10, "weight_kg"]
    data.loc[10, "weight_kg"] *= 10
    data.loc[10, "age"] = np.nan
    result = mv.screen(data)
    cause, cells = result.causes().loc[10], result.cells().loc[10]
    assert (cause["column"], cause["value"]) == ("weight_kg", 10 * true)
    assert 30 < cause["low"] < true < cause["high"] < 170
    assert (cells["weight_kg"] > 5, abs(cells["height_cm"]) < 3, np.isnan(cells["age"])) == (True, True, True)
    assert result.contributions().loc[10].sum() == pytest.approx(result.t2[10])


def test_a_gross_value_is_caught_in_a_column_that_is_mostly_zero_or_yes_no():
    x = messy(300)
    x[5, 5], x[6, 4] = 2000, 11
    causes = mv.screen(x).causes()
    assert causes.loc[[5, 6], "column"].tolist() == [5, 4]
    assert mv.screen(messy(300)).model.sparse_columns == [4, 5]


def test_a_wide_table_shows_the_row_and_the_cell_that_break_its_pattern():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((60, 4)) @ rng.standard_normal((4, 200)) + 0.2 * rng.standard_normal((60, 200))
    true = x[1, 7]
    x[0] += 0.6 * rng.standard_normal(200)
    x[1, 7] += 30
    result = mv.screen(x)
    assert result.flags[:2].all()
    assert result.flags.sum() <= 3
    assert result.causes().loc[1, "column"] == 7
    assert result.explain(1).loc[7, "expected"] == pytest.approx(true, abs=0.7)


@pytest.mark.parametrize("name", ["scattered_blanks", "mostly_zero_column", "spectra_wide", "third"])
def test_every_row_of_an_awkward_file_gets_a_verdict(faults, name):
    result = mv.screen(mv.read_table(faults / f"{name}.csv"))
    assert result.flags.notna().all()
    assert result.flags.mean() <= 0.05
    assert ("stand out. 175 rows form a separate group" in result.sentence()) == (name == "third")


@pytest.mark.parametrize("judge", [mv.screen, mv.outliers])
def test_too_few_distinct_rows_get_no_all_clear(faults, judge):
    with pytest.raises(mv.DataError, match="too few distinct rows to judge"):
        judge(mv.read_table(faults / "few_distinct_rows.csv"))


@pytest.mark.parametrize("seed", range(150))
def test_any_small_table_gets_a_consistent_verdict_or_too_few_rows(seed):
    rng = np.random.default_rng(seed)
    n, p = int(rng.choice([9, 15, 40, 150])), int(rng.choice([1, 2, 5, 30]))
    kinds = [rng.normal(size=(n, p)), rng.lognormal(0, 3, (n, p)), rng.integers(1, 6, (n, p)), rng.random((n, p)) < 0.3]
    kinds += [(rng.random((n, p)) < 0.15) * rng.exponential(size=(n, p)), np.ones((n, p)), rng.standard_cauchy((n, p))]
    x = np.choose(rng.choice(rng.choice(7, 2), p), kinds).astype(float)
    x[rng.random((n, p)) < rng.choice([0, 0.05, 0.4])] = rng.choice([np.nan, np.inf])
    try:
        result = mv.screen(x)
    except mv.DataError as error:
        assert "too few distinct rows" in str(error)
        return
    judged = np.isfinite(x).any(axis=1)
    assert_array_equal(np.isfinite(result.t2), judged)
    assert result.flags[judged].tolist() == (result.p_values[judged] < 0.01).tolist()
    assert (result.flags & ~result.scores.gross).mean() <= 0.3
    assert_allclose(result.contributions()[judged].sum(axis=1), result.t2[judged])
    assert np.isnan(result.cells()[~np.isfinite(x)]).all()
    assert "nan" not in result.methods()
    saved = mv.load_baseline(mv.save_baseline(result.model))
    assert_allclose(mv.screen(x, reference=saved).t2, mv.screen(x, reference=result.model).t2)


def test_breast_cancer_gives_a_short_list_and_the_textbook_test_says_that_it_does_not_fit():
    data = load_breast_cancer(as_frame=True).data
    assert 3 <= mv.screen(data).flags.sum() <= 20
    assert "not Gaussian" in repr(mv.outliers(data))
    assert "not Gaussian" not in repr(mv.outliers(mv.Recipe().to_frame()))
    assert all(
        part in mv.outliers(data, robust=True).methods() for part in ("Mahalanobis", "MCD", "Mardia", mv.__version__)
    )


def test_groups_are_judged_on_their_own_under_one_limit(iris):
    groups = mv.example("iris").data["species"].mask(lambda s: s.index == 150, "tiny")
    iris.loc[1] = iris.loc[60]
    result = mv.screen(iris, groups=groups)
    assert (result.flags[1], mv.screen(iris).flags[1]) == (True, False)
    assert (result.flags.notna().all(), result.limits.nunique()) == (True, 1)
    assert_allclose(result.p_values.loc[51:100], mv.screen(iris.loc[51:100]).p_values, rtol=0.02)
    assert "row 150 had to be judged against the whole table" in result.notes[0]


def test_rows_left_out_are_judged_as_new_and_columns_can_stay_as_they_are():
    data = mv.example("blood").data.iloc[:, 2:]
    new = mv.screen(data.loc[[49]], reference=mv.screen(data.drop(49)).model)
    assert mv.screen(data, leave_out=[49]).t2[49] == pytest.approx(new.t2[49])
    bent = mv.screen(data).model.straightened
    assert mv.screen(data, as_is=bent[:1]).model.straightened == bent[1:]


def test_a_new_row_that_breaks_a_constant_is_flagged_for_it(iris):
    model = mv.screen(iris.assign(leak=0.0)).model
    assert mv.screen(iris.loc[[5]].assign(leak=0.1), reference=model).causes()["column"].tolist() == ["leak"]


def test_each_kind_of_reference_is_sent_to_its_own_function(iris):
    with pytest.raises(mv.DataError, match="use screen"):
        mv.outliers(iris, reference=mv.screen(iris).model)
    with pytest.raises(mv.DataError, match="use outliers"):
        mv.screen(iris, reference=mv.fit(iris))


@pytest.mark.parametrize(
    "path", [("active",), ("scale",), ("tail", "nu"), ("student", "precision"), ("straightening", "skew")]
)
@pytest.mark.parametrize("value", [None, -1, "x", [], [9, 9], [[1]]])
def test_a_damaged_screen_baseline_is_refused(iris, path, value):
    content = json.loads(mv.save_baseline(mv.screen(iris).model))
    parent = content["clusters"][0]
    (parent[path[0]] if len(path) == 2 else parent)[path[-1]] = value
    with pytest.raises(mv.DataError, match="damaged"):
        mv.load_baseline(json.dumps(content))


def times_1000(x, rows):
    x[rows, 0] = 1000 * np.exp(x[rows, 0] / 2)
    x[~rows, 0] = np.exp(x[~rows, 0] / 2)


def on_both_sides(x, rows):
    x[rows, 0] += np.resize([15, -15], rows.sum())


def in_a_constant_column(x, rows):
    x[:, 0] = np.where(rows, 5000, 5)


@pytest.mark.parametrize("move", [times_1000, on_both_sides, in_a_constant_column])
@pytest.mark.parametrize("share", [0.2, 0.35])
def test_a_distant_cluster_of_another_shape_is_no_all_clear(move, share):
    x, rows = np.random.default_rng(0).standard_normal((500, 5)), np.arange(500) < 500 * share
    move(x, rows)
    result = mv.screen(x)
    reported = result.apart | result.flags.to_numpy(bool)
    assert reported[rows].all()
    assert reported[~rows].mean() < 0.025
    assert not (result.apart & result.scores.gross).any()


def test_zeros_under_a_skewed_column_and_wide_noise_form_no_separate_group():
    rng = np.random.default_rng(0)
    rain = np.where(rng.random((400, 3)) < 0.3, 0, rng.lognormal(0, 1, (400, 3)))
    assert not any(mv.screen(x).apart.any() for x in [rain, *rng.standard_normal((10, 50, 200))])


@pytest.mark.parametrize("shape", [(5, 1), (10, 3), (15, 5), (20, 10), (8, 40)])
def test_a_gross_value_is_flagged_in_a_tiny_table(shape):
    x = np.random.default_rng(0).standard_normal(shape)
    x[0, 0] = 1e9
    assert mv.screen(x).flags[0]


def test_columns_that_span_orders_of_magnitude_raise_few_false_alarms():
    assert mv.screen(np.exp(3 * normal(np.random.default_rng(0), 5000, 5))).flags.mean() < 0.017


def test_a_table_of_yes_and_no_gets_a_verdict():
    result = mv.screen(np.random.default_rng(0).integers(0, 2, (200, 2)))
    assert result.sentence().endswith("0 of 200 rows stand out")


def test_the_words_say_what_was_done(iris):
    rng = np.random.default_rng(0)
    assert "close to the Gaussian one" in repr(mv.screen(normal(rng, 2000, 5)))
    assert "allows for heavy tails" in repr(mv.screen(CLEAN["t4"](rng, 2000, 5)))
    assert "At α = 5%, about 8 would stand out by chance" in repr(mv.screen(iris, alpha=0.05))
    groups = mv.example("iris").data["species"].mask(lambda s: s.index > 147, "tiny")
    assert "judged 3 rows against the whole table" in mv.screen(iris, groups=groups).methods()
    assert "the baseline's distances" in mv.screen(iris, reference=mv.screen(iris).model).methods()
    assert "not used: unknown" in mv.screen(iris.assign(unknown=np.nan)).methods()
