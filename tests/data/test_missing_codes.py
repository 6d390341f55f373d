"""Which numbers are taken to stand for a missing measurement."""

import numpy as np
import pytest

from mvlib.data.codes import given_codes, likely_codes
from mvlib.errors import DataError

HEIGHTS = [161.5, 170.2, 158.9, 181.0, 175.4, 166.3, 172.8]
RAIN = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 12, 250, 1400]
CHANGES = [-40, -3, -2, -1, 0, 1, 2, 3, 45]
ANSWERS = [1, 2, 3, 2, 1, 3, 2]


def repeated(code, values):
    return likely_codes({"x": np.array([*values, code, code], float)})[1].get("x", [])


@pytest.mark.parametrize(
    ("code", "values"),
    [
        (-999, HEIGHTS),
        (float(np.float32(-99.9)), HEIGHTS),
        (-99_999_999, HEIGHTS),
        (1e36, HEIGHTS),
        (-99, [0, 500, 1000, 1500, 2000]),
        (-99, [-60, *CHANGES]),
        (9999, [0, 0, 0, 0, 0, 0, 12]),
        (-999, [-999] * 6),
        (99, ANSWERS),
        (-9, ANSWERS),
        (-200, CHANGES),
        (-1, RAIN),
    ],
)
def test_a_code_lies_apart_from_the_values(code, values):
    assert repeated(code, values) == [code]


@pytest.mark.parametrize(
    ("code", "values"),
    [
        (-999, [1, 2, 3]),
        (9999, [5200, 6400, 7100, 8800, 9500]),
        (9999, [0, 0, 0, 0, 0, 0, 7000]),
        (9, ANSWERS),
        (99, [0] * 6),
        (99, [62, 71, 85, 90, 77]),
        (99.99, [4.99, 9.99, 14.99, 19.99, 24.99]),
        (-5, ANSWERS),
        (-9, [0, 10, 20, 10, 20]),
        (-100, [-80, *CHANGES]),
        (-3, RAIN),
        (-1, [0, 1, 2, 3, 4, 5, 6]),
        (-450, HEIGHTS),
    ],
)
def test_a_number_that_may_be_measured_is_no_code(code, values):
    assert repeated(code, values) == []


def test_a_column_may_have_several_codes():
    assert repeated(-999, [*HEIGHTS, -99, -99]) == [-999, -99]


def test_a_lone_code_is_only_reported_and_a_lone_minus_one_is_not():
    columns = {"x": np.array([*HEIGHTS, -999]), "y": np.array([*HEIGHTS, -1])}
    assert likely_codes(columns) == ({"x": -999}, {})


def test_a_code_may_repeat_in_another_column():
    columns = dict.fromkeys("xy", np.array([*HEIGHTS, -1]))
    assert likely_codes(columns) == ({"x": -1, "y": -1}, {"x": [-1], "y": [-1]})


def test_given_codes_apply_to_the_columns_that_hold_them():
    columns = {"x": np.array([1.0, 7]), "y": np.array([2.0, 7])}
    assert given_codes(columns, [1, 7]) == {"x": [1, 7], "y": [7]}
    assert given_codes(columns, {"y": 7, "z": 1}) == {"y": [7]}
    with pytest.raises(DataError, match="must be numbers"):
        given_codes(columns, ["none"])
