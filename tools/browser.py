"""Headless Chromium, and waiting for a live view."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Locator, Page, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, "--enable-unsafe-swiftshader"])
        yield browser
        browser.close()


def frames(page: Page) -> int:
    """How many replies the live view has painted."""
    return int(page.locator(".live").get_attribute("data-frame") or 0)


def settle(page: Page, timeout: float = 30_000) -> None:
    """Wait until Streamlit is idle and the live view has drawn its last reply at rest.

    Streamlit shows a skeleton in place of a widget or a text until it has fetched the script for it.
    """
    page.evaluate("window.restlessAt = performance.now()")
    page.wait_for_function(
        """() => {
            const calm = document.querySelector(".live[data-state=resting]:not(.waiting)")
                && document.querySelector("[data-test-script-state=notRunning]")
                && !document.querySelector("[data-testid*=Skeleton]");
            if (!calm) window.restlessAt = performance.now();
            return performance.now() - window.restlessAt > 200;
        }""",
        timeout=timeout,
    )


def centre(target: Locator) -> tuple[float, float]:
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    assert box is not None
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def page_link(page: Page, name: str) -> Locator:
    """In the top bar, whose menu is opened first if the page is in that."""
    if name not in ("Regression", "Dependence"):
        return page.get_by_role("link", name=name, exact=True).first
    page.get_by_text("More topics").first.click()
    return page.get_by_role("menuitem", name=name)
