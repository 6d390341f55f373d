"""Drags and first visits in Chromium, beside the plain Streamlit app: python -m benchmarks.live"""

import statistics
import time
from collections.abc import Iterator
from functools import partial

from playwright.sync_api import Browser, Page

import mvlib as mv
from benchmarks.harness import PLAIN, cpu_seconds, drag, duration, print_table, random_frame, with_blanks
from tools.browser import centre, chromium, settle
from tools.servers import Server, serve

SECONDS = 3
GESTURES = "height person people inside person cross stage rate crowd"
DRAGS = [
    ("Overview: ρ", "", "#live-rho"),
    ("Overview: ρ at n = 100,000", "?n=100000", "#live-rho"),
    ("Overview: σ₁", "", "#live-sx"),
    ("Overview: n, from about 100 to 10,000", "", "#live-n"),
    ("Overview: α", "", "#live-alpha"),
    ("Overview: probe", "", "[data-handle=probe]"),
    *(
        (f"Tour, step {step}", f"tour?step={step}", f"[data-handle={key}]" if step in (1, 2, 5) else f"#live-{key}")
        for step, key in enumerate(GESTURES.split(), 1)
    ),
    ("Present: ρ", "?present=1", "#live-rho"),
    ("Covariance: axis tip", "covariance", "[data-handle=tip0]"),
    ("Covariance: a point", "covariance", "[data-handle=move]"),
    ("Covariance: rectangles, ρ", "covariance?tab=rows", "#live-rho"),
    ("Covariance: slice", "covariance?tab=density", "[data-handle=slice]"),
    ("Distance: fade", "distance", "#live-fade"),
    ("Distance: unit", "distance", "#live-unit"),
    ("Distance: verdicts, ρ", "distance?tab=verdicts", "#live-rho"),
    ("Whitening: scrub", "whitening", "#live-t"),
    ("Whitening: images, ε", "whitening?tab=images", "#live-eps"),
    ("Outliers: α", "outliers", "#live-alpha"),
    ("Outliers: α, screened, with blanks", "outliers?data=blood", "#live-alpha"),
    ("Outliers: α, screened, 100,000 × 20", "outliers?by=screened&n=100000&p=20", "#live-alpha"),
    ("Outliers: how sure, α", "outliers?tab=sure", "#live-alpha"),
    ("Outliers: baseline size", "outliers?tab=new", "#live-k"),
    ("Regression: mean of x, 1,000 refits", "regression", "#live-xbar"),
    ("Regression: n, 1,000 refits", "regression", "#live-m"),
    ("Dependence: noise", "dependence", "#live-noise"),
    ("Dependence: recoding, ρ", "dependence?tab=recode", "#live-rho"),
]
FIRST_FRAME = "() => document.querySelector('.live')?.dataset.frame > 0"
FOUR_CHARTS = (
    "() => [...document.querySelectorAll('.js-plotly-plot')].filter((c) => c.querySelector('.point')).length == 4"
)


def new_page(browser: Browser) -> Page:
    """A tab with an empty cache."""
    return browser.new_page(viewport={"width": 1366, "height": 768})


def plain_updates(browser: Browser, server: Server) -> tuple[float, float]:
    """Updates a second and server seconds an update. Its slider sends nothing in a drag, so this steps by key."""
    with new_page(browser) as page:
        page.goto(server.url)
        page.wait_for_function(FOUR_CHARTS, timeout=60_000)
        page.get_by_role("slider").first.focus()
        steps = 12
        cpu, began = cpu_seconds(server), time.perf_counter()
        for step in range(1, steps + 1):
            page.keyboard.press("ArrowLeft")
            titles = (
                "(title) => [...document.querySelectorAll('.gtitle')].filter((t) => t.textContent == title).length == 4"
            )
            page.wait_for_function(titles, arg=f"ρ = {0.7 - step / 100:.2f}")
        return steps / (time.perf_counter() - began), (cpu_seconds(server) - cpu) / steps


