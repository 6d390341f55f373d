"""The order of the map, and its blocks: average linkage on 1 − |r|, cut where the mean silhouette is highest."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from mvlib.stats.correlation import inference
from mvlib.typing import Floats, Ints

WEAKEST = 0.15  # clusters whose mean |r| with each other is less are never joined
LEAST_STRONGEST = 0.2  # a block holds at least one correlation of this size
CHANCE = 0.05  # of a block among unrelated columns


class Arrangement(NamedTuple):
    order: Ints
    """The columns' positions, as the map shows them."""
    blocks: list[range]
    """Places in that order."""


def arrange(r: Floats, freedom: Floats) -> Arrangement:
    """A correlation that is not defined counts as zero."""
    hierarchy = scipy.cluster.hierarchy
    p = len(r)
    distance = 1 - np.abs(np.nan_to_num(r))
    np.fill_diagonal(distance, 0)
    tree = hierarchy.linkage(distance[np.triu_indices(p, 1)], "average", optimal_ordering=True)
    order = hierarchy.leaves_list(tree).astype(np.intp)
    if order[0] > order[-1]:  # of the two mirror images, the one nearer to the table's own order
        order = order[::-1]

    labels = _best_cut(tree, distance)[order]
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    stops = [*starts[1:], p]
    clusters = [range(start, stop) for start, stop in zip(starts, stops, strict=True)]
    blocks = [places for places in clusters if _is_block(order[places], r, freedom)]
    return Arrangement(order, blocks)


def _best_cut(tree: Floats, distance: Floats) -> Ints:
    """Each column's cluster. The joins are replayed in turn, and a cluster keeps the number of one of its columns."""
    p = len(distance)
    labels, sizes = np.arange(p), np.ones(p)
    totals = distance.copy()  # from each column to all the members of each cluster
    label_of_node = list(range(p))
    best, best_labels = 0.0, labels.copy()
    for left, right, height, _ in tree:
        if 1 - height < WEAKEST:
            break
        kept, gone = label_of_node[int(left)], label_of_node[int(right)]
        label_of_node.append(kept)
        labels[labels == gone] = kept
        totals[:, kept] += totals[:, gone]
        sizes[kept] += sizes[gone]
        sizes[gone] = 0
        score = _mean_silhouette(labels, totals, sizes)
        if score > best:
            best, best_labels = score, labels.copy()
    return best_labels


def _mean_silhouette(labels: Ints, totals: Floats, sizes: Floats) -> float:
    """Rousseeuw (1987). One cluster alone has no silhouette, so it scores half of its mean |r|."""
    joined = np.flatnonzero(sizes[labels] > 1)  # a column on its own scores 0
    own = labels[joined]
    within = totals[joined, own] / (sizes[own] - 1)
    clusters = np.flatnonzero(sizes)
    if len(clusters) == 1:
        return float(1 - within.mean()) / 2
    means = totals[joined][:, clusters] / sizes[clusters]
    means[np.arange(len(joined)), np.searchsorted(clusters, own)] = np.inf
    nearest = means.min(axis=1)
    larger = np.maximum(within, nearest)
    scores = np.divide(nearest - within, larger, out=np.zeros(len(joined)), where=larger > 0)
    return float(scores.sum()) / len(labels)


def _is_block(columns: Ints, r: Floats, freedom: Floats) -> bool:
    """Whether it holds a correlation that matters, and that chance would not give any pair of the table."""
    first, second = np.triu_indices(len(columns), 1)
    pairs = columns[first], columns[second]
    sure = inference.p_values(r[pairs], freedom[pairs]) < CHANCE / math.comb(len(r), 2)
    return bool((sure & (np.abs(r[pairs]) >= LEAST_STRONGEST)).any())
