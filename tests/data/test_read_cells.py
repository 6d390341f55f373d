"""What the cells of one column are read as: numbers, amounts, ratings, durations, dates or text."""

import datetime
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import mvlib as mv
from mvlib.data.read.cells import classify
from mvlib.errors import AmbiguousError

FILES = Path(__file__).parents[1] / "faults" / "reading"
nan = np.nan


def read(cells, name="x", separator="\t", beside=None, **options):
    """A table with these cells between a label and two columns of whole numbers. Text is split at vertical bars."""
    cells = cells.split("|") if isinstance(cells, str) else cells
    rows = np.arange(len(cells))
    columns = {"part": [f"P{row}" for row in rows], name: cells, "a": 20 + rows * 7 % 11, "b": 30 + rows * 5 % 13}
    frame = pd.DataFrame(columns | (beside or {}))
    return mv.read_table(frame.to_csv(index=False, sep=separator).encode(), **options)


def check(table, values, name="x"):
    np.testing.assert_equal(table.data[name].tolist(), values)


def is_text(table, name="x"):
    return table.data[name].dtype == "str"


def notes_on(table, name="x"):
    """What reading did to a column, without what is said of its role."""
    return [note for note in table.notes if name in note.columns and note.kind != "unselected"]


def days(table):
    return table.data["x"].dt.strftime("%Y-%m-%d").tolist()


def parquet(**columns):
    return mv.read_table(io.BytesIO(pd.DataFrame(columns).to_parquet()))


# Numbers


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        ("5 mm|7 mm|9 mm", [5, 7, 9], "The unit mm was removed from x."),
        ("5 mm|7|9 mm", [5, 7, 9], "The unit mm was removed from some cells of x. The others had none."),
        ("5%|7%|9%", [5, 7, 9], "The sign % was removed from x."),
        ("5|7|9%", [5, 7, 9], "The sign % was removed from some cells of x. The others had none."),
        ("5 e|7|9*", [5, 7, 9], "Flags after the numbers, such as e or *, were removed from x."),
        ("1,200.5|7|9", [1200.5, 7, 9], "',' was read as a thousands mark in x."),
        ("5|XX|7|XX|XX|9|4|3|8", [5, nan, 7, nan, nan, 9, 4, 3, 8], "'XX' was read as missing in x."),
    ],
)
def test_what_is_done_to_numbers_is_said_in_a_note_on_their_column(cells, values, note):
    table = read(cells)
    check(table, values)
    assert notes_on(table) == [note]


def test_columns_with_the_same_change_share_a_note():
    assert notes_on(read("5%|7%", beside={"y": ["1%", "3%"]})) == ["The sign % was removed from x and y."]


def test_a_column_may_have_its_own_decimal_mark():
    table = read("0,5|1,25|7", beside={"y": ["0.5", "1.5", "2"], "z": ["2.5", "3", "4.5"]})
    check(table, [0.5, 1.25, 7])
    assert notes_on(table) == ["Unlike the rest of the file, ',' was read as the decimal mark in x."]
    assert notes_on(table, "y") == []


def test_whole_numbers_with_a_unit_have_no_decimal_mark_to_remark_on():
    table = read("5 g|7 g|9 g", beside={"u": ["0,5", "1,5", "2"], "v": ["2,5", "3", "4"], "w": ["2.5", "3", "4"]})
    assert notes_on(table) == ["The unit g was removed from x."]


def test_a_given_decimal_mark_settles_every_column():
    check(read("1,234|2,345", decimal=","), [1.234, 2.345])
    check(read("1.234|2.345", decimal=","), [1234, 2345])


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        ("1,234|987", ",", [1234, 987]),
        ("$1,234|$987", ",", [1234, 987]),
        ("1,234|987*", ",", [1234, 987]),
        ("1,234|2,345|<1", "\t", None),
        ("1.234|2.345", "\t", [1.234, 2.345]),
        ("1,234|2,345", ",", None),
        ("1,234|987", "\t", None),
        ("1.234|987", "\t", None),
        ("1.234|2.345", ";", None),
    ],
)
def test_with_no_other_evidence_a_mark_follows_convention_or_is_asked_about(cells, separator, values):
    if values:
        check(read(cells, separator=separator), values)
    else:
        with pytest.raises(AmbiguousError):
            read(cells, separator=separator)


