"""mvlib beside its peers, and every public function at four sizes: python -m benchmarks.maths"""

import math
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from sklearn.covariance import EmpiricalCovariance, LedoitWolf
from sklearn.cross_decomposition import CCA
from sklearn.decomposition import PCA
from statsmodels.multivariate.cancorr import CanCorr

import mvlib as mv
from benchmarks.harness import SIZES, duration, print_table, random_frame
from mvlib.sklearn import Whitener

Job = Callable[[], Any]


def best(*jobs: Job, budget: float = 1.5) -> list[float]:
    """Each job's shortest time. They take turns, for three rounds or `budget` seconds, whichever is more."""
    times, began, rounds = [math.inf] * len(jobs), time.perf_counter(), 0
    while rounds < 3 or (rounds < 200 and time.perf_counter() - began < budget):
        rounds += 1
        for k, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            times[k] = min(times[k], time.perf_counter() - start)
    return times


def contests(x: np.ndarray) -> dict[str, tuple[Job, Job]]:
    half = x.shape[1] // 2
    left, right, predictors, y = x[:, :half], x[:, half:], x[:, 1:], x[:, 0]
    mean, cov = x.mean(axis=0), np.cov(x.T)

    def scores() -> Any:
        result = mv.cca(left, right)
        return result.x_scores, result.y_scores

    return {
        "`fit` + `squared_distance`, scikit-learn": (
            lambda: mv.fit(x).squared_distance(x),
            lambda: EmpiricalCovariance().fit(x).mahalanobis(x),
        ),
        "`fit` + `whiten`, scikit-learn PCA": (
            lambda: mv.fit(x).whitening("pca").whiten(x),
            lambda: PCA(whiten=True).fit_transform(x),
        ),
        "`fit_shrunk`, scikit-learn": (lambda: mv.fit_shrunk(x), lambda: LedoitWolf().fit(x)),
        "`logpdf`, SciPy": (
            lambda: mv.Gaussian(mean, cov).logpdf(x),
            lambda: stats.multivariate_normal(mean, cov).logpdf(x),
        ),
        "`ols` with standard errors, statsmodels": (
            lambda: mv.ols(predictors, y).se,
            lambda: sm.OLS(y, sm.add_constant(predictors)).fit().bse,
        ),
        "`cca` with scores, scikit-learn": (scores, lambda: CCA(half).fit_transform(left, right)),
        "`cca`, statsmodels": (lambda: mv.cca(left, right), lambda: CanCorr(right, left)),
    }


def against_peers() -> None:
    sizes = [(100, 3), (10_000, 10), (100_000, 10), (1_000_000, 20)]
    cells: dict[str, list[str]] = {}
    for n, p in sizes:
        for name, jobs in contests(np.ascontiguousarray(random_frame(n, p, seed=n))).items():
            if n > 100_000 and "scores" in name:  # scikit-learn takes minutes
                cells[name].append("not run")
                continue
            ours, theirs = best(*jobs)
            cells.setdefault(name, []).append(f"{theirs / ours:.1f}× ({duration(ours)})")
    print_table(
        ["Times as fast as the peer", *(f"{n:,} × {p}" for n, p in sizes)],
        ([name, *row] for name, row in cells.items()),
    )


def whitener() -> None:
    rows = []
    for n, p in ((1_000, 64), (50_000, 768)):
        x = np.cumsum(np.random.default_rng(n).normal(size=(n, p)), axis=1)  # neighbours correlate, as pixels do
        makers = Whitener, partial(Whitener, "pca"), partial(PCA, whiten=True)
        *ours, theirs = best(*(partial(lambda make, x: make().fit_transform(x), make, x) for make in makers))
        rows.append([f"{n:,} × {p}", duration(theirs), *(f"{theirs / one:.2f}× ({duration(one)})" for one in ours)])
    print_table(["`fit_transform`", "`PCA(whiten=True)`", "`Whitener()`", '`Whitener("pca")`'], rows)


def functions(frame: pd.DataFrame) -> dict[str, Job]:
    """Each takes a DataFrame. With too few rows for a plain fit, the model's methods run on the shrunk one."""
    n, p = frame.shape
    model, half, (a, b) = mv.fit(frame) if n > p else mv.fit_shrunk(frame), p // 2, frame.columns[:2]
    z, groups = model.whitening().whiten(frame), pd.Series(np.arange(n) % 3)
    counts = np.random.default_rng(0).integers(1, 99, (min(n, 60), p))
    content = mv.to_csv(frame)
    return {
        "read_table": lambda: mv.read_table(content),
        "to_csv": lambda: mv.to_csv(frame),
        "log_columns": lambda: mv.log_columns(frame.abs() + 1, [a]),
        "fit": lambda: mv.fit(frame),
        "fit(weights=…)": lambda: mv.fit(frame, weights=groups + 1),
        "fit_groups": lambda: mv.fit_groups(frame, groups),
        "fit_shrunk": lambda: mv.fit_shrunk(frame),
        "fit_mcd": lambda: mv.fit_mcd(frame),
        ".squared_distance": lambda: model.squared_distance(frame),
        ".logpdf": lambda: model.logpdf(frame),
        ".sample": lambda: model.sample(n, seed=0),
        ".conditional": lambda: model.conditional({a: 1}),
        ".marginal.ellipse": lambda: model.marginal([a, b]).ellipse().points(),
        ".whitening.whiten": lambda: model.whitening().whiten(frame),
        ".whitening.colorize": lambda: model.whitening().colorize(z),
        "save_baseline, load_baseline": lambda: mv.load_baseline(mv.save_baseline(model)),
        "t2_limit": lambda: mv.t2_limit(p, n=n),
        "outliers.flags": lambda: mv.outliers(frame).flags,
        "outliers.to_frame": lambda: mv.outliers(frame).to_frame(),
        "outliers.contributions": lambda: mv.outliers(frame).contributions(),
        "screen.flags": lambda: mv.screen(frame).flags,
        "screen.to_frame": lambda: mv.screen(frame).to_frame(),
        "mardia": lambda: mv.mardia(frame),
        "ols": lambda: mv.ols(frame.iloc[:, 1:], frame[a]).se,
        "cca": lambda: mv.cca(frame.iloc[:, :half], frame.iloc[:, half:]),
        "discriminant": lambda: mv.discriminant(frame, groups),
        "recode": lambda: mv.recode(frame[a], frame[b]).baseline,
        "correspondence": lambda: mv.correspondence(counts),
        "cross_coefficients": lambda: mv.cross_coefficients(counts).s_rows,
    }


def timed(job: Job) -> str:
    try:
        return duration(best(job, budget=0.1)[0])
    except mv.DataError:
        return "refused"


def every_function() -> Iterator[list[str]]:
    columns = [{name: timed(job) for name, job in functions(random_frame(n, p, seed=p)).items()} for n, p in SIZES]
    return ([f"`{name}`", *(column[name] for column in columns)] for name in columns[0])


def extra_memory() -> str:
    frame = random_frame(1_000_000, 20)
    tracemalloc.start()
    mv.fit(frame).squared_distance(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"`fit` + `squared_distance` at 1,000,000 × 20 needs {peak / 1e6:.0f} MB beyond the table.\n"


def main() -> None:
    against_peers()
    whitener()
    print(extra_memory())
    print_table(["Function", *(f"{n:,} × {p}" for n, p in SIZES)], every_function())


if __name__ == "__main__":
    main()
