"""How much clusters say about classes, from a table of counts with a row a class and a column a cluster."""

import numpy as np
from scipy.special import entr, gammaln

from earmark.arrays import Rows, Values


def contingency(classes: Rows, clusters: Rows, count: int) -> Rows:
    return np.bincount(classes * count + clusters, minlength=count * count).reshape(count, count)


def v_measure(table: Rows) -> float:
    mutual, entropy = _information(table)
    return min(mutual / entropy, 1.0) if entropy else 0.0


def adjusted_mutual_information(table: Rows) -> float:
    mutual, entropy = _information(table)
    expected = _expected_information(table)
    return (mutual - expected) / (entropy - expected) if entropy > expected else 0.0


def influence(classes: Rows, clusters: Rows, count: int) -> Values:
    """How far each clip pulls the V-measure from its value, with the clusters held fixed. The mean is 0."""
    table = contingency(classes, clusters, count)
    mutual, entropy = _information(table)
    shares = table / len(classes)
    apart = -np.log(shares.sum(axis=1)[classes] * shares.sum(axis=0)[clusters])
    together = -np.log(shares[classes, clusters])
    return np.asarray((apart - together - mutual / entropy * apart / 2) / entropy)


def _information(table: Rows) -> tuple[float, float]:
    """The mutual information of classes and clusters, and the mean of their entropies."""
    total = table.sum()
    of_classes, of_clusters, joint = (
        float(entr(counts[counts > 0] / total).sum())
        for counts in (table.sum(axis=1), table.sum(axis=0), table)
    )
    return max(of_classes + of_clusters - joint, 0.0), (of_classes + of_clusters) / 2


def _expected_information(table: Rows) -> float:
    """The mutual information of random clusters of the same sizes (Vinh, Epps and Bailey 2010)."""
    total = int(table.sum())
    log_factorial = gammaln(np.arange(total + 1) + 1)

    def log_choose(n: Rows | int, k: Rows | int) -> Values:
        return np.asarray(log_factorial[n] - log_factorial[k] - log_factorial[n - k])

    cluster_sizes, cluster_counts = np.unique(table.sum(axis=0), return_counts=True)
    expected = 0.0
    for size, class_count in zip(*np.unique(table.sum(axis=1), return_counts=True), strict=True):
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
