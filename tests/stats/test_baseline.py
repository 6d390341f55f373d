"""A verdict's model, frozen, saved, and applied to new rows."""

import json
import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mvlib as mv

FAULTS = Path(__file__).parents[1] / "faults"
METHODS = {"classical": mv.outliers, "robust": partial(mv.outliers, robust=True), "screened": mv.screen}


def read(name):
    return mv.read_table(FAULTS / name)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_baseline_keeps_its_groups_logs_and_level_and_no_rows(method):
    old, new = read("lines_march.csv"), read("lines_april.csv")
    result = METHODS[method](mv.log_columns(old, ["mass_g"]), groups=old.data["line"], alpha=0.005)
    saved = mv.save_baseline(result)
    before, after = mv.Baseline.of(result).judge(new), mv.load_baseline(saved).judge(new)
    assert_allclose(before.t2, after.t2, rtol=1e-9)
    assert (after.alpha, after.scores.method, after.flags[9]) == (0.005, method, True)
    assert not mv.outliers(new, reference=mv.fit(old)).flags[9]
    assert json.loads(saved)["version"] == 3
    assert "1037.64" not in saved


def test_a_new_group_gets_no_verdict_and_a_note():
    old, new = read("lines_march.csv"), read("lines_april.csv").data
    new.loc[3, "line"] = "West"
    result = mv.Baseline.of(mv.outliers(old, groups=old.data["line"])).judge(new)
    assert "No verdict for row 3, because the baseline has no fit for West." in result.notes


@pytest.mark.parametrize("method", METHODS)
def test_a_broken_constant_or_relation_is_flagged_as_the_cause(method):
    x = np.random.default_rng(0).lognormal(size=(203, 3)).round(3)
    frame = pd.DataFrame(x, columns=list("abc")).assign(total=x.sum(axis=1), leak=0.0)
    frame.iloc[200:] = [1, 1, 1, 3, 0]
    frame.loc[201, "total"], frame.loc[202, "leak"] = 3.01, 0.1
    result = mv.load_baseline(mv.save_baseline(METHODS[method](frame[:200]))).judge(frame[200:], alpha=1e-6)
    assert result.flags.tolist() == [False, True, True]
    assert result.to_frame()["main cause"].tolist()[1:] == ["total", "leak"]
    assert_allclose(result.causes()["low"], [3, 0], atol=1e-9)


def test_a_row_with_blanks_has_the_p_value_of_its_other_columns():
    old, new = read("march.csv"), read("heavy_april.csv")
    frame = new.data[old.variables].dropna()
    result = mv.Baseline.of(mv.outliers(old)).judge(frame.assign(hardness=None))
    others = [name for name in old.variables if name != "hardness"]
    expected = mv.outliers(frame[others], reference=mv.fit(old.data[old.variables].dropna()[others]))
    assert_allclose(result.p_values.clip(1e-12), expected.p_values.clip(1e-12), rtol=1e-6)
    assert result.cells()["hardness"].isna().all()


def test_a_screen_can_be_pickled():
    result = pickle.loads(pickle.dumps(mv.screen(read("march.csv"))))
    assert mv.screen(read("heavy_april.csv"), reference=result.model).flags[25]


@pytest.mark.parametrize("method", METHODS)
def test_damage_to_any_part_of_a_saved_baseline_gives_a_message(method):
    old = read("lines_march.csv")
    content = json.loads(mv.save_baseline(METHODS[method](old, groups=old.data["line"])))
    places = [(content, key) for key in content if key != "fdr"]
    places += [(content["models"][0], key) for key in content["models"][0] if key != "held_out"]
    for owner, key in places:
        kept = owner[key]
        for wrong in ([[]], {"x": None}, -1.5):
            owner[key] = wrong
            with pytest.raises(mv.DataError, match=r"damaged|not a saved baseline"):
                mv.load_baseline(json.dumps(content))
        owner[key] = kept
