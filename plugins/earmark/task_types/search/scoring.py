"""The similarity of queries to documents, a block of queries at a time."""

import heapq
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from earmark.arrays import Rows, Vectors
from earmark.task_types.embedding.cores import Cores
from earmark.task_types.embedding.protocol import Role, Rules
from earmark.task_types.embedding.similarity import are_aligned, dots, lengths, moderate, spread_out, unit
from earmark.task_types.search.judgements import UNRANKED, Judged, Lists

Columns = dict[str, NDArray[Any]]
Keys = NDArray[np.int64]
Standing = Vectors | Keys
"""A row a query and a column a slot. Higher is better, and `lowest` marks what a query does not rank."""

CUTOFFS = (1, 3, 5, 10, 20, 100, 1000)
CORES = Cores()
BLOCK_NUMBERS = 2**24
BLOCK_QUERIES = 512
CACHED_NUMBERS = 2**17  # So many fit in the processor's cache, where passing over them again is cheap.
SLOT_BITS = 32
NO_KEY = np.iinfo(np.int64).min


def lowest(standing: Standing) -> float:
    return NO_KEY if standing.dtype == np.int64 else -np.inf


def search(
    judged: Judged,
    vectors: Mapping[Role, Vectors],
    rules: Rules[Any],
    use: Callable[[range, Standing], Columns],
    skip_first: bool = False,
) -> Columns:
    """Joins what `use` makes of each block of queries. No more than a few blocks are in memory at once."""
    needs = judged.needs
    asked, documents, by_cosine = vectors["query"], vectors["document"], rules.similarity == "cosine"
    if not rules.like_mteb:
        asked, documents = moderate(asked), moderate(documents)
        if by_cosine and are_aligned(documents):
            (asked, documents), by_cosine = spread_out(asked, documents), False
    # Dividing the scores spares a normalised copy of the whole corpus.
    scales = lengths(documents) if by_cosine else np.ones(len(documents), np.float32)
    places = np.searchsorted(needs["document"], judged.documents)
    if judged.candidates is None:
        places = _first_equal(documents)[places]
        cost = len(places) * judged.queries.sizes.max()
    else:
        cost = judged.candidates.sizes.max() * documents.shape[1]

    def run(block: range) -> Columns:
        rows, owners = judged.queries.items[judged.queries.span(block)], judged.queries.owners(block)
        queries = asked[np.searchsorted(needs["query"], rows)]
        if by_cosine:
            queries = unit(queries)
        if judged.candidates is None:
            scores = _products(queries, documents)
            scores /= scales
            scores, slots = scores.take(places, axis=1), judged.document_slots
            if not rules.like_mteb:
                scores[rows[:, None] == judged.documents] = -np.inf
        else:
            chosen, listed = (table[owners] for table in _padded(judged.candidates, places, block))
            scores = np.where(listed, dots(queries[:, None], documents[chosen]) / scales[chosen], -np.inf)
            slots = np.arange(scores.shape[1])
        if not rules.like_mteb:
            return use(block, scores)
        keys = _keys(scores, slots)
        if keys.shape != (len(block), slots[-1] + 1):
            keys = _pool(keys, owners, slots[-1] + 1, max(CUTOFFS) + skip_first)
        return use(block, keys)

    step = max(min(BLOCK_NUMBERS // cost, BLOCK_QUERIES), 1)
    starts = range(0, len(judged), step)
    blocks = CORES.map(run, [range(start, min(start + step, len(judged))) for start in starts])
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def best_slots(standing: Standing, count: int) -> Rows:
    """Finds each query's best slots in order, with UNRANKED where it has too few. Overwrites `standing`."""
    found = np.full((len(standing), count), UNRANKED)
    step = max(CACHED_NUMBERS // standing.shape[1], 1)
    for start in range(0, len(standing), step):
        chunk = standing[start : start + step]
        rows = np.arange(len(chunk))
        for place in range(count):
            slots = chunk.argmax(axis=1)
            found[start + rows, place] = np.where(chunk[rows, slots] > lowest(chunk), slots, UNRANKED)
            chunk[rows, slots] = lowest(chunk)
    return found


def _products(queries: Vectors, documents: Vectors) -> Vectors:
    scores = queries @ documents.T
    firsts = _first_equal(queries)
    copies = firsts != np.arange(len(queries))
    scores[copies] = scores[firsts[copies]]
    return scores


def _first_equal(vectors: Vectors) -> Rows:
    """For each vector, the first that equals it. A matrix product rounds copies differently, by position."""
    firsts: dict[bytes, int] = {}
    return np.array(
        [firsts.setdefault(xxh3_128_digest(vector.tobytes()), row) for row, vector in enumerate(vectors)]
    )


def _padded(candidates: Lists, places: Rows, block: range) -> tuple[Rows, NDArray[np.bool_]]:
    """The place of each query's candidates among the vectors, in rows of one length, and which are real."""
    sizes = np.diff(candidates.starts[block.start : block.stop + 1])
    listed = np.arange(max(sizes.max(), 1)) < sizes[:, None]
    chosen = np.zeros(listed.shape, dtype=np.intp)
    chosen[listed] = places[candidates.items[candidates.span(block)]]
    return chosen, listed


def _keys(scores: Vectors, slots: Rows) -> Keys:
    """Integers that sort as (score, slot) does, since mteb gives a tie to the greater document id."""
    unranked = np.isneginf(scores)
    scores += 0  # -0.0 becomes 0.0
    bits = scores.view(np.int32)
    bits ^= (bits >> 31) & 0x7FFFFFFF  # negative floats sort backwards as integers
    keys = bits.astype(np.int64)
    keys <<= SLOT_BITS
    keys |= slots
    keys[unranked] = NO_KEY
    return keys


def _pool(keys: Keys, owners: Rows, width: int, depth: int) -> Keys:
    """One row a query id and one column a document id, when ids repeat.

    mteb pushes the hits of all rows with a query id on to one bounded heap. For each document id it keeps
    whichever hit lies last in the heap's array, so only a real heap gives the same scores.
    """
    hits = np.sort(keys, axis=1)[:, : -depth - 2 : -1]
    starts = np.searchsorted(owners, np.arange(owners[-1] + 2))
    pooled = np.full((len(starts) - 1, width), NO_KEY)
    for query, (start, stop) in enumerate(pairwise(starts)):
        arriving = hits[start:stop][hits[start:stop] > NO_KEY].tolist()
        heap: list[int] = []
        for key in arriving[:depth]:
            heapq.heappush(heap, key)
        for key in arriving[depth:]:
            heapq.heappushpop(heap, key)
        kept = np.array(heap[::-1], dtype=np.int64)
        slots, last = np.unique(kept % 2**SLOT_BITS, return_index=True)
        pooled[query, slots] = kept[last]
    return pooled
