"""Which columns start as variables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mvlib as mv

FILES = Path(__file__).parents[1] / "faults" / "reading"
N = 60
RANDOM = np.random.default_rng(0)
NOISE = pd.DataFrame(RANDOM.normal(size=(N, 2)), columns=["x", "y"])
ROWS = np.arange(N)
DISTINCT = RANDOM.choice(900, N, replace=False) + 50
RATINGS = RANDOM.choice([1, 2, 3, 4, 5], N, p=[0.1, 0.15, 0.2, 0.35, 0.2])
RARE = np.where(ROWS % 17 == 3, 5, 8)
UNIX = 1.7e9 + DISTINCT * 1000


def reason(name, values, *, first=False):
    """The note on a column that stands beside two measurements, or nothing if it is a variable."""
    frame = NOISE.head(len(values)).copy()
    frame.insert(0 if first else 2, name, values)
    table = mv.Table.from_frame(frame, missing_codes=[])
    return " ".join(table.notes_on_columns([]))


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("design_codes.csv", ["leaf_g", "root_g"]),
        ("unnamed_year.csv", ["rain", "sun"]),
        ("quality_flags.csv", ["平均気温(℃)", "平均湿度(％)", "平均風速(m/s)"]),
        ("half_empty_results.csv", ["soil_a", "soil_b", "plant_a", "plant_b"]),
        ("bp_side.xlsx", ["Sys before", "Dia before", "Sys after", "Dia after"]),
    ],
)
def test_only_the_measurements_are_variables(name, variables):
    assert mv.read_table(FILES / name).variables == variables


def test_a_row_stands_out_in_a_half_empty_column():
    assert mv.screen(mv.read_table(FILES / "half_empty_results.csv")).flags[7]


def test_a_verdict_names_the_numbers_that_it_did_not_use():
    assert "Room and Block look like codes" in str(mv.screen(mv.read_table(FILES / "design_codes.csv")))
    assert "Room" not in str(mv.screen(mv.read_table(FILES / "design_codes.csv", roles={"Room": "ignored"})))


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("v", ROWS // 12 * 7, "groups or blocks"),
        ("v", ROWS // 6 % 2 * 2.5, "groups or blocks"),
        ("v", RANDOM.permutation(ROWS % 12), "groups or blocks"),
        ("v", RANDOM.permutation(ROWS % 5) * 0.5, "groups or blocks"),
        ("v", np.repeat([1, 2, 3], [31, 9, 20]), "groups or blocks"),
        ("Chamber", RATINGS, "groups or blocks"),
        ("Chamber", 100 + RATINGS, "groups or blocks"),
        ("age group", RATINGS, "groups or blocks"),
        ("v", ROWS % 4 + 1, "even steps"),
        ("v", 4 - ROWS % 4, "even steps"),
        ("v", ROWS % 25 + 1 + (ROWS > 10), "even steps"),
        ("Time (s)", (ROWS / 60).round(3), "even steps"),
        ("#", [1, 2, 3], "row number"),
        ("v", RANDOM.integers(1940, 2005, N), "years"),
        ("birthYear", [19850, *RANDOM.integers(1840, 1905, N - 1)], "years"),
        ("v", np.sort(UNIX), "years"),
        ("v", np.sort(UNIX)[::-1] * 1000, "years"),
        ("timestamp", UNIX, "years"),
        ("date", UNIX, "years"),
        ("date", 45_000 + DISTINCT, "years"),
        ("v", RANDOM.integers(2015, 2025, N) * 100 + RANDOM.integers(1, 13, N), "years"),
        ("hour", RANDOM.integers(0, 24, N), "years"),
        ("PID", 526_300_000 + 70 * DISTINCT, "an ID"),
        ("PID", 526_300_000 + 700_000 * DISTINCT, "an ID"),
        ("respid", np.sort(DISTINCT), "an ID"),
        ("Postcode2", DISTINCT, "an ID"),
        ("CASEID", DISTINCT, "an ID"),
        ("temp_qc", RATINGS, "quality flag"),
        ("v", np.where(ROWS < 11, NOISE["x"], np.nan), "almost empty"),
        ("v", np.where(ROWS < 9, NOISE["x"], np.nan)[:30], "almost empty"),
        ("v", ROWS * np.nan, "almost empty"),
    ],
)
def test_what_measures_nothing_starts_unselected(name, values, words):
    assert words in reason(name, values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("v", RATINGS),
        ("v", RARE),
        ("v", np.where(RARE == 5, 5000, 5)),
        ("v", np.sort(RATINGS) + 1),
        ("v", np.sort(RATINGS > 3).astype(int)),
        ("v", RANDOM.permutation(ROWS % 2)),
        ("v", np.sort(DISTINCT)),
        ("v", np.sort(DISTINCT) - DISTINCT.min()),
        ("v", RANDOM.permutation(ROWS)),
        ("v", np.repeat(DISTINCT[:15], 4)),
        ("v", np.repeat(NOISE["x"][:15].to_numpy(), 4)),
        ("v", [3, 9, 4, 8, 1, 7]),
        ("v", [3.5, 9, 4, 8, 1, 7]),
        ("v", [10, 20, 30, 40, 50]),
        ("v", [1990, 2003, 1975, 2011]),
        ("v", np.r_[ROWS[:40], DISTINCT[:20]]),
        ("v", 2000 + NOISE["x"]),
        ("v", 1980 + DISTINCT),
        ("v", np.r_[1990, DISTINCT[1:]]),
        ("v", UNIX),
        ("v", 526_300_000 + 70 * DISTINCT),
        ("v", np.sort(526_300_000 + 70 * DISTINCT)),
        ("v", 201_500 + DISTINCT),
        ("v", 850_001 + 100 * DISTINCT),
        ("v", 2_015_010 + RATINGS),
        ("fill (ml)", RANDOM.integers(1990, 2010, N)),
        ("dose", ROWS // 12 * 10),
        ("time", np.sort(DISTINCT)),
        ("days to date", DISTINCT),
        ("visits a year", RATINGS),
        ("visits per year", RATINGS),
        ("cost_per_year", 1500 + DISTINCT),
        ("pupils_in_class", 20 + RATINGS),
        ("lifetime value", UNIX),
        ("HR", RANDOM.integers(55, 100, N)),
        ("flags seen", DISTINCT),
        ("plot", DISTINCT),
        ("class", NOISE["x"].round() + 0.5 * (ROWS == 7)),
        ("lipid", DISTINCT),
        ("block", DISTINCT[:12]),
        ("dose", ROWS // 12 * 0.5),
        ("lipid", np.sort(DISTINCT)[:12]),
        ("paid", 10_000 + 100 * RATINGS),
        ("paid", 10_000 + 200 * DISTINCT),
        ("no", [1, 9, 7]),
        ("no", [4, 5, 6]),
        ("v", np.r_[1990, 1980 + DISTINCT[1:]]),
        ("lipid", 100 + DISTINCT % 899),
        ("v", np.where(ROWS < 14, NOISE["x"], np.nan)),
        ("v", [1.5, 2.5, np.nan, 7, 4]),
    ],
)
def test_a_measurement_stays_selected(name, values):
    assert reason(name, values) == ""


def test_long_numbers_that_rise_down_the_first_column_are_ids():
    numbers = 526_300_000 + 70 * DISTINCT
    assert "an ID" in reason("parcel", np.sort(numbers), first=True)
    assert reason("volume traded", numbers, first=True) == reason("v", numbers, first=True) == ""
    assert reason("v", np.sort(DISTINCT), first=True) == ""
    assert reason("income", np.sort(20_000 + 50 * DISTINCT), first=True) == ""
    assert reason("v", [-1e308, 0, 1, 1, 2, 2, 3], first=True) == ""


def test_no_is_a_count_beside_yes():
    assert "No" in mv.Table.from_frame(NOISE.assign(Yes=RATINGS, No=DISTINCT)).variables


@pytest.mark.parametrize(
    ("columns", "flags"),
    [
        ({"a": DISTINCT, "p": RARE, "b": DISTINCT * 2, "q": RARE[::-1]}, ["p", "q"]),
        ({"a": DISTINCT, "p": RARE, "b": DISTINCT * 2, "q": RARE * 0 + 8}, ["p", "q"]),
        ({"a": DISTINCT, "p": RARE, "b": DISTINCT * 2, "q": RARE - 1}, []),
        ({"a": DISTINCT, "p": RARE * 10, "b": DISTINCT * 2, "q": RARE * 10}, []),
        ({"a": DISTINCT, "p": RARE - 8, "b": DISTINCT * 2, "q": RARE - 8}, []),
        ({"a": DISTINCT, "p": RARE / 2, "b": DISTINCT * 2, "q": RARE / 2}, []),
        ({"a": DISTINCT, "p": RATINGS, "b": DISTINCT * 2, "q": RATINGS}, []),
        ({"a": RATINGS, "p": RARE, "b": RATINGS * 2, "q": RARE}, []),
        ({"a": DISTINCT, "p": RARE, "b": DISTINCT * 2, "q": ROWS * np.nan}, ["q"]),
        ({"a": DISTINCT, "p": RARE, "b": DISTINCT, "q": RARE} | dict.fromkeys("cdefg", DISTINCT), []),
    ],
)
def test_flags_are_known_by_following_most_of_the_readings(columns, flags):
    table = mv.Table.from_frame(pd.DataFrame(columns))
    assert [name for name in columns if name not in table.variables] == flags


def test_a_setting_stays_selected_only_if_a_picture_needs_it():
    frame = pd.DataFrame({"id": DISTINCT, "week": ROWS // 2, "room": ROWS % 2 + 1})
    assert mv.Table.from_frame(frame).variables == ["week", "room"]
    assert mv.Table.from_frame(frame.assign(x=NOISE["x"])).variables == ["week", "x"]


def test_a_table_without_variables_says_why():
    with pytest.raises(mv.DataError, match="no column of numbers"):
        mv.screen(mv.read_table(b"hair,eye\nred,blue\nblack,brown\n"))
    with pytest.raises(mv.DataError, match=r"\(id and k\) looks like a measurement"):
        mv.screen(mv.read_table(b"id,k\n4,1\n9,1\n"))


@pytest.mark.parametrize(
    ("text", "margins"),
    [
        (b",a,b,Total\n1,1,2,3\n2,4,5,9\n", ["Total"]),
        (b"g,a,b,Total\nx,1,2,4\ny,4,5,9\n", []),
        (b"g,a,b,c\nx,1,2,3\ny,4,5,9\n", []),
    ],
)
def test_a_last_column_is_a_margin_if_it_is_called_a_total_and_adds_up(text, margins):
    assert mv.read_table(text).margins == margins


def test_a_label_is_a_short_text_that_tells_rows_apart():
    remarks = [f"{k}: a remark that goes on for much longer than any name would" for k in ROWS]
    assert mv.Table.from_frame(NOISE.assign(remark=remarks, name=[f"S{k}" for k in ROWS])).label == "name"


def test_whole_numbers_are_offered_as_groups_only_if_they_repeat_well():
    frame = NOISE.assign(
        pairs=DISTINCT[ROWS // 2], words=DISTINCT[ROWS // 2].astype(str), rating=[np.nan, *RATINGS[1:]]
    )
    assert mv.Table.from_frame(frame.head(40)).categories == ["words", "rating"]


def test_a_frame_without_rows_has_no_variables():
    table = mv.Table.from_frame(NOISE.assign(k="a").head(0))
    assert (table.variables, len(table.cells())) == ([], 0)
    with pytest.raises(mv.DataError, match="no rows"):
        table.spread("k", "x", ["y"])


@pytest.mark.parametrize(("lowest", "is_variable"), [(1, False), (270, True)])
def test_many_numbers_under_the_name_of_a_group_are_codes_only_if_they_start_from_one(lowest, is_variable):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(400, 2))).assign(block=lowest + random.geometric(0.08, 400) - 1)
    assert ("block" in mv.Table.from_frame(frame).variables) == is_variable
