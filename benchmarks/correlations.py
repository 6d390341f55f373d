"""Correlations beside pandas, and components beside scikit-learn: python -m benchmarks.correlations"""

from collections.abc import Iterator

from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import mvlib as mv
from benchmarks.harness import duration, print_table, random_frame, with_blanks
from benchmarks.maths import best

SIZES = [(100_000, 50), (5000, 500), (2000, 60), (100, 5), (50, 200)]


def contests(n: int, p: int) -> Iterator[tuple[str, ...]]:
    whole = random_frame(n, p)
    gappy = with_blanks(whole)
    jobs = {
        "Pearson, `DataFrame.corr`": (lambda: mv.correlations(gappy).matrix, gappy.corr),
        "Spearman, `DataFrame.corr`": (
            lambda: mv.correlations(gappy, method="spearman").matrix,
            lambda: gappy.corr("spearman"),
        ),
        "`pca` with scores, scikit-learn": (
            lambda: mv.pca(whole).scores,
            lambda: PCA().fit_transform(StandardScaler().fit_transform(whole)),
        ),
    }
    for name, pair in jobs.items():
        ours, theirs = best(*pair)
        yield name, f"{n:,} × {p}", duration(ours), duration(theirs), f"{theirs / ours:.1f}×"


def findings(n: int, p: int) -> tuple[str, ...]:
    """Each from the table, so that it includes the matrix or the fit."""
    whole = random_frame(n, p)
    gappy = with_blanks(whole)
    times = best(
        lambda: mv.correlations(gappy).blocks,
        lambda: mv.correlations(gappy).pairs(),
        lambda: mv.correlations(gappy, method="partial").links(),
        lambda: mv.pca(whole).count,
        lambda: mv.pca(gappy).count,
    )
    return f"{n:,} × {p}", *map(duration, times)


def main() -> None:
    print_table(["Job, peer", "Size", "mvlib", "Peer", "Ratio"], (row for size in SIZES for row in contests(*size)))
    header = ["Size", "`.blocks`", "`.pairs()`", "`.links()`", "`.count`, no blanks", "`.count`"]
    print_table(header, (findings(*size) for size in SIZES))


if __name__ == "__main__":
    main()