def test_between_commas_a_point_is_decimal_even_beside_thousands_and_whole_numbers():
    check(read("1.234|987", separator=",", beside={"y": ["1,234", "987"]}), [1.234, 987])


def test_spaces_between_thousands_are_doubted_only_if_rare_and_far_too_large():
    check(read("231|224|198|207|215|231 224"), [231, 224, 198, 207, 215, nan])
    check(read("931|824|798|907|815|1 224"), [931, 824, 798, 907, 815, 1224])
    check(read("231|224 000|198 500"), [231, 224_000, 198_500])


def test_one_decimal_comma_does_not_outvote_many_points():
    check(read(["0,435"] + ["0.5"] * 150), [nan] + [0.5] * 150)


def test_stored_text_follows_the_given_decimal_mark():
    file = io.BytesIO(pd.DataFrame({"x": ["1.234", "987"], "y": [1, 2]}).to_parquet())
    check(mv.read_table(file, decimal=","), [1234, 987])


def test_nan_is_a_marker_of_a_missing_cell_and_an_empty_cell_is_none():
    table = parquet(x=["1.5", "NaN", None, "2.5"], y=[1, 2, 4, 3])
    assert table.bad_cells(["x"])[["problem", "text"]].to_numpy().tolist() == [["missing", "NaN"], ["missing", ""]]


def test_numbers_with_signs_have_rough_values_by_which_totals_are_found():
    assert classify(pa.array(["110,5 €", "-3 €"]), ",")[1].tolist() == [110.5, -3]


@pytest.mark.parametrize("marker", ["NA", "n.a.", "None", "missing ", "#DIV/0!", "…", "欠測", "ＮＡ", "\\N"])
def test_markers_among_numbers_are_missing_and_not_strays(marker):
    assert read(["1.5", marker, "2.5"]).bad_cells(["x"])["problem"].tolist() == ["missing"]


# Words among numbers


@pytest.mark.parametrize(
    "cells",
    [
        "1|2|3|more|" * 3 + "1",
        "5 mg|10 mg|20 mg|40 mg|80 mg|Placebo|Placebo|" * 2 + "5 mg",
        "3101|PC 17599|113803|A/5 21171|373450|STON 31|330877|CA 2144|17463|WC 66|349909|SC 2123|347742",
        "12|lost|14|broken",
    ],
    ids=["levels", "doses", "tickets", "half words"],
)
def test_words_can_show_that_a_column_holds_groups_or_labels(cells):
    assert is_text(read(cells))


@pytest.mark.parametrize(
    "cells",
    [
        "1|2|3|4|5|absent|absent|" * 2 + "1",
        "1|2|3|1|2|3|jammed",
        "12|lost|14|broken|15|17",
        "12|14|15|17|19|" * 7 + "lost|broken|wet|dry|torn|late",
        "0|1|<1|<1|0|1|<1|1",
    ],
    ids=["many levels", "one word", "few different words", "few words", "limits"],
)
def test_other_words_are_strays_among_numbers(cells):
    table = read(cells)
    assert set(table.bad_cells(["x"])["problem"]) == {"not a number"}


def test_markers_do_not_make_groups_of_a_few_levels():
    check(read("1|2|NA|NA|NA|1|2|oops"), [1, 2, nan, nan, nan, 1, 2, nan])


def test_one_word_makes_labels_of_an_id_but_a_marker_does_not():
    assert is_text(read("101|102|103b|104", "sample_id"), "sample_id")
    check(read("101|102|NA|104", "sample_id"), [101, 102, nan, 104], "sample_id")


def test_a_few_numbers_among_short_words_are_text():
    assert is_text(read("yes|no|" * 5 + "1|yes"))
    assert is_text(read("ok|" * 60 + "1|2|3|4|5"))


def test_the_role_variable_finds_numbers_among_any_words():
    check(read("ok|" * 10 + "5 g", roles={"x": "variable"}), [nan] * 10 + [5])


def test_labels_that_look_like_numbers_raise_no_question_about_marks():
    assert is_text(read("1,234|2,345", roles={"x": "label"}))


def test_leading_zeros_mark_codes_unless_the_numbers_have_decimals_or_the_user_objects():
    assert notes_on(read("007|012|130")) == ["Leading zeros or very long digits mark codes, kept as text, in x."]
    check(read("007|012.0|130"), [7, 12, 130])
    check(read("007|012|130", roles={"x": "variable"}), [7, 12, 130])


