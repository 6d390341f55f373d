"""Each page's main gesture, and files in and out."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import mvlib as mv
from tools.browser import centre


def test_an_upload_and_its_choices_survive_a_page_switch(visit, inputs):
    tab = visit().upload(inputs / "clean.csv").expect("1 of 30 rows stands out")
    tab.page.get_by_label("Up", exact=True).select_option("ratio")
    tab.drag("#live-alpha", 40)
    before = tab.text
    assert tab.go("Distance").go("Overview").text == before
    assert "row 17" in before
    assert "ratio" not in tab.page.url


def test_two_users_with_one_file_name_see_only_their_own(visit, inputs):
    first, second = visit().upload(inputs / "clean.csv"), visit().upload(inputs / "b_known_ellipse.csv")
    assert "長さ（mm）" in first.upload(inputs / "a_cp932.csv").text
    assert "of 13 rows" in second.go("Data").text


def test_a_failed_upload_keeps_the_data_and_says_which_is_on_show(visit, inputs):
    tab = visit().upload(inputs / "clean.csv", "good.csv").upload(b"", "bad.csv")
    assert re.search(
        r"bad.csv could not be read. The file is empty.*Still showing: good.csv",
        tab.page.get_by_test_id("stAlert").inner_text(),
    )
    assert "1 of 30 rows stands out" in tab.text


def test_odd_names_appear_letter_for_letter(visit, inputs):
    names = [*(inputs / "b_odd_names.csv").read_text().splitlines()[0].split(","), ":smile: -> `x` www.a.org"]
    rows = [f"{k * 7 % 23}.5,{k * k % 7}.1,{k * k % 19}.2,{k**3 % 17}.3,1" for k in range(20)]
    tab = visit("data").upload("\n".join([",".join(names), *rows]).encode())
    for name in names:
        expect(tab.page.locator(".stMain")).to_contain_text(name, use_inner_text=True)
    assert f"{names[4]} has one value only" in tab.page.locator(".stMain li").first.inner_text()
    tab.go("Overview").page.get_by_label("Across").select_option(names[0])
    tab.settle().page.get_by_label("Up", exact=True).select_option(names[1])
    assert tab.settle().page.locator(".live .xtitle").first.text_content() == names[0]
    assert tab.page.locator(".live .ytitle").first.text_content() == names[1]


def test_a_repeated_code_is_missing_by_default(visit, inputs):
    tab = visit().upload(inputs / "b_missing_code.csv").expect("3 rows with blanks")
    assert "15.56" in tab.press("Classical").expect("1 of 27 rows").text


def test_covariance_follows_a_dragged_tip_and_a_dragged_point(visit):
    tab = visit("covariance?n=30")
    start = tab.page.locator(".lead").inner_text()
    x, y = centre(tab.page.locator("[data-handle=tip0]"))
    tab.drag("[data-handle=tip0]", -20, 230)
    assert "The correlation is −0." in tab.text
    assert centre(tab.page.locator("[data-handle=tip0]")) == pytest.approx((x - 20, y + 230), abs=25)
    before = tab.page.locator(".lead").inner_text()
    tab.press("Add a point").drag("[data-handle=move]", 300, -10)
    assert tab.page.locator(".lead").inner_text() != before
    assert tab.press("Reset").page.locator(".lead").inner_text() == start


def test_a_heat_map_click_picks_the_pair(visit):
    tab = visit("covariance?data=iris&tab=many&show=heat")
    tab.page.mouse.click(*centre(tab.page.locator(".live .plot").nth(1).get_by_text("0.96", exact=True)))
    assert "correlation 0.96" in tab.expect("petal_length and petal_width have").text


def test_distance_fades_between_the_diagonal_and_the_full_form(visit):
    tab = visit("distance")
    diagonal, full = tab.page.locator(".lead b").all_inner_texts()
    tab.drag("#live-unit", 50)
    assert tab.page.locator(".lead b").all_inner_texts() == [diagonal, full]
    tab.drag("#live-fade", -150)
    assert tab.page.locator(".lead b").all_inner_texts() == [diagonal, diagonal]


def test_whitening_plays_to_the_identity_and_downloads(visit, inputs):
    tab = visit("whitening?t=3.5").upload(inputs / "b_missing_cells.csv")
    tab.page.get_by_role("button", name="Play").click()
    tab.page.wait_for_url("**t=4*")
    assert tab.settle().page.locator(".cells").last.locator("span").all_inner_texts() == ["1.00", "0", "0", "1.00"]
    rows = list(csv.reader(io.StringIO(tab.download("Whitened table").decode("utf-8-sig"))))
    assert (len(rows), rows[2]) == (31, ["2", "", "", "", ""])
    assert sum(float(z) ** 2 for z in rows[17][1:]) == pytest.approx(12.973, abs=1e-3)


def test_outliers_can_be_left_out_put_back_and_explained(visit, inputs):
    tab = visit("outliers").upload(inputs / "b_masked_outliers.csv").expect("10 rows form a separate group")
    assert "Classical: 0 flagged" in tab.press("Robust").expect("10 of 50 rows flagged").text
    tab.page.locator(".live .plot").first.hover()
    tab.press("Box Select").sweep(0, (0.55, 0.2), (0.95, 0.0)).expect("10 selected")
    assert "Classical: 10 flagged" in tab.press("Leave out the 10 selected").text
    assert "Classical: 0 flagged" in tab.press("Put back 10 rows").text
    tab.press("row 42").page.get_by_role("tab", name="Why").click()
    assert "In row 42, " in tab.expect("This row is flagged").text


def test_a_saved_baseline_judges_a_second_file_in_another_session(visit, inputs):
    saved = (
        visit("outliers?tab=new&new=file")
        .upload(inputs / "clean.csv")
        .press("Classical")
        .download("Save this baseline")
    )
    tab = visit("outliers?tab=new&new=saved").upload(saved[:99], "cut.json", zone=1).expect("damaged")
    tab.upload(saved, "baseline.json", zone=1).upload(inputs / "b_new_rows.csv", zone=2).expect("1 of 10 rows flagged")
    assert "19.09" in tab.text
    assert "37.14" in tab.text


def test_the_report_opens_offline_with_names_as_text(visit, inputs, tmp_path):
    tab = visit("outliers?tab=export").upload(inputs / "b_odd_names.csv")
    assert "'=1+1" in tab.download("Your table with verdicts").decode()
    (tmp_path / "report.html").write_bytes(tab.download("Report"))
    tab.page.context.set_offline(True)
    tab.page.goto((tmp_path / "report.html").as_uri())
    tab.page.locator(".js-plotly-plot .point").first.wait_for()
    assert all(text in tab.page.inner_text("body") for text in ("row 17", "<b>length</b> & width", "α per row"))


def test_the_laboratory_tips_over_with_the_mean_of_x(visit):
    tab = visit("regression")
    assert "have correlation −0.73" in tab.text
    tab.drag("#live-xbar", -70)
    assert "have correlation 0." in tab.text
    assert "Each dot is one fit: 2 so far" in tab.press("Redraw once").press("Redraw once").text


def test_noise_fades_dependence_and_a_table_of_counts_is_analysed(visit):
    tab = visit("dependence")
    strength = lambda: float(re.findall(r"√λ₁ = ([\d.]+)", tab.text)[3])  # noqa: E731
    assert strength() > 0.8
    tab.drag("#live-noise", 150)
    assert strength() < 0.4
    tab.page.get_by_role("tab", name="Cross coefficients").click()
    assert "20.00 / 80 = 0.250" in tab.expect("Joint table").upload(b",yes,no\nleft,30,10\nright,10,30\n").text


def test_a_prediction_sets_up_its_picture_and_is_checked(visit):
    tab = visit("distance?data=iris").press("Predict, then reveal").press("Reveal").press("Next question")
    tab.press("Reveal").press("Next question").expect("Flagged over 10 variables")
    assert tab.page.get_by_role("tab", name="A verdict for each row").get_attribute("aria-selected") == "true"
    assert "You were right: more often" in tab.press("more often").press("Reveal").text


def test_a_row_is_found_by_typing_and_picked_in_the_cell_map(visit):
    tab = visit("outliers?data=blood")
    tab.page.get_by_label("Find a row").press_sequentially("99255", delay=20)
    assert "(row 300)" in tab.expect("1 row found for “99255”").text
    assert tab.page.get_by_label("Find a row").input_value() == "99255"
    tab.page.mouse.click(*centre(tab.page.locator(".live .heatmap-label", has_text="▲").first))
    tab.page.wait_for_url("**sel=49*")


def test_a_long_fit_shows_its_progress(visit):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((4000, 400)).round(3)).add_prefix("c").mask(rng.random((4000, 400)) < 0.1)
    tab = visit("outliers")
    tab.page.locator("input[type=file]").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": mv.to_csv(frame)}
    )
    stage = re.compile("Fitting the covariance|Looking for a separate group|Measuring the rows")
    tab.page.get_by_test_id("stAlert").get_by_text(stage).wait_for(state="attached")
    tab.expect("of 4,000 rows").page.locator(".below tbody button").first.click()
    tab.page.get_by_role("button", name="Leave out the 1 selected").click()
    tab.page.locator(".live .busy").get_by_text(stage).wait_for(state="attached")


def test_a_shift_offers_a_baseline_whose_end_can_be_dragged(visit, inputs):
    tab = visit("outliers").upload(inputs.with_name("faults") / "leak.csv").press("Use rows 1 to 90")
    tab.expect("against rows 1 to 90: 10 of 10 rows")
    assert tab.drag('[data-handle="baseline end"]', -120) >= 3
    assert re.search(r"against rows 1 to [67]\d", tab.text)


def test_a_picture_is_whitened_live_stays_out_of_the_link_and_can_be_forgotten(visit, tmp_path):
    Image.effect_mandelbrot((600, 400), (-2, -1, 1, 1), 50).save(path := tmp_path / "mine.jpg")
    tab = visit("whitening?tab=images")
    shown = lambda: tab.page.locator(".live img").first.get_attribute("src")  # noqa: E731
    example = shown()
    tab.page.get_by_role("button", name="Use your own picture").click()
    tab.page.locator("input[type=file]").last.set_input_files(path)
    tab.expect("Remove mine.jpg").page.keyboard.press("Escape")
    assert shown() != example
    assert "Your picture is not in the link" in tab.press("Copy link").text
    tab.press("Forget my files")
    assert shown() == example
    assert tab.drag("#live-eps", -60) >= 3
