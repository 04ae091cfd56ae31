"""The transformer layers that Whisper, AST, CLAP and the wav2vec2 family share.

The frames of all clips are rows of one matrix, with no padding. Only attention looks at where a clip ends.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor, nn

from earmark.encoders.adapters.operations.kernels import Linear, attention

Step = Callable[[Tensor], Tensor]
# How many rows enter the wide feed-forward layer at a time, so that they stay in the CPU's cache.
ROW_BLOCK = 768


class Block:
    def __init__(
        self,
        linears: Sequence[nn.Linear],
        norms: Sequence[Step],
        heads: int,
        *,
        norm_first: bool = True,
        adapter: Step | None = None,
    ) -> None:
        """`linears` are for query, key, value and output, and then the two of the feed-forward part."""
        self.query, self.key, self.value, self.output = map(Linear.of, linears[:4])
        self.widen, self.narrow = Linear.of(linears[4], gelu=True), Linear.of(linears[5])
        self.first_norm, self.second_norm = norms
        self.heads, self.norm_first, self.adapter = heads, norm_first, adapter

    def __call__(self, x: Tensor, lengths: list[int], wanted: list[int] | None = None) -> Tensor:
        """Compute the first `wanted` frames of each clip. They still attend to all of its frames."""
        wanted = wanted or lengths
        normed = self.first_norm(x) if self.norm_first else x
        key, value = self.key(normed), self.value(normed)
        if wanted != lengths:
            x, normed = (torch.cat(first_frames(rows, lengths, wanted)) for rows in (x, normed))
        query = self.query(normed)
        # Neighbours of one shape share a call.
        runs = [(len(list(clips)), *shape) for shape, clips in groupby(zip(wanted, lengths, strict=True))]
        queries, keys = ([run[0] * run[side] for run in runs] for side in (1, 2))
        parts = (normed.split(queries), query.split(queries), key.split(keys), value.split(keys))
        mixed = [
            self.attend(*(self._by_head(rows, run[0]) for rows in tensors)).transpose(1, 2).flatten(0, 1)
            for run, *tensors in zip(runs, *parts, strict=True)
        ]
        x = self.output(joined(mixed).flatten(1)).add_(x)
        blocks = x.tensor_split(-(-len(x) // ROW_BLOCK)) if x.is_cpu else [x]
        return joined([self._feed_forward(rows) for rows in blocks])

    def attend(self, frames: Tensor, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Compute attention. All are shaped (clips, heads, frames, width). `frames` gave the queries."""
        return attention(query, key, value)

    def _by_head(self, rows: Tensor, clips: int) -> Tensor:
        return rows.view(clips, len(rows) // clips, self.heads, -1).transpose(1, 2)

    def _feed_forward(self, x: Tensor) -> Tensor:
        if self.norm_first:
            y: Tensor = self.narrow(self.widen(self.second_norm(x))).add_(x)
            return y + self.adapter(y) if self.adapter else y
        x = self.first_norm(x)
        return self.second_norm(self.narrow(self.widen(x)).add_(x))


@dataclass(frozen=True)
class Stack:
    blocks: list[Block]
    closing_norm: Step

    def __call__(
        self, x: Tensor, lengths: list[int], wanted: list[int], layers: Sequence[int]
    ) -> Iterator[list[Tensor]]:
        """Yield the first `wanted` frames of each clip after each of `layers`. Layer 0 is the input."""
        for layer in range(layers[-1] + 1):
            if layer == layers[-1] > 0:  # No later layer reads the other frames.
                x, lengths = self.blocks[layer - 1](x, lengths, wanted), wanted
            elif layer > 0:
                x = self.blocks[layer - 1](x, lengths)
            if layer in layers:
                yield first_frames(self.closing_norm(x) if layer == len(self.blocks) else x, lengths, wanted)


def first_frames(rows: Tensor, lengths: list[int], counts: list[int]) -> list[Tensor]:
    return [clip[:count] for clip, count in zip(rows.split(lengths), counts, strict=True)]


def joined(parts: list[Tensor], dim: int = 0) -> Tensor:
    """Concatenate tensors. Unlike `torch.cat`, this does not copy a single one."""
    return parts[0] if len(parts) == 1 else torch.cat(parts, dim)


def projections(attention: nn.Module) -> list[nn.Linear]:
    return [getattr(attention, f"{name}_proj") for name in ("q", "k", "v", "out")]