def test_whole_numbers_become_integers_if_they_fit():
    assert [read(cells).data["x"].dtype.kind for cells in ("1|2.0", "1|2.5", "1|2e30")] == ["i", "f", "f"]


def test_stored_integers_keep_their_size():
    assert parquet(x=np.int8([1, 5, 2]), y=[1, 2, 4]).data["x"].dtype == np.int8


def test_among_text_an_empty_cell_and_a_marker_are_missing():
    table = read(["red", " ", "?", "blue"])
    check(table, ["red", nan, nan, "blue"])
    assert table.bad_cells(["x"])["text"].tolist() == ["", "?"]
    assert table.as_written()["x"].isna().tolist() == [False, True, False, False]


# Amounts


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1.38M|248.54K|2.1B", [1_380_000, 248_540, 2_100_000_000]),
        ("1,38M|248,54K|3M", [1_380_000, 248_540, 3_000_000]),
        ("1.5B|12B|7B|900M", [1.5e9, 12e9, 7e9, 9e8]),
        ("$1.2bn|$850m|($3m)", [1.2e9, 8.5e8, -3e6]),
        ("$1.2M|$3M|$2.5M", [1.2e6, 3e6, 2.5e6]),
        ("1.2bn|3.4bn", [1.2e9, 3.4e9]),
        ("950.2K|910.7K|900K", [950_200, 910_700, 900_000]),
        ("12K|250K|3M", [12_000, 250_000, 3_000_000]),
        ("950|1.2k|87|15k", [950, 1200, 87, 15_000]),
        ("850,000.5|1.2M|3.4M", [850_000.5, 1.2e6, 3.4e6]),
    ],
)
def test_letters_multiply_amounts(cells, values):
    table = read(cells)
    check(table, values)
    assert "were read as thousands (K), millions (M)" in notes_on(table)[0]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ("300 K|295 K|77 K", [300, 295, 77], "K"),
        ("300K|295K|77K", [300, 295, 77], "K"),
        ("0.5 M|0|2 M", [0.5, 0, 2], "M"),
        ("5 m|1.5m|12 m", [5, 1.5, 12], "m"),
    ],
)
def test_one_letter_on_every_number_is_a_unit(cells, values, unit):
    table = read(cells)
    check(table, values)
    assert notes_on(table) == [f"The unit {unit} was removed from x."]


def test_a_letter_on_some_numbers_of_the_same_size_is_not_guessed_at():
    check(read("295|300K|298"), [295, nan, 298])
    check(read("295 e|300 K|298 e"), [295, nan, 298])


@pytest.mark.parametrize("cells", ["12B|14B|7B", "12B|14K|3C|7D|9F", "1M|3M|6M", "5K|10K|" * 3 + "5K"])
def test_seats_terms_and_races_are_not_amounts(cells):
    assert is_text(read(cells))


def test_the_role_variable_makes_numbers_of_races():
    check(read("5K|10K|" * 3 + "5K", roles={"x": "variable"}), [5, 10] * 3 + [5])


def test_names_such_as_5k_stay_names():
    assert mv.read_table(b"runner,5K,10K\nAnn,24.5,51.2\nBob,27.1,55.9\nCy,22.0,46.3\n").variables == ["5K", "10K"]


def test_a_volume_in_k_and_m_is_a_variable():
    table = mv.read_table(FILES / "volume_k_m.csv")
    assert table.variables == ["Price", "Open", "Vol."]
    assert table.cells().loc[3, "Vol."] == "248.54K"


# Ratings


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("(5)|(2)|(7)", [5, 2, 7]),
        ("Agree (7)|Disagree (1)|Agree (7)", [7, 1, 7]),
        ("5 - Strongly agree|4 - Agree|3 - Neutral", [5, 4, 3]),
        ("1 = Never|2 = Once|3 = Often", [1, 2, 3]),
        ("1 (calm)|2|3|4|5 (tense)", [1, 2, 3, 4, 5]),
        ("(1) ruhig|(2)|(3) nervös", [1, 2, 3]),
        ("-2: Disagree|+2: Agree", [-2, 2]),
        ("1 = Never|2 = Often|1 = Never|9 = Don't know|skipped", [1, 2, 1, nan, nan]),
    ],
)
def test_ratings_are_the_numbers_that_they_show(cells, values):
    table = read(cells)
    check(table, values)
    assert notes_on(table)[0] == "The answers in x were read as ratings, each as the number that it shows."


