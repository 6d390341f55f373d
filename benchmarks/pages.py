"""Every page and control at four sizes, and a large upload, in Chromium: python -m benchmarks.pages"""

import io
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from playwright.sync_api import Page

from benchmarks.harness import SIZES, drag, duration, print_table, random_csv
from benchmarks.live import new_page
from tools.browser import centre, chromium, frames, page_link, settle
from tools.proxy import relay
from tools.servers import serve

PAGES = (
    "Overview",
    "Tour",
    "Data",
    "Correlations",
    "Covariance",
    "Distance",
    "Whitening",
    "Outliers",
    "Regression",
    "Dependence",
)
# Changes one control without Playwright's own waits, and gives the milliseconds until the reply is painted.
OPERATE = """(control) => new Promise((done) => {
    const began = performance.now(), live = document.querySelector(".live");
    new MutationObserver(() => done(performance.now() - began)).observe(live, { attributeFilter: ["data-frame"] });
    if (control.type == "range") control.value == control.max ? control.stepDown() : control.stepUp();
    else if (control.tagName == "SELECT") control.selectedIndex = (control.selectedIndex + 1) % control.length;
    else return control.click();
    control.dispatchEvent(new Event(control.type == "range" ? "input" : "change"));
})"""
CONTROLS = ".live :is(input[type=range], select, .toggle input, .buttons button:not(:first-child))"


def upload(page: Page, path: Path, rows: int) -> tuple[float, float]:
    """Seconds from the drop to four painted charts of the file, and how many of those the transfer took."""
    before, began = frames(page), time.perf_counter()
    with page.expect_response(lambda response: "upload_file" in response.url, timeout=120_000):
        page.locator("input[type=file]").set_input_files(path)
    transfer = time.perf_counter() - began
    shown = """([text, before]) => document.querySelector(".live .lead")?.textContent.includes(text)
        && document.querySelector(".live").dataset.frame > before"""
    page.wait_for_function(shown, arg=[f"of {rows:,} rows", before], timeout=120_000)
    return time.perf_counter() - began, transfer


def opened(page: Page, link: Any) -> float:
    """Seconds from a click on a page or tab until its own live view has drawn."""
    page.evaluate("document.querySelector('.live').classList.add('old')")
    link.evaluate("(link) => { window.began = performance.now(); link.click(); }")
    seconds = page.wait_for_function(
        "document.querySelector('.live:not(.old)')?.dataset.frame > 0  && performance.now() - began", timeout=120_000
    )
    return seconds.json_value() / 1000


def tour(page: Page) -> Iterator[tuple[str, str]]:
    """For each page, its slowest tab to open and its slowest control."""
    for name in (*PAGES[1:], PAGES[0]):
        opening, controls = [opened(page, page_link(page, name))], [0.0]
        for tab in range(max(page.get_by_role("tab").count(), 1)):
            if tab:
                opening.append(opened(page, page.get_by_role("tab").nth(tab)))
            settle(page)
            for control in page.locator(CONTROLS).element_handles():
                if control.evaluate("(control) => control.isConnected"):
                    controls.append(control.evaluate(OPERATE) / 1000)
                    settle(page, 120_000)
        yield name, f"{duration(max(opening))} / {duration(max(controls)) if max(controls) else '–'}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve() as server, chromium() as browser:
        path, columns, sizes = Path(folder) / "table.csv", [], [0]
        for n, p in SIZES:
            path.write_bytes(random_csv(n, p, seed=n))
            with new_page(browser) as page:
                page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.append(len(frame))))
                page.goto(server.url)
                settle(page)
                columns.append({"Drop to painted Overview": duration(upload(page, path, n)[0])} | dict(tour(page)))
        print_table(
            ["Slowest tab to open / slowest control", *(f"{n:,} × {p}" for n, p in SIZES)],
            ([name, *(c[name] for c in columns)] for name in columns[0]),
        )
        print(f"The largest message to the browser was {max(sizes) / 1000:.0f} kB.\n")

        path.write_bytes(content := random_csv(1_000_000, 10))
        runs = []
        for _ in range(3):
            with new_page(browser) as page:
                page.goto(server.url)
                settle(page)
                total, transfer = upload(page, path, 1_000_000)
            began = time.perf_counter()
            pd.read_csv(io.BytesIO(content))
            runs.append((total, transfer, time.perf_counter() - began))
        total, transfer, pandas = sorted(runs)[1]
        print(
            f"1M × 10, drop to painted Overview: {duration(total)}, of which the transfer {duration(transfer)}. "
            f"The rest is {(total - transfer) / pandas:.1f} times pandas.read_csv ({duration(pandas)}).\n"
        )

        with relay(server.port, round_trip=0.1) as (url, _, _), new_page(browser) as page:
            page.goto(url)
            settle(page)
            painted, seconds = drag(page, centre(page.locator("#live-rho")), (30, 0), 4)
            print(f"With a 100 ms round trip, a drag paints {painted / seconds:.0f} updates a second.\n")


if __name__ == "__main__":
    main()
