"""How much clusters say about classes, given the number of each clip's class and of its cluster."""

import numpy as np
from scipy.special import entr, gammaln

from earmark.arrays import Rows, Values


def v_measure(classes: Rows, clusters: Rows) -> float:
    mutual, entropy = _information(classes, clusters)
    return min(mutual / entropy, 1.0) if entropy else 0.0


def adjusted_mutual_information(classes: Rows, clusters: Rows) -> float:
    mutual, entropy = _information(classes, clusters)
    expected = _expected_information(np.bincount(classes), np.bincount(clusters))
    return (mutual - expected) / (entropy - expected) if entropy > expected else 0.0


def influence(classes: Rows, clusters: Rows) -> Values:
    """How far each clip pulls the V-measure from its value, with the clusters held fixed. The mean is 0."""
    mutual, entropy = _information(classes, clusters)
    _, cells = np.unique(_cells(classes, clusters), return_inverse=True)
    of_class, of_cluster, of_cell = (np.bincount(it)[it] / len(it) for it in (classes, clusters, cells))
    apart, together = -np.log(of_class * of_cluster), -np.log(of_cell)
    return np.asarray((apart - together - mutual / entropy * apart / 2) / entropy)


def _cells(classes: Rows, clusters: Rows) -> Rows:
    """Each clip's place in a table of classes by clusters, which is too large to make."""
    return np.asarray(classes * (clusters.max() + 1) + clusters)


def _information(classes: Rows, clusters: Rows) -> tuple[float, float]:
    """The mutual information of classes and clusters, and the mean of their entropies."""
    of_classes, of_clusters, joint = (
        float(entr(np.unique(each, return_counts=True)[1] / len(each)).sum())
        for each in (classes, clusters, _cells(classes, clusters))
    )
    return max(of_classes + of_clusters - joint, 0.0), (of_classes + of_clusters) / 2


def _expected_information(in_classes: Rows, in_clusters: Rows) -> float:
    """The mutual information of random clusters of the same sizes (Vinh, Epps and Bailey 2010)."""
    total = int(in_classes.sum())
    log_factorial = gammaln(np.arange(total + 1) + 1)

    def log_choose(n: Rows | int, k: Rows | int) -> Values:
        return np.asarray(log_factorial[n] - log_factorial[k] - log_factorial[n - k])

    cluster_sizes, cluster_counts = np.unique(in_clusters, return_counts=True)
    expected = 0.0
    for size, class_count in zip(*np.unique(in_classes, return_counts=True), strict=True):
        # The overlap of a class and a cluster is hypergeometric: far from its mean, nothing is left to add.
        means = size * cluster_sizes // total
        reach = int(8 * np.sqrt(means.max())) + 20
        grid = means[:, None] + np.arange(-reach, reach + 1)
        least, most = np.maximum(size + cluster_sizes - total, 1), np.minimum(size, cluster_sizes)
        cluster, column = np.nonzero((grid >= least[:, None]) & (grid <= most[:, None]))
        overlap, other = grid[cluster, column], cluster_sizes[cluster]
        chance = np.exp(
            log_choose(size, overlap) + log_choose(total - size, other - overlap) - log_choose(total, other)
        )
        information = overlap / total * np.log(total * overlap / (size * other))
        expected += class_count * (cluster_counts[cluster] * chance * information).sum()
    return float(expected)
