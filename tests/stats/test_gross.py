"""The promise: whatever a column's shape and the table's size, gross cells are flagged, with the right cause."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mvlib as mv
from mvlib.stats import Rows
from mvlib.stats.gross import fit_fences

LOWEST_ALPHA = 0.0001  # the lowest that the app offers
SHAPES = {
    "normal": lambda rng, n: rng.normal(75, 10, n).round(1),
    "about zero": lambda rng, n: rng.normal(0, 1, n),
    "negative": lambda rng, n: rng.normal(-40, 5, n).round(1),
    "log-normal": lambda rng, n: rng.lognormal(8, 1, n).round(),
    "left tail": lambda rng, n: 100 - rng.gamma(2, 4, n),
    "heavy tails": lambda rng, n: 50 + rng.standard_t(3, n),
    "two clouds": lambda rng, n: rng.normal(20, 1, n) + 15 * (np.arange(n) % 5 < 2),
    "counts": lambda rng, n: rng.poisson(3, n),
    "rating": lambda rng, n: rng.integers(1, 6, n),
    "yes or no": lambda rng, n: np.arange(n) % 3 == 0,
    "rare yes": lambda rng, n: np.arange(n) % 40 == 0,
    "mostly zero": lambda rng, n: (np.arange(n) % 5 == 0) * rng.gamma(2, 8, n),
    "constant": lambda rng, n: np.full(n, 5),
}
NARROW = ["normal", "negative", "left tail", "two clouds", "rating", "constant"]
SIZES = [10, 20, 60, 400, 7000]


def table(rng, n, shape):
    others = (rng.standard_normal((n, 3)) + rng.standard_normal((n, 1))) / np.sqrt(2)
    others[rng.random(others.shape) < 0.03] = np.nan
    return pd.DataFrame(others, columns=list("abc")).assign(x=SHAPES[shape](rng, n).astype(float))


def counts(n):
    return sorted({1, 2, 3, max(n // 20, 1)})


def assert_flagged_for_x(result, rows):
    for level in (result.at(LOWEST_ALPHA), result.at(LOWEST_ALPHA, fdr=True)):
        assert level.flags[rows].all()
    worst = result.take(rows[:5])
    assert (worst.causes()["column"] == "x").all()
    assert worst.reasons().str.contains(r"^x is .*; (?:the others|the baseline|in the baseline)").all()
    assert (result.p_values[rows] < 1e-11).all()
    assert np.isfinite(result.t2[rows]).all()
    assert not result.apart[rows].any()


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("shape", SHAPES)
def test_cells_far_beyond_all_the_others_are_flagged_at_any_level(shape, n):
    rng = np.random.default_rng(n)
    for count in counts(n):
        data = table(rng, n, shape)
        rows = 1 + rng.choice(n - 1, count, replace=False)
        data.loc[rows, "x"] = data["x"].abs().max() * rng.choice([-1, 1]) * rng.uniform(200, 1000, count)
        assert_flagged_for_x(mv.screen(data), rows)


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("shape", NARROW)
@pytest.mark.parametrize("factor", [1000, 0.001])
def test_cells_in_another_unit_are_flagged_and_their_cause_is_said_once(shape, n, factor):
    rng = np.random.default_rng(n)
    for count in [*counts(n), n // 3]:
        data = table(rng, n, shape)
        rows = rng.choice(n, count, replace=False)
        data.loc[rows, "x"] *= factor
        result = mv.screen(data)
        assert_flagged_for_x(result, rows)
        size = "1,000 times" if factor > 1 else "1/1,000 of"
        sentence = f"{count:,} rows have x about {size} the others'. Is it in another unit?"
        assert result.sentence().count(sentence) == (count > 1)


@pytest.mark.parametrize("n", [30, 400])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_gross_cell_is_a_blank_to_the_fit_and_a_saved_baseline_still_catches_its_like(shape, n):
    rng = np.random.default_rng(n)
    blank = table(rng, n, shape)
    rows = np.array([1, 2, 3])
    gross = 500 * blank["x"].abs().max()
    blank.loc[rows, "x"] = np.nan
    spoiled = blank.fillna({"x": gross})
    result = mv.screen(spoiled)
    assert_allclose(result.t2.drop(rows), mv.screen(blank).t2.drop(rows), rtol=1e-6)
    later = mv.load_baseline(mv.save_baseline(result)).judge(spoiled, alpha=LOWEST_ALPHA)
    assert later.flags[rows].all()
    assert (later.causes().loc[rows, "column"] == "x").all()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("n", "p"), [(20, 10), (200, 10), (20, 300)])
def test_sound_columns_seldom_hold_a_gross_value(shape, n, p):
    rng = np.random.default_rng(n)
    tables = [np.column_stack([SHAPES[shape](rng, n) for _ in range(p)]).astype(float) for _ in range(1500 // p)]
    assert np.mean([fit_fences(Rows(x)).outside(x).any(axis=1).mean() for x in tables]) < 0.02


@pytest.mark.parametrize("no, yes", [(0, 1), (1, 2), (2, 1), (1, 0), (-1, 1), (0, 100), (1, 5)])
def test_a_rare_yes_is_no_outlier_however_it_is_coded(no, yes):
    data = table(np.random.default_rng(0), 200, "normal")
    answers = {f"q{k}": np.where(np.arange(200) % (200 // k) == k, yes, no) for k in (1, 2, 3, 10)}
    assert_allclose(mv.screen(data.assign(**answers)).t2, mv.screen(data).t2)


@pytest.mark.parametrize(("constant", "slip"), [(5, 50), (230, 0), (230, 23), (0, 5000), (0.02, 20)])
def test_a_slip_in_a_constant_column_is_gross(constant, slip):
    data = table(np.random.default_rng(0), 40, "normal").assign(x=float(constant))
    data.loc[7, "x"] = slip
    assert_flagged_for_x(mv.screen(data), np.array([7]))


def test_doses_a_hundred_times_apart_and_a_few_purchases_are_not_gross():
    rng = np.random.default_rng(0)
    doses = np.resize([0.01, 1, 100], 300)
    purchases = np.where(np.arange(300) % 15 == 0, rng.uniform(500, 5000, 300), 0)
    assert not mv.screen(table(rng, 300, "normal").assign(dose=doses, spent=purchases)).scores.gross.any()


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("blanks", [0, 0.1])
@pytest.mark.parametrize("seed", range(3))
def test_totals_that_are_twice_their_parts_are_flagged(count, blanks, seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.lognormal(3, 1, (300, 4)).round(2), columns=["food", "rent", "other", "age"])
    data["total"] = data[["food", "rent", "other"]].sum(axis=1)
    data.loc[: count - 1, "total"] *= 2
    data["age"] = data["age"].mask(rng.random(300) < blanks)
    result = mv.screen(data)
    assert result.at(0.001).flags[:count].all()
    assert result.flags.mean() < 0.06
    assert mv.Baseline.of(result).judge(data[:count]).flags.all()


@pytest.mark.parametrize("share", [0.04, 0.07, 0.1])
@pytest.mark.parametrize("shift", [[9, 0, 0], [7, -7, 0]])
def test_a_cluster_too_small_for_a_group_is_flagged(share, shift):
    x = np.random.default_rng(0).standard_normal((300, 3))
    x[: int(300 * share)] += shift
    result = mv.screen(x)
    assert result.flags[: int(300 * share)].all()
    assert not result.apart.any()


@pytest.mark.parametrize(("n", "count"), [(31, 1), (31, 3), (60, 12), (200, 29)])
@pytest.mark.parametrize("code", [0, -1, 999, -999])
def test_a_code_in_many_rows_is_gross_and_is_named(n, count, code):
    data = table(np.random.default_rng(n), n, "normal").assign(x=lambda data: data["x"] + 40)
    data.loc[: count - 1, "x"] = code
    result = mv.screen(data)
    assert_flagged_for_x(result, np.arange(count))
    assert (f"{count} rows have x of {code};".replace("-", "−") in result.sentence()) == (count > 1)


@pytest.mark.parametrize(("factor", "stray"), [(1000, -1), (0.001, 0)])
def test_a_stray_value_does_not_hide_rows_in_another_unit(factor, stray):
    data = table(np.random.default_rng(0), 300, "normal")
    data.loc[:59, "x"] *= factor
    data.loc[150, "x"] = stray
    assert mv.screen(data, alpha=LOWEST_ALPHA).flags[:60].all()


def test_rare_values_are_not_far_but_typing_errors_among_them_are():
    rng = np.random.default_rng(0)
    data = table(rng, 100, "normal").assign(smoker=0.0, bonus=0.0)
    data.loc[10:17, "bonus"] = rng.uniform(400, 650, 8)
    data.loc[20:24, "smoker"] = [1, 1, 1, 9, 11]
    assert mv.screen(data, alpha=0.001).causes()["column"].to_dict() == {23: "smoker", 24: "smoker"}


def test_sound_invoices_are_not_blamed_for_their_rounded_sums():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"net": rng.lognormal(4, 1, 300).round(2), "shipping": rng.choice([0, 4.95, 9.95], 300)})
    data["vat"] = (0.2 * data["net"]).round(2)
    data["total"] = data.sum(axis=1)
    data.loc[[20, 200], "total"] *= 2
    result = mv.screen(data)
    assert result.model.derived_columns == ["vat", "total"]
    assert (result.causes().loc[[20, 200], "column"] == "total").all()
    assert "2 rows have total far from what their other columns predict." in result.summary()


@pytest.mark.parametrize("n", [300, 20_000])
@pytest.mark.parametrize("formula", [np.log, np.square, np.sqrt, lambda x: 1.8 * x + 32])
def test_a_computed_column_stays_out_of_the_fit_and_is_still_checked(n, formula):
    data = table(np.random.default_rng(0), n, "log-normal")
    data["y"] = formula(data["x"]).round(4)
    baseline = mv.load_baseline(mv.save_baseline(mv.screen(data)))
    rows = np.arange(1, 6) * (n // 7)
    data.loc[rows, "y"] += data["y"].quantile(0.75) - data["y"].quantile(0.25)
    for result in (mv.screen(data), mv.screen(data, leave_out=rows), baseline.judge(data)):
        assert result.model.derived_columns == ["y"]
        assert result.flags[rows].all()
        assert result.flags.mean() < 0.02 + 5 / n


def test_columns_that_only_rise_together_both_stay_in_the_fit():
    rng = np.random.default_rng(0)
    data = table(rng, 300, "normal").assign(hour=np.arange(300.0), meter=rng.exponential(10, 300).cumsum())
    assert mv.screen(data).model.derived_columns == []


def test_a_group_that_is_constant_in_a_column_takes_in_no_other_value_of_it():
    data = table(np.random.default_rng(0), 300, "normal")
    data.loc[:59, "x"] = 170
    result = mv.screen(data)
    assert result.apart.tolist() == (data.index < 60).tolist()
    assert result.sentence().endswith("60 rows form a separate group, with x of 170")
    assert mv.Baseline.of(result).judge(data[:3].assign(x=[140, 170, 200])).flags.tolist() == [True, False, True]


def test_a_level_shift_is_found_beside_a_constant_column():
    data = table(np.random.default_rng(0), 300, "constant")
    data.loc[150:, "a"] += 8
    data.loc[7, "x"] = 9999
    assert mv.level_shifts(data)["column"].tolist() == ["a"]


def test_a_code_makes_no_group():
    rng = np.random.default_rng(0)
    data = table(rng, 300, "yes or no").assign(room=rng.choice([101, 102, 103, 401, 402], 300))
    assert not mv.screen(data).apart.any()


def test_a_group_does_not_take_in_a_new_row_that_is_far_from_everything():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((300, 3))
    x[:60] = 15 + 2 * rng.standard_t(4, (60, 3))
    result = mv.screen([[15, 15, 15], [30, -5, 30], [0, 7, 0]], reference=mv.screen(x).model)
    assert result.flags.tolist() == [False, True, True]
    assert result.apart.tolist() == [True, False, False]


@pytest.mark.parametrize("n", [100, 600, 60_000])
@pytest.mark.parametrize("share", [0.06, 0.4])
def test_gross_values_hide_no_level_shift_and_make_none(n, share):
    x = np.random.default_rng(n).normal(50, 1, (n, 3))
    at = n - int(share * n)
    x[at:, 0] += 30
    x[n // 4, 0] = 1e6
    x[n // 3 :: n // 3, 1] *= 1000
    x[-2:, 2] = 1e9
    assert mv.level_shifts(x)[["column", "row"]].to_numpy().tolist() == [[0, at]]
