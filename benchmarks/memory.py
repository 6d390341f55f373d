"""Heavy visitors, on a small host and on a large one (Linux only): python -m benchmarks.memory"""

import asyncio
import io
import re
import time
import urllib.error
from collections.abc import Awaitable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.classroom import OPEN_UPLOADS
from benchmarks.harness import print_table, random_csv
from covariance_explorer.shell import budget
from covariance_explorer.shell.settings import PAGES
from tools.clients import user
from tools.servers import Server, serve

HEAVY = "n=100000&p=20&out=10&by=robust&seed="


def peak(server: Server) -> float:
    """The kernel's record of the most memory that the process ever held, in MB."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0]) * 1024e-6


def parquet(rows: int, columns: int) -> bytes:
    stream = io.BytesIO()
    pd.DataFrame({f"v{j}": np.arange(rows) % (50.0 + j) for j in range(columns)}).to_parquet(stream)
    return stream.getvalue()


async def every_page(url: str, name: str, content: bytes) -> str:
    async with user(url) as visitor:
        try:
            await visitor.upload(name, content)
        except urllib.error.HTTPError as error:
            return "refused on arrival; " + re.findall(r"up to .* fit", error.read().decode())[0]
        if not visitor.header["private"]:
            return "refused before unpacking"
        refused = 0
        for page in PAGES[1:]:
            await visitor.rerun(page)
            refused += any(b"This view needs about" in part for part in visitor.parts.values())
        await visitor.rerun("outliers")
        await visitor.change([("tab", "export")])
        await visitor.rerun("outliers")
        return f"{len(PAGES) - refused} pages and a download of {await visitor.download(0) / 1e6:.0f} MB"


async def heavy_links(url: str) -> str:
    async def one(seed: int) -> bool:
        async with user(url, "outliers", f"{HEAVY}{seed}") as visitor:
            await asyncio.sleep(5)
            return b"problem" not in visitor.parts["panel0"]

    return f"{sum(await asyncio.gather(*map(one, range(10))))} drawn"


async def beside(server: Server, job: Awaitable[str]) -> list[str]:
    """The job's outcome, and how another user fares who drags and uploads meanwhile."""
    async with user(server.url) as dragger:
        work, began, frames, waits = asyncio.ensure_future(job), time.perf_counter(), 0, [0.0]

        async def upload_now_and_then() -> None:
            while not work.done():
                async with user(server.url) as other:
                    start = time.perf_counter()
                    await other.upload("small.csv", random_csv(200, 4))
                    waits.append(time.perf_counter() - start)
                await asyncio.sleep(1)

        uploads = asyncio.create_task(upload_now_and_then())
        while not work.done():
            await dragger.slide(0.9 * np.sin((frames := frames + 1) / 7), moving=True)
        rate = frames / (time.perf_counter() - began)
        await uploads
    return [await work, f"{peak(server):,.0f} MB", f"{rate:.0f}", f"{max(waits):.1f} s"]


def trials() -> Iterator[list[str]]:
    with serve(OPEN_UPLOADS, env={budget.VARIABLE: str(1000 * budget.SHARE)}) as small:
        for name, content in (
            ("200 MB CSV", random_csv(2_500_000, 10)),
            ("Parquet that unpacks to 1 GB", parquet(4_000_000, 31)),
            ("40 MB CSV", random_csv(500_000, 10)),
        ):
            yield ["1 GB", name, *asyncio.run(beside(small, every_page(small.url, name, content)))]
        yield ["1 GB", "Ten links to 100,000 × 20, robust", *asyncio.run(beside(small, heavy_links(small.url)))]
    with serve(OPEN_UPLOADS) as large:
        frame = pd.DataFrame(np.random.default_rng(0).normal(5, 1, (5_000_000, 4)).round(4), columns=list("abcd"))
        content = frame.round({"a": 3, "b": 3}).to_csv(index=False).encode()
        name = f"{len(content) / 1e6:.0f} MB CSV, 5M × 4"
        yield ["Ample", name, *asyncio.run(beside(large, every_page(large.url, name, content)))]


if __name__ == "__main__":
    print_table(["Host", "Load", "Outcome", "Peak", "Another's drag, updates a second", "Another's upload"], trials())
