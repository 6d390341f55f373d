"""Files on which a verdict was once wrong."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mvlib as mv

FAULTS = Path(__file__).parents[1] / "faults"


def read(name):
    return mv.read_table(next(FAULTS.glob(f"*/{name}.csv")))


@pytest.mark.parametrize(
    ("name", "rows", "reason"),
    [
        ("three_weights_in_grams", [5, 10, 16], "weight_kg is 56,100; the others run from 56.8 to 85"),
        ("zero_inflated_one_slip", [1], "spend is 20,000; the others run from 0 to 69.19"),
        ("three_equal_gross", [11, 501, 901], "dose_mg is 5,000; the others are all 5"),
        ("one_gross_in_constant_29_rows", [11], "dose_mg is 5,000; the others are all 5"),
        ("income_in_thousands", [1], "income is 40; the others run from 5,252 to 554,679"),
        ("block_in_grams", list(range(101, 113)), "weight_kg is 81,200; the others run from 42.3 to 98.8"),
        ("plant_zero", [78], "pressure is 0; the others run from 4.642 to 6.001"),
    ],
)
def test_the_gross_rows_are_flagged_at_any_level_and_say_why(name, rows, reason):
    result = mv.screen(read(name), alpha=0.0001)
    assert (np.flatnonzero(result.scores.gross) + 1).tolist() == rows
    assert result.flags[rows].all()
    assert result.reasons()[rows[0]] == reason
    assert reason in repr(result)


@pytest.mark.parametrize(("name", "row", "column"), [("total_doubled", 1, "total"), ("missed_spike", 51, "volume")])
def test_what_plain_t2_puts_far_out_is_flagged(name, row, column):
    assert mv.screen(read(name)).causes().loc[row, "column"] == column


def test_rows_in_grams_are_one_sentence_and_no_group():
    result = mv.screen(read("block_in_grams"))
    assert result.sentence() == (
        "15 of 200 rows stand out. 12 rows have weight_kg about 1,000 times the others'. Is it in another unit?"
    )
    later = mv.load_baseline(mv.save_baseline(result)).judge(read("all_in_grams"))
    assert later.sentence().startswith("100 of 100 rows stand out. 100 rows have weight_kg about 1,000 times")


def test_a_baseline_with_slips_passes_no_absurd_weight():
    baseline = mv.load_baseline(mv.save_baseline(mv.screen(read("three_weights_in_grams"))))
    new = pd.DataFrame({"height_cm": 170.0, "weight_kg": [70, 70_000, 7e9], "age": 40})
    assert baseline.judge(new).flags.tolist() == [False, True, True]


def test_rare_answers_are_not_flagged():
    assert mv.screen(read("rare_yes_no_clean")).flags.sum() <= 2


@pytest.mark.parametrize("name", ["tiny_group", "log_beside_its_source"])
def test_a_logarithm_beside_its_source_is_no_cause_and_makes_no_group(name):
    table = read(name)
    result = mv.screen(table)
    assert result.model.derived_columns == ["log_income", "log_weight"]
    assert not result.causes()["column"].str.startswith("log").any()
    assert not result.apart.any()
    data = table.data.astype(float)
    data.loc[9, ["weight", "log_weight"]] = 0.12, np.log(0.12)
    assert mv.screen(data).causes().loc[9, "column"] == "weight"


def test_a_table_does_not_say_that_it_left_out_a_row_which_is_flagged():
    table = read("left_out_but_flagged")
    assert mv.screen(table).flags[5]
    assert "left out" not in " ".join(table.notes)


def test_classical_t2_predicts_sound_cells_from_sound_cells():
    data = mv.example("nhanes").data[["height_cm", "weight_kg", "age"]].astype(float)
    data.loc[10, "weight_kg"] *= 10
    told = mv.outliers(data, leave_out=[10]).explain(10)
    rest = mv.fit(data.drop(10)).marginal(["height_cm", "age"]).conditional({"age": data.loc[10, "age"]})
    assert told.loc["height_cm", ["expected", "sd"]].tolist() == pytest.approx([rest.mean.item(), rest.std.item()])


def test_some_rows_of_a_verdict_keep_its_false_discovery_rate():
    result = mv.outliers(mv.Recipe(outlier_share=0.02).draw()[0], alpha=0.05, fdr=True)
    part = result.take(np.arange(250))
    assert "a false discovery rate of 5%" in part.sentence()
    assert part.flags.tolist() == result.flags[:250].tolist()


def test_results_print_on_a_console_without_greek():
    code = "import mvlib as mv; t = mv.example('blood'); print(t, mv.screen(t), mv.outliers(t), mv.fit(t).whitening())"
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, cwd=FAULTS.parents[1], check=True)
    assert "At alpha = 1%" in done.stdout.decode("cp1252")


@pytest.mark.parametrize(("name", "row"), [("plant", 401), ("plant_zero", 401), ("plant_desc", 200)])
def test_the_step_in_pressure_is_found_at_its_first_row_in_time(name, row):
    assert mv.level_shifts(read(name))[["column", "row"]].to_numpy().tolist() == [["pressure", row]]


def test_a_burst_in_the_baseline_is_flagged_and_takes_no_blame_for_later_rows():
    data = read("plant_burst").data.drop(columns="timestamp")
    own = mv.screen(data.loc[:400])
    assert own.flags.loc[101:125].all()
    later = mv.Baseline.of(own).judge(data.loc[401:])
    assert (later.flags.sum(), later.apart.sum()) == (200, 0)
    assert (later.causes()["column"] == "pressure").all()


@pytest.mark.parametrize("judge", [mv.screen, mv.outliers])
def test_a_baseline_keeps_its_level_and_takes_no_options_of_a_fit(judge):
    table = read("plant")
    baseline = mv.load_baseline(mv.save_baseline(judge(table, alpha=0.001)))
    assert (judge(table, reference=baseline).alpha, judge(table, reference=baseline, alpha=0.05).alpha) == (0.001, 0.05)
    for options in ({"leave_out": [3]}, {"as_is": ["ph"]} if judge is mv.screen else {"robust": True}):
        with pytest.raises(mv.DataError, match="already fitted"):
            judge(table, reference=baseline, **options)


@pytest.mark.parametrize("judge", [mv.screen, mv.outliers])
def test_a_saved_verdict_keeps_the_missing_codes_of_its_table(judge):
    table = read("missing_codes")
    ((name, (code,)),) = table.codes.items()
    new = pd.DataFrame({"height_cm": [170.0], "weight_kg": 70.0, "age": 40.0}).assign(**{name: code})
    assert not mv.load_baseline(mv.save_baseline(judge(table))).judge(new).flags.any()
    numbers = dict(zip(table.variables, range(3), strict=True))
    baseline = mv.Baseline.of(judge(table.analysed.rename(columns=numbers)), codes={numbers[name]: [code]})
    assert not mv.load_baseline(mv.save_baseline(baseline)).judge(new.rename(columns=numbers)).flags.any()


def leaves(content):
    """Each key of a JSON value, however deep, with its owner."""
    for key, value in content.items():
        yield content, key
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, dict):
                yield from leaves(part)


@pytest.mark.parametrize("version", [2, 3])
def test_any_damage_to_a_saved_screen_gives_a_message_or_a_verdict(version):
    saved = (FAULTS / "baselines/baseline.json").read_text()
    new = read("plant").data[:5]
    content = json.loads(saved if version == 2 else mv.save_baseline(mv.screen(read("plant"))))
    assert content["version"] == version
    for owner, key in list(leaves(content)):
        kept = owner[key]
        for wrong in (1e30, 10**400, -1, "x", None, [], [[1]], {}):
            owner[key] = wrong
            try:
                assert mv.Baseline.of(mv.load_baseline(json.dumps(content))).judge(new).sentence()
            except mv.DataError as error:
                assert str(error).endswith(".")
        owner[key] = kept
    content["models"][0]["clusters"][0]["n"] = 1e30
    with pytest.raises(mv.DataError, match="row count"):
        mv.load_baseline(json.dumps(content))
