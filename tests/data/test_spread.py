"""Long tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mvlib as mv

FILES = Path(__file__).parents[1] / "faults" / "reading"
ANALYTES = ["Na", "Cl", "K", "Glucose"]


@pytest.fixture
def lab():
    return pd.read_csv(FILES / "long_analyst.csv").drop(columns="analyst")


@pytest.mark.parametrize("name", ["lab_dup.csv", "long_analyst.csv", "long_numid.csv"])
def test_a_lab_table_becomes_80_named_samples(name):
    wide = mv.read_table(FILES / name, spread=True)
    expected = pd.read_csv(FILES / name).pivot_table("value", "sample", "measurement")[ANALYTES]
    assert (wide.label, wide.variables) == ("sample", ANALYTES)
    np.testing.assert_allclose(wide.data[ANALYTES], expected)
    np.testing.assert_allclose(wide.cells()[ANALYTES].astype(float), expected)


def test_a_repeat_is_named_beside_the_verdict_and_so_is_the_offer_to_spread():
    table = mv.read_table(FILES / "lab_dup.csv")
    assert "can be spread" in str(mv.screen(table))
    assert "One measurement is repeated, and its mean is used: K of S040 (4.12 and 4.31, in rows 159 and 321)" in str(
        mv.screen(table.spread())
    )


def test_several_repeats_are_counted(lab):
    wide = mv.Table.from_frame(pd.concat([lab, lab.head(5)])).spread()
    assert wide.doubts[0].brief == "5 measurements are repeated, and their means are used."
    assert wide.doubts[0].endswith("; ….")


def test_a_name_that_is_listed_under_several_headings_gets_a_column_for_each():
    wide = mv.read_table(FILES / "long_wrong_key.csv", spread=True)
    assert wide.data.shape == (10, 18)
    assert wide.data.loc[1, ["tennis", "other (sport)", "other (arts)"]].tolist() == [2.0, 3.9, 14.4]
    assert wide.doubts == []


def test_a_repeat_is_not_told_apart_by_a_column_that_has_nothing_to_do_with_names():
    frame = pd.read_csv(FILES / "long_analyst.csv")
    frame.loc[len(frame)] = ["S001", "Na", 140, "XY"]
    assert mv.Table.from_frame(frame.assign(unit=frame["measurement"] + "/l")).spread().variables == ANALYTES


def test_what_describes_a_row_is_kept_and_what_varies_within_it_is_named(lab):
    frame = lab.assign(ward=np.where(lab.index < 100, "A", "B"), unit=lab["measurement"] + "/l")
    wide = mv.Table.from_frame(frame).spread()
    assert list(wide.data) == ["sample", "ward", *ANALYTES]
    assert "Spreading left out what varies within a row: unit." in wide.notes
    assert not any("left out" in note for note in mv.Table.from_frame(lab).spread().notes)


def test_cells_that_were_lost_before_spreading_are_still_mentioned():
    text = (FILES / "lab_dup.csv").read_bytes().replace(b"137.43", b"haemolysed", 1)
    assert "Before spreading: value, row 1: 'haemolysed'" in str(mv.screen(mv.read_table(text, spread=True)))


def test_the_keys_can_be_chosen(lab):
    numbered = lab.assign(rack=lab.index // 40, place=lab.index // 4 % 10).drop(columns="sample")
    wide = mv.Table.from_frame(numbered).spread("measurement", "value", ["rack", "place"])
    assert (len(wide.data), wide.variables, wide.label) == (80, ANALYTES, None)
    table = mv.Table.from_frame(lab)
    assert table.spread(names="sample", keys="measurement").data.shape == (4, 81)
    assert len(mv.read_table(FILES / "long_analyst.csv", spread={"keys": ["sample", "analyst"]}).data) == 150


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("nope", "value", ["sample"]), "no column nope"),
        (("measurement", "value", []), "at least one key"),
        (("measurement", "value", ["measurement"]), "different columns"),
        (("value", "measurement", ["sample"]), "holds no numbers"),
    ],
)
def test_a_choice_that_cannot_be_spread_names_its_cause(lab, arguments, words):
    with pytest.raises(mv.DataError, match=words):
        mv.Table.from_frame(lab).spread(*arguments)


def test_names_that_would_make_too_many_columns_are_refused():
    frame = pd.DataFrame({"key": "a", "name": np.arange(2001), "value": 1.5})
    with pytest.raises(mv.DataError, match="2,001 columns, and the limit"):
        mv.Table.from_frame(frame).spread("name", "value", ["key"])


@pytest.mark.parametrize(
    "change",
    [
        lambda lab: lab.assign(second=lab["value"] * 1.01),
        lambda lab: lab.assign(rating=np.random.default_rng(0).choice([1, 2, 2, 2, 3], len(lab))),
        lambda lab: pd.concat([lab, lab]),
        lambda lab: lab.iloc[[0, 1, 4, 5]],
        lambda lab: lab.assign(measurement=lab["measurement"] + (lab.index // 4 % 3).astype(str)),
        lambda lab: lab.drop(columns="sample"),
        lambda lab: lab.drop(columns="value"),
        lambda lab: lab.assign(measurement=lab.index % 4, sample=lab.index // 4),
    ],
    ids=["two measures", "a rating too", "all repeated", "two rows", "sparse", "no key", "no values", "no names"],
)
def test_other_tables_are_not_offered_for_spreading(lab, change):
    table = mv.Table.from_frame(change(lab))
    assert table.long is None
    with pytest.raises(mv.DataError, match="does not seem to be long"):
        table.spread()


def test_an_id_for_each_line_is_no_key(lab):
    table = mv.Table.from_frame(lab.assign(line=[f"L{k}" for k in lab.index], value=lab["value"].round(-1)))
    assert table.long == ("measurement", "value", ["sample"])


def test_the_names_are_few_enough_to_be_variables():
    sizes = np.random.default_rng(0).lognormal(size=600)
    frame = pd.DataFrame({"sample": np.repeat([f"S{k}" for k in range(600)], 3), "side": list("abc") * 600})
    assert mv.Table.from_frame(frame.assign(value=np.repeat(sizes, 3))).long.names == "side"


def test_a_column_may_be_called_row(lab):
    assert mv.Table.from_frame(lab.rename(columns={"sample": "row"})).spread().variables == ANALYTES


def test_values_without_a_key_are_not_averaged(lab):
    lab.loc[:7, "sample"] = None
    wide = mv.Table.from_frame(lab).spread("measurement", "value", ["sample"])
    assert (len(wide.data), wide.doubts) == (86, [])


def test_a_misspelt_option_is_named():
    with pytest.raises(mv.DataError, match="not key"):
        mv.read_table(FILES / "lab_dup.csv", spread={"key": "sample"})


def test_the_values_are_never_a_key():
    frame = pd.DataFrame({"who": np.repeat(list("abcd"), 6), "item": list("xxxyyy") * 4, "rating": [1, 5, 2] * 8})
    assert mv.Table.from_frame(frame).long is None
