"""The app inside other pages, and with parts of it blocked."""

import json
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tools.browser import CHROMIUM, QUIET, centre, settle
from tools.servers import ROOT, serve

HOST = """<!doctype html><iframe src="%s" style="width: 98vw; height: 96vh"></iframe><script>
addEventListener("message", ({ data }) =>
  data.type == "SET_QUERY_PARAM" && history.replaceState(null, "", location.pathname + data.queryParams));
</script>"""


@contextmanager
def host_page(folder, address):
    """A page that frames `address`. Browsers take localhost and 127.0.0.1 for different sites."""
    (folder / "index.html").write_text(HOST % address)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as host:
        threading.Thread(target=host.serve_forever).start()
        yield f"http://localhost:{host.server_port}/"
        host.shutdown()


@pytest.mark.parametrize("prefix", ["", "~/+"], ids=["course page", "Community Cloud"])
def test_a_frame_on_another_site_draws_drags_uploads_and_downloads(browser, tmp_path, inputs, prefix):
    (profile := tmp_path / "profile/Default").mkdir(parents=True)
    (profile / "Preferences").write_text(json.dumps({"profile": {"cookie_controls_mode": 1}}))  # no third parties
    context = browser.browser_type.launch_persistent_context(profile.parent, executable_path=CHROMIUM, args=QUIET)
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    with serve(prefix=prefix) as app, host_page(tmp_path, f"{app.url}/{prefix}".rstrip("/") + "/outliers") as url:
        page.goto(url)
        settle(frame := page.frames[1])
        assert frame.evaluate("(document.cookie = 'a=1; SameSite=None; Secure', document.cookie)") == ""
        page.mouse.click(*centre(frame.locator("#live-alpha")))
        page.wait_for_url("**?alpha=*")
        frame.locator("input[type=file]").set_input_files(inputs / "clean.csv")
        frame.get_by_text("of 30 rows").first.wait_for()
        frame.get_by_role("tab", name="Take it away").click()
        with page.expect_download() as download:
            frame.get_by_role("button", name="CSV").first.click()
        assert b"mass_g" in download.value.path().read_bytes()
    context.close()
    assert errors == []


@pytest.mark.parametrize(
    ("blocked", "words"), [("main.js", "The charts cannot be shown"), ("plotly.js", "Plotly's script could not")]
)
def test_a_script_that_cannot_load_is_named(browser, server, blocked, words):
    with browser.new_page() as page:
        page.route(f"**/{blocked}", lambda route: route.abort())
        page.goto(server.url)
        assert words in page.get_by_role("alert").filter(has_text=words).inner_text()


def test_an_upload_that_a_proxy_blocks_is_explained(visit, inputs):
    tab = visit()
    tab.page.route("**/upload_file/**", lambda route: route.fulfill(status=413))
    tab.page.locator("input[type=file]").set_input_files(inputs / "clean.csv")
    assert "of 500 rows" in tab.expect("larger than this server or its proxy takes").text


def test_a_tab_typed_as_a_path_gets_its_page_and_a_notice(visit):
    assert visit("regression/table").expect("Part of this link could not be used").page.title().startswith("Regression")


def test_an_edit_appears_under_run_on_save(visit, tmp_path):
    for name in ("covariance_explorer", "pages", ".streamlit"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "app.py", tmp_path)
    options = "--server.runOnSave=true", "--server.fileWatcherType=poll"
    with serve(*options, script=tmp_path / "app.py", env={"PYTHONPATH": f"{tmp_path}:{ROOT}"}) as app:
        tab = visit("?rho=0.3", url=app.url)
        edited = tmp_path / "covariance_explorer/shell/sidebar.py"
        edited.write_text(edited.read_text().replace("New sample", "Another sample"))
        assert tab.expect("Another sample").drag("#live-sx", 30) >= 3
        assert "rho=0.3" in tab.page.url
