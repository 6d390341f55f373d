"""What the benchmarks share: their data, their measures and their tables."""

import time
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Page

import mvlib as mv
from tools.browser import frames
from tools.servers import ROOT, Server

PLAIN = ROOT / "benchmarks/plain/plain_app.py"
SIZES = [(100, 3), (10_000, 10), (1_000_000, 20), (50, 200)]


def drag(
    page: Page, start: tuple[float, float], reach: tuple[float, float], seconds: float, *, pressed: bool = True
) -> tuple[int, float]:
    """Swing the pointer to and fro, and leave it down if `pressed`. Gives the frames painted, and the time taken."""
    page.mouse.move(*start)
    if pressed:
        page.mouse.down()
    before, began, step = frames(page), time.perf_counter(), 0
    while time.perf_counter() - began < seconds:
        step += 1
        share = abs((step / 15 + 3) % 4 - 2) - 1
        page.mouse.move(start[0] + share * reach[0], start[1] + share * reach[1])
    return frames(page) - before, time.perf_counter() - began


def cpu_seconds(server: Server) -> float:
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


def megabytes(server: Server) -> float:
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time, so that a long run shows its progress."""
    for row in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def random_frame(n: int, p: int, seed: int = 0) -> pd.DataFrame:
    """Correlated columns with a few far rows, rounded as measurements are."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((n, p)) + rng.standard_normal((n, 1))
    values[:: max(n // 20, 97)] *= 3
    return pd.DataFrame((50 + 10 * values).round(4), columns=[f"v{j + 1}" for j in range(p)])


def with_blanks(frame: pd.DataFrame, share: float = 0.05) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(1).random(frame.shape) < share)


def random_csv(n: int, p: int, seed: int = 0) -> bytes:
    return mv.to_csv(random_frame(n, p, seed)).removeprefix(b"\xef\xbb\xbf")


def duration(seconds: float) -> str:
    return (
        f"{seconds:.1f} s"
        if seconds >= 1
        else f"{1000 * seconds:.{0 if seconds >= 0.01 else 1 if seconds >= 0.001 else 2 if seconds >= 1e-5 else 3}f} ms"
    )
