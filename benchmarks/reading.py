"""`read_table` against plain `pandas.read_csv`, on the same bytes: `python -m benchmarks.reading`."""

import io
import multiprocessing
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from mvlib.data.read import read_table

REPEATS = 3


def numbers(rows: int, columns: int) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(50, 10, (rows, columns)).round(4)
    return pd.DataFrame(values, columns=[f"x{at}" for at in range(columns)])


def label_columns(rows: int) -> Iterator[tuple[str, list[str]]]:
    """Each kind of first column, and its cells. pandas leaves the times as text, while `read_table` parses them."""
    rng = np.random.default_rng(0)
    given = rng.choice(["Ann", "Ines", "José", "Karl", "Mary", "Nina", "Uwe"], rows)
    family = rng.choice(["Chen", "Díaz", "Ito", "Miller", "Novak", "Rao"], rows)
    yield "With a text label", [f"part {row}" for row in range(rows)]
    yield "With quoted names", [f'"{last}, {first}"' for first, last in zip(given, family, strict=True)]
    yield "With a group", rng.choice(["north", "middle", "south"], rows).tolist()
    yield "With ISO times", pd.date_range("2020", periods=rows, freq="min").astype(str).tolist()


def cases() -> Iterator[tuple[str, bytes, dict[str, str]]]:
    """Each case's name and file, and the options that plain pandas needs for it."""
    clean = numbers(1_000_000, 10).to_csv(index=False).encode()
    yield "Clean, 1M × 10", clean, {}
    yield "Semicolons, decimal commas", clean.replace(b",", b";").replace(b".", b","), {"sep": ";", "decimal": ","}
    header, *lines = clean.splitlines()
    for name, labels in label_columns(len(lines)):
        labelled = [f"{label},".encode() + line for label, line in zip(labels, lines, strict=True)]
        yield name, b"\n".join([b"label," + header, *labelled]), {}
    lines[654_321] = b"jammed," + lines[654_321].partition(b",")[2]
    yield "One stray cell", b"\n".join([header, *lines]), {}
    yield "Small, 100 × 5", numbers(100, 5).to_csv(index=False).encode(), {}
    yield "Wide, 1,000 × 2,000", numbers(1000, 2000).to_csv(index=False).encode(), {}


def plain(data: bytes, options: dict[str, str]) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(io.BytesIO(data), **options)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def watch(path: Path) -> tuple[float, float, float]:
    """Peak memory and its budget in MB, and the longest wait of another thread in ms. Needs a fresh process."""
    process, done = psutil.Process(), threading.Event()
    start = process.memory_info().rss
    samples: list[tuple[float, int]] = []

    def sample() -> None:
        while not done.wait(0.002):
            samples.append((time.perf_counter(), process.memory_info().rss))

    watcher = threading.Thread(target=sample)
    watcher.start()
    table = read_table(path)
    time.sleep(0.02)
    done.set()
    watcher.join()
    times, sizes = np.transpose(samples)
    budget = 3 * table.data.memory_usage(deep=True).sum() + path.stat().st_size
    return (sizes.max() - start) / 1e6, budget / 1e6, 1000 * np.diff(times).max()


def main() -> None:
    print("| File | MB | pandas, s | read_table, s | Ratio | Peak, MB | 3 × table + file, MB | Longest stall, ms |")
    print("| --- |" + " ---: |" * 7)
    for name, data, options in cases():
        # Taking turns exposes both to the same load on the machine.
        pairs = [(seconds(partial(plain, data, options)), seconds(partial(read_table, data))) for _ in range(REPEATS)]
        theirs, ours = np.min(pairs, axis=0)
        with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("spawn").Pool(1) as pool:
            path = Path(folder, "table.csv")
            path.write_bytes(data)
            peak, budget, stall = pool.apply(watch, [path])
        print(
            f"| {name} | {len(data) / 1e6:.1f} | {theirs:.3f} | {ours:.3f} | {ours / theirs:.2f} "
            f"| {peak:.0f} | {budget:.0f} | {stall:.0f} |"
        )


if __name__ == "__main__":
    main()
