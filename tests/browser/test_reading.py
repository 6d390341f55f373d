"""Seeing and correcting how a file was read."""

from pathlib import Path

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
