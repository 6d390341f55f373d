"""The tour, the first screen, Present, and the keyboard."""

from itertools import combinations

import pytest

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SMALLEST_TEXT = """() => {
    const live = document.querySelector(".live");
    const zoom = live.getBoundingClientRect().width / live.offsetWidth;
    const words = [...document.querySelectorAll(".live *")].filter((node) => node.checkVisibility()
        && !node.closest(".spoken") && [...node.childNodes].some((child) => child.nodeType == 3 && child.data.trim()));
    return zoom * Math.min(...words.map((node) => parseFloat(getComputedStyle(node).fontSize)));
}"""
OVERFLOW = "(live) => [live.scrollHeight - live.clientHeight, live.scrollWidth - live.clientWidth]"


def test_the_first_screen_of_a_phone_has_a_purpose_a_chart_a_control_and_a_hint(visit):
    page = visit(**PHONE).page
    wanted = [page.get_by_text(text).first for text in ("Covariance Explorer.", "Take the tour", "Try:")]
    for one in [*wanted, page.locator(".live .plot").first, page.get_by_label("Correlation ρ")]:
        assert one.bounding_box()["y"] + one.bounding_box()["height"] < 844
    assert page.get_by_label("Spread σ₁").bounding_box()["y"] > 844
    assert not page.locator(".modebar").first.is_visible()


def test_keys_take_the_tour_and_it_ends_on_the_users_table(visit, inputs):
    tab = visit()
    tab.page.get_by_role("link", name="Take the tour").click()
    for step, key in enumerate(["ArrowRight", "PageDown"] * 4 + ["PageDown"], 1):
        tab.expect(f"Step {step} of 10").page.keyboard.press(key)
    tab.page.wait_for_url("**/tour?step=10")
    tab.expect("Your table").upload(inputs / "clean.csv").expect("of 30 rows")
    assert tab.page.title().startswith("Overview")


def test_a_step_leads_on_to_its_page_and_back(visit):
    tab = visit("tour?step=6&cross=1").press("Explore this").expect("with the full Σ⁻¹")
    assert "10.66" in tab.text
    tab.page.go_back()
    assert "10.66" in tab.expect("Step 6 of 10").text


@pytest.mark.parametrize("page", ["", "tour?step=6", "covariance", "distance", "whitening", "outliers", "dependence"])
def test_present_is_large_and_needs_no_scrolling(visit, page):
    tab = visit(page, viewport={"width": 1920, "height": 1080}).press("Present")
    assert "present=1" in tab.page.url
    for k in range(max(tab.page.locator(".live .bar button").count(), 1)):
        if k:
            tab.page.locator(".live .bar button").nth(k).click()
            tab.page.wait_for_timeout(300)
        assert tab.settle().page.locator(".live").evaluate(OVERFLOW) == [0, 0]
        assert tab.page.evaluate(SMALLEST_TEXT) >= 24
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    assert tab.settle().page.locator(".live").evaluate(OVERFLOW) == [0, 0]
    tab.page.keyboard.press("Escape")
    tab.page.wait_for_url(lambda url: "present" not in url)


def test_the_keyboard_selects_a_point_and_a_cell(visit):
    tab = visit()
    for key in ("ArrowUp", "Enter"):
        tab.page.locator(".live .plot").nth(3).press(key)
    tab.page.wait_for_url("**sel=81")
    tab = visit("regression?data=iris&tab=table")
    cells = tab.page.locator(".live figure", has_text="Correlation of the coefficients").locator(".plot")
    for key in ("ArrowRight", "ArrowLeft", "Enter"):
        cells.press(key)
    tab.page.wait_for_url("**a=*&b=*")
    tab = visit("covariance?data=iris&tab=many&show=heat&x=sepal_length&y=petal_width")
    tab.page.get_by_role("application", name="Map of pairs").first.press("ArrowRight")
    tab.page.wait_for_url("**x=petal_length&y=petal_width*")


def test_a_list_of_columns_closes_on_escape_or_a_click_outside(visit):
    page = visit("dependence?tab=cca&data=iris").page
    for close in (lambda: page.keyboard.press("Escape"), lambda: page.locator(".live .lead").click()):
        page.locator(".live .checks summary").first.click()
        close()
        assert page.locator(".live .checks[open]").count() == 0


def test_the_names_on_the_correspondence_map_do_not_cover_each_other(visit):
    labels = visit("dependence?tab=cross").page.locator(".live .plot").last.locator(".textpoint text")
    boxes = [label.bounding_box() for label in labels.all()]
    assert len(boxes) == 14
    for a, b in combinations(boxes, 2):
        sides = (("x", "width"), ("y", "height"))
        assert (
            min(min(a[at] + a[size], b[at] + b[size]) - max(a[at], b[at]) for at, size in sides) < 10
        )  # their halos may touch