@pytest.mark.parametrize(
    ("cells", "values"),
    [("(5)|(1,200)|(7)", [-5, -1200, -7]), ("(5)|3|(7)", [-5, 3, -7]), ("(5)|(45)|(7)", [-5, -45, -7])],
)
def test_accountants_brackets_are_negative(cells, values):
    check(read(cells, separator=","), values)


@pytest.mark.parametrize(
    "cells",
    [
        "Smith (2)|Jones (3)|Lee (1)|Smith (2)",
        "Room (3)|Room (4)|Room (5)",
        "High St (1)|High St (2)|High St (3)",
        "Low (2)|Little (2)|Good (3)",
        "1 = North|2 = South|3 = East",
        "Good (34)|Little (51)|Low (27)",
        "9 = Refused|9 = Refused",
    ],
)
def test_labels_with_a_number_are_not_ratings(cells):
    assert is_text(read(cells))


def test_the_role_variable_makes_ratings_of_any_labelled_numbers_but_keeps_negatives():
    check(read("1 = kalt|2 = lau|3 = warm", roles={"x": "variable"}), [1, 2, 3])
    check(read("(5)|3|(7)", roles={"x": "variable"}), [-5, 3, -7])


def test_ratings_may_be_labelled_at_their_ends_or_throughout():
    table = mv.read_table(FILES / "ratings_in_brackets.csv")
    assert table.variables == ["calm", "rested", "busy"]
    assert (table.data.min().min(), table.data.max().max(), table.data.count().min()) == (1, 7, 30)


# Durations

RESULTS = "18:02|18:40|18:43|19:55|20:01|22:30"
SURVEY = "09:03|09:17|11:42|11:50|14:05|16:31"
NIGHT = "00:03:11|00:41:50|00:44:02|01:58:30|02:07:45|03:10:00"


@pytest.mark.parametrize(
    ("cells", "values", "words"),
    [
        ("25:04|19:45|22:10", [1504, 1185, 1330], "as minutes if they are hours and minutes."),
        ("3:45|4:02|2:58", [225, 242, 178], "as minutes if they are hours and minutes."),
        ("-0:05|12:10|9:30", [-5, 730, 570], "as minutes if they are hours and minutes."),
        ("00:35:15|1:02:03.5|00:41:21", [2115, 3723.5, 2481], "were read as seconds."),
        ("125:10:00|98:00:00|12:30:00", [450_600, 352_800, 45_000], "were read as seconds."),
        ("58:30|1:02:03|49:10", [3510, 3723, 2950], "Those with one colon count as minutes and seconds."),
        ("1:02,5|1:10,25", [62.5, 70.25], "were read as seconds."),
        ("59.87|58.20|1:00.12|57.95|75.5|2 min", [59.87, 58.2, 60.12, 57.95, nan, nan], "were read as seconds."),
        ("1:30|45|2:10|DNF|3:05", [90, nan, 130, nan, 185], "as minutes if they are hours and minutes."),
        ("1 day, 2:00:00|13:00:00|-1 day, 23:55:00", [93_600, 46_800, -300], "were read as seconds."),
        ("25:10|38:31:00|1:05:12", [1510, 2311, 3912], "count as minutes and seconds."),
        ("23:10|38:31:07|26:05:00", [1390, 138_667, 93_900], "count as minutes and seconds."),
        ("25:00:00|30:10:00|41:20:00", [90_000, 108_600, 148_800], "were read as seconds."),
        ("25:00:00|3:10:07|4:20:00", [90_000, 11_407, 15_600], "were read as seconds."),
    ],
)
def test_durations_become_numbers_in_a_unit_that_is_named(cells, values, words):
    table = read(cells)
    check(table, values)
    assert notes_on(table)[0].endswith(words)


def test_beside_minutes_saved_as_hours_a_time_on_either_scale_is_not_read():
    check(read("22:07|38:31:00|15:45:00", roles={"x": "variable"}), [1327, 2311, nan])
    check(read("58:30|1:02:00|49:10"), [3510, 3720, 2950])


def test_a_column_of_durations_is_a_variable():
    table = mv.read_table(FILES / "durations.csv")
    assert (table.variables, table.label, table.data.loc[1, "time"]) == (["km", "kcal", "time"], None, 2115)


