"""Seeing and correcting how a file was read."""

from pathlib import Path

import pandas as pd
import pytest

FILES = Path(__file__).parents[1] / "faults" / "reading"


def test_a_choice_is_named_on_the_page_and_corrected_on_the_data_page(visit):
    tab = visit("outliers").upload(FILES / "second_table_same_header.csv").expect("The file has 1 other table")
    tab.page.get_by_role("link", name="Check how it was read").click()
    tab.expect("36 of 36 rows")
    assert "fund_a" in tab.page.locator(".excerpt .names").inner_text()
    assert "Yearly returns" in "".join(tab.page.locator(".excerpt .out").all_inner_texts())
    tab.page.get_by_label("Last row on line").fill("31")
    tab.page.keyboard.press("Enter")
    tab.expect("30 of 30 rows")
    tab.page.get_by_role("combobox", name="Table").click()
    tab.page.get_by_role("option", name="lines 41 to 43").click()
    tab.expect("3 of 3 rows")


def test_a_missing_code_is_undone_and_a_long_table_is_spread_with_one_click(visit):
    tab = visit("data").upload(FILES / "code_minus_99_99.csv").expect("40 of 60 rows")
    tab.press("Count as numbers").expect("60 of 60 rows")
    tab.upload(FILES / "long_format.csv", "long.csv").press("Spread it into columns")
    tab.expect("20 of 20 rows are complete in the 3 variables")


def test_cells_pasted_from_the_clipboard_stay_in_the_box_beside_their_question(visit):
    tab = visit("data", permissions=["clipboard-read", "clipboard-write"]).upload(FILES / "dose.csv")
    text = (FILES / "amb.tsv").read_text()
    tab.page.evaluate("(text) => navigator.clipboard.writeText(text)", text.replace("\n", "\r\n"))
    tab.page.get_by_text("Paste cells from a spreadsheet").click()
    box = tab.page.get_by_label("Cells, with their column names")
    box.click()
    tab.page.keyboard.press("ControlOrMeta+v")
    tab.press("Use these cells").expect("could be 7.176 or 7176")
    answer = tab.page.get_by_role("button", name="7,176 is 7176")
    assert box.input_value() == text
    assert abs(answer.bounding_box()["y"] - box.bounding_box()["y"]) < 200
    answer.click()
    tab.expect("30 of 30 rows")


def test_refused_cells_leave_the_box_when_files_are_forgotten(visit):
    tab = visit("data")
    tab.page.get_by_text("Paste cells from a spreadsheet").click()
    box = tab.page.get_by_label("Cells, with their column names")
    box.fill("a private remark\nand another")
    tab.press("Use these cells").expect("No table was found")
    assert "private" in box.input_value()
    tab.press("Forget my files")
    assert box.input_value() == ""


@pytest.mark.parametrize("page", ["", "outliers", "outliers?tab=why"])
def test_a_blamed_column_is_left_out_with_one_press_and_comes_back_with_another(visit, page):
    tab = visit(page).upload(FILES / "half_empty_results.csv").expect("All 4 columns of measurements are analysed")
    tab.upload(FILES / "last_row_times_ten.csv", "people.csv").expect("Not a measurement?")
    tab.press("Leave out h").expect("2 of 4 columns are analysed. Left out: h.")
    assert "h is 1,718" not in tab.text
    tab.press("Reset columns").expect("h is 1,718")


def test_the_first_screen_changes_the_columns_and_a_later_file_starts_afresh(visit):
    tab = visit().upload(FILES / "design_codes.csv").expect("2 of 4 columns are analysed. Left out: Room and Block.")
    tab.press("Change columns").expect("look like codes for groups or blocks")
    tab.page.get_by_role("combobox", name="Variables").click()
    tab.page.get_by_role("option", name="Room").click()
    tab.expect("3 of 4 columns are analysed")
    tab.page.mouse.click(1300, 700)
    tab.settle().upload(FILES / "dose.csv", "other.csv").expect("All 6 columns of measurements are analysed")
    tab.upload(FILES / "lab_dup.csv", "lab.csv").press("Choose the keys")
    tab.page.get_by_role("button", name="Spread", exact=True).click()
    tab.expect("K of S040").expect("of 80 rows")
    assert tab.page.get_by_role("alert").filter(has_text="no column").count() == 0


def test_after_a_sheet_fails_the_controls_act_on_the_sheet_on_show(visit, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.read_csv(FILES / "design_codes.csv").to_excel(book, sheet_name="Data", index=False)
        pd.DataFrame().to_excel(book, sheet_name="Empty")
    tab = visit("data").upload(tmp_path / "book.xlsx").expect("80 of 80 rows")
    tab.page.get_by_role("combobox", name="Table").click()
    tab.page.get_by_role("option", name="sheet 'Empty'").click()
    tab.expect("The sheet is empty")
    tab.page.get_by_label("Last row on line").fill("31")
    tab.page.keyboard.press("Enter")
    tab.expect("30 of 30 rows")


def test_on_a_phone_nothing_covers_the_buttons_above_the_page(visit):
    tab = visit("outliers").upload(FILES / "long_wrong_key.csv")
    tab.page.set_viewport_size({"width": 390, "height": 664})
    tab.settle()
    for name in ("Change columns", "Choose the keys"):
        button = tab.page.get_by_role("button", name=name)
        assert button.evaluate(
            """(button) => {
                const box = button.getBoundingClientRect();
                return button.contains(document.elementFromPoint(box.right - 30, box.top + 4));
            }"""
        )
