"""A class at once, over real websockets on loopback: python -m benchmarks.classroom"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import numpy as np

from benchmarks.harness import PLAIN, megabytes, print_table, random_csv
from covariance_explorer.shell.keeping import KEEP_VARIABLE
from tools.clients import User, user
from tools.servers import Server, serve

USERS = 30
OPEN_UPLOADS = "--server.enableXsrfProtection=false"


@asynccontextmanager
async def classroom(url: str, size: int = USERS) -> AsyncIterator[list[User]]:
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(user(url)) for _ in range(size)]


async def act(users: list[User], go_on: Callable[[], bool], pause: float = 2) -> float:
    """Each user moves ρ every `pause` seconds. Gives the 95th percentile of their waits."""
    waits = []

    async def one(k: int, visitor: User) -> None:
        rng = np.random.default_rng(k)
        await asyncio.sleep(rng.uniform(0, pause))
        while go_on():
            began = time.perf_counter()
            await visitor.slide(rng.integers(-90, 90) / 100)
            waits.append(time.perf_counter() - began)
            await asyncio.sleep(pause - waits[-1])

    await asyncio.gather(*(one(k, visitor) for k, visitor in enumerate(users)))
    return float(np.quantile(waits, 0.95))


async def all_drag(users: list[User], seconds: float = 8) -> tuple[float, float]:
    """The slowest user's updates a second, and the total Mbit/s."""
    go_on, before, began = until(seconds), sum(visitor.received for visitor in users), time.perf_counter()

    async def one(k: int, visitor: User) -> int:
        count = 0
        while go_on():
            count += 1
            await visitor.slide(0.9 * np.sin(k + count / 7), moving=True)
        return count

    counts = await asyncio.gather(*(one(k, visitor) for k, visitor in enumerate(users)))
    taken = time.perf_counter() - began
    return min(counts) / taken, (sum(visitor.received for visitor in users) - before) * 8e-6 / taken


def until(seconds: float) -> Callable[[], bool]:
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() < end


async def analyse(url: str, content: bytes) -> None:
    """Upload a file, then open the pages that work hardest on it."""
    async with user(url) as visitor:
        await visitor.upload("large.csv", content)
        for page in ("data", "outliers", "regression"):
            await visitor.rerun(page)


async def beside_uploads(server: Server, users: list[User], count: int, content: bytes) -> str:
    work = asyncio.gather(*(analyse(server.url, content) for _ in range(count)))
    others, peak, began = asyncio.create_task(act(users, lambda: not work.done())), 0.0, time.perf_counter()
    while not work.done():
        peak = max(peak, megabytes(server))
        await asyncio.sleep(0.05)
    await work
    return f"others' p95 {1000 * await others:.0f} ms; done in {time.perf_counter() - began:.0f} s; peak {peak:,.0f} MB"


async def turnover(server: Server) -> str:
    sizes = []
    for k in range(200):
        async with user(server.url) as visitor:
            await visitor.upload("data.csv", random_csv(20_000, 10, seed=k))
        if k % 50 == 49:
            await asyncio.sleep(12)  # the sessions expire
            sizes.append(f"{megabytes(server):.0f}")
    return f"{', '.join(sizes)} MB"


async def measure() -> list[tuple[str, str]]:
    with serve(script=PLAIN) as plain:
        async with classroom(plain.url) as users:
            base, base_memory = await act(users, until(20)), megabytes(plain)
    rows = [("Plain Streamlit: 30 users, an action every 2 s", f"p95 {1000 * base:,.0f} ms; {base_memory:.0f} MB")]
    with serve(OPEN_UPLOADS) as server:
        async with classroom(server.url) as users:
            p95 = await act(users, until(20))
            rows.append(
                (
                    "30 users, an action every 2 s",
                    f"p95 {1000 * p95:.0f} ms, {base / p95:.0f}× lower; {megabytes(server):.0f} MB",
                )
            )
            rate, traffic = await all_drag(users)
            rows.append(
                ("30 users, all dragging", f"{rate:.1f} updates a second for the slowest; {traffic:.1f} Mbit/s in all")
            )
            large = random_csv(1_000_000, 10)
            rows.append(
                ("Meanwhile, one user loads and analyses 1M × 10", await beside_uploads(server, users, 1, large))
            )
            rows.append(("Meanwhile, four do so at once", await beside_uploads(server, users, 4, large)))
    with serve(OPEN_UPLOADS, "--server.disconnectedSessionTTL=2", env={KEEP_VARIABLE: "0.03"}) as server:
        rows.append(("After 50, 100, 150 and 200 sessions upload 20,000 × 10 and leave", await turnover(server)))
    return rows


def main() -> None:
    print_table(["Load", "Result"], asyncio.run(measure()))


if __name__ == "__main__":
    main()
