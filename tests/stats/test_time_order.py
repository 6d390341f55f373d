"""Level shifts, and limits for rows that follow one another."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import mvlib as mv


def process(n, seed, p=12):
    """Three slow hidden drivers, and noise on every sensor."""
    rng = np.random.default_rng(seed)
    drivers = signal.lfilter([1], [1, -0.97], rng.normal(size=(n + 200, 3)), axis=0)[200:] / 4
    return drivers @ np.random.default_rng(0).normal(size=(3, p)) + 0.5 * rng.normal(size=(n, p))


@pytest.mark.parametrize(("n", "at"), [(60, 41), (960, 160), (50_000, 31_417)])
@pytest.mark.parametrize("blanks", [0, 0.05])
def test_a_step_is_found_at_its_row_with_the_size_of_a_t_test(n, at, blanks):
    rng = np.random.default_rng(n)
    frame = pd.DataFrame(rng.normal(1e6, 2, (n, 3)), np.arange(n) + 1, list("abc"))
    frame.iloc[at:, 1] -= 16
    frame = frame.mask((rng.random(frame.shape) < blanks) & (np.abs(np.arange(n) - at) > 1)[:, None])
    ((column, row, size),) = mv.level_shifts(frame).itertuples(index=False)
    before, after = frame["b"].iloc[:at].dropna(), frame["b"].iloc[at:].dropna()
    assert (column, row) == ("b", at + 1)
    assert size == pytest.approx(
        stats.ttest_ind(before, after).statistic * np.hypot(len(before) ** -0.5, len(after) ** -0.5)
    )


@pytest.mark.parametrize("n", [200, 30_000])
def test_trends_noise_and_sorted_tables_have_no_shift(n):
    rng, time = np.random.default_rng(1), np.linspace(0, 1, n)
    noise = rng.normal(size=(n, 3))
    groups = noise + 12 * (rng.random((n, 1)) < 0.4)
    trends = np.column_stack([time, np.exp(6 * time), np.sin(2 * time)]) + 0.01 * noise
    for data in (noise, trends, process(n, 2), groups[np.argsort(groups[:, 0])], groups[np.argsort(-groups[:, 2])]):
        assert mv.level_shifts(data).empty
    assert list(mv.level_shifts(noise[:5])) == ["column", "row", "size"]


def test_a_table_sorted_by_its_groups_has_no_shift_unless_it_is_also_in_order_of_date():
    iris = mv.example("iris")
    assert mv.level_shifts(iris).empty
    dated = mv.Table.from_frame(iris.data.assign(day=pd.date_range("2025", periods=150)))
    assert mv.level_shifts(dated).iloc[0].tolist()[:2] == ["petal_length", 51]


def test_a_counter_does_not_hide_a_step():
    x = np.random.default_rng(0).normal(size=(300, 2)) + np.outer(np.arange(300) >= 100, [7, 0])
    assert mv.level_shifts(np.column_stack([np.arange(300), x]))["row"].tolist() == [100]


def test_held_out_limits_cut_false_alarms_on_a_slow_process_and_still_catch_a_fault():
    rates, textbook, caught = [], [], []
    for seed in range(1, 13):
        x = process(2200, seed)
        old, new, model = x[:200], x[200:], mv.screen(x[:200]).model
        rates.append(mv.screen(new, reference=model).flags.mean())
        textbook.append(mv.outliers(new, reference=mv.fit(old)).flags.mean())
        caught.append(mv.screen(new + 6 * np.eye(12)[0], reference=model).flags.mean())
    assert np.mean(rates) < min(0.035, np.mean(textbook) / 2)
    assert np.mean(caught) > 0.9


def test_runs_of_flagged_rows_become_periods():
    x = np.random.default_rng(0).normal(size=(1300, 3))
    new = x[1000:].clip(-1.5, 1.5)
    new[50:80, 2] += 9
    new[60:62, 2] -= 9
    new[200:210, 0] -= 9
    periods = mv.outliers(new, reference=mv.fit(x[:1000])).periods()
    assert periods.to_numpy().tolist() == [[50, 79, 28, 2], [200, 209, 10, 0]]
