"""Which lines are a table's rows. No row is left out for being far from the others."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mvlib as mv
from mvlib.data.read.finding import pattern, summaries

FILES = Path(__file__).parents[1] / "faults" / "reading"
PEOPLE = "Ann Bob Cy Dee Eve Fay Gus Hal Ida Jo Kim Lou Mo Ned Oz Pat Quin Ray Sue Uma".split()  # noqa: SIM905
VALUES = np.random.default_rng(0).normal([170, 70, 40], [9, 11, 12], (12, 3)).round(1)
NAMES = "name,a,b,c\n"


def line(label, values):
    return ",".join([label, *(f"{value:.10g}" for value in values)]) + "\n"


def body(labels=PEOPLE, values=VALUES):
    return "".join(map(line, labels, values, strict=False))


NAMED = body()
NUMBERED = body([f"S{k}" for k in range(12)])
SUM, MEAN, SD = VALUES.sum(axis=0), VALUES.mean(axis=0).round(2), VALUES.std(axis=0, ddof=1).round(2)
ODD = [250.5, 20.5, 99.5]


def read(text, **options):
    return mv.read_table(text.encode(), **options)


def rows(text, **options):
    return len(read(text, **options).data)


@pytest.mark.parametrize(
    ("name", "count", "left_out"),
    [
        ("total_first_after_constants.csv", 20, "line 2, as a summary"),
        ("rounded_mean_last.csv", 20, "line 22, as a summary"),
        ("stray_lines_below.csv", 24, "lines 26, 27, 28 and 29, below"),
        ("bp_side.xlsx", 40, "line 45, as a summary"),
    ],
)
def test_what_is_left_out_stands_beside_the_verdict(name, count, left_out):
    table = mv.read_table(FILES / name)
    assert len(table.data) == count
    baseline = mv.Baseline.of(mv.screen(table))
    for verdict in (mv.screen(table), mv.outliers(table), baseline.judge(table)):
        assert left_out in str(verdict)


def test_a_verdict_names_stray_cells_and_codes_but_not_what_cannot_change_it():
    text = "Title\nname,a,b,c,k\n" + NAMED.replace("\n", ",5\n") + "Vic,1O2,-999,40,5\nWes,170,-999,41,5\n"
    printed = str(mv.screen(read(text)))
    assert "'1O2' is not a number" in printed
    assert "-999 in b is treated as missing" in printed
    assert not any(words in printed for words in ("Title", "one value only", "holds text"))


def test_a_last_row_ten_times_the_others_stays_and_is_flagged():
    assert mv.screen(mv.read_table(FILES / "last_row_times_ten.csv")).flags.iloc[-1]
    people = np.random.default_rng(1).normal([172, 70], [9, 11], (19, 2)).round()
    assert mv.screen(read("name,height,weight\n" + body(PEOPLE, people) + "Tom,172,70000\n")).flags[20]


@pytest.mark.parametrize("seed", range(60))
def test_a_far_row_stays_wherever_it_is_and_however_the_rows_are_labelled(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(8, 20), rng.integers(2, 6)
    frame = pd.DataFrame(rng.normal(50, 5, (n, p)).round(1 + seed % 2), columns=list("abcde"[:p]))
    frame.iloc[rng.choice([0, 1, -2, -1])] *= rng.choice([-1, 0.001, 10, n - 1, 1000])
    labels = [None, PEOPLE[:n], [f"P-{k}" for k in range(n)], rng.choice(["x", "y"], n)][seed % 4]
    if labels is not None:
        frame.insert(0, "who", labels)
    *lines, last = frame.to_csv(index=False, header=seed % 5 > 0).splitlines(keepends=True)
    assert rows("".join(lines) + "\n" * (seed % 3 == 0) + last) == n


@pytest.mark.parametrize(
    "text",
    [
        NAMED + line("League", MEAN),
        NAMED + line("League", MEAN) + line("Everyone", SUM),
        line("Everyone", SUM) + NAMED,
        NAMED + f",,{SUM[1]:.1f},\n",
        NAMED + line("Everyone", [*SUM[:2], 55.5]),
        NAMED + line("Total", 1.01 * SUM),
        NAMED + line("Total", 3 * SUM),
        NAMED + line("Total", SUM / 2),
        NAMED + line("Total", [1.01 * SUM[0], MEAN[1] + 1, MEAN[2] - 1]),
        NAMED + line("Total", [*(1.01 * SUM[:2]), 99.5]),
        NAMED + line("Total", [*(1.01 * SUM[:1]), np.nan, np.nan]),
        line("Total", 1.01 * SUM) + NAMED,
        NAMED + line("SD", SD) + line("Median", np.median(VALUES, axis=0)),
        NAMED + line("Min", VALUES.min(axis=0)) + line("Max", VALUES.max(axis=0)) + line("SD", SD),
        NAMED + line("Mean", MEAN) + line("Spread", SD),
        NAMED + line("Mean", MEAN) + line("SEM", SD / 12**0.5),
        NAMED + line("League", MEAN) + line("Spread", SD),
        NAMED + "\n" + line("Spread", SD) + line("Least", VALUES.min(axis=0)) + line("Most", VALUES.max(axis=0)),
        NAMED + "\n" + line("n", [12, 12, 12]),
        NUMBERED + line("Mean", MEAN) + line("", ODD) + line("", ODD),
        NUMBERED + line("Mean", MEAN) + line("CV", ODD) + line("SE", ODD) + line("Limit", ODD),
        NUMBERED + line("Typical", MEAN.round()),
        "".join(line(f"{2001 + k}", row) for k, row in enumerate(VALUES)) + line("Mean", MEAN) + line("SD", SD),
        body(PEOPLE[:6]) + line("Subtotal", VALUES[:6].sum(axis=0)) + body(PEOPLE[6:], VALUES[6:]),
        body(PEOPLE[:6]) + line("Subtotal", VALUES[6:].sum(axis=0)) + body(PEOPLE[6:], VALUES[6:]),
        body(PEOPLE[:6]) + line("All", MEAN) + body(PEOPLE[6:], VALUES[6:]),
    ],
    ids=lambda text: text.splitlines()[-1][:20],
)
def test_a_row_whose_numbers_sum_up_the_others_is_left_out_and_mentioned(text):
    table = read(NAMES + text)
    np.testing.assert_array_equal(table.data[list("abc")], VALUES)
    assert "as a summary of other rows" in table.doubts[0]


@pytest.mark.parametrize(
    "text",
    [
        NAMED + line("Total", ODD),
        NAMED + line("Average", ODD),
        NAMED + ",7000,,\n",
        ",7000,,\n" + NAMED,
        NAMED + line("Total", [1.01 * SUM[0], *ODD[1:]]),
        body([f"{name}:" for name in PEOPLE]) + line("Vic:", ODD),
        body(["Ann", "", "", *PEOPLE[3:]]) + ",171.5,,\n",
        NAMED + line("Suma", MEAN + 1),
        NAMED + line("Total", [*(MEAN[:2] + 1), 7000]),
        body(PEOPLE, VALUES - MEAN) + line("Total", [900, 700, 800]),
        NUMBERED + "\n" + line("Control", ODD),
        line("Control", ODD) + "\n" + NUMBERED,
        line("QC", ODD) + body([str(k) for k in range(12)]),
        line("Al", [2000, 1900, 2050]) + NAMED,
        NAMED + "Zed,lost,broken,7000\n",
        NAMED + line("Total", [np.nan] * 3).replace("nan", "NA"),
        NAMED + line("Total Recall", 3 * SUM),
        NAMED + line("Vic", 3 * SUM),
        NAMED + line("Vic", SD),
        NAMED + line("Vic", [MEAN[0], *ODD[1:]]),
        NAMED + line("Vic", [SUM[0], *ODD[1:]]),
        NAMED + "\n" + line("Vic", ODD),
        NUMBERED + line("S12", SUM),
        NUMBERED + line("Control", ODD),
        NUMBERED + line("Control", SD),
        body(PEOPLE[:6]) + line("Max", MEAN) + body(PEOPLE[6:], VALUES[6:]),
        body(PEOPLE[:6]) + line("Total", ODD) + body(PEOPLE[6:], VALUES[6:]),
        body(PEOPLE[:8]) + line("Vic", VALUES[:8].mean(axis=0)) + body(PEOPLE[8:], VALUES[8:]),
        NUMBERED.replace("\n", "\n\n") + line("Control", ODD),
    ],
    ids=lambda text: text.splitlines()[-1][:20],
)
def test_if_in_doubt_a_row_stays_in(text):
    assert rows(NAMES + text) == 13


def test_rows_that_were_added_below_a_total_stay_in():
    assert rows(NAMES + NAMED + line("Total", SUM) + line("Vic", ODD)) == 13
    assert rows(NAMES + NUMBERED + line("Total", SUM) + line("Control", ODD) + line("S12", ODD)) == 14
    assert rows(NAMES + NUMBERED + line("Total", SUM) + line("Control", ODD) * 2) == 14


def test_a_respondent_who_always_gives_the_middle_answer_stays_in():
    answers = np.random.default_rng(0).choice([2, 3, 4], (19, 30))
    assert rows(line("name", range(30)).replace(",", ",q") + body(PEOPLE, [*answers, [3] * 30])) == 20


def test_zeros_are_no_evidence_of_a_summary():
    swings = np.array([[-90, 40, 70], [90, -40, -70]] * 6)
    assert rows(NAMES + body(PEOPLE, swings) + "Vic,0,0,0\n") == 13


def test_a_subtotal_of_one_row_goes_with_the_other_subtotals():
    parts = [VALUES[:6], VALUES[6:11], VALUES[11:]]
    assert rows(NAMES + "".join(body(PEOPLE, part) + line("Subtotal", part.sum(axis=0)) for part in parts)) == 12


def test_a_category_called_total_is_not_a_summary():
    text = "".join(line("Total", row) for row in VALUES) + line("Total", SUM)
    assert rows(NAMES + text) == 13


def test_a_total_is_found_whichever_column_names_it():
    text = "".join(line("", row)[1:-1] + f",{name}\n" for name, row in zip(PEOPLE, VALUES, strict=False))
    assert rows("a,b,c,name\n" + text + line("", 1.01 * SUM)[1:-1] + ",Total\n") == 12


def test_infinite_cells_do_not_hide_a_total():
    assert rows(NAMES + NAMED + "Vic,inf,inf,inf\n" + line("Everyone", SUM)) == 13


def test_in_a_long_table_only_marked_rows_at_the_ends_are_checked(monkeypatch):
    monkeypatch.setattr(summaries, "LONG_TABLE", 8)
    monkeypatch.setattr(summaries, "FOOT_ROWS", 2)
    assert rows(NAMES + NAMED + line("Total", SUM)) == 12
    assert rows(NAMES + NAMED + line("Everyone", SUM)) == 13
    assert rows(NAMES + body(PEOPLE[:6]) + line("All", MEAN) + body(PEOPLE[6:], VALUES[6:])) == 13


@pytest.mark.parametrize(
    ("above", "below", "added"),
    [
        ("S20,171.5,,\n", "S21,,,44.5\n", 2),
        ("", "S21,broken,lost,absent\n", 1),
        ("S20,ERR,ERR,44.5\n", "", 1),
        ("S20,broken,lost,absent\n", "", 1),
        ("2nd,ERR,ERR,44.5\n", "", 1),
        ("2nd,mm,mm,44.5\n", "", 0),
        ("2nd,one,two,44.5\n", "", 0),
        ("", "limit,171.5,,\n", 0),
        ("", "S21\n", 0),
        ("", "\nS21,171.5,,\n", 0),
    ],
)
def test_a_line_with_few_values_at_an_end_is_a_row_if_it_is_labelled_like_one(above, below, added):
    assert rows(NAMES + above + NUMBERED + below) == 12 + added


def test_without_names_a_line_with_few_values_must_touch_the_rows():
    assert rows("S19,171.5,,\n\nS20,171.5,,\n" + NUMBERED) == 13
    assert rows(NAMES + "S19,171.5,,\n\nS20,171.5,,\n" + NUMBERED) == 14
    assert rows(NAMES + "S19,171.5,,\n\nS20,171.5,,\n" + NUMBERED, header=1) == 14
    assert rows("name,2019,2020,2021\nS19,171.5,,\n\nS20,171.5,,\n" + NUMBERED) == 14


@pytest.mark.parametrize(
    ("between", "added"),
    [("South\n", 0), ("\nSouth,,,\n", 0), ("Zed,,,\n", 1), ("# paused,lunch\n", 0), (NAMES, 0)],
)
def test_among_the_rows_only_titles_comments_and_the_names_again_are_left_out(between, added):
    table = read(NAMES + body(PEOPLE[:6]) + between + body(PEOPLE[6:], VALUES[6:]))
    assert len(table.data) == 12 + added
    assert ("among the rows: '" in " ".join(table.notes)) == (not added)


def test_a_lone_label_is_a_title_if_the_first_row_has_one_above_it():
    assert rows(NAMES + "North,,,\n" + body(PEOPLE[:6]) + "South,,,\n" + body(PEOPLE[6:], VALUES[6:])) == 12


def test_a_remark_after_the_last_number_between_spaces_shifts_nothing():
    table = read("a b\n1.5 2\n2.5 7 checked\n3.5 4\n4.5 1\n")
    assert table.data["b"].tolist() == [2, 7, 4, 1]


def test_a_short_line_between_spaces_is_mentioned_or_at_the_end_left_out():
    lines = ["1.5 2 3.5 4 5.5\n", "2.5 7 1.5 3 2.5\n", "4.5 1 2.5 9 7.5\n"]
    assert rows("a b c d e\n" + "".join(lines) + "3 7\n") == 3
    assert "Line 3: fewer cells" in read("a b c d e\n" + lines[0] + "2.5 7 1.5 3\n" + "".join(lines)).doubts[0]


def test_blank_lines_may_part_every_row_from_the_next():
    table = read(NAMES + "\n" + NAMED.replace("\n", "\n\n"))
    assert (len(table.data), table.variables) == (12, list("abc"))


def test_a_few_numbers_in_a_table_of_text_are_strays():
    text = "name,answer\n" + "".join(
        f"{name},{answer}\n" for name, answer in zip(PEOPLE, ["yes", "no"] * 10, strict=True)
    )
    assert rows(text.replace("Cy,yes", "Cy,1").replace("Dee,no", "Dee,2")) == 20


def test_given_lines_bring_back_what_was_left_out():
    text = NAMES + line("Total", SUM) + NAMED + line("Mean", MEAN) + "\n" + line("SD", SD)
    assert read(text, first_line=2, last_line=17).data["name"].tolist() == ["Total", *PEOPLE[:12], "Mean", "SD"]
    cut = read(text, first_line=5, last_line=7)
    assert (cut.data["name"].tolist(), cut.doubts) == (PEOPLE[2:5], [])


PLAIN = "".join(line("", row)[1:] for row in VALUES)
WIDE = "a b c d e\n" + "".join(line("", [*row, *row[:2]])[1:] for row in VALUES).replace(",", " ")
YEARS = body([str(2001 + k) for k in range(12)])
DATED = body([f"2024-01-{k + 1:02}" for k in range(12)]).replace("\n", ",dry\n")
SOMETIMES_WORDS = body(PEOPLE[:8]) + "".join(f"{name},low,high,44.5\n" for name in PEOPLE[8:12])


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a,b,c\n" + PLAIN + ",70.5,\n", 13),
        ("a,b,c\n" + PLAIN.replace("\n", "\n5\n", 1), 13),
        ("a,b,c,name\n" + PLAIN.replace("\n", ",x\n") + ",70.5,,x\n", 13),
        ("a,b,c,d\n1,5,2,8\n2,7,4,1\n3,1,9,6\n,4,,\n", 4),
        (WIDE.replace(" ", ",") + "171.5,70.5\n", 13),
        ("a b c\n" + PLAIN.replace(",", " ") + "171.5\n", 13),
        (NAMES + SOMETIMES_WORDS, 12),
        (NAMES + SOMETIMES_WORDS + NAMED, 24),
        ("a,b\n" + "".join(f"{k}.5,low\nhigh,{k}.7\n{k}.1,{k}.2\n{k}.3,{k}.4\n" for k in range(5)), 20),
        (NAMES + YEARS + "2013,lost,broken,absent\n", 13),
        (NAMES + "\n" + body(PEOPLE[:6]) + "Zed,,,\n" + NAMED, 19),
        (NAMES + body(PEOPLE[:6]) + "\nZed,ERR,70.5,44.5\n" + NAMED, 19),
        (NAMES + NAMED + "Yan,171.5,,\nZed,ERR,70.5,44.5\n" + NAMED, 26),
        (NAMES + NUMBERED + "# paused\nS12,ERR,70.5,44.5\n" + NUMBERED, 25),
        (WIDE.replace(" ", ",") + "\n171.5,broken,,,\n" + WIDE.replace(" ", ",")[10:], 25),
        (NAMES + "S19,171.5,,\n,remark,,\n" + NUMBERED, 14),
        ("mass\n" + "".join(f"{k}.5\n{k}.7\n{k}.1\n{word}\n" for k, word in enumerate(PEOPLE[:5])) + "9.5\n", 21),
    ],
    ids=range(17),
)
def test_rows_with_blanks_or_stray_words_stay_in(text, count):
    table = read(text)
    assert (len(table.data), table.reading.header) == (count, 1)


@pytest.mark.parametrize(
    "text",
    [
        NAMES + YEARS + "Limit,171.5,,\n",
        "day,a,b,c,sky\n" + DATED + "Limit,171.5,,,dry\n",
        NAMES + NUMBERED + "Source,see,note,3\n",
        NAMES + ",2019,2020,2019\n" + NAMED,
        NAMES + "year,2019,2020,2021\n" + NAMED,
        NAMES + NAMED + "".join(f"Note,on {name},here\n" for name in PEOPLE * 2),
        "A remark\n" * 30 + "name,a\n" + body(PEOPLE, VALUES[:, :1]),
        "".join(f"{name},means this\n" for name in PEOPLE * 2) + "\nname,a\n" + body(PEOPLE, VALUES[:, :1]),
    ],
    ids=range(8),
)
def test_lines_of_another_shape_stay_out(text):
    assert read(text).data["a"].tolist() == VALUES[:, 0].tolist()


def test_two_rows_are_enough_under_two_lines_of_words():
    assert read("name,mass\nwho,kg\nAnn,1.5\nBob,3.5\n").data.iloc[:, 1].tolist() == [1.5, 3.5]


@pytest.mark.parametrize(
    "text",
    [
        "town a b\n" + "Rome 1.5 2\nOslo 2.5 7\n" * 3 + "New York 3.5 4\n",
        "town a b sky\n" + "Rome 1.5 2 dry\n" * 6 + "New York 3.5 4 wet\n",
    ],
)
def test_a_label_with_a_space_gives_no_shifted_values(text):
    assert "Line 8: more cells" in " ".join(read(text + text.splitlines(keepends=True)[1]).doubts)


def test_a_line_between_spaces_is_quoted_as_it_is():
    assert "'Total 9 13'" in read("g a b\nx 1 2\ny 3 7\nz 5 4\nTotal 9 13\n").doubts[0]


def test_the_last_of_a_loggers_settings_is_no_row():
    assert rows("Mode:,Sum,Average,Sum,Text\nBins:,0,0,0,\n\n" + DATED) == 12
    assert rows(NAMES + NUMBERED.replace("\n", "\n\n", 1)) == 12


def test_a_line_about_the_station_is_no_row():
    wide = "".join(line("", [*row] * 4)[1:] for row in VALUES)
    assert rows("37.7,105.9,2317,version,1\n" + wide) == 12


def test_a_blank_line_ends_rows_whose_labels_have_gaps():
    assert rows(NAMES + NAMED.replace("Cy,", ",").replace("Dee,", ",").replace("Eve,", ",") + "\nVic,171.5,,\n") == 12


def test_dates_label_the_rows_even_beside_a_column_of_text():
    text = "day,a,b,c,sky\n" + DATED + "2024-01-13,171.5,,,\n"
    assert rows(text) == 13


def test_a_long_wide_grid_is_counted_like_a_short_one(monkeypatch):
    monkeypatch.setattr(pattern, "LONG_GRID", 2)
    assert rows("".join(line("", [*row] * 100)[1:] for row in VALUES)) == 12


def test_codes_that_share_a_width_or_recur_stay_text():
    for codes in (["0501", *map(str, range(1001, 1010))], ["0501", "077", *map(str, range(1, 9))]):
        assert read("code,x\n" + "".join(f"{code},1.5\n" for code in codes)).data["code"].tolist() == codes


def test_a_rare_label_at_the_end_of_a_scale_is_a_rating():
    answers = ["1 = Never", *"2345" * 10]
    assert read("q,x\n" + "".join(f"{answer},1.5\n" for answer in answers)).data.loc[1, "q"] == 1


def test_the_smallest_tables_give_rows_or_a_message():
    assert rows("a,b\n1,2\n", min_rows=1) == 1
    assert rows("name,h,w\nAnn,170,60\nMax,180,80\n") == 2
    with pytest.raises(mv.DataError, match="no data rows"):
        read("a,b\n", last_line=1)


@pytest.mark.parametrize(
    ("usual", "slip"),
    [("{}", "0700"), ("{}", "1234567890123456"), ("({:.1})", "(55)"), ("4.{}M", "950"), ("4.{} M", "95")],
)
def test_one_slip_does_not_change_how_its_column_is_read(usual, slip):
    cells = [usual.format(str(10 + k * 37 % 61)) for k in range(29)]
    sound, slipped = (
        read("y,x\n" + "".join(f"{k * k % 7}.5,{x}\n" for k, x in enumerate(xs))) for xs in (cells, [*cells, slip])
    )
    assert slipped.data["x"].tolist()[:-1] == sound.data["x"].tolist()
    assert mv.screen(slipped).flags.iloc[-1]


def test_a_first_column_of_numbers_labels_the_rows_only_if_it_rises():
    """A row that lacks its label needs less evidence to be a total."""
    counts = ["11,30", "14,21", "12,43", "19,25", "13,37"]

    def table(firsts):
        lines = [f"{first},{pair}\n" for first, pair in zip(firsts, counts, strict=False)]
        total = np.array([pair.split(",") for pair in counts[: len(lines)]], int).sum(axis=0)
        return "k,a,b\n" + "".join(lines) + f",{total[0]},{total[1]}\n"

    assert rows(table([2001, 2002, 2003, 2004, 2005])) == 5
    assert rows(table([7, 3, 9, 4, 6])) == 6
    assert rows(table([3, 4, 7])) == 4
