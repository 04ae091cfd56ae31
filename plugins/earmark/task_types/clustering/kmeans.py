"""scikit-learn's mini-batch k-means, run several times."""

from collections.abc import Sequence

import numpy as np
from sklearn import config_context
from sklearn.cluster import MiniBatchKMeans

from earmark.arrays import Rows, Vectors
from earmark.task_types.embedding.cores import Cores

CORES = Cores()


def cluster(vectors: Vectors, count: int, runs: Sequence[tuple[Rows, int]]) -> list[Rows]:
    """For each run, the cluster of every vector after a fit on that run's sample with its seed."""

    def fit(run: tuple[Rows, int]) -> Rows:
        sample, seed = run
        model = MiniBatchKMeans(count, batch_size=512, n_init=1, random_state=seed, compute_labels=False)
        with config_context(assume_finite=True):
            return np.asarray(model.fit(vectors[sample]).predict(vectors), dtype=np.intp)

    return CORES.map(fit, runs)