def test_stored_durations_are_seconds_however_long():
    hours = [9, 14, 8, 21, 11, 12]
    check(parquet(x=pd.to_timedelta(hours, "h"), y=[1, 2, 4, 3, 9, 5]), [3600 * hour for hour in hours])


@pytest.mark.parametrize(
    ("cells", "name", "beside"),
    [
        ("2:05:11|2:06:40|2:06:43|2:11:02|2:19:30|2:20:01", "time", {}),
        (RESULTS, "time", {"Place": range(1, 7)}),
        (RESULTS, "ChipTime", {}),
        ("00:35:15|00:41:21|00:30:40|00:39:50|00:22:50|00:43:25", "time", {"day": ["2024-03-01"] * 6}),
        ("1:10|1:20|1:40|" * 3 + "1:10", "duration", {}),
    ],
    ids=["sorted", "beside places", "by name", "beside dates", "few values"],
)
def test_results_are_durations(cells, name, beside):
    assert name in read(cells, name, beside=beside).variables


@pytest.mark.parametrize(
    ("cells", "name", "beside"),
    [
        ("1:05 AM|2:30 AM|1:45 am", "time", {}),
        ("00:00:00|00:00:10|00:00:10|00:00:20|00:00:20|00:00:31|00:00:40", "elapsed", {}),
        ("21:00:00|22:00:00|23:00:00|1 day, 0:00:00|1 day, 1:00:00", "time", {}),
        ("00:05|00:04|00:03|00:02|00:01", "time", {}),
        (SURVEY, "time", {}),
        ("13:08|10:29|18:30|08:15|20:33|10:37", "time", {"rank": range(1, 7)}),
        ("17:30|16:45|18:10|17:05", "Finish time", {}),
        ("23:50|00:03|00:41|00:44|01:58|02:07|03:10", "time", {}),
        (NIGHT, "time", {"day": ["2024-03-01"] * 6}),
        ("|".join(reversed(NIGHT.split("|"))), "time", {"day": ["2024-03-01"] * 6}),
        ("05:12|04:48|06:31", "sunrise", {}),
        ("1:10|1:20|1:40|" * 3 + "1:10", "dilution", {}),
        ("78:65|54:49|61:47|66:58", "final", {}),
        ("38:31:00|41:05:00|31:21:00|1:05:12|18:20:00", "time", {}),
    ],
    ids=[
        *[
            "AM and PM",
            "logger",
            "long run",
            "newest first",
            "survey",
            "unsorted",
            "timesheet",
            "past midnight",
            "beside dates",
            "backwards",
        ],
        *["by name", "groups", "scores", "minutes saved as hours"],
    ],
)
def test_clocks_and_their_like_stay_text(cells, name, beside):
    assert is_text(read(cells, name, beside=beside), name)


def test_dates_are_never_durations():
    assert "Durations" not in " ".join(read("2024-02-01|2024-02-02", roles={"x": "variable"}).notes)


def test_one_time_among_numbers_is_a_stray():
    check(read("41|38|1:30|52"), [41, 38, nan, 52])


def test_the_role_variable_makes_numbers_of_clocks():
    check(read("09:03|11:42|16:31", roles={"x": "variable"}), [543, 702, 991])
    table = read("12:05 AM|12:30 PM|1:45 PM", roles={"x": "variable"})
    check(table, [300, 45_000, 49_500])
    assert notes_on(table) == ["Times of day in x were read as seconds since midnight."]
    check(read("1:00 AM|2:00 AM", roles={"x": "variable"}), [3600, 7200])
    check(read("1:00 PM|2:00 PM", roles={"x": "variable"}), [46_800, 50_400])


# Dates


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        ("2024-02-01 13:05|2024-02-02", "2024-02-01 13:05"),
        ("2024-2-1|2024-2-2", "2024-02-01"),
        ("2024-02-01T13:05:00+02:00|2024-02-02T13:05:00+02:00", "2024-02-01 13:05"),
        ("2024-02-01T13:05:00+01:00|2024-07-02T13:05:00+02:00", "2024-02-01 12:05"),
        ("2024/02/01 13:05:07.25|2024/02/02", "2024-02-01 13:05:07.25"),
        ("2/1/2024 1:05 PM|2/13/2024 11:00:30 AM", "2024-02-01 13:05"),
        ("01/02/2024 13:05:00+02:00|13/02/2024 13:05:00+02:00", "2024-02-01 13:05"),
        ("1 February 2024|3 Sept 2024", "2024-02-01"),
        ("Feb 1, 2024|Mar 3, 2024", "2024-02-01"),
        ("2024年2月1日|2024年3月3日", "2024-02-01"),
        ("01/01/2024|02/02/2024", "2024-01-01"),
    ],
)
def test_dates_are_read_in_their_usual_forms(cells, first):
    table = read(cells)
    assert (table.data.loc[1, "x"], table.data["x"].count()) == (pd.Timestamp(first), 2)


