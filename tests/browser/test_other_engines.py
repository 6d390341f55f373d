"""Debian's Firefox and WebKit draw, drag and upload. Playwright cannot drive those builds, so these use WebDriver."""

import json
import os
import shutil
import signal
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from itertools import count

import pytest
from websockets.sync.client import connect

from tools.servers import free_port, serve

FILE_INPUT = "document.querySelector('input[type=file]')"
FIREFOX_OFFLINE = {"network.proxy.type": 1, "network.proxy.socks": "127.0.0.1", "network.proxy.socks_port": 9}


def until(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise TimeoutError


@contextmanager
def running(*command, **env):
    for program in command[:1] if command[0] != "xvfb-run" else ("xvfb-run", "WebKitWebDriver"):
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed.")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, env=os.environ | env, **quiet) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def firefox(url, folder):
    """Gives functions to evaluate a script, perform pointer actions and choose a file."""
    port, ids = free_port(), count()
    (folder / "user.js").write_text(
        "".join(f"user_pref({json.dumps(list(one))[1:-1]});" for one in FIREFOX_OFFLINE.items())
    )
    command = "firefox-esr", "--headless", "--profile", str(folder), f"--remote-debugging-port={port}"
    with (
        running(*command, HOME=str(folder)),
        until(lambda: connect(f"ws://127.0.0.1:{port}/session", proxy=None)) as line,
    ):

        def call(method, **params):
            line.send(json.dumps({"id": next(ids), "method": method, "params": params}))
            reply = json.loads(line.recv(60))
            assert reply["type"] == "success", reply
            return reply["result"]

        def evaluate(script):
            return call("script.evaluate", expression=script, target=tab, awaitPromise=False).get("result", {})

        call("session.new", capabilities={})
        tab = {"context": call("browsingContext.create", type="tab")["context"]}
        call("browsingContext.navigate", url=url, wait="complete", **tab)
        yield (
            lambda script: evaluate(script).get("value"),
            lambda actions: call("input.performActions", actions=actions, **tab),
            lambda path: call(
                "input.setFiles", element={"sharedId": evaluate(FILE_INPUT)["sharedId"]}, files=[path], **tab
            ),
        )


@contextmanager
def webkit(url, folder):
    port, session = free_port(), ""

    def call(path, **body):
        request = urllib.request.Request(f"http://127.0.0.1:{port}/session{session}{path}", json.dumps(body).encode())
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as reply:
            return json.load(reply)["value"]

    def evaluate(script):
        return call("/execute/sync", script=f"return {script}", args=[])

    with running(
        "xvfb-run", "-a", "-s", "-screen 0 1400x900x24", "WebKitWebDriver", f"--port={port}", HOME=str(folder)
    ):
        session = "/" + until(lambda: call("", capabilities={}))["sessionId"]
        call("/window/rect", width=1366, height=850)
        call("/url", url=url)
        yield (
            evaluate,
            lambda actions: call("/actions", actions=actions),
            lambda path: call(f"/element/{next(iter(evaluate(FILE_INPUT).values()))}/value", text=path),
        )


@pytest.mark.parametrize("engine", [firefox, webkit])
def test_it_draws_drags_and_uploads(engine, tmp_path, inputs):
    with serve() as server, engine(server.url, tmp_path) as (evaluate, perform, choose_file):
        until(lambda: evaluate("document.querySelectorAll('.live[data-state=resting] .point').length > 500"))
        box = json.loads(
            evaluate("JSON.stringify(document.querySelector('[data-handle=probe]').getBoundingClientRect())")
        )
        x, y = int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)
        first, *rest = ({"type": "pointerMove", "x": x + k, "y": y + k, "duration": 100} for k in (0, 15, 30))
        steps = [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}]
        perform([{"type": "pointer", "id": "mouse", "actions": steps}])
        assert until(lambda: "probe=" in evaluate("location.search"))
        choose_file(str(inputs / "clean.csv"))
        assert until(lambda: "of 30 rows" in evaluate("document.body.innerText"))
