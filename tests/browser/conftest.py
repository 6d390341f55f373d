import os

import pytest

from tools.browser import CHROMIUM, centre, chromium, frames, page_link, settle
from tools.servers import serve


# Not for the whole session: while Playwright is open, no other test can run an event loop.
@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium on PATH; install Debian's chromium.")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser):
    with serve() as server:
        yield server


class Tab:
    """A page of the app, as a user handles it."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        settle(self.page)
        return self

    @property
    def text(self):
        return self.page.locator(".live").inner_text()

    def expect(self, text):
        self.page.get_by_text(text).first.wait_for()
        return self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        return self.settle()

    def go(self, name):
        page_link(self.page, name).click()
        self.page.wait_for_function("(name) => document.title.startsWith(name)", arg=name)
        return self.settle()

    def upload(self, content, name="data.csv", zone=0):
        content = content if isinstance(content, bytes) else content.read_bytes()
        field = self.page.locator("input[type=file]").nth(zone).element_handle()
        field.set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
        # The app replaces the uploader once it has read the file. On a busy page, nothing earlier is sure to show.
        self.page.wait_for_function("(field) => !field.isConnected", arg=field)
        return self.settle()

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).first.click()
        return download.value.path().read_bytes()

    def chart(self, k, expression):
        return self.page.locator(".live .plot").nth(k).evaluate(f"(plot) => {expression}")

    def drag(self, selector, dx, dy=0, release=True):
        """Gives the number of frames painted while the pointer was down."""
        x, y = centre(self.page.locator(selector))
        before = frames(self.page)
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        for step in (1, 2, 3):
            seen = frames(self.page)
            self.page.mouse.move(x + dx * step / 3, y + dy * step / 3)
            self.page.wait_for_function("(seen) => document.querySelector('.live').dataset.frame > seen", arg=seen)
        painted = frames(self.page) - before
        if release:
            self.page.mouse.up()
            self.settle()
        return painted

    def sweep(self, k, start=(0.45, 0.6), end=(0.75, 0.3)):
        """Drag a box over part of a chart."""
        box = self.page.locator(".live .plot").nth(k).bounding_box()
        for act, (x, y) in ((self.page.mouse.down, start), (self.page.mouse.up, end)):
            self.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
            act()
        return self.settle()


@pytest.fixture
def visit(browser, server):
    """Opens a tab. A script error, a traceback on the server or a request to another host fails the test."""
    pages, faults = [], []

    def visit(path="", url=server.url, before=None, **options):
        page = browser.new_page(**{"viewport": {"width": 1366, "height": 768}} | options)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on(
            "request",
            lambda r: r.url.startswith(("http://127.0.0.1:", "blob:", "data:", "file:")) or faults.append(r.url),
        )
        page.set_default_timeout(15_000)
        pages.append(page)
        if before:
            before(page)
        page.goto(f"{url}/{path}")
        return Tab(page).settle()

    yield visit
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.close()
    server.check_log()
    assert faults == []
