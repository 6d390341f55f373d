"""Dragging a baseline in Chromium, and `level_shifts` beside `fit`: python -m benchmarks.time_order"""

import timeit
from functools import partial

import numpy as np
from scipy import signal

import mvlib as mv
from benchmarks.harness import drag, duration, print_table, random_frame
from benchmarks.live import new_page
from tools.browser import centre, chromium, settle
from tools.servers import serve


def process(n: int, p: int) -> bytes:
    """Autocorrelated sensors, of which one steps after 60% of the rows."""
    frame = random_frame(n, p)
    frame[:] = signal.lfilter([0.4], [1, -0.6], frame - 50, axis=0).round(4)
    frame.iloc[int(0.6 * n) :, 3] += 80
    return mv.to_csv(frame)


def drags() -> list[tuple[str, str, str]]:
    rows = []
    with serve() as server, chromium() as browser:
        for n, p in ((200, 4), (1000, 50), (100_000, 10)):
            with new_page(browser) as page:
                page.goto(f"{server.url}/outliers")
                settle(page)
                file = {"name": "process.csv", "mimeType": "text/csv", "buffer": process(n, p)}
                page.locator("input[type=file]").set_input_files(file)  # type: ignore[arg-type]
                page.get_by_role("button", name="as the baseline").click()
                for method in ("Screened", "Classical"):
                    page.locator('[data-handle="baseline end"]').wait_for()
                    page.get_by_role("button", name=method, exact=True).click()
                    settle(page)
                    count, seconds = drag(page, centre(page.locator('[data-handle="baseline end"]')), (90, 0), 3)
                    page.mouse.up()
                    settle(page)
                    rows.append((f"{n:,} × {p}", method, f"{count / seconds:.0f}"))
    return rows


def main() -> None:
    print_table(["Table", "Baseline", "Updates a second"], drags())
    rows = []
    for n, p in ((1000, 50), (1_000_000, 20)):
        x = np.array(random_frame(n, p))
        x[n // 3 :, :3] += 100
        fit, shifts = (min(timeit.repeat(partial(job, x), number=1, repeat=7)) for job in (mv.fit, mv.level_shifts))
        rows.append((f"{n:,} × {p}", duration(fit), duration(shifts), f"{shifts / fit:.1f}"))
    print_table(["Table", "`fit`", "`level_shifts`", "Ratio"], rows)


if __name__ == "__main__":
    main()