@pytest.mark.parametrize("day_first", [None, True, False])
def test_the_ends_of_years_are_not_days_of_one_month(day_first):
    assert days(read("31/12/05|31/12/06|31/12/07", day_first=day_first)) == ["2005-12-31", "2006-12-31", "2007-12-31"]


def test_days_of_one_month_may_have_the_year_first_unless_the_user_says_otherwise():
    cells = "24/01/10|24/01/11|24/01/12"
    table = read(cells)
    assert days(table) == ["2024-01-10", "2024-01-11", "2024-01-12"]
    assert [note.kind for note in notes_on(table)] == ["choice"]
    assert days(read(cells, day_first=True)) == ["2010-01-24", "2011-01-24", "2012-01-24"]


def test_the_year_is_not_first_if_that_leaves_cells_unread():
    assert days(read("24/01/10|24/01/11|24/01/12|24/01/13|24/01/99"))[-1] == "1999-01-24"


def test_an_order_that_the_dates_cannot_have_does_not_cost_the_column():
    assert days(read("13/04/2024|01/02/2024", day_first=False)) == ["2024-04-13", "2024-02-01"]


def test_a_given_date_needs_its_order():
    with pytest.raises(mv.DataError, match="Choose the order of day and month"):
        read("01/02/2024|03/04/2024", roles={"x": "date"})


def test_dates_stay_text_as_a_label():
    assert is_text(read("2024-02-01|2024-02-02", roles={"x": "label"}))


def test_one_bad_cell_among_dates_is_named_and_kept_for_a_download():
    table = mv.read_table(FILES / "one_time_among_dates.csv")
    assert (table.date, table.data["date"].isna().sum(), table.cells().loc[1, "date"]) == ("date", 1, "16:00")
    assert notes_on(table, "date") == ["date, row 1: '16:00' is not a date, and counts as missing."]
    assert table.bad_cells(["date"])["text"].tolist() == ["16:00"]


def test_a_few_bad_cells_among_many_dates_are_named_but_gaps_are_not():
    cells = [str(datetime.date(2024, 1, 1) + datetime.timedelta(day)) for day in range(80)]
    cells[2:7] = ["today", "2024-02-30", "-", "", "NA"]
    assert notes_on(read(cells)) == ["x, rows 3 and 4: cells such as 'today' are not dates, and count as missing."]


@pytest.mark.parametrize("cells", ["2024-02-01|2024-02-02|soon", "2024-02-01|" * 6 + "soon|later"])
def test_many_bad_cells_leave_dates_as_text(cells):
    assert is_text(read(cells))


@pytest.mark.parametrize(
    ("cells", "first"), [("45323|45324", "2024-02-01"), ("202402|202403", "2024-02-01"), ("2024|2025", "2024-01-01")]
)
def test_the_role_date_makes_dates_of_numbers(cells, first):
    assert days(read(cells, roles={"x": "date"}))[0] == first


@pytest.mark.parametrize("cells", ["12|13", "202402|202413", "2024|2024.5", "NA|NA"])
def test_other_numbers_cannot_be_dates(cells):
    with pytest.raises(mv.DataError, match="Not every cell of x is a date"):
        read(cells, roles={"x": "date"})


def test_an_empty_stored_column_cannot_be_dates():
    file = io.BytesIO(pd.DataFrame({"x": [nan, nan], "y": [1, 2]}).to_parquet())
    with pytest.raises(mv.DataError, match="Not every cell of x is a date"):
        mv.read_table(file, roles={"x": "date"})


def test_numbers_are_dates_unasked_only_as_eight_digits_under_such_a_name():
    assert read("20240201|20240413", "day").date == "day"
    assert read("20240201|20240413", "sales").date is None
    assert read("45323|45324", "days").date is None
    assert read("20240201|20240413", "day", roles={"day": "variable"}).date is None
