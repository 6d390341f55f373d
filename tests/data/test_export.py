import csv
import io
import json
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mvlib as mv
from mvlib.data.export import with_verdicts

# As saved by format version 1. It must load in every later release.
VERSION_1 = """{
  "format": "covariance-explorer-baseline",
  "version": 1,
  "columns": ["\\u9577\\u3055", "log(mass)"],
  "n": 30,
  "mean": [10.0, 2.0],
  "cov": [[4.0, 2.0], [2.0, 10.0]],
  "factor": [[2.0, 1.0], [0.0, 3.0]]
}"""


def cells(frame):
    content = mv.to_csv(frame)
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_no_cell_can_run_as_a_formula_and_numbers_stay_numbers():
    frame = pd.DataFrame(
        {"=1+1": ["=A1", " @x", "-2+3", "工場"], "n": [-1.5, 2, 3, 4], "mixed": [-5.0, "+cmd", None, "ok"]}
    )
    assert cells(frame) == [
        ["'=1+1", "n", "mixed"],
        ["'=A1", "-1.5", "-5.0"],
        ["' @x", "2", "'+cmd"],
        ["'-2+3", "3", ""],
        ["工場", "4", "ok"],
    ]


def test_the_export_keeps_every_row_column_and_stray_cell(inputs):
    table = mv.read_table(inputs / "b_stray_text.csv")
    header, *rows = cells(
        with_verdicts(table.as_written().assign(verdict="mine"), {"": mv.outliers(table.data.dropna())})
    )
    assert header[4:] == [
        "verdict",
        "T²",
        "limit",
        "p-value",
        "verdict (2)",
        "main cause",
        "predicted from",
        "predicted to",
    ]
    assert len(rows) == 30
    assert (rows[7][1], rows[7][8]) == ("scale jammed", "no verdict")
    assert rows[16][8:10] == ["flagged", "mass_g"]


def test_a_version_1_baseline_opens_whole():
    model = mv.load_baseline(VERSION_1)
    assert (model.columns, model.n) == (("長さ", "log(mass)"), 30)
    assert_allclose(model.cov, [[4, 2], [2, 10]])
    new = pd.DataFrame({"mass": [1.0], "長さ": [12]})
    assert mv.outliers(mv.log_columns(new, ["mass"]), reference=model).t2.item() == pytest.approx(2)
    assert mv.Baseline.of(model).judge(new).t2.item() == pytest.approx(2)


def test_a_version_2_baseline_gives_the_verdicts_that_it_gave_when_saved():
    result = mv.screen(mv.example("penguins"), reference=mv.load_baseline(Path(__file__).with_name("baseline_v2.json")))
    assert_allclose([result.t2.sum(), result.limit], [1381.614876, 14.290178], rtol=1e-6)
    assert result.apart.sum() == 123


def test_a_version_2_baseline_keeps_its_groups_sparse_columns_and_codes():
    """The CSV holds new rows, with the verdicts that the release which saved the baseline gave them."""
    rows = pd.read_csv(Path(__file__).with_name("baseline_v2_sparse.csv"))
    baseline = mv.load_baseline(Path(__file__).with_name("baseline_v2_sparse.json"))
    for opened in (baseline, mv.load_baseline(mv.save_baseline(baseline))):
        result = opened.judge(rows.iloc[:, :5].rename(columns=int))
        assert (result.alpha, opened.codes) == (0.005, {5: [-99]})
        assert result.flags.tolist() == rows["flagged"].tolist()
        assert_allclose(result.t2[2:], rows["t2"][2:], rtol=1e-5)
        assert result.apart[4:].tolist() == rows["apart"][4:].tolist()


def test_a_version_3_baseline_gives_the_scores_that_it_gave_when_saved_and_is_written_back_unchanged():
    saved = Path(__file__).with_name("baseline_v3.json")
    rows = pd.read_csv(saved.with_suffix(".csv"))
    baseline = mv.load_baseline(saved)
    assert_allclose(baseline.judge(rows).t2, rows["t2"], rtol=1e-5)
    written, kept = json.loads(mv.save_baseline(baseline)), json.loads(saved.read_text())
    assert_allclose(written["models"][0].pop("exact")["cov"], kept["models"][0].pop("exact")["cov"])
    assert written == kept


@pytest.mark.parametrize(
    "name", ["clean.csv", "b_scales.csv", "b_offset.csv", "b_collinear_columns.csv", "a_cp932.csv"]
)
def test_a_saved_baseline_gives_the_same_verdicts(sample, tmp_path, name):
    data, path = sample(name), tmp_path / "baseline.json"
    mv.save_baseline(mv.fit(data), path)
    before, after = (mv.outliers(data, reference=model).to_frame() for model in (mv.fit(data), mv.load_baseline(path)))
    pd.testing.assert_frame_equal(before, after, rtol=1e-12)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "update Covariance Explorer"),
        ({"format": "other"}, "not a saved baseline"),
        ({"mean": [1, None]}, "“mean” is not a full set of numbers"),
        ({"mean": [1]}, "differ in size"),
        ({"cov": [[4, 2], [2, 11]]}, "disagree"),
        ({"columns": ["a", "a"]}, "2 different columns"),
        ({"n": "thirty"}, "row count"),
    ],
)
def test_a_damaged_baseline_names_the_damage(change, message):
    with pytest.raises(mv.DataError, match=message):
        mv.load_baseline(json.dumps(json.loads(VERSION_1) | change))


@pytest.mark.parametrize("content", [VERSION_1[:80].encode(), b"", b"\xff\xfe\x00", b"a,b\n1,2"])
def test_a_file_that_is_not_json_is_refused(content):
    with pytest.raises(mv.DataError, match="not complete JSON"):
        mv.load_baseline(content)


def test_the_log_of_a_negative_value_is_refused(sample):
    with pytest.raises(mv.DataError, match="temp_c is zero or negative in row 4"):
        mv.log_columns(sample("clean.csv"), ["temp_c"])
