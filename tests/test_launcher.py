"""The `covariance-explorer` command, from a wheel and outside the checkout."""

import asyncio
import json
import subprocess

import psutil
import pytest

from covariance_explorer.shell import launcher
from tools.clients import unpack, user
from tools.servers import ROOT, serve


def addresses(server):
    return {c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"}


async def first_frame(url, page):
    async with user(url, page) as visitor:
        parts = unpack(visitor.elements["bidi_component"].bytes)[1]
        return json.loads(parts["side0"]), visitor.elements["file_uploader"].max_upload_size_mb


def test_it_opens_the_file_on_loopback(installed, inputs, tmp_path):
    with serve(script=[installed, inputs / "a_cp932.csv"], cwd=tmp_path) as server:
        assert addresses(server) == {"127.0.0.1"}
        assert "1 of 30 rows stands out" in asyncio.run(first_frame(server.url, ""))[0]


def test_it_honours_the_users_own_settings(installed, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text("[server]\nmaxUploadSize = 7\n")
    with serve(script=[installed], env={"STREAMLIT_SERVER_ADDRESS": "localhost"}, cwd=tmp_path) as server:
        sentence, limit = asyncio.run(first_frame(server.url, "regression"))
    assert ("intercept and slope" in sentence, limit) == (True, 7)


@pytest.mark.parametrize("how", ["environment", "config file"])
def test_an_address_that_the_user_set_is_left_alone(tmp_path, monkeypatch, how):
    monkeypatch.setattr(launcher.internals.config, "get_config_files", lambda name: [tmp_path / ".streamlit" / name])
    if how == "environment":
        monkeypatch.setenv("STREAMLIT_SERVER_ADDRESS", "127.0.0.2")
    else:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit/config.toml").write_text('[server]\naddress = "127.0.0.2"\n')
    options = " ".join(launcher.default_options(ROOT / ".streamlit/config.toml"))
    assert "--browser.gatherUsageStats=false" in options
    assert "server.address" not in options


def test_a_missing_file_is_named(installed, tmp_path):
    result = subprocess.run([installed, "nowhere.csv"], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, "cannot open nowhere.csv: No such file" in result.stderr) == (2, True)
