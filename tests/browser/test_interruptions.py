"""Reloads, restarts, stalls and uploads that overtake each other."""

import time

from tools.proxy import relay
from tools.servers import serve


def sidebar(tab):
    return tab.page.get_by_test_id("stSidebar").inner_html()


def test_a_reload_and_back_keep_the_file_and_every_pages_settings(visit, inputs):
    tab = visit("whitening?method=cholesky").upload(inputs / "clean.csv", "mine.csv")
    before = tab.go("Outliers").press("row 17").text
    tab.page.reload()
    assert tab.settle().text == before
    assert "mine.csv" in sidebar(tab)
    tab.page.go_back()
    tab.page.wait_for_function("() => document.title.startsWith('Whitening')")
    assert tab.settle().page.locator("#live-method").input_value() == "cholesky"
    tab.page.goto("data:text/plain,elsewhere")
    tab.page.go_back()
    assert "mine.csv" in sidebar(tab.settle())


def test_another_tab_on_the_same_address_does_not_get_the_file(visit, server, inputs):
    tab = visit("outliers").upload(inputs / "clean.csv", "mine.csv")
    assert "mine.csv" not in sidebar(visit(tab.page.url.removeprefix(server.url + "/")))


def test_after_a_restart_a_lost_file_is_announced_and_the_first_action_is_honoured(visit, inputs):
    with serve() as first:
        tab = visit("distance?alpha=0.05", url=first.url).upload(inputs / "clean.csv")
    tab.page.get_by_text("Connection lost").wait_for(timeout=5000)
    with serve(port=first.port):
        tab.expect("Your file is no longer loaded")
        tab.page.get_by_text("Connection lost").wait_for(state="detached")
        tab.page.get_by_role("tab").nth(1).click()
        tab.page.wait_for_url("**tab=*")
        assert "alpha=0.05" in tab.settle().page.url
        assert "again.csv" in sidebar(tab.upload(inputs / "clean.csv", "again.csv"))


def test_a_stall_is_shown_within_five_seconds_and_nothing_is_lost(visit, server, inputs):
    with relay(server.port) as line:
        tab = visit("outliers", url=line.url).upload(inputs / "clean.csv")
        line.stalled.set()
        tab.page.get_by_label("Level α").press("End")
        tab.page.get_by_text("Connection lost").wait_for(timeout=5000)
        line.cut()
        line.stalled.clear()
        tab.page.wait_for_url("**alpha=0.2")
        tab.page.get_by_text("Connection lost").wait_for(state="detached")
        assert "of 30 rows" in tab.settle().text


def test_the_latest_upload_wins(visit, inputs):
    tab = visit()
    slow = b"a,b,c\n" + b"".join(b"%d%%,%d.5,%d\n" % (k % 97, k * k % 1009, k % 13) for k in range(600_000))
    for name, content in (("first.csv", slow), ("second.csv", (inputs / "clean.csv").read_bytes())):
        with tab.page.expect_response(lambda response: "upload_file" in response.url):
            tab.page.locator("input[type=file]").set_input_files(
                {"name": name, "mimeType": "text/csv", "buffer": content}
            )
        time.sleep(0.2)
    assert "second.csv" in sidebar(tab.expect("of 30 rows"))


def test_a_forgotten_file_cannot_be_downloaded_or_reloaded(visit, inputs):
    tab = visit("outliers?tab=export").upload(inputs / "clean.csv")
    with tab.page.expect_request("**/download/*") as asked:
        assert b"mass_g" in tab.download("CSV")
    tab.press("Forget my files")
    assert tab.page.request.get(asked.value.url).status == 410
    assert b"mass_g" not in tab.page.request.get(asked.value.url, headers=asked.value.headers).body()
    tab.page.reload()
    assert "data.csv" not in sidebar(tab.settle())
    assert tab.page.get_by_test_id("stAlert").count() == 0


def test_a_file_beyond_the_budget_is_refused_and_changes_nothing(visit, inputs, tmp_path):
    large = tmp_path / "large.csv"
    large.write_bytes(b"a,b\n" + b"1.5,2.5\n" * 8_000_000)
    with serve(env={"COVARIANCE_EXPLORER_MEMORY_MB": "450"}) as small:
        tab = visit(url=small.url).upload(inputs / "clean.csv")
        tab.page.locator("input[type=file]").first.set_input_files(large)  # by its path, since it is slow as a buffer
        assert "of 30 rows" in tab.expect("would fit").text
