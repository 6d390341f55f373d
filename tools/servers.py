"""The app as a server process, alone or behind nginx."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
PREFIX = "covariance"


@dataclass(frozen=True)
class Server:
    port: int
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def check_log(self) -> None:
        """Fail if the server has logged a traceback since the last check."""
        text = self.log.read_text("utf-8", errors="replace")
        self.log.write_bytes(b"")
        if "Traceback" in text:
            raise AssertionError(f"The server logged a traceback:\n{text}")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(
    *options: str,
    script: Path | Sequence[str] = ROOT / "app.py",
    port: int | None = None,
    prefix: str = "",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> Iterator[Server]:
    """Run a Streamlit script, or a whole command that takes Streamlit's options, until the block ends.

    The block fails if the server logged a traceback.
    """
    port = port or free_port()
    if isinstance(script, Path):
        command = [sys.executable, "-m", "streamlit", "run", str(script), "--server.address=127.0.0.1"]
        cwd = cwd or script.parent
    else:
        command = list(script)
    command += [f"--server.port={port}", "--server.headless=true", "--browser.gatherUsageStats=false", *options]
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("ab") as log:
        process = subprocess.Popen(
            [*command, f"--server.baseUrlPath={prefix}"],
            cwd=cwd or ROOT,
            env={**os.environ, "PYTHONUNBUFFERED": "1", **(env or {})},
            stdout=log,
            stderr=log,
        )
        server = Server(port, process, Path(log.name))
        try:
            wait_until_up(f"{server.url}/{prefix}".rstrip("/") + "/_stcore/health")
            yield server
        finally:
            process.kill()
            process.wait()
            server.check_log()


def wait_until_up(url: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        with suppress(OSError), direct.open(url, timeout=5):
            return
        time.sleep(0.1)
    raise TimeoutError(f"{url} did not answer")


@contextmanager
def behind_nginx(count: int) -> Iterator[str]:
    """The shipped config, with only its ports changed. Gives the app's URL."""
    with ExitStack() as stack:
        shared = {"STREAMLIT_SERVER_COOKIE_SECRET": "the same for every replica"}
        replicas = [stack.enter_context(serve(prefix=PREFIX, env=shared)) for _ in range(count)]
        folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        site = (ROOT / "deploy/nginx.conf").read_text().replace("listen 8080", f"listen 127.0.0.1:{port}")
        site = site.replace("    server 127.0.0.1:8502;\n", "")
        site = site.replace(
            "server 127.0.0.1:8501;", " ".join(f"server 127.0.0.1:{replica.port};" for replica in replicas)
        )
        temporary = " ".join(
            f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (folder / "nginx.conf").write_text(
            f"daemon off; pid {folder}/pid; events {{ worker_connections 4096; }} "
            f"http {{ access_log off; {temporary}\n{site} }}"
        )
        nginx = stack.enter_context(subprocess.Popen([str(NGINX), "-e", "stderr", "-c", str(folder / "nginx.conf")]))
        stack.callback(nginx.terminate)
        wait_until_up(f"http://127.0.0.1:{port}/{PREFIX}/_stcore/health")
        yield f"http://127.0.0.1:{port}/{PREFIX}"