def live_updates(browser: Browser, server: Server, path: str, selector: str) -> tuple[float, float]:
    with new_page(browser) as page:
        page.goto(f"{server.url}/{path}")
        settle(page)
        if not (target := page.locator(selector)).is_visible():
            page.locator(".live .more").click()
        box = target.bounding_box()
        assert box is not None
        reach = (0.25 * box["width"], 0.0) if selector.startswith("#") else (60.0, 30.0)
        cpu = cpu_seconds(server)
        painted, seconds = drag(page, centre(target), reach, SECONDS)
        return painted / seconds, (cpu_seconds(server) - cpu) / max(painted, 1)


def map_updates(browser: Browser, server: Server, tab: str) -> tuple[float, float]:
    """On an upload of 2,000 rows and 50 columns with blanks: pointing across the map, or dragging the fade."""
    with new_page(browser) as page:
        page.goto(f"{server.url}/correlations?tab={tab}")
        settle(page)
        content = mv.to_csv(with_blanks(random_frame(2000, 50)))
        page.locator("input[type=file]").set_input_files(
            {"name": "wide.csv", "mimeType": "text/csv", "buffer": content}
        )
        page.locator(".live .map").get_by_text("v50").wait_for()
        settle(page)
        box = page.locator("#live-fixed" if tab else ".live .map .stage").bounding_box()
        assert box is not None
        middle = box["x"] + box["width"] / (2 if tab else 4), box["y"] + min(box["height"] * 0.7, 450)
        cpu = cpu_seconds(server)
        painted, seconds = drag(page, middle, (box["width"] / 4.2, 0), SECONDS, pressed=bool(tab))
        return painted / seconds, (cpu_seconds(server) - cpu) / max(painted, 1)


def first_visit(browser: Browser, server: Server, painted: str) -> tuple[float, float]:
    """Seconds until four charts show, and until Plotly can hover and zoom them."""
    with new_page(browser) as page:
        page.goto(server.url, wait_until="commit")
        first, second = (
            page.wait_for_function(f"({done})() && performance.now()", timeout=60_000).json_value()
            for done in (painted, FOUR_CHARTS)
        )
        return first / 1000, second / 1000


def drags(browser: Browser, ours: Server, plain: Server) -> Iterator[tuple[str, ...]]:
    base_rate, base_cpu = plain_updates(browser, plain)
    yield "Plain Streamlit: ρ", f"{base_rate:.1f}", "1", f"{1000 * base_cpu:.0f}", "1"
    gestures = {name: partial(live_updates, browser, ours, path, selector) for name, path, selector in DRAGS}
    gestures["Correlations: pointing, 50 columns"] = partial(map_updates, browser, ours, "")
    gestures["Correlations: fade, 50 columns"] = partial(map_updates, browser, ours, "direct")
    for name, gesture in gestures.items():
        rate, cpu = gesture()
        yield name, f"{rate:.0f}", f"{rate / base_rate:.0f}×", f"{1000 * cpu:.1f}", f"1/{base_cpu / cpu:.0f}"


def main() -> None:
    with serve() as ours, serve(script=PLAIN) as plain, chromium() as browser:
        visits = [
            (*first_visit(browser, ours, FIRST_FRAME), first_visit(browser, plain, FOUR_CHARTS)[0]) for _ in range(6)
        ]
        warm = [statistics.median(times) for times in zip(*visits[1:], strict=True)]
        rows = [
            (name, *map(duration, times))
            for name, times in (("The server's first", visits[0]), ("Later, median of 5", warm))
        ]
        print_table(
            ["Visit with an empty cache", "Four charts painted", "Hover and zoom ready", "Plain: painted"], rows
        )
        print_table(
            ["Drag", "Painted a second", "Against plain", "Server ms an update", "Against plain"],
            drags(browser, ours, plain),
        )


if __name__ == "__main__":
    main()
