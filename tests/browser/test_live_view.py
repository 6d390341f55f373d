import io
import re

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from tools.browser import centre, frames

SELECTED = "plot.data.find((trace) => trace.name == 'selected')?.x.length ?? 0"
PROBE = "[plot.data.find((trace) => trace.name == 'probe').y[0]]"
RANGE = "[...plot.layout.xaxis.range, ...plot.layout.yaxis.range]"
PICTURES = "[...document.querySelectorAll('.live .painted canvas')].map((canvas) => canvas.toDataURL())"


def test_overview_fits_a_projector_and_circles_are_round(visit):
    tab = visit()
    assert re.search(r"\d+ of 500 rows flagged at α = 1%; about 5 expected by chance", tab.text)
    assert tab.page.locator(".live figure").count() == 4
    assert tab.page.locator(".stMain").evaluate("(main) => main.scrollHeight <= main.clientHeight")
    circle = tab.page.locator(".live .plot").nth(2).locator(".js-line").last.bounding_box()
    assert circle["width"] == pytest.approx(circle["height"], abs=1.5)


@pytest.mark.parametrize("slider", ["rho", "sx", "n"])
def test_the_panels_move_while_the_pointer_is_down(visit, slider):
    tab = visit()
    tab.page.locator(".live .more").click()
    assert tab.drag(f"#live-{slider}", -30, release=False) >= 3
    before, seen = tab.page.evaluate(PICTURES), frames(tab.page)
    x, y = centre(tab.page.locator(f"#live-{slider}"))
    tab.page.mouse.move(x + 25, y)
    tab.page.wait_for_function("(seen) => document.querySelector('.live').dataset.frame > seen", arg=seen)
    tab.page.wait_for_timeout(300)
    changed = [a != b for a, b in zip(before, tab.page.evaluate(PICTURES), strict=True)]
    assert changed[:2] == [True, True]  # T² is free of ρ and σ, so its panel need not change
    assert len(changed) == 4


def test_the_probe_moves_in_every_panel_and_its_handle_sits_on_plotlys_marker(visit):
    tab = visit()
    before, ranges = [tab.chart(k, PROBE) for k in range(4)], tab.chart(0, RANGE)
    tab.drag("[data-handle=probe]", 70, 60)
    assert all(tab.chart(k, PROBE) != before[k] for k in range(4))
    assert tab.chart(0, RANGE) == pytest.approx(ranges)
    marker = tab.page.locator(".live .plot").first.locator(".point").last
    assert centre(tab.page.locator("[data-handle=probe]")) == pytest.approx(centre(marker), abs=1.5)


def test_the_keyboard_moves_sliders_and_the_probe(visit):
    tab = visit()
    tab.page.get_by_label("Correlation ρ").press("ArrowLeft")
    tab.page.wait_for_url("**/?rho=0.69")
    tab.page.locator("[data-handle=probe]").press("ArrowUp")
    tab.page.wait_for_url("**probe=*")
    tab.page.get_by_role("button", name="row 81").press("Enter")
    assert tab.expect("1 selected").page.evaluate("document.activeElement.textContent") == "row 81"


def test_a_finger_drags_the_probe_on_a_phone(visit):
    tab = visit(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    assert tab.page.locator(".stMain").evaluate("(main) => main.scrollWidth <= main.clientWidth")
    (x, y), before = centre(tab.page.locator("[data-handle=probe]")), tab.chart(0, PROBE)
    touch = tab.page.context.new_cdp_session(tab.page)
    for kind, points in [("touchStart", [0]), ("touchMove", [20]), ("touchMove", [50]), ("touchEnd", [])]:
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x + d, "y": y + d} for d in points]}
        )
    tab.page.wait_for_url("**probe=*")
    assert tab.settle().chart(0, PROBE) < before


def test_a_selection_in_one_panel_marks_the_rows_in_all(visit):
    tab = visit()
    tab.page.locator(".live .plot").first.hover()
    tab.press("Box Select").sweep(0).expect("selected")
    counts = {tab.chart(k, SELECTED) for k in range(4)}
    assert len(counts) == 1
    assert 50 < counts.pop() < 500
    assert tab.press("Clear").chart(3, SELECTED) == 0


def test_hover_names_a_row_and_a_click_selects_it(visit):
    tab = visit().upload(
        b"name,a,b\n" + b"".join(b"<i>n%d</i>,%d.5,%d.1\n" % (k, k * k % 17, k * 7 % 11) for k in range(20))
    )
    tab.page.mouse.move(*centre(tab.page.locator(".live .plot").nth(3).locator(".point").nth(4)))
    assert "<i>n4</i> (row 5)" in tab.page.locator(".hovertext").text_content()
    tab.page.mouse.down()
    tab.page.mouse.up()
    assert tab.expect("1 selected").chart(0, SELECTED) == 1


def test_zoom_survives_updates_until_a_refit_or_a_new_file(visit, inputs):
    tab = visit().upload(inputs / "clean.csv")
    whole, zoomed = tab.chart(0, RANGE), tab.sweep(0).chart(0, RANGE)
    assert zoomed[1] - zoomed[0] < 0.5 * (whole[1] - whole[0])
    tab.drag("#live-alpha", 40)
    assert tab.chart(0, RANGE) == pytest.approx(zoomed)
    assert tab.press("Refit view").chart(0, RANGE) == pytest.approx(whole)
    assert tab.sweep(0).upload(inputs / "clean.csv").chart(0, RANGE) == pytest.approx(whole)


def test_charts_have_text_alternatives_and_export(visit):
    tab = visit(color_scheme="dark")
    assert tab.page.get_by_role("figure", name="Whitened by ZCA. The ellipses are now circles.").count() == 1
    tab.page.locator(".live .plot").first.hover()
    assert tab.download("Download as PNG").startswith(b"\x89PNG")
    assert b"The data and their covariance" in tab.download("Download as SVG")


def test_a_drag_works_through_streamlit_when_a_proxy_blocks_the_socket(visit):
    tab = visit(before=lambda page: page.route_web_socket("**/live/socket", lambda socket: socket.close()))
    assert tab.drag("#live-rho", -40) >= 3
    assert "rho=-0." in tab.page.url


def ink(picture):
    """Which pixels are strongly coloured or dark, as marks are and the grid is not."""
    return np.asarray(Image.open(io.BytesIO(picture)).convert("RGB")).min(axis=2) < 190


@pytest.mark.parametrize(("path", "slider"), [("", "rho"), ("covariance?tab=density", "rho"), ("distance", "fade")])
def test_the_canvas_paints_what_plotly_draws(visit, path, slider):
    tab = visit(path)
    stages = tab.page.locator(".live .stage")
    tab.drag(f"#live-{slider}", -30, release=False)
    tab.page.wait_for_function("() => !document.querySelector('.live.waiting')")
    tab.page.wait_for_timeout(300)
    assert tab.page.locator(".live .painted").count() > 0
    painted, ranges = (
        [stage.screenshot() for stage in stages.all()],
        [tab.chart(k, RANGE) for k in range(stages.count())],
    )
    tab.page.mouse.up()
    assert tab.settle().page.locator(".live .painted").count() == 0
    held = [k for k, before in enumerate(ranges) if tab.chart(k, RANGE) == pytest.approx(before)]
    assert held
    for k in held:  # the other charts widened their axes after the drag
        canvas, plotly = ink(painted[k]), ink(stages.nth(k).screenshot())
        for one, other in ((canvas, plotly), (plotly, canvas)):
            assert (one & ~ndimage.binary_dilation(other, iterations=2)).sum() < 0.02 * one.sum()
