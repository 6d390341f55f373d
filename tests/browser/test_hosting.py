"""Links, poor networks, restarts and proxies."""

import os

import pytest

from tools.proxy import relay
from tools.servers import NGINX, behind_nginx, serve


def copied_link(tab):
    tab.press("Copy link")
    return tab.page.get_by_label("Link to this view").input_value()


def test_a_copied_link_restores_the_view(visit, server):
    tab = visit("covariance?tab=density&p=3&seed=7")
    tab.drag("#live-rho", -60)
    tab.drag("[data-handle=slice]", -50)
    before, link = tab.text, copied_link(tab)
    assert visit(link.removeprefix(server.url + "/")).text == before


def test_a_link_says_that_it_leaves_an_upload_out(visit, server, inputs):
    tab = visit("outliers?alpha=0.05").upload(inputs / "clean.csv").press("row 17")
    assert copied_link(tab) == f"{server.url}/outliers?alpha=0.05"
    assert "Your file is not in the link" in tab.text


def test_a_drag_on_a_slow_line_ends_on_the_right_value_and_survives_a_cut(visit, server):
    with relay(server.port, round_trip=0.1) as (url, cut, _):
        tab = visit(url=url)
        tab.drag("#live-rho", -45)
        assert tab.page.url.endswith(f"?rho={tab.page.get_by_label('Correlation ρ').input_value()}")
        cut()
        tab.page.get_by_label("Correlation ρ").press("End")
        tab.page.wait_for_url("**?rho=0.99")
        assert "r = 0.99" in tab.settle().text


def test_a_deep_link_works_on_a_fresh_server_and_the_view_outlives_a_restart(visit):
    with serve() as first:
        tab = visit("distance?data=iris", url=first.url)
        tab.drag("#live-fade", -40)
        before = tab.text
    with serve(port=first.port):
        tab.page.get_by_label("Rescale first column").press("ArrowRight")
        tab.page.wait_for_url("**unit=1.1*")
        tab.page.get_by_label("Rescale first column").press("ArrowLeft")
        tab.page.wait_for_url(lambda url: "unit" not in url)
        assert tab.settle().text == before
        assert "Iris" in tab.page.get_by_test_id("stSidebar").inner_html()


def test_two_replicas_behind_nginx_take_an_upload_and_a_drag_under_a_prefix(visit, inputs):
    if NGINX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed.")
    with behind_nginx(2) as url:
        for path in ("outliers", "", "outliers"):
            sockets = []
            tab = visit(
                path,
                url=url,
                before=lambda page, sockets=sockets: page.on("websocket", lambda opened: sockets.append(opened)),
            )
            assert "of 30 rows stand" in tab.upload(inputs / "clean.csv").text
            assert tab.drag("#live-alpha", 30) >= 3
            assert copied_link(tab).startswith(f"{url}/{path}".rstrip("/"))
            assert not next(socket for socket in sockets if socket.url.endswith("live/socket")).is_closed()
